//! Guessing a state past its newest sample.

use crate::schema::{Element, Kind, Schema};
use glam::DVec4;

/// How far a client carries an entity that the server leaves out of its snapshots. The server means to refresh it sooner.
pub const CARRY_S: f64 = 1.5;
/// Extrapolation is drawn as segments between guesses this far apart.
pub const GUESS_STEP_S: f64 = 1.0 / 16.0;
/// A change of velocity that was measured, not sent, is trusted to go on for about this long.
pub(super) const ACCELERATION_LASTS_S: f64 = 0.2;
/// A measured speed is believed up to this many times the one before it. Beyond that it is more likely a jump.
pub(super) const MOST_SPEED_UP: f64 = 2.0;
/// A stop counts as sudden if it shows between two samples that are at most this far apart.
pub(super) const SUDDEN_S: f64 = 0.125;

/// The newest samples of one entity, newest first.
pub struct RecentSamples<'a> {
    pub states: [&'a [u8]; 3],
    /// The seconds from each back to the next, for as far as the entity moved from one to the other.
    pub spans_s: [Option<f64>; 2],
}

impl RecentSamples<'_> {
    /// An element's change a second, in the span that is `back` before the newest.
    fn measured_rate(&self, element: &Element, back: usize) -> Option<DVec4> {
        let span_s = self.spans_s[back].filter(|_| element.is_in_both(self.states[back + 1], self.states[back]))?;
        let (from, to) = (element.load(self.states[back + 1]), element.load(self.states[back]));
        (!element.snaps(from, to)).then(|| if from == to { DVec4::ZERO } else { element.difference(from, to) / span_s })
    }

    /// A measured acceleration, without the components that have just come to a stop, so that a runner who lands does
    /// not rebound. Across a longer span, a zero is as likely to be passed through in a turn.
    fn unless_stopped(&self, velocity: DVec4, acceleration: DVec4) -> DVec4 {
        let is_sudden = self.spans_s[0].is_some_and(|span_s| span_s <= SUDDEN_S);
        if is_sudden { DVec4::select(velocity.cmpeq(DVec4::ZERO), DVec4::ZERO, acceleration) } else { acceleration }
    }

    /// Writes the state `ahead_s` after the newest.
    pub fn project(&self, schema: &Schema, ahead_s: f64, out: &mut [u8]) {
        self.project_only(schema, schema.elements().iter(), ahead_s, out);
    }

    /// As `project`, with only these elements and their rates moving.
    pub fn project_only<'e>(
        &self,
        schema: &Schema,
        elements: impl Iterator<Item = &'e Element> + Clone,
        ahead_s: f64,
        out: &mut [u8],
    ) {
        let newest = self.states[0];
        out.copy_from_slice(newest);
        for element in elements.clone().filter(|element| element.smooth && element.rate.is_none()) {
            let Some(velocity) = self.measured_rate(element, 0).filter(|&rate| rate != DVec4::ZERO) else { continue };
            let between_s = self.spans_s.iter().flatten().sum::<f64>() / 2.0;
            let earlier = self.measured_rate(element, 1).unwrap_or(velocity);
            let velocity = velocity.clamp_length_max(MOST_SPEED_UP * earlier.length());
            let acceleration = self.unless_stopped(velocity, (velocity - earlier) / between_s);
            // What was measured is the velocity half a span ago, which matters when samples are far apart.
            let since_s = self.spans_s[0].unwrap_or(0.0) / 2.0;
            let velocity = (velocity + acceleration * since_s).clamp_length_max(velocity.length());
            self.displace(element, coast(velocity, acceleration, ahead_s).0, out);
        }
        // These come second, and overwrite their rates, so that the two agree.
        for element in elements.filter(|element| element.smooth && element.is_in(newest)) {
            let (Some(link), Some(start)) = (element.rate, schema.rate(element, newest)) else { continue };
            let rate = &schema.elements()[link.element];
            let (moved, end) = match schema.rate(rate, newest) {
                Some(acceleration) => {
                    let gained = acceleration * (link.per_second * ahead_s);
                    ((start + gained * 0.5) * ahead_s, start + gained)
                }
                None => {
                    let acceleration = self.measured_rate(rate, 0).unwrap_or_default() * link.per_second;
                    coast(start, self.unless_stopped(start, acceleration), ahead_s)
                }
            };
            self.displace(element, moved, out);
            rate.store(out, rate.clamp(end / link.per_second));
        }
    }

    fn displace(&self, element: &Element, by: DVec4, out: &mut [u8]) {
        if by == DVec4::ZERO || !by.length_squared().is_finite() {
            return;
        }
        let start = element.load(self.states[0]);
        let mut value = element.displace(start, by);
        if matches!(element.kind, Kind::Angle(_)) {
            let has_earlier = self.spans_s[0].is_some() && element.is_in(self.states[1]);
            let earlier = if has_earlier { element.load(self.states[1]) } else { start };
            value.x = element.wrap_like(value.x, earlier.x, start.x);
        }
        element.store(out, if element.clamp(start) == start { element.clamp(value) } else { value });
    }
}

/// The distance covered and the final velocity. The acceleration fades, and may turn or brake but never speeds up
/// or reverses, so a guess goes no further than its last known speed would take it.
fn coast(velocity: DVec4, acceleration: DVec4, ahead_s: f64) -> (DVec4, DVec4) {
    let at = |time_s: f64| {
        let changed = velocity + acceleration * (time_s * ACCELERATION_LASTS_S / (time_s + ACCELERATION_LASTS_S));
        if changed.dot(velocity) > 0.0 { changed.clamp_length_max(velocity.length()) } else { DVec4::ZERO }
    };
    let end = at(ahead_s);
    // Simpson's rule.
    ((velocity + at(ahead_s / 2.0) * 4.0 + end) * (ahead_s / 6.0), end)
}

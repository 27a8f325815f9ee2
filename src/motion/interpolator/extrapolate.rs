//! Guessing a state past its newest sample.

use crate::schema::{Element, Kind, Schema};
use glam::DVec4;

/// A change of speed that was measured, not sent, is trusted to go on for about this long.
const ACCELERATION_LASTS_S: f64 = 0.15;

pub struct Trend<'a> {
    pub newest: &'a [u8],
    /// The sample before the newest and the seconds between them, if the entity moved from one to the other.
    pub earlier: Option<(&'a [u8], f64)>,
}

impl Trend<'_> {
    /// An element's change a second, from the two samples.
    fn measured_rate(&self, element: &Element) -> Option<DVec4> {
        let (earlier, span_s) = self.earlier?;
        let (from, to) = (element.load(earlier), element.load(self.newest));
        (from != to && !element.snaps(from, to)).then(|| element.difference(from, to) / span_s)
    }

    /// Writes the state `ahead_s` after the newest.
    pub fn project(&self, schema: &Schema, ahead_s: f64, out: &mut [u8]) {
        out.copy_from_slice(self.newest);
        let elements = schema.elements();
        for element in elements.iter().filter(|element| element.smooth && element.rate.is_none()) {
            if let Some(rate) = self.measured_rate(element) {
                self.displace(element, rate * ahead_s, out);
            }
        }
        // These come second, and overwrite their rates, so that the two agree.
        for element in elements.iter().filter(|element| element.smooth) {
            let (Some(link), Some(start)) = (element.rate, schema.rate(element, self.newest)) else { continue };
            let rate = &elements[link.element];
            let (moved, end) = match schema.rate(rate, self.newest) {
                Some(acceleration) => {
                    let gained = acceleration * (link.per_second * ahead_s);
                    ((start + gained * 0.5) * ahead_s, start + gained)
                }
                None => coast(start, self.measured_rate(rate).unwrap_or_default() * link.per_second, ahead_s),
            };
            self.displace(element, moved, out);
            rate.store(out, rate.clamp(end / link.per_second));
        }
    }

    fn displace(&self, element: &Element, by: DVec4, out: &mut [u8]) {
        if by == DVec4::ZERO || !by.length_squared().is_finite() {
            return;
        }
        let start = element.load(self.newest);
        let mut value = element.displace(start, by);
        if matches!(element.kind, Kind::Angle(_)) {
            let earlier = self.earlier.map_or(start, |(earlier, _)| element.load(earlier));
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

//! A sphere that holds wherever a client may have drawn one life, so that a query need not draw those that are far from it.
//!
//! The bounds below follow from the drawing code. Each is a time, to be multiplied by the highest speed that any state gives,
//! or that is measured between two samples that the client may have joined.
//!
//! | The drawing | Strays by at most |
//! | --- | --- |
//! | A curve (`schema/curve.rs`) | A quarter of its span from the box of its ends, and 1.5 times the time since its start from there |
//! | A guess (`playback/extrapolate.rs`) | The time guessed for from its sample, and 0.4 of a step, since it is a curve between steps |
//! | An ease (`playback/easing.rs`) | What is left of the last, and the way from a guess to the curve or the guess that replaces it |
//!
//! Eases therefore add up. An entity whose every guess is wrong the same way is drawn further off than any one guess goes.
//! A guess that is kept as a sample needs no ease, so the allowance for one covers the curve that leaves it.

use super::samples::{Fate, Sample, Samples, SentKind};
use crate::manifest::{EntityType, Manifest};
use crate::playback::GUESS_STEP_S;
use crate::schema::Scope;
use crate::snapshot::{Group, Mode};
use glam::{DVec3, Vec3};
use std::num::NonZeroU32;

/// A tick that no server reaches, and that can be subtracted from any.
const NEVER: i64 = i64::MAX / 2;
const BULGE: f64 = 0.25;
const STEP_OVERRUN: f64 = 0.4;
/// A guess may have gone one way, and the curve that replaces it the other.
const CORRECTION: f64 = 1.0 + 1.5;
/// A few times the rounding of the single precision that is drawn in, as a share of the number.
const ROUNDING: f64 = 1e-6;

/// How a client hides its wrong guesses.
#[derive(Clone, Copy)]
pub struct Eases {
    /// The longest that one lasts, for playback and for dead reckoning.
    pub longest_s: [f64; 2],
    /// Its playback also has to ease in a sample that is on time, after snapshots that left the entity out.
    pub is_delayed: bool,
}

/// There is one for each entity in each view, so it is in single precision, rounded outwards.
#[derive(Clone, Copy)]
pub struct Bounds {
    /// It holds the samples, whatever ease is added to them.
    centre: Vec3,
    radius: f32,
    /// In units a tick.
    speed: f32,
    /// The most ticks that a curve or a guess between two samples strays by, and the tick that it may be guessed from now.
    straying: NonZeroU32,
    guessed_from: i64,
}

/// A walk along the samples that playback draws from, or those that dead reckoning does. The client may have had any
/// since the last that is known to have arrived, so each may be the one that the next is joined to.
#[derive(Clone, Copy)]
struct Walk {
    /// The newest sample's tick and position.
    last: Option<(i64, DVec3)>,
    /// Of those that may be joined to: the oldest that moves; and the oldest at rest, with the length of the way since.
    guessed_from: i64,
    rest: Option<(i64, f64)>,
    /// No sample has come later than this moment.
    moment: f64,
    speed: f64,
    /// In ticks at that speed: the ease after the newest sample, the largest that there has been, and as in `Bounds`.
    ease: f64,
    most_ease: f64,
    straying: f64,
}

/// What a walk goes by, in ticks.
#[derive(Clone, Copy)]
struct Line {
    /// An index into a sample's `lateness`.
    index: usize,
    send_interval: i64,
    guess_step: f64,
    longest_ease: f64,
    is_delayed: bool,
}

impl Walk {
    const START: Self = Self {
        last: None,
        guessed_from: NEVER,
        rest: None,
        moment: f64::MIN,
        speed: 0.0,
        ease: 0.0,
        most_ease: 0.0,
        straying: 0.0,
    };

    /// The earliest tick at which the way to a sample may begin.
    fn start_of(&self, sample: &Sample, send_interval: i64) -> i64 {
        let woke = match sample.kind {
            SentKind::Delta { woke_intervals } => sample.tick - i64::from(woke_intervals) * send_interval,
            SentKind::Full { .. } | SentKind::FollowUp => sample.tick - send_interval,
            SentKind::Leave { .. } => -NEVER,
        };
        self.rest.map_or(NEVER, |(tick, _)| tick.max(woke)).min(self.guessed_from)
    }

    /// Allows for the drawing until a sample came, and for the ease that it then began.
    #[inline]
    fn arrive(&mut self, sample: &Sample, line: Line) {
        if let Some(lateness) = sample.lateness[line.index] {
            let arrival = sample.tick as f64 + f64::from(lateness);
            if sample.fate == Fate::Arrived && !line.is_delayed {
                // Not all of a lateness is believed, and then samples come as far apart as their ticks are.
                let since_last = self.last.map_or(0, |(tick, _)| sample.tick - tick) as f64;
                let left = (1.0 - (arrival - self.moment).min(since_last).max(0.0) / line.longest_ease).max(0.0);
                self.ease *= left * left * left;
            }
            self.moment = self.moment.max(arrival);
        }
        if line.is_delayed {
            self.moment = self.moment.max((sample.tick - line.send_interval) as f64);
        }
        let start = self.start_of(sample, line.send_interval);
        let guessed = self.moment - start as f64;
        self.straying = self.straying.max(guessed).max(BULGE * (sample.tick - start) as f64);
        if guessed > 0.0 {
            self.ease += CORRECTION * guessed + 2.0 * STEP_OVERRUN * line.guess_step;
            self.most_ease = self.most_ease.max(self.ease);
        }
    }

    #[inline]
    fn pass(&mut self, sample: &Sample, position: DVec3, line: Line) {
        let (tick, before) = self.last.unwrap_or((sample.tick, position));
        let (ticks, distance) = ((sample.tick - tick).abs().max(1), position.distance(before));
        self.speed = self.speed.max(distance / ticks as f64);
        if let Some((_, way)) = &mut self.rest {
            // A client that lacks the samples since a rest draws the whole way in the last interval.
            *way += distance;
            self.speed = self.speed.max(*way / ticks.min(line.send_interval) as f64);
        }
        // A birth that is repeated has its first state again, which a client with a later one passes over.
        if sample.tick >= tick {
            self.last = Some((sample.tick, position));
            if sample.fate == Fate::Arrived {
                (self.guessed_from, self.rest) = (NEVER, None);
            }
        }
        if sample.resting {
            self.rest.get_or_insert((sample.tick, 0.0));
        } else {
            self.guessed_from = self.guessed_from.min(sample.tick);
        }
    }
}

impl Bounds {
    const EVERYWHERE: Self =
        Self { centre: Vec3::ZERO, radius: f32::INFINITY, speed: 0.0, straying: NonZeroU32::MIN, guessed_from: NEVER };

    /// `room` fits the lanes of any type.
    pub fn new(
        manifest: &Manifest,
        entity_type: &EntityType,
        samples: &Samples,
        eases: Eases,
        room: &mut [Group],
    ) -> Self {
        if entity_type.position.as_ref().is_some_and(|position| position.scope != Scope::Everyone) {
            // Such a position is not in the samples. It is taken from the history.
            return Self::EVERYWHERE;
        }
        let (tick_rate, send_interval) = (manifest.settings.tick_rate, manifest.send_interval);
        let lines = [0, 1].map(|index| Line {
            index,
            send_interval,
            guess_step: GUESS_STEP_S * tick_rate,
            longest_ease: eases.longest_s[index] * tick_rate,
            is_delayed: eases.is_delayed && index == 0,
        });
        let (mut low, mut high, mut rate, mut walks) = (DVec3::INFINITY, DVec3::NEG_INFINITY, 0.0f64, [Walk::START; 2]);
        let mut first_parent = None;
        samples.rewind_lanes(room);
        for entry in samples.entries() {
            samples.advance_lanes(&entry, room);
            let sample = samples.sample(&entry);
            let has_state = !matches!(sample.kind, SentKind::Leave { has_last: false, .. });
            let motion = has_state.then(|| entity_type.motion_in(room));
            if let Some((position, speed)) = motion {
                let parent = entity_type.schema.quantiser().parent_in(room.as_flattened());
                if *first_parent.get_or_insert(parent) != parent {
                    // The way from one parent to another depends on where those were.
                    return Self::EVERYWHERE;
                }
                (low, high, rate) = (low.min(position), high.max(position), rate.max(speed));
            }
            for (walk, line) in walks.iter_mut().zip(lines).take(1 + usize::from(sample.mode == Mode::Reckoned)) {
                walk.arrive(&sample, line);
                motion.into_iter().for_each(|(position, _)| walk.pass(&sample, position, line));
            }
        }
        let most = |of: fn(&Walk) -> f64| of(&walks[0]).max(of(&walks[1]));
        let (centre, speed) = (low.midpoint(high), most(|walk| walk.speed).max(rate / tick_rate));
        let ticks = most(|walk| walk.most_ease) + STEP_OVERRUN * lines[0].guess_step;
        let radius = low.distance(high) / 2.0 + speed * ticks;
        let bounds = Self {
            centre: centre.as_vec3(),
            radius: (radius + (radius + centre.length()) * ROUNDING) as f32,
            speed: (speed + speed * ROUNDING) as f32,
            // A frame's moment is rounded, so a sample may count as having come a little later than it did.
            straying: NonZeroU32::MIN.saturating_add(most(|walk| walk.straying).ceil() as u32),
            guessed_from: walks[0].guessed_from,
        };
        let is_finite = bounds.centre.is_finite() && (bounds.radius + bounds.speed).is_finite();
        if is_finite { bounds } else { Self::EVERYWHERE }
    }

    /// The centre and the radius, for a drawing that is of no later moment than this.
    #[inline]
    pub fn sphere(&self, moment: f64) -> (DVec3, f64) {
        let ticks = (moment - self.guessed_from as f64).max(self.straying.get().into());
        (self.centre.into(), f64::from(self.radius) + f64::from(self.speed) * ticks)
    }
}

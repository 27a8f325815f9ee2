//! An entity's state at another moment than the one that is being drawn.

use super::Tracks;
use crate::playback::extrapolate::{CARRY_S, RecentSamples};
use crate::playback::floats::COLUMNS;
use crate::playback::store::{JOINED, NONE, RESTING};

/// The store keeps this many samples before the one that is being drawn.
const KEPT_BEHIND: usize = 2;

/// What a state from `Tracks::sample_at` rests on.
#[derive(Clone, Copy)]
pub struct Basis {
    pub teleports: u32,
    pub is_past_newest: bool,
}

impl Tracks {
    /// Whether an id's newest sample is at rest, and from before `tick`.
    pub fn rests_before(&self, id: u32, tick: i64) -> bool {
        let newest = self.ids.get(id).track.map(|track| self.newest(track as usize));
        newest.is_some_and(|newest| newest.is(RESTING) && newest.tick < tick as f64)
    }

    /// Writes an id's latest life at `moment`, with no easing. Gives `None` if that is before the samples that are
    /// kept. `out` is a whole state, and bytes outside its fields may change.
    pub fn sample_at(&mut self, id: u32, moment: f64, out: &mut [u8]) -> Option<Basis> {
        let track = self.ids.get(id).track? as usize;
        let (store, rate) = (&self.store, self.config.tick_rate);
        let back_from = |bucket: u8| {
            std::iter::successors(Some(bucket), move |&later| {
                Some(store.sample(track, later).previous).filter(|&earlier| earlier != NONE)
            })
        };
        let bucket = match self.bucket_at_or_before(track, moment) {
            NONE => back_from(self.blocks[track / COLUMNS].current[track % COLUMNS])
                .take(1 + KEPT_BEHIND)
                .find(|&bucket| store.sample(track, bucket).tick <= moment)?,
            bucket => bucket,
        };
        let sample = store.sample(track, bucket);
        store.read(track, bucket, &mut self.recent[0]);
        if sample.next != NONE && sample.is(JOINED) {
            let span = store.sample(track, sample.next).tick - sample.tick;
            store.read(track, sample.next, &mut self.recent[1]);
            self.schema.curve(&self.recent[0], &self.recent[1], span / rate, (moment - sample.tick) / span, out);
        } else if sample.is(RESTING) {
            out.copy_from_slice(&self.recent[0]);
        } else {
            // It is also guessed up to a jump, or news of that would pull back what had been guessed already.
            let (mut spans_s, mut later) = ([None; 2], (bucket, sample.tick));
            for ((span_s, state), earlier) in
                spans_s.iter_mut().zip(&mut self.recent[1..]).zip(back_from(bucket).skip(1))
            {
                let before = store.sample(track, earlier);
                // A bucket this far back may have been used again.
                if !before.shows_motion() || before.next != later.0 || before.tick >= later.1 {
                    break;
                }
                store.read(track, earlier, state);
                (*span_s, later) = (Some((later.1 - before.tick) / rate), (earlier, before.tick));
            }
            let recent = RecentSamples { states: self.recent.each_ref().map(Vec::as_slice), spans_s };
            recent.project(&self.schema, ((moment - sample.tick) / rate).min(CARRY_S), out);
        }
        Some(Basis { teleports: self.true_teleports(sample.teleports), is_past_newest: sample.next == NONE })
    }
}

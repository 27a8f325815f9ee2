//! Taking a sample into a track.

use super::{Marks, Snapshots, Tracks, place};
use crate::error::Outcome;
use crate::playback::floats::COLUMNS;
use crate::playback::store::{GUESSED, NONE, RESTING, STAND_IN, Sample, TELEPORTED};

/// How much of the way an entity's own delay comes down with each sample that needed less.
const LAG_DECAY: f64 = 0.2;

impl Marks {
    #[inline]
    pub(super) fn sample(self, tick: i64) -> Sample {
        let teleported = if self.teleported_at == Some(tick) { TELEPORTED } else { 0 };
        let stand_in = if self.is_stand_in { STAND_IN } else { 0 };
        Sample::new(tick as f64, self.teleports, teleported | stand_in | if self.resting { RESTING } else { 0 })
    }

    pub(super) fn of(sample: Sample) -> Self {
        let teleported_at = sample.is(TELEPORTED).then_some(sample.tick as i64);
        Self {
            resting: sample.is(RESTING),
            teleports: sample.teleports,
            teleported_at,
            is_stand_in: sample.is(STAND_IN),
        }
    }
}

impl Tracks {
    /// The usual case: an entity that is in every snapshot moves on, and nothing drawn depends on that yet. Gives
    /// false, and adds nothing, in any other.
    #[inline(always)]
    pub(super) fn append(&mut self, id: u32, tick: i64, state: &[u8], marks: Marks) -> bool {
        let Some(index) = self.ids.track(id).map(|index| index as usize) else { return false };
        let (track, block) = (&mut self.tracks[index], &self.blocks[index / COLUMNS]);
        if tick > track.end {
            return false;
        }
        let (Snapshots { bucket, previous, .. }, current) = (self.snapshots, block.current[index % COLUMNS]);
        if current == track.newest || track.wanted_lag > 0.0 {
            return false;
        }
        let (buckets, sample) = ([current, track.newest, bucket], marks.sample(tick));
        let suits = |newest: f64| previous <= newest && marks.teleported_at.is_none_or(|at| at as f64 <= newest);
        let appended = self.store.append(index, buckets, suits, &mut track.reusable_before, sample, state);
        if appended {
            track.newest = bucket;
        }
        appended
    }

    pub(super) fn add_sample(&mut self, track: usize, tick: i64, state: &[u8], marks: Marks) -> Outcome {
        let (sample, teleported_at) = (marks.sample(tick), marks.teleported_at);
        let bucket = self.bucket_at_or_before(track, sample.tick);
        if bucket == NONE && self.is_started(track) {
            let previous = self.current(track).previous;
            let repeats = previous != NONE && self.store.sample(track, previous).tick == sample.tick;
            return if repeats { Outcome::Duplicate } else { Outcome::Late };
        }
        let earlier = (bucket != NONE).then(|| self.store.sample(track, bucket));
        if earlier.is_some_and(|earlier| earlier.tick == sample.tick && !earlier.is(STAND_IN)) {
            return Outcome::Duplicate;
        }
        if let Some(newest) = earlier.filter(|earlier| earlier.next == NONE && !earlier.is(RESTING)) {
            self.learn_lag(track, newest.tick, sample.tick);
        }
        let add = |tracks: &mut Self| {
            if let Some(earlier) = earlier.filter(|earlier| earlier.tick < sample.tick) {
                let teleported_at =
                    teleported_at.map(|at| at as f64).filter(|&at| at > earlier.tick && at < sample.tick);
                if tracks.is_carried_before(track, earlier, teleported_at.unwrap_or(sample.tick))
                    && (sample.jumps_from(&earlier) || tracks.snaps_from(track, bucket, state))
                {
                    tracks.keep_guess(track, earlier.teleports);
                }
                match teleported_at {
                    Some(at) => {
                        tracks.place(track, Sample::new(at, sample.teleports, TELEPORTED | STAND_IN | RESTING), state)
                    }
                    None if tracks.config.omitted_may_rest && earlier.is(RESTING) => {
                        tracks.wake(track, bucket, sample.tick)
                    }
                    None => {}
                }
            }
            tracks.place(track, sample, state);
        };
        let current = self.current(track);
        if current.next != NONE && self.store.sample(track, current.next).tick < sample.tick {
            add(self);
        } else {
            self.revise(track, add);
        }
        Outcome::Done
    }

    /// Whether the drawing has been carried past `sample`, and has yet to reach `tick`.
    fn is_carried_before(&self, track: usize, sample: Sample, tick: f64) -> bool {
        let (own, is_guessed_from) = (self.own_moment(track), sample.next == NONE && !sample.is(RESTING));
        self.carry_s.is_some() && is_guessed_from && self.is_started(track) && sample.tick < own && own < tick
    }

    /// Whether any field of a state is beyond its snap distance from a sample's.
    fn snaps_from(&mut self, track: usize, bucket: u8, state: &[u8]) -> bool {
        let Self { schema, store, guess: earlier, .. } = self;
        schema.elements().iter().filter(|element| element.smooth && element.snap_distance.is_finite()).any(|element| {
            store.read(track, bucket, earlier);
            element.is_in_both(earlier, state) && element.snaps(element.load(earlier), element.load(state))
        })
    }

    /// Makes a sample of the guess that is being drawn. With no curve from the sample that it was made from, the drawing
    /// would go all the way back to that one.
    fn keep_guess(&mut self, track: usize, teleports: u32) {
        let mut state = std::mem::take(&mut self.guess);
        self.draw_uneased(track, &mut state);
        self.place(track, Sample::new(self.own_moment(track), teleports, GUESSED | STAND_IN), &state);
        (self.guess, self.revisions) = (state, self.revisions.wrapping_add(1));
    }

    /// Keeps a resting entity where it is until one interval before the sample that moves it.
    fn wake(&mut self, track: usize, bucket: u8, moved_at: f64) {
        let (rest, woke_at) = (self.store.sample(track, bucket), moved_at - self.snapshots.interval);
        if woke_at > rest.tick {
            let mut state = std::mem::take(&mut self.guess);
            self.store.read(track, bucket, &mut state);
            self.place(track, Sample::new(woke_at, rest.teleports, RESTING | STAND_IN), &state);
            self.guess = state;
        }
    }

    /// The bucket of the newest sample at or before `tick`, among those that are not yet played. `NONE` if none is.
    pub(super) fn bucket_at_or_before(&self, track: usize, tick: f64) -> u8 {
        if tick < self.current(track).tick {
            return NONE;
        }
        let mut bucket = self.tracks[track].newest;
        while self.store.sample(track, bucket).tick > tick {
            bucket = self.store.sample(track, bucket).previous;
        }
        bucket
    }

    /// Puts a sample in its place in the order, instead of any stand-in at its tick.
    fn place(&mut self, track: usize, mut sample: Sample, state: &[u8]) {
        let (block, column) = (track / COLUMNS, track % COLUMNS);
        let (bucket, current) = (self.bucket_at_or_before(track, sample.tick), self.blocks[block].current[column]);
        if bucket != NONE && self.store.sample(track, bucket).tick == sample.tick {
            let Sample { previous, next, flags, .. } = self.store.sample(track, bucket);
            sample.flags |= flags & TELEPORTED;
            return self.fill(track, bucket, [previous, next], sample, state);
        }
        // Making room may thin out a neighbour, so they are looked up afterwards.
        let vacant = self.store.vacant_bucket(track, current, self.snapshots.bucket);
        let earlier = self.bucket_at_or_before(track, sample.tick);
        let later = if earlier == NONE { current } else { self.store.sample(track, earlier).next };
        self.fill(track, vacant, [earlier, later], sample, state);
        if earlier == NONE {
            self.blocks[block].current[column] = vacant;
            self.tracks[track].reusable_before = f64::MIN;
        }
    }

    fn fill(&mut self, track: usize, bucket: u8, [earlier, later]: [u8; 2], sample: Sample, state: &[u8]) {
        self.store.set_sample(track, bucket, sample);
        self.store.write(track, bucket, state);
        self.store.link(track, earlier, bucket);
        self.store.link(track, bucket, later);
        if later == NONE {
            self.tracks[track].newest = bucket;
        }
    }

    /// The playback delay covers one interval between snapshots, so an entity needs its own delay for the
    /// snapshots that it was left out of. Snapshots that never came are the link's doing, and do not count.
    fn learn_lag(&mut self, track: usize, earlier_tick: f64, tick: f64) {
        if tick != self.snapshots.newest {
            return;
        }
        let most = self.most_lag();
        let omitted = (self.snapshots.previous - earlier_tick).max(0.0);
        let wanted = &mut self.tracks[track].wanted_lag;
        *wanted = if omitted > 2.0 * *wanted {
            // A sudden long gap may be a lost datagram, so it counts by half until it is repeated.
            omitted / 2.0
        } else if omitted + 0.5 > *wanted {
            omitted
        } else {
            *wanted + (omitted - *wanted) * LAG_DECAY
        }
        .min(most);
        let (block, bit) = place(track);
        self.blocks[block].busy |= bit * u8::from(*wanted > 0.0);
        self.revisions = self.revisions.wrapping_add((*wanted > 0.0).into());
    }
}

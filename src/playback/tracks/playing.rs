//! Moving along the tracks: each is always on one segment, between two of the store's buckets.

use super::block::Block;
use super::{ENDLESS, GRAVE_S, LONGEST_EASE, Track, Tracks, place};
use crate::playback::dispatch::dispatch;
use crate::playback::extrapolate::GUESS_STEP_S;
use crate::playback::floats::{COLUMNS, Floats, Job, columns};
use crate::playback::store::{JOINED, NONE, RESTING, Sample};
use crate::time::timeline::{STARVED_PACE, steer};

/// Playback that gains more than this on real time in one frame has jumped, and the jump is eased.
const SKIP_S: f64 = 0.25;
/// The most that an entity slows, as a share of its speed, to take up its own delay.
const MOST_SLOWING: f64 = 0.25;
/// A carried entity is eased for this share of the time that it was guessed for.
const EASE_PER_GUESS: f64 = 0.8;

struct Segment {
    from: u8,
    to: u8,
    start: f64,
    end: f64,
}

impl Segment {
    fn hold(bucket: u8, start: f64, end: f64) -> Self {
        Self { from: bucket, to: bucket, start, end }
    }
}

struct Advance<'a> {
    tracks: &'a mut Tracks,
    earlier: f64,
    moment: f64,
    /// The time that passes for an easing.
    eased_s: f64,
    skipped: bool,
}

impl Job for Advance<'_> {
    #[inline(always)]
    fn run<F: Floats>(self) {
        let Self { tracks, earlier, moment, eased_s, skipped } = self;
        for index in 0..tracks.blocks.len() {
            let block = &mut tracks.blocks[index];
            block.in_rows = 0;
            let waiting = block.busy & block.started & F::reached(moment, &block.start);
            let on_time = if skipped || waiting == 0 { 0 } else { tracks.on_time(index, waiting) };
            let block = &mut tracks.blocks[index];
            let busy = block.busy & !on_time;
            let due = F::reached(moment, &block.end) & block.live & !busy;
            let left = if skipped { block.live } else { block.step::<F>(&tracks.store, index, due, moment) | busy };
            if on_time & !left != 0 {
                tracks.fade(index, on_time & !left, eased_s);
            }
            for track in columns(left).map(|column| index * COLUMNS + column) {
                // Starting one life ends the one before it, which may be in this block.
                if tracks.is_live(track) {
                    tracks.play(track, earlier, moment, eased_s, skipped);
                }
            }
            if tracks.guesser.has_requests() {
                tracks.make_guesses(index);
            }
        }
    }
}

struct MakeGuesses<'a> {
    tracks: &'a mut Tracks,
    block: usize,
}

impl Job for MakeGuesses<'_> {
    #[inline(always)]
    fn run<F: Floats>(self) {
        let Tracks { guesser, schema, kernel, store, .. } = self.tracks;
        guesser.guess::<F>(schema, kernel.plan(), store, self.block);
    }
}

impl Tracks {
    /// Moves on to a moment in the sender's ticks, `elapsed_s` of real time after the last. It never goes back.
    pub fn advance(&mut self, moment: f64, elapsed_s: f64) {
        let (earlier, moment) = (self.moment, moment.max(self.moment));
        if moment == earlier && elapsed_s == 0.0 {
            return;
        }
        let skipped = moment - earlier > (2.0 * elapsed_s + SKIP_S) * self.config.tick_rate;
        if self.tracked() > 0 {
            // A skip counts as a frame, or an easing would never end where playback only moves by skipping.
            let played_s = if skipped { elapsed_s } else { (moment - earlier) / self.config.tick_rate };
            let eased_s = if self.config.eases_by_moment { played_s } else { elapsed_s };
            dispatch(Advance { tracks: self, earlier, moment, eased_s, skipped });
        }
        self.moment = moment;
        self.ids.forget_before(moment - GRAVE_S * self.config.tick_rate);
        validate!(self);
    }

    fn validate(&self) {
        let count = |mask: fn(&Block) -> u8| self.blocks.iter().map(|block| mask(block).count_ones() as usize).sum();
        assert_eq!((self.tracked(), self.shown), (count(|block| block.live), count(Block::shown)));
        assert_eq!(count(|block| (block.started | block.hidden | block.easing | block.busy) & !block.live), 0);
        for track in (0..self.tracks.len()).filter(|&track| self.is_live(track)) {
            let (block, column) = (&self.blocks[track / COLUMNS], track % COLUMNS);
            assert!(self.lives(self.ids.get(block.ids[column])).any(|life| life == track));
            self.store.validate(track, block.current[column], self.tracks[track].newest);
        }
    }

    /// Whether nothing that is drawn will change until there is a new sample.
    pub fn is_at_rest(&self) -> bool {
        let rests = |block: &Block| columns(block.live).all(|column| block.end[column] == f64::INFINITY);
        self.blocks.iter().all(|block| block.busy == 0 && rests(block))
    }

    /// Which of some busy tracks have no delay, get none in this frame, and do not end. Until such a one reaches the end of its
    /// segment, only its easing changes.
    #[inline]
    fn on_time(&self, index: usize, busy: u8) -> u8 {
        let (block, may_wait) = (&self.blocks[index], self.config.omitted_may_rest || self.most_lag() > 0.0);
        let is_on_time = |&column: &usize| {
            let track = index * COLUMNS + column;
            let Track { lag, wanted_lag, end, newest, .. } = self.tracks[track];
            let waits = || may_wait && block.current[column] == newest && self.is_omitted(track, &self.newest(track));
            lag == 0.0 && wanted_lag == 0.0 && end == ENDLESS && !waits()
        };
        columns(busy).filter(is_on_time).fold(0, |mask, column| mask | 1 << column)
    }

    /// What `play` comes to for such tracks.
    #[inline]
    fn fade(&mut self, index: usize, on_time: u8, eased_s: f64) {
        for column in columns(on_time) {
            let (track, block) = (index * COLUMNS + column, &self.blocks[index]);
            if block.easing & 1 << column == 0 && block.to[column] == self.store.spares()[1] {
                continue;
            }
            self.easings[track].advance(eased_s, self.tracks[track].ease_s);
            if !self.easings[track].is_active() {
                self.update_masks(track);
            }
        }
    }

    /// Moves one track on, whatever that takes. It may leave its guesses to be made with the rest of its block's.
    #[inline(never)]
    fn play(&mut self, track: usize, earlier: f64, moment: f64, eased_s: f64, skipped: bool) {
        let move_on = |tracks: &mut Self| {
            tracks.moment = moment;
            if tracks.is_started(track) {
                tracks.tracks[track].lag = tracks.next_lag(track, earlier);
            }
        };
        self.moment = earlier;
        if skipped || self.overshot_a_rest(track) {
            self.revise(track, move_on);
        } else {
            move_on(self);
            self.find_segment(track);
        }
        self.easings[track].advance(eased_s, self.tracks[track].ease_s);
        self.update_masks(track);
        if self.has_ended(track) {
            self.free(track);
        }
    }

    #[inline]
    pub(super) fn current(&self, track: usize) -> Sample {
        self.store.sample(track, self.blocks[track / COLUMNS].current[track % COLUMNS])
    }

    pub(super) fn newest(&self, track: usize) -> Sample {
        self.store.sample(track, self.tracks[track].newest)
    }

    pub(super) fn is_started(&self, track: usize) -> bool {
        let (block, bit) = place(track);
        self.blocks[block].started & bit != 0
    }

    pub(super) fn own_moment(&self, track: usize) -> f64 {
        self.moment - self.tracks[track].lag
    }

    pub(super) fn has_ended(&self, track: usize) -> bool {
        let (end, own) = (self.tracks[track].end, self.own_moment(track));
        end != ENDLESS && if self.is_started(track) { own } else { self.moment } >= end as f64
    }

    /// Whether snapshots have come without an entity that should still be in them.
    fn is_omitted(&self, track: usize, newest: &Sample) -> bool {
        self.snapshots.newest > newest.tick && !newest.is(RESTING) && self.tracks[track].end == ENDLESS
    }

    /// Whether an entity was extrapolated past what now looks like its last stop.
    fn overshot_a_rest(&self, track: usize) -> bool {
        let (block, column) = (&self.blocks[track / COLUMNS], track % COLUMNS);
        let guessing = block.to[column] == self.store.spares()[1];
        self.config.omitted_may_rest && guessing && self.is_omitted(track, &self.newest(track))
    }

    /// An entity's own delay, now that the shared moment has moved on from `earlier`.
    fn next_lag(&mut self, track: usize, earlier: f64) -> f64 {
        let (newest, rate) = (self.newest(track), self.config.tick_rate);
        let (step, most) = (self.moment - earlier, self.most_lag());
        let (lag, wanted) = (self.tracks[track].lag, self.tracks[track].wanted_lag);
        let past_newest = self.moment - newest.tick;
        if newest.is(RESTING) && past_newest >= lag {
            // Nothing shows while it rests.
            return if self.tracks[track].end == ENDLESS { wanted.min(past_newest) } else { 0.0 };
        }
        let error = lag - wanted;
        let change = steer(error / rate, step / rate, MOST_SLOWING);
        let steered = if change == error / rate { wanted } else { lag - change * rate };
        if past_newest <= steered || !self.is_omitted(track, &newest) {
            return steered;
        }
        if !self.config.omitted_may_rest {
            let slowed = lag + (past_newest - lag).clamp(0.0, step) * (1.0 - STARVED_PACE);
            return slowed.max(past_newest - self.config.max_extrapolation_s * rate).min(most);
        }
        if past_newest <= most {
            return past_newest;
        }
        self.store.add_flags(track, self.tracks[track].newest, RESTING);
        self.tracks[track].wanted_lag = 0.0;
        0.0
    }

    /// How long to ease for, after guessing for this many ticks. The longer an entity has been carried, the further off
    /// it is, and the more time that needs.
    fn ease_after(&self, guessed_ticks: f64) -> f64 {
        let (usual_s, guessed_s) = (self.config.ease_s, guessed_ticks / self.config.tick_rate);
        self.carry_s.map_or(usual_s, |_| (EASE_PER_GUESS * guessed_s).clamp(usual_s, LONGEST_EASE * usual_s))
    }

    /// Makes a change to a track, and eases whatever that does to its drawing.
    pub(super) fn revise(&mut self, track: usize, change: impl FnOnce(&mut Self)) {
        let was_started = self.is_started(track);
        let (mut before, mut after) = (std::mem::take(&mut self.before), std::mem::take(&mut self.after));
        let Sample { teleports, tick: guessed_from, .. } = self.current(track);
        if was_started {
            self.draw_uneased(track, &mut before);
        }
        change(self);
        self.drop_segment(track);
        if !self.seek(track) && was_started && self.current(track).teleports == teleports {
            self.draw_uneased(track, &mut after);
            if self.schema.elements().iter().any(|element| element.smooth && element.differs_at_all(&before, &after)) {
                (self.stats.corrections, self.revisions) = (self.stats.corrections + 1, self.revisions.wrapping_add(1));
                self.easings[track].absorb(&self.schema, &before, &after);
                self.tracks[track].ease_s = self.ease_after(self.own_moment(track) - guessed_from);
                self.easings[track].advance(0.0, self.tracks[track].ease_s);
            }
        }
        (self.before, self.after) = (before, after);
        self.update_masks(track);
    }

    /// Unlinks a sample that turned out to be of an earlier life, so that extrapolation takes no velocity from it.
    pub(super) fn forget_past(&mut self, track: usize) {
        let previous = self.current(track).previous;
        if previous != NONE && self.store.sample(track, previous).tick <= self.tracks[track].after as f64 {
            self.store.link(track, NONE, self.blocks[track / COLUMNS].current[track % COLUMNS]);
            self.drop_segment(track);
            self.easings[track].clear();
            self.seek(track);
        }
    }

    /// Has the next `seek` work a track's segment out afresh.
    fn drop_segment(&mut self, track: usize) {
        (self.blocks[track / COLUMNS].end[track % COLUMNS], self.tracks[track].guessed_s) = (f64::MIN, f64::NAN);
    }

    fn update_masks(&mut self, track: usize) {
        let ((block, bit), state, newest) = (place(track), self.tracks[track], self.newest(track));
        let easing = self.easings[track].is_active();
        let at_end = self.blocks[block].current[track % COLUMNS] == state.newest;
        let settled = at_end && newest.is(RESTING) && state.lag == state.wanted_lag;
        let on_time = !at_end && state.lag == 0.0 && state.wanted_lag == 0.0;
        let busy = easing || state.end != ENDLESS || !(settled || on_time);
        let block = &mut self.blocks[block];
        block.easing = block.easing & !bit | (bit * u8::from(easing));
        block.busy = block.busy & !bit | (bit * u8::from(busy));
    }

    /// Finds the segment at the track's own moment. Gives whether it passed a teleport on the way.
    pub(super) fn seek(&mut self, track: usize) -> bool {
        let jumped = self.find_segment(track);
        if self.guesser.has_requests() {
            self.make_guesses(track / COLUMNS);
        }
        jumped
    }

    #[inline(never)]
    fn make_guesses(&mut self, block: usize) {
        dispatch(MakeGuesses { tracks: self, block });
    }

    /// As `seek`, but any guesses are only requested.
    fn find_segment(&mut self, track: usize) -> bool {
        let ((index, _), column, own) = (place(track), track % COLUMNS, self.own_moment(track));
        let mut jumped = false;
        let block = &self.blocks[index];
        if !self.is_started(track) || own < block.start[column] || own >= block.end[column] {
            let (mut bucket, mut sample) = (block.current[column], self.current(track));
            while sample.next != NONE && self.store.sample(track, sample.next).tick <= own {
                let next = self.store.sample(track, sample.next);
                jumped |= next.jumps_from(&sample);
                (bucket, sample) = (sample.next, next);
            }
            if !self.is_started(track) && own >= sample.tick && !self.tracks[track].is_held {
                self.start(track);
            }
            let segment = self.segment(track, bucket, sample, own);
            let block = &mut self.blocks[index];
            (block.current[column], block.from[column], block.to[column]) = (bucket, segment.from, segment.to);
            (block.start[column], block.end[column]) = (segment.start, segment.end);
            let holds = segment.from == segment.to;
            block.span.0[column] = if holds { f32::INFINITY } else { (segment.end - segment.start) as f32 }.to_bits();
        }
        let block = &mut self.blocks[index];
        (block.shown_start[column], block.in_rows) = (block.start[column] + self.tracks[track].lag, 0);
        if jumped {
            self.easings[track].clear();
        }
        jumped
    }

    fn start(&mut self, track: usize) {
        if let Some(earlier) = self.tracks[track].earlier {
            self.free(earlier as usize);
        }
        self.change_masks(track, |block, bit| block.started |= bit);
    }

    fn segment(&mut self, track: usize, bucket: u8, sample: Sample, own: f64) -> Segment {
        if !self.is_started(track) {
            return Segment::hold(bucket, sample.tick, sample.tick);
        }
        if sample.next != NONE {
            let to = if sample.is(JOINED) { sample.next } else { bucket };
            return Segment { from: bucket, to, start: sample.tick, end: self.store.sample(track, sample.next).tick };
        }
        if sample.is(RESTING) {
            // Resting states are copied to one shared bucket, so that their block can be drawn without gathering.
            let [shared, _] = self.store.spares();
            self.store.read(track, bucket, &mut self.guess);
            self.store.write(track, shared, &self.guess);
            return Segment::hold(shared, sample.tick, f64::INFINITY);
        }
        if own <= sample.tick || (self.config.omitted_may_rest && self.is_omitted(track, &sample)) {
            return Segment::hold(bucket, sample.tick, sample.tick);
        }
        self.extrapolate(track, bucket, sample, own)
    }

    fn extrapolate(&mut self, track: usize, bucket: u8, sample: Sample, own: f64) -> Segment {
        let (rate, bound_s) = (self.config.tick_rate, self.config.max_extrapolation_s + self.carry_s.unwrap_or(0.0));
        let ([first, second], requests, column) = (self.store.spares(), &mut self.guesser.requests, track % COLUMNS);
        let (mut later, mut later_bucket, mut is_joined) = (sample, bucket, true);
        requests.buckets[0][column] = bucket;
        for (span_s, buckets) in requests.spans_s.iter_mut().zip(&mut requests.buckets[1..]) {
            let earlier = (is_joined && later.previous != NONE).then(|| self.store.sample(track, later.previous));
            let earlier = earlier.filter(Sample::shows_motion);
            (span_s.0[column], is_joined) = (0.0, earlier.is_some());
            if let Some(earlier) = earlier {
                (span_s.0[column], later_bucket, later) = ((later.tick - earlier.tick) / rate, later.previous, earlier);
            }
            buckets[column] = later_bucket;
        }
        // A step no longer than the samples' own stays within a snap distance, and within half a turn.
        let (span_s, ahead_s) = (requests.spans_s[0].0[column], (own - sample.tick) / rate);
        let step_s = if span_s > 0.0 { span_s.min(GUESS_STEP_S) } else { GUESS_STEP_S };
        let start_s = (ahead_s / step_s).floor() * step_s;
        let end_s = if ahead_s >= bound_s { bound_s } else { (start_s + step_s).min(bound_s) };
        let last_end_s = std::mem::replace(&mut self.tracks[track].guessed_s, end_s);
        let mut request = |end: usize, ahead_s: f64| {
            requests.wanted[end] |= 1 << column;
            requests.ahead_s[end].0[column] = ahead_s;
        };
        request(1, end_s);
        if ahead_s >= bound_s {
            return Segment::hold(second, sample.tick + bound_s * rate, f64::INFINITY);
        }
        if start_s == last_end_s {
            requests.carried |= 1 << column;
        } else if start_s != 0.0 {
            request(0, start_s);
        }
        let from = if start_s == 0.0 { bucket } else { first };
        Segment { from, to: second, start: sample.tick + start_s * rate, end: sample.tick + end_s * rate }
    }
}

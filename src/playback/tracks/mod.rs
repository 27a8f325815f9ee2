//! The entities of one schema, each as a track of samples. `lives` starts and ends tracks, `samples` takes new
//! samples in, `playing` moves along them, and `drawing` gives states out.

mod block;
mod crossing;
mod drawing;
mod lives;
mod peeking;
mod playing;
mod samples;

use super::guessing::Guesser;
use super::ids::Ids;
use super::kernel::Kernel;
use crate::error::{Outcome, Result, in_range, try_reserve};
use crate::playback::easing::Easing;
use crate::playback::floats::COLUMNS;
use crate::playback::store::{NONE, Store};
use crate::schema::Schema;
use crate::time::check_tick_rate;
use crate::time::timeline::{DEFAULT_MAX_EXTRAPOLATION_S, MAX_DELAY_S};
use block::Block;
use std::sync::Arc;

pub const MAX_ENTITIES: usize = 1 << 22;
/// The sample being drawn, two before it, the next, the newest, two to choose between when thinning, and one
/// that is arriving.
const MIN_SAMPLES: usize = 8;
const DEFAULT_SAMPLES: usize = 16;
pub const MAX_SAMPLES: usize = 250;
/// An id that has ended is remembered this long, or until there are too many.
const GRAVE_S: f64 = 5.0;
const MAX_ENTITY_DELAY_S: f64 = 1.5;
const MIN_GRAVES: usize = 1024;
pub const DEFAULT_EASE_S: f64 = 0.3;
/// A carried entity is eased for up to this many times as long as any other.
pub const LONGEST_EASE: f64 = 2.0;

#[derive(Clone, Copy, Debug)]
pub struct TracksConfig {
    pub tick_rate: f64,
    /// An id's earlier life counts too, until it has been played to its end.
    pub max_entities: usize,
    /// Samples kept for each entity. When more are waiting, those closest together are thinned out.
    pub max_samples: usize,
    pub max_extrapolation_s: f64,
    /// How long it takes to ease out a wrong guess.
    pub ease_s: f64,
    /// How far behind the rest an entity may be drawn because it is left out of snapshots. 0 for dead reckoning.
    pub max_entity_delay_s: f64,
    /// Whether an entity that is left out of snapshots may have stopped. If so it waits at its newest sample, and
    /// Tracks works out when a resting entity woke. If not, it is extrapolated, and the caller says when.
    pub omitted_may_rest: bool,
    /// Eases run on the sender's clock and not on real time, so that the sender can work out what was drawn.
    pub eases_by_moment: bool,
}

impl TracksConfig {
    pub fn new(tick_rate: f64) -> Self {
        Self {
            tick_rate,
            max_entities: 65_536,
            max_samples: DEFAULT_SAMPLES,
            max_extrapolation_s: DEFAULT_MAX_EXTRAPOLATION_S,
            ease_s: DEFAULT_EASE_S,
            max_entity_delay_s: MAX_ENTITY_DELAY_S,
            omitted_may_rest: false,
            eases_by_moment: false,
        }
    }

    /// The `max_samples` with which a chosen delay thins nothing.
    pub fn samples_for(min_delay_s: f64, send_rate: f64) -> usize {
        DEFAULT_SAMPLES + ((min_delay_s * send_rate).ceil() as usize).min(MAX_SAMPLES - DEFAULT_SAMPLES)
    }
}

/// What a sample says besides the state.
#[derive(Clone, Copy, Debug, Default)]
pub struct Marks {
    /// The entity stays exactly so until its next sample.
    pub resting: bool,
    /// Samples whose counts differ are never blended.
    pub teleports: u32,
    /// The tick of a teleport at or before this sample. The jump is drawn then, with or without that tick's sample.
    pub teleported_at: Option<i64>,
    /// The state is really of another tick, and gives way to this tick's own.
    pub is_stand_in: bool,
}

/// Tells one life of an id from another. Ticks do not, since several may begin and end in one.
pub type LifeNumber = u32;

/// The stretch of an id's past that is being drawn. There is no motion from one to another.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Era {
    /// The count of teleports. It is `None` in a life that has been followed by another.
    pub teleports: Option<u32>,
    /// Whether no later era is known.
    pub is_latest: bool,
}

/// The drawing is a fraction `t` of the way to the sample of `tick`, which has another parent.
#[derive(Clone, Copy)]
pub struct Crossing {
    pub tick: f64,
    pub span_s: f64,
    pub t: f64,
}

/// Which life of an id is being drawn, and where in it.
#[derive(Clone, Copy)]
pub struct DrawnLife {
    pub generation: u32,
    pub moment: f64,
    pub teleports: Option<u32>,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct TracksStats {
    /// Lives, whether drawn yet or not.
    pub entities: usize,
    pub late: u64,
    pub duplicates: u64,
    /// Samples dropped to make room for newer ones.
    pub thinned: u64,
    /// Times that new data changed what was being drawn.
    pub corrections: u64,
}

/// One life of one id.
#[derive(Clone, Copy)]
struct Track {
    /// The bucket of its newest sample.
    newest: u8,
    /// The id's life before this one, if that is still to be played out.
    earlier: Option<u32>,
    /// This life has the samples with `after < tick <= end`, and vanishes at `end`.
    after: i64,
    end: i64,
    /// How many ticks behind the rest it is drawn, and should be.
    lag: f64,
    wanted_lag: f64,
    /// Samples before this tick are known to be no longer needed.
    reusable_before: f64,
    /// How long its latest correction takes to ease out.
    ease_s: f64,
    /// How far past its newest sample the guess in the second spare bucket is. It is NaN if that is out of date.
    guessed_s: f64,
    /// It is not drawn until it has been released.
    is_held: bool,
    number: LifeNumber,
    /// What references call this life, if the caller has said.
    generation: u16,
}

const ENDLESS: i64 = i64::MAX;
const VACANT: Track = Track {
    newest: NONE,
    earlier: None,
    after: 0,
    end: ENDLESS,
    lag: 0.0,
    wanted_lag: 0.0,
    reusable_before: f64::MIN,
    ease_s: 0.0,
    guessed_s: f64::NAN,
    is_held: false,
    number: 0,
    generation: 0,
};

/// The newest snapshots, whichever entities they held.
#[derive(Clone, Copy)]
struct Snapshots {
    newest: f64,
    previous: f64,
    interval: f64,
    /// The bucket that the newest one's samples prefer.
    bucket: u8,
}

const NO_SNAPSHOTS: Snapshots = Snapshots { newest: f64::MIN, previous: f64::MIN, interval: 1.0, bucket: 0 };

pub struct Tracks {
    schema: Arc<Schema>,
    config: TracksConfig,
    /// How much further than `max_extrapolation_s` an entity that is left out is extrapolated, in place of a delay.
    carry_s: Option<f64>,
    ids: Ids,
    tracks: Vec<Track>,
    easings: Vec<Easing>,
    vacant: Vec<u32>,
    blocks: Vec<Block>,
    store: Store,
    kernel: Kernel,
    guesser: Guesser,
    /// The states of the blocks that have been drawn for one of their tracks, since the others are likely to be asked for.
    rows: Vec<u8>,
    snapshots: Snapshots,
    moment: f64,
    /// How often the drawing has come to depend on when a sample arrived.
    revisions: u32,
    lives_begun: LifeNumber,
    /// The number of states that `sample_all` gives.
    shown: usize,
    /// Room for states: before and after a change, three samples to guess from, and two that are being copied.
    before: Vec<u8>,
    after: Vec<u8>,
    recent: [Vec<u8>; 3],
    guess: Vec<u8>,
    copy: Vec<u8>,
    stats: TracksStats,
}

/// A track's block, and its bit in the block's masks.
#[inline]
fn place(track: usize) -> (usize, u8) {
    (track / COLUMNS, 1 << (track % COLUMNS))
}

impl Tracks {
    pub fn new(schema: Arc<Schema>, config: TracksConfig) -> Result<Self> {
        check_tick_rate(config.tick_rate)?;
        in_range("max_entities", config.max_entities, 1, MAX_ENTITIES)?;
        in_range("max_samples", config.max_samples, MIN_SAMPLES, MAX_SAMPLES)?;
        in_range("max_extrapolation_s", config.max_extrapolation_s, 0.0, MAX_DELAY_S)?;
        in_range("ease_s", config.ease_s, 0.0, MAX_DELAY_S)?;
        in_range("max_entity_delay_s", config.max_entity_delay_s, 0.0, MAX_DELAY_S)?;
        let state = || vec![0; schema.size()];
        Ok(Self {
            config,
            carry_s: None,
            ids: Ids::new(config.max_entities.max(MIN_GRAVES)),
            tracks: Vec::new(),
            easings: Vec::new(),
            vacant: Vec::new(),
            blocks: Vec::new(),
            store: Store::new(schema.size(), config.max_samples as u8),
            kernel: Kernel::new(&schema),
            guesser: Guesser::new(&schema),
            rows: Vec::new(),
            snapshots: NO_SNAPSHOTS,
            moment: f64::MIN,
            revisions: 0,
            lives_begun: 0,
            shown: 0,
            before: state(),
            after: state(),
            recent: [state(), state(), state()],
            guess: state(),
            copy: state(),
            stats: TracksStats::default(),
            schema,
        })
    }

    pub fn schema(&self) -> &Schema {
        &self.schema
    }

    pub fn config(&self) -> &TracksConfig {
        &self.config
    }

    pub fn set_carry(&mut self, carry_s: Option<f64>) {
        self.carry_s = carry_s;
    }

    /// Changes how far it guesses and how long it eases for, which are in range, and whether an entity has its own delay.
    pub fn set_guessing(&mut self, max_extrapolation_s: f64, ease_s: f64, has_delays: bool) {
        self.config.max_entity_delay_s = if has_delays { MAX_ENTITY_DELAY_S } else { 0.0 };
        (self.config.max_extrapolation_s, self.config.ease_s) = (max_extrapolation_s, ease_s);
    }

    /// The moment that it has been moved on to.
    pub fn moment(&self) -> f64 {
        self.moment
    }

    #[inline]
    pub fn revisions(&self) -> u32 {
        self.revisions
    }

    /// How many ticks behind the rest an entity may be drawn.
    fn most_lag(&self) -> f64 {
        if self.carry_s.is_some() { 0.0 } else { self.config.max_entity_delay_s * self.config.tick_rate }
    }

    /// The tick of the newest snapshot.
    pub fn newest_tick(&self) -> i64 {
        self.snapshots.newest as i64
    }

    pub fn stats(&self) -> TracksStats {
        TracksStats { entities: self.tracked(), thinned: self.store.thinned(), ..self.stats }
    }

    /// The number of lives, whether drawn yet or not.
    fn tracked(&self) -> usize {
        self.tracks.len() - self.vacant.len()
    }

    /// Call once for each snapshot, before its samples, even if it has none here. `interval_ticks` is the usual
    /// time between snapshots. This is how an entity that is left out is told from a link that has stalled.
    pub fn begin_snapshot(&mut self, tick: i64, interval_ticks: f64) {
        let Snapshots { newest, bucket, .. } = self.snapshots;
        if tick as f64 > newest {
            let (interval, bucket) = (interval_ticks.round().max(1.0), (bucket + 1) % self.store.buckets());
            self.snapshots = Snapshots { newest: tick as f64, previous: newest, interval, bucket };
        }
    }

    /// Whether a sample would start a new life.
    pub fn would_spawn(&self, id: u32, tick: i64) -> bool {
        let entry = self.ids.get(id);
        tick > entry.ended_at && entry.track.is_none_or(|track| tick > self.tracks[track as usize].end)
    }

    /// The tick of an id's latest despawn, for as long as that is remembered.
    pub fn ended_at(&self, id: u32) -> i64 {
        self.ids.get(id).ended_at
    }

    pub fn places_left(&self) -> usize {
        self.config.max_entities - self.tracked()
    }

    /// Whether this many new lives fit in the memory that is already there.
    pub fn has_room(&self, lives: usize) -> bool {
        lives <= self.vacant.len()
    }

    /// Makes sure that pushing this many new lives will not fail.
    pub fn reserve(&mut self, lives: usize) -> Result {
        let (needed, most) = (self.tracked().saturating_add(lives), self.config.max_entities);
        ensure!(needed <= most, Limit, "that would make {needed} entities, and max_entities is {most}");
        self.ids.reserve(lives)?;
        if self.has_room(lives) {
            return Ok(());
        }
        let old = self.tracks.len();
        let new = needed.max(old + old / 2).next_multiple_of(COLUMNS).min(most);
        let (blocks, old_blocks, vacant) = (new.div_ceil(COLUMNS), self.blocks.len(), self.vacant.len());
        try_reserve(&mut self.tracks, new - old)?;
        try_reserve(&mut self.easings, new - old)?;
        while self.easings.len() < new {
            self.easings.push(Easing::try_new(&self.schema)?);
        }
        try_reserve(&mut self.vacant, new - vacant)?;
        try_reserve(&mut self.blocks, blocks - old_blocks)?;
        try_reserve(&mut self.rows, (blocks - old_blocks) * COLUMNS * self.schema.size())?;
        self.store.grow(blocks)?;
        self.rows.resize(blocks * COLUMNS * self.schema.size(), 0);
        self.tracks.resize(new, VACANT);
        self.blocks.resize(blocks, Block::VACANT);
        self.vacant.splice(..0, (old as u32..new as u32).rev());
        Ok(())
    }

    /// Adds a sample, which `Schema::check` has passed. The first one, and the first after a despawn, starts a life.
    /// Fails only if a new life does not fit.
    #[inline(always)]
    pub fn push(&mut self, id: u32, tick: i64, state: &[u8], marks: Marks) -> Result<Outcome> {
        let marks = self.with_parent(marks, state);
        if self.append(id, tick, state, marks) {
            return Ok(Outcome::Done);
        }
        self.insert(id, tick, state, marks)
    }

    /// Adds a sample anywhere in its track, or starts one.
    #[cold]
    fn insert(&mut self, id: u32, tick: i64, state: &[u8], marks: Marks) -> Result<Outcome> {
        let entry = self.ids.get(id);
        let outcome = match self.life_at(entry, tick) {
            Some(track) => self.add_sample(track, tick, state, marks),
            None if tick <= entry.ended_at => Outcome::Late,
            None => self.spawn(id, entry, (tick, state, marks), false).map(|()| Outcome::Done)?,
        };
        match outcome {
            Outcome::Late => self.stats.late += 1,
            Outcome::Duplicate => self.stats.duplicates += 1,
            _ => {}
        }
        Ok(outcome)
    }
}

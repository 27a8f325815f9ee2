//! The recent records of each entity that one client was sent, for the types that keep a history.

use super::bounds::{Bounds, Eases};
use super::samples::{Entry, Fate, Sample, Samples, SentKind, Width};
use crate::connection::acks::WINDOW;
use crate::connection::send_window::SendWindow;
use crate::manifest::Manifest;
use crate::memory::Grow;
use crate::schema::Scope;
use crate::server::slot::{Slot, SlotPhase};
use crate::server::world::World;
use crate::snapshot::lateness::LateFrame;
use crate::snapshot::{Group, Life, Mode};
use std::collections::VecDeque;

/// The most that one life keeps. A track holds a little more.
const MAX_SAMPLES: usize = 200;
const KEPT_PACKETS: usize = 2 * WINDOW as usize;

pub struct SentRecord<'a> {
    pub sequence: i64,
    pub tick: i64,
    pub kind: SentKind,
    pub life: Option<Life<'a>>,
}

#[derive(Default)]
pub struct SentLife {
    pub id: u32,
    pub entity_type: usize,
    /// The world's serial at its spawn, which tells it from other lives of its id.
    pub serial: u64,
    /// That of the client's references to it.
    pub generation: u16,
    /// Each has the lanes that everyone receives.
    pub samples: Samples,
    /// That of the newest sample.
    pub mode: Mode,
    /// The tick of the newest sample that came late, or `i64::MIN`.
    late_tick: i64,
    /// They are worked out on demand.
    bounds: Option<Bounds>,
}

/// How much of each life is still needed.
#[derive(Clone, Copy, Default)]
pub struct Retention {
    /// No later query goes back further than this tick; and none at all further than `limit`.
    pub view: i64,
    pub limit: i64,
    /// For how many ticks a late sample goes on affecting the drawing, and how many samples before that do.
    pub memory_ticks: i64,
    pub earlier_samples: usize,
    /// About the most that a life then has, unless the link stalls.
    pub most_samples: usize,
}

#[derive(Default)]
pub struct SentLives {
    /// One for each slot, and then those whose slots have been given up, the oldest first.
    by_slot: Vec<SentLife>,
    departed: VecDeque<SentLife>,
    spare: Vec<SentLife>,
    /// The slots with samples in flight.
    unsettled: Vec<u32>,
    /// By sequence number, modulo the length: that number, and the moments that the packet was late for.
    late_packets: Vec<(i64, [Option<f64>; 2])>,
    /// The window's base when it was last taken in. Every sample in flight is of one of the 256 packets after it.
    base: i64,
    pub retention: Retention,
    /// For each type, that of the lives that are not dead-reckoned, and of those that are. Those are nearly always late.
    widths: Vec<[Width; 2]>,
    /// Working room, for a sample that is being packed.
    room: Vec<u8>,
}

impl SentLife {
    /// What became of its record in the snapshot of `tick`, if that had one.
    pub fn fate_at(&self, tick: i64) -> Option<Fate> {
        self.samples.entries().filter(|entry| entry.tick == tick).last().map(|entry| entry.fate())
    }

    /// The last snapshot of a rest that had begun by `tick`, if its end has been sent. A change that has waited for bytes
    /// may be at rest again by then.
    pub fn rest_end(&self, tick: i64, manifest: &Manifest) -> Option<i64> {
        let lanes = manifest.format.layout(self.entity_type, Scope::Everyone).lane_count();
        let woken =
            self.samples.entries().find(|entry| entry.tick > tick && !self.samples.repeats_rest(entry, lanes))?;
        let woken = self.samples.sample(&woken);
        let intervals = if let SentKind::Delta { woke_intervals } = woken.kind { woke_intervals.into() } else { 1 };
        Some(woken.tick - intervals * manifest.send_interval)
    }

    fn width<'a>(&self, widths: &'a mut [[Width; 2]]) -> &'a mut Width {
        &mut widths[self.entity_type][usize::from(self.mode == Mode::Reckoned)]
    }

    fn is_easing(&self, retention: Retention) -> bool {
        self.late_tick + retention.memory_ticks >= retention.view
    }

    fn prune(&mut self, retention: Retention) {
        let horizon = retention.view - if self.is_easing(retention) { retention.memory_ticks } else { 0 };
        // A client that says that everything was lost must not have it all kept.
        let counts = |entry: &Entry| {
            entry.fate() == Fate::Arrived
                || (entry.fate() == Fate::Lost && entry.tick < retention.limit - retention.memory_ticks)
        };
        let earlier = self.samples.entries().take_while(|entry| entry.tick <= horizon).filter(counts).count();
        let (mut surplus, excess) =
            (earlier.saturating_sub(retention.earlier_samples), self.samples.len().saturating_sub(MAX_SAMPLES));
        if surplus > 0 || excess > 0 {
            let is_kept = |(index, entry): &(usize, Entry)| {
                let left = surplus;
                surplus = left.saturating_sub(counts(entry).into());
                left == 0 && *index >= excess
            };
            let first = self.samples.entries().enumerate().find(is_kept);
            first.into_iter().for_each(|(index, entry)| self.samples.drop_before(index, entry));
        }
    }

    /// `base` is the window's at the last call.
    fn settle(&mut self, window: &SendWindow, base: i64, late_packets: &[(i64, [Option<f64>; 2])], width: &mut Width) {
        while let Some(low_bits) = self.samples.next_in_flight() {
            let sequence = base + 1 + i64::from(low_bits.wrapping_sub((base + 1) as u8));
            if sequence > window.base() {
                return;
            }
            let late = late_packets.get(sequence as usize % KEPT_PACKETS).filter(|late| late.0 == sequence);
            let late_tick = self.samples.settle_next(window.arrived(sequence as u32), late.map(|late| late.1), width);
            (self.late_tick, self.bounds) = (late_tick.unwrap_or(self.late_tick), None);
        }
    }

    /// `room` fits the lanes of any type.
    pub fn bounds(&mut self, manifest: &Manifest, eases: Eases, room: &mut [Group]) -> &Bounds {
        let entity_type = &manifest.types[self.entity_type];
        self.bounds.get_or_insert_with(|| Bounds::new(manifest, entity_type, &self.samples, eases, room))
    }
}

impl SentLives {
    /// Notes a record of a slot, which has just been written.
    pub fn note(&mut self, world: &World, index: u32, slot: &Slot, record: SentRecord) {
        let more = (index as usize + 1).saturating_sub(self.by_slot.len());
        if !(self.by_slot.need(more) && self.unsettled.need(1)) {
            return;
        }
        debug_assert!((1..=256).contains(&(record.sequence - self.base)));
        self.by_slot.resize_with(self.by_slot.len() + more, SentLife::default);
        let (life, identity) = (&mut self.by_slot[index as usize], slot.identity);
        if life.samples.is_empty() {
            (life.id, life.entity_type, life.serial, life.late_tick) =
                (identity.id, identity.entity_type, slot.serial, i64::MIN);
            life.generation = identity.generation;
            life.samples.reset(world.manifest.format.layout(identity.entity_type, Scope::Everyone).groups());
            self.room.resize(self.room.len().max(life.samples.most_entry_bytes()), 0);
            self.widths.resize(world.manifest.types.len(), Default::default());
        }
        (life.mode, life.bounds) = (identity.mode, None);
        let width = life.width(&mut self.widths);
        width.samples = self.retention.most_samples;
        if life.samples.is_empty() {
            life.samples.narrow(width);
        }
        if !life.samples.has_any_in_flight() {
            self.unsettled.push(index);
        }
        let (tick, lanes, resting) = match slot.phase {
            SlotPhase::Leaving { tick, .. } => (tick.min(record.tick), &slot.last_lanes[..], false),
            _ => (record.tick, slot.lanes(world), slot.is_resting),
        };
        let SentRecord { sequence, kind, .. } = record;
        let sample = Sample {
            tick,
            kind,
            fate: Fate::InFlight,
            lateness: [None; 2],
            mode: identity.mode,
            teleports: identity.teleports,
            resting,
        };
        if let Some(Life { birth, first: Some(first), .. }) = record.life.filter(|life| life.birth.tick < tick) {
            let birth = Sample { tick: birth.tick, kind: SentKind::Full { teleport_age: 0 }, resting: false, ..sample };
            life.samples.push(&birth, sequence, first, &mut self.room, width);
        }
        life.samples.push(&sample, sequence, lanes, &mut self.room, width);
        life.prune(self.retention);
    }

    /// Takes what the client says of packets that the base has yet to pass.
    pub fn note_late(&mut self, frame: LateFrame, base: i64) {
        self.late_packets.resize(KEPT_PACKETS, (i64::MIN, [None; 2]));
        for sequence in (base + 1).max(*frame.packets.start())..=(base + WINDOW).min(*frame.packets.end()) {
            self.late_packets[sequence as usize % KEPT_PACKETS] = (sequence, frame.moments);
        }
    }

    /// Takes in what has been acknowledged, and forgets the lives that no query can reach.
    pub fn settle(&mut self, window: &SendWindow) {
        let base = std::mem::replace(&mut self.base, window.base());
        if base != self.base {
            // In a large match none of these is in the cache, and so the waits for them overlap.
            self.unsettled.iter().for_each(|&index| self.by_slot[index as usize].samples.prefetch());
            self.unsettled.retain(|&index| {
                let life = &mut self.by_slot[index as usize];
                life.settle(window, base, &self.late_packets, life.width(&mut self.widths));
                life.samples.has_any_in_flight()
            });
        }
        if self.widths.as_flattened().iter().any(|width| width.has_grown) {
            // Those that lie idle grow now too, so that it does not fall in a steady frame long after.
            let lives = self.by_slot.iter_mut().chain(&mut self.departed).chain(&mut self.spare);
            lives.for_each(|life| life.samples.widen(life.width(&mut self.widths)));
            self.widths.as_flattened_mut().iter_mut().for_each(|width| width.has_grown = false);
        }
        let is_over = |life: &SentLife| life.samples.last_tick() + self.retention.memory_ticks < self.retention.view;
        while let Some(mut life) =
            self.departed.front().is_some_and(is_over).then(|| self.departed.pop_front()).flatten()
        {
            life.samples.reset(0);
            self.spare.push(life);
        }
    }

    /// Keeps the life of a slot that is free again for as long as it can be asked for.
    pub fn retire(&mut self, index: u32) {
        if let Some(life) = self.by_slot.get_mut(index as usize).filter(|life| !life.samples.is_empty())
            && self.departed.need(1)
            && self.spare.need(self.departed.len() + 1)
        {
            life.samples.stop_settling();
            self.departed.push_back(std::mem::replace(life, self.spare.pop().unwrap_or_default()));
        }
    }

    pub fn of_slot(&self, index: u32) -> Option<&SentLife> {
        self.by_slot.get(index as usize).filter(|life| !life.samples.is_empty())
    }

    pub fn iter(&self) -> impl Iterator<Item = &SentLife> {
        self.by_slot.iter().chain(&self.departed).filter(|life| !life.samples.is_empty())
    }

    pub fn iter_mut(&mut self) -> impl Iterator<Item = &mut SentLife> {
        self.by_slot.iter_mut().chain(&mut self.departed).filter(|life| !life.samples.is_empty())
    }
}

//! The spawns and despawns that one client is not known to have, each with its place among that client's events.
//!
//! Places count only what the client may see, so they tell it nothing of the rest.

use super::slot::{Slot, SlotPhase};
use super::world::World;
use crate::connection::messages::{MessageCount, moved_back};
use crate::memory::{Grow, drop_if_oversized};
use crate::schema::Scope;
use crate::snapshot::waits::PARCEL_WAIT_S;
use crate::snapshot::{Group, Life, Place, Progress};
use rustc_hash::FxHashMap;
use std::cmp::Ordering;

/// A spawn that has found no room for this long is sent as an entity that comes into view.
const BIRTH_S: f64 = 1.0;

/// What there is to tell of one slot's life.
#[derive(Default)]
pub struct Entry {
    pub birth: Option<Place>,
    /// Its state when it spawned. It is empty if the client is not to have that.
    first: Vec<Group>,
    /// The slot's epoch and audience then. The state is laid out for those, and a teleport must not be drawn as a slide from it.
    first_is_for: (u8, Scope),
    pub end: Option<Place>,
    /// The order in which this client's events happened, for the earlier of the two.
    pub turn: u64,
    /// The latest packet that told of it.
    pub sent_in: Option<i64>,
    /// A message is addressed to it, so it is not skipped while that could be given.
    pub is_named: bool,
    is_open: bool,
}

impl Entry {
    pub fn life(&self) -> Option<Life<'_>> {
        Some(Life { birth: self.birth?, first: Some(&self.first[..]).filter(|first| !first.is_empty()), end: self.end })
    }

    fn oldest_tick(&self) -> Option<i64> {
        self.birth.or(self.end).map(|place| place.tick)
    }
}

/// An event that has yet to be given its place.
#[derive(Clone, Copy)]
struct Happening {
    serial: u64,
    tick: i64,
    slot: u32,
    is_birth: bool,
    /// It goes before every message of its tick, though they may have been sent in an earlier snapshot.
    opens_tick: bool,
}

pub struct Chronicle {
    /// One for each slot that has ever had anything to tell; and the slots that have now.
    entries: Vec<Entry>,
    open: Vec<u32>,
    unplaced: Vec<Happening>,
    /// How far the messages had got at the last snapshot, and then before each later value of the world's serial.
    counts: Vec<(u64, MessageCount)>,
    /// The world's serial at the last snapshot.
    since: u64,
    turns: u64,
    /// The ids of the lives that have lately left with a message and perhaps no record, and when.
    strays: FxHashMap<u32, i64>,
}

impl Chronicle {
    pub fn new(world: &World) -> Self {
        let (entries, open, unplaced) = Default::default();
        Self {
            entries,
            open,
            unplaced,
            counts: vec![(0, MessageCount::default())],
            since: world.births.serial,
            turns: 0,
            strays: FxHashMap::default(),
        }
    }

    pub fn entry(&self, slot: u32) -> Option<&Entry> {
        self.entries.get(slot as usize).filter(|entry| entry.is_open)
    }

    pub fn entry_mut(&mut self, slot: u32) -> Option<&mut Entry> {
        self.entries.get_mut(slot as usize).filter(|entry| entry.is_open)
    }

    /// Makes room for one more event of a slot's, within an attempt.
    pub fn reserve(&mut self, slot: u32) -> bool {
        let more = (slot as usize + 1).saturating_sub(self.entries.len());
        self.entries.need(more) && self.open.need(1) && self.unplaced.need(1)
    }

    fn open(&mut self, slot: u32) -> &mut Entry {
        self.entries.resize_with(self.entries.len().max(slot as usize + 1), Entry::default);
        let entry = &mut self.entries[slot as usize];
        if !std::mem::replace(&mut entry.is_open, true) {
            (entry.birth, entry.end, entry.is_named) = (None, None, false);
            self.open.push(slot);
        }
        entry.sent_in = None;
        entry
    }

    /// Opens the entry of a life that the client is to hear of as a spawn. It has no first state yet.
    fn open_birth(&mut self, slot: u32, serial: u64, tick: i64) -> &mut Entry {
        self.unplaced.push(Happening { serial, tick, slot, is_birth: true, opens_tick: false });
        let entry = self.open(slot);
        entry.first.clear();
        (entry.birth, entry.end, entry.is_named) = (Some(Place::at(tick)), None, false);
        entry
    }

    /// Whether an entity has spawned since the last snapshot.
    pub fn is_newborn(&self, world: &World, entity: u32) -> bool {
        world.births.origin(entity).serial >= self.since
    }

    pub fn note_message(&mut self, world: &World, count: MessageCount) {
        match self.counts.last_mut() {
            Some((serial, last)) if *serial == world.births.serial => *last = count,
            _ => self.counts.push((world.births.serial, count)),
        }
    }

    /// Notes the spawn of a slot's entity. `may_see` is asked about its first state, and makes that the client's own.
    pub fn note_birth(&mut self, world: &World, index: u32, slot: &Slot, may_see: impl FnOnce(&mut [Group]) -> bool) {
        let (origin, revision) =
            (world.births.origin(slot.entity), world.activity(slot.entity, Scope::Everyone).identity_revision);
        let (groups, entry) =
            (slot.layout(&world.manifest).groups(), self.open_birth(index, origin.serial, origin.tick));
        entry.first_is_for = (slot.identity.epoch, slot.audience);
        drop_if_oversized(&mut entry.first, groups);
        if let Some(lanes) = world.births.first_lanes(slot.entity, revision, groups) {
            entry.first.extend(lanes);
        }
        if !entry.first.is_empty() && !may_see(&mut entry.first) {
            entry.first.clear();
        }
    }

    /// Notes that the client may never hear of a life that it has been sent a message for.
    pub fn note_stray_message(&mut self, id: u32, tick: i64) {
        self.strays.insert(id, tick);
    }

    /// A client gives an entity that comes into view the messages of the second before. If some were for another life
    /// of its id, it is sent as a spawn instead, which only later ones follow. `tick` is the first since the last snapshot.
    pub fn note_entry(&mut self, index: u32, slot: &Slot, tick: i64) {
        if self.strays.contains_key(&slot.identity.id) {
            // It comes before all else since the last snapshot, as messages to it may have.
            self.open_birth(index, self.since - 1, tick);
        }
    }

    /// Has an entity that is already in view sent as a spawn, before all else since the last snapshot, and before the
    /// messages of `tick`.
    pub fn note_as_spawn(&mut self, index: u32, tick: i64) {
        if self.entry(index).is_none() && self.reserve(index) {
            self.open_birth(index, self.since.saturating_sub(1), tick);
            self.unplaced.last_mut().into_iter().for_each(|birth| birth.opens_tick = true);
        }
    }

    /// Notes that a slot's entity has gone, after all that has happened so far.
    pub fn note_end(&mut self, world: &World, slot: u32, tick: i64) {
        self.open(slot).end = Some(Place::at(tick));
        self.unplaced.push(Happening { serial: world.births.serial, tick, slot, is_birth: false, opens_tick: false });
    }

    /// Forgets what there was to tell of a slot that is free again.
    pub fn forget(&mut self, slot: u32) {
        self.entry_mut(slot).into_iter().for_each(|entry| (entry.birth, entry.end) = (None, None));
    }

    /// Gives the events since the last snapshot their places, in the snapshot of `tick`. `awaits_messages` is asked about a slot, and
    /// whether the event is its spawn. If it says so, the client is to hold the event back until the messages before it have come.
    pub fn place(&mut self, world: &World, tick: i64, awaits_messages: impl Fn(u32, bool) -> bool) {
        self.unplaced.sort_unstable_by_key(|happening| (happening.serial, happening.slot));
        let mut last: Option<Place> = None;
        for Happening { serial, tick: happened, slot, is_birth, opens_tick } in self.unplaced.drain(..) {
            let count = self.counts[self.counts.partition_point(|&(before, _)| before <= serial) - 1].1;
            let (tick, entry) = (happened.min(tick), &mut self.entries[slot as usize]);
            let place = *last.insert(Place {
                tick,
                rank: last.filter(|last| last.tick == tick).map_or(0, |last| last.rank + 1),
                messages: match count.tick.cmp(&tick) {
                    _ if opens_tick => 0,
                    Ordering::Equal => count.in_tick,
                    Ordering::Greater if count.in_tick > 0 => moved_back(count.in_tick),
                    _ => 0,
                },
                awaits: awaits_messages(slot, is_birth).then_some(count.next_serial),
            });
            if is_birth || entry.birth.is_none() {
                (entry.turn, self.turns) = (self.turns, self.turns + 1);
            }
            let placed = if is_birth { &mut entry.birth } else { &mut entry.end };
            *placed = placed.map(|_| place);
        }
        self.counts.drain(..self.counts.len() - 1);
        (self.counts[0].0, self.since) = (0, world.births.serial);
    }

    /// Closes the entries that the client has, or is no longer to be told of.
    pub fn close(&mut self, world: &World, slots: &[Slot], tick: i64) {
        self.strays.retain(|_, left| tick - *left <= world.manifest.ticks(BIRTH_S));
        self.open.retain(|&index| {
            let (entry, slot) = (&mut self.entries[index as usize], &slots[index as usize]);
            // A spawn that may be behind a parcel stays one for as long as the client holds its message.
            let kept_s = if entry.is_named && world.manifest.format.has_parcels() { PARCEL_WAIT_S } else { BIRTH_S };
            let is_old = |birth: &mut Place| {
                slot.phase == SlotPhase::Live
                    && tick - birth.tick > world.manifest.ticks(kept_s)
                    && entry.sent_in.is_none()
            };
            entry.birth.take_if(|birth| slot.baseline.is_set() || is_old(birth));
            if entry.first_is_for != (slot.identity.epoch, slot.audience) {
                entry.first.clear();
            }
            entry.is_open = entry.birth.is_some() || entry.end.is_some();
            entry.is_open
        });
    }

    /// How far a packet has brought the client, if all up to `base` are settled. If `more_follow`, what has not been sent
    /// may be in those.
    pub fn progress(&self, base: i64, more_follow: bool) -> Progress {
        let (mut progress, mut is_unwritten) = (Progress::default(), false);
        let lower = |least: &mut Option<i64>, value: i64| *least = Some(least.map_or(value, |least| least.min(value)));
        for entry in self.open.iter().map(|&index| &self.entries[index as usize]) {
            let Some(tick) = entry.oldest_tick() else { continue };
            match entry.sent_in.filter(|&sequence| sequence > base) {
                Some(sequence) => lower(&mut progress.first_packet, sequence),
                None if more_follow => is_unwritten = true,
                None => {
                    lower(&mut progress.unsent_from, tick);
                    continue;
                }
            }
            lower(&mut progress.in_flight_from, tick);
        }
        Progress { first_packet: progress.first_packet.filter(|_| !is_unwritten), ..progress }
    }

    pub fn is_empty(&self) -> bool {
        self.open.is_empty()
    }
}

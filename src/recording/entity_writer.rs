//! Writes one stream of entities with the snapshot codec, for a reader that loses nothing. Every record is therefore the
//! baseline of the next.

use super::change::{Batch, BatchKind, Known, Leave, MAX_BATCH_GROUPS, State};
use super::room::GROUP_BYTES;
use super::tape::{MAX_NUMBER_BYTES, Tape, write_signed};
use crate::memory::{Grow, drop_if_oversized, has_room};
use crate::schema::Scope;
use crate::snapshot::{
    Baseline, Coder, Departure, Format, FullState, Identity, Life, MAX_HEAD_BYTES, Place, RecordWriter, Workspace,
};
use rustc_hash::FxHashMap;
use std::sync::Arc;

#[derive(Default)]
struct Slot {
    known: Known,
    baseline: Baseline,
    /// The last batch that named it.
    named_in: i64,
}

/// A record of the open batch. Its slot has the rest.
#[derive(Clone, Copy)]
enum Pending {
    Full { birth: Option<Place> },
    Delta { rested_until: i64 },
    Leave { place: Place, cause: Departure, has_last: bool },
}

pub struct EntityWriter {
    format: Arc<Format>,
    /// The most that a record of each type takes.
    record_bytes: Vec<usize>,
    workspace: Workspace,
    slots: Vec<Slot>,
    /// The slot of each live id.
    by_id: FxHashMap<u32, usize>,
    batch: Option<Batch>,
    sequence: i64,
    /// What that was as the chunk began.
    restarted_at: i64,
    pending: Vec<(u32, Pending)>,
    pending_groups: usize,
    /// The tick of the last batch on the tape, which the next is counted from.
    written_tick: i64,
    tape: Tape,
}

impl EntityWriter {
    pub fn new(format: Arc<Format>) -> Self {
        let most_bytes = |index| format.layout(index, Scope::Owner).max_bits(None).div_ceil(8) + 2 * MAX_HEAD_BYTES;
        Self {
            record_bytes: (0..format.type_count()).map(most_bytes).collect(),
            workspace: Workspace::new(&format, Coder::Compact),
            format,
            slots: Vec::new(),
            by_id: FxHashMap::default(),
            batch: None,
            sequence: 0,
            restarted_at: 0,
            pending: Vec::new(),
            pending_groups: 0,
            written_tick: 0,
            tape: Tape::default(),
        }
    }

    /// Whether it has found no memory. It then takes nothing more, and what it has written is of no use.
    pub fn has_failed(&self) -> bool {
        self.tape.has_failed
    }

    pub fn fail(&mut self) {
        self.tape.has_failed = true;
    }

    /// Takes all the memory that a slot needs for a state, and says whether the system gave it.
    fn reserve(&mut self, slot: usize, identity: Identity) -> bool {
        let count = self.slots.len().max(slot + 1);
        // A batch names no slot twice.
        if !(self.slots.grow_to(count) && self.pending.grow_to(count)) {
            return false;
        }
        self.slots.resize_with(count, Slot::default);
        let layout = self.format.layout(identity.entity_type, identity.granted);
        let Slot { known, baseline, .. } = &mut self.slots[slot];
        if known.lanes.len() != layout.groups() {
            if !has_room(layout.groups() * GROUP_BYTES) {
                return false;
            }
            known.lanes.clear();
            drop_if_oversized(&mut known.lanes, layout.groups());
            known.lanes.reserve_exact(layout.groups());
            baseline.reset(layout);
            baseline.reserve_for_compact();
        }
        self.by_id.grow(1) && self.workspace.reserve(self.pending.len() + 1, self.pending_groups + layout.groups())
    }

    pub fn known(&self, slot: usize) -> Option<&Known> {
        self.slots.get(slot).map(|slot| &slot.known).filter(|known| known.is_live)
    }

    /// Whether a state would only repeat that its entity rests.
    pub fn has_resting(&self, slot: usize, state: State) -> bool {
        self.known(slot).is_some_and(|known| known.resting && state.resting) && self.has(slot, state)
    }

    /// Whether a slot's latest state has this identity and these lanes.
    pub fn has(&self, slot: usize, state: State) -> bool {
        self.known(slot).is_some_and(|known| known.identity == state.identity && state.lanes.starts_with(&known.lanes))
    }

    /// Makes `batch` the open one. It is written even if it gets no records.
    pub fn begin(&mut self, batch: Batch) {
        if self.batch != Some(batch) {
            self.flush();
            (self.batch, self.sequence) = (Some(batch), self.sequence + 1);
        }
    }

    /// Makes sure that the open batch is this one, and can name the slot.
    fn claim(&mut self, batch: Batch, slot: usize) {
        let is_named = self.slots.get(slot).is_some_and(|slot| slot.named_in == self.sequence);
        if is_named || self.pending_groups >= MAX_BATCH_GROUPS {
            self.flush();
        }
        self.begin(batch);
    }

    fn add(&mut self, slot: usize, record: Pending) {
        self.slots[slot].named_in = self.sequence;
        self.pending_groups += self.slots[slot].known.lanes.len();
        self.pending.push((slot as u32, record));
    }

    /// A new life ends any other that has its slot or its id.
    pub fn write(&mut self, batch: Batch, slot: usize, state: State) {
        let is_same = self.known(slot).is_some_and(|known| known.identity == state.identity);
        if self.known(slot).is_none_or(|known| known.is_other_than(state.identity)) {
            let leave = Leave { place: Place::at(batch.tick), cause: Departure::Unknown, last: None };
            for taken in [Some(slot), self.by_id.get(&state.identity.id).copied()].into_iter().flatten() {
                self.leave(batch.tick, taken, leave);
            }
        }
        self.claim(batch, slot);
        if self.has_failed() || !(is_same || self.reserve(slot, state.identity)) {
            return self.fail();
        }
        let known = &mut self.slots[slot].known;
        let record = if is_same {
            Pending::Delta { rested_until: state.rested_until.unwrap_or(known.tick) }
        } else {
            self.by_id.insert(state.identity.id, slot);
            Pending::Full { birth: state.birth.map(|place| Place { awaits: None, ..place }) }
        };
        known.set(batch.tick, state, self.format.layout(state.identity.entity_type, state.identity.granted).groups());
        self.add(slot, record);
    }

    /// Ends a slot's life, if it has one. `tick` is when the news came.
    pub fn leave(&mut self, tick: i64, slot: usize, Leave { place, cause, last }: Leave) {
        if self.known(slot).is_none() {
            return;
        }
        let kind = if cause == Departure::Cleared { BatchKind::Clearing } else { BatchKind::Lives };
        let batch = Batch { tick: tick.max(place.tick), kind };
        let joins_snapshot = |open: &Batch| kind == BatchKind::Lives && open.kind == BatchKind::Snapshot;
        self.claim(self.batch.filter(|open| open.tick == batch.tick && joins_snapshot(open)).unwrap_or(batch), slot);
        let known = &mut self.slots[slot].known;
        let last = last.filter(|_| cause == Departure::Despawned).and_then(|last| last.get(..known.lanes.len()));
        last.into_iter().for_each(|last| known.lanes.copy_from_slice(last));
        known.is_live = false;
        self.by_id.remove(&known.identity.id);
        self.add(slot, Pending::Leave { place: Place { awaits: None, ..place }, cause, has_last: last.is_some() });
    }

    /// Writes the open batch.
    pub fn flush(&mut self) {
        let Some(Batch { tick, kind }) = self.batch.take() else { return };
        let Self { format, workspace, slots, pending, record_bytes, sequence, .. } = self;
        let bytes_of = |&(slot, _): &(u32, Pending)| record_bytes[slots[slot as usize].known.identity.entity_type];
        let most_bytes = pending.iter().map(bytes_of).sum::<usize>() + 2 * MAX_NUMBER_BYTES;
        let ticks = tick - std::mem::replace(&mut self.written_tick, tick);
        self.tape.write_item(most_bytes, |writer| {
            write_signed(writer, ticks);
            writer.gamma(kind as u64);
            let mut records = RecordWriter::new(writer, format, workspace, *sequence, tick, usize::MAX);
            for (slot, record) in pending.iter().copied() {
                write_record(&mut records, format, (slot as usize, &mut slots[slot as usize]), record);
            }
            records.finish(false);
        });
        self.pending.clear();
        self.pending_groups = 0;
    }

    /// What has been written, but for the open batch.
    pub fn bytes(&self) -> &[u8] {
        self.tape.bytes()
    }

    /// Begins a chunk whose origin is `tick`, with a keyframe of every entity.
    pub fn restart(&mut self, tick: i64) {
        self.flush();
        self.tape.clear();
        self.written_tick = tick;
        // Otherwise every slot that a crowd has ever filled would keep its buffers.
        let earlier = std::mem::replace(&mut self.restarted_at, self.sequence);
        let idle = self.slots.iter_mut().filter(|slot| !slot.known.is_live && slot.named_in <= earlier);
        idle.for_each(|slot| *slot = Slot::default());
        // A state at rest is that of any later tick too. Each of the others keeps its own.
        let tick_of = |known: &Known| if known.resting { known.tick.max(tick) } else { known.tick };
        let live = self.slots.iter().enumerate().filter(|(_, slot)| slot.known.is_live);
        let mut order = Vec::new();
        if !order.grow_to(self.by_id.len()) {
            return self.fail();
        }
        order.extend(live.map(|(index, slot)| (tick_of(&slot.known), index)));
        order.sort_unstable();
        for (tick, slot) in order {
            self.claim(Batch { tick, kind: BatchKind::Keyframe }, slot);
            self.add(slot, Pending::Full { birth: None });
        }
        self.flush();
    }
}

fn write_record(records: &mut RecordWriter, format: &Format, (index, slot): (usize, &mut Slot), record: Pending) {
    let Slot { known: Known { identity, lanes, resting, teleport_tick, .. }, baseline, .. } = slot;
    let layout = format.layout(identity.entity_type, identity.granted);
    match record {
        Pending::Full { .. } => baseline.reset(layout),
        _ => baseline.settle(layout, records.sequence() - 1, |_| true),
    }
    let full = FullState { identity: *identity, lanes, resting: *resting, teleport_tick: *teleport_tick };
    let written = match record {
        Pending::Full { birth: None } => records.write_full(index, layout, baseline, full),
        Pending::Full { birth: Some(birth) } => {
            records.write_birth(index, layout, baseline, full, Life { birth, first: None, end: None })
        }
        Pending::Delta { rested_until } => {
            records.write_delta(index, layout, baseline, lanes, *resting, || rested_until)
        }
        Pending::Leave { place, has_last: true, .. } => {
            records.write_last_delta(index, layout, baseline, (place, false), lanes)
        }
        Pending::Leave { place, cause, .. } => records.write_leave(index, layout, baseline, (place, true, cause), None),
    };
    written.expect("a batch has no limit");
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::recording::description::format_of;

    /// A reader refuses an id that is in two slots.
    #[test]
    fn an_id_that_takes_a_slot_leaves_the_one_that_it_had() {
        let mut writer = EntityWriter::new(format_of(&crate::testing::manifest(10), 10));
        let mut ids_after = |tick, slot, id| {
            let (identity, lanes) = (Identity { id, generation: 1, ..Identity::default() }, &[[0; 8]]);
            let state = State { identity, lanes, resting: false, birth: None, rested_until: None, teleport_tick: 0 };
            writer.write(Batch { tick, kind: BatchKind::Snapshot }, slot, state);
            [0, 1].map(|slot| writer.known(slot).map(|known| known.identity.id))
        };
        assert_eq!(ids_after(1, 0, 7), [Some(7), None]);
        assert_eq!(ids_after(2, 1, 7), [None, Some(7)]);
        assert_eq!(ids_after(3, 1, 8), [None, Some(8)]);
        assert_eq!(ids_after(4, 0, 7), [Some(7), Some(8)]);
    }

    #[test]
    fn a_slot_that_is_free_for_a_whole_chunk_gives_its_memory_back() {
        let mut writer = EntityWriter::new(format_of(&crate::testing::manifest(10), 10));
        let (identity, lanes) = (Identity { generation: 1, ..Identity::default() }, &[[0; 8]]);
        let state = State { identity, lanes, resting: false, birth: None, rested_until: None, teleport_tick: 0 };
        writer.write(Batch { tick: 1, kind: BatchKind::Snapshot }, 0, state);
        writer.leave(2, 0, Leave { place: Place::at(2), cause: Departure::Unknown, last: None });
        let has_room_after = |tick| {
            writer.restart(tick);
            writer.slots[0].known.lanes.capacity() > 0
        };
        assert_eq!([10, 20].map(has_room_after), [true, false]);
    }
}

//! Reads one stream of entities from chunk after chunk, and keeps the latest state of each.

use super::change::{Batch, BatchKind, Change, Known, Leave, MAX_BATCH_GROUPS, State};
use super::chunk::{Chunk, Stream};
use super::description::Description;
use super::room::{GROUP_BYTES, check_room};
use super::tape::{Budget, has_item, read_choice, read_tick};
use crate::error::{Result, try_reserve};
use crate::manifest::ALL_CLIENTS;
use crate::snapshot::{Coder, Delta, Departure, Format, FullState, Identity, Layout, Place, Record, RecordReader};
use crate::wire::bits::BitReader;
use rustc_hash::FxHashMap;
use std::sync::Arc;

/// About what a viewer takes for a slot, and for each byte of the state in it, which it keeps many samples of.
const SLOT_BYTES: usize = 512;
const BYTES_PER_STATE_BYTE: usize = 48;

/// About what the tables of a clip that is being cut may grow by at once, for each slot.
const TABLE_BYTES: usize = 128;

/// Every entity as of the batches that have been read.
#[derive(Default)]
pub struct Entities {
    /// By slot, each with the memory that has been counted for it.
    slots: Vec<(Known, usize)>,
    by_id: FxHashMap<u32, u32>,
}

pub struct EntityReader {
    format: Arc<Format>,
    stream: Stream,
    budget: Budget,
    is_own: bool,
    /// The groups of lanes in the largest state.
    most_groups: usize,
    records: RecordReader,
    pub entities: Entities,
    /// The chunk that is being read, the bit that is next in its stream, and the batch whose records begin there.
    chunk: Option<Arc<Chunk>>,
    position: usize,
    next: Option<Batch>,
    sequence: i64,
}

impl Entities {
    pub fn iter(&self) -> impl Iterator<Item = (usize, &Known)> {
        self.slots.iter().map(|(known, _)| known).enumerate().filter(|(_, known)| known.is_live)
    }

    pub fn find(&self, id: u32) -> Option<(usize, &Known)> {
        self.by_id.get(&id).map(|&slot| (slot as usize, &self.slots[slot as usize].0))
    }

    /// Makes room for a slot's state, within the budget.
    fn reserve(&mut self, slot: usize, layout: &Layout, budget: &mut Budget) -> Result {
        let more = (slot + 1).saturating_sub(self.slots.len());
        budget.spend(more * SLOT_BYTES, "its entities")?;
        try_reserve(&mut self.slots, more)?;
        self.slots.resize_with(self.slots.len() + more, Default::default);
        let state_bytes = layout.schema().size().max(layout.lane_count() * size_of::<i32>());
        let (counted, bytes) = (&mut self.slots[slot].1, BYTES_PER_STATE_BYTE * state_bytes);
        budget.spend(bytes.saturating_sub(*counted), "its entities")?;
        *counted = bytes.max(*counted);
        Ok(())
    }

    /// Takes in a record, and gives the change that it is.
    fn apply<'a>(&mut self, batch: Batch, slot: usize, record: Record<'a>, budget: &mut Budget) -> Result<Change<'a>> {
        let (layout, state) = match record {
            Record::Full { layout, state: FullState { identity, lanes, resting, teleport_tick }, birth } => {
                self.reserve(slot, layout, budget)?;
                let identity = Identity { granted: layout.audience, ..identity };
                let is_free = !self.slots[slot].0.is_other_than(identity)
                    && *self.by_id.entry(identity.id).or_insert(slot as u32) == slot as u32;
                ensure!(is_free, BadPacket, "entity {} takes a slot or an id that is in use", identity.id);
                let is_plain = birth.is_none_or(|birth| birth.first.is_none() && birth.until.is_none());
                ensure!(is_plain, BadPacket, "entity {} has two states in one record", identity.id);
                let birth = birth.map(|birth| Place { awaits: None, ..birth.place });
                (layout, State { identity, lanes, resting, birth, rested_until: None, teleport_tick })
            }
            Record::Delta(Delta { layout, lanes, resting, woke_intervals }) => {
                let Known { identity, teleport_tick, tick, resting: was_resting, .. } =
                    *self.live(slot, Some(layout))?;
                let rested_until = Some(if was_resting { batch.tick - i64::from(woke_intervals) } else { tick });
                (layout, State { identity, lanes, resting, birth: None, rested_until, teleport_tick })
            }
            Record::Leave { place, last, cause } => {
                let identity = self.live(slot, last.map(|(layout, _)| layout))?.identity;
                self.slots[slot].0.is_live = false;
                self.by_id.remove(&identity.id);
                let cause = if batch.kind == BatchKind::Clearing { Departure::Cleared } else { cause };
                let (place, last) = (Place { awaits: None, ..place }, last.map(|(_, lanes)| lanes));
                return Ok(Change::Leave(identity, Leave { place, cause, last }));
            }
        };
        self.slots[slot].0.set(batch.tick, state, layout.groups());
        Ok(Change::State(state))
    }

    /// A slot's entity, if it has one, whose lanes are laid out in this way.
    fn live(&self, slot: usize, layout: Option<&Layout>) -> Result<&Known> {
        let fits = |Identity { entity_type, granted, .. }: Identity| {
            layout.is_none_or(|layout| (layout.entity_type, layout.audience) == (entity_type, granted))
        };
        match self.slots.get(slot) {
            Some((known, _)) if known.is_live && fits(known.identity) => Ok(known),
            _ => bail!(BadPacket, "it changes slot {slot}, which has no such entity"),
        }
    }
}

impl EntityReader {
    pub fn new(description: &Description, stream: Stream) -> Self {
        let (format, &Description { budget, is_own, .. }) = (description.format.clone(), description);
        let mut records = RecordReader::new(&format);
        // No entity has this owner, so each record alone says which fields it has.
        records.set_client(ALL_CLIENTS);
        records.set_coder(Coder::Compact);
        let (entities, most_groups) = (Entities::default(), format.room_for_lanes().len());
        Self {
            format,
            stream,
            budget,
            is_own,
            most_groups,
            records,
            entities,
            chunk: None,
            position: 0,
            next: None,
            sequence: 0,
        }
    }

    pub fn chunk(&self) -> Option<&Arc<Chunk>> {
        self.chunk.as_ref()
    }

    /// Goes on to a chunk, and takes in its keyframe. That is no news if the chunk follows the last.
    pub fn open(&mut self, chunk: Arc<Chunk>) -> Result {
        self.records.clear();
        self.chunk = Some(chunk.clone());
        self.read_head(&mut BitReader::new(chunk.stream(self.stream)), chunk.summary.origin_tick)?;
        while self.next.is_some_and(|batch| batch.kind == BatchKind::Keyframe) {
            self.read(|_, _| {})?;
        }
        Ok(())
    }

    /// The next batch of the open chunk.
    pub fn peek(&self) -> Option<Batch> {
        self.next
    }

    fn read_head(&mut self, reader: &mut BitReader, last_tick: i64) -> Result {
        self.next = None;
        if has_item(reader)? {
            let tick = read_tick(reader, last_tick)?;
            self.next = Some(Batch { tick, kind: read_choice(reader, "a batch's kind", &BatchKind::ALL)? });
        }
        self.position = reader.position();
        Ok(())
    }

    /// The codec takes the memory for the new entities of the decoded batch as it commits them, and cannot fail then.
    fn check_room(&self) -> Result {
        let count = if self.is_own { self.records.named_ids().count() } else { 0 };
        let groups = (count * self.most_groups).min(MAX_BATCH_GROUPS + self.most_groups);
        if count == 0 {
            Ok(())
        } else {
            check_room(groups * GROUP_BYTES + self.records.slot_count() * TABLE_BYTES, "a clip")
        }
    }

    /// Reads the batch that `peek` gives, and passes on each of its changes with its slot.
    pub fn read(&mut self, mut take: impl FnMut(usize, Change)) -> Result {
        let Some((batch, chunk)) = self.next.zip(self.chunk.clone()) else { return Ok(()) };
        let bytes = chunk.stream(self.stream);
        let mut reader = BitReader::between(bytes, self.position, 8 * bytes.len());
        self.sequence += 1;
        let mut outcome = self
            .records
            .decode(&mut reader, &self.format, self.sequence, self.sequence - 1, batch.tick)
            .and_then(|_| self.check_room());
        if outcome.is_ok() {
            self.records.commit(&self.format, |slot, record| {
                if outcome.is_ok() {
                    let change = self.entities.apply(batch, slot, record, &mut self.budget);
                    outcome = change.map(|change| take(slot, change));
                }
            });
        }
        outcome
            .and_then(|()| self.read_head(&mut reader, batch.tick))
            .map_err(|error| error.within(format_args!("tick {}", batch.tick)))
    }
}

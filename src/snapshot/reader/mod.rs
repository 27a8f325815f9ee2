//! Reading the records of a client's packets. A packet's are first all decoded and then committed, so that none is
//! believed unless all are sound.

mod commit;
mod decode;

use super::delta::{Baseline, Coder, Draft, Group, Layout, Predecessors};
use super::format::{Format, LayoutIndex};
use super::head::{BirthHead, FullHead, Head, Lineage};
use super::identity::{Departure, FullState, Identity, NO_CLIENT};
use super::place::Place;
use super::usage::Usage;
use std::ops::Range;

/// A record that has been committed.
#[derive(Clone, Copy)]
pub enum Record<'a> {
    Delta(Delta<'a>),
    Full { layout: &'a Layout, state: FullState<'a>, birth: Option<Birth<'a>> },
    Leave { place: Place, last: Option<(&'a Layout, &'a [Group])>, cause: Departure },
}

/// If its entity has just woken, the rest ended `woke_intervals` snapshots ago.
#[derive(Clone, Copy)]
pub struct Delta<'a> {
    pub layout: &'a Layout,
    pub lanes: &'a [Group],
    pub resting: bool,
    pub woke_intervals: u32,
}

/// What a full record says of its entity's spawn.
#[derive(Clone, Copy)]
pub struct Birth<'a> {
    pub place: Place,
    /// Its state at that tick, if the record's is of a later one.
    pub first: Option<&'a [Group]>,
    /// The tick of the record's state, if that is not the snapshot's, since a leave follows.
    pub until: Option<i64>,
}

/// What the reader knows of one slot.
#[derive(Default)]
struct SlotState {
    /// That of its last full record.
    identity: Option<Identity>,
    layout: LayoutIndex,
    has_left: bool,
    baseline: Baseline,
    /// The pieces of parcels that it has had, each at its place.
    parcel: Vec<u8>,
    /// The count of packets when the slot was last named, to find one that names it twice.
    named_in: u64,
}

impl SlotState {
    #[inline]
    fn layout<'a>(&self, format: &'a Format) -> &'a Layout {
        format.layout_at(self.layout).expect("a delta is decoded only after a full record")
    }

    /// What a follow-up in a packet of `base` and `tick` is coded against, if that arrived.
    fn predecessors(&mut self, layout: &Layout, lineage: Lineage, base: i64, tick: i64) -> Option<Predecessors<'_>> {
        let is_alike = self.layout == LayoutIndex::of(lineage.entity_type, lineage.audience);
        (is_alike && !self.has_left).then(|| self.baseline.settle(layout, base, |_| true))?;
        Predecessors::of(&self.baseline).filter(|from| from.ticks_until(tick) == lineage.ticks)
    }
}

/// A decoded record, but for its head.
#[derive(Clone, Copy)]
struct Staged {
    slot: u32,
    bits: u32,
    /// Where its lanes start in the drafts.
    first_group: u32,
}

/// A decoded delta, or a follow-up to a record that arrived.
#[derive(Clone, Copy)]
struct StagedChange {
    record: Staged,
    woke_intervals: u32,
    resting: bool,
    follows: bool,
}

pub struct RecordReader {
    client: u32,
    coder: Coder,
    slots: Vec<SlotState>,
    /// The records that were decoded last, with their packet's sequence number, base and tick. Nearly all are changes,
    /// which are kept small and apart.
    changes: Vec<StagedChange>,
    others: Vec<(Staged, Head)>,
    drafts: Vec<Draft>,
    /// Room for a packet's range-coded part.
    class_bytes: Vec<u8>,
    /// The bytes of their pieces, end to end, and for each run its slot and its place in that slot's parcel.
    piece_bytes: Vec<u8>,
    piece_places: Vec<(usize, Range<usize>)>,
    sequence: i64,
    base: i64,
    tick: i64,
    packets: u64,
    /// Room for the lanes of one record, and of a first state or a parcel.
    lanes: Vec<Group>,
    first: Vec<Group>,
    usage: Usage,
}

impl RecordReader {
    pub fn new(format: &Format) -> Self {
        Self {
            client: NO_CLIENT,
            coder: Coder::Fast,
            slots: Vec::new(),
            changes: Vec::new(),
            others: Vec::new(),
            drafts: Vec::new(),
            class_bytes: Vec::new(),
            piece_bytes: Vec::new(),
            piece_places: Vec::new(),
            sequence: 0,
            base: 0,
            tick: 0,
            packets: 0,
            lanes: format.room_for_lanes(),
            first: format.room_for_lanes(),
            usage: Usage::new(format),
        }
    }

    /// Says whom the packets are for, which decides whose owner-only fields they hold.
    pub fn set_client(&mut self, client: u32) {
        self.client = client;
    }

    /// It is the fast one until this is called.
    pub fn set_coder(&mut self, coder: Coder) {
        self.coder = coder;
    }

    /// Forgets every slot, as the server has.
    pub fn clear(&mut self) {
        self.slots.clear();
        self.changes.clear();
        self.others.clear();
    }

    pub fn usage(&self) -> &Usage {
        &self.usage
    }

    /// One more than the highest slot that any packet has named.
    pub fn slot_count(&self) -> usize {
        self.slots.len()
    }

    /// The base that baselines may have been moved up to. A packet with a lower one can no longer be decoded.
    pub fn settled(&self) -> i64 {
        self.base
    }

    /// Whether the packet that was decoded last has any record.
    pub fn has_records(&self) -> bool {
        !(self.changes.is_empty() && self.others.is_empty())
    }

    /// The ids in that packet's full records.
    pub fn named_ids(&self) -> impl Iterator<Item = u32> {
        self.others.iter().filter_map(|&(_, head)| match head {
            Head::Full(full) | Head::Birth(BirthHead { full, .. }) => Some(full.identity.id),
            _ => None,
        })
    }
}

/// The layout of the whole lanes that follow a head, if any do.
fn whole_layout<'a>(format: &'a Format, client: u32, head: &Head) -> Option<&'a Layout> {
    match *head {
        Head::Full(FullHead { identity, .. }) | Head::Birth(BirthHead { full: FullHead { identity, .. }, .. }) => {
            Some(format.layout(identity.entity_type, identity.audience(client)))
        }
        Head::Leave(head) => head.last.map(|(entity_type, audience)| format.layout(entity_type, audience)),
        _ => None,
    }
}

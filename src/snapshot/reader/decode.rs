//! Decoding a packet's records, which believes none of them yet.

use super::{RecordReader, SlotState, Staged, StagedChange, whole_layout};
use crate::error::{Result, try_reserve};
use crate::snapshot::classes;
use crate::snapshot::delta::{Coder, Draft, GROUP_LANES, Job, Portable, ReceivedParcel, Variant, Vector, dispatch};
use crate::snapshot::format::Format;
use crate::snapshot::head::{BirthHead, FullHead, Head, HeadCoder, Lead};
use crate::snapshot::parcel::PIECE_BYTES;
use crate::snapshot::place::read_age;
use crate::wire::bits::BitReader;
use crate::wire::range::RangeReader;

/// Both parts of a packet's records. The classes of the fast coder are empty.
struct Input<'a, 'b> {
    reader: &'a mut BitReader<'b>,
    classes: RangeReader<'a>,
}

impl Input<'_, '_> {
    /// The bits that have been read of both.
    #[inline(always)]
    fn position(&self, coder: Coder) -> usize {
        self.reader.position() + if coder == Coder::Compact { self.classes.position() } else { 0 }
    }
}

/// What a delta's head says of its lanes.
#[derive(Clone, Copy)]
struct DeltaLanes {
    tick: i64,
    may_wake: bool,
    calm: bool,
}

struct Decode<'r, 'a, 'b, const IS_COMPACT: bool> {
    records: &'r mut RecordReader,
    input: Input<'a, 'b>,
    format: &'r Format,
}

impl<const IS_COMPACT: bool> Job for Decode<'_, '_, '_, IS_COMPACT> {
    type Output = Result<bool>;

    #[inline(always)]
    fn run<V: Vector>(self) -> Result<bool> {
        let Self { records, mut input, format } = self;
        let coder = if IS_COMPACT { Coder::Compact } else { Coder::Fast };
        let (mut heads, mut first_group) = (HeadCoder::new(records.tick), 0);
        loop {
            let start = input.position(coder);
            let (slot, lead) = heads.read_lead(input.reader, &mut input.classes, coder)?;
            let mut record = Staged { slot: slot as u32, bits: 0, first_group: first_group as u32 };
            first_group += match lead {
                Lead::End { confirms } => return Ok(confirms),
                Lead::Delta { resting, calm } => {
                    records.name(format, record)?;
                    let lanes = DeltaLanes { tick: records.tick, may_wake: !resting, calm };
                    let (groups, woke_intervals) = records.read_delta::<V>(coder, &mut input, format, record, lanes)?;
                    record.bits = input.position(coder).wrapping_sub(start) as u32;
                    records.changes.push(StagedChange { record, woke_intervals, resting, follows: false });
                    groups
                }
                Lead::Other(kind) => {
                    let head = heads.read_other(input.reader, format, kind)?;
                    records.read_other(&mut input, format, record, head, start)?
                }
            };
        }
    }
}

impl RecordReader {
    /// Decodes a packet's records for `commit`, and returns whether they confirm the predicted entities.
    ///
    /// It moves the baselines that it needs up to `base`, even if it then fails. The server's base never goes back, so
    /// only a packet that has been overtaken is lost by that.
    pub fn decode(
        &mut self,
        reader: &mut BitReader,
        format: &Format,
        sequence: i64,
        base: i64,
        tick: i64,
    ) -> Result<bool> {
        self.changes.clear();
        self.others.clear();
        self.piece_bytes.clear();
        self.piece_places.clear();
        (self.sequence, self.base, self.tick, self.packets) = (sequence, base, tick, self.packets + 1);
        if self.coder == Coder::Fast {
            let input = Input { reader, classes: RangeReader::new(&[]) };
            return dispatch(Decode::<false> { records: self, input, format });
        }
        let mut room = std::mem::take(&mut self.class_bytes);
        let confirms = classes::read(reader, &mut room)
            .and_then(|classes| dispatch(Decode::<true> { records: self, input: Input { reader, classes }, format }));
        self.class_bytes = room;
        confirms
    }

    /// Makes room for a record, unless the packet has had one for its slot.
    #[inline(always)]
    fn name(&mut self, format: &Format, record: Staged) -> Result {
        let (slot, groups) = (record.slot as usize, record.first_group as usize + 2 * format.most_groups);
        if slot >= self.slots.len() || groups > self.drafts.len() || self.changes.len() == self.changes.capacity() {
            self.make_room(format, slot, groups)?;
        }
        let is_new = std::mem::replace(&mut self.slots[slot].named_in, self.packets) != self.packets;
        ensure!(is_new, BadPacket, "the packet names slot {slot} twice");
        Ok(())
    }

    #[cold]
    fn make_room(&mut self, format: &Format, slot: usize, groups: usize) -> Result {
        if slot >= self.slots.len() {
            let (most, more) = (format.max_slots, slot + 1 - self.slots.len());
            ensure!(slot < most, BadPacket, "the packet names slot {slot}, and there are {most}");
            try_reserve(&mut self.slots, more)?;
            self.slots.resize_with(slot + 1, SlotState::default);
        }
        if groups > self.drafts.len() {
            let most = format.max_packet_groups.saturating_add(3 * format.most_groups);
            ensure!(groups <= most, BadPacket, "the packet has more records than a writer puts in one");
            try_reserve(&mut self.drafts, 2 * format.most_groups)?;
            self.drafts.resize(groups, Draft::default());
        }
        try_reserve(&mut self.changes, 1)
    }

    /// Gives how many groups of lanes it read, and how many snapshots ago any rest ended.
    #[inline(always)]
    fn read_delta<V: Vector>(
        &mut self,
        coder: Coder,
        input: &mut Input,
        format: &Format,
        record: Staged,
        DeltaLanes { tick, may_wake, calm }: DeltaLanes,
    ) -> Result<(usize, u32)> {
        let (index, drafts) = (record.slot as usize, &mut self.drafts[record.first_group as usize..]);
        let slot = &mut self.slots[index];
        let Some(layout) = format.layout_at(slot.layout) else {
            bail!(BadPacket, "the packet names slot {index} in a change, and it is empty");
        };
        let (baseline, parcel) = (&mut slot.baseline, ReceivedParcel { bytes: &slot.parcel, lanes: &mut self.first });
        Variant::of(layout, coder).specialise(
            #[inline(always)]
            |variant| {
                let groups = variant.groups(layout);
                baseline.fold::<V>((layout, groups), coder, self.base, |_| true);
                ensure!(
                    baseline.is_set(),
                    BadPacket,
                    "the packet names slot {index} in a change, and it has no baseline"
                );
                let woke_intervals =
                    1 + if baseline.is_resting() && may_wake { read_age(input.reader)? as u32 } else { 0 };
                let (ticks, trends) = (baseline.ticks_until(tick, format.trend_ticks), &baseline.trends[..groups]);
                let parts = (&mut *input.reader, &mut input.classes);
                match coder {
                    Coder::Fast => layout.read::<V>(parts.0, (trends, ticks), calm, parcel, drafts)?,
                    Coder::Compact => {
                        layout.read_compact::<V>(parts, (trends, &baseline.filters, ticks), calm, parcel, drafts)?
                    }
                }
                Ok((groups, woke_intervals))
            },
        )
    }

    /// Reads the rest of a record that began at `start`, and returns how many groups of lanes that was.
    #[inline(never)]
    fn read_other(
        &mut self,
        input: &mut Input,
        format: &Format,
        record: Staged,
        head: Head,
        start: usize,
    ) -> Result<usize> {
        self.name(format, record)?;
        try_reserve(&mut self.others, 1)?;
        let (groups, has_arrived) = self.read_lanes(input, format, record, head)?;
        let record = Staged { bits: input.position(self.coder).wrapping_sub(start) as u32, ..record };
        match head {
            Head::FollowUp { resting, .. } if has_arrived => {
                self.changes.push(StagedChange { record, woke_intervals: 1, resting, follows: true })
            }
            _ => self.others.push((record, head)),
        }
        Ok(groups)
    }

    /// Reads what follows a head. Gives how many groups of lanes that was, and whether any record that it follows arrived.
    fn read_lanes(&mut self, input: &mut Input, format: &Format, record: Staged, head: Head) -> Result<(usize, bool)> {
        let (index, drafts) = (record.slot as usize, &mut self.drafts[record.first_group as usize..]);
        let (slot, reader) = (&mut self.slots[index], &mut *input.reader);
        let groups = match head {
            Head::LastDelta(head) => {
                let lanes = DeltaLanes { tick: head.state_tick(), may_wake: false, calm: head.calm };
                self.read_delta::<Portable>(self.coder, input, format, record, lanes)?.0
            }
            Head::Pieces { first, length } => self.read_pieces(reader, format, index, first, length).map(|()| 0)?,
            Head::FollowUp { lineage, .. } => {
                let layout = format.layout(lineage.entity_type, lineage.audience);
                let from = slot.predecessors(layout, lineage, self.base, self.tick);
                let predict =
                    from.as_ref().map(|from| |lane, is_continuous| from.predict(lane, is_continuous, self.tick));
                return layout.read_follow_up(reader, predict, drafts).map(|()| (layout.groups(), from.is_some()));
            }
            Head::Birth(BirthHead { full: FullHead { identity, .. }, has_first: true, .. }) => {
                let layout = format.layout(identity.entity_type, identity.audience(self.client));
                let (first, later) = drafts.split_at_mut(layout.groups());
                layout.read_full(reader, ReceivedParcel { bytes: &slot.parcel, lanes: &mut self.first }, first)?;
                let predict = |lane: usize, _| first[lane / GROUP_LANES].coded.values[lane % GROUP_LANES];
                layout.read_follow_up(reader, Some(predict), later).map(|()| 2 * layout.groups())?
            }
            head => {
                let Some(layout) = whole_layout(format, self.client, &head) else { return Ok((0, true)) };
                let parcel = ReceivedParcel { bytes: &slot.parcel, lanes: &mut self.first };
                layout.read_full(reader, parcel, drafts).map(|()| layout.groups())?
            }
        };
        Ok((groups, true))
    }

    /// Keeps the bytes of some pieces for `commit`, and makes room for them in their slot.
    #[cold]
    fn read_pieces(&mut self, reader: &mut BitReader, format: &Format, slot: usize, first: u32, length: u32) -> Result {
        let start = (first as usize).saturating_mul(PIECE_BYTES);
        let (place, most) = (start..start.saturating_add(length as usize), format.max_parcel_bytes);
        ensure!(place.end <= most, BadPacket, "the packet has a parcel of more than {most} bytes");
        let (bytes, parcel) = (reader.lend_bytes(place.len())?, &mut self.slots[slot].parcel);
        try_reserve(parcel, most - parcel.len())?;
        try_reserve(&mut self.piece_bytes, place.len())?;
        try_reserve(&mut self.piece_places, 1)?;
        self.piece_bytes.extend(bytes);
        self.piece_places.push((slot, place));
        Ok(())
    }
}

//! Writing the records of one packet. `deltas` has those that are coded against a baseline.

mod deltas;

use super::classes;
use super::delta::{Baseline, Coder, Draft, GROUP_LANES, Group, Layout, Predecessors, Stamp};
use super::format::Format;
use super::head::{BirthHead, END_BITS, FullHead, HeadCoder, LeaveHead, Lineage, Output};
use super::identity::{Departure, FullState};
use super::parcel::{PIECE_BYTES, Parcel};
use super::place::Place;
use super::usage::Usage;
use crate::memory::Grow;
use crate::wire::MAX_AGE;
use crate::wire::bits::BitWriter;
use crate::wire::range::{Mark, RangeWriter};

/// The most that a record of pieces adds to their bytes.
const MAX_PIECES_HEAD_BYTES: usize = 16;

/// What the writers of one connection's packets share.
pub struct Workspace {
    coder: Coder,
    /// Room for the range-coded part of a packet.
    words: Vec<u32>,
    drafts: Vec<Draft>,
    /// The lanes of the parcel that the next record is written against, if any.
    parcel: Vec<Group>,
    usage: Usage,
}

impl Workspace {
    pub fn new(format: &Format, coder: Coder) -> Self {
        Self {
            coder,
            words: if coder == Coder::Compact { vec![0; classes::USUAL_BYTES / 2] } else { Vec::new() },
            drafts: vec![Draft::default(); 2 * format.most_groups],
            parcel: Vec::new(),
            usage: Usage::new(format),
        }
    }

    /// Takes the memory for a packet of so many records and groups of lanes, and says whether the system gave it.
    pub fn reserve(&mut self, records: usize, groups: usize) -> bool {
        self.words.grow_to(RangeWriter::room_for(records + GROUP_LANES * (groups + self.drafts.len())))
    }

    pub fn coder(&self) -> Coder {
        self.coder
    }

    pub fn usage(&self) -> &Usage {
        &self.usage
    }
}

/// A record of this many bits did not fit, and has been taken back. Only `RecordWriter::finish` may follow.
#[derive(Debug)]
pub struct NoRoom(pub u32);

/// What a record tells of an entity's spawn.
#[derive(Clone, Copy)]
pub struct Life<'a> {
    pub birth: Place,
    /// Its state at the end of that tick, if the client may see that.
    pub first: Option<&'a [Group]>,
    /// It has gone already, and the record's state is its last.
    pub end: Option<Place>,
}

/// Where a record starts, in both parts.
#[derive(Clone, Copy)]
struct Start {
    position: usize,
    /// Only the compact coder has this.
    classes: Option<Mark>,
}

/// Each method that writes a record gives the bits that it took, and notes it in the slot's baseline as in flight.
pub struct RecordWriter<'a, 'b> {
    out: Output<'a, 'b>,
    format: &'a Format,
    drafts: &'a mut [Draft],
    parcel: &'a mut Vec<Group>,
    usage: &'a mut Usage,
    heads: HeadCoder,
    sequence: i64,
    tick: i64,
    /// Where the records begin, and the position by which they must end.
    first_position: usize,
    limit: usize,
    /// The range-coded part takes no bytes until a delta is written.
    has_classes: bool,
}

impl<'a, 'b> RecordWriter<'a, 'b> {
    /// Begins the records of packet `sequence` of the snapshot of `tick`. They will end by bit `limit`.
    pub fn new(
        writer: &'a mut BitWriter<'b>,
        format: &'a Format,
        workspace: &'a mut Workspace,
        sequence: i64,
        tick: i64,
        limit: usize,
    ) -> Self {
        let (Workspace { coder, words, drafts, parcel, usage }, first_position) = (workspace, writer.position());
        if *coder == Coder::Compact {
            writer.bits(0, classes::LENGTH_BITS);
        }
        let (out, heads) = (Output { writer, classes: RangeWriter::new(words), coder: *coder }, HeadCoder::new(tick));
        Self { out, format, drafts, parcel, usage, heads, sequence, tick, first_position, limit, has_classes: false }
    }

    /// Lets the next record end as late as bit `limit`, and gives the limit that there was.
    #[inline]
    pub fn replace_limit(&mut self, limit: usize) -> usize {
        std::mem::replace(&mut self.limit, limit)
    }

    /// The bits that records may still take, if they are to end by bit `limit`.
    pub fn room_before(&self, limit: usize) -> usize {
        limit.saturating_sub(self.latest_end(self.out.coder))
    }

    /// The furthest that the records would reach, if they were finished now. `coder` is the output's, here and below, so that
    /// a caller that has it as a constant pays for no other.
    #[inline(always)]
    fn latest_end(&self, coder: Coder) -> usize {
        let coded = self.out.classes.position();
        let coded = if coder == Coder::Compact && self.has_classes { coded + classes::overhead_bits(coded) } else { 0 };
        self.out.writer.position() + coded + END_BITS
    }

    /// Has the next deltas and full records written against these lanes of a parcel, or against none if it is empty.
    pub fn use_parcel(&mut self, lanes: &[Group]) {
        lanes.clone_into(self.parcel);
    }

    /// Writes the next pieces of a slot's parcel: as many as fit `bits`, and at least one. It writes nothing if none is
    /// left to send.
    pub fn write_pieces(
        &mut self,
        slot: usize,
        layout: &Layout,
        parcel: &mut Parcel,
        bits: usize,
    ) -> Result<u32, NoRoom> {
        let most = (bits / 8).saturating_sub(MAX_PIECES_HEAD_BYTES) / PIECE_BYTES;
        let Some(pieces) = parcel.unsent(most.max(1)) else { return Ok(0) };
        let (start, bytes) = (self.start(), parcel.bytes(pieces.clone()));
        self.heads.write_pieces(&mut self.out, slot, pieces.start, bytes.len());
        self.out.writer.bytes(bytes);
        let bits = self.keep_if_it_fits(start)?;
        _ = self.usage.count_record(layout, bits, 1);
        parcel.note_sent(pieces, self.sequence);
        Ok(bits)
    }

    pub fn tick(&self) -> i64 {
        self.tick
    }

    pub fn sequence(&self) -> i64 {
        self.sequence
    }

    /// Writes an entity with no reference to earlier records.
    pub fn write_full(
        &mut self,
        slot: usize,
        layout: &Layout,
        baseline: &mut Baseline,
        state: FullState,
    ) -> Result<u32, NoRoom> {
        let FullState { identity, lanes, resting, teleport_tick } = state;
        let start = self.start();
        let teleport_age = if identity.teleports == 0 { 0 } else { self.age(teleport_tick) };
        self.heads.write_full(&mut self.out, self.format, slot, FullHead { identity, resting, teleport_age });
        layout.write_full(self.out.writer, lanes, &self.parcel[..], self.drafts);
        self.end_record(start, layout, baseline, Stamp { full: true, resting, ..self.stamp() })
    }

    /// As `write_full`, with the entity's `life`. Revision 1 has no such record.
    pub fn write_birth(
        &mut self,
        slot: usize,
        layout: &Layout,
        baseline: &mut Baseline,
        state: FullState,
        life: Life,
    ) -> Result<u32, NoRoom> {
        let (FullState { identity, lanes, resting, teleport_tick }, start) = (state, self.start());
        let full = FullHead {
            identity,
            resting,
            teleport_age: if identity.teleports == 0 { 0 } else { self.age(teleport_tick) },
        };
        let (birth, end) = (life.birth.within_reach_of(self.tick), life.end.map(|end| end.within_reach_of(self.tick)));
        let (whole, later) = self.drafts.split_at_mut(layout.groups());
        let first = life.first.filter(|_| birth.tick < end.map_or(self.tick, |end| end.tick)).filter(|first| {
            // Both states together must be no longer than one may be, or they might fit no packet.
            let (_, first_bits) = layout.compare_follow_up(|_, _| 0, first, later);
            usize::from(layout.can_outgrow())
                + first_bits
                + layout.compare_follow_up(|lane, _| first.as_flattened()[lane], lanes, later).0
                <= layout.max_bits(None).min(self.format.max_lane_bits)
        });
        self.heads.write_birth(
            &mut self.out,
            self.format,
            slot,
            BirthHead { full, birth, has_first: first.is_some(), end },
        );
        layout.write_full(
            self.out.writer,
            first.unwrap_or(lanes),
            if first.is_some() { &[] } else { &self.parcel[..] },
            whole,
        );
        if first.is_none() {
            return self.end_record(start, layout, baseline, Stamp { full: true, resting, ..self.stamp() });
        }
        layout.write_follow_up(self.out.writer, later);
        let bits =
            self.end_record(start, layout, baseline, Stamp { full: true, tick: birth.tick as u32, ..self.stamp() })?;
        let later = &self.drafts[layout.groups()..][..layout.groups()];
        let stamp = Stamp { follows: true, resting, ..self.stamp() };
        baseline.push(self.out.coder, stamp, later, self.usage.count_record(layout, 0, later.len()));
        Ok(bits)
    }

    /// Writes an entity against its last record, if the slot has one to follow and that is shorter than writing it in
    /// full. Revision 1 has no such record.
    pub fn write_follow_up(
        &mut self,
        slot: usize,
        layout: &Layout,
        baseline: &mut Baseline,
        lanes: &[Group],
        resting: bool,
    ) -> Option<Result<u32, NoRoom>> {
        let start = self.start();
        let drafts = &mut *self.drafts;
        let from = Predecessors::of(baseline).filter(|_| baseline.can_follow_up())?;
        let (as_misses, whole) =
            layout.compare_follow_up(|lane, is_continuous| from.predict(lane, is_continuous, self.tick), lanes, drafts);
        (as_misses <= whole.min(self.format.max_lane_bits)).then_some(())?;
        let lineage =
            Lineage { ticks: from.ticks_until(self.tick), entity_type: layout.entity_type, audience: layout.audience };
        self.heads.write_follow_up(&mut self.out, self.format, slot, lineage, resting);
        layout.write_follow_up(self.out.writer, drafts);
        Some(self.end_record(start, layout, baseline, Stamp { follows: true, resting, ..self.stamp() }))
    }

    /// Says that a slot's entity left, with its `last` state if the client may see that. Revision 1 has no record that
    /// `is_placed`.
    pub fn write_leave(
        &mut self,
        slot: usize,
        layout: &Layout,
        baseline: &mut Baseline,
        (place, is_placed, cause): (Place, bool, Departure),
        last: Option<&[Group]>,
    ) -> Result<u32, NoRoom> {
        let start = self.start();
        let head = LeaveHead {
            place: place.within_reach_of(self.tick),
            last: last.map(|_| (layout.entity_type, layout.audience)),
            cause,
        };
        self.heads.write_leave(&mut self.out, self.format, slot, head, is_placed);
        match last {
            Some(lanes) => layout.write_full(self.out.writer, lanes, &[], self.drafts),
            None => self.drafts[..layout.groups()].fill(Draft::default()),
        }
        self.end_record(start, layout, baseline, Stamp { full: true, ..self.stamp() })
    }

    /// `confirms` says that every entity that the client predicts is in this packet or unchanged.
    pub fn finish(mut self, confirms: bool) {
        self.start();
        HeadCoder::write_end(&mut self.out, confirms);
        if self.has_classes {
            classes::insert(self.out.writer, self.first_position, self.out.classes);
        }
    }

    /// Makes room for a record.
    fn start(&mut self) -> Start {
        self.start_with(self.out.coder)
    }

    #[inline(always)]
    fn start_with(&mut self, coder: Coder) -> Start {
        let classes = (coder == Coder::Compact).then(|| {
            self.out.classes.reserve(1 + GROUP_LANES * self.format.most_groups);
            self.out.classes.mark()
        });
        Start { position: self.out.writer.position(), classes }
    }

    #[inline]
    fn stamp(&self) -> Stamp {
        Stamp { sequence: self.sequence as u32, tick: self.tick as u32, ..Stamp::default() }
    }

    fn age(&self, tick: i64) -> i64 {
        (self.tick - tick).clamp(0, MAX_AGE)
    }

    /// Gives the bits that have been written since `start`, or takes them back.
    #[inline(always)]
    fn keep_if_it_fits(&mut self, start: Start) -> Result<u32, NoRoom> {
        let coded = start.classes.map_or(0, |mark| self.out.classes.position() - mark.position());
        let bits = (self.out.writer.position() - start.position + coded) as u32;
        if self.latest_end(if start.classes.is_some() { Coder::Compact } else { Coder::Fast }) <= self.limit {
            return Ok(bits);
        }
        self.out.writer.rewind(start.position);
        start.classes.into_iter().for_each(|mark| self.out.classes.rewind(mark));
        Err(NoRoom(bits + if self.has_classes { classes::overhead_bits(0) as u32 } else { 0 }))
    }

    fn end_record(
        &mut self,
        start: Start,
        layout: &Layout,
        baseline: &mut Baseline,
        stamp: Stamp,
    ) -> Result<u32, NoRoom> {
        self.end_groups(start, (layout, layout.groups()), baseline, stamp)
    }

    #[inline(always)]
    fn end_groups(
        &mut self,
        start: Start,
        (layout, groups): (&Layout, usize),
        baseline: &mut Baseline,
        stamp: Stamp,
    ) -> Result<u32, NoRoom> {
        let (bits, drafts) = (self.keep_if_it_fits(start)?, &self.drafts[..groups]);
        baseline.push(self.out.coder, stamp, drafts, self.usage.count_record(layout, bits, groups));
        // No record is planned as free.
        Ok(bits.max(1))
    }
}

//! Believing the records of a packet that has been found sound.

use super::{Birth, Delta, Record, RecordReader, Staged, StagedChange, whole_layout};
use crate::schema::Scope;
use crate::snapshot::delta::{Baseline, Coder, Draft, Group, Layout, Stamp};
use crate::snapshot::format::{Format, LayoutIndex};
use crate::snapshot::head::{BirthHead, FullHead, Head};
use crate::snapshot::identity::{Departure, FullState};
use crate::snapshot::place::Place;
use crate::snapshot::usage::Usage;

/// Counts a record's bits, adds it to a baseline, and gathers its lanes, in one pass.
#[inline(always)]
fn keep(
    (layout, bits, drafts): (&Layout, u32, &[Draft]),
    (coder, stamp, baseline): (Coder, Stamp, &mut Baseline),
    (usage, lanes): (&mut Usage, &mut [Group]),
) {
    let (mut count, lanes) = (usage.count_record(layout, bits, drafts.len()), &mut lanes[..drafts.len()]);
    baseline.push(
        coder,
        stamp,
        drafts,
        #[inline(always)]
        |group, draft| {
            count(group, draft);
            lanes[group] = draft.coded.values;
        },
    );
}

impl RecordReader {
    fn commit_pieces(&mut self) {
        let mut rest = &self.piece_bytes[..];
        for (slot, place) in self.piece_places.drain(..) {
            let (parcel, (bytes, later)) = (&mut self.slots[slot].parcel, rest.split_at(place.len()));
            parcel.resize(parcel.len().max(place.end), 0);
            parcel[place].copy_from_slice(bytes);
            rest = later;
        }
    }

    /// Takes the records that have just been decoded into the baselines, and gives `apply` each record with its slot.
    #[inline(always)]
    pub fn commit(&mut self, format: &Format, mut apply: impl FnMut(usize, Record)) {
        self.commit_others(format, &mut apply);
        self.commit_changes(format, |slot, change| apply(slot, Record::Delta(change)));
    }

    /// The first half of `commit`. The leaves come first, and then the lives that begin and end in one record, so that a
    /// life has its last state before another takes its id.
    pub fn commit_others(&mut self, format: &Format, mut apply: impl FnMut(usize, Record)) {
        self.commit_pieces();
        let mut others = std::mem::take(&mut self.others);
        for (record, head) in &others {
            let (place, cause, last) = match head {
                Head::Leave(leave) => (leave.place, leave.cause, whole_layout(format, self.client, head)),
                Head::LastDelta(head) => {
                    (head.place, Departure::Despawned, Some(self.slots[record.slot as usize].layout(format)))
                }
                _ => continue,
            };
            apply(record.slot as usize, self.commit_leave(record, place, cause, last));
        }
        let end_of = |head: &Head| if let Head::Birth(head) = head { head.end } else { None };
        if others.iter().any(|(_, head)| end_of(head).is_some()) {
            others.sort_unstable_by_key(|(record, head)| {
                (end_of(head).map_or((i64::MAX, 0), |end| (end.tick, end.rank)), record.slot)
            });
        }
        for (record, head) in &others {
            match *head {
                Head::Full(head) => apply(record.slot as usize, self.commit_full(format, record, head, None)),
                Head::Birth(head) => self.commit_birth(format, record, head, &mut apply),
                _ => {}
            }
        }
        self.others = others;
    }

    /// The second half of `commit`, for a caller that has a quicker way with deltas.
    #[inline(always)]
    pub fn commit_changes(&mut self, format: &Format, mut apply: impl FnMut(usize, Delta)) {
        let stamp = self.stamp(false, false);
        for &StagedChange { record, woke_intervals, resting, follows } in &self.changes {
            let slot = &mut self.slots[record.slot as usize];
            let layout = slot.layout(format);
            let stamp = Stamp { resting, follows, ..stamp };
            let (drafts, into) = (&self.drafts[record.first_group as usize..], (&mut self.usage, &mut self.lanes[..]));
            match layout.groups() {
                1 => keep((layout, record.bits, &drafts[..1]), (self.coder, stamp, &mut slot.baseline), into),
                groups => keep((layout, record.bits, &drafts[..groups]), (self.coder, stamp, &mut slot.baseline), into),
            }
            apply(record.slot as usize, Delta { layout, lanes: &self.lanes, resting, woke_intervals });
        }
        validate!(self, format);
    }

    fn commit_birth(
        &mut self,
        format: &Format,
        record: &Staged,
        head: BirthHead,
        apply: &mut impl FnMut(usize, Record),
    ) {
        let (index, slot) = (record.slot as usize, &self.slots[record.slot as usize]);
        if head.end.is_some() && slot.has_left && slot.identity == Some(head.full.identity) {
            return;
        }
        apply(index, self.commit_full(format, record, head.full, Some(head)));
        head.end.into_iter().for_each(|end| apply(index, self.commit_leave(record, end, Departure::Despawned, None)));
    }

    fn commit_full<'a>(
        &'a mut self,
        format: &'a Format,
        record: &Staged,
        head: FullHead,
        birth: Option<BirthHead>,
    ) -> Record<'a> {
        let FullHead { identity, resting, teleport_age } = head;
        let (slot, audience) = (&mut self.slots[record.slot as usize], identity.audience(self.client));
        let layout = format.layout(identity.entity_type, audience);
        // The server repeats a full record until one is acknowledged, and counts them all as one baseline's.
        if slot.identity == Some(identity) && !slot.has_left {
            slot.baseline.settle(layout, self.base, |_| true);
        } else {
            slot.baseline.reset(layout);
            // A parcel outlasts a change of audience, and the server frees a slot only once its leave has arrived.
            if !format.layout(identity.entity_type, Scope::Owner).can_outgrow() {
                slot.parcel = Vec::new();
            }
        }
        (slot.identity, slot.has_left) = (Some(identity), false);
        slot.layout = LayoutIndex::of(identity.entity_type, audience);
        let teleport_tick = self.tick - teleport_age;
        let (mut record, mut stamp) = (*record, self.stamp(true, resting));
        if let Some(birth) = birth.filter(|birth| birth.has_first) {
            self.take_lanes(layout, &record, Some(Stamp { tick: birth.birth.tick as u32, resting: false, ..stamp }));
            std::mem::swap(&mut self.lanes, &mut self.first);
            record = Staged { first_group: record.first_group + layout.groups() as u32, bits: 0, ..record };
            stamp = Stamp { full: false, follows: true, ..stamp };
        }
        self.take_lanes(layout, &record, Some(stamp));
        let birth = birth.map(|head| Birth {
            place: head.birth,
            first: head.has_first.then_some(&self.first),
            until: head.end.map(|end| end.tick),
        });
        Record::Full { layout, state: FullState { identity, lanes: &self.lanes, resting, teleport_tick }, birth }
    }

    fn commit_leave<'a>(
        &'a mut self,
        record: &Staged,
        place: Place,
        cause: Departure,
        last: Option<&'a Layout>,
    ) -> Record<'a> {
        self.slots[record.slot as usize].has_left = true;
        Record::Leave { place, last: last.map(|layout| (layout, self.take_lanes(layout, record, None))), cause }
    }

    fn stamp(&self, full: bool, resting: bool) -> Stamp {
        Stamp { sequence: self.sequence as u32, tick: self.tick as u32, full, resting, ..Stamp::default() }
    }

    /// Counts a record's bits, adds it to its slot's baseline if it has a stamp, and gives its lanes.
    fn take_lanes(&mut self, layout: &Layout, record: &Staged, stamp: Option<Stamp>) -> &[Group] {
        let drafts = &self.drafts[record.first_group as usize..][..layout.groups()];
        if let Some(stamp) = stamp {
            let baseline = &mut self.slots[record.slot as usize].baseline;
            keep((layout, record.bits, drafts), (self.coder, stamp, baseline), (&mut self.usage, &mut self.lanes));
        } else {
            let mut count = self.usage.count_record(layout, record.bits, drafts.len());
            for (group, draft) in drafts.iter().enumerate() {
                count(group, draft);
                self.lanes[group] = draft.coded.values;
            }
        }
        &self.lanes
    }

    fn validate(&self, format: &Format) {
        assert!(self.slots.len() <= format.max_slots);
        let records = self.changes.iter().map(|change| &change.record).chain(self.others.iter().map(|other| &other.0));
        for slot in records.map(|record| &self.slots[record.slot as usize]) {
            format.layout_at(slot.layout).into_iter().for_each(|layout| slot.baseline.validate(layout));
        }
    }
}

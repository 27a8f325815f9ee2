//! One entity's records between one server and one client. Each end keeps the records that are in flight, and
//! folds those that arrived into a baseline once the base passes them. The two baselines are always equal.

use super::compact::Filters;
use super::dispatch::{Coder, DeltaJob, Variant};
use super::layout::{Draft, Layout, RingEntry};
use super::stamp::Stamp;
use super::trend::Trend;
use super::vector::{Group, Vector};
use crate::cpu::prefetch;
use crate::memory::drop_if_oversized;
use crate::wire::FIRST_SEQUENCE;
use std::ops::Range;

#[derive(Default)]
pub struct Baseline {
    /// That of the newest record that both ends know to have arrived. It is not an `Option`, whose packing costs more
    /// than the rest of settling.
    stamp: Stamp,
    is_set: bool,
    /// The last record that the base passed did not arrive.
    has_lost_last: bool,
    /// The ring has had to be longer than usual since the last reset.
    has_grown: bool,
    /// That of its records.
    coder: Coder,
    /// There is one for each group of lanes.
    pub(in crate::snapshot) trends: Vec<Trend>,
    pub(in crate::snapshot) filters: Filters,
    /// The records in flight, from `head` up to `tail`, with an entry for each group. It has room for `mask` + 1, which is a
    /// power of two, and grows as far as the window needs. A `VecDeque` takes twice the instructions.
    ring: Vec<RingEntry>,
    mask: u32,
    head: u32,
    tail: u32,
}

/// One of a slot's latest records.
#[derive(Clone, Copy)]
pub struct PastRecord<'a> {
    pub stamp: Stamp,
    entries: &'a [RingEntry],
}

impl<'a> PastRecord<'a> {
    pub fn group(&self, group: usize) -> &'a Group {
        &self.entries[group].coded.values
    }
}

impl Baseline {
    /// Starts again, as both ends do when an entity's identity changes.
    pub fn reset(&mut self, layout: &Layout) {
        let records = layout.cadence.usual_records_in_flight.next_power_of_two();
        drop_if_oversized(&mut self.trends, layout.groups());
        drop_if_oversized(&mut self.filters.groups, layout.groups());
        drop_if_oversized(&mut self.ring, layout.groups() * records);
        self.trends.reserve_exact(layout.groups().saturating_sub(self.trends.len()));
        self.trends.resize(layout.groups(), Trend::default());
        // Otherwise every slot would come to keep the ring of the longest stall that it had ever met.
        if std::mem::take(&mut self.has_grown) {
            self.ring = Vec::new();
        }
        self.ring.resize(self.ring.len().max(layout.groups() * records), Default::default());
        (self.is_set, self.head, self.tail) = (false, FIRST_SEQUENCE as u32, FIRST_SEQUENCE as u32);
        (self.has_lost_last, self.mask) = (false, records as u32 - 1);
    }

    /// Takes now the memory that the compact coder would take once a record has arrived.
    pub fn reserve_for_compact(&mut self) {
        self.filters.reserve(self.trends.len());
    }

    /// Where a record's entries are in the ring.
    #[inline(always)]
    fn place(&self, record: u32) -> Range<usize> {
        self.place_of(usize::from(self.trends.len() as u16), record)
    }

    /// As `place`, for a caller that may know the number of groups as a constant.
    #[inline(always)]
    fn place_of(&self, groups: usize, record: u32) -> Range<usize> {
        let first = (record & self.mask) as usize * groups;
        first..first + groups
    }

    /// Whether any record is known to have arrived, so that a delta can be coded.
    #[inline]
    pub fn is_set(&self) -> bool {
        self.is_set
    }

    /// What the next delta would be coded against, if there can be one.
    pub fn trends(&self) -> Option<&[Trend]> {
        self.is_set.then_some(&self.trends)
    }

    /// Whether the record in packet `sequence`, or a later one, is known to have arrived.
    #[inline]
    pub fn has_reached(&self, sequence: i64) -> bool {
        self.is_set && self.stamp.is_after((sequence - 1) as u32)
    }

    /// Whether the newest record that is known to have arrived says that its entity rests.
    #[inline]
    pub(in crate::snapshot) fn is_resting(&self) -> bool {
        self.stamp.resting
    }

    /// How many ticks to predict over for a record of `tick`. A trend older than `horizon` is no guide.
    #[inline]
    pub(in crate::snapshot) fn ticks_until(&self, tick: i64, horizon: u32) -> u32 {
        debug_assert!(self.is_set, "a delta needs a baseline");
        let ticks = (tick as u32).wrapping_sub(self.stamp.tick);
        if ticks <= horizon { ticks } else { 0 }
    }

    /// Adds a record, with a draft for each of its groups. `also` gets each with its index, which spares it a loop of its own.
    #[inline(always)]
    pub(in crate::snapshot) fn push(
        &mut self,
        coder: Coder,
        stamp: Stamp,
        drafts: &[Draft],
        mut also: impl FnMut(usize, &Draft),
    ) {
        if self.tail.wrapping_sub(self.head) > self.mask {
            self.grow();
        }
        let place = self.place_of(drafts.len(), self.tail);
        let entries = &mut self.ring[place][..drafts.len()];
        entries[0].stamp = stamp;
        for (group, draft) in drafts.iter().enumerate() {
            entries[group].coded = draft.coded;
            also(group, draft);
        }
        (self.tail, self.coder) = (self.tail.wrapping_add(1), coder);
    }

    /// Starts loading what the next `settle` and `push` will use.
    pub fn prefetch(&self) {
        prefetch(&self.trends[..]);
        prefetch(&self.ring[self.place(self.head)]);
        // `settle` stops at the first record that is still in flight, which is usually this one.
        prefetch(&self.ring[self.place(self.head.wrapping_add(1)).start].stamp);
        prefetch(&self.ring[self.place(self.tail)]);
    }

    /// Two copies of a ring hold every record where the longer mask looks for it.
    #[cold]
    fn grow(&mut self) {
        self.ring.truncate(self.place(self.mask).end);
        self.ring.extend_from_within(..);
        (self.mask, self.has_grown) = (2 * self.mask + 1, true);
    }

    #[inline]
    pub fn has_any_in_flight(&self) -> bool {
        self.head != self.tail
    }

    /// Whether the newest record whose fate is known was lost.
    #[inline]
    pub fn has_lost_last(&self) -> bool {
        self.has_lost_last
    }

    /// The ticks since the newest record that is known to have arrived.
    pub fn age(&self, tick: i64) -> Option<i32> {
        self.is_set.then_some((tick as u32).wrapping_sub(self.stamp.tick) as i32)
    }

    /// The latest records, newest first: those in flight, and then as many earlier ones as the ring still holds.
    pub fn latest(&self) -> impl Iterator<Item = PastRecord<'_>> {
        let mut later: Option<Stamp> = None;
        (1..=self.tail.wrapping_sub(FIRST_SEQUENCE as u32).min(self.mask + 1))
            .map(|back| &self.ring[self.place(self.tail.wrapping_sub(back))])
            .map(|entries| PastRecord { stamp: entries[0].stamp, entries })
            // A ring that has just grown holds its records twice, and a birth that is repeated goes back in time.
            .take_while(move |record| {
                later.replace(record.stamp).is_none_or(|later| later.tick.wrapping_sub(record.stamp.tick) as i32 > 0)
            })
    }

    /// Whether a full record is in flight, with nothing but its follow-ups after it.
    pub fn can_follow_up(&self) -> bool {
        let in_flight = self.tail.wrapping_sub(self.head) as usize;
        self.latest().take(in_flight).find(|record| !record.stamp.follows).is_some_and(|record| record.stamp.full)
    }

    /// Folds the records up to `base` that `arrived` into the baseline, and forgets those that did not.
    /// `arrived` takes a sequence number's low bits.
    #[inline]
    pub fn settle(&mut self, layout: &Layout, base: i64, arrived: impl Fn(u32) -> bool) {
        if self.has_any_in_flight() {
            let variant = Variant::of(layout, self.coder);
            variant.dispatch(Settle { baseline: self, layout, base, arrived });
        }
    }

    /// Panics unless the ring holds whole records of this layout.
    pub fn validate(&self, layout: &Layout) {
        assert!((self.mask + 1).is_power_of_two() && self.tail.wrapping_sub(self.head) <= self.mask + 1);
        assert!(self.trends.len() == layout.groups() && self.place(self.mask).end <= self.ring.len());
    }

    /// `settle`, for a job that already has its kind of `Vector`, and knows the number of `groups`.
    #[inline(always)]
    pub(in crate::snapshot) fn fold<V: Vector>(
        &mut self,
        (layout, groups): (&Layout, usize),
        coder: Coder,
        base: i64,
        arrived: impl Fn(u32) -> bool,
    ) {
        while self.has_any_in_flight() {
            let place = self.place_of(groups, self.head);
            let (record, trends) = (&mut self.ring[place], &mut self.trends[..groups]);
            let stamp = &mut record[0].stamp;
            if stamp.is_after(base as u32) {
                break;
            }
            self.head = self.head.wrapping_add(1);
            self.has_lost_last = !arrived(stamp.sequence) || (stamp.follows && self.has_lost_last);
            if self.has_lost_last {
                stamp.is_lost = true;
                continue;
            }
            match (coder, self.is_set && !stamp.full) {
                (Coder::Fast, true) => layout.advance::<V>(trends, &self.stamp, record),
                (Coder::Fast, false) => layout.restart(trends, record),
                (Coder::Compact, true) => self.filters.advance::<V>(layout, trends, &self.stamp, record),
                (Coder::Compact, false) => self.filters.restart(layout, trends, record),
            }
            (self.stamp, self.is_set) = (record[0].stamp, true);
        }
    }
}

struct Settle<'a, A> {
    baseline: &'a mut Baseline,
    layout: &'a Layout,
    base: i64,
    arrived: A,
}

impl<A: Fn(u32) -> bool> DeltaJob for Settle<'_, A> {
    type Output = ();

    #[inline(always)]
    fn run<V: Vector>(self, variant: Variant) {
        self.baseline.fold::<V>((self.layout, variant.groups(self.layout)), variant.coder(), self.base, self.arrived);
    }
}

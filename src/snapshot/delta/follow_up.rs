//! The lanes of a follow-up: a record that is coded against the one before it, while the slot has no baseline yet.
//!
//! A reader that lacks that record must still get past the follow-up, so its misses are coded with no context.

use super::baseline::{Baseline, PastRecord};
use super::layout::{Draft, Layout};
use super::vector::{GROUP_LANES, Group};
use crate::error::Result;
use crate::schema::LaneFormat;
use crate::wire::bits::{BitReader, BitWriter, gamma_bits, unzigzag, zigzag};
use crate::wire::state::lane_bits;

/// The record that a follow-up follows, and the one before that if the entity's motion can be told from the two.
#[derive(Clone, Copy)]
pub struct Predecessors<'a> {
    newest: PastRecord<'a>,
    earlier: Option<PastRecord<'a>>,
}

impl<'a> Predecessors<'a> {
    pub fn of(baseline: &'a Baseline) -> Option<Self> {
        let mut records = baseline.latest();
        let newest = records.next()?;
        Some(Self { newest, earlier: records.next().filter(|_| newest.stamp.follows && !newest.stamp.resting) })
    }

    /// How many ticks a record of `tick` comes after the newest.
    pub fn ticks_until(&self, tick: i64) -> u32 {
        (tick as u32).wrapping_sub(self.newest.stamp.tick)
    }

    pub(in crate::snapshot) fn predict(&self, index: usize, is_continuous: bool, tick: i64) -> i32 {
        let value = |record: PastRecord| record.group(index / GROUP_LANES)[index % GROUP_LANES];
        let newest = value(self.newest);
        let Some(earlier) = self.earlier.filter(|_| is_continuous) else { return newest };
        let span = self.newest.stamp.tick.wrapping_sub(earlier.stamp.tick).max(1);
        let moved =
            i64::from(newest.wrapping_sub(value(earlier))) * i64::from(self.ticks_until(tick)) / i64::from(span);
        newest.wrapping_add(moved as i32)
    }
}

impl Draft {
    /// Its size is the context of the first delta, as that of any other miss is.
    fn set_miss(&mut self, lane: usize, folded: u32) {
        let size = (u64::from(folded) + 1).ilog2() as u8;
        (self.misses[lane], self.coded.sizes[lane], self.costs[lane]) =
            (folded as i32, size, gamma_bits(folded.into()) as u8);
    }
}

impl Layout {
    /// Works out the misses of `values`, and gives the bits that they take, and that the values would. `predict` takes a
    /// lane's index and whether it is continuous.
    pub(in crate::snapshot) fn compare_follow_up(
        &self,
        predict: impl Fn(usize, bool) -> i32,
        values: &[Group],
        drafts: &mut [Draft],
    ) -> (usize, usize) {
        drafts[..self.groups()].fill(Draft::default());
        let (mut as_misses, mut whole) = (0, 0);
        for (i, lane) in self.lanes.iter().enumerate() {
            let (value, draft) = (values.as_flattened()[i], &mut drafts[i / GROUP_LANES]);
            draft.coded.values[i % GROUP_LANES] = value;
            let miss = value.wrapping_sub(predict(i, lane.continuous));
            if lane.format == LaneFormat::Contents {
                draft.misses[i % GROUP_LANES] = miss;
                continue;
            }
            draft.set_miss(i % GROUP_LANES, zigzag(miss));
            as_misses += usize::from(draft.costs[i % GROUP_LANES]);
            whole += lane_bits(lane, value) as usize;
        }
        let (replaced, whole_contents) = self.measure_contents(drafts);
        (as_misses + replaced, whole + whole_contents)
    }

    pub(in crate::snapshot) fn write_follow_up(&self, writer: &mut BitWriter, drafts: &mut [Draft]) {
        let misses = self.plain_lanes().map(|(i, _)| drafts[i / GROUP_LANES].misses[i % GROUP_LANES]);
        misses.for_each(|folded| writer.gamma((folded as u32).into()));
        self.write_replaced_contents(writer, drafts);
    }

    /// With nothing to `predict` by, it only reads past the misses.
    pub(in crate::snapshot) fn read_follow_up(
        &self,
        reader: &mut BitReader,
        predict: Option<impl Fn(usize, bool) -> i32>,
        drafts: &mut [Draft],
    ) -> Result {
        drafts[..self.groups()].fill(Draft::default());
        for (i, lane) in self.lanes.iter().enumerate() {
            let (mut folded, draft) = (0, &mut drafts[i / GROUP_LANES]);
            if lane.format != LaneFormat::Contents {
                folded = reader.gamma()? as u32;
                draft.set_miss(i % GROUP_LANES, folded);
            }
            let predicted = predict.as_ref().map_or(0, |predict| predict(i, lane.continuous));
            draft.coded.values[i % GROUP_LANES] = predicted.wrapping_add(unzigzag(folded));
        }
        self.read_replaced_contents(reader, drafts)?;
        if predict.is_some() { self.check_each(drafts) } else { Ok(()) }
    }
}

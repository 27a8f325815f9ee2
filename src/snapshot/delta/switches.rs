//! Predicting a quaternion or direction across the point where it leaves out another component. Without this, every
//! quarter turn would look like a jump.

use super::contents::ReceivedParcel;
use super::layout::{Draft, Layout, RingEntry};
use super::trend::Trend;
use super::vector::{GROUP_LANES, Group, Vector};
use crate::error::Result;
use crate::wire::bits::BitReader;
use std::array::from_fn;

impl Draft {
    /// The prediction, given the misses, and the other way about.
    fn values_less_misses(&self) -> Group {
        from_fn(|lane| self.coded.values[lane].wrapping_sub(self.misses[lane]))
    }
}

impl Layout {
    /// Whether any leaves out another component in a record than in the trends.
    #[inline(always)]
    pub(super) fn has_switch<V: Vector>(&self, trends: &[Trend], record: &[RingEntry]) -> bool {
        let mut groups = self.masks[..trends.len()].iter().zip(trends).zip(record).take(self.unit_groups);
        groups.any(
            #[inline(always)]
            |((masks, trend), entry)| {
                masks.unit_bits & V::from_ints(entry.coded.values).differences(V::from_ints(trend.values)) != 0
            },
        )
    }

    /// Restates the misses of a record that is to be written.
    #[cold]
    pub(super) fn switch_misses(&self, drafts: &mut [Draft]) {
        drafts.iter_mut().for_each(|draft| draft.misses = draft.values_less_misses());
        self.follow_switches(
            drafts,
            |draft| &mut draft.misses,
            |drafts, i| drafts[i / GROUP_LANES].coded.values[i % GROUP_LANES],
        );
        drafts.iter_mut().for_each(|draft| draft.misses = draft.values_less_misses());
    }

    /// Restates the values of a record whose misses have been read.
    fn switch_values(&self, drafts: &mut [Draft]) {
        drafts.iter_mut().for_each(|draft| draft.coded.values = draft.values_less_misses());
        self.follow_switches(
            drafts,
            |draft| &mut draft.coded.values,
            |drafts, i| {
                let draft = &drafts[i / GROUP_LANES];
                draft.coded.values[i % GROUP_LANES].wrapping_add(draft.misses[i % GROUP_LANES])
            },
        );
        for draft in drafts {
            draft.coded.values = from_fn(|lane| draft.coded.values[lane].wrapping_add(draft.misses[lane]));
        }
    }

    /// Does what is left of reading a delta, once its misses have been added to the predictions.
    #[inline(never)]
    pub(super) fn end_read(
        &self,
        reader: &mut BitReader,
        trends: &[Trend],
        is_calm: bool,
        parcel: ReceivedParcel,
        drafts: &mut [Draft],
    ) -> Result {
        if self.units.iter().any(|unit| drafts[unit.first / GROUP_LANES].misses[unit.first % GROUP_LANES] != 0) {
            self.switch_values(drafts);
        }
        if self.has_contents && !is_calm {
            self.read_changed_contents(reader, trends, parcel, drafts)?;
        }
        self.check(drafts)
    }

    /// Where a quaternion or direction now leaves out another component, restates its other lanes in `groups` to match.
    pub(super) fn follow_switches<T>(
        &self,
        groups: &mut [T],
        lanes: impl Fn(&mut T) -> &mut Group,
        left_out: impl Fn(&[T], usize) -> i32,
    ) {
        for unit in &self.units {
            let now = left_out(groups, unit.first);
            let from_first = &mut lanes(&mut groups[unit.first / GROUP_LANES])[unit.first % GROUP_LANES..];
            let before = from_first[0];
            if before == now {
                continue;
            }
            if let Some(values) = from_first.first_chunk_mut::<4>() {
                unit.rebase(values, now);
                values[0] = before;
            } else {
                let places = (unit.first..unit.first + unit.components).map(|i| (i / GROUP_LANES, i % GROUP_LANES));
                let mut values = [0; 4];
                places
                    .clone()
                    .zip(&mut values)
                    .for_each(|((group, lane), value)| *value = lanes(&mut groups[group])[lane]);
                unit.rebase(&mut values, now);
                places.zip(values).skip(1).for_each(|((group, lane), value)| lanes(&mut groups[group])[lane] = value);
            }
        }
    }
}

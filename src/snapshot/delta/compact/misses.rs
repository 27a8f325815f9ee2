//! A delta's lanes on the wire, as misses from what the trends predict.

use super::advance::Filters;
use super::odds::{read_class, write_class};
use crate::error::Result;
use crate::snapshot::delta::contents::ReceivedParcel;
use crate::snapshot::delta::layout::{Costs, Draft, Layout, lowest};
use crate::snapshot::delta::trend::Trend;
use crate::snapshot::delta::vector::{Group, Portable, Vector};
use crate::wire::bits::{BitReader, BitWriter, MAX_PEEK_BITS};
use crate::wire::range::{RangeReader, RangeWriter};

/// Turns 0, 1, -1, 2... into 0, 1, 2, 3..., or 0, -1, 1, -2... where the prediction was rounded up. `unfold` undoes it.
#[inline(always)]
fn fold<V: Vector>(misses: V, rounded_up: V) -> Group {
    rounded_up.sub_ints(misses ^ rounded_up).zigzag().ints()
}

#[inline(always)]
fn unfold<V: Vector>(folded: V, rounded_up: V) -> V {
    rounded_up.sub_ints(folded.unzigzag() ^ rounded_up)
}

/// How a record differs from its trends, beyond the lanes that are restless.
#[derive(Clone, Copy)]
pub struct Surprises {
    /// Every lane that is expected to be as it was is.
    pub is_calm: bool,
    /// A quaternion or direction leaves out another component.
    has_switch: bool,
}

impl Layout {
    /// Takes `values` into the drafts, and compares them with the trends.
    #[inline(always)]
    pub(in crate::snapshot) fn compare_compact<V: Vector>(
        &self,
        trends: &[Trend],
        values: &[Group],
        drafts: &mut [Draft],
    ) -> Surprises {
        let (groups, mut surprises, mut switches) = (self.groups(), 0, 0);
        let (trends, values, drafts) = (&trends[..groups], &values[..groups], &mut drafts[..groups]);
        for (((masks, trend), &values), draft) in self.masks.iter().zip(trends).zip(values).zip(drafts) {
            let values = V::from_ints(values) & V::from_ints(masks.used);
            let changed = values.differences(V::from_ints(trend.values)) & !trend.restless;
            (draft.coded.values, draft.costs) = (values.ints(), Costs::default());
            (surprises, switches) = (surprises | changed, switches | changed & masks.unit_bits);
        }
        Surprises { is_calm: surprises == 0, has_switch: switches != 0 }
    }

    /// Writes the misses of what `compare_compact` was given. The calm lanes are left out wherever they can be.
    #[inline(always)]
    pub(in crate::snapshot) fn write_compact<V: Vector>(
        &self,
        (writer, classes): (&mut BitWriter, &mut RangeWriter),
        (trends, filters, ticks): (&[Trend], &Filters, u32),
        surprises: Surprises,
        parcel: &[Group],
        drafts: &mut [Draft],
    ) {
        let reach = filters.reach(ticks);
        if surprises.has_switch {
            self.find_switched_misses(trends, filters, ticks, drafts);
        }
        for (((masks, trend), filter), draft) in self.masks.iter().zip(trends).zip(&filters.groups).zip(&mut *drafts) {
            let (values, mut is_calm) = (V::from_ints(draft.coded.values), surprises.is_calm);
            if !is_calm && masks.has_calm_flag {
                let missed = match surprises.has_switch {
                    true => V::from_ints(draft.misses).differences(V::splat_int(0)),
                    false => values.differences(V::from_ints(trend.values)),
                };
                is_calm = missed & masks.used_bits & !trend.restless == 0;
                writer.flag(is_calm);
            }
            let lanes = if is_calm { trend.restless } else { masks.used_bits };
            if lanes != 0 {
                let predicted = filter.predict::<V>(trend, reach);
                let misses =
                    if surprises.has_switch { V::from_ints(draft.misses) } else { values.sub_ints(predicted.values) };
                draft.costs =
                    write_lanes(writer, classes, lanes, predicted.contexts.ints(), fold(misses, predicted.rounded_up));
            }
        }
        if self.has_contents && !surprises.is_calm {
            self.write_changed_contents(writer, trends, parcel, drafts);
        }
    }

    #[cold]
    fn find_switched_misses(&self, trends: &[Trend], filters: &Filters, ticks: u32, drafts: &mut [Draft]) {
        for ((trend, filter), draft) in trends.iter().zip(&filters.groups).zip(&mut *drafts) {
            let predicted = filter.predict(trend, filters.reach(ticks)).values;
            draft.misses = Portable::from_ints(draft.coded.values).sub_ints(predicted).ints();
        }
        self.switch_misses(&mut drafts[..self.groups()]);
    }

    /// Reads what `write_compact` wrote.
    #[inline(always)]
    pub(in crate::snapshot) fn read_compact<V: Vector>(
        &self,
        (reader, classes): (&mut BitReader, &mut RangeReader),
        (trends, filters, ticks): (&[Trend], &Filters, u32),
        is_calm: bool,
        parcel: ReceivedParcel,
        drafts: &mut [Draft],
    ) -> Result {
        let (reach, drafts, mut doubtful) = (filters.reach(ticks), &mut drafts[..trends.len()], 0);
        for (((masks, trend), filter), draft) in self.masks.iter().zip(trends).zip(&filters.groups).zip(&mut *drafts) {
            let is_group_calm = is_calm || (masks.has_calm_flag && reader.flag()?);
            let lanes = if is_group_calm { trend.restless } else { masks.used_bits };
            if lanes == 0 {
                (draft.coded.values, draft.misses, draft.costs) = (trend.values, Group::default(), Costs::default());
                continue;
            }
            let predicted = filter.predict::<V>(trend, reach);
            let folded;
            (folded, draft.costs) = read_lanes(reader, classes, lanes, predicted.contexts.ints())?;
            let misses = unfold(V::from_ints(folded), predicted.rounded_up);
            let values = predicted.values.add_ints(misses);
            doubtful |= draft.take_read(masks, values, misses);
        }
        if doubtful != 0 || (self.has_contents && !is_calm) {
            return self.end_read(reader, trends, is_calm, parcel, drafts);
        }
        Ok(())
    }
}

/// Writes the folded misses of some of a group's lanes.
#[inline(always)]
fn write_lanes(writer: &mut BitWriter, classes: &mut RangeWriter, lanes: u8, contexts: Group, folded: Group) -> Costs {
    let (mut lanes, mut costs) = (u32::from(lanes), Costs::default());
    // Plain bits are gathered into a word, and go to the writer several lanes at a time.
    let (mut pending, mut held) = (0, 0);
    classes.locally(
        #[inline(always)]
        |classes| {
            while lanes != 0 {
                let lane = lowest(lanes);
                let rest = write_class(classes, contexts[lane], folded[lane] as u32);
                costs[lane] = (rest.class_bits + rest.plain_bits) as u8;
                if held + rest.plain_bits > MAX_PEEK_BITS {
                    flush(writer, std::mem::take(&mut pending), std::mem::take(&mut held));
                }
                (pending, held) = (pending | u64::from(rest.number) << held, held + rest.plain_bits);
                lanes &= lanes - 1;
            }
        },
    );
    writer.clean_bits(pending, held);
    costs
}

#[cold]
#[inline(never)]
fn flush(writer: &mut BitWriter, bits: u64, count: u32) {
    writer.clean_bits(bits, count);
}

/// Reads the folded misses of some of a group's lanes.
#[inline(always)]
fn read_lanes(reader: &mut BitReader, classes: &mut RangeReader, lanes: u8, contexts: Group) -> Result<(Group, Costs)> {
    let (mut lanes, mut folded, mut costs) = (u32::from(lanes), Group::default(), Costs::default());
    // A copy stays in registers.
    let (mut copy, mut bits, mut left) = (*classes, reader.peek(), MAX_PEEK_BITS as i32);
    while lanes != 0 {
        let lane = lowest(lanes);
        let rest = read_class(&mut copy, contexts[lane]);
        costs[lane] = (rest.class_bits + rest.plain_bits) as u8;
        left -= rest.plain_bits as i32;
        if left < 0 {
            (bits, left) = (peek_on(reader, left + rest.plain_bits as i32)?, (MAX_PEEK_BITS - rest.plain_bits) as i32);
        }
        folded[lane] = rest.number.wrapping_add((bits & ((1 << rest.plain_bits) - 1)) as u32) as i32;
        (bits, lanes) = (bits >> rest.plain_bits, lanes & (lanes - 1));
    }
    *classes = copy;
    reader.skip(MAX_PEEK_BITS as usize - left as usize).map(|()| (folded, costs))
}

/// Passes what was last peeked, but for the bits that are `left`, and peeks again.
#[cold]
#[inline(never)]
fn peek_on(reader: &mut BitReader, left: i32) -> Result<u64> {
    reader.skip(MAX_PEEK_BITS as usize - left as usize).map(|()| reader.peek())
}

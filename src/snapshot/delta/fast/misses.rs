//! A delta's lanes on the wire, as misses from what the trends predict.

use super::prefix;
use crate::error::Result;
use crate::snapshot::delta::contents::ReceivedParcel;
use crate::snapshot::delta::layout::{CodedGroup, Costs, Draft, Layout, lowest};
use crate::snapshot::delta::trend::Trend;
use crate::snapshot::delta::vector::{GROUP_LANES, Group, Vector};
use crate::wire::bits::{BitReader, BitWriter, MAX_PEEK_BITS};

impl Layout {
    /// Works out how far `values` are from where the trends put them `ticks` later. Says whether the record is calm:
    /// whether every lane that is expected to be as predicted is.
    #[inline(always)]
    pub(in crate::snapshot) fn compare<V: Vector>(
        &self,
        trends: &[Trend],
        ticks: u32,
        values: &[Group],
        drafts: &mut [Draft],
    ) -> bool {
        let (groups, ticks, mut surprises, mut switches) = (trends.len(), V::splat(ticks as i32 as f32), 0, 0);
        let (masks, values, drafts) = (&self.masks[..groups], &values[..groups], &mut drafts[..groups]);
        for group in 0..groups {
            let (masks, trend) = (&masks[group], &trends[group]);
            let values = V::from_ints(values[group]) & V::from_ints(masks.used);
            let predicted = if trend.is_still { V::from_ints(trend.values) } else { trend.predict(ticks) };
            let coded = CodedGroup { values: values.ints(), ..CodedGroup::default() };
            drafts[group] = Draft { coded, misses: values.sub_ints(predicted).ints(), costs: Costs::default() };
            let missed = values.differences(predicted) & !trend.restless;
            (surprises, switches) = (surprises | missed, switches | missed & masks.unit_bits);
        }
        if switches != 0 {
            self.switch_misses(drafts);
        }
        surprises == 0
    }

    /// Writes the misses that `compare` found. The calm lanes are left out wherever they can be.
    #[inline(always)]
    pub(in crate::snapshot) fn write<V: Vector>(
        &self,
        writer: &mut BitWriter,
        trends: &[Trend],
        is_calm: bool,
        parcel: &[Group],
        drafts: &mut [Draft],
    ) {
        let (masks, drafts) = (&self.masks[..trends.len()], &mut drafts[..trends.len()]);
        for ((masks, trend), draft) in masks.iter().zip(trends).zip(&mut *drafts) {
            let (misses, mut is_calm) = (V::from_ints(draft.misses), is_calm);
            if !is_calm && masks.has_calm_flag {
                is_calm = misses.differences(V::splat_int(0)) & masks.used_bits & !trend.restless == 0;
                writer.flag(is_calm);
            }
            let (lanes, contexts) = trend.lanes_to_code(masks, is_calm);
            if lanes != 0 {
                write_misses(writer, lanes, contexts, misses.zigzag().ints(), draft);
            }
        }
        if !is_calm && self.has_contents {
            self.write_changed_contents(writer, trends, parcel, drafts);
        }
    }

    /// Reads what `write` wrote, for a record `ticks` after the trends'.
    #[inline(always)]
    pub(in crate::snapshot) fn read<V: Vector>(
        &self,
        reader: &mut BitReader,
        (trends, ticks): (&[Trend], u32),
        is_calm: bool,
        parcel: ReceivedParcel,
        drafts: &mut [Draft],
    ) -> Result {
        let (masks, drafts) = (&self.masks[..trends.len()], &mut drafts[..trends.len()]);
        let (ticks, mut doubtful) = (V::splat(ticks as i32 as f32), 0);
        for ((masks, trend), draft) in masks.iter().zip(trends).zip(&mut *drafts) {
            let is_group_calm = is_calm || (masks.has_calm_flag && reader.flag()?);
            (draft.misses, draft.coded.sizes, draft.costs) = Default::default();
            if is_group_calm && trend.is_still {
                draft.coded.values = trend.values;
                continue;
            }
            let (lanes, contexts) = trend.lanes_to_code(masks, is_group_calm);
            read_misses(reader, lanes, contexts, draft)?;
            let misses = V::from_ints(draft.misses).unzigzag();
            let values = trend.predict(ticks).add_ints(misses);
            doubtful |= draft.take_read(masks, values, misses);
        }
        if doubtful != 0 || (self.has_contents && !is_calm) {
            return self.end_read(reader, trends, is_calm, parcel, drafts);
        }
        Ok(())
    }
}

/// Writes the folded misses of some of a group's lanes, and notes their sizes and costs in the draft.
#[inline(always)]
fn write_misses(writer: &mut BitWriter, mut lanes: u32, contexts: [u8; GROUP_LANES], folded: Group, draft: &mut Draft) {
    while lanes != 0 {
        // Codes are gathered into a word. The inner loop calls nothing, so all that it needs stays in registers.
        let (mut pending, mut held) = (0, 0);
        while lanes != 0 {
            let lane = lowest(lanes);
            let (bits, size, length) = prefix::encode(contexts[lane], folded[lane] as u32);
            (draft.coded.sizes[lane], draft.costs[lane]) = (size, length);
            if held + u32::from(length) > MAX_PEEK_BITS {
                break;
            }
            (pending, held) = (pending | bits << held, held + u32::from(length));
            lanes &= lanes - 1;
        }
        writer.clean_bits(pending, held);
    }
}

/// Reads the misses of some of a group's lanes into a cleared draft, still folded, with their sizes and costs.
#[inline(always)]
fn read_misses(reader: &mut BitReader, mut lanes: u32, contexts: [u8; GROUP_LANES], draft: &mut Draft) -> Result {
    let mut note = |lane: usize, (miss, size, length): (u32, u8, u32)| {
        (draft.misses[lane], draft.coded.sizes[lane], draft.costs[lane]) = (miss as i32, size, length as u8);
    };
    while lanes != 0 {
        let (mut bits, mut used) = (reader.peek(), 0);
        // The inner loop calls nothing, so all that it needs stays in registers.
        loop {
            let decoded = prefix::decode(contexts[lowest(lanes)], bits);
            if used + decoded.2 > MAX_PEEK_BITS {
                break;
            }
            note(lowest(lanes), decoded);
            (bits, used, lanes) = (bits >> decoded.2, used + decoded.2, lanes & (lanes - 1));
            if lanes == 0 {
                return reader.skip(used as usize);
            }
        }
        // That miss is an escape, or runs past what was peeked, so it is read again.
        reader.skip(used as usize)?;
        let decoded = prefix::decode_any(contexts[lowest(lanes)], reader.peek());
        note(lowest(lanes), decoded);
        lanes &= lanes - 1;
        reader.skip(decoded.2 as usize)?;
    }
    Ok(())
}

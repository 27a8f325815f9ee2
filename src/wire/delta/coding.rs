//! A record's lanes on the wire: as misses from a prediction, or in full.

use super::{Draft, GROUP_LANES, Group, Layout, Row, Trend, vector, zeros};
use crate::error::Result;
use crate::wire::bits::{BitReader, BitWriter, MAX_PEEK_BITS};
use crate::wire::residual;
use crate::wire::state::{read_lane, write_lane};
use wide::i32x8;

/// Removes the lowest set bit, and gives its index.
#[inline(always)]
fn take_lowest(bits: &mut u32) -> usize {
    let index = bits.trailing_zeros() as usize % GROUP_LANES;
    *bits &= *bits - 1;
    index
}

/// As `zigzag` and `unzigzag`.
#[inline(always)]
fn fold(misses: i32x8) -> Group {
    ((misses << 1i32) ^ (misses >> 31i32)).to_array()
}

#[inline(always)]
fn unfold(folded: Group) -> i32x8 {
    let folded = vector(folded);
    ((folded >> 1i32) & i32x8::splat(i32::MAX)) ^ ((folded << 31i32) >> 31i32)
}

impl Layout {
    /// Works out how far `values` are from where the trends put them `ticks` later. Says whether the record is calm:
    /// whether every lane that is expected to be as predicted is.
    #[inline(always)]
    pub fn compare<const ONE: bool>(
        &self,
        trends: &[Trend],
        ticks: u32,
        values: &[Group],
        drafts: &mut [Draft],
    ) -> bool {
        let (mut surprises, mut switches) = (0, 0);
        for group in 0..self.count::<ONE>() {
            let (shape, trend) = (&self.shapes[group], &trends[group]);
            let values = vector(values[group]) & shape.used;
            let misses = values - trend.predict(ticks);
            let row = Row { values: values.to_array(), ..Row::default() };
            drafts[group] = Draft { row, misses: misses.to_array(), ..Draft::default() };
            surprises |= trend.calm & !zeros(misses);
            switches |= shape.discrete_bits & !zeros(misses);
        }
        if switches != 0 {
            self.switch_misses(&mut drafts[..self.count::<ONE>()]);
        }
        surprises == 0
    }

    #[cold]
    fn switch_misses(&self, drafts: &mut [Draft]) {
        // Taking the misses from the values gives the predictions, and doing it again gives the misses.
        let flip = |draft: &mut Draft| draft.misses = (vector(draft.row.values) - vector(draft.misses)).to_array();
        drafts.iter_mut().for_each(flip);
        self.follow_switches(
            drafts,
            |draft| &mut draft.misses,
            |drafts, i| drafts[i / GROUP_LANES].row.values[i % GROUP_LANES],
        );
        drafts.iter_mut().for_each(flip);
    }

    /// Writes the misses that `compare` found, after `lead`: a few bits and their count. The calm lanes are left out
    /// wherever they can be.
    #[inline(always)]
    pub fn write<const ONE: bool>(
        &self,
        writer: &mut BitWriter,
        lead: (u64, u32),
        trends: &[Trend],
        is_calm: bool,
        drafts: &mut [Draft],
    ) {
        let (mut pending, mut held) = lead;
        let mut put = |bits: u64, length: u32| {
            if held + length > MAX_PEEK_BITS {
                flush(writer, std::mem::take(&mut pending), std::mem::take(&mut held));
            }
            (pending, held) = (pending | bits << held, held + length);
        };
        for group in 0..self.count::<ONE>() {
            let (trend, draft, mut is_calm) = (&trends[group], &mut drafts[group], is_calm);
            // In a record of several groups that is not calm, each says whether it is.
            if !is_calm && self.count::<ONE>() > 1 {
                is_calm = trend.calm & !zeros(vector(draft.misses)) == 0;
                put(is_calm.into(), 1);
            }
            let ((lanes, contexts), folded) = (trend.coded(&self.shapes[group], is_calm), fold(vector(draft.misses)));
            let mut lanes = u32::from(lanes);
            while lanes != 0 {
                let lane = take_lowest(&mut lanes);
                let (bits, size, length) = residual::encode(contexts[lane], folded[lane] as u32);
                (draft.row.sizes[lane], draft.costs[lane]) = (size, length);
                put(bits, length.into());
            }
        }
        writer.clean_bits(pending, held);
    }

    /// Reads what `write` wrote after its lead, for a record `ticks` after the trends'. See `holds`.
    #[inline(always)]
    pub fn read<const ONE: bool>(
        &self,
        reader: &mut BitReader,
        trends: &[Trend],
        ticks: u32,
        is_calm: bool,
        drafts: &mut [Draft],
    ) -> Result {
        let mut switches = 0;
        for group in 0..self.count::<ONE>() {
            let (shape, trend, draft) = (&self.shapes[group], &trends[group], &mut drafts[group]);
            let (lanes, contexts) = trend.coded(shape, is_calm || (self.count::<ONE>() > 1 && reader.flag()?));
            let (mut lanes, mut folded, mut bits, mut left) =
                (u32::from(lanes), Group::default(), reader.peek(), MAX_PEEK_BITS);
            (draft.row.sizes, draft.costs) = Default::default();
            while lanes != 0 {
                let lane = take_lowest(&mut lanes);
                let mut decoded = residual::decode(contexts[lane], bits);
                if decoded.2 > left {
                    reader.skip((MAX_PEEK_BITS - left) as usize)?;
                    (bits, left) = (reader.peek(), MAX_PEEK_BITS);
                    decoded = residual::decode_any(contexts[lane], bits);
                }
                (folded[lane], draft.row.sizes[lane], draft.costs[lane]) =
                    (decoded.0 as i32, decoded.1, decoded.2 as u8);
                (bits, left) = (bits >> decoded.2, left - decoded.2);
            }
            reader.skip((MAX_PEEK_BITS - left) as usize)?;
            let misses = unfold(folded);
            (draft.misses, draft.row.values) = (misses.to_array(), (trend.predict(ticks) + misses).to_array());
            switches |= if is_calm { 0 } else { shape.discrete_bits & !zeros(misses) };
        }
        if switches != 0 {
            self.switch_values(&mut drafts[..self.count::<ONE>()]);
        }
        Ok(())
    }

    #[cold]
    fn switch_values(&self, drafts: &mut [Draft]) {
        drafts
            .iter_mut()
            .for_each(|draft| draft.row.values = (vector(draft.row.values) - vector(draft.misses)).to_array());
        self.follow_switches(
            drafts,
            |draft| &mut draft.row.values,
            |drafts, i| {
                let draft = &drafts[i / GROUP_LANES];
                draft.row.values[i % GROUP_LANES].wrapping_add(draft.misses[i % GROUP_LANES])
            },
        );
        drafts
            .iter_mut()
            .for_each(|draft| draft.row.values = (vector(draft.row.values) + vector(draft.misses)).to_array());
    }

    /// Writes `values` with no reference to earlier ones.
    pub fn write_full(&self, writer: &mut BitWriter, values: &[Group], drafts: &mut [Draft]) {
        drafts[..self.groups()].fill(Draft::default());
        for (i, lane) in self.lanes.iter().enumerate() {
            let (start, value, draft) = (writer.position(), values.as_flattened()[i], &mut drafts[i / GROUP_LANES]);
            write_lane(writer, lane, value);
            (draft.row.values[i % GROUP_LANES], draft.costs[i % GROUP_LANES]) =
                (value, (writer.position() - start) as u8);
        }
    }

    pub fn read_full(&self, reader: &mut BitReader, drafts: &mut [Draft]) -> Result {
        drafts[..self.groups()].fill(Draft::default());
        for (i, lane) in self.lanes.iter().enumerate() {
            let (start, value, draft) = (reader.position(), read_lane(reader, lane)?, &mut drafts[i / GROUP_LANES]);
            (draft.row.values[i % GROUP_LANES], draft.costs[i % GROUP_LANES]) =
                (value, (reader.position() - start) as u8);
        }
        Ok(())
    }
}

#[cold]
fn flush(writer: &mut BitWriter, bits: u64, count: u32) {
    writer.clean_bits(bits, count);
}

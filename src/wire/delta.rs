//! Coding an entity's lanes against what both ends know of it: its last acknowledged state, and how that was moving.
//!
//! Lanes are worked on eight at a time. The arithmetic is single-precision IEEE, so every platform agrees.

use super::bits::{BitReader, BitWriter, MAX_PEEK_BITS};
use super::residual::{self, CALM, MAX_EXTRA_BITS, NO_HISTORY};
use super::state::{read_lane, write_lane};
use crate::error::Result;
use crate::schema::{Lane, Quantiser, Scope, UnitLanes};
use std::array::from_fn;
use wide::{f32x8, i32x8};

pub const GROUP_LANES: usize = 8;
pub type Group = [i32; GROUP_LANES];

/// The furthest that a prediction moves a lane, which keeps it within an `i32`.
const MAX_MOVE: f32 = (1 << 30) as f32;

/// Masks have a bit for each lane of a group, or as vectors all the bits of each lane.
#[derive(Clone)]
struct Shape {
    min: i32x8,
    max: i32x8,
    used: i32x8,
    continuous: i32x8,
    used_bits: u8,
    discrete_bits: u8,
}

/// One type's lanes, as one audience receives them.
#[derive(Clone)]
pub struct Layout {
    pub lanes: Vec<Lane>,
    shapes: Vec<Shape>,
    units: Vec<UnitLanes>,
}

/// One group of a record: its lanes, and the sizes of their misses.
#[derive(Clone, Copy, Default)]
pub struct Row {
    pub values: Group,
    sizes: [u8; GROUP_LANES],
}

/// One group of a record that is being coded.
#[derive(Clone, Copy, Default)]
pub struct Draft {
    pub row: Row,
    /// In bits.
    pub costs: [u8; GROUP_LANES],
    misses: Group,
}

/// What both ends know of one group.
#[derive(Clone, Copy, Default)]
pub struct Trend {
    values: Group,
    /// In steps a tick.
    velocities: [f32; GROUP_LANES],
    contexts: [u8; GROUP_LANES],
    /// The lanes that moved just as predicted in the last record, and those that are expected to from now on.
    steady: u8,
    calm: u8,
}

fn bits_of(mask: i32x8) -> u8 {
    mask.to_bitmask() as u8
}

/// The indices of the set bits, lowest first.
#[inline]
fn each(mut bits: u32) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let index = (bits != 0).then(|| bits.trailing_zeros() as usize % GROUP_LANES)?;
        bits &= bits - 1;
        Some(index)
    })
}

impl Layout {
    pub fn new(quantiser: &Quantiser, audience: Scope) -> Self {
        let lanes = quantiser.lanes(audience).to_vec();
        let shape = |lanes: &[Lane]| {
            let gather = |value: fn(&Lane) -> i32| i32x8::from_array(from_fn(|i| lanes.get(i).map_or(0, value)));
            let (used, continuous) = (gather(|_| -1), gather(|lane| -i32::from(lane.continuous)));
            let (min, max) = (gather(|lane| lane.min), gather(|lane| lane.max));
            Shape { min, max, used, continuous, used_bits: bits_of(used), discrete_bits: bits_of(used ^ continuous) }
        };
        let units = quantiser.units().iter().filter(|unit| unit.first < lanes.len()).copied().collect();
        Self { shapes: lanes.chunks(GROUP_LANES).map(shape).collect(), units, lanes }
    }

    #[inline]
    pub fn groups(&self) -> usize {
        self.shapes.len()
    }

    /// The most bits that a record's lanes can take.
    pub fn max_bits(&self) -> usize {
        let size = |lane: &Lane| if lane.continuous { 32 } else { lane.width() as usize };
        self.groups() + self.lanes.iter().map(|lane| size(lane) + MAX_EXTRA_BITS).sum::<usize>()
    }

    /// Whether every lane of a decoded record is within its bounds.
    #[inline]
    pub fn holds(&self, drafts: &[Draft]) -> bool {
        self.shapes.iter().zip(drafts).all(|(shape, draft)| {
            let values = i32x8::from_array(draft.row.values);
            bits_of(values.simd_lt(shape.min) | values.simd_gt(shape.max)) == 0
        })
    }

    /// Where a quaternion or direction now leaves out another component, restates the lanes that `lanes` picks out of
    /// each group to match. Without this, every quarter turn would look like a jump.
    fn follow_switches<T>(
        &self,
        groups: &mut [T],
        lanes: fn(&mut T) -> &mut Group,
        left_out: impl Fn(&[T], usize) -> i32,
    ) {
        for unit in &self.units {
            let (now, places) = (left_out(groups, unit.first), unit.first..unit.first + unit.components);
            if lanes(&mut groups[unit.first / GROUP_LANES])[unit.first % GROUP_LANES] == now {
                continue;
            }
            let mut values = [0; 4];
            places
                .clone()
                .zip(&mut values)
                .for_each(|(i, value)| *value = lanes(&mut groups[i / GROUP_LANES])[i % GROUP_LANES]);
            unit.rebase(&mut values, now);
            places
                .zip(values)
                .skip(1)
                .for_each(|(i, value)| lanes(&mut groups[i / GROUP_LANES])[i % GROUP_LANES] = value);
        }
    }

    /// Starts the trends afresh from a full state. `rows` gives each group's.
    pub fn restart<'a>(&self, trends: &mut [Trend], rows: impl Fn(usize) -> &'a Row) {
        for (group, (trend, shape)) in trends.iter_mut().zip(&self.shapes).enumerate() {
            let (contexts, calm) = ([NO_HISTORY; GROUP_LANES], shape.discrete_bits);
            *trend = Trend { values: rows(group).values, contexts, calm, ..Trend::default() };
        }
    }

    /// Moves the trends on by an acknowledged record, `ticks` after the one before.
    #[inline]
    pub fn advance<'a>(&self, trends: &mut [Trend], rows: impl Fn(usize) -> &'a Row, ticks: u32, resting: bool) {
        let per_tick = f32x8::splat(if resting { 0.0 } else { 1.0 / ticks.max(1) as f32 });
        let mut has_switched = false;
        for (group, shape) in self.shapes.iter().enumerate() {
            let (row, zero) = (rows(group), i32x8::splat(0));
            let mut moved = i32x8::from_array(row.values) - i32x8::from_array(trends[group].values);
            if !bits_of(moved.simd_eq(zero)) & shape.discrete_bits != 0 && !std::mem::replace(&mut has_switched, true) {
                self.switch_trends(trends, &rows);
                moved = i32x8::from_array(row.values) - i32x8::from_array(trends[group].values);
            }
            let (trend, moved) = (&mut trends[group], moved & shape.continuous);
            let velocity = moved.round_float() * per_tick;
            let change = velocity - f32x8::from_array(trend.velocities);
            // A change of no more than one step a record is rounding, which averaging removes.
            let velocity = velocity - (change.abs().simd_le(per_tick) & (change * 0.5));
            let is_even = bits_of(moved.simd_eq(zero)) | change.simd_eq(f32x8::ZERO).to_bitmask() as u8;
            let steady = is_even & zero_bytes(row.sizes);
            *trend = Trend {
                values: row.values,
                velocities: velocity.to_array(),
                contexts: row.sizes,
                steady,
                calm: (steady & trend.steady | shape.discrete_bits) & shape.used_bits,
            };
        }
    }

    #[cold]
    fn switch_trends<'a>(&self, trends: &mut [Trend], rows: &dyn Fn(usize) -> &'a Row) {
        self.follow_switches(trends, |trend| &mut trend.values, |_, i| rows(i / GROUP_LANES).values[i % GROUP_LANES]);
    }

    /// Works out how far `values` are from where the trends put them `ticks` later. Says whether the record is calm:
    /// whether every lane that is expected to be as predicted is.
    #[inline]
    pub fn compare(&self, trends: &[Trend], ticks: u32, values: &[Group], drafts: &mut [Draft]) -> bool {
        let count = self.groups();
        let (trends, values, drafts, mut surprises) = (&trends[..count], &values[..count], &mut drafts[..count], 0);
        for (group, shape) in self.shapes.iter().enumerate() {
            let values = i32x8::from_array(values[group]) & shape.used;
            let misses = values - trends[group].predict(ticks);
            let row = Row { values: values.to_array(), ..Row::default() };
            drafts[group] = Draft { row, misses: misses.to_array(), ..Draft::default() };
            surprises |= trends[group].calm & !bits_of(misses.simd_eq(i32x8::splat(0)));
        }
        if surprises != 0 && !self.units.is_empty() {
            self.switch_misses(drafts);
        }
        surprises == 0
    }

    #[cold]
    fn switch_misses(&self, drafts: &mut [Draft]) {
        // Taking the misses from the values gives the predictions, and doing it again gives the misses.
        let flip = |draft: &mut Draft| {
            draft.misses = (i32x8::from_array(draft.row.values) - i32x8::from_array(draft.misses)).to_array()
        };
        drafts.iter_mut().for_each(flip);
        self.follow_switches(
            drafts,
            |draft| &mut draft.misses,
            |drafts, i| drafts[i / GROUP_LANES].row.values[i % GROUP_LANES],
        );
        drafts.iter_mut().for_each(flip);
    }

    /// Writes the misses that `compare` found. The calm lanes are left out wherever they can be.
    #[inline]
    pub fn write(&self, writer: &mut BitWriter, trends: &[Trend], is_calm: bool, drafts: &mut [Draft]) {
        let (trends, drafts) = (&trends[..self.groups()], &mut drafts[..self.groups()]);
        for (group, shape) in self.shapes.iter().enumerate() {
            let (trend, draft) = (&trends[group], &mut drafts[group]);
            let is_calm = is_calm || (self.groups() > 1 && write_calm(writer, trend, draft));
            let (lanes, contexts) = trend.coded(shape, is_calm);
            let (mut pending, mut held) = (0, 0);
            for lane in each(lanes) {
                let (bits, size, length) = residual::encode(contexts[lane], draft.misses[lane]);
                (draft.row.sizes[lane], draft.costs[lane]) = (size, length);
                if held + u32::from(length) > MAX_PEEK_BITS {
                    writer.bits(std::mem::take(&mut pending), std::mem::take(&mut held));
                }
                (pending, held) = (pending | bits << held, held + u32::from(length));
            }
            writer.bits(pending, held);
        }
    }

    /// Reads what `write` wrote, for a record `ticks` after the trends'. See `holds`.
    #[inline]
    pub fn read(
        &self,
        reader: &mut BitReader,
        trends: &[Trend],
        ticks: u32,
        is_calm: bool,
        drafts: &mut [Draft],
    ) -> Result {
        let (trends, drafts) = (&trends[..self.groups()], &mut drafts[..self.groups()]);
        for (group, shape) in self.shapes.iter().enumerate() {
            let (trend, draft) = (&trends[group], &mut drafts[group]);
            let (lanes, contexts) = trend.coded(shape, is_calm || (self.groups() > 1 && reader.flag()?));
            *draft =
                Draft { row: Row { values: trend.predict(ticks).to_array(), ..Row::default() }, ..Draft::default() };
            let (mut bits, mut taken) = (reader.peek(), 0);
            for lane in each(lanes) {
                let mut decoded = residual::decode(contexts[lane], bits >> taken);
                if taken + u32::from(decoded.2) > MAX_PEEK_BITS {
                    reader.skip(std::mem::take(&mut taken) as usize)?;
                    bits = reader.peek();
                    decoded = residual::decode(contexts[lane], bits);
                }
                (draft.misses[lane], draft.row.sizes[lane], draft.costs[lane]) = decoded;
                taken += u32::from(decoded.2);
            }
            reader.skip(taken as usize)?;
        }
        if !is_calm {
            self.switch_predictions(drafts);
        }
        for draft in drafts {
            draft.row.values = (i32x8::from_array(draft.row.values) + i32x8::from_array(draft.misses)).to_array();
        }
        Ok(())
    }

    #[cold]
    fn switch_predictions(&self, drafts: &mut [Draft]) {
        self.follow_switches(
            drafts,
            |draft| &mut draft.row.values,
            |drafts, i| {
                let draft = &drafts[i / GROUP_LANES];
                draft.row.values[i % GROUP_LANES].wrapping_add(draft.misses[i % GROUP_LANES])
            },
        );
    }

    /// Writes `values` with no reference to earlier ones.
    pub fn write_full(&self, writer: &mut BitWriter, values: &[Group], drafts: &mut [Draft]) {
        for ((lanes, values), draft) in self.lanes.chunks(GROUP_LANES).zip(values).zip(drafts) {
            *draft = Draft::default();
            for (i, lane) in lanes.iter().enumerate() {
                let start = writer.position();
                write_lane(writer, lane, values[i]);
                (draft.row.values[i], draft.costs[i]) = (values[i], (writer.position() - start) as u8);
            }
        }
    }

    pub fn read_full(&self, reader: &mut BitReader, drafts: &mut [Draft]) -> Result {
        for (lanes, draft) in self.lanes.chunks(GROUP_LANES).zip(drafts) {
            *draft = Draft::default();
            for (i, lane) in lanes.iter().enumerate() {
                let start = reader.position();
                (draft.row.values[i], draft.costs[i]) = (read_lane(reader, lane)?, (reader.position() - start) as u8);
            }
        }
        Ok(())
    }
}

/// In a record of several groups that is not calm, each group says whether it is.
#[cold]
fn write_calm(writer: &mut BitWriter, trend: &Trend, draft: &Draft) -> bool {
    let is_calm = each(trend.calm.into()).all(|lane| draft.misses[lane] == 0);
    writer.flag(is_calm);
    is_calm
}

/// A bit for each size that is zero.
#[inline]
fn zero_bytes(sizes: [u8; GROUP_LANES]) -> u8 {
    const EACH: u64 = u64::MAX / 0xff;
    // No size reaches 128, so each byte borrows its top bit unless it is zero. The product gathers those bits.
    let tops = (0x80 * EACH - u64::from_le_bytes(sizes)) & (0x80 * EACH);
    (tops.wrapping_mul(0x0002_0408_1020_4081) >> 56) as u8
}

impl Trend {
    /// Rounds half away from zero, by truncating: the one conversion that every processor does alike.
    #[inline]
    fn predict(&self, ticks: u32) -> i32x8 {
        let moved = (f32x8::from_array(self.velocities) * ticks as f32)
            .fast_max(f32x8::splat(-MAX_MOVE))
            .fast_min(f32x8::splat(MAX_MOVE));
        i32x8::from_array(self.values) + (moved + ((moved & f32x8::splat(-0.0)) | f32x8::splat(0.5))).fast_trunc_int()
    }

    /// The lanes that are written, and their contexts.
    #[inline]
    fn coded(&self, shape: &Shape, is_calm: bool) -> (u32, [u8; GROUP_LANES]) {
        if is_calm {
            return ((shape.used_bits & !self.calm).into(), self.contexts);
        }
        (shape.used_bits.into(), from_fn(|lane| if self.calm >> lane & 1 == 1 { CALM } else { self.contexts[lane] }))
    }
}

//! Turning one element into its lanes and back.

use super::element::{Element, load_real, short_way, store_real};
use super::field::Real;
use super::grid::{FloatGrid, Grid, nearest};
use super::lane::{UnitLanes, order_float_bits};
use super::reference::Reference;
use glam::DVec4;
use std::ops::Range;

/// How one element maps to its lanes.
#[derive(Clone, Copy, Debug)]
#[repr(u8)]
pub enum Codec {
    // The common cases are kept apart from `Grid`, `Unit` and `Integer` for speed.
    Float(FloatGrid),
    Float2(FloatGrid),
    Float3(FloatGrid),
    FloatQuaternion(UnitLanes),
    Int32 {
        min: i32,
        max: i32,
    },
    Bool,
    Grid(Real, Grid),
    /// One lane for each 32 bits.
    Exact(Real),
    /// An angle with no range, in this many steps to the turn.
    Turn(Real, i64),
    Unit(UnitLanes),
    Integer {
        min: i128,
        max: i128,
    },
    Bytes,
    Reference,
}

#[derive(Clone, Debug)]
pub struct Coded {
    pub element: Element,
    pub codec: Codec,
    /// The element's offset, and its lanes. They are short, so that a range from one needs no check for overflow.
    offset: u32,
    first_lane: u32,
    end_lane: u32,
}

/// The `N` items from `first`.
#[inline(always)]
fn part<T, const N: usize>(items: &[T], first: u32) -> &[T; N] {
    &items[first as usize..first as usize + N].as_chunks().0[0]
}

#[inline(always)]
fn part_mut<T, const N: usize>(items: &mut [T], first: u32) -> &mut [T; N] {
    &mut items[first as usize..first as usize + N].as_chunks_mut().0[0]
}

/// The `N` 32-bit words from a byte's offset.
#[inline(always)]
fn words<const N: usize>(state: &[u8], offset: u32) -> &[[u8; 4]; N] {
    part(state[offset as usize..offset as usize + 4 * N].as_chunks().0, 0)
}

#[inline(always)]
fn words_mut<const N: usize>(state: &mut [u8], offset: u32) -> &mut [[u8; 4]; N] {
    part_mut(state[offset as usize..offset as usize + 4 * N].as_chunks_mut().0, 0)
}

pub fn word(bytes: &[u8]) -> i32 {
    bytes.iter().rev().fold(0, |word, &byte| word << 8 | i32::from(byte))
}

pub fn store_word(bytes: &mut [u8], word: i32) {
    bytes.copy_from_slice(&word.to_le_bytes()[..bytes.len()]);
}

impl Coded {
    pub fn new(element: Element, codec: Codec, lanes: Range<usize>) -> Self {
        Self {
            offset: element.offset as u32,
            element,
            codec,
            first_lane: lanes.start as u32,
            end_lane: lanes.end as u32,
        }
    }

    #[inline]
    pub fn lanes(&self) -> Range<usize> {
        self.first_lane as usize..self.end_lane as usize
    }

    /// Fills its lanes among a state's. Says whether that has shown the value valid.
    #[inline(always)]
    pub fn quantise(&self, state: &[u8], lanes: &mut [i32]) -> bool {
        self.quantise_at(state, lanes, self.first_lane)
    }

    #[inline(always)]
    pub fn dequantise(&self, lanes: &[i32], state: &mut [u8]) {
        self.dequantise_at(lanes, self.first_lane, state);
    }

    /// Rounds it in place. Raw bytes may have too many lanes for this.
    pub fn round(&self, state: &mut [u8]) {
        let mut lanes = [0; 8];
        self.quantise_at(state, &mut lanes, 0);
        self.dequantise_at(&lanes, 0, state);
    }

    /// As `quantise`, into the lanes from `first`.
    #[inline(always)]
    pub fn quantise_at(&self, state: &[u8], lanes: &mut [i32], first: u32) -> bool {
        let mut is_valid = true;
        self.quantise_rows_at(std::iter::once((state, lanes)), first, |_| is_valid = false);
        is_valid
    }

    /// As `quantise` for many states, so that its kind is looked at once. `doubt` gets those that are not shown valid.
    #[inline(always)]
    pub fn quantise_rows<'a, 'b>(
        &self,
        rows: impl Iterator<Item = (&'a [u8], &'b mut [i32])>,
        doubt: impl FnMut(&[u8]),
    ) {
        self.quantise_rows_at(rows, self.first_lane, doubt);
    }

    #[inline(always)]
    fn quantise_rows_at<'a, 'b>(
        &self,
        rows: impl Iterator<Item = (&'a [u8], &'b mut [i32])>,
        first: u32,
        mut doubt: impl FnMut(&[u8]),
    ) {
        let (offset, at) = (self.offset, first as usize);
        macro_rules! each {
            (|$state:ident, $lanes:ident| $is_valid:expr) => {
                for ($state, $lanes) in rows {
                    if !$is_valid {
                        doubt($state);
                    }
                }
            };
        }
        match &self.codec {
            Codec::Float(grid) => {
                each!(|state, lanes| grid.quantise::<1>(words(state, offset), part_mut(lanes, first)))
            }
            Codec::Float2(grid) => {
                each!(|state, lanes| grid.quantise::<2>(words(state, offset), part_mut(lanes, first)))
            }
            Codec::Float3(grid) => {
                each!(|state, lanes| grid.quantise::<3>(words(state, offset), part_mut(lanes, first)))
            }
            Codec::FloatQuaternion(unit) => {
                each!(|state, lanes| unit.quantise_floats(words(state, offset), part_mut(lanes, first)))
            }
            &Codec::Int32 { min, max } => rows.for_each(|(state, lanes)| {
                lanes[at] = i32::from_ne_bytes(words::<1>(state, offset)[0]).max(min).min(max)
            }),
            Codec::Bool => rows.for_each(|(state, lanes)| lanes[at] = (state[offset as usize] != 0).into()),
            codec => each!(|state, lanes| {
                self.quantise_general(state, &mut lanes[at..][..self.lanes().len()]);
                matches!(codec, Codec::Integer { .. } | Codec::Bytes)
            }),
        }
    }

    #[inline(never)]
    fn quantise_general(&self, state: &[u8], lanes: &mut [i32]) {
        let element = &self.element;
        match self.codec {
            Codec::Grid(_, grid) => {
                let value = element.within_range(element.load(state)).to_array();
                if grid.fits_one_lane() {
                    lanes.iter_mut().zip(value).for_each(|(lane, component)| *lane = grid.steps(component) as i32);
                } else {
                    for (pair, component) in lanes.chunks_exact_mut(2).zip(value) {
                        // The low lane is signed, so the high one stays zero on both sides of the origin.
                        let steps = grid.steps(component);
                        pair[0] = steps as i32;
                        pair[1] = ((steps - i64::from(pair[0])) >> 32) as i32;
                    }
                }
            }
            Codec::Exact(Real::F32) => {
                for (lane, component) in lanes.iter_mut().zip(element.within_range(element.load(state)).to_array()) {
                    *lane = order_float_bits((component as f32).to_bits() as i32);
                }
            }
            Codec::Exact(Real::F64) => {
                for (pair, component) in
                    lanes.chunks_exact_mut(2).zip(element.within_range(element.load(state)).to_array())
                {
                    pair[0] = component.to_bits() as i32;
                    pair[1] = order_float_bits((component.to_bits() >> 32) as i32);
                }
            }
            Codec::Turn(real, steps) => {
                let turns = short_way(load_real(real, state, element.offset), element.period) / element.period;
                lanes[0] = (nearest(turns * steps as f64).wrapping_add(steps / 2).rem_euclid(steps) - steps / 2) as i32;
            }
            Codec::Integer { min, max } => {
                let value = element.load_integer(state).clamp(min, max);
                lanes.iter_mut().enumerate().for_each(|(i, lane)| *lane = (value >> (32 * i)) as i32);
            }
            Codec::Bytes => {
                lanes.iter_mut().zip(state[element.bytes()].chunks(4)).for_each(|(lane, bytes)| *lane = word(bytes));
            }
            Codec::Reference => lanes.copy_from_slice(&Reference::to_lanes(element.load_reference(state))),
            Codec::Unit(unit) => unit.quantise(element.load(state), lanes),
            _ => unreachable!("`quantise_at` codes the common cases itself"),
        }
    }

    /// As `dequantise`, from the lanes from `first`.
    #[inline(always)]
    pub fn dequantise_at(&self, lanes: &[i32], first: u32, state: &mut [u8]) {
        let (offset, at) = (self.offset, first as usize);
        match &self.codec {
            Codec::Float(grid) => grid.dequantise::<1>(part(lanes, first), words_mut(state, offset)),
            Codec::Float2(grid) => grid.dequantise::<2>(part(lanes, first), words_mut(state, offset)),
            Codec::Float3(grid) => grid.dequantise::<3>(part(lanes, first), words_mut(state, offset)),
            Codec::FloatQuaternion(unit) => unit.dequantise_floats(part(lanes, first), words_mut(state, offset)),
            &Codec::Int32 { min, max } => *words_mut(state, offset) = [lanes[at].max(min).min(max).to_ne_bytes()],
            Codec::Bool => state[offset as usize] = (lanes[at] != 0).into(),
            _ => self.dequantise_general(&lanes[at..][..self.lanes().len()], state),
        }
    }

    #[inline(never)]
    fn dequantise_general(&self, lanes: &[i32], state: &mut [u8]) {
        let element = &self.element;
        match self.codec {
            Codec::Grid(real, grid) => {
                for (i, parts) in lanes.chunks_exact(if grid.fits_one_lane() { 1 } else { 2 }).enumerate() {
                    let high = parts.get(1).map_or(0, |&high| i64::from(high) << 32);
                    let value = grid.value(high.saturating_add(parts[0].into()));
                    store_real(real, state, element.offset + i * real.size(), value);
                }
            }
            Codec::Exact(real) => {
                let mut value = [0.0; 4];
                for (component, parts) in value.iter_mut().zip(lanes.chunks_exact(real.size() / 4)) {
                    let high = order_float_bits(parts[parts.len() - 1]) as u32;
                    *component = match real {
                        Real::F32 => f32::from_bits(high).into(),
                        Real::F64 => f64::from_bits(u64::from(high) << 32 | u64::from(parts[0] as u32)),
                    };
                }
                let value = element.within_range(DVec4::from_array(value));
                let is_usable = element.fault(value).is_none();
                element.store(state, if is_usable { element.of_unit_length(value) } else { element.neutral() });
            }
            Codec::Turn(real, steps) => {
                store_real(real, state, element.offset, f64::from(lanes[0]) * element.period / steps as f64);
            }
            Codec::Integer { min, max } => {
                let bits = lanes.iter().rev().fold(0i64, |bits, &lane| bits << 32 | i64::from(lane as u32));
                let value = match (min < 0, lanes.len()) {
                    (true, 1) => i128::from(lanes[0]),
                    (true, _) => i128::from(bits),
                    (false, _) => i128::from(bits as u64),
                };
                element.store_integer(state, value.clamp(min, max));
            }
            Codec::Bytes => {
                lanes
                    .iter()
                    .zip(state[element.bytes()].chunks_mut(4))
                    .for_each(|(&lane, bytes)| store_word(bytes, lane));
            }
            Codec::Reference => element.store_reference(state, Reference::from_lanes(lanes)),
            Codec::Unit(unit) => element.store(state, unit.dequantise(lanes)),
            _ => unreachable!("`dequantise_at` codes the common cases itself"),
        }
    }
}

//! Turning only the fields that have changed into lanes, and back. A wide state changes in few, and comparing is far
//! cheaper than converting.

use super::Schema;
use super::field::Scope;
use super::quantise::{Contents, Quantiser};
use crate::error::Result;
use wide::bytemuck::pod_read_unaligned;
use wide::{i8x16, i32x8};

/// States are compared this many bytes at a time, and lanes this many.
const STRETCH_BYTES: usize = 64;
const WINDOW_LANES: usize = 8;
/// Up to this many lanes, finding the changes costs about as much as it saves.
const MOST_NARROW_LANES: usize = 16;

/// `STRETCH_BYTES` of a state, or all of a shorter one.
#[derive(Debug)]
struct Stretch {
    start: u32,
    /// A bit for each byte of an element that is sent, other than strings and lists. The rest may be padding, which the game
    /// need never have set, or belong to the stretch before.
    sent: u64,
}

/// Which element each byte and each lane belongs to.
#[derive(Debug, Default)]
pub struct ChangeIndex {
    stretches: Vec<Stretch>,
    /// Indices into the quantiser's elements. Those of its strings and lists count on from the last.
    by_byte: Vec<u16>,
    by_lane: Vec<u16>,
}

impl ChangeIndex {
    /// It is empty for a state that is better converted whole.
    pub(super) fn new(size: usize, quantiser: &Quantiser) -> Self {
        let lanes = quantiser.lanes(Scope::Owner).len();
        if lanes <= MOST_NARROW_LANES {
            return Self::default();
        }
        let start_of = |stretch: usize| (stretch * STRETCH_BYTES).min(size.saturating_sub(STRETCH_BYTES)) as u32;
        let stretches = (0..size.div_ceil(STRETCH_BYTES)).map(|stretch| Stretch { start: start_of(stretch), sent: 0 });
        let mut index = Self { stretches: stretches.collect(), by_byte: vec![0; size], by_lane: vec![0; lanes] };
        for (number, coded) in (0..).zip(&quantiser.coded) {
            index.by_byte[coded.element.bytes()].fill(number);
            index.by_lane[coded.lanes()].fill(number);
            for byte in coded.element.bytes() {
                let stretch = &mut index.stretches[byte / STRETCH_BYTES];
                stretch.sent |= 1 << (byte as u32 - stretch.start);
            }
        }
        for (number, contents) in (quantiser.coded.len() as u16..).zip(&quantiser.contents) {
            index.by_lane[contents.lanes.clone()].fill(number);
        }
        index.stretches.retain(|stretch| stretch.sent != 0);
        index
    }
}

impl Stretch {
    /// A bit for each of its bytes that is sent, and differs between two states.
    #[inline(always)]
    fn changes(&self, before: &[u8], state: &[u8]) -> u64 {
        let bytes = self.start as usize..self.start as usize + STRETCH_BYTES;
        let equal = match (before.get(bytes.clone()), state.get(bytes)) {
            (Some(before), Some(state)) => equal_bytes(before, state),
            _ => before.iter().zip(state).rfold(0, |equal, (old, new)| equal << 1 | u64::from(old == new)),
        };
        self.sent & !equal
    }
}

/// A bit for each byte that is the same in two stretches.
#[inline(always)]
fn equal_bytes(a: &[u8], b: &[u8]) -> u64 {
    let vectors = |bytes: &[u8]| pod_read_unaligned::<[i8x16; STRETCH_BYTES / 16]>(bytes);
    let pairs = vectors(a).into_iter().zip(vectors(b));
    pairs.rfold(0, |equal, (a, b)| equal << 16 | u64::from(a.simd_eq(b).to_bitmask()))
}

/// A bit for each lane that differs.
#[inline(always)]
pub fn changed_lanes(a: &[i32; WINDOW_LANES], b: &[i32; WINDOW_LANES]) -> u8 {
    !i32x8::from_array(*a).simd_eq(i32x8::from_array(*b)).to_bitmask() as u8
}

impl Contents {
    /// It reads nothing that `before` is not using.
    fn is_unchanged(&self, before: &[u8], state: &[u8]) -> bool {
        let is_equal = |bytes: std::ops::Range<usize>| before[bytes.clone()] == state[bytes];
        let Some(items) = &self.items else { return is_equal(self.offset..self.offset + self.text(before).len() + 1) };
        if !is_equal(items.length_bytes()) {
            return false;
        }
        let used = self.offset..self.offset + self.items_in(items, before).len() * items.size;
        let Quantiser { coded, contents, .. } = &items.quantiser;
        if contents.is_empty() && items.spans.first().is_some_and(|span| span.len() == items.size) {
            return is_equal(used);
        }
        self.items_in(items, before).zip(self.items_in(items, state)).all(|(old, new)| {
            coded.iter().all(|coded| old[coded.element.bytes()] == new[coded.element.bytes()])
                && contents.iter().all(|contents| contents.is_unchanged(old, new))
        })
    }
}

impl Schema {
    /// Whether it pays to keep the last state, or the last lanes, for the two methods below.
    #[inline]
    pub fn is_wide(&self) -> bool {
        !self.changes.by_lane.is_empty()
    }

    /// As `check_and_quantise` for one wide state, where `lanes` hold those of the valid state `before`.
    pub fn check_and_quantise_changes(&self, id: u32, before: &[u8], state: &[u8], lanes: &mut [i32]) -> Result {
        if state.len() != self.size {
            return self.check_closely(id, state);
        }
        let (index, before, mut is_valid) = (&self.changes, &before[..self.size], !self.checker.has_unquantised());
        for stretch in &index.stretches {
            let mut changed = stretch.changes(before, state);
            while changed != 0 {
                let byte = stretch.start as usize + changed.trailing_zeros() as usize;
                let coded = &self.quantiser.coded[usize::from(index.by_byte[byte])];
                is_valid &= coded.quantise(state, lanes) || self.check_element("state", &coded.element, state).is_ok();
                changed &= u64::MAX.unbounded_shl(coded.element.bytes().end as u32 - stretch.start);
            }
        }
        for contents in self.quantiser.contents.iter().filter(|contents| !contents.is_unchanged(before, state)) {
            contents.quantise(state, lanes);
            is_valid = false;
        }
        if is_valid { Ok(()) } else { self.check_closely(id, state) }
    }

    /// As `Quantiser::dequantise` for a wide state that was written from the lanes `before`, which then become `lanes`.
    /// Both are padded to whole windows.
    pub fn dequantise_changes(&self, before: &mut [i32], lanes: &[i32], audience: Scope, state: &mut [u8]) {
        let by_lane = &self.changes.by_lane[..self.quantiser.lanes(audience).len()];
        let mut done = 0;
        for (window, (old, new)) in before.as_chunks_mut().0.iter_mut().zip(lanes.as_chunks().0).enumerate() {
            let mut changed = u32::from(changed_lanes(old, new));
            if changed != 0 {
                *old = *new;
            }
            while changed != 0 {
                let lane = window * WINDOW_LANES + changed.trailing_zeros() as usize;
                if let Some(&number) = by_lane.get(lane).filter(|_| lane >= done) {
                    done = self.quantiser.dequantise_one(number.into(), lanes, state);
                }
                changed &= changed - 1;
            }
        }
    }
}

impl Quantiser {
    /// Writes the element that a `ChangeIndex` has this number for, and gives the end of its lanes.
    #[inline(always)]
    fn dequantise_one(&self, number: usize, lanes: &[i32], state: &mut [u8]) -> usize {
        if let Some(coded) = self.coded.get(number) {
            coded.dequantise(lanes, state);
            return coded.lanes().end;
        }
        let contents = &self.contents[number - self.coded.len()];
        contents.dequantise(lanes, state);
        contents.lanes.end
    }
}

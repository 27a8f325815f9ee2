//! Finding which bytes or lanes of a wide state have changed, and which elements those belong to.

use super::field::Scope;
use super::quantise::Quantiser;
use wide::bytemuck::pod_read_unaligned;
use wide::{i8x16, i32x8};

/// States are compared this many bytes at a time, and lanes this many.
const STRETCH_BYTES: usize = 64;
pub const WINDOW_LANES: usize = 8;
/// Up to this many lanes, finding the changes costs about as much as it saves.
const MOST_NARROW_LANES: usize = 16;

/// `STRETCH_BYTES` of a state, or all of a shorter one.
#[derive(Debug)]
pub struct Stretch {
    pub start: u32,
    /// A bit for each byte of an element that is sent, other than strings and lists. The rest may be padding, which the game
    /// need never have set, or belong to the stretch before.
    sent: u64,
}

/// Which element each byte and each lane belongs to.
#[derive(Debug, Default)]
pub struct ChangeIndex {
    pub stretches: Vec<Stretch>,
    /// Indices into the quantiser's elements. Those of its strings and lists count on from the last.
    pub by_byte: Vec<u16>,
    pub by_lane: Vec<u16>,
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
    pub fn changes(&self, before: &[u8], state: &[u8]) -> u64 {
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
    let vector = |bytes: &[u8], start: usize| pod_read_unaligned::<i8x16>(&bytes[start..start + size_of::<i8x16>()]);
    let equal = |start: usize| u64::from(vector(a, start).simd_eq(vector(b, start)).to_bitmask()) << start;
    equal(0) | equal(16) | equal(32) | equal(48)
}

/// A bit for each lane that differs.
#[inline(always)]
pub fn changed_lanes(a: &[i32; WINDOW_LANES], b: &[i32; WINDOW_LANES]) -> u8 {
    !i32x8::from_array(*a).simd_eq(i32x8::from_array(*b)).to_bitmask() as u8
}

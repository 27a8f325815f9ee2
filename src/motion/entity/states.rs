//! An entity's states, and changing them all or not at all.

use crate::error::Result;
use crate::motion::slab::Slab;

/// Each simulation has its state before its last tick, and after it.
pub const SIMULATION: usize = 1;
pub const PREVIOUS: usize = 3;
pub const DISPLAY: usize = 4;
const LIVE: usize = 5;
/// A change works on a copy of the live states, with two spare ones.
const DRAFT: usize = LIVE + 2;
/// A state this small is drafted on the stack, which is quicker and leaves the entity smaller.
const SMALL: usize = 64;

/// The slots of a change. Each is padded past the end of the state, so that small ones copy in a few fixed moves.
pub struct Draft<'a> {
    pub simulation: [&'a mut [u8]; 2],
    pub previous: [&'a mut [u8]; 2],
    pub display: &'a mut [u8],
    pub spare: [&'a mut [u8]; 2],
}

/// A change to the states. It is a trait so that it can be inlined once for each small size.
pub trait Change {
    fn apply(self, draft: Draft) -> Result;
}

impl<F: FnOnce(Draft) -> Result> Change for F {
    fn apply(self, draft: Draft) -> Result {
        self(draft)
    }
}

#[repr(align(16))]
struct Aligned<const N: usize>([[u8; N]; DRAFT]);

pub struct States(Slab);

impl States {
    pub fn new(size: usize) -> Result<Self> {
        Slab::new(size, if size <= SMALL { LIVE } else { LIVE + DRAFT }).map(Self)
    }

    #[inline]
    pub fn size(&self) -> usize {
        self.0.size()
    }

    #[inline]
    pub fn get(&self, slot: usize) -> &[u8] {
        self.0.get(slot)
    }

    pub fn fill(&mut self, state: &[u8]) {
        (0..LIVE).for_each(|slot| self.0.get_mut(slot).copy_from_slice(state));
    }

    /// Keeps what `change` does only if it succeeds.
    #[inline]
    pub fn change(&mut self, change: impl Change) -> Result {
        let (stride, slots) = self.0.padded();
        match stride {
            16 => on_stack::<16>(slots, change),
            32 => on_stack::<32>(slots, change),
            48 => on_stack::<48>(slots, change),
            SMALL => on_stack::<SMALL>(slots, change),
            _ => {
                let (live, draft) = slots.split_at_mut(LIVE * stride);
                through(live, draft, stride, change)
            }
        }
    }
}

#[inline(never)]
fn on_stack<const STRIDE: usize>(live: &mut [u8], change: impl Change) -> Result {
    through(&mut live[..LIVE * STRIDE], Aligned([[0; STRIDE]; DRAFT]).0.as_flattened_mut(), STRIDE, change)
}

#[inline(always)]
fn through(live: &mut [u8], draft: &mut [u8], stride: usize, change: impl Change) -> Result {
    copy_live(live, draft, stride);
    let mut rest = &mut *draft;
    let mut next = || {
        let (slot, later) = std::mem::take(&mut rest).split_at_mut(stride);
        rest = later;
        slot
    };
    change.apply(Draft {
        simulation: [next(), next()],
        previous: [next(), next()],
        display: next(),
        spare: [next(), next()],
    })?;
    copy_live(draft, live, stride);
    Ok(())
}

/// Slot by slot, since one longer copy would be a call.
#[inline(always)]
fn copy_live(from: &[u8], to: &mut [u8], stride: usize) {
    for slot in 0..LIVE {
        to[slot * stride..][..stride].copy_from_slice(&from[slot * stride..][..stride]);
    }
}

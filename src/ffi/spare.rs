//! A static block, for the allocations that the system has refused and that would otherwise abort the process.

use crate::memory::{SPARE_BYTES, SPARE_IN_USE};
use std::alloc::{GlobalAlloc, Layout};
use std::cell::UnsafeCell;
use std::mem::MaybeUninit;
use std::ptr::null_mut;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

/// Each allocation is a row of pieces, and is aligned as they are.
const PIECE_BYTES: usize = 128;
const PIECES: usize = SPARE_BYTES / PIECE_BYTES;

#[repr(C, align(128))]
pub struct Spare {
    bytes: UnsafeCell<MaybeUninit<[u8; SPARE_BYTES]>>,
    is_taken: [AtomicBool; PIECES],
}

// SAFETY: a piece's bytes are used only by the thread that has taken it, or by one that it has passed them to.
unsafe impl Sync for Spare {}

/// Its pages take no memory until they are used.
pub static SPARE: Spare =
    Spare { bytes: UnsafeCell::new(MaybeUninit::uninit()), is_taken: [const { AtomicBool::new(false) }; PIECES] };

impl Spare {
    #[inline]
    fn offset_of(&self, block: *mut u8) -> usize {
        block.addr().wrapping_sub(self.bytes.get().addr())
    }

    #[inline]
    pub fn holds(&self, block: *mut u8) -> bool {
        self.offset_of(block) < SPARE_BYTES
    }

    fn release(&self, first: usize, count: usize) {
        self.is_taken[first..][..count].iter().for_each(|piece| piece.store(false, Release));
    }
}

// SAFETY: a block is a row of pieces that one call has taken, and no other has until they are released.
unsafe impl GlobalAlloc for Spare {
    /// It takes the first row that is free. No lock is held, so no thread ever waits.
    #[cold]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        let (count, mut first) = (layout.size().div_ceil(PIECE_BYTES), 0);
        while first + count <= PIECES && layout.align() <= PIECE_BYTES {
            let Some(taken) = self.is_taken[first..][..count].iter().position(|piece| piece.swap(true, Acquire)) else {
                SPARE_IN_USE.fetch_add(count * PIECE_BYTES, Relaxed);
                return self.bytes.get().cast::<u8>().wrapping_add(first * PIECE_BYTES);
            };
            self.release(first, taken);
            first += taken + 1;
        }
        null_mut()
    }

    #[cold]
    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        let count = layout.size().div_ceil(PIECE_BYTES);
        self.release(self.offset_of(block) / PIECE_BYTES, count);
        SPARE_IN_USE.fetch_sub(count * PIECE_BYTES, Relaxed);
    }
}

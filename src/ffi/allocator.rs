//! Rust's global allocator, which is the system's unless the host gives its own first. Behind either is the spare block.

use super::guard::refuse;
use super::spare::SPARE;
use super::status::*;
use crate::memory;
use libc::c_void;
use once_cell::race::OnceRef;
use std::alloc::{GlobalAlloc, Layout, System};
use std::sync::OnceLock;

/// Returns a block of `size` bytes at a multiple of `alignment`, or null if there is no memory. `size` is never 0, and
/// need not be a multiple of `alignment`, which is a power of two from 1 to 64.
pub type nr_allocate_fn = Option<unsafe extern "C" fn(size: usize, alignment: usize, user: *mut c_void) -> *mut c_void>;

/// Takes back a block, with the size and the alignment that it was asked for with. `block` is never null.
pub type nr_free_fn =
    Option<unsafe extern "C" fn(block: *mut c_void, size: usize, alignment: usize, user: *mut c_void)>;

/// Has the library take its memory from the game, for as long as it is loaded. Call it once, before any other function
/// but `nr_check_abi`. Gives `NR_ERROR_INVALID_STATE` if an allocator is set, or the library has already allocated.
///
/// Both functions and `user` are kept. They are called on each thread that calls the library, perhaps on several at
/// once, and must not call the library, throw or jump out. See docs/platforms.md.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nr_set_allocator(allocate: nr_allocate_fn, free: nr_free_fn, user: *mut c_void) -> i32 {
    // An ordinary error would allocate its message, and so make it too late to try again.
    if !cfg!(feature = "allocator") {
        return refuse(NR_ERROR_UNSUPPORTED, "the library was built without the feature `allocator`");
    }
    let Some(allocate) = allocate else { return refuse(NR_ERROR_INVALID_ARGUMENT, "allocate is null") };
    let Some(free) = free else { return refuse(NR_ERROR_INVALID_ARGUMENT, "free is null") };

    let mut is_first = false;
    let offered = FIRST_OFFER.get_or_init(|| {
        is_first = true;
        Source::Host(Host { allocate, free, user })
    });
    match SOURCE.get_or_init(|| offered) {
        Source::Host(_) if is_first => NR_OK,
        Source::Host(_) => refuse(NR_ERROR_INVALID_STATE, "an allocator is already set, and cannot be replaced"),
        Source::System => refuse(
            NR_ERROR_INVALID_STATE,
            "it is too late to set an allocator: an earlier call has already taken memory from the system's",
        ),
    }
}

enum Source {
    System,
    Host(Host),
}

struct Host {
    allocate: unsafe extern "C" fn(usize, usize, *mut c_void) -> *mut c_void,
    free: unsafe extern "C" fn(*mut c_void, usize, usize, *mut c_void),
    user: *mut c_void,
}

// SAFETY: the caller of `nr_set_allocator` promises that any thread may use these.
unsafe impl Send for Host {}
// SAFETY: as for `Send`.
unsafe impl Sync for Host {}

/// The first allocation or the first offer decides this for good, in one atomic step. So no block goes back to an
/// allocator that it did not come from, and no allocation waits.
static SOURCE: OnceRef<Source> = OnceRef::new();
static FIRST_OFFER: OnceLock<Source> = OnceLock::new();

#[inline]
fn source() -> &'static Source {
    SOURCE.get_or_init(|| &Source::System)
}

/// Gives what a source gave, or else tries the spare block, unless the caller can do without.
#[inline]
fn or_spare(block: *mut u8, from_spare: impl FnOnce() -> *mut u8) -> *mut u8 {
    if !block.is_null() || memory::takes_refusal() {
        return block;
    }
    memory::note_shortage();
    from_spare()
}

struct Allocator;

#[cfg_attr(feature = "allocator", global_allocator)]
#[cfg_attr(not(feature = "allocator"), expect(dead_code))]
static ALLOCATOR: Allocator = Allocator;

impl Allocator {
    /// As `realloc`, into a new block from `target`.
    #[cold]
    unsafe fn relocate(&self, block: *mut u8, layout: Layout, new_size: usize, target: &impl GlobalAlloc) -> *mut u8 {
        // SAFETY: the contract of `realloc`, and the two blocks are apart.
        unsafe {
            let moved = target.alloc(Layout::from_size_align_unchecked(new_size, layout.align()));
            if !moved.is_null() {
                moved.copy_from_nonoverlapping(block, layout.size().min(new_size));
                self.dealloc(block, layout);
            }
            moved
        }
    }
}

// SAFETY: each block goes back to where it came from: the spare block, or the one source. Both keep the trait's contract.
unsafe impl GlobalAlloc for Allocator {
    // Inlining the choice at each of the library's many allocations and frees would only make it larger.
    #[inline(never)]
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller's contract.
        unsafe {
            let block = match source() {
                Source::System => System.alloc(layout),
                Source::Host(host) => host.alloc(layout),
            };
            or_spare(block, || SPARE.alloc(layout))
        }
    }

    #[inline(never)]
    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the caller's contract.
        unsafe {
            let block = match source() {
                Source::System => System.alloc_zeroed(layout),
                Source::Host(host) => host.alloc_zeroed(layout),
            };
            or_spare(block, || SPARE.alloc_zeroed(layout))
        }
    }

    #[inline(never)]
    unsafe fn realloc(&self, block: *mut u8, layout: Layout, new_size: usize) -> *mut u8 {
        // SAFETY: the caller's contract.
        unsafe {
            let resized = match source() {
                _ if SPARE.holds(block) => return self.relocate(block, layout, new_size, self),
                Source::System => System.realloc(block, layout, new_size),
                Source::Host(host) => host.realloc(block, layout, new_size),
            };
            or_spare(resized, || self.relocate(block, layout, new_size, &SPARE))
        }
    }

    #[inline(never)]
    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        // SAFETY: the caller's contract.
        unsafe {
            match source() {
                _ if SPARE.holds(block) => SPARE.dealloc(block, layout),
                Source::System => System.dealloc(block, layout),
                Source::Host(host) => host.dealloc(block, layout),
            }
        }
    }
}

// SAFETY: the host's functions do what the header asks of them. The trait builds zeroing and growing from these two.
unsafe impl GlobalAlloc for Host {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: the contract of `nr_set_allocator`.
        unsafe { (self.allocate)(layout.size(), layout.align(), self.user) }.cast()
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        // SAFETY: the contract of `nr_set_allocator`.
        unsafe { (self.free)(block.cast(), layout.size(), layout.align(), self.user) }
    }
}

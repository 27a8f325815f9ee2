//! What happens when the system refuses memory.
//!
//! A collection that can be large grows through `Grow`, which reports a refusal. Any other allocation would abort the
//! process, so the allocator serves it from a spare block, and marks the thread as short. Work that is done in `attempt`
//! hears of that, and its caller then frees whatever the work was for.

use std::cell::Cell;
use std::collections::{HashMap, HashSet, TryReserveError, VecDeque};
use std::hash::{BuildHasher, Hash};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

pub const SPARE_BYTES: usize = 1 << 20;
const LARGE_BYTES: usize = 1 << 13;
/// A buffer that is used again may be this many times too large, or of any size up to `SMALL_BYTES`.
const MOST_SLACK: usize = 4;
const SMALL_BYTES: usize = 512;
/// The system is taken to have memory again if it gives this much.
const PROBE_BYTES: usize = 4096;

pub static SPARE_IN_USE: AtomicUsize = AtomicUsize::new(0);

thread_local! {
    static TAKES_REFUSAL: Cell<bool> = const { Cell::new(false) };
    static IS_SHORT: Cell<bool> = const { Cell::new(false) };
}

/// Runs a `try_reserve`, which the spare block is not to be spent on, and says whether it got its memory.
#[cold]
pub fn ask(reserve: impl FnOnce() -> Result<(), TryReserveError>) -> bool {
    TAKES_REFUSAL.set(true);
    let is_granted = reserve().is_ok();
    TAKES_REFUSAL.set(false);
    is_granted
}

/// Whether the allocation that this thread is making is one that may fail.
pub fn takes_refusal() -> bool {
    TAKES_REFUSAL.get()
}

/// Gives what `work` does, and whether it ran short of memory.
#[inline]
pub fn attempt<T>(work: impl FnOnce() -> T) -> (T, bool) {
    IS_SHORT.set(false);
    (work(), IS_SHORT.get())
}

#[cold]
pub fn note_shortage() {
    IS_SHORT.set(true);
}

/// Whether the present attempt has run short. A loop that allocates must then stop, since the spare block is small.
#[inline]
pub fn is_short() -> bool {
    IS_SHORT.get()
}

/// Whether the system would now give this many bytes. It is asked before work that cannot report a refusal.
pub fn has_room(bytes: usize) -> bool {
    std::hint::black_box(&mut Vec::<u8>::new()).grow(bytes)
}

/// Whether small things may be allocated that will be kept. They must not fill the spare block, which attempts need.
#[inline]
pub fn has_headroom() -> bool {
    SPARE_IN_USE.load(Relaxed) < SPARE_BYTES / 8 || has_room(PROBE_BYTES)
}

pub trait Grow {
    /// The length and the capacity.
    fn fill(&self) -> (usize, usize);

    fn try_grow(&mut self, more: usize) -> Result<(), TryReserveError>;

    /// Makes room for `more` items, and says whether the system gave it.
    #[inline]
    #[must_use]
    fn grow(&mut self, more: usize) -> bool {
        let (len, capacity) = self.fill();
        more <= capacity - len || ask(|| self.try_grow(more))
    }

    /// The same, for so many in all.
    #[inline]
    #[must_use]
    fn grow_to(&mut self, len: usize) -> bool {
        self.grow(len.saturating_sub(self.fill().0))
    }

    /// As `grow`, within an attempt, which a refusal ends.
    #[inline]
    #[must_use]
    fn need(&mut self, more: usize) -> bool {
        let is_granted = self.grow(more);
        if !is_granted {
            note_shortage();
        }
        is_granted
    }
}

/// How many more items to make room for, if `more` are needed. A large list grows by an eighth, since the room that it
/// never uses would otherwise be much of a large server's memory.
fn growth<T>((len, capacity): (usize, usize), more: usize) -> usize {
    let step = if capacity * size_of::<T>() < LARGE_BYTES { capacity.max(4) } else { capacity / 8 };
    more.max(capacity + step - len)
}

/// Frees a buffer that is to hold `len` items for a new entity, if it is sized for a far larger one. Otherwise each slot
/// would come to keep the room of the largest type that had ever passed through it.
pub fn drop_if_oversized<T>(buffer: &mut Vec<T>, len: usize) {
    if buffer.capacity() > MOST_SLACK * len && buffer.capacity() * size_of::<T>() > SMALL_BYTES {
        *buffer = Vec::new();
    }
}

macro_rules! grows {
    ($([$($generics:tt)*] $collection:ty: |$items:ident, $more:ident| $reserve:expr;)*) => {$(
        impl<$($generics)*> Grow for $collection {
            #[inline]
            fn fill(&self) -> (usize, usize) {
                (self.len(), self.capacity())
            }

            fn try_grow(&mut self, $more: usize) -> Result<(), TryReserveError> {
                let $items = self;
                $reserve
            }
        }
    )*};
}

grows! {
    [T] Vec<T>: |items, more| items.try_reserve_exact(growth::<T>(items.fill(), more));
    [T] VecDeque<T>: |items, more| items.try_reserve_exact(growth::<T>(items.fill(), more));
    [T: Eq + Hash, S: BuildHasher] HashSet<T, S>: |items, more| items.try_reserve(more);
    [K: Eq + Hash, V, S: BuildHasher] HashMap<K, V, S>: |items, more| items.try_reserve(more);
}

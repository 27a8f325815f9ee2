//! A small state as a row of 32-bit words, so that its floats are checked and mixed with no branch.

use std::ops::Range;

const MOST_WORDS: usize = 16;

/// A value for each word of a small state.
pub type PerWord<T> = [T; MOST_WORDS];

/// Gives each word of `runs` its run's value, and the rest `other`. `None` if a run is not of whole words in a small state.
pub fn per_word<T: Copy>(runs: impl Iterator<Item = (Range<usize>, T)>, other: T) -> Option<PerWord<T>> {
    let mut values = [other; MOST_WORDS];
    for (bytes, value) in runs {
        values.get_mut(bytes.start / 4..bytes.end / 4).filter(|_| bytes.start.is_multiple_of(4))?.fill(value);
    }
    Some(values)
}

/// The words of a state, four at a time. Its length is a multiple of 16 bytes.
#[inline(always)]
pub fn quads(state: &[u8]) -> impl Iterator<Item = [u32; 4]> {
    let quad = |bytes: &[u8; 16]| std::array::from_fn(|word| u32::from_ne_bytes(bytes.as_chunks().0[word]));
    state.as_chunks().0.iter().map(quad)
}

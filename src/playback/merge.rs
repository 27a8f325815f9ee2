//! Bringing together the words of tracks whose samples are in different buckets.

use super::floats::{COLUMNS, Floats, Word, equal_to};
use super::store::Store;

/// The bucket of the first column in a mask.
#[inline(always)]
pub fn first_of(buckets: [u8; COLUMNS], columns: u8) -> u8 {
    buckets[columns.trailing_zeros() as usize % COLUMNS]
}

/// Copies the columns in a mask.
#[inline(always)]
pub fn blend<F: Floats>(into: &mut [Word], from: &[Word], columns: u8) {
    let mut chosen = Word::default();
    for (column, chosen) in chosen.0.iter_mut().enumerate() {
        *chosen = if u32::from(columns) & 1 << column != 0 { 1f32.to_bits() } else { 0 };
    }
    for (into, from) in into.iter_mut().zip(from) {
        *into = F::load(&chosen).above(F::splat(0.0), F::load(from), F::load(into)).store();
    }
}

/// Copies each wanted column of a block from its own bucket.
#[inline(always)]
pub fn merge<F: Floats>(store: &Store, block: usize, buckets: [u8; COLUMNS], wanted: u8, merged: &mut [Word]) {
    let first = first_of(buckets, wanted);
    merged.copy_from_slice(store.words(block, first));
    let mut left = wanted & !equal_to(buckets, first);
    while left != 0 {
        let bucket = first_of(buckets, left);
        let same = equal_to(buckets, bucket);
        blend::<F>(merged, store.words(block, bucket), same);
        left &= !same;
    }
}

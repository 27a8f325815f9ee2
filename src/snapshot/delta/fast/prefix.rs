//! Coding how far a lane is from its prediction: a prefix code for the size of the miss, chosen by the size of an
//! earlier one, and then the miss's other bits plainly.
//!
//! A miss is folded to 0, 1, 2, 3, 4... for 0, -1, 1, -2, 2... Its size is the position of the leading one of that
//! number plus one.

use crate::snapshot::delta::layout::MAX_EXTRA_BITS;

const SIZES: usize = 33;
/// Contexts after those that are an earlier size: for a lane with no earlier miss, and for one that should have none.
pub const NO_HISTORY: u8 = SIZES as u8;
pub const CALM: u8 = NO_HISTORY + 1;
/// The tables have room for this many contexts and sizes, so that a mask stands in for a bounds check.
const ROOM: usize = 64;

/// A code is at most this long. The last of that length is an escape, which the size follows.
const CODE_BITS: u32 = 8;
const ESCAPED_SIZE_BITS: u32 = 6;
const _: () = assert!((CODE_BITS + ESCAPED_SIZE_BITS) as usize == MAX_EXTRA_BITS);

/// The code lengths of a context's likeliest sizes, likeliest first.
const LENGTHS: [u32; 10] = [2, 2, 3, 3, 3, 4, 5, 6, 7, 8];
const CALM_LENGTHS: [u32; 10] = [1, 3, 3, 4, 4, 4, 5, 6, 7, 8];
/// Those sizes, from the earlier one. A miss shrinks more often than it grows, since its cause has since been seen.
const LIKELY_CHANGES: [i32; 15] = [0, -1, 1, -2, -3, 2, -4, -5, 3, -6, 4, 5, 6, 7, 8];
/// What is taken as the earlier size when there is none.
const USUAL_SIZE: i32 = 6;

/// The next `CODE_BITS` of a reader have this many values.
const PREFIXES: usize = 1 << CODE_BITS;
/// The length of an escape that has not been looked into: more than any reader has at hand.
const ESCAPE: u8 = u8::MAX;

/// Columns, so that one index finds all that is known of a code. A total is a code's length with the plain bits.
struct Tables {
    /// By context and size. A bias turns a folded miss plus one, shifted past the code, into the bits to write: it
    /// adds the code and drops the leading one.
    biases: [i64; ROOM * ROOM],
    lengths: [u8; ROOM * ROOM],
    totals: [u8; ROOM * ROOM],
    /// By context and prefix.
    prefix_sizes: [u8; ROOM * PREFIXES],
    prefix_lengths: [u8; ROOM * PREFIXES],
    prefix_totals: [u8; ROOM * PREFIXES],
    /// By size: the mask of the plain bits, which is also the least folded miss of that size.
    masks: [u32; 1 << u8::BITS],
}

static TABLES: Tables = {
    let mut tables = Tables {
        biases: [0; _],
        lengths: [0; _],
        totals: [0; _],
        prefix_sizes: [0; _],
        prefix_lengths: [0; _],
        prefix_totals: [ESCAPE; _],
        masks: [0; _],
    };
    let (mut context, mut size) = (0, 0);
    while context <= CALM {
        tables.fill(context);
        context += 1;
    }
    while size < SIZES {
        tables.masks[size] = ((1u64 << size) - 1) as u32;
        size += 1;
    }
    tables
};

impl Tables {
    const fn set_code(&mut self, context: u8, size: usize, bits: u32, length: u32) {
        let (index, total) = (context as usize * ROOM + size, length as usize + size);
        self.biases[index] = bits as i64 - (1 << total);
        (self.lengths[index], self.totals[index]) = (length as u8, total as u8);
    }

    /// Deals out canonical codes, first bit first.
    const fn fill(&mut self, context: u8) {
        let mut size = 0;
        while size < SIZES {
            self.set_code(context, size, ((size as u32 + 1) << CODE_BITS) - 1, CODE_BITS + ESCAPED_SIZE_BITS);
            size += 1;
        }
        let (earlier, lengths) = match context {
            CALM => (0, CALM_LENGTHS),
            NO_HISTORY => (USUAL_SIZE, LENGTHS),
            earlier => (earlier as i32, LENGTHS),
        };
        let (mut change, mut rank, mut next) = (0, 0, 0u8);
        while change < LIKELY_CHANGES.len() && rank < lengths.len() {
            let (size, length) = ((earlier + LIKELY_CHANGES[change]) as usize, lengths[rank]);
            change += 1;
            if size < SIZES {
                let mut prefix = next.reverse_bits() as usize;
                self.set_code(context, size, prefix as u32, length);
                while prefix < PREFIXES {
                    let index = context as usize * PREFIXES + prefix;
                    (self.prefix_sizes[index], self.prefix_lengths[index]) = (size as u8, length as u8);
                    self.prefix_totals[index] = size as u8 + length as u8;
                    prefix += 1 << length;
                }
                (rank, next) = (rank + 1, next + (1 << (CODE_BITS - length)));
            }
        }
    }
}

/// A folded miss as it is written, with its size and its length in bits.
#[inline(always)]
pub fn encode(context: u8, folded: u32) -> (u64, u8, u8) {
    let number = u64::from(folded) + 1;
    let index = usize::from(context) % ROOM * ROOM + number.ilog2() as usize;
    let bits = number.wrapping_shl(TABLES.lengths[index].into()).wrapping_add_signed(TABLES.biases[index]);
    (bits, number.ilog2() as u8, TABLES.totals[index])
}

/// The folded miss that `bits` start with, with its size and its length. An escape gives an impossible length.
#[inline(always)]
pub fn decode(context: u8, bits: u64) -> (u32, u8, u32) {
    let index = usize::from(context) % ROOM * PREFIXES + bits as usize % PREFIXES;
    let size = TABLES.prefix_sizes[index];
    (plain_bits(bits, TABLES.prefix_lengths[index], size), size, TABLES.prefix_totals[index].into())
}

/// As `decode`, escapes included. Any bits give some miss.
#[cold]
pub fn decode_any(context: u8, bits: u64) -> (u32, u8, u32) {
    let (size, length) =
        (((bits >> CODE_BITS) as u8 % (1 << ESCAPED_SIZE_BITS)).min(SIZES as u8 - 1), MAX_EXTRA_BITS as u8);
    let decoded = decode(context, bits);
    if decoded.2 == ESCAPE.into() { (plain_bits(bits, length, size), size, (size + length).into()) } else { decoded }
}

/// The folded miss of this size that follows a code of this length.
#[inline(always)]
fn plain_bits(bits: u64, length: u8, size: u8) -> u32 {
    let mask = TABLES.masks[usize::from(size)];
    (bits.wrapping_shr(length.into()) as u32 & mask).wrapping_add(mask)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn misses_of_every_size_survive_every_context_whatever_follows() {
        let edges =
            (0..32).flat_map(|shift| [i32::MIN >> shift, i32::MAX >> shift, (i32::MAX >> shift).wrapping_add(1)]);
        for (context, miss) in (0..=CALM).flat_map(|context| edges.clone().map(move |miss| (context, miss))) {
            let (bits, size, length) = encode(context, miss as u32);
            assert_eq!(bits >> length, 0);
            assert_eq!(decode_any(context, bits), (miss as u32, size, length.into()));
            assert_eq!(decode_any(context, bits | u64::MAX << length), (miss as u32, size, length.into()));
        }
    }
}

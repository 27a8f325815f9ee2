//! Coding how far a lane is from its prediction: a prefix code for the size of the miss, chosen by the size of an
//! earlier one, and then the miss's other bits plainly.
//!
//! A miss is folded to 1, 2, 3, 4, 5... for 0, -1, 1, -2, 2... Its size is the position of that number's leading one.

use super::bits::zigzag;

const SIZES: usize = 33;
/// Contexts after those that are an earlier size: for a lane with no earlier miss, and for one that should have none.
pub const NO_HISTORY: u8 = SIZES as u8;
pub const CALM: u8 = NO_HISTORY + 1;
const CONTEXTS: usize = CALM as usize + 1;

/// A code is at most this long. The last of that length is an escape, which the size follows.
const CODE_BITS: u32 = 8;
const ESCAPED_SIZE_BITS: u32 = 6;
/// The most that a miss takes beyond its size.
pub const MAX_EXTRA_BITS: usize = (CODE_BITS + ESCAPED_SIZE_BITS) as usize;

/// The code lengths of a context's likeliest sizes, likeliest first.
const LENGTHS: [u32; 10] = [2, 2, 3, 3, 3, 4, 5, 6, 7, 8];
const CALM_LENGTHS: [u32; 10] = [1, 3, 3, 4, 4, 4, 5, 6, 7, 8];
/// Those sizes, from the earlier one. A miss shrinks more often than it grows, since its cause has since been seen.
const LIKELY_CHANGES: [i32; 15] = [0, -1, 1, -2, -3, 2, -4, -5, 3, -6, 4, 5, 6, 7, 8];
/// What is taken as the earlier size when there is none.
const USUAL_SIZE: i32 = 6;

#[derive(Clone, Copy)]
struct Code {
    /// Turns a folded miss, shifted past the code, into the bits to write: it adds the code and drops the leading one.
    bias: i64,
    length: u8,
    /// With the plain bits.
    total: u8,
}

/// The size and the code length that the next `CODE_BITS` stand for. An escape has the length 0.
#[derive(Clone, Copy)]
struct Entry {
    size: u8,
    length: u8,
}

struct Tables {
    codes: [[Code; SIZES]; CONTEXTS],
    entries: [[Entry; 1 << CODE_BITS]; CONTEXTS],
}

static TABLES: Tables = {
    let (code, escape) = (Code { bias: 0, length: 0, total: 0 }, Entry { size: 0, length: 0 });
    let mut tables = Tables { codes: [[code; SIZES]; CONTEXTS], entries: [[escape; 1 << CODE_BITS]; CONTEXTS] };
    let mut context = 0;
    while context < CONTEXTS {
        fill(context as u8, &mut tables.codes[context], &mut tables.entries[context]);
        context += 1;
    }
    tables
};

const fn code(bits: u32, length: u32, size: usize) -> Code {
    Code {
        bias: bits as i64 - (1 << (length as usize + size)),
        length: length as u8,
        total: (length as usize + size) as u8,
    }
}

/// Deals out canonical codes, first bit first.
const fn fill(context: u8, codes: &mut [Code; SIZES], entries: &mut [Entry; 1 << CODE_BITS]) {
    let mut size = 0;
    while size < SIZES {
        codes[size] = code(((size as u32 + 1) << CODE_BITS) - 1, CODE_BITS + ESCAPED_SIZE_BITS, size);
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
            let mut index = next.reverse_bits() as usize;
            codes[size] = code(index as u32, length, size);
            while index < entries.len() {
                entries[index] = Entry { size: size as u8, length: length as u8 };
                index += 1 << length;
            }
            (rank, next) = (rank + 1, next + (1 << (CODE_BITS - length)));
        }
    }
}

/// A miss as it is written, with its size and its length in bits.
#[inline]
pub fn encode(context: u8, miss: i32) -> (u64, u8, u8) {
    let folded = u64::from(zigzag(miss)) + 1;
    let size = folded.ilog2();
    let code = TABLES.codes[usize::from(context)][size as usize];
    ((folded << code.length).wrapping_add_signed(code.bias), size as u8, code.total)
}

/// The miss that `bits` start with, with its size and its length. Any bits give some miss.
#[inline]
pub fn decode(context: u8, bits: u64) -> (i32, u8, u8) {
    let mut entry = TABLES.entries[usize::from(context)][usize::from(bits as u8)];
    if entry.length == 0 {
        entry = escaped(bits);
    }
    let leading = 1 << entry.size;
    let unfolded = ((bits >> entry.length & (leading - 1)) + leading - 1) as u32;
    (super::bits::unzigzag(unfolded), entry.size, entry.length + entry.size)
}

#[cold]
fn escaped(bits: u64) -> Entry {
    let size = (bits >> CODE_BITS) as u8 & ((1 << ESCAPED_SIZE_BITS) - 1);
    Entry { size: size.min(SIZES as u8 - 1), length: MAX_EXTRA_BITS as u8 }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn misses_of_every_size_survive_every_context_whatever_follows() {
        let edges =
            (0..32).flat_map(|shift| [i32::MIN >> shift, i32::MAX >> shift, (i32::MAX >> shift).wrapping_add(1)]);
        for (context, miss) in (0..=CALM).flat_map(|context| edges.clone().map(move |miss| (context, miss))) {
            let (bits, size, length) = encode(context, miss);
            assert_eq!(bits >> length, 0);
            assert_eq!(decode(context, bits), (miss, size, length));
            assert_eq!(decode(context, bits | u64::MAX << length), (miss, size, length));
        }
    }
}

//! Coding how far a lane is from its prediction: a prefix code for the size of the miss, chosen by the size of an
//! earlier one, and then the miss's other bits plainly.
//!
//! A miss is folded to 0, 1, 2, 3, 4... for 0, -1, 1, -2, 2... Its size is the position of the leading one of that
//! number plus one.

const SIZES: usize = 33;
/// Contexts after those that are an earlier size: for a lane with no earlier miss, and for one that should have none.
pub const NO_HISTORY: u8 = SIZES as u8;
pub const CALM: u8 = NO_HISTORY + 1;
/// The tables have room for this many contexts and sizes, so that a mask stands in for a bounds check.
const ROOM: usize = 64;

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
    /// Turns a folded miss plus one, shifted past the code, into the bits to write: it adds the code and drops the leading one.
    bias: i64,
    length: u8,
    /// With the plain bits.
    total: u8,
}

/// The size and the code length that the next `CODE_BITS` stand for. For an escape, `total` is more than any
/// reader has at hand.
#[derive(Clone, Copy)]
#[repr(align(4))]
struct Entry {
    size: u8,
    length: u8,
    total: u8,
}

struct Tables {
    codes: [[Code; ROOM]; ROOM],
    entries: [[Entry; 1 << CODE_BITS]; ROOM],
}

static TABLES: Tables = {
    let (code, escape) = (Code { bias: 0, length: 0, total: 0 }, Entry { size: 0, length: 0, total: u8::MAX });
    let mut tables = Tables { codes: [[code; ROOM]; ROOM], entries: [[escape; 1 << CODE_BITS]; ROOM] };
    let mut context = 0;
    while context <= CALM as usize {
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
const fn fill(context: u8, codes: &mut [Code; ROOM], entries: &mut [Entry; 1 << CODE_BITS]) {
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
                entries[index] = Entry { size: size as u8, length: length as u8, total: codes[size].total };
                index += 1 << length;
            }
            (rank, next) = (rank + 1, next + (1 << (CODE_BITS - length)));
        }
    }
}

/// A folded miss as it is written, with its size and its length in bits.
#[inline(always)]
pub fn encode(context: u8, folded: u32) -> (u64, u8, u8) {
    let number = u64::from(folded) + 1;
    let code = TABLES.codes[usize::from(context) % ROOM][number.ilog2() as usize];
    ((number << (code.length % 64)).wrapping_add_signed(code.bias), number.ilog2() as u8, code.total)
}

/// The folded miss that `bits` start with, with its size and its length. An escape gives an impossible length.
#[inline(always)]
pub fn decode(context: u8, bits: u64) -> (u32, u8, u32) {
    TABLES.entries[usize::from(context) % ROOM][usize::from(bits as u8)].decode(bits)
}

/// As `decode`, escapes included. Any bits give some miss.
#[cold]
pub fn decode_any(context: u8, bits: u64) -> (u32, u8, u32) {
    let (size, length) =
        (((bits >> CODE_BITS) as u8 % (1 << ESCAPED_SIZE_BITS)).min(SIZES as u8 - 1), MAX_EXTRA_BITS as u8);
    let decoded = decode(context, bits);
    if decoded.2 == u8::MAX.into() { Entry { size, length, total: size + length }.decode(bits) } else { decoded }
}

impl Entry {
    #[inline(always)]
    fn decode(&self, bits: u64) -> (u32, u8, u32) {
        let mask = !(u64::MAX << (self.size % 64));
        (((bits >> (self.length % 64) & mask) + mask) as u32, self.size, self.total.into())
    }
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

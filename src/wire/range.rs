//! A range coder, which can spend less than a bit on a symbol. Each symbol owns a share of `WHOLE`, and narrows an
//! interval by that share. The bytes are those of a fraction that lies in the last interval, and a reader takes any
//! bytes past their end as zeros.
//!
//! The interval is doubled whenever its width falls below half of 2³², so both ends can count the bits of each symbol.

use wide::bytemuck::{cast_slice, cast_slice_mut};

pub const SHARE_BITS: u32 = 15;
pub const WHOLE: u32 = 1 << SHARE_BITS;
/// The most that the last flag and the end of the fraction add to `RangeWriter::position`, in whole bytes.
pub const ENDING_BITS: usize = 16;

/// Bits leave a writer, and enter a reader, this many at a time.
const WORD_BITS: u32 = 16;
/// A flag's share moves this many halvings of the way towards what it saw, and stays this far from certainty.
const LEARNING_SHIFT: u32 = 3;
const LEAST_FLAG_SHARE: u32 = WHOLE / 64;

/// The share of a flag that is clear, which is the lower one. So flags that are all clear take no bytes.
#[derive(Clone, Copy)]
struct FlagOdds(u32);

impl FlagOdds {
    const EVEN: Self = Self(WHOLE / 2);

    /// Gives the start and the size of the flag's share.
    #[inline(always)]
    fn learn(&mut self, flag: bool) -> (u32, u32) {
        let clear = self.0;
        if flag {
            self.0 -= (clear - LEAST_FLAG_SHARE) >> LEARNING_SHIFT;
            (clear, WHOLE - clear)
        } else {
            self.0 += (WHOLE - LEAST_FLAG_SHARE - clear) >> LEARNING_SHIFT;
            (0, clear)
        }
    }
}

/// Where a writer has come to.
#[derive(Clone, Copy)]
pub struct Mark {
    /// The interval's start, in 32 bits and the `held` that have been shifted out of them since the last word.
    low: u64,
    width: u32,
    held: u32,
    words: u32,
    odds: FlagOdds,
}

impl Mark {
    const START: Self = Self { low: 0, width: u32::MAX, held: 0, words: 0, odds: FlagOdds::EVEN };

    #[inline(always)]
    pub fn position(&self) -> usize {
        (WORD_BITS * self.words + self.held) as usize
    }
}

/// It borrows its room, so that a hot loop can work on a copy that stays in registers.
pub struct RangeWriter<'a> {
    at: Mark,
    /// A carry stays above its word until the end, so that going back to a mark need undo nothing.
    words: &'a mut Vec<u32>,
}

impl<'a> RangeWriter<'a> {
    pub fn new(words: &'a mut Vec<u32>) -> Self {
        Self { at: Mark::START, words }
    }

    /// The words that are enough for this many symbols, and then for a flag and the end.
    #[inline(always)]
    pub fn room_for(symbols: usize) -> usize {
        symbols + 2
    }

    /// Makes room for this many more symbols.
    #[inline(always)]
    pub fn reserve(&mut self, symbols: usize) {
        let words = self.at.words as usize + Self::room_for(symbols);
        if words > self.words.len() {
            grow(self.words, words);
        }
    }

    #[inline(always)]
    pub fn mark(&self) -> Mark {
        self.at
    }

    /// Takes back everything written since a mark.
    pub fn rewind(&mut self, mark: Mark) {
        self.at = mark;
    }

    /// Bits written so far.
    #[inline(always)]
    pub fn position(&self) -> usize {
        self.at.position()
    }

    /// Gives `work` a copy to write with.
    #[inline(always)]
    pub fn locally<T>(&mut self, work: impl FnOnce(&mut RangeWriter) -> T) -> T {
        let mut copy = RangeWriter { at: self.at, words: self.words };
        let result = work(&mut copy);
        (self.at.low, self.at.width, self.at.held) = (copy.at.low, copy.at.width, copy.at.held);
        self.at.words = copy.at.words;
        result
    }

    /// Writes the symbol with this share, and gives the bits that it took.
    #[inline(always)]
    pub fn write(&mut self, start: u32, size: u32) -> u32 {
        let at = &mut self.at;
        let unit = at.width >> SHARE_BITS;
        let bits = (unit * size).leading_zeros();
        (at.low, at.width) = ((at.low + u64::from(unit * start)).wrapping_shl(bits), (unit * size).wrapping_shl(bits));
        at.held += bits;
        if at.held >= WORD_BITS {
            at.held -= WORD_BITS;
            self.words[at.words as usize] = (at.low >> (u32::BITS + at.held)) as u32;
            at.low &= (1 << (u32::BITS + at.held)) - 1;
            at.words += 1;
        }
        bits
    }

    /// Writes a flag by the odds that the earlier ones have shown.
    #[inline(always)]
    pub fn flag(&mut self, flag: bool) {
        let (start, size) = self.at.odds.learn(flag);
        self.write(start, size);
    }

    /// Ends the fraction with as many zeros as it can, and gives its bytes without those.
    pub fn finish(self) -> &'a [u8] {
        let Mark { low, held, words, .. } = self.at;
        let words = &mut self.words[..=words as usize];
        let ending = low.next_multiple_of(1 << (u32::BITS - 1));
        words[words.len() - 1] = (ending >> (u32::BITS + held - WORD_BITS)) as u32;
        let mut carry = 0;
        for word in words.iter_mut().rev() {
            *word += carry;
            carry = *word >> WORD_BITS;
        }
        // The words are packed where they lie, two bytes from every four.
        let halves: &mut [u16] = cast_slice_mut(words);
        let count = halves.len() / 2;
        (0..count).for_each(|index| halves[index] = halves[2 * index].to_be());
        let bytes: &[u8] = cast_slice(&halves[..count]);
        &bytes[..bytes.iter().rposition(|&byte| byte != 0).map_or(0, |last| last + 1)]
    }
}

#[cold]
fn grow(words: &mut Vec<u32>, count: usize) {
    words.resize(count.max(words.capacity()), 0);
}

/// Any bytes give some symbols.
#[derive(Clone, Copy)]
pub struct RangeReader<'a> {
    /// How far the fraction is past the interval's start, in the upper half, and then the bits that have been read ahead.
    offset: u64,
    width: u32,
    /// The bits that have been shifted out since the last word came in, less those of a word.
    spent: i32,
    /// The words that have come in, not counting those that it began with.
    taken: usize,
    odds: FlagOdds,
    words: &'a [[u8; 2]],
}

impl<'a> RangeReader<'a> {
    /// A zero must follow the fraction in `bytes`, since they are taken in pairs.
    pub fn new(bytes: &'a [u8]) -> Self {
        let (first, later) = bytes.split_at(bytes.len().min(size_of::<u64>()));
        let offset = u64::from_be_bytes(std::array::from_fn(|index| first.get(index).copied().unwrap_or(0)));
        let (spent, words) = (-(WORD_BITS as i32), later.as_chunks().0);
        Self { offset, width: u32::MAX, spent, taken: 0, odds: FlagOdds::EVEN, words }
    }

    /// Bits read so far.
    #[inline(always)]
    pub fn position(&self) -> usize {
        (WORD_BITS as usize * (self.taken + 1)).wrapping_add_signed(self.spent as isize)
    }

    /// A point in the share of the next symbol.
    #[inline(always)]
    pub fn peek(&self) -> u32 {
        // The width's top bit is always set. Saying so spares a check for division by zero.
        let unit = (self.width | 1 << (u32::BITS - 1)) >> SHARE_BITS;
        (self.offset >> u32::BITS) as u32 / unit % WHOLE
    }

    /// Passes the symbol with this share, and gives the bits that it took.
    #[inline(always)]
    pub fn skip(&mut self, start: u32, size: u32) -> u32 {
        let unit = (self.width | 1 << (u32::BITS - 1)) >> SHARE_BITS;
        let bits = (unit * size).leading_zeros();
        self.offset = (self.offset - (u64::from(unit * start) << u32::BITS)).wrapping_shl(bits);
        (self.width, self.spent) = ((unit * size).wrapping_shl(bits), self.spent + bits as i32);
        if self.spent >= 0 {
            let word = self.words.get(self.taken).map_or(0, |&word| u16::from_be_bytes(word));
            self.offset |= u64::from(word) << self.spent;
            (self.spent, self.taken) = (self.spent - WORD_BITS as i32, self.taken + 1);
        }
        bits
    }

    #[inline(always)]
    pub fn flag(&mut self) -> bool {
        let flag = (self.offset >> u32::BITS) as u32 >= (self.width >> SHARE_BITS) * self.odds.0;
        let (start, size) = self.odds.learn(flag);
        self.skip(start, size);
        flag
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::seeded;
    use proptest::prelude::*;

    /// A share, and a flag to follow it. Shares at the very top are what make carries.
    fn symbols() -> impl Strategy<Value = Vec<(u32, u32, bool)>> {
        let size = (0..=SHARE_BITS, 1..=WHOLE).prop_map(|(shift, size)| (size >> shift).max(1));
        let share = size.prop_flat_map(|size| (prop_oneof![0..=WHOLE - size, Just(WHOLE - size)], Just(size)));
        prop::collection::vec((share, any::<bool>()).prop_map(|((start, size), flag)| (start, size, flag)), 0..60)
    }

    proptest! {
        #![proptest_config(seeded(400))]

        #[test]
        fn what_is_written_and_not_taken_back_is_read(kept in symbols(), dropped in symbols()) {
            let mut room = Vec::new();
            let mut writer = RangeWriter::new(&mut room);
            writer.reserve(2 * (kept.len() + dropped.len()));
            let write = |writer: &mut RangeWriter, &(start, size, flag)| (writer.write(start, size), writer.flag(flag)).0;
            let costs: Vec<_> = kept.iter().map(|symbol| write(&mut writer, symbol)).collect();
            let (mark, position) = (writer.mark(), writer.position());
            dropped.iter().for_each(|symbol| _ = write(&mut writer, symbol));
            writer.rewind(mark);
            writer.flag(false);
            let mut bytes = writer.finish().to_vec();
            prop_assert!(8 * bytes.len() <= position + ENDING_BITS);
            bytes.push(0);

            let mut reader = RangeReader::new(&bytes);
            for (&(start, size, flag), cost) in kept.iter().zip(costs) {
                prop_assert!((start..start + size).contains(&reader.peek()));
                prop_assert_eq!((reader.skip(start, size), reader.flag()), (cost, flag));
            }
            prop_assert!(!reader.flag());
        }
    }

    #[test]
    fn a_flag_that_never_changes_takes_far_less_than_a_bit() {
        let length = |flag| {
            let mut room = Vec::new();
            let mut writer = RangeWriter::new(&mut room);
            writer.reserve(1000);
            (0..1000).for_each(|_| writer.flag(flag));
            writer.finish().len()
        };
        assert_eq!((length(false), length(true)), (0, 4));
    }
}

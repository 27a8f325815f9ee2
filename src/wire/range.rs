//! A range coder, for the body of a snapshot: a likely symbol costs a fraction of a bit.

use super::bits::bit_length;
use super::state::{BitSink, BitSource};
use crate::error::Result;

/// The shares of all the symbols of one choice add up to `1 << SHARE_BITS`.
pub const SHARE_BITS: u32 = 12;
pub const WHOLE: u32 = 1 << SHARE_BITS;
/// The range is at least 2^32 before each step, which leaves room for a symbol and this many plain bits.
pub const MAX_PLAIN_BITS: u32 = 16;

/// The chance of a flag being clear, learnt from the flags before it in the same packet.
#[derive(Clone, Copy)]
pub struct Odds(u32);

impl Odds {
    pub const EVEN: Self = Self(WHOLE / 2);
    pub const USUALLY_SET: Self = Self(WHOLE / 8);
    pub const USUALLY_CLEAR: Self = Self(WHOLE - WHOLE / 8);

    /// The start and share of a flag's value, which is then learnt.
    #[inline]
    fn take(&mut self, set: bool) -> (u32, u32) {
        let clear = self.0;
        self.0 = if set { clear - (clear >> 4) } else { clear + ((WHOLE - clear) >> 4) };
        if set { (clear, WHOLE - clear) } else { (0, clear) }
    }
}

/// Everything needed to take back what was written after it.
#[derive(Clone, Copy)]
pub struct Checkpoint {
    low: u64,
    range: u64,
    words: usize,
    last_word: u64,
}

#[derive(Default)]
pub struct RangeEncoder {
    low: u64,
    range: u64,
    /// 32 bits of output each, with any carry above them. The first only catches carries, and is not sent.
    words: Vec<u64>,
}

impl RangeEncoder {
    /// Begins a body that is expected to stay within `capacity` bytes.
    pub fn start(&mut self, capacity: usize) {
        (self.low, self.range) = (0, u64::MAX);
        self.words.clear();
        self.words.reserve(capacity / 2);
        self.words.push(0);
    }

    /// Writes the symbol that has `share` from `start` on, and then the `count` plain bits of `value`.
    #[inline]
    pub fn symbol(&mut self, start: u32, share: u32, value: u32, count: u32) {
        let unit = self.range >> SHARE_BITS;
        let range = (unit * u64::from(share)) >> count;
        self.narrow(unit * u64::from(start) + range * u64::from(value), range);
    }

    #[inline]
    fn narrow(&mut self, skipped: u64, range: u64) {
        let (low, carry) = self.low.overflowing_add(skipped);
        if carry && let Some(word) = self.words.last_mut() {
            *word += 1;
        }
        if range >> 32 == 0 {
            self.words.push(low >> 32);
            (self.low, self.range) = (low << 32, range << 32);
        } else {
            (self.low, self.range) = (low, range);
        }
    }

    #[inline]
    pub fn flag(&mut self, odds: &mut Odds, set: bool) {
        let (start, share) = odds.take(set);
        self.symbol(start, share, 0, 0);
    }

    /// Writes the low `count` bits of `value`, in groups of 16 from the least significant.
    pub fn bits(&mut self, value: u64, count: u32) {
        for shift in (0..count).step_by(MAX_PLAIN_BITS as usize) {
            let part = (count - shift).min(MAX_PLAIN_BITS);
            self.symbol(0, WHOLE, (value >> shift) as u32 & ((1 << part) - 1), part);
        }
    }

    /// As `BitWriter::gamma`.
    pub fn gamma(&mut self, value: u64) {
        let extra = bit_length(value + 1) - 1;
        (0..=extra).for_each(|i| self.bits((i == extra).into(), 1));
        self.bits(value + 1, extra);
    }

    /// The bits written so far, to within one.
    #[inline]
    pub fn position(&self) -> usize {
        (self.words.len() - 1) * 32 + self.range.leading_zeros() as usize
    }

    #[inline]
    pub fn checkpoint(&self) -> Checkpoint {
        let last_word = self.words.last().copied().unwrap_or(0);
        Checkpoint { low: self.low, range: self.range, words: self.words.len(), last_word }
    }

    pub fn rewind(&mut self, to: Checkpoint) {
        (self.low, self.range) = (to.low, to.range);
        self.words.truncate(to.words);
        self.words[to.words - 1] = to.last_word;
    }

    /// Ends the body and returns its length, which is at most `position() / 8 + 2`.
    pub fn finish(&mut self, out: &mut [u8]) -> usize {
        // The decoder reads zeros past the end, so the roundest number in the range takes the fewest bytes.
        let tail = (self.range.leading_zeros() + 1).div_ceil(8) as usize;
        let length = (self.words.len() - 1) * 4 + tail;
        let (low, carry) = self.low.overflowing_add(u64::MAX >> (8 * tail));
        *self.words.last_mut().expect("`start` adds a word") += u64::from(carry);
        self.words.extend([low >> 32, low & 0xffff_ffff]);
        for i in (1..self.words.len()).rev() {
            self.words[i - 1] += self.words[i] >> 32;
        }
        for (bytes, &word) in out[..length].chunks_mut(4).zip(&self.words[1..]) {
            bytes.iter_mut().zip((word as u32).to_be_bytes()).for_each(|(byte, value)| *byte = value);
        }
        length
    }
}

/// Any bytes decode to something; `check` says whether the reader has stayed within them.
pub struct RangeDecoder<'a> {
    bytes: &'a [u8],
    next: usize,
    /// The coded number, less the bottom of the range.
    code: u64,
    range: u64,
}

impl<'a> RangeDecoder<'a> {
    pub fn new(bytes: &'a [u8]) -> Self {
        let mut decoder = Self { bytes, next: 0, code: 0, range: u64::MAX };
        decoder.code = decoder.word() << 32 | decoder.word();
        decoder
    }

    #[inline]
    fn word(&mut self) -> u64 {
        let rest = self.bytes.get(self.next..).unwrap_or_default();
        self.next += 4;
        let word =
            rest.first_chunk().copied().unwrap_or_else(|| std::array::from_fn(|i| rest.get(i).copied().unwrap_or(0)));
        u32::from_be_bytes(word).into()
    }

    /// A point in `0..WHOLE` that lies within the next symbol's share.
    #[inline]
    pub fn peek(&self) -> u32 {
        (self.code / (self.range >> SHARE_BITS)).min((WHOLE - 1).into()) as u32
    }

    /// Consumes the symbol that `peek` pointed into, and returns the `count` plain bits after it.
    #[inline]
    pub fn symbol(&mut self, start: u32, share: u32, count: u32) -> u32 {
        let unit = self.range >> SHARE_BITS;
        let range = (unit * u64::from(share)) >> count;
        let code = self.code - unit * u64::from(start);
        let value = (code / range) & ((1 << count) - 1);
        (self.code, self.range) = (code % range, range);
        if range >> 32 == 0 {
            (self.code, self.range) = (self.code << 32 | self.word(), range << 32);
        }
        value as u32
    }

    #[inline]
    pub fn flag(&mut self, odds: &mut Odds) -> bool {
        let set = self.peek() >= odds.0;
        let (start, share) = odds.take(set);
        self.symbol(start, share, 0);
        set
    }

    pub fn bits(&mut self, count: u32) -> u64 {
        let shifts = (0..count).step_by(MAX_PLAIN_BITS as usize);
        shifts.map(|shift| u64::from(self.symbol(0, WHOLE, (count - shift).min(MAX_PLAIN_BITS))) << shift).sum()
    }

    pub fn gamma(&mut self) -> Result<u64> {
        match (0..63).find(|_| self.bits(1) == 1) {
            Some(extra) => Ok((1 << extra | self.bits(extra)) - 1),
            None => bail!(BadPacket, "a number in the packet is too long"),
        }
    }

    /// The bits read so far, to within one.
    #[inline]
    pub fn position(&self) -> usize {
        (self.next - 8) * 8 + self.range.leading_zeros() as usize
    }

    #[inline]
    pub fn check(&self) -> Result {
        ensure!(self.next <= self.bytes.len() + 8, BadPacket, "the packet is short: it ends inside an entity");
        Ok(())
    }
}

impl BitSink for RangeEncoder {
    fn bits(&mut self, value: u64, count: u32) {
        self.bits(value, count);
    }
}

impl BitSource for RangeDecoder<'_> {
    fn bits(&mut self, count: u32) -> Result<u64> {
        Ok(self.bits(count))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::seeded;
    use proptest::prelude::*;

    proptest! {
        #![proptest_config(seeded(512))]

        #[test]
        fn what_is_kept_is_read_and_what_is_taken_back_is_not(
            items in prop::collection::vec((prop_oneof![Just(u64::MAX), any::<u64>()], 0..=40u32, any::<bool>(), any::<bool>()), 0..40),
        ) {
            let (mut encoder, mut odds, mut bytes) = (RangeEncoder::default(), Odds::EVEN, [0; 1024]);
            encoder.start(bytes.len());
            for &(value, count, set, regretted) in &items {
                let checkpoint = encoder.checkpoint();
                encoder.bits(value, count);
                if regretted {
                    encoder.rewind(checkpoint);
                }
                encoder.flag(&mut odds, set);
                encoder.gamma(count.into());
            }
            let bound = encoder.position() / 8 + 2;
            let length = encoder.finish(&mut bytes);
            prop_assert!(length <= bound);
            let (mut decoder, mut odds) = (RangeDecoder::new(&bytes[..length]), Odds::EVEN);
            for &(value, count, set, regretted) in &items {
                if !regretted {
                    prop_assert_eq!(decoder.bits(count), value & ((1 << count) - 1));
                }
                prop_assert_eq!(decoder.flag(&mut odds), set);
                prop_assert_eq!(decoder.gamma().unwrap(), u64::from(count));
            }
            prop_assert!(decoder.check().is_ok());
        }
    }
}

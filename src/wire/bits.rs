//! Bit streams over byte slices, least significant bit first, so whole bytes read as little-endian.

use crate::error::{Error, ErrorKind, Result};

/// The bits that one 8-byte load or store covers, wherever in a byte they start.
pub const MAX_PEEK_BITS: u32 = 56;

#[inline]
pub fn zigzag(value: i32) -> u32 {
    ((value << 1) ^ (value >> 31)) as u32
}

#[inline]
pub fn unzigzag(value: u32) -> i32 {
    (value >> 1) as i32 ^ -((value & 1) as i32)
}

pub fn zigzag_wide(value: i64) -> u64 {
    ((value << 1) ^ (value >> 63)) as u64
}

pub fn unzigzag_wide(value: u64) -> i64 {
    (value >> 1) as i64 ^ -((value & 1) as i64)
}

/// The number of bits up to the highest one that is set.
#[inline]
pub fn bit_length(value: u64) -> u32 {
    64 - value.leading_zeros()
}

/// The length of what `BitWriter::gamma` writes.
pub fn gamma_bits(value: u64) -> u32 {
    2 * bit_length(value + 1) - 1
}

#[inline]
fn low_bits(value: u64, count: u32) -> u64 {
    if count >= 64 { value } else { value & ((1 << count) - 1) }
}

/// Writes never fail one by one: past the end they only count, so `finish` can report the size needed.
/// A write may clear up to 7 bytes after its own.
pub struct BitWriter<'a> {
    bytes: &'a mut [u8],
    position: usize,
}

impl<'a> BitWriter<'a> {
    pub fn new(bytes: &'a mut [u8]) -> Self {
        Self::at(bytes, 0)
    }

    /// Continues after `position` bits that are already there.
    pub fn at(bytes: &'a mut [u8], position: usize) -> Self {
        Self { bytes, position }
    }

    /// Writes the low `count` bits of `value`; `count` is at most 64.
    #[inline(always)]
    pub fn bits(&mut self, value: u64, count: u32) {
        if count > MAX_PEEK_BITS {
            self.clean_bits(low_bits(value, 32), 32);
            return self.clean_bits(low_bits(value, count) >> 32, count - 32);
        }
        self.clean_bits(low_bits(value, count), count);
    }

    /// As `bits`, for a value with no higher bits set, and a count of at most `MAX_PEEK_BITS`.
    #[inline(always)]
    pub fn clean_bits(&mut self, value: u64, count: u32) {
        let (first, used) = (self.position / 8, (self.position % 8) as u32);
        self.position += count as usize;
        match self.bytes.get_mut(first..first + 8) {
            Some(word) => {
                word.copy_from_slice(&(value << used | u64::from(word[0]) & !(u64::MAX << used)).to_le_bytes())
            }
            None => self.store_bytewise(first, used, value, count),
        }
    }

    #[inline(never)]
    fn store_bytewise(&mut self, first: usize, used: u32, value: u64, count: u32) {
        if let Some(target) = self.bytes.get_mut(first..self.position.div_ceil(8)) {
            let kept = if used > 0 { low_bits(target[0].into(), used) } else { 0 };
            let merged = u128::from(low_bits(value, count)) << used | u128::from(kept);
            target.iter_mut().zip(merged.to_le_bytes()).for_each(|(byte, value)| *byte = value);
        }
    }

    #[inline(always)]
    pub fn flag(&mut self, value: bool) {
        self.bits(value.into(), 1);
    }

    pub fn bytes(&mut self, bytes: &[u8]) {
        bytes.iter().for_each(|&byte| self.bits(byte.into(), 8));
    }

    /// Exp-Golomb: 1 bit for 0, 3 for 1 and 2, 5 for 3 to 6, and so on. `value` is below 2^55.
    pub fn gamma(&mut self, value: u64) {
        let extra = bit_length(value + 1) - 1;
        let plain = low_bits(value + 1, extra);
        if 2 * extra < MAX_PEEK_BITS {
            return self.clean_bits((plain << 1 | 1) << extra, 2 * extra + 1);
        }
        self.bits(1 << extra, extra + 1);
        self.bits(plain, extra);
    }

    /// Bits written so far.
    pub fn position(&self) -> usize {
        self.position
    }

    pub fn byte_length(&self) -> usize {
        self.position.div_ceil(8)
    }

    pub fn fits(&self) -> bool {
        self.byte_length() <= self.bytes.len()
    }

    /// Takes back everything written after `position`.
    pub fn rewind(&mut self, position: usize) {
        self.position = position;
        self.bits(0, 0);
    }

    /// Changes bits that were written as zeros.
    pub fn fill_in(&mut self, position: usize, value: u64, count: u32) {
        for bit in (0..count as usize).filter(|bit| value >> bit & 1 == 1).map(|bit| position + bit) {
            self.bytes.get_mut(bit / 8).into_iter().for_each(|byte| *byte |= 1 << (bit % 8));
        }
    }

    /// Puts whole bytes in at `position`, and moves on what was written after that.
    pub fn insert(&mut self, position: usize, bytes: &[u8]) {
        let (first, used) = (position / 8, position % 8);
        self.position += 8 * bytes.len();
        let Some(room) = self.bytes.get_mut(first..self.position.div_ceil(8)) else { return };
        let Some((&last, &start)) = bytes.last().zip(bytes.first()) else { return };
        room.copy_within(..room.len() - bytes.len(), bytes.len());
        let (earlier, shifted) = (!(u8::MAX << used), |pair| (u16::from_le_bytes(pair) << used >> 8) as u8);
        room[0] = room[0] & earlier | start << used;
        for ((place, &before), &byte) in room[1..].iter_mut().zip(bytes).zip(&bytes[1..]) {
            *place = shifted([before, byte]);
        }
        room.get_mut(bytes.len()).into_iter().for_each(|next| *next = *next & !earlier | shifted([last, 0]));
    }

    /// The length in bytes, if it all fitted.
    pub fn finish(self) -> Result<usize> {
        let (needed, capacity) = (self.byte_length(), self.bytes.len());
        ensure!(self.fits(), BufferTooSmall, "the packet needs {needed} bytes, and has room for {capacity}");
        Ok(needed)
    }
}

#[cold]
fn too_short(needed: usize, remaining: usize) -> Error {
    Error::new(
        ErrorKind::BadPacket,
        format_args!("the packet is short: {needed} more bits are needed, and {remaining} remain"),
    )
}

#[cold]
fn last_bytes(bytes: &[u8], first: usize) -> u64 {
    match bytes.last_chunk() {
        Some(&word) => u64::from_le_bytes(word).unbounded_shr(8 * (first + 8 - bytes.len()) as u32),
        None => bytes[first..].iter().rev().fold(0, |word, &byte| word << 8 | u64::from(byte)),
    }
}

#[derive(Clone)]
pub struct BitReader<'a> {
    bytes: &'a [u8],
    position: usize,
    end: usize,
}

impl<'a> BitReader<'a> {
    pub fn new(bytes: &'a [u8]) -> Self {
        Self::between(bytes, 0, bytes.len() * 8)
    }

    /// Reads from bit `position` up to bit `end`.
    pub fn between(bytes: &'a [u8], position: usize, end: usize) -> Self {
        Self { bytes, position, end }
    }

    /// Reads `count` bits; `count` is at most 64.
    #[inline(always)]
    pub fn bits(&mut self, count: u32) -> Result<u64> {
        if count > MAX_PEEK_BITS {
            self.require(count as usize)?;
            return Ok(self.short_bits(32)? | self.short_bits(count - 32)? << 32);
        }
        self.short_bits(count)
    }

    #[inline(always)]
    fn short_bits(&mut self, count: u32) -> Result<u64> {
        let bits = self.peek();
        self.skip(count as usize).map(|()| bits & ((1 << count) - 1))
    }

    /// At least the next `MAX_PEEK_BITS`, without consuming them. Those past the end mean nothing.
    #[inline(always)]
    pub fn peek(&self) -> u64 {
        let first = self.position / 8;
        let word = match self.bytes.get(first..first + 8).and_then(<[u8]>::first_chunk) {
            Some(&word) => u64::from_le_bytes(word),
            None => last_bytes(self.bytes, first),
        };
        word >> (self.position % 8)
    }

    /// Fails if a whole byte is left over.
    pub fn expect_end(&self) -> Result {
        ensure!(self.remaining() < 8, BadPacket, "the packet has {} bytes too many", self.remaining() / 8);
        Ok(())
    }

    #[inline(always)]
    pub fn flag(&mut self) -> Result<bool> {
        Ok(self.bits(1)? == 1)
    }

    /// Fills `out`, or fails and leaves it alone.
    pub fn bytes(&mut self, out: &mut [u8]) -> Result {
        let (from, used) = (&self.bytes[self.position / 8..], self.position % 8);
        self.skip(out.len().saturating_mul(8))?;
        if used == 0 {
            out.copy_from_slice(&from[..out.len()]);
        } else {
            for ((place, &byte), &next) in out.iter_mut().zip(from).zip(&from[1..]) {
                *place = (u16::from_le_bytes([byte, next]) >> used) as u8;
            }
        }
        Ok(())
    }

    /// Passes over `count` bytes, and gives them to be read later.
    pub fn lend_bytes(&mut self, count: usize) -> Result<impl Iterator<Item = u8> + Clone + use<'a>> {
        let mut lent = self.clone();
        self.skip(count.saturating_mul(8))?;
        Ok((0..count).map(move |_| lent.bits(8).unwrap_or(0) as u8))
    }

    pub fn gamma(&mut self) -> Result<u64> {
        let bits = self.peek();
        let (extra, length) = (bits.trailing_zeros(), 2 * bits.trailing_zeros() + 1);
        if length <= MAX_PEEK_BITS && length as usize <= self.remaining() {
            self.position += length as usize;
            return Ok((1 << extra | low_bits(bits >> (extra + 1), extra)) - 1);
        }
        self.skip(extra.min(MAX_PEEK_BITS) as usize + 1)?;
        ensure!(extra < MAX_PEEK_BITS, BadPacket, "a number in the packet is too long");
        Ok((1 << extra | self.bits(extra)?) - 1)
    }

    #[inline(always)]
    pub fn skip(&mut self, count: usize) -> Result {
        self.require(count).map(|()| self.position += count)
    }

    /// Fails unless `count` more bits are there.
    #[inline(always)]
    pub fn require(&self, count: usize) -> Result {
        if count <= self.remaining() { Ok(()) } else { Err(too_short(count, self.remaining())) }
    }

    pub fn position(&self) -> usize {
        self.position
    }

    #[inline]
    pub fn remaining(&self) -> usize {
        self.end - self.position
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::seeded;
    use proptest::prelude::*;

    proptest! {
        #![proptest_config(seeded(256))]

        #[test]
        fn inserted_bytes_are_read_between_their_neighbours(
            around in prop::array::uniform2((any::<u64>(), 0..=64u32)),
            inserted in prop::collection::vec(any::<u8>(), 0..20),
        ) {
            let (mut bytes, mut read) = ([0xff; 64], vec![0; inserted.len()]);
            let mut writer = BitWriter::new(&mut bytes);
            around.iter().for_each(|&(value, count)| writer.bits(value, count));
            writer.insert(around[0].1 as usize, &inserted);
            let length = writer.finish().unwrap();
            let mut reader = BitReader::new(&bytes[..length]);
            prop_assert_eq!(reader.bits(around[0].1).unwrap(), low_bits(around[0].0, around[0].1));
            reader.bytes(&mut read).unwrap();
            prop_assert_eq!((read, reader.bits(around[1].1).unwrap()), (inserted, low_bits(around[1].0, around[1].1)));
        }

        #[test]
        fn what_is_written_is_read(values in prop::collection::vec((any::<u64>(), 0..=64u32), 0..20)) {
            let mut bytes = [0xff; 512];
            let mut writer = BitWriter::new(&mut bytes);
            for &(value, count) in &values {
                writer.bits(value, count);
                writer.gamma(low_bits(value, count) >> 10);
            }
            let length = writer.finish().unwrap();
            let mut reader = BitReader::new(&bytes[..length]);
            for &(value, count) in &values {
                prop_assert_eq!(reader.bits(count).unwrap(), low_bits(value, count));
                prop_assert_eq!(reader.gamma().unwrap(), low_bits(value, count) >> 10);
            }
            prop_assert!(reader.bits(8).is_err());
        }
    }
}

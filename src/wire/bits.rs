//! Bit streams over byte slices, least significant bit first, so whole bytes read as little-endian.

use crate::error::Result;

#[inline]
pub fn zigzag(value: i32) -> u32 {
    ((value << 1) ^ (value >> 31)) as u32
}

#[inline]
pub fn unzigzag(value: u32) -> i32 {
    (value >> 1) as i32 ^ -((value & 1) as i32)
}

/// The number of bits up to the highest one that is set.
#[inline]
pub fn bit_length(value: u64) -> u32 {
    64 - value.leading_zeros()
}

#[inline]
fn low_bits(value: u64, count: u32) -> u64 {
    if count >= 64 { value } else { value & ((1 << count) - 1) }
}

/// Writes never fail one by one: past the end they only count, so `finish` can report the size needed.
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
    #[inline]
    pub fn bits(&mut self, value: u64, count: u32) {
        let (first, used) = (self.position / 8, (self.position % 8) as u32);
        self.position += count as usize;
        if let Some(target) = self.bytes.get_mut(first..self.position.div_ceil(8)) {
            let kept = if used > 0 { low_bits(target[0].into(), used) } else { 0 };
            let merged = u128::from(low_bits(value, count)) << used | u128::from(kept);
            target.iter_mut().zip(merged.to_le_bytes()).for_each(|(byte, value)| *byte = value);
        }
    }

    #[inline]
    pub fn flag(&mut self, value: bool) {
        self.bits(value.into(), 1);
    }

    pub fn bytes(&mut self, bytes: &[u8]) {
        bytes.iter().for_each(|&byte| self.bits(byte.into(), 8));
    }

    /// Exp-Golomb: 1 bit for 0, 3 for 1 and 2, 5 for 3 to 6, and so on. `value` is below 2^63.
    pub fn gamma(&mut self, value: u64) {
        let extra = bit_length(value + 1) - 1;
        self.bits(1 << extra, extra + 1);
        self.bits(value + 1, extra);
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

    /// The length in bytes, if it all fitted.
    pub fn finish(self) -> Result<usize> {
        let (needed, capacity) = (self.byte_length(), self.bytes.len());
        ensure!(self.fits(), BufferTooSmall, "the packet needs {needed} bytes, and has room for {capacity}");
        Ok(needed)
    }
}

#[derive(Clone)]
pub struct BitReader<'a> {
    bytes: &'a [u8],
    position: usize,
    end: usize,
}

impl<'a> BitReader<'a> {
    #[cfg(test)]
    pub fn new(bytes: &'a [u8]) -> Self {
        Self::between(bytes, 0, bytes.len() * 8)
    }

    /// Reads from bit `position` up to bit `end`.
    pub fn between(bytes: &'a [u8], position: usize, end: usize) -> Self {
        Self { bytes, position, end }
    }

    /// Reads `count` bits; `count` is at most 64.
    #[inline]
    pub fn bits(&mut self, count: u32) -> Result<u64> {
        self.require(count as usize)?;
        let (first, used) = (self.position / 8, self.position % 8);
        self.position += count as usize;
        let source = &self.bytes[first..self.position.div_ceil(8)];
        let merged = source.iter().rev().fold(0u128, |merged, &byte| merged << 8 | u128::from(byte));
        Ok(low_bits((merged >> used) as u64, count))
    }

    #[inline]
    pub fn flag(&mut self) -> Result<bool> {
        Ok(self.bits(1)? == 1)
    }

    /// Fills `out`, or fails and leaves it alone.
    pub fn bytes(&mut self, out: &mut [u8]) -> Result {
        self.require(out.len().saturating_mul(8))?;
        out.iter_mut().try_for_each(|byte| self.bits(8).map(|value| *byte = value as u8))
    }

    pub fn gamma(&mut self) -> Result<u64> {
        let mut extra = 0;
        while !self.flag()? {
            extra += 1;
            ensure!(extra < 63, BadPacket, "a number in the packet is too long");
        }
        Ok((1 << extra | self.bits(extra)?) - 1)
    }

    pub fn skip(&mut self, count: usize) -> Result {
        self.require(count).map(|()| self.position += count)
    }

    /// Fails unless `count` more bits are there.
    #[inline]
    pub fn require(&self, count: usize) -> Result {
        let remaining = self.remaining();
        ensure!(
            count <= remaining,
            BadPacket,
            "the packet is short: {count} more bits are needed, and {remaining} remain"
        );
        Ok(())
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
        fn what_is_written_is_read(values in prop::collection::vec((any::<u64>(), 0..=64u32), 0..20)) {
            let mut bytes = [0xff; 512];
            let mut writer = BitWriter::new(&mut bytes);
            for &(value, count) in &values {
                writer.bits(value, count);
                writer.gamma(low_bits(value, count) >> 2);
            }
            let length = writer.finish().unwrap();
            let mut reader = BitReader::new(&bytes[..length]);
            for &(value, count) in &values {
                prop_assert_eq!(reader.bits(count).unwrap(), low_bits(value, count));
                prop_assert_eq!(reader.gamma().unwrap(), low_bits(value, count) >> 2);
            }
            prop_assert!(reader.bits(8).is_err());
        }
    }
}

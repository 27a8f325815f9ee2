//! Where the range-coded part of a packet's records lies: before the plain part, after its length. Only the compact
//! coder has one.

use super::delta::Coder;
use super::head::END_BITS;
use crate::error::{Result, try_reserve};
use crate::wire::bits::{BitReader, BitWriter};
use crate::wire::range::{ENDING_BITS, RangeReader, RangeWriter};

/// A length in bytes has this many bits. The largest says that the rest of it follows, seven bits to a byte.
pub const LENGTH_BITS: u32 = 3;
const LONG: usize = (1 << LENGTH_BITS) - 1;
const DIGIT_BITS: u32 = 7;
const MORE_DIGITS: u8 = 1 << DIGIT_BITS;
const MOST_DIGITS: u32 = 4;
/// Both ends begin with room for this much, so that a steady frame does not allocate.
pub const USUAL_BYTES: usize = 2048;

/// The most that a list of no records takes.
pub fn empty_list_bits(coder: Coder) -> usize {
    END_BITS + if coder == Coder::Compact { LENGTH_BITS as usize } else { 0 }
}

/// The most that the part takes beyond `RangeWriter::position` and `LENGTH_BITS`, if it has this many bits so far.
#[inline(always)]
pub fn overhead_bits(position: usize) -> usize {
    let digits = if position + ENDING_BITS < 8 * (LONG + usize::from(MORE_DIGITS)) { 1 } else { MOST_DIGITS };
    ENDING_BITS + 8 * digits as usize
}

/// Ends the part, and puts it in after the zeros that were written for its length at bit `start`.
pub fn insert(writer: &mut BitWriter, start: usize, classes: RangeWriter) {
    let (bytes, mut digits, mut count) = (classes.finish(), [0; MOST_DIGITS as usize], 0);
    let mut rest = bytes.len().checked_sub(LONG);
    while let Some(left) = rest {
        rest = Some(left >> DIGIT_BITS).filter(|&higher| higher > 0);
        digits[count] = left as u8 | if rest.is_some() { MORE_DIGITS } else { 0 };
        count += 1;
    }
    writer.fill_in(start, bytes.len().min(LONG) as u64, LENGTH_BITS);
    writer.insert(start + LENGTH_BITS as usize, bytes);
    writer.insert(start + LENGTH_BITS as usize, &digits[..count]);
}

/// Copies the part to `room`, and gives its reader.
pub fn read<'a>(reader: &mut BitReader, room: &'a mut Vec<u8>) -> Result<RangeReader<'a>> {
    let mut length = reader.bits(LENGTH_BITS)? as usize;
    let (mut has_more, mut digits) = (length == LONG, 0);
    while has_more {
        ensure!(digits < MOST_DIGITS, BadPacket, "the length of the packet's records is too long");
        let digit = reader.bits(u8::BITS)? as u8;
        length += usize::from(digit & !MORE_DIGITS) << (DIGIT_BITS * digits);
        (has_more, digits) = (digit & MORE_DIGITS != 0, digits + 1);
    }
    reader.require(8 * length)?;
    room.clear();
    try_reserve(room, USUAL_BYTES.max(length + 1))?;
    room.resize(length + 1, 0);
    reader.bytes(&mut room[..length])?;
    Ok(RangeReader::new(room))
}

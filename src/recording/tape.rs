//! A stream of bits that grows, and the small codes that a recording's parts share.

use crate::error::Result;
use crate::memory::Grow;
use crate::time::MAX_TICK;
use crate::wire::bits::{BitReader, BitWriter, unzigzag_wide, zigzag_wide};

/// The most that `write_signed` or a gamma code takes.
pub const MAX_NUMBER_BYTES: usize = 14;

#[derive(Default)]
pub struct Tape {
    room: Vec<u8>,
    bits: usize,
    /// It has found no memory, and takes nothing more.
    pub has_failed: bool,
}

impl Tape {
    /// Appends what `work` writes, which is no more than `most_bytes`.
    pub fn write(&mut self, most_bytes: usize, work: impl FnOnce(&mut BitWriter)) {
        let length = self.room.len().max(self.bits.div_ceil(8) + most_bytes + 1);
        self.has_failed = self.has_failed || !self.room.grow_to(length);
        if self.has_failed {
            return;
        }
        self.room.resize(length, 0);
        let mut writer = BitWriter::at(&mut self.room, self.bits);
        work(&mut writer);
        assert!(writer.fits(), "a part of a recording is longer than its bound");
        self.bits = writer.position();
    }

    /// As `write`, for one item of a list that `has_item` reads.
    pub fn write_item(&mut self, most_bytes: usize, work: impl FnOnce(&mut BitWriter)) {
        self.write(most_bytes, |writer| {
            writer.flag(true);
            work(writer);
        });
    }

    pub fn bytes(&self) -> &[u8] {
        &self.room[..self.bits.div_ceil(8)]
    }

    pub fn into_bytes(mut self) -> Option<Vec<u8>> {
        self.room.truncate(self.bits.div_ceil(8));
        (!self.has_failed).then_some(self.room)
    }

    pub fn clear(&mut self) {
        self.bits = 0;
    }
}

/// A list ends with its section, or with the zeros that fill its last byte.
pub fn has_item(reader: &mut BitReader) -> Result<bool> {
    if reader.remaining() > 0 && reader.flag()? { Ok(true) } else { reader.expect_end().map(|()| false) }
}

pub fn write_signed(writer: &mut BitWriter, value: i64) {
    writer.gamma(zigzag_wide(value));
}

pub fn read_signed(reader: &mut BitReader) -> Result<i64> {
    reader.gamma().map(unzigzag_wide)
}

/// Reads a tick that was written as its distance from another.
pub fn read_tick(reader: &mut BitReader, from: i64) -> Result<i64> {
    let tick = from + read_signed(reader)?;
    ensure!(tick.abs() <= MAX_TICK, BadPacket, "it names tick {tick}, which no server reaches");
    Ok(tick)
}

/// Reads a gamma code that is no more than `most`.
pub fn read_number(reader: &mut BitReader, name: &str, most: u64) -> Result<u64> {
    let number = reader.gamma()?;
    ensure!(number <= most, BadPacket, "{name} is {number}, and the most is {most}");
    Ok(number)
}

pub fn read_u32(reader: &mut BitReader, name: &str) -> Result<u32> {
    read_number(reader, name, u32::MAX.into()).map(|number| number as u32)
}

pub fn read_choice<T: Copy>(reader: &mut BitReader, name: &str, choices: &[T]) -> Result<T> {
    read_number(reader, name, choices.len() as u64 - 1).map(|index| choices[index as usize])
}

pub fn write_bytes(writer: &mut BitWriter, bytes: &[u8]) {
    writer.gamma(bytes.len() as u64);
    writer.bytes(bytes);
}

pub fn read_bytes(reader: &mut BitReader, name: &str, most: usize) -> Result<Vec<u8>> {
    let length = read_number(reader, name, most as u64)?;
    Ok(reader.lend_bytes(length as usize)?.collect())
}

pub fn read_text(reader: &mut BitReader, name: &str, most: usize) -> Result<String> {
    match String::from_utf8(read_bytes(reader, name, most)?) {
        Ok(text) if !text.contains('\0') => Ok(text),
        _ => bail!(BadPacket, "it has text that is not UTF-8, or that holds a zero"),
    }
}

/// The memory that reading may still take. It is asked before anything is allocated for a size that the bytes give.
#[derive(Clone, Copy)]
pub struct Budget(pub usize);

impl Budget {
    pub fn spend(&mut self, bytes: usize, what: &str) -> Result {
        ensure!(bytes <= self.0, Limit, "{what} would take more memory than max_memory_bytes allows");
        self.0 -= bytes;
        Ok(())
    }
}

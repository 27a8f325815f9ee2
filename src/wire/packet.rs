//! A buffer that is written at its end and read from a cursor. Each write and read happens whole or not at all.

use super::bits::{BitReader, BitWriter};
use crate::error::{Result, try_vec};

pub const MAX_PACKET_BYTES: usize = 1 << 24;

pub struct Packet {
    bytes: Vec<u8>,
    mark: Mark,
}

/// Both positions of a packet, in bits.
#[derive(Clone, Copy, Default)]
pub struct Mark {
    read: usize,
    written: usize,
}

impl Packet {
    pub fn new(capacity: usize) -> Result<Self> {
        ensure!(capacity <= MAX_PACKET_BYTES, Limit, "capacity is {capacity}; the most is {MAX_PACKET_BYTES}");
        Ok(Self { bytes: try_vec(0, capacity)?, mark: Mark::default() })
    }

    pub fn clear(&mut self) {
        self.mark = Mark::default();
    }

    /// Replaces the contents, and reads from their start.
    pub fn load(&mut self, bytes: &[u8]) -> Result {
        let (length, capacity) = (bytes.len(), self.bytes.len());
        ensure!(length <= capacity, BufferTooSmall, "{length} bytes do not fit a packet with room for {capacity}");
        self.bytes[..length].copy_from_slice(bytes);
        self.mark = Mark { read: 0, written: length * 8 };
        Ok(())
    }

    pub fn contents(&self) -> &[u8] {
        &self.bytes[..self.mark.written.div_ceil(8)]
    }

    pub fn read_position(&self) -> usize {
        self.mark.read
    }

    pub fn written_bits(&self) -> usize {
        self.mark.written
    }

    pub fn free_bits(&self) -> usize {
        self.bytes.len() * 8 - self.mark.written
    }

    pub fn seek(&mut self, position: usize) -> Result {
        let written = self.mark.written;
        ensure!(position <= written, InvalidArgument, "position_bits is {position}, and the packet has {written} bits");
        self.mark.read = position;
        Ok(())
    }

    pub fn mark(&self) -> Mark {
        self.mark
    }

    /// Takes back the reads and writes since `mark` was taken.
    pub fn restore(&mut self, mark: Mark) {
        BitWriter::new(&mut self.bytes).rewind(mark.written);
        self.mark = mark;
    }

    pub fn write(&mut self, fill: impl FnOnce(&mut BitWriter) -> Result) -> Result {
        let mut writer = BitWriter::at(&mut self.bytes, self.mark.written);
        let filled = fill(&mut writer);
        let written = writer.position();
        let result = filled.and_then(|()| writer.finish());
        match result {
            Ok(_) => self.mark.written = written,
            Err(_) => self.restore(self.mark),
        }
        result.map(drop)
    }

    pub fn read<T>(&mut self, take: impl FnOnce(&mut BitReader) -> Result<T>) -> Result<T> {
        let mut reader = BitReader::between(&self.bytes, self.mark.read, self.mark.written);
        let value = take(&mut reader)?;
        self.mark.read = reader.position();
        Ok(value)
    }
}

/// A string's length as .NET's `BinaryWriter` writes it: seven bits a byte, low bits first.
pub fn write_length(writer: &mut BitWriter, mut length: usize) {
    while length >= 0x80 {
        writer.bits(length as u64 | 0x80, 8);
        length >>= 7;
    }
    writer.bits(length as u64, 8);
}

pub fn read_length(reader: &mut BitReader) -> Result<usize> {
    let mut length = 0;
    for shift in [0, 7, 14, 21] {
        let byte = reader.bits(8)? as usize;
        length |= (byte & 0x7f) << shift;
        if byte < 0x80 {
            return Ok(length);
        }
    }
    bail!(BadPacket, "a string's length in the packet is larger than any packet")
}

/// Fails unless the next `length` bytes are there and are UTF-8. Consumes nothing.
pub fn check_text(reader: &BitReader, length: usize) -> Result {
    reader.require(length * 8)?;
    let mut ahead = reader.clone();
    let (mut character, mut held) = ([0; 4], 0);
    for _ in 0..length {
        character[held] = ahead.bits(8)? as u8;
        held = match std::str::from_utf8(&character[..=held]) {
            Ok(_) => 0,
            Err(error) if error.error_len().is_none() => held + 1,
            Err(_) => bail!(BadPacket, "a string in the packet is not UTF-8"),
        };
    }
    ensure!(held == 0, BadPacket, "a string in the packet is not UTF-8");
    Ok(())
}

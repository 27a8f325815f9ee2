//! A queue of the game's messages, and how a list of them is written.

use super::shared::{Addressee, CHANNELS, Message, PacketRoom, Postmark};
use crate::connection::handshake::Revision;
use crate::error::Result;
use crate::memory::Grow;
use crate::wire::MAX_AGE;
use crate::wire::bits::{BitReader, BitWriter, unzigzag_wide, zigzag_wide};
use std::collections::VecDeque;

pub const CHANNEL_BITS: u32 = CHANNELS.ilog2();
pub const USUAL_MESSAGES: usize = 32;
const USUAL_HEAD_BYTES: usize = 4;

/// Messages in order, with their bytes end to end.
#[derive(Default)]
pub struct MessageQueue {
    messages: VecDeque<Message>,
    bytes: VecDeque<u8>,
}

impl MessageQueue {
    /// It has room for the usual traffic, so that a first message allocates nothing.
    pub fn new() -> Self {
        Self { messages: VecDeque::with_capacity(USUAL_MESSAGES), bytes: VecDeque::with_capacity(1024) }
    }

    /// Makes room for one more message, and says whether the system gave it.
    pub fn reserve(&mut self, length: usize) -> bool {
        self.messages.grow(1) && self.bytes.grow(length)
    }

    pub fn push(&mut self, message: Message, bytes: impl Iterator<Item = u8>) {
        self.messages.push_back(message);
        self.bytes.extend(bytes);
    }

    pub fn len(&self) -> usize {
        self.messages.len()
    }

    pub fn byte_count(&self) -> usize {
        self.bytes.len()
    }

    /// The bytes of the first message.
    pub fn front_bytes(&self) -> impl Iterator<Item = u8> {
        self.bytes.range(..self.front().map_or(0, |message| message.length)).copied()
    }

    pub fn validate(&self) {
        assert_eq!(self.messages.iter().map(|message| message.length).sum::<usize>(), self.bytes.len());
    }

    /// Adds a message of the game's. A full backlog drops its oldest, and the result says whether it did.
    pub fn push_over(&mut self, backlog: usize, message: Message, bytes: &[u8]) -> Result<bool> {
        let (length, is_full) = (bytes.len(), self.len() == backlog);
        ensure!(self.reserve(length), OutOfMemory, "could not allocate room for a message of {length} bytes");
        if is_full {
            self.pop(&mut []);
        }
        self.push(message, bytes.iter().copied());
        Ok(is_full)
    }

    /// Adds a message that has arrived, and says whether there was room.
    pub fn push_within(&mut self, backlog: usize, message: Message, bytes: impl Iterator<Item = u8>) -> bool {
        let has_room = self.len() < backlog && self.reserve(message.length);
        if has_room {
            self.push(message, bytes);
        }
        has_room
    }

    pub fn front(&self) -> Option<Message> {
        self.messages.front().copied()
    }

    /// Removes the first message, and copies as much of it as fits to `out`.
    pub fn pop(&mut self, out: &mut [u8]) {
        let length = self.messages.pop_front().map_or(0, |message| message.length);
        out.iter_mut().zip(self.bytes.drain(..length)).for_each(|(target, byte)| *target = byte);
    }

    /// About how many bytes the messages from the one at `first` on take in a packet.
    pub fn cost_from(&self, first: usize) -> usize {
        let skipped: usize = self.messages.range(..first).map(|message| message.length).sum();
        self.bytes.len() - skipped + (self.len() - first) * USUAL_HEAD_BYTES
    }

    /// Drops the messages from before `tick`, and gives their number.
    pub fn drop_before(&mut self, tick: i64) -> u64 {
        let stale = self.messages.iter().take_while(|message| message.tick < tick).count();
        (0..stale).for_each(|_| self.pop(&mut []));
        stale as u64
    }

    /// Writes a list of the messages from the one at `first` on, and returns where it stopped. The first may reach the
    /// bit position `limits[0]`, and the rest `limits[1]`.
    pub fn write(
        &self,
        writer: &mut BitWriter,
        first: usize,
        room: PacketRoom,
        limits: [usize; 2],
        revision: Revision,
    ) -> usize {
        let mut offset: usize = self.messages.range(..first).map(|message| message.length).sum();
        let least_age = if room.is_last_tick && revision == Revision::First { 0 } else { -MAX_AGE };
        let mut next = first;
        for message in self.messages.range(first..) {
            let start = writer.position();
            writer.flag(true);
            if revision == Revision::Second {
                writer.bits(message.channel.into(), CHANNEL_BITS);
                writer.gamma(message.postmark.index.into());
                writer.flag(message.postmark.entity.is_some());
                message
                    .postmark
                    .entity
                    .into_iter()
                    .flat_map(Addressee::numbers)
                    .for_each(|number| writer.gamma(number));
            }
            writer.gamma(message.message_type.into());
            writer.gamma(zigzag_wide((room.tick - message.tick).clamp(least_age, MAX_AGE)));
            writer.gamma(message.length as u64);
            if writer.position() + 8 * message.length > limits[usize::from(next > first)] {
                writer.rewind(start);
                break;
            }
            self.bytes.range(offset..offset + message.length).for_each(|&byte| writer.bits(byte.into(), 8));
            (offset, next) = (offset + message.length, next + 1);
        }
        writer.flag(false);
        next
    }
}

/// The next message of a list in a packet of `tick`, and its bytes.
pub fn read_message<'a>(
    reader: &mut BitReader<'a>,
    tick: i64,
    max_length: usize,
    revision: Revision,
) -> Result<Option<(Message, impl Iterator<Item = u8> + use<'a>)>> {
    if !reader.flag()? {
        return Ok(None);
    }
    let (mut channel, mut postmark) = (0, Postmark::default());
    if revision == Revision::Second {
        (channel, postmark.index) = (reader.bits(CHANNEL_BITS)? as u8, reader.gamma()? as u16);
        if reader.flag()? {
            postmark.entity = Some(Addressee::from_numbers(reader.gamma()?, reader.gamma()?));
        }
    }
    let (message_type, age, length) = (reader.gamma()?, unzigzag_wide(reader.gamma()?), reader.gamma()?);
    let is_sound = message_type >> 32 == 0 && age.abs() <= MAX_AGE && length <= max_length as u64;
    ensure!(is_sound, BadPacket, "a message in the packet has an impossible kind, tick or length");
    let (message_type, length) = (message_type as u32, length as usize);
    let message = Message { message_type, channel, is_cancelled: false, tick: tick - age, length, postmark };
    Ok(Some((message, reader.lend_bytes(length)?)))
}

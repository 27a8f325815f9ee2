//! The receiving side of one channel.

use super::framing::{CANCELLED, CHUNK_BYTES, FIRST_OFFSET, LastHead, WINDOW_BYTES, read_head};
use super::queue::MessageQueue;
use super::ranges::Ranges;
use super::serials::Serials;
use super::shared::{Hold, Message, MessageLimits, Transfer};
use crate::error::Result;
use crate::memory::{Grow, ask};
use crate::time::MAX_TICK;
use std::collections::VecDeque;
use std::ops::Range;

/// An honest sender fills its gaps long before there are this many.
const MAX_GAPS: usize = 1024;

/// A large message that is arriving, or is waiting for the game.
struct Large {
    message: Message,
    /// It grows with what has really come. It stays empty for a message that is too long, which is passed over.
    bytes: Vec<u8>,
    done: usize,
    chunk_left: usize,
}

impl Large {
    fn is_over(&self) -> bool {
        self.done == self.message.length || self.message.is_cancelled
    }

    /// Doubles the room as it is needed, but never beyond the length. Says whether the system gave it.
    fn reserve(&mut self, more: usize) -> bool {
        let wanted = (self.done + more).max(2 * self.done).min(self.message.length);
        self.bytes.capacity() >= self.done + more || ask(|| self.bytes.try_reserve_exact(wanted - self.done))
    }
}

pub struct ReceiveStream {
    channel: u8,
    limits: MessageLimits,
    hold: Hold,
    /// The stream from `consumed` on, of which only the parts in `arrived` mean anything.
    bytes: VecDeque<u8>,
    arrived: Ranges,
    consumed: i64,
    last_head: LastHead,
    /// Nothing more is consumed while a large message waits, so all of `small` comes before it.
    small: MessageQueue,
    large: Option<Large>,
    dropped: u64,
}

impl ReceiveStream {
    pub fn new(channel: u8, limits: MessageLimits) -> Self {
        Self {
            channel,
            limits,
            hold: Hold::default(),
            bytes: VecDeque::with_capacity(512),
            arrived: Ranges::new(),
            consumed: FIRST_OFFSET,
            last_head: LastHead::default(),
            small: MessageQueue::new(),
            large: None,
            dropped: 0,
        }
    }

    pub fn consumed(&self) -> i64 {
        self.consumed
    }

    /// Messages that were longer than this end takes.
    pub fn dropped(&self) -> u64 {
        self.dropped
    }

    /// Refuses a segment that cannot be kept, and makes room for any other.
    pub fn prepare(&mut self, segment: Range<i64>) -> Result {
        let (channel, length) = (self.channel, segment.end - self.consumed);
        ensure!(length <= WINDOW_BYTES, BadPacket, "the packet has bytes beyond the window of channel {channel}");
        let fills_a_gap = segment.start <= self.consumed || self.arrived.touches(segment);
        ensure!(self.arrived.count() < MAX_GAPS || fills_a_gap, BadPacket, "channel {channel} has too many gaps");
        let more = (length.max(0) as usize).saturating_sub(self.bytes.len());
        ensure!(self.bytes.grow(more), OutOfMemory, "could not allocate {more} bytes for messages");
        Ok(())
    }

    /// Keeps a segment that has been prepared for.
    pub fn store(&mut self, segment: Range<i64>, bytes: impl Iterator<Item = u8>) {
        let new = segment.start.max(self.consumed)..segment.end;
        if !new.is_empty() {
            let place = (new.start - self.consumed) as usize..(new.end - self.consumed) as usize;
            self.bytes.resize(self.bytes.len().max(place.end), 0);
            let bytes = bytes.skip((new.start - segment.start) as usize);
            self.bytes.range_mut(place).zip(bytes).for_each(|(target, byte)| *target = byte);
            self.arrived.insert(new);
        }
    }

    /// Turns as much of the stream into messages as has arrived and has room.
    pub fn read(&mut self, hold: Hold, serials: &mut Serials) {
        self.hold = hold;
        while let Some(ready) = self.arrived.first().filter(|ready| ready.start == self.consumed) {
            let ready = (ready.end - ready.start) as usize;
            let used = if self.large.is_some() { self.read_chunk(ready) } else { self.read_message(ready, serials) };
            let Some(used) = used else { return };
            self.bytes.drain(..used);
            self.arrived.remove(self.consumed..self.consumed + used as i64);
            self.consumed += used as i64;
        }
    }

    /// Reads a small message or a large one's head, and gives the bytes that this used.
    fn read_message(&mut self, ready: usize, serials: &mut Serials) -> Option<usize> {
        let (sent, head) = read_head(self.bytes.range(..ready).copied(), self.last_head)?;
        let tick = sent.tick.saturating_add(self.hold.offset).max(-MAX_TICK);
        let (message, mut used) = (Message { tick, channel: self.channel, ..sent }.due_by(self.hold.latest_tick), head);
        if message.length > self.limits.datagram_bytes {
            self.large = Some(Large { message, bytes: Vec::new(), done: 0, chunk_left: 0 });
        } else {
            used += message.length;
            let is_kept = used <= ready
                && self.small.push_within(self.limits.backlog, message, self.bytes.range(head..used).copied());
            is_kept.then_some(())?;
        }
        self.last_head.note(sent);
        sent.postmark.serial.into_iter().for_each(|serial| serials.note(serial));
        Some(used)
    }

    /// Reads a chunk's marker or some of its bytes, and gives the bytes that this used.
    fn read_chunk(&mut self, ready: usize) -> Option<usize> {
        let large = self.large.as_mut().filter(|large| !large.is_over())?;
        let (is_wanted, mut used) = (large.message.length <= self.limits.incoming_bytes, 1);
        if large.chunk_left > 0 {
            used = ready.min(large.chunk_left);
            if is_wanted {
                large.reserve(used).then(|| large.bytes.extend(self.bytes.range(..used)))?;
            }
            (large.done, large.chunk_left) = (large.done + used, large.chunk_left - used);
        } else if self.bytes[0] == CANCELLED {
            (large.message.is_cancelled, large.bytes) = (true, Vec::new());
        } else {
            large.chunk_left = CHUNK_BYTES.min(large.message.length - large.done);
        }
        if !is_wanted && large.is_over() {
            (self.large, self.dropped) = (None, self.dropped + 1);
        }
        Some(used)
    }

    pub fn transfer(&self) -> Option<Transfer> {
        let is_kept =
            |large: &&Large| !large.message.is_cancelled && large.message.length <= self.limits.incoming_bytes;
        let Large { message, done, .. } = self.large.as_ref().filter(is_kept)?;
        Some(Transfer { message_type: message.message_type, length: message.length, done: *done })
    }

    pub fn peek(&self) -> Option<Message> {
        let large = self.large.as_ref().filter(|large| large.is_over());
        self.small.front().or(large.map(|large| Message { length: large.bytes.len(), ..large.message }))
    }

    /// Takes the message that `peek` gives, which makes room for more.
    pub fn pop(&mut self, buffer: &mut [u8], serials: &mut Serials) {
        if self.small.len() > 0 {
            self.small.pop(buffer);
        } else if let Some(large) = self.large.take() {
            buffer.iter_mut().zip(large.bytes).for_each(|(target, byte)| *target = byte);
        }
        self.read(self.hold, serials);
    }

    pub fn validate(&self) {
        assert!(self.bytes.len() as i64 <= WINDOW_BYTES && self.small.len() <= self.limits.backlog);
        assert!(self.large.as_ref().is_none_or(|large| large.bytes.capacity() <= self.limits.incoming_bytes));
        self.arrived.validate(self.consumed..self.consumed + self.bytes.len() as i64);
        self.small.validate();
    }
}

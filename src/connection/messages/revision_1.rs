//! Messages in revision 1: one ordered channel of whole messages, which goes back to the oldest after a time-out.

use super::queue::{MessageQueue, USUAL_MESSAGES, read_message};
use super::shared::{
    Allowance, Arrival, CheckedMessages, Delivery, MAX_HEAD_BYTES, Message, PacketRoom, REDUNDANT_BYTES,
};
use crate::connection::handshake::Revision;
use crate::error::Result;
use crate::memory::Grow;
use crate::time::unwrap_counter;
use crate::wire::FIRST_SEQUENCE;
use crate::wire::bits::{BitReader, BitWriter};
use std::collections::VecDeque;

const SEQUENCE_BITS: u32 = 16;
/// Packets that repeat an acknowledgement.
const ACK_REPEATS: u8 = 3;

pub struct SingleChannel {
    backlog: usize,
    max_length: usize,
    /// Reliable messages that are not acknowledged yet; the first has the number `acknowledged`.
    unacknowledged: MessageQueue,
    acknowledged: i64,
    /// How many of those have been sent since the last time-out.
    sent: usize,
    last_progress: f64,
    unreliable_out: MessageQueue,
    reliable_in: MessageQueue,
    unreliable_in: MessageQueue,
    /// Reliable messages that came after a gap, and their numbers. They count towards the backlog of `reliable_in`.
    early: MessageQueue,
    early_numbers: VecDeque<i64>,
    expected: i64,
    acks_owed: u8,
    /// The newest packet that has brought an unreliable message.
    newest_unreliable: i64,
    dropped: u64,
}

impl SingleChannel {
    pub fn new(backlog: usize, max_length: usize) -> Self {
        Self {
            backlog,
            max_length,
            unacknowledged: MessageQueue::new(),
            acknowledged: FIRST_SEQUENCE,
            sent: 0,
            last_progress: f64::NEG_INFINITY,
            unreliable_out: MessageQueue::new(),
            reliable_in: MessageQueue::new(),
            unreliable_in: MessageQueue::new(),
            early: MessageQueue::new(),
            early_numbers: VecDeque::with_capacity(USUAL_MESSAGES),
            expected: FIRST_SEQUENCE,
            acks_owed: 0,
            newest_unreliable: i64::MIN,
            dropped: 0,
        }
    }

    /// Reliable messages that are waiting for their acknowledgement.
    pub fn waiting(&self) -> usize {
        self.unacknowledged.len()
    }

    /// Messages that found no room, in either direction.
    pub fn dropped(&self) -> u64 {
        self.dropped
    }

    pub fn send(&mut self, message: Message, bytes: &[u8], delivery: Delivery) -> Result {
        ensure!(
            delivery != Delivery::CaughtUp,
            VersionMismatch,
            "the client is of release 1.0.0, and cannot be waited for"
        );
        let (backlog, is_reliable) = (self.backlog, delivery == Delivery::Reliable);
        let has_room = !is_reliable || self.waiting() < backlog;
        ensure!(has_room, Limit, "{backlog} reliable messages are unacknowledged, which is the backlog");
        let queue = if is_reliable { &mut self.unacknowledged } else { &mut self.unreliable_out };
        self.dropped += u64::from(queue.push_over(backlog, message, bytes)?);
        Ok(())
    }

    pub fn begin_round(&mut self, now: f64, stale_before: i64, patience_s: f64) {
        self.dropped += self.unreliable_out.drop_before(stale_before);
        if self.sent == 0 || now - self.last_progress > patience_s {
            (self.sent, self.last_progress) = (0, now);
        }
    }

    pub fn demand(&self) -> Allowance {
        let unsent = self.unacknowledged.cost_from(self.sent);
        let repeats = if self.is_backlog_small() { self.unacknowledged.cost_from(0) - unsent } else { 0 };
        Allowance { urgent: (unsent + self.unreliable_out.cost_from(0)) as i64, repeats: repeats as i64, bulk: 0 }
    }

    pub fn write(&mut self, writer: &mut BitWriter, room: PacketRoom, allowance: &mut Allowance) {
        let has_any = self.acks_owed > 0 || self.waiting() > 0 || self.unreliable_out.len() > 0;
        writer.flag(has_any);
        if !has_any {
            return;
        }
        self.acks_owed = self.acks_owed.saturating_sub(1);
        writer.bits(self.expected as u64, SEQUENCE_BITS);

        let repeats = std::mem::take(&mut allowance.repeats);
        let is_repeated = repeats > 0 && repeats >= self.demand().repeats && self.can_repeat(writer.position(), room);
        let first = if is_repeated { 0 } else { self.sent };
        allowance.urgent += if is_repeated { repeats } else { 0 };
        writer.bits((self.acknowledged + first as i64) as u64, SEQUENCE_BITS);

        let start = writer.position();
        let end = room.urgent.min(start + 8 * allowance.urgent.max(0) as usize);
        let limits = [if allowance.urgent > 0 { room.whole } else { 0 }, end];
        let written = self.unacknowledged.write(writer, first, room, limits, Revision::First);
        let limits = if written > self.sent { [end; 2] } else { limits };
        self.sent = self.sent.max(written);
        let written = self.unreliable_out.write(writer, 0, room, limits, Revision::First);
        (0..written).for_each(|_| self.unreliable_out.pop(&mut []));
        allowance.urgent -= ((writer.position() - start) / 8) as i64;
    }

    fn is_backlog_small(&self) -> bool {
        self.unacknowledged.byte_count() + 3 * self.waiting() <= REDUNDANT_BYTES
    }

    /// Whether the whole backlog should go again. It gives way to an unreliable message that it would keep out.
    fn can_repeat(&self, position: usize, room: PacketRoom) -> bool {
        let (count, bytes) = (self.waiting(), self.unacknowledged.byte_count());
        let leaves_room =
            |next: Message| position + 8 * (bytes + next.length + (count + 1) * MAX_HEAD_BYTES) <= room.whole;
        self.is_backlog_small()
            && position + 8 * self.unacknowledged.cost_from(0) <= room.urgent
            && self.unreliable_out.front().is_none_or(leaves_room)
    }

    pub fn check(&self, reader: &mut BitReader, tick: i64) -> Result {
        if reader.flag()? {
            let acknowledged = unwrap_counter(reader.bits(SEQUENCE_BITS)?, SEQUENCE_BITS, self.acknowledged);
            let is_sent = acknowledged <= self.acknowledged + self.waiting() as i64;
            ensure!(is_sent, BadPacket, "the packet acknowledges a message that was never sent");
            reader.bits(SEQUENCE_BITS)?;
            for _list in 0..2 {
                while read_message(reader, tick, self.max_length, Revision::First)?.is_some() {}
            }
        }
        Ok(())
    }

    pub fn receive(
        &mut self,
        CheckedMessages { mut reader, tick }: CheckedMessages,
        now: f64,
        arrival: Arrival,
        latest_tick: i64,
    ) -> Result {
        if !reader.flag()? {
            return Ok(());
        }
        let acknowledged = unwrap_counter(reader.bits(SEQUENCE_BITS)?, SEQUENCE_BITS, self.acknowledged);
        while self.acknowledged < acknowledged {
            self.unacknowledged.pop(&mut []);
            (self.acknowledged, self.sent, self.last_progress) =
                (self.acknowledged + 1, self.sent.saturating_sub(1), now);
        }
        let mut sequence = unwrap_counter(reader.bits(SEQUENCE_BITS)?, SEQUENCE_BITS, self.expected);
        for is_reliable in [true, false] {
            while let Some((message, bytes)) = read_message(&mut reader, tick, self.max_length, Revision::First)? {
                let message = Message { tick: message.tick.min(latest_tick), ..message };
                if is_reliable {
                    self.take_reliable(sequence, message, bytes);
                    (sequence, self.acks_owed) = (sequence + 1, ACK_REPEATS);
                } else if arrival.is_in_order(&mut self.newest_unreliable) {
                    self.dropped += u64::from(!self.unreliable_in.push_within(self.backlog, message, bytes));
                }
            }
        }
        Ok(())
    }

    /// A message that finds no room is not acknowledged, so it comes again. One after a gap is kept only if it is the
    /// newest so far, which needs no search; a sender repeats in order, so that loses little.
    fn take_reliable(&mut self, number: i64, message: Message, bytes: impl Iterator<Item = u8>) {
        let room = (self.backlog - self.reliable_in.len()) as i64;
        if !(0..room).contains(&(number - self.expected)) {
            return;
        }
        if number > self.expected {
            let is_newest = self.early_numbers.back().is_none_or(|&newest| number > newest);
            if is_newest && self.early.reserve(message.length) && self.early_numbers.grow(1) {
                self.early.push(message, bytes);
                self.early_numbers.push_back(number);
            }
        } else if self.reliable_in.reserve(message.length) {
            self.reliable_in.push(message, bytes);
            self.expected += 1;
            self.release_early();
        }
    }

    /// Passes on the messages that no longer follow a gap.
    fn release_early(&mut self) {
        while let Some((&number, message)) = self.early_numbers.front().zip(self.early.front()) {
            if number > self.expected {
                return;
            }
            if number == self.expected && self.reliable_in.reserve(message.length) {
                self.reliable_in.push(message, self.early.front_bytes());
                self.expected += 1;
            }
            self.early.pop(&mut []);
            self.early_numbers.pop_front();
        }
    }

    /// Whether the earliest message that has arrived is a reliable one. Those go first within a tick.
    fn is_reliable_next(&self) -> bool {
        let tick = |queue: &MessageQueue| queue.front().map_or(i64::MAX, |message| message.tick);
        tick(&self.reliable_in) <= tick(&self.unreliable_in)
    }

    /// The earliest message that has arrived.
    pub fn peek(&self) -> Option<Message> {
        if self.is_reliable_next() { self.reliable_in.front() } else { self.unreliable_in.front() }
    }

    /// Takes the message that `peek` gives. Its bytes go to `buffer`.
    pub fn pop(&mut self, buffer: &mut [u8]) {
        if self.is_reliable_next() { self.reliable_in.pop(buffer) } else { self.unreliable_in.pop(buffer) }
    }

    pub fn validate(&self) {
        for queue in [&self.unacknowledged, &self.unreliable_out, &self.reliable_in, &self.unreliable_in, &self.early] {
            assert!(queue.len() <= self.backlog);
            queue.validate();
        }
        assert!(self.sent <= self.waiting() && self.early.len() == self.early_numbers.len());
        assert!(std::iter::once(&self.expected).chain(&self.early_numbers).is_sorted_by(|a, b| a < b));
    }
}

//! The sending side of one channel.

use super::framing::{
    CANCELLED, CHUNK_BYTES, CHUNK_FOLLOWS, FIRST_OFFSET, LastHead, MAX_HEAD_BYTES, WINDOW_BYTES, write_head,
};
use super::order::LAST_INDEX;
use super::ranges::Ranges;
use super::shared::{Allowance, MAX_MESSAGE_BYTES, Message, REDUNDANT_BYTES, Transfer};
use crate::error::{Result, try_reserve};
use crate::memory::Grow;
use std::collections::VecDeque;
use std::ops::Range;

/// The most bytes that may wait in a channel for their turn in the stream.
const MAX_QUEUED_BYTES: usize = 2 * MAX_MESSAGE_BYTES;
pub const MAX_REPEATS: usize = 3;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Class {
    Urgent,
    Repeat,
    Bulk,
}

/// A large or held message, or one behind that, that is not yet wholly in the stream.
struct Queued {
    message: Message,
    bytes: Vec<u8>,
    /// How many of those are in the stream, once its head is.
    fed: Option<usize>,
    is_held: bool,
}

/// A large message that has begun, and that the receiver has yet to consume.
struct Begun {
    message: Message,
    /// The offsets of its head and its first chunk; and of its end, once that is in the stream.
    start: i64,
    chunks: i64,
    end: Option<i64>,
}

pub struct SendStream {
    datagram_bytes: usize,
    queued: VecDeque<Queued>,
    queued_bytes: usize,
    begun: VecDeque<Begun>,
    /// The stream from `consumed` on, and where each whole message in it ends.
    bytes: VecDeque<u8>,
    ends: VecDeque<i64>,
    last_head: LastHead,
    /// The receiver has passed on everything before this offset.
    consumed: i64,
    /// The first offset that has never been sent, and what it was when each of the latest rounds began.
    next: i64,
    round_starts: [i64; MAX_REPEATS + 1],
    /// What has been sent and is not known to have arrived; and the part of that which is known to be lost.
    unarrived: Ranges,
    lost: Ranges,
    /// What this round may still repeat.
    repeatable: Range<i64>,
    /// The furthest that a large message has been resent to, and the rounds that have begun since the last such resend.
    resent_end: i64,
    rounds_since_resend: usize,
}

impl SendStream {
    pub fn new(datagram_bytes: usize) -> Self {
        Self {
            datagram_bytes,
            queued: VecDeque::new(),
            queued_bytes: 0,
            begun: VecDeque::new(),
            bytes: VecDeque::with_capacity(512),
            ends: VecDeque::with_capacity(32),
            last_head: LastHead::default(),
            consumed: FIRST_OFFSET,
            next: FIRST_OFFSET,
            round_starts: [FIRST_OFFSET; _],
            unarrived: Ranges::new(),
            lost: Ranges::new(),
            repeatable: 0..0,
            resent_end: FIRST_OFFSET,
            rounds_since_resend: 0,
        }
    }

    pub fn waiting(&self) -> usize {
        self.ends.len() + self.queued.len()
    }

    pub fn consumed(&self) -> i64 {
        self.consumed
    }

    /// The end of what has been sent.
    pub fn sent(&self) -> i64 {
        self.next
    }

    fn end(&self) -> i64 {
        self.consumed + self.bytes.len() as i64
    }

    /// The offset from which the stream is sent only with the bytes that are left over.
    fn bulk_from(&self) -> i64 {
        self.begun.front().map_or(i64::MAX, |begun| begun.start)
    }

    /// Whether this class of bytes is for it. Small messages may not spend what is meant for another channel's large one.
    pub fn may_send(&self, class: Class) -> bool {
        if class == Class::Bulk { !self.begun.is_empty() } else { self.waiting() > 0 }
    }

    /// Whether a message of this length would go at once.
    pub fn is_clear_for(&self, length: usize) -> bool {
        self.queued.is_empty() && self.begun.is_empty() && length <= self.datagram_bytes
    }

    pub fn held_since(&self) -> Option<i64> {
        self.queued.front().filter(|front| front.is_held).map(|front| front.message.tick)
    }

    pub fn release(&mut self, through: i64, tick: i64) {
        for Queued { message, is_held, .. } in
            self.queued.iter_mut().filter(|queued| queued.is_held && queued.message.tick <= through)
        {
            (message.tick, message.postmark.index, *is_held) = (tick, LAST_INDEX, false);
        }
        self.feed(self.end());
    }

    pub fn push(&mut self, message: Message, bytes: &[u8], is_held: bool) -> Result {
        let length = bytes.len();
        if self.queued.is_empty() && length <= self.datagram_bytes && !is_held {
            let has_room = self.bytes.grow(MAX_HEAD_BYTES + length) && self.ends.grow(1);
            ensure!(has_room, OutOfMemory, "could not allocate room for a message of {length} bytes");
            self.write_whole(message, bytes);
            return Ok(());
        }
        let waiting = self.queued_bytes;
        ensure!(
            waiting + length <= MAX_QUEUED_BYTES,
            Limit,
            "{waiting} bytes are waiting in channel {}, and the most is {MAX_QUEUED_BYTES}",
            message.channel
        );
        let mut copy = Vec::new();
        try_reserve(&mut copy, length)?;
        copy.extend_from_slice(bytes);
        self.queued.push_back(Queued { message, bytes: copy, fed: None, is_held });
        self.queued_bytes += length;
        self.feed(self.end());
        Ok(())
    }

    fn write_whole(&mut self, message: Message, bytes: &[u8]) {
        write_head(&mut self.bytes, message, &mut self.last_head);
        self.bytes.extend(bytes);
        self.ends.push_back(self.end());
    }

    /// Moves queued messages into the stream. A large one's chunks go only as far as `until` needs, so that little is
    /// wasted if it is cancelled.
    fn feed(&mut self, until: i64) {
        while let Some(mut front) = self.held_since().is_none().then(|| self.queued.pop_front()).flatten() {
            let (message, start) = (front.message, self.end());
            if message.length <= self.datagram_bytes {
                self.write_whole(message, &front.bytes);
                self.queued_bytes -= message.length;
                continue;
            }
            let fed = front.fed.get_or_insert_with(|| {
                write_head(&mut self.bytes, message, &mut self.last_head);
                self.begun.push_back(Begun { message, start, chunks: self.end(), end: None });
                0
            });
            for chunk in front.bytes[*fed..].chunks(CHUNK_BYTES) {
                if self.end() >= until {
                    break;
                }
                self.bytes.push_back(CHUNK_FOLLOWS);
                self.bytes.extend(chunk);
                (*fed, self.queued_bytes) = (*fed + chunk.len(), self.queued_bytes - chunk.len());
            }
            if *fed < message.length {
                return self.queued.push_front(front);
            }
            self.end_large(false);
        }
    }

    fn end_large(&mut self, is_cancelled: bool) {
        let end = self.end();
        self.ends.push_back(end);
        if let Some(begun) = self.begun.back_mut() {
            (begun.end, begun.message.is_cancelled) = (Some(end), is_cancelled);
        }
    }

    pub fn cancel(&mut self, message_type: u32) -> bool {
        let (before, mut has_begun) = (self.queued.len(), false);
        self.queued.retain(|queued| {
            let goes = queued.message.message_type == message_type && queued.message.length > self.datagram_bytes;
            if goes {
                has_begun |= queued.fed.is_some();
                self.queued_bytes -= queued.message.length - queued.fed.unwrap_or(0);
            }
            !goes
        });
        let any = self.queued.len() < before;
        if has_begun {
            self.bytes.push_back(CANCELLED);
            self.end_large(true);
        }
        self.feed(self.end());
        any
    }

    pub fn transfer(&self) -> Option<Transfer> {
        let Begun { message, chunks, .. } = self.begun.iter().find(|begun| !begun.message.is_cancelled)?;
        let with_markers = (self.consumed - chunks).max(0) as usize;
        let done = with_markers - with_markers.div_ceil(CHUNK_BYTES + 1);
        Some(Transfer { message_type: message.message_type, length: message.length, done })
    }

    /// What was first sent in the last `repeats` rounds may go again in this one. A large message gets no such copies,
    /// but for the resends at its end: there each further loss would cost a round trip, with nothing else to send.
    pub fn begin_round(&mut self, repeats: usize) {
        self.round_starts.rotate_right(1);
        self.round_starts[0] = self.next;
        let end = self.next.min(self.bulk_from());
        let is_small = self.unarrived.bytes_within(self.consumed..end) <= REDUNDANT_BYTES as i64;
        self.repeatable = if is_small { self.consumed } else { self.round_starts[repeats] }..end;
        self.rounds_since_resend = self.rounds_since_resend.saturating_add(1);
        if self.rounds_since_resend <= repeats && self.resent_end > end && self.demand().bulk == 0 {
            self.repeatable = self.consumed..self.resent_end;
        }
    }

    pub fn demand(&self) -> Allowance {
        let feedable = self
            .queued
            .front()
            .filter(|front| !front.is_held)
            .map_or(0, |front| front.message.length - front.fed.unwrap_or(0));
        let end = (self.end() + feedable as i64).min(self.consumed + WINDOW_BYTES);
        let before = |end: i64| self.lost.bytes_within(self.consumed..end) + (end - self.next).max(0);
        let urgent = before(end.min(self.bulk_from()));
        Allowance { urgent, repeats: self.unarrived.bytes_within(self.repeatable.clone()), bulk: before(end) - urgent }
    }

    /// The next part of the stream to send in this class, of at most `most` bytes. It counts as sent.
    pub fn take_segment(&mut self, class: Class, most: usize) -> Option<Range<i64>> {
        let cut = |range: Range<i64>| range.start..range.end.min(range.start + most as i64);
        let limit = if class == Class::Bulk { i64::MAX } else { self.bulk_from() }.min(self.consumed + WINDOW_BYTES);
        let again = match class {
            Class::Repeat => Some(self.unarrived.within(self.repeatable.clone()).next()?),
            _ => self.lost.within(self.consumed..limit).next(),
        };
        if let Some(segment) = again.map(cut) {
            if class == Class::Bulk {
                (self.resent_end, self.rounds_since_resend) = (self.resent_end.max(segment.end), 0);
            }
            self.lost.remove(segment.clone());
            self.repeatable.start = self.repeatable.start.max(segment.end);
            return Some(segment);
        }
        self.feed(limit.min(self.next + most as i64));
        let segment = Some(cut(self.next..self.end().min(limit))).filter(|segment| !segment.is_empty())?;
        self.unarrived.insert(segment.clone());
        self.next = segment.end;
        Some(segment)
    }

    pub fn bytes_of(&self, segment: Range<i64>) -> impl Iterator<Item = u8> {
        self.bytes.range((segment.start - self.consumed) as usize..(segment.end - self.consumed) as usize).copied()
    }

    pub fn settle(&mut self, segment: Range<i64>, arrived: bool) {
        if arrived {
            self.unarrived.remove(segment.clone());
            self.lost.remove(segment);
        } else {
            self.unarrived.within(segment).for_each(|part| self.lost.insert(part));
        }
    }

    /// Forgets what the receiver has passed on, which is no more than has been sent.
    pub fn note_consumed(&mut self, consumed: i64) {
        if consumed > self.consumed {
            self.settle(self.consumed..consumed, true);
            self.bytes.drain(..(consumed - self.consumed) as usize);
            self.consumed = consumed;
            self.ends.drain(..self.ends.partition_point(|&end| end <= consumed));
            self.begun.retain(|begun| begun.end.is_none_or(|end| end > consumed));
        }
    }

    pub fn validate(&self) {
        assert!(self.consumed <= self.next && self.next <= self.end().min(self.consumed + WINDOW_BYTES));
        self.unarrived.validate(self.consumed..self.next);
        self.lost.validate(self.consumed..self.next);
        let unfed = |queued: &Queued| queued.message.length - queued.fed.unwrap_or(0);
        assert_eq!(self.queued.iter().map(unfed).sum::<usize>(), self.queued_bytes);
        assert!(self.queued.front().is_none_or(|front| front.fed.is_some() || front.is_held));
    }
}

//! What the messages of both revisions have in common.

use super::order::{moved_back, order};
use crate::error::Result;
use crate::wire::bits::BitReader;

pub const CHANNELS: usize = 4;
/// Below half the range of revision 1's message numbers, so those never wrap unseen.
pub const MAX_BACKLOG: usize = 16_384;
/// The most that a message in one datagram adds to its bytes.
pub const MAX_HEAD_BYTES: usize = 24;
pub const MAX_MESSAGE_BYTES: usize = 64 << 20;
/// A backlog this small is sent in every round until it is acknowledged, so that a loss costs no round trip.
pub const REDUNDANT_BYTES: usize = 128;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Delivery {
    Reliable,
    Unreliable,
    /// Reliable, and held back until it is released.
    CaughtUp,
}

/// How the game wants a message sent.
#[derive(Clone, Copy, Debug)]
pub struct Envelope {
    pub channel: u8,
    pub message_type: u32,
    pub delivery: Delivery,
    pub entity: Option<Addressee>,
}

/// The entity that a message is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Addressee {
    pub id: u32,
    /// For how many ticks at most it has been in view. That tells it from an earlier life of its id, so it is left out
    /// once the receiver is known to have this one.
    pub age: Option<u16>,
}

impl Addressee {
    /// The id and the age, as they are written.
    pub(super) fn numbers(self) -> [u64; 2] {
        [self.id.into(), self.age.map_or(0, |age| u64::from(age) + 1)]
    }

    pub(super) fn from_numbers(id: u64, age: u64) -> Self {
        Self { id: id as u32, age: age.checked_sub(1).map(|age| age as u16) }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Message {
    pub message_type: u32,
    pub channel: u8,
    /// It stands for a large message that its sender gave up, and has no bytes.
    pub is_cancelled: bool,
    pub tick: i64,
    pub length: usize,
    pub postmark: Postmark,
}

impl Message {
    /// The message with a tick no later than `latest_tick`, which keeps its place and its addressee.
    pub(super) fn due_by(self, latest_tick: i64) -> Self {
        if self.tick <= latest_tick {
            return self;
        }
        let moved_ticks = self.tick.saturating_sub(latest_tick).try_into().unwrap_or(u32::MAX);
        let postmark = Postmark { index: moved_back(self.postmark.index), moved_ticks, ..self.postmark };
        Self { tick: latest_tick, postmark, ..self }
    }

    pub fn order(&self) -> (i64, u16) {
        order(self.tick, self.postmark.index)
    }

    /// The tick and the index that its sender gave it.
    pub fn sent_order(&self) -> (i64, u16) {
        (self.tick + i64::from(self.postmark.moved_ticks), self.order().1)
    }
}

/// What places one of a server's messages among its spawns and despawns.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Postmark {
    /// How many messages came before it in its tick.
    pub index: u16,
    /// How many ticks early the receiver gives it, as when the sender has stopped running them.
    pub moved_ticks: u32,
    /// Its number among those that a spawn or despawn waits for: the reliable ones that nothing large holds up.
    pub serial: Option<u16>,
    pub entity: Option<Addressee>,
}

/// How far a sender's messages have got.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct MessageCount {
    /// The tick of the last, and how many that tick has had.
    pub tick: i64,
    pub in_tick: u16,
    pub next_serial: u16,
}

#[derive(Clone, Copy)]
pub struct MessageLimits {
    /// Messages that may wait, in each direction, channel and kind of delivery.
    pub backlog: usize,
    /// The longest message that fits one datagram. A longer one is large.
    pub datagram_bytes: usize,
    /// The longest that this end takes, and that the other does.
    pub incoming_bytes: usize,
    pub outgoing_bytes: usize,
    /// This end gives its messages their places.
    pub is_postmarked: bool,
}

impl MessageLimits {
    pub fn check(&self, length: usize, delivery: Delivery) -> Result {
        let (small, most) = (self.datagram_bytes, self.outgoing_bytes);
        ensure!(
            length <= small || delivery != Delivery::Unreliable,
            Limit,
            "the message has {length} bytes, and the mtu allows an unreliable one {small}"
        );
        ensure!(
            length <= most,
            Limit,
            "the message has {length} bytes, and the mtu and the receiver's max_message_bytes allow {most}"
        );
        Ok(())
    }
}

/// Bytes for each kind of message data, in the order of their claim on the budget.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Allowance {
    /// New small messages, and those that were lost. A whole message may take this below zero.
    pub urgent: i64,
    /// Early copies of what may yet turn out to be lost.
    pub repeats: i64,
    /// Large messages, and whatever waits behind them in their channels.
    pub bulk: i64,
}

impl Allowance {
    /// Whether this permits any of a demand.
    pub fn covers_any_of(&self, demand: Self) -> bool {
        self.urgent.min(demand.urgent) > 0 || self.repeats.min(demand.repeats) > 0 || self.bulk.min(demand.bulk) > 0
    }
}

/// One packet, and the bit positions in it that messages may reach.
#[derive(Clone, Copy)]
pub struct PacketRoom {
    pub sequence: i64,
    pub tick: i64,
    /// No later tick is coming, as in a pause. A receiver of revision 1 would wait for one, so no message may bear it.
    pub is_last_tick: bool,
    /// For the first message that cannot be split.
    pub whole: usize,
    pub urgent: usize,
    pub bulk: usize,
}

/// How the ticks of arriving messages are read.
#[derive(Clone, Copy, Default)]
pub struct Hold {
    /// What to add to a tick of the sender's to get one of the receiver's.
    pub offset: i64,
    /// No message is held for later than this, whatever the peer says.
    pub latest_tick: i64,
}

/// Where a packet stands among those that have arrived.
#[derive(Clone, Copy)]
pub struct Arrival {
    pub sequence: i64,
    pub is_overtaken: bool,
}

impl Arrival {
    /// Whether its unreliable messages may be taken, given the `newest` packet that a channel's have come in. One is
    /// dropped rather than given after a later one, so the last that the game gets is the latest.
    pub(super) fn is_in_order(self, newest: &mut i64) -> bool {
        *newest = self.sequence.max(*newest);
        !self.is_overtaken || self.sequence == *newest
    }
}

/// How far a large message has got.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Transfer {
    pub message_type: u32,
    pub length: usize,
    /// The bytes that the receiver has, with none missing before them.
    pub done: usize,
}

/// The part of a packet that holds messages, known to be well formed.
pub struct CheckedMessages<'a> {
    pub(super) reader: BitReader<'a>,
    pub(super) tick: i64,
}

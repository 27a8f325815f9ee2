//! The game's messages, in both directions. In revision 2 each channel is a stream of bytes, of which only the parts
//! that were lost are sent again. `revision_1` has what a released peer speaks.

mod channels;
mod framing;
mod order;
mod queue;
mod ranges;
mod receive_stream;
mod revision_1;
mod send_stream;
mod serials;
mod shared;
#[cfg(test)]
mod tests;

pub use channels::LEAST_SEGMENT_BYTES;
pub use order::{moved_back, order};
pub use shared::{
    Addressee, Allowance, Arrival, CHANNELS, CheckedMessages, Delivery, Envelope, Hold, MAX_BACKLOG, MAX_HEAD_BYTES,
    MAX_MESSAGE_BYTES, Message, MessageCount, MessageLimits, PacketRoom, Postmark, Transfer,
};

use super::handshake::Revision;
use crate::error::Result;
use crate::wire::bits::{BitReader, BitWriter};
use channels::Channels;
use revision_1::SingleChannel;

enum Carrier {
    Single(Box<SingleChannel>),
    Channels(Box<Channels>),
}

pub struct Messages {
    carrier: Carrier,
    limits: MessageLimits,
    /// Messages to everyone that this connection had no room for, and those to an entity that was not there.
    refused: u64,
}

/// Calls the same method of either carrier.
macro_rules! either {
    ($carrier:expr, $method:ident($($argument:expr),*)) => {
        match $carrier {
            Carrier::Single(carrier) => carrier.$method($($argument),*),
            Carrier::Channels(carrier) => carrier.$method($($argument),*),
        }
    };
}

impl Messages {
    pub fn new(revision: Revision, limits: MessageLimits) -> Self {
        let carrier = match revision {
            Revision::First => Carrier::Single(Box::new(SingleChannel::new(limits.backlog, limits.datagram_bytes))),
            Revision::Second => Carrier::Channels(Box::new(Channels::new(limits))),
        };
        Self { carrier, limits, refused: 0 }
    }

    /// The longest reliable message that the other end will take.
    pub fn peer_limit(&self) -> usize {
        self.limits.outgoing_bytes
    }

    /// A full backlog refuses a reliable message, and drops the oldest unreliable one.
    pub fn send(&mut self, envelope: Envelope, tick: i64, bytes: &[u8]) -> Result {
        let Envelope { channel, message_type, delivery, entity } = envelope;
        self.limits.check(bytes.len(), delivery)?;
        let message = Message {
            message_type,
            channel,
            is_cancelled: false,
            tick,
            length: bytes.len(),
            postmark: Postmark { entity, ..Postmark::default() },
        };
        either!(&mut self.carrier, send(message, bytes, delivery))
    }

    /// As `send`, for a caller that goes on regardless. Says whether the message was taken, and counts it if not.
    pub fn offer(&mut self, envelope: Envelope, tick: i64, bytes: &[u8]) -> bool {
        let is_taken = self.send(envelope, tick, bytes).is_ok();
        self.refused += u64::from(!is_taken);
        is_taken
    }

    fn channels(&self) -> Option<&Channels> {
        if let Carrier::Channels(channels) = &self.carrier { Some(channels) } else { None }
    }

    pub fn count(&self) -> MessageCount {
        self.channels().map(Channels::count).unwrap_or_default()
    }

    /// Whether every message with a serial before this one has arrived.
    pub fn has_all_before(&self, serial: u16) -> bool {
        self.channels().is_none_or(|channels| channels.has_all_before(serial))
    }

    /// The earliest tick of a message that is next in its channel and is being held back.
    pub fn held_since(&self) -> Option<i64> {
        self.channels()?.held_since()
    }

    /// Lets the held messages from up to tick `through` go, as the last of `tick`.
    pub fn release(&mut self, through: i64, tick: i64) {
        if let Carrier::Channels(channels) = &mut self.carrier {
            channels.release(through, tick);
        }
    }

    /// Drops the message that `peek` gives.
    pub fn discard(&mut self) {
        self.pop(&mut []);
        self.count_dropped();
    }

    /// Counts a message that has been popped, and that the game will not be given.
    pub fn count_dropped(&mut self) {
        self.refused += 1;
    }

    /// Reliable messages that are waiting for their acknowledgement.
    pub fn waiting(&self) -> usize {
        either!(&self.carrier, waiting())
    }

    /// Messages that found no room, in either direction.
    pub fn dropped(&self) -> u64 {
        self.refused + either!(&self.carrier, dropped())
    }

    /// Begins a round of packets. Unreliable messages from before `stale_before` are dropped, an acknowledgement may
    /// take `patience_s`, and `loss` is the recent share of this end's packets that did not arrive.
    pub fn begin_round(&mut self, now: f64, stale_before: i64, patience_s: f64, loss: f64) {
        match &mut self.carrier {
            Carrier::Single(channel) => channel.begin_round(now, stale_before, patience_s),
            Carrier::Channels(channels) => channels.begin_round(stale_before, loss),
        }
    }

    /// The bytes that it would take to send all that may be sent now.
    pub fn demand(&self) -> Allowance {
        either!(&self.carrier, demand())
    }

    /// Writes what `allowance` and `room` permit, and takes what that cost off the allowance.
    pub fn write(&mut self, writer: &mut BitWriter, room: PacketRoom, allowance: &mut Allowance) {
        either!(&mut self.carrier, write(writer, room, allowance));
    }

    /// Takes the news of whether one of this end's packets arrived.
    pub fn settle(&mut self, sequence: i64, arrived: bool) {
        if let Carrier::Channels(channels) = &mut self.carrier {
            channels.settle(sequence, arrived);
        }
    }

    /// Reads past the messages in a packet of `tick`, and makes room for them. It changes nothing else.
    pub fn check<'a>(&mut self, reader: &mut BitReader<'a>, tick: i64) -> Result<CheckedMessages<'a>> {
        let checked = CheckedMessages { reader: reader.clone(), tick };
        either!(&mut self.carrier, check(reader, tick)).map(|()| checked)
    }

    pub fn receive(&mut self, messages: CheckedMessages, now: f64, arrival: Arrival, hold: Hold) -> Result {
        match &mut self.carrier {
            Carrier::Single(channel) => channel.receive(messages, now, arrival, hold.latest_tick),
            Carrier::Channels(channels) => channels.receive(messages, arrival, hold),
        }
    }

    /// The earliest message that has arrived.
    pub fn peek(&self) -> Option<Message> {
        either!(&self.carrier, peek())
    }

    /// Takes the message that `peek` gives. Its bytes go to `buffer`.
    pub fn pop(&mut self, buffer: &mut [u8]) {
        either!(&mut self.carrier, pop(buffer));
    }

    /// The large message that a channel is sending, or is receiving.
    pub fn transfer(&self, channel: u8, is_incoming: bool) -> Option<Transfer> {
        self.channels()?.transfer(channel, is_incoming)
    }

    /// Gives up a channel's large messages of one type, and says whether there was any that it was not too late for.
    pub fn cancel(&mut self, channel: u8, message_type: u32) -> bool {
        let Carrier::Channels(channels) = &mut self.carrier else { return false };
        channels.cancel(channel, message_type)
    }

    pub fn validate(&self) {
        either!(&self.carrier, validate());
    }
}

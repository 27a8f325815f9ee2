//! Messages in revision 2: segments of each channel's stream, and unreliable messages, in and out of packets.

use super::order::MAX_INDEX;
use super::queue::{CHANNEL_BITS, MessageQueue, read_message};
use super::receive_stream::ReceiveStream;
use super::send_stream::{Class, MAX_REPEATS, SendStream};
use super::serials::Serials;
use super::shared::{
    Allowance, Arrival, CHANNELS, CheckedMessages, Delivery, Hold, Message, MessageCount, MessageLimits, PacketRoom,
    Transfer,
};
use crate::connection::handshake::Revision;
use crate::error::Result;
use crate::time::unwrap_counter;
use crate::wire::bits::{BitReader, BitWriter};
use std::collections::VecDeque;
use std::ops::Range;

const OFFSET_BITS: u32 = 24;
/// The most that a segment adds to its bytes, and about what it usually does.
const MAX_SEGMENT_HEAD_BYTES: usize = 8;
const USUAL_SEGMENT_HEAD_BYTES: i64 = 6;
/// A shorter segment would be mostly head, so the allowance is overdrawn instead.
pub const LEAST_SEGMENT_BYTES: i64 = 32;
/// Each of these shares of lost packets calls for one more early copy, so that under 0.3% of messages wait for a resend.
const LOSS_FOR_REPEATS: [f64; MAX_REPEATS] = [0.02, 0.05, 0.13];

struct Channel {
    outgoing: SendStream,
    incoming: ReceiveStream,
    /// The other end knows that this much of its stream has been consumed.
    reported: i64,
    /// Every packet from this sequence number on has said that at least this much has.
    reporting: Option<(i64, i64)>,
    /// The newest packet that has brought it an unreliable message.
    newest_unreliable: i64,
}

/// A segment in a packet whose fate is not known yet.
struct InFlight {
    sequence: i64,
    channel: usize,
    segment: Range<i64>,
}

pub struct Channels {
    limits: MessageLimits,
    channels: [Channel; CHANNELS],
    in_flight: VecDeque<InFlight>,
    /// The channel that is served first. It moves on with each packet, so that they share alike.
    first: usize,
    unreliable_out: MessageQueue,
    unreliable_in: MessageQueue,
    /// How many more bytes unreliable messages have lately had than reliable ones.
    unreliable_lead: i64,
    dropped: u64,
    count: MessageCount,
    serials: Serials,
}

impl Channels {
    pub fn new(limits: MessageLimits) -> Self {
        let channel = |index: usize| {
            let incoming = ReceiveStream::new(index as u8, limits);
            Channel {
                outgoing: SendStream::new(limits.datagram_bytes),
                reported: incoming.consumed(),
                incoming,
                reporting: None,
                newest_unreliable: i64::MIN,
            }
        };
        Self {
            limits,
            channels: std::array::from_fn(channel),
            in_flight: VecDeque::with_capacity(64),
            first: 0,
            unreliable_out: MessageQueue::new(),
            unreliable_in: MessageQueue::new(),
            unreliable_lead: 0,
            dropped: 0,
            count: MessageCount::default(),
            serials: Serials::new(),
        }
    }

    pub fn waiting(&self) -> usize {
        self.channels.iter().map(|channel| channel.outgoing.waiting()).sum()
    }

    pub fn dropped(&self) -> u64 {
        self.dropped + self.channels.iter().map(|channel| channel.incoming.dropped()).sum::<u64>()
    }

    pub fn count(&self) -> MessageCount {
        self.count
    }

    pub fn has_all_before(&self, serial: u16) -> bool {
        self.serials.has_all_before(serial)
    }

    pub fn held_since(&self) -> Option<i64> {
        self.busy().filter_map(SendStream::held_since).min()
    }

    pub fn release(&mut self, through: i64, tick: i64) {
        self.channels.iter_mut().for_each(|channel| channel.outgoing.release(through, tick));
    }

    pub fn send(&mut self, mut message: Message, bytes: &[u8], delivery: Delivery) -> Result {
        let MessageCount { tick, in_tick, next_serial } = self.count;
        let index = if tick == message.tick { in_tick } else { 0 };
        let is_awaited = delivery == Delivery::Reliable
            && self.channels[usize::from(message.channel)].outgoing.is_clear_for(bytes.len());
        if self.limits.is_postmarked {
            (message.postmark.index, message.postmark.serial) = (index, is_awaited.then_some(next_serial));
        }
        self.queue(message, bytes, delivery)?;
        self.count = MessageCount {
            tick: message.tick,
            in_tick: MAX_INDEX.min(index + 1),
            next_serial: next_serial.wrapping_add(is_awaited.into()),
        };
        Ok(())
    }

    fn queue(&mut self, message: Message, bytes: &[u8], delivery: Delivery) -> Result {
        let backlog = self.limits.backlog;
        if delivery == Delivery::Unreliable {
            self.dropped += u64::from(self.unreliable_out.push_over(backlog, message, bytes)?);
            return Ok(());
        }
        let stream = &mut self.channels[usize::from(message.channel)].outgoing;
        ensure!(
            stream.waiting() < backlog,
            Limit,
            "{backlog} reliable messages are unacknowledged, which is the backlog"
        );
        stream.push(message, bytes, delivery == Delivery::CaughtUp)
    }

    pub fn transfer(&self, channel: u8, is_incoming: bool) -> Option<Transfer> {
        let channel = &self.channels[usize::from(channel)];
        if is_incoming { channel.incoming.transfer() } else { channel.outgoing.transfer() }
    }

    pub fn cancel(&mut self, channel: u8, message_type: u32) -> bool {
        self.channels[usize::from(channel)].outgoing.cancel(message_type)
    }

    fn busy(&self) -> impl Iterator<Item = &SendStream> {
        self.channels.iter().map(|channel| &channel.outgoing).filter(|stream| stream.waiting() > 0)
    }

    pub fn begin_round(&mut self, stale_before: i64, loss: f64) {
        self.dropped += self.unreliable_out.drop_before(stale_before);
        let repeats = LOSS_FOR_REPEATS.partition_point(|&share| share <= loss);
        for channel in self.channels.iter_mut().filter(|channel| channel.outgoing.waiting() > 0) {
            channel.outgoing.begin_round(repeats);
        }
    }

    pub fn demand(&self) -> Allowance {
        let with_head = |bytes: i64| if bytes > 0 { bytes + bytes / 64 + USUAL_SEGMENT_HEAD_BYTES } else { 0 };
        let add = |all: Allowance, one: Allowance| Allowance {
            urgent: all.urgent + with_head(one.urgent),
            repeats: all.repeats + with_head(one.repeats),
            bulk: all.bulk + with_head(one.bulk),
        };
        let unreliable = Allowance { urgent: self.unreliable_out.cost_from(0) as i64, ..Allowance::default() };
        self.busy().map(SendStream::demand).fold(unreliable, add)
    }

    pub fn write(&mut self, writer: &mut BitWriter, room: PacketRoom, allowance: &mut Allowance) {
        let is_unreported = |channel: &Channel| channel.incoming.consumed() > channel.reported;
        let demand = self.demand();
        let has_any = allowance.covers_any_of(demand) || self.channels.iter().any(is_unreported);
        writer.flag(has_any);
        if !has_any {
            return;
        }
        for channel in &mut self.channels {
            writer.flag(is_unreported(channel));
            if is_unreported(channel) {
                writer.bits(channel.incoming.consumed() as u64, OFFSET_BITS);
                channel.reporting.get_or_insert((room.sequence, channel.incoming.consumed()));
            }
        }
        self.first = (self.first + 1) % CHANNELS;
        self.write_unreliable(writer, room, demand.urgent, &mut allowance.urgent);
        let before = allowance.urgent;
        self.write_segments(writer, room.sequence, Class::Urgent, room.urgent, &mut allowance.urgent);
        self.unreliable_lead = (self.unreliable_lead - (before - allowance.urgent)).max(0);
        self.write_segments(writer, room.sequence, Class::Repeat, room.urgent, &mut allowance.repeats);
        self.write_segments(writer, room.sequence, Class::Bulk, room.bulk, &mut allowance.bulk);
        writer.flag(false);
    }

    /// When the urgent messages do not all fit, unreliable ones go first only once the reliable ones have had as
    /// many bytes.
    fn write_unreliable(&mut self, writer: &mut BitWriter, room: PacketRoom, demand: i64, allowance: &mut i64) {
        let (start, reliable) = (writer.position(), demand - self.unreliable_out.cost_from(0) as i64);
        let is_their_turn = reliable == 0 || self.unreliable_lead <= 0;
        let end = room.urgent.min(start + 8 * (*allowance).max(0) as usize);
        let limits = match is_their_turn && *allowance > 0 {
            true => [room.whole, end],
            false => [end.saturating_sub(8 * reliable as usize); 2],
        };
        let written = self.unreliable_out.write(writer, 0, room, limits, Revision::Second);
        (0..written).for_each(|_| self.unreliable_out.pop(&mut []));
        let spent = ((writer.position() - start) / 8) as i64;
        (*allowance, self.unreliable_lead) =
            (*allowance - spent, (self.unreliable_lead + spent).min(self.limits.datagram_bytes as i64));
    }

    fn write_segments(
        &mut self,
        writer: &mut BitWriter,
        sequence: i64,
        class: Class,
        limit: usize,
        allowance: &mut i64,
    ) {
        for channel in (0..CHANNELS).map(|turn| (self.first + turn) % CHANNELS) {
            let stream = &mut self.channels[channel].outgoing;
            while *allowance > 0 && stream.may_send(class) {
                let start = writer.position();
                let room = (limit.saturating_sub(start) / 8).saturating_sub(MAX_SEGMENT_HEAD_BYTES);
                let most = room.min((*allowance - USUAL_SEGMENT_HEAD_BYTES).max(LEAST_SEGMENT_BYTES) as usize);
                let Some(segment) = (most > 0).then(|| stream.take_segment(class, most)).flatten() else { break };
                writer.flag(true);
                writer.bits(channel as u64, CHANNEL_BITS);
                writer.bits(segment.start as u64, OFFSET_BITS);
                writer.gamma((segment.end - segment.start - 1) as u64);
                stream.bytes_of(segment.clone()).for_each(|byte| writer.bits(byte.into(), 8));
                self.in_flight.push_back(InFlight { sequence, channel, segment });
                *allowance -= ((writer.position() - start) / 8) as i64;
            }
        }
    }

    /// Packets are settled in order, and any that is passed over was lost.
    pub fn settle(&mut self, sequence: i64, arrived: bool) {
        let settled = self.in_flight.partition_point(|sent| sent.sequence <= sequence);
        for sent in self.in_flight.drain(..settled) {
            self.channels[sent.channel].outgoing.settle(sent.segment, arrived && sent.sequence == sequence);
        }
        for channel in &mut self.channels {
            if let Some((_, consumed)) = channel.reporting.take_if(|(first, _)| arrived && *first <= sequence) {
                channel.reported = consumed;
            }
        }
    }

    /// What a packet says that the other end has consumed of a channel, if it says.
    fn read_consumed(&self, reader: &mut BitReader, channel: usize) -> Result<Option<i64>> {
        if !reader.flag()? {
            return Ok(None);
        }
        let stream = &self.channels[channel].outgoing;
        let consumed = unwrap_counter(reader.bits(OFFSET_BITS)?, OFFSET_BITS, stream.consumed());
        ensure!(consumed <= stream.sent(), BadPacket, "the packet acknowledges a message that was never sent");
        Ok(Some(consumed))
    }

    /// The next segment of a list, with its channel and its bytes.
    fn read_segment<'a>(
        &self,
        reader: &mut BitReader<'a>,
    ) -> Result<Option<(usize, Range<i64>, impl Iterator<Item = u8> + use<'a>)>> {
        if !reader.flag()? {
            return Ok(None);
        }
        let channel = reader.bits(CHANNEL_BITS)? as usize;
        let start = unwrap_counter(reader.bits(OFFSET_BITS)?, OFFSET_BITS, self.channels[channel].incoming.consumed());
        let length = (reader.gamma()? + 1).min(u32::MAX.into());
        Ok(Some((channel, start..start + length as i64, reader.lend_bytes(length as usize)?)))
    }

    pub fn check(&mut self, reader: &mut BitReader, tick: i64) -> Result {
        if reader.flag()? {
            (0..CHANNELS).try_for_each(|channel| self.read_consumed(reader, channel).map(drop))?;
            while read_message(reader, tick, self.limits.datagram_bytes, Revision::Second)?.is_some() {}
            while let Some((channel, segment, _)) = self.read_segment(reader)? {
                self.channels[channel].incoming.prepare(segment)?;
            }
        }
        Ok(())
    }

    pub fn receive(
        &mut self,
        CheckedMessages { mut reader, tick }: CheckedMessages,
        arrival: Arrival,
        hold: Hold,
    ) -> Result {
        if !reader.flag()? {
            return Ok(());
        }
        for channel in 0..CHANNELS {
            if let Some(consumed) = self.read_consumed(&mut reader, channel)? {
                self.channels[channel].outgoing.note_consumed(consumed);
            }
        }
        while let Some((message, bytes)) =
            read_message(&mut reader, tick, self.limits.datagram_bytes, Revision::Second)?
        {
            let message = message.due_by(hold.latest_tick);
            if arrival.is_in_order(&mut self.channels[usize::from(message.channel)].newest_unreliable) {
                self.dropped += u64::from(!self.unreliable_in.push_within(self.limits.backlog, message, bytes));
            }
        }
        while let Some((channel, segment, bytes)) = self.read_segment(&mut reader)? {
            self.channels[channel].incoming.store(segment, bytes);
        }
        self.channels.iter_mut().for_each(|channel| channel.incoming.read(hold, &mut self.serials));
        Ok(())
    }

    /// The earliest message, and its stream if it is a reliable one.
    fn earliest(&self) -> Option<(Message, Option<usize>)> {
        let reliable = (0..CHANNELS).filter_map(|index| Some((self.channels[index].incoming.peek()?, Some(index))));
        reliable
            .chain(self.unreliable_in.front().map(|message| (message, None)))
            .min_by_key(|(message, _)| (message.tick, message.sent_order()))
    }

    pub fn peek(&self) -> Option<Message> {
        self.earliest().map(|(message, _)| message)
    }

    pub fn pop(&mut self, buffer: &mut [u8]) {
        match self.earliest() {
            Some((_, Some(channel))) => self.channels[channel].incoming.pop(buffer, &mut self.serials),
            _ => self.unreliable_in.pop(buffer),
        }
    }

    pub fn validate(&self) {
        for channel in &self.channels {
            assert!(
                channel.outgoing.waiting() <= self.limits.backlog && channel.reported <= channel.incoming.consumed()
            );
            channel.outgoing.validate();
            channel.incoming.validate();
        }
        self.unreliable_out.validate();
        self.unreliable_in.validate();
    }
}

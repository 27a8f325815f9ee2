//! A connection's packets in. Call `check_frame`, then `read_header` and `screen`, then check the contents, and only
//! then `accept` the packet.

use super::endpoint::{Connection, State};
use super::flow::queue_meter::AckSample;
use super::frame::{Frame, NO_SESSION, PacketKind, Side};
use super::goodbye::Goodbye;
use super::handshake::Revision;
use super::header::{Acknowledgement, Expected, Header, Status};
use super::messages::{Arrival, CheckedMessages, Hold};
use super::receive_window::Order;
use super::traffic::Traffic;
use crate::error::{Outcome, Result};
use crate::time::unwrap_counter;
use crate::wire::bits::BitReader;

const MAX_ROUND_TRIP_S: f64 = 10.0;
const ROUND_TRIP_STEP_S: f64 = 0.05;

/// How much of a packet is still of use.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Admission {
    Whole,
    /// A later packet has made its states and inputs stale. It may still count as having arrived.
    MessagesOnly {
        is_acknowledged: bool,
    },
    Dropped(Outcome),
}

impl Connection {
    /// Refuses a frame of another session, and takes a goodbye. Gives `None` for data that is to be read.
    pub fn check_frame(&mut self, frame: &Frame, kind: PacketKind, reader: &BitReader) -> Result<Option<Outcome>> {
        ensure!(self.session != NO_SESSION, BadPacket, "the packet belongs to another connection");
        frame.check_session(self.session)?;
        if !self.is_open() {
            return Ok(Some(Outcome::Late));
        }
        Ok((kind == PacketKind::Goodbye).then(|| {
            self.end(Goodbye::read(reader.clone()));
            Outcome::Done
        }))
    }

    /// Reads a header whose tick should be near `tick`, with whatever `report` reads from within it.
    pub fn read_header<R>(
        &self,
        reader: &mut BitReader,
        tick: i64,
        report: impl FnOnce(&mut BitReader, i64) -> Result<R>,
    ) -> Result<(Header, R)> {
        let sender = if self.side == Side::Client { Side::Server } else { Side::Client };
        let (revision, sequence, last_sent) = (self.revision(), self.received.newest(), self.sent.last_sent());
        Header::read(reader, Expected { sender, revision, sequence, tick, last_sent }, report)
    }

    /// Says what is to be done with a packet, and counts one that is dropped.
    pub fn screen(&mut self, header: &Header) -> Result<Admission> {
        let is_snapshot = self.side == Side::Client;
        match self.received.order_of(header.sequence) {
            Order::Newest => {}
            // The packets of one snapshot hold different entities, so they may come in any order until one is acknowledged.
            Order::Overtaken { is_unreported: true }
                if is_snapshot && (header.tick, header.base) == (self.peer_tick, self.received.base()) => {}
            Order::Overtaken { is_unreported } => {
                // The server must not take a snapshot's records for applied.
                let is_acknowledged = is_unreported && !is_snapshot && header.base <= self.received.base();
                return Ok(Admission::MessagesOnly {
                    is_acknowledged: is_acknowledged && self.revision() == Revision::Second,
                });
            }
            order => {
                self.stats.late_packets += 1;
                return Ok(Admission::Dropped(if order == Order::Repeat { Outcome::Duplicate } else { Outcome::Late }));
            }
        }
        let names_base = is_snapshot || self.revision() == Revision::Second;
        let is_sound =
            (!is_snapshot || header.tick >= self.peer_tick) && (!names_base || self.received.allows_base(header.base));
        ensure!(is_sound, BadPacket, "the packet's tick or base goes back, or was never acknowledged");
        Ok(Admission::Whole)
    }

    /// Takes the messages of a packet, and nothing else of it.
    pub fn accept_overtaken(
        &mut self,
        now: f64,
        header: &Header,
        is_acknowledged: bool,
        messages: CheckedMessages,
        hold: Hold,
    ) -> Result<Outcome> {
        self.received.note(now, header.sequence, is_acknowledged.then_some(header.base));
        self.stats.late_packets += 1;
        self.messages
            .receive(messages, now, Arrival { sequence: header.sequence, is_overtaken: true }, hold)
            .map(|()| Outcome::Late)
    }

    /// Says that a packet which has been accepted is no part of a snapshot, though it bears the tick of one.
    pub fn note_outside_snapshots(&mut self, sequence: i64) {
        self.newest_outside_snapshots = self.newest_outside_snapshots.max(sequence);
    }

    /// Takes the messages of a packet that has been accepted. Only within a snapshot may unreliable ones change places.
    pub fn take_messages(&mut self, now: f64, header: &Header, messages: CheckedMessages, hold: Hold) -> Result {
        let sequence = header.sequence;
        let is_overtaken = sequence < self.received.newest() && sequence <= self.newest_outside_snapshots;
        self.messages.receive(messages, now, Arrival { sequence, is_overtaken }, hold)
    }

    /// Takes in the header of a datagram of `length` bytes, whose contents have all been found sound. Returns the
    /// round trip if this end has measured it afresh.
    pub fn accept(&mut self, now: f64, header: &Header, length: usize, traffic: Traffic) -> Option<f64> {
        self.received.note(now, header.sequence, Some(header.base));
        (self.state, self.peer_tick) = (State::Connected, header.tick);
        self.heard_at = Some(self.heard_at.map_or(now, |heard_at| heard_at.max(now)));
        self.is_ack_wanted |= header.signal;
        self.stats.packets_received += 1;
        self.stats.bytes_received += length as u64;
        self.stats.traffic_received.add(traffic);
        match header.status {
            Some(Status::Link { round_trip_s, loss }) => {
                (self.round_trip_s, self.stats.loss_out) = (Some(round_trip_s), loss)
            }
            Some(Status::Playback(status)) => self.peer_playback = status,
            None => {}
        }
        // A client goes by the server's figures, so that both ends show the same.
        let sample = self.take_ack(now, &header.ack?).filter(|_| self.side == Side::Server)?;
        self.stats.loss_out = self.sent.loss();
        // One sample may be a stall of this end's own, so it moves the mean only so far.
        let smooth = |mean: f64| mean + (sample - mean).min(mean + ROUND_TRIP_STEP_S) / 8.0;
        self.round_trip_s = Some(self.round_trip_s.map_or(sample, smooth));
        self.round_trip_s
    }

    /// Gives the round trip of the newest packet in an acknowledgement, if that is news.
    fn take_ack(&mut self, now: f64, ack: &Acknowledgement) -> Option<f64> {
        let packet = self.sent.acknowledge(&ack.arrivals, |sequence, bytes, arrived| {
            self.messages.settle(sequence, arrived);
            self.path.settle(bytes, arrived);
        })?;
        let since_s = self.acked_at.replace(now).map_or(0.0, |acked_at| (now - acked_at).clamp(0.0, 1e6));
        let answered_at = ack.clock_ms.map_or(now, |clock_ms| {
            self.peer_clock_ms = unwrap_counter(clock_ms.into(), 16, self.peer_clock_ms + (since_s * 1000.0) as i64);
            self.peer_clock_ms as f64 / 1000.0
        });
        let round_trip_s = (now - packet.at - ack.held_s).clamp(0.0, MAX_ROUND_TRIP_S);
        self.budget.take_ack(AckSample {
            now,
            sent_at: packet.at,
            arrived_at: answered_at - ack.held_s,
            round_trip_s,
            delivered: self.sent.bytes_delivered(),
            settled: self.sent.bytes_settled(),
            flight_bytes: packet.flight_bytes as usize,
            packet_bytes: packet.bytes.into(),
            // A server looks once a tick at least. A client writes no more often than it looks.
            poll_s: if self.side == Side::Client { self.config().tick_s } else { self.received.usual_gap_s() },
        });
        Some(round_trip_s)
    }
}

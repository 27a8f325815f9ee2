//! The client's packets: a hello until it is answered, then acknowledgements, inputs, states and messages.

use super::Client;
use super::cadence::Backlog;
use crate::connection::acks::{MOST_ROUNDS_IN_FLIGHT, WINDOW};
use crate::connection::frame::CHECKSUM_BYTES;
use crate::connection::handshake::Revision;
use crate::connection::header::PlaybackStatus;
use crate::connection::messages::{Allowance, PacketRoom};
use crate::connection::traffic::Traffic;
use crate::connection::transmit::Outgoing;
use crate::error::Result;
use crate::input::coder::max_input_bits;
use crate::snapshot::{claim, lateness, level};
use crate::time::check_time;
use crate::wire::bits::BitWriter;

/// Room for what follows the states when there are no messages: how far each channel has been read.
const TAIL_BITS: usize = 112;
/// The most that a block of one input takes besides its fields, with any view.
const MAX_BLOCK_HEAD_BITS: usize = 256;
/// A server whose snapshot is no later than this is being heard.
const HEARD_S: f64 = 0.1;
/// What a player in the server's process may send in a round.
const HOST_BYTES: f64 = 1e6;

impl Client {
    /// The next datagram for the server, if there is one.
    pub fn write_packet(&mut self, now: f64, buffer: &mut [u8]) -> Result<Option<usize>> {
        check_time("now", now)?;
        let buffer = self.manifest.datagram_room(buffer)?;
        if self.is_viewing() {
            return Ok(None);
        }
        self.check_timeout(now);
        match self.connection.is_open().then(|| self.write_data(now, buffer)).flatten() {
            Some(length) => Ok(Some(length)),
            None => self.connection.write_control(now, &self.manifest.digest, buffer),
        }
    }

    /// When the next datagram is due if the game does nothing more, and never before `now`.
    pub fn next_packet_time(&mut self, now: f64) -> Result<Option<f64>> {
        check_time("now", now)?;
        if self.is_viewing() {
            return Ok(None);
        }
        let data = self.input_sender.clock().filter(|_| self.connection.is_open()).map(|clock| {
            let backlog = self.backlog(now);
            if self.cadence.can_go_on(backlog) { now } else { self.cadence.round_due(clock.tick, backlog) }
        });
        Ok(self.connection.control_due().into_iter().chain(data).reduce(f64::min).map(|due| due.max(now)))
    }

    /// Fills the budget, and sees what is waiting for it.
    fn backlog(&mut self, now: f64) -> Backlog {
        let (in_flight, mtu) = (self.connection.window().bytes_in_flight(), self.manifest.mtu());
        // If the server is heard and acknowledges nothing, it is the way to the server that is blocked.
        let is_heard = self
            .connection
            .heard_at()
            .is_some_and(|heard_at| now - heard_at < HEARD_S + self.manifest.send_interval_s());
        let budget = self.connection.budget_mut();
        // It saves enough for a slow frame, and to pay for a whole datagram. Any more would leave in a burst.
        budget.fill(now, (2.0 * self.cadence.interval_s() * budget.rate()).max(2.0 * mtu as f64), in_flight);
        if self.host.is_some() {
            budget.grant(HOST_BYTES);
        }
        let can_fill_packet = budget.bytes() >= mtu as f64;
        let (is_in_debt, allowance, demand) = (
            budget.bytes() <= 0.0 || (is_heard && budget.headroom() < -(mtu as f64)),
            self.allowance(),
            self.connection.messages().demand(),
        );
        // A packet of nothing but messages waits until it can be well filled.
        let is_worth =
            |allowed: i64, wanted: i64| wanted > 0 && allowed >= wanted.min(self.connection.path_mtu() as i64);
        // Large messages add no packet to those that fill half the window, and then ride in the ones that go anyway.
        let has_bulk =
            self.connection.window().packets_in_flight() < WINDOW / 2 && is_worth(allowance.bulk, demand.bulk);
        let has_messages = is_worth(allowance.urgent, demand.urgent) || has_bulk;
        let spacing_s = (!self.connection.is_window_open()).then(|| 2.0 * self.one_way_s() / MOST_ROUNDS_IN_FLIGHT);
        Backlog { owes_ack: self.connection.owes_ack(), has_messages, is_in_debt, can_fill_packet, spacing_s }
    }

    /// What messages may take. Large ones leave the inputs a reserve.
    fn allowance(&self) -> Allowance {
        let budget = self.connection.budget();
        if !self.connection.is_window_open() {
            return Allowance::default();
        }
        let (bytes, demand) = (budget.bytes().min(budget.headroom()) as i64, self.connection.messages().demand());
        let spare = bytes - demand.urgent - self.manifest.mtu() as i64 / 2;
        let repeats = spare.clamp(0, demand.repeats);
        Allowance { urgent: bytes, repeats, bulk: spare - repeats }
    }

    fn write_data(&mut self, now: f64, buffer: &mut [u8]) -> Option<usize> {
        let (tick, backlog, interval_s) =
            (self.input_sender.clock()?.tick, self.backlog(now), self.cadence.interval_s());
        let Some(contents) = self.cadence.next(now, tick, backlog) else {
            let unsent = self.connection.messages().demand();
            if backlog.is_in_debt || self.cadence.has_claims_left() || unsent.urgent > 0 || unsent.bulk > 0 {
                self.connection.budget_mut().note_limited(now);
            }
            return None;
        };
        // States count from the tick that they were simulated to, which is the clock's once the game has stepped.
        let has_claims = self.prediction.claims().next().is_some();
        let tick = if has_claims { self.prediction.newest_tick() } else { tick };
        if contents.has_inputs {
            let stale_before = self.manifest.stale_before(tick, self.manifest.ticks(interval_s));
            self.connection.begin_round(now, interval_s.max(self.manifest.send_interval_s()), stale_before);
        }
        let playback =
            PlaybackStatus { delay_s: self.delay_s(), corrections: self.prediction.stats().corrections as u32 };
        let [whole, size] =
            [buffer.len(), self.connection.datagram_size(now, interval_s.max(self.manifest.send_interval_s()))]
                .map(|bytes| (bytes - CHECKSUM_BYTES) * 8);
        let (mut allowance, Allowance { urgent, bulk, .. }) = (self.allowance(), self.connection.messages().demand());
        let is_uploading = bulk > 0 && self.connection.is_window_open();
        let upload_bytes = if is_uploading { self.cadence.upload_due(size / 8) } else { 0 };
        allowance.bulk = allowance.bulk.max(upload_bytes as i64);
        let (before_upload, bulk_allowed) = (size - 8 * upload_bytes, allowance.bulk);
        // States leave up to half of a short budget to messages, and a little of each goes in any case.
        let balance = self.connection.budget().bytes().max(0.0) as i64;
        let claims_end = before_upload.min(8 * (balance - urgent.min(balance / 2)) as usize);
        let owes_message =
            contents.owes_message && self.connection.is_window_open() && self.connection.messages().waiting() > 0;
        if owes_message {
            allowance.urgent = allowance.urgent.max(1);
        }

        let (mut writer, sequence) =
            self.connection.begin_packet(now, Outgoing::Client { tick, playback }, buffer, |_| {});
        if self.has_levels() {
            level::write_ready(&mut writer, self.loading.ready_for());
        }
        if self.connection.peer_terms().rewinds {
            lateness::write(
                &mut writer,
                self.late_frames.iter(),
                (self.connection.arrivals().newest(), tick),
                size / 4,
            );
        }
        let inputs_at = writer.position();
        writer.flag(contents.has_inputs);
        if contents.has_inputs {
            self.input_sender.skip_stale_inputs(backlog.is_in_debt);
            self.input_sender.allow_for_queue(bulk > 0 && self.host.is_none());
            self.write_inputs(&mut writer, size, whole);
        }
        // What cannot be split may be tried at more than the path is believed to carry, but only in a packet of its own.
        let limit_at = |position: usize| if contents.has_inputs || position > inputs_at + 1 { size } else { whole };
        let claims_at = writer.position();
        if let Some(first) = contents.first_claim {
            self.write_claims(
                &mut writer,
                first,
                [limit_at(claims_at) - TAIL_BITS, claims_end.saturating_sub(TAIL_BITS)],
            );
        }
        let whole = limit_at(writer.position());
        claim::write_end(&mut writer);
        let messages_at = writer.position();
        let room = PacketRoom {
            sequence,
            tick,
            is_last_tick: false,
            whole: whole - 8,
            urgent: before_upload - 8,
            bulk: size - 8,
        };
        self.connection.messages_mut().write(&mut writer, room, &mut allowance);
        // Revision 1 cannot split a message, and the inputs may never leave the budget enough for a packet of its own.
        let is_stuck = owes_message && urgent > 0 && self.connection.messages().demand().urgent == urgent;
        if is_stuck && contents.has_inputs && self.connection.revision() == Revision::First {
            self.cadence.make_way_for_message();
        }
        let traffic =
            Traffic::of_packet(claims_at - inputs_at, messages_at - claims_at, writer.position() - messages_at);
        let length = writer.byte_length();
        let length = self.connection.end_packet(now, buffer, length);
        self.connection.note_departure(now, sequence, length, traffic);
        if is_uploading {
            self.cadence.note_upload(length, (bulk_allowed - allowance.bulk) as usize);
        }
        Some(length)
    }

    /// Inputs take half of a packet of `size` bits, or what one tick's may need of the `whole` that the `mtu` allows.
    fn write_inputs(&mut self, writer: &mut BitWriter, size: usize, whole: usize) {
        let one_tick = self.manifest.input.as_deref().map_or(0, max_input_bits) + MAX_BLOCK_HEAD_BITS;
        if self.connection.peer_terms().waits {
            writer.flag(self.input_sender.continue_block());
        }
        if self.guests.len() > 0 && self.connection.revision() == Revision::Second {
            let least = ((1 + self.guests.len()) * one_tick).min(whole / 2);
            self.guests.write(writer, &mut self.input_sender, least.max(size / 2));
        } else {
            self.input_sender.write(writer, one_tick.min(whole / 4 + whole / 32).max(size / 2));
        }
    }

    /// The first state may end at bit `limits[0]`, and the rest at `limits[1]`.
    fn write_claims(&mut self, writer: &mut BitWriter, first: usize, limits: [usize; 2]) {
        for (index, (claim, state)) in self.prediction.claims().enumerate().skip(first) {
            // The server's own state may be too long to send back. The game is told so when it sets one.
            if !claim::fits(&self.manifest.format, claim.entity_type, state) {
                continue;
            }
            let start = writer.position();
            claim::write(writer, &self.manifest.format, self.connection.revision(), claim, state);
            if writer.position() > limits[usize::from(index > first)] {
                writer.rewind(start);
                return self.cadence.resume_at(index, index == first);
            }
        }
    }
}

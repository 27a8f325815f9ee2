//! The server's packets, as the client takes them in.

use super::Client;
use super::arrival::SnapshotPacket;
use super::listeners::Listeners;
use crate::connection::acks::WINDOW;
use crate::connection::frame::{Frame, NO_SESSION, PacketKind, Side};
use crate::connection::handshake::Revision;
use crate::connection::header::Header;
use crate::connection::messages::Hold;
use crate::connection::receive::Admission;
use crate::connection::traffic::Traffic;
use crate::connection::{Reason, State};
use crate::error::{ErrorKind, Outcome, Result};
use crate::input::coder::Report;
use crate::replicas::{RecordTime, Update};
use crate::snapshot::lateness::{LateFrame, MAX_LATE_FRAMES};
use crate::snapshot::level::LevelNotice;
use crate::snapshot::tempo::Tempo;
use crate::snapshot::verdict::{FIRST_PROVISIONAL_ID, Verdicts};
use crate::snapshot::{Coder, Place, Progress, Record};
use crate::time::check_time;
use crate::wire::bits::BitReader;

/// The most by which a message can be later than the last snapshot, at the lowest send rate.
const MAX_INTERIM_S: f64 = 4.0;

impl Client {
    pub fn receive(&mut self, now: f64, bytes: &[u8]) -> Result<Outcome> {
        check_time("now", now)?;
        self.check_is_live()?;
        let outcome = self.take_datagram(now.max(self.connection.heard_at().unwrap_or(now)), bytes);
        self.refused_packets += u64::from(outcome.is_err());
        self.announce_state();
        outcome
    }

    fn take_datagram(&mut self, now: f64, bytes: &[u8]) -> Result<Outcome> {
        let frame = Frame::new(bytes, Side::Server)?;
        if let Err(error) = frame.check_version() {
            if self.state() == State::Greeting && error.kind() == ErrorKind::VersionMismatch {
                self.connection.end(Reason::Mismatch.into());
            }
            return Err(error);
        }
        let (kind, reader) = frame.open()?;
        if kind == PacketKind::Handshake {
            frame.check_session(NO_SESSION)?;
            return self.take_welcome(now, reader);
        }
        match self.connection.check_frame(&frame, kind, &reader)? {
            Some(outcome) => Ok(outcome),
            None => self.take_snapshot(now, reader, bytes.len()),
        }
    }

    fn take_welcome(&mut self, now: f64, reader: BitReader) -> Result<Outcome> {
        let Some(welcome) = self.connection.take_welcome(now, &self.manifest.digest, reader)? else {
            return Ok(Outcome::Late);
        };
        self.id = welcome.client;
        self.records.set_client(welcome.client);
        self.records.set_coder(if self.connection.peer_terms().is_compact { Coder::Compact } else { Coder::Fast });
        self.scene.set_carrying(self.connection.revision() == Revision::Second);
        self.input_sender.set_sends_leads(self.connection.revision() == Revision::Second);
        self.send_early_messages(welcome.tick);
        let time = self.game_time.clock().at(self.frame_time.latest().unwrap_or(now));
        self.input_sender.start(time, welcome.tick, 2.0 * self.one_way_s())?;
        self.guests.start(time, welcome.tick, 2.0 * self.one_way_s())?;
        Ok(Outcome::Done)
    }

    fn take_snapshot(&mut self, now: f64, mut reader: BitReader, length: usize) -> Result<Outcome> {
        let read_report =
            if self.connection.revision() == Revision::Second { Report::read_short } else { Report::read };
        let (header, report) = self.connection.read_header(&mut reader, self.connection.peer_tick(), read_report)?;
        let Header { sequence, base, tick, signal: is_idle, .. } = header;
        let has_tempo = self.connection.revision() == Revision::Second;
        let Tempo { scale, is_interim } = if has_tempo { Tempo::read(&mut reader)? } else { Tempo::USUAL };
        // A message that was sent between ticks belongs to the next, unless the server is running none.
        let ahead = if is_interim { self.manifest.ticks(MAX_INTERIM_S) } else { i64::from(!is_idle) };
        let hold = Hold { offset: 0, latest_tick: tick.max(self.connection.peer_tick()) + ahead };
        let level = if self.has_levels() { LevelNotice::read(&mut reader, tick)? } else { None };
        let is_newest = sequence > self.connection.arrivals().newest();
        let admission = match self.connection.screen(&header)? {
            Admission::Whole if self.loading.is_of_earlier_level(sequence) => {
                Admission::MessagesOnly { is_acknowledged: false }
            }
            admission => admission,
        };
        match admission {
            Admission::Whole => {}
            Admission::MessagesOnly { is_acknowledged } => {
                let messages = self.connection.messages_mut().check(&mut reader, tick)?;
                return self.connection.accept_overtaken(now, &header, is_acknowledged, messages, hold);
            }
            Admission::Dropped(outcome) => return Ok(outcome),
        }
        if base < self.records.settled() {
            return Ok(Outcome::Late);
        }
        let messages_at = reader.position();
        let messages = self.connection.messages_mut().check(&mut reader, tick)?;
        let inputs_at = reader.position();
        let is_forwarding = self.connection.peer_terms().forwards_inputs;
        let forwarded = if is_forwarding { self.rivals.check(&mut reader)? } else { None };
        let input_bits = reader.position() - inputs_at;
        let (format, origin) = (&self.manifest.format, report.predicted_tick());
        let verdicts = self.manifest.predicts_spawns.then(|| reader.clone());
        verdicts.iter().try_for_each(|_| Verdicts::read(&mut reader, format, origin, |_, _| {}).map(drop))?;
        let records_at = reader.position();
        let confirms = self.records.decode(&mut reader, &self.manifest.format, sequence, base, tick)?;
        let traffic = Traffic::of_packet(input_bits, reader.position() - records_at, inputs_at - messages_at);
        let has_progress = self.connection.revision() == Revision::Second;
        let progress = has_progress.then(|| Progress::read(&mut reader, sequence, tick)).transpose()?;
        let is_bare = sequence - base > WINDOW;
        ensure!(
            !(is_bare && self.records.has_records()),
            BadPacket,
            "the packet has entities, and is beyond the window"
        );
        ensure!(
            level.is_none() || !self.records.has_records(),
            BadPacket,
            "the packet has entities, and a level to load"
        );
        ensure!(!(is_interim && self.records.has_records()), BadPacket, "the packet has entities, and is no snapshot");
        ensure!(
            !(self.manifest.predicts_spawns && self.records.named_ids().any(|id| id >= FIRST_PROVISIONAL_ID)),
            BadPacket,
            "the packet gives an entity a provisional id"
        );
        reader.expect_end()?;
        self.replicas.reserve(self.records.slot_count())?;

        // The whole packet is sound, so from here on it is believed.
        self.connection.accept(now, &header, length, traffic);
        self.is_server_idle = is_idle;
        self.announce_state();
        if header.status.is_some() && !std::mem::replace(&mut self.is_round_trip_measured, true) {
            // The welcome's round trip includes any hitch of the game's, such as loading a level.
            self.trip_s = self.trip_s.map(|trip_s| trip_s.min(self.one_way_s()));
        }
        if !is_interim {
            self.timeline.observe(self.game_time.clock().at(now), tick)?;
        }
        if is_newest && self.host.is_none() {
            self.follow_time_scale(now, scale);
        }
        self.input_sender.apply_report(report);
        self.guests.apply_report(report);
        if is_idle || is_interim {
            self.connection.note_outside_snapshots(sequence);
        }
        self.connection.take_messages(now, &header, messages, hold)?;
        // A bare header leaves every entity out for the link's sake, which says nothing of how often each is sent.
        if !is_bare && !is_interim {
            self.scene.begin_snapshot(tick, if self.host.is_some() { 1.0 } else { self.timeline.interval_ticks() });
        }
        if let Some(mut reader) = verdicts {
            let format = &self.manifest.format;
            self.prediction.take_verdicts(|take| Verdicts::read(&mut reader, format, origin, take).ok()?);
        }
        let cleared_at = is_newest.then(|| self.loading.follow(level, sequence, tick)).flatten();
        self.record_packet(tick, !is_bare && !is_interim && !is_idle);
        self.apply_records(tick, cleared_at);
        self.note_lateness(sequence, base);
        if is_idle || is_interim {
            self.prediction.note_pause();
        } else {
            self.note_progress(progress, sequence, tick);
            self.note_inputs(now, report, forwarded);
            self.prediction.note_packet(report, SnapshotPacket { now, sequence, length, confirms });
        }
        Ok(Outcome::Done)
    }

    /// Learns how far the spawns and despawns are all here. A server of revision 1 does not say, so nothing waits.
    fn note_progress(&mut self, progress: Option<Progress>, sequence: i64, tick: i64) {
        let Some(Progress { unsent_from, in_flight_from, first_packet }) = progress else {
            return (self.complete_through, self.settled_through) = (i64::MAX, i64::MAX);
        };
        let has_all = first_packet.is_some_and(|first| self.connection.arrivals().has_all(first..=sequence));
        let complete = in_flight_from.filter(|_| !has_all).map_or(tick, |from| from - 1);
        self.complete_through = self.complete_through.max(complete);
        self.settled_through = self.settled_through.max(unsent_from.map_or(complete, |from| complete.min(from - 1)));
    }

    /// Notes, for a server that rewinds, where the drawing was if this packet has changed it.
    fn note_lateness(&mut self, sequence: i64, base: i64) {
        self.late_frames.retain(|frame| *frame.packets.end() > base);
        let Some(moments) = self.played.map(|frame| self.scene.take_lateness(frame)) else { return };
        if moments == [None; 2] || !self.connection.peer_terms().rewinds || self.host.is_some() {
            return;
        }
        match self.late_frames.front_mut() {
            Some(frame) if frame.moments == moments || sequence < *frame.packets.end() => {
                frame.packets = sequence.min(*frame.packets.start())..=sequence.max(*frame.packets.end());
            }
            _ => {
                self.late_frames.truncate(MAX_LATE_FRAMES - 1);
                self.late_frames.push_front(LateFrame { packets: sequence..=sequence, moments });
            }
        }
    }

    /// With `cleared_at`, every entity then leaves, since the level has changed.
    fn apply_records(&mut self, tick: i64, cleared_at: Option<Place>) {
        let Self { records, replicas, scene, riders, watch, prediction, manifest, dropped_samples, connection, .. } =
            self;
        let time = RecordTime { tick, interval: self.host.is_none().then_some(manifest.send_interval) };
        let (recording, messages) = (&mut self.recording, connection.messages());
        let mut listeners =
            Listeners { manifest, scene, riders, watch, prediction, recording, messages, dropped_samples };
        records.commit_others(&manifest.format, |slot, record| {
            if listeners.scene.has_gone_past(record) {
                return;
            }
            replicas.apply(slot, record, time, &mut |slot, replica, update| {
                listeners.take_unusual(slot, replica, update, Some(record));
            });
        });
        records.commit_changes(&manifest.format, |slot, delta| {
            replicas.apply_delta(
                slot,
                delta,
                time,
                #[inline(always)]
                |slot, replica, update| match update {
                    Update::Moved => listeners.take(slot, replica, Update::Moved, Some(Record::Delta(delta))),
                    _ => listeners.take_unusual(slot, replica, update, Some(Record::Delta(delta))),
                },
            );
        });
        if let Some(place) = cleared_at {
            replicas.leave_all(place, &mut |slot, replica, update| listeners.take_unusual(slot, replica, update, None));
            records.clear();
            prediction.abandon_spawns();
        }
        validate!(replicas, manifest);
        self.are_switched_drawn = false;
    }
}

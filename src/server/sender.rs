//! When one client's rounds of packets are due, and how each is cut into packets within the client's budget.
//!
//! A round is a snapshot. While the server runs no ticks it has only headers and messages, and repeats the last tick.
//! So does an interim round, which tells of a new time scale or fills a long gap in slow motion.

use super::forwarder::Forwarder;
use super::players::Players;
use super::rationing::Ration;
use super::scheduler::Scheduler;
use super::shares::{BULK_PARTS, BulkCredit, Demand, Shares};
use super::view::{MessageLoad, View};
use super::world::World;
use crate::connection::Connection;
use crate::connection::acks::{MOST_ROUNDS_IN_FLIGHT, WINDOW};
use crate::connection::flow::pacer::Pacer;
use crate::connection::frame::CHECKSUM_BYTES;
use crate::connection::handshake::Revision;
use crate::connection::header::HEADER_ALLOWANCE;
use crate::connection::messages::{Allowance, PacketRoom};
use crate::connection::traffic::Traffic;
use crate::connection::transmit::Outgoing;
use crate::input::coder::Report;
use crate::input::queue::InputQueue;
use crate::manifest::Manifest;
use crate::snapshot::level::LevelNotice;
use crate::snapshot::tempo::Tempo;
use crate::snapshot::{Coder, PROGRESS_BITS, Progress, RecordWriter, Usage, Workspace, empty_list_bits};

/// One round never takes more packets, so it cannot fill the window alone.
const MAX_PACKETS_A_ROUND: usize = 64;
/// About what a header and checksum take, for planning.
const USUAL_HEADER_BYTES: f64 = 16.0;
const LEAST_SNAPSHOT_BYTES: f64 = 1.5 * USUAL_HEADER_BYTES;
/// Bare headers are this far apart, so that those of the longest round trip leave the window open.
const BARE_HEADER_INTERVAL_S: f64 = 0.1;
/// In slow motion, rounds are no more than this many of their usual intervals apart.
const MOST_SLOWED_INTERVALS: f64 = 2.0;
/// A change of time scale waits this share of a tick after the last round, so that a ramp sends few packets.
const SCALE_NEWS_TICKS: f64 = 0.5;
/// Room for the ends of the lists of messages.
const MESSAGE_END_BITS: usize = 2;
/// The verdicts on predicted spawns take at most one part in this many of a packet.
const VERDICT_PARTS: usize = 3;
/// The sizes of records are guesses until they are written, so a plan may overdraw by this share of a round's earnings.
const OVERDRAFT: f64 = 0.25;
/// A budget saves up for this many rounds, or for one datagram. One that the link holds down saves for fewer.
const SAVED_ROUNDS: f64 = 2.0;
const CAREFULLY_SAVED_ROUNDS: f64 = 1.5;
/// In a lasting shortage, up to this share of the earnings is put by, for a moment when everything changes at once.
const THRIFT: f64 = 0.1;
/// A part of a round takes this long to pass the link, but is never so small as to be mostly headers.
const PART_S: f64 = 0.03;
const LEAST_PART_BYTES: f64 = 400.0;
/// The packets that may leave together, and the rate of the rest over the budget's: on a link that holds the budget
/// down, and on one that has shown no limit.
const CAREFUL_PACE: (usize, f64) = (1, 2.0);
const FREE_PACE: (usize, f64) = (2, 8.0);

/// The parts of a client that its packets are made from.
pub struct Recipient<'a> {
    pub connection: &'a mut Connection,
    pub view: &'a mut View,
    pub players: &'a mut Players,
    pub level: Option<LevelNotice>,
}

/// Where the server is in time.
#[derive(Clone, Copy)]
pub struct Moment {
    pub now: f64,
    pub tick: i64,
    /// The game has stopped running ticks.
    pub is_idle: bool,
    pub time_scale: f64,
}

/// The round that is being written.
#[derive(Clone, Copy)]
struct Round {
    now: f64,
    report: Report,
    /// It is no snapshot.
    is_idle: bool,
    tempo: Tempo,
    interval_s: f64,
    messages: Allowance,
    /// The part of that which large messages are owed, and so have room for in any packet.
    bulk_due: i64,
    /// How far below zero records may take the budget.
    overdraft: f64,
}

pub struct SnapshotSender {
    is_local: bool,
    /// The ticks between snapshots that the game has set, and that the client asked for. The longer holds.
    interval: i64,
    asked_interval: i64,
    /// Its snapshots are this many ticks after the multiples of the interval.
    pub phase: i64,
    /// The tick of the last snapshot, or that at which the client joined; and what the last round said, and when.
    last_tick: Option<i64>,
    last_round: Option<(Report, f64)>,
    last_time_scale: f64,
    /// The count of missing inputs at the last snapshot.
    missing_inputs: u64,
    /// The bytes by which small messages have overdrawn their share.
    messages_owe: i64,
    /// What they are yet to have in return for waiting while a record was saved for, which is as much as it took.
    messages_due: i64,
    bulk_credit: BulkCredit,
    /// The last round left records out.
    was_short: bool,
    scheduler: Scheduler,
    forwarder: Forwarder,
    workspace: Workspace,
    pacer: Pacer,
}

/// What is left of `bytes` for contents, in packets of `size`.
fn payload(bytes: f64, size: usize) -> i64 {
    (bytes - USUAL_HEADER_BYTES * (bytes / size as f64).ceil()).max(1.0) as i64
}

/// On a slow link a large packet is itself a wait. So a round goes in parts, to a client that can draw with the first.
fn most_packet_bytes(connection: &Connection) -> usize {
    let budget = connection.budget();
    let is_parted = budget.is_held_down() && connection.peer_terms().carries_entities;
    if is_parted { (budget.rate() * PART_S).max(LEAST_PART_BYTES) as usize } else { usize::MAX }
}

impl SnapshotSender {
    pub fn new(manifest: &Manifest, connection: &Connection, wants_compact: bool) -> Self {
        let coder =
            if wants_compact && connection.revision() == Revision::Second { Coder::Compact } else { Coder::Fast };
        let (terms, least) = (connection.peer_terms(), manifest.send_interval);
        let longest = least + manifest.ticks(2.0);
        Self {
            is_local: false,
            interval: least,
            asked_interval: i64::from(terms.send_interval).min(longest) / least * least,
            phase: 0,
            last_tick: None,
            last_round: None,
            last_time_scale: 1.0,
            missing_inputs: 0,
            messages_owe: 0,
            messages_due: 0,
            bulk_credit: BulkCredit::default(),
            was_short: false,
            scheduler: Scheduler::new(manifest, terms.carries_entities),
            forwarder: Forwarder::new(manifest, connection.revision()),
            workspace: Workspace::new(&manifest.format, coder),
            pacer: Pacer::new(manifest.tick_s()),
        }
    }

    /// Frees what has grown with a view that has been given up.
    pub fn forget_view(&mut self, manifest: &Manifest) {
        let deferred = self.scheduler.deferred;
        self.scheduler = Scheduler::new(manifest, false);
        (self.scheduler.deferred, self.pacer) = (deferred, Pacer::new(manifest.tick_s()));
    }

    pub fn set_interval(&mut self, ticks: i64) {
        self.interval = ticks;
    }

    /// From now on it sends every tick, with no budget.
    pub fn make_local(&mut self) {
        self.is_local = true;
    }

    /// Records that a snapshot had no room for.
    pub fn deferred(&self) -> u64 {
        self.scheduler.deferred
    }

    pub fn withheld_inputs(&self) -> u64 {
        self.forwarder.withheld
    }

    pub fn usage(&self) -> &Usage {
        self.workspace.usage()
    }

    /// When the next packet is due, unless that waits for another tick.
    pub fn next_due(
        &mut self,
        connection: &Connection,
        at: Moment,
        has_begun: bool,
        manifest: &Manifest,
    ) -> Option<f64> {
        let (interval, paced) = (self.send_interval(connection, manifest), self.pacer.next_due());
        let idle = self.idle_round_due(connection, at, interval, manifest);
        (has_begun && self.is_snapshot_due(at, interval)).then_some(at.now).or(paced).or(idle)
    }

    /// A pause has a snapshot of its last tick, so that every client stops at the same one.
    fn is_snapshot_due(&self, at: Moment, interval: i64) -> bool {
        let interval = if at.time_scale == 0.0 { 1 } else { interval };
        let count = |tick: i64| (tick - self.phase).div_euclid(interval);
        self.last_tick.is_none_or(|last| count(at.tick) > count(last))
    }

    /// When a round that is no snapshot is due, if there is any call for one.
    fn idle_round_due(&self, connection: &Connection, at: Moment, interval: i64, manifest: &Manifest) -> Option<f64> {
        let (ticks, has_tempo) =
            (interval.max(manifest.send_interval) as f64, connection.revision() == Revision::Second);
        let wait_ticks = if has_tempo && at.time_scale != self.last_time_scale {
            SCALE_NEWS_TICKS
        } else if at.is_idle {
            ticks
        } else {
            (has_tempo && at.time_scale < 1.0).then_some(MOST_SLOWED_INTERVALS * ticks)?
        };
        Some(self.last_round.map_or(f64::NEG_INFINITY, |(_, then)| then + wait_ticks * manifest.tick_s()))
    }

    /// Gives the next packet that is due. Until `has_begun`, no snapshot is.
    pub fn write(
        &mut self,
        to: &mut Recipient,
        at: Moment,
        has_begun: bool,
        world: &World,
        buffer: &mut [u8],
    ) -> Option<usize> {
        let (interval, manifest) = (self.send_interval(to.connection, &world.manifest), &*world.manifest);
        let interval_s = interval.max(manifest.send_interval) as f64 * manifest.tick_s();
        let is_snapshot_due = has_begun && self.is_snapshot_due(at, interval);
        let is_due = is_snapshot_due
            || self.idle_round_due(to.connection, at, interval, manifest).is_some_and(|due| at.now >= due);
        self.pacer.note_call(at.now);
        if is_due && self.pacer.is_empty() {
            let report = match self.last_round {
                Some((report, _)) if !is_snapshot_due => report,
                _ => self.report(to.players.first(), at.tick),
            };
            (self.last_tick, self.last_round) = (Some(report.server_tick), Some((report, at.now)));
            self.last_time_scale = at.time_scale;
            let round = Round {
                now: at.now,
                report,
                is_idle: !is_snapshot_due,
                tempo: Tempo { scale: at.time_scale, is_interim: !is_snapshot_due && !at.is_idle },
                interval_s,
                messages: Allowance::default(),
                bulk_due: 0,
                overdraft: 0.0,
            };
            self.write_round(to, round, interval, world);
        }
        // What is left of the last round makes way for the next.
        let (sequence, length, traffic) = self.pacer.release(at.now, is_due || self.is_local, buffer)?;
        to.connection.note_departure(at.now, sequence, length, traffic);
        Some(length)
    }

    /// Ticks from one snapshot to the next. That is stretched where headers would take the whole budget, or would fill
    /// the window faster than acknowledgements can open it.
    pub fn send_interval(&self, connection: &Connection, manifest: &Manifest) -> i64 {
        if self.is_local {
            return 1;
        }
        let for_budget_s = LEAST_SNAPSHOT_BYTES / connection.budget().rate();
        let for_window_s = match connection.window().is_open() {
            true => connection.round_trip_s().unwrap_or(0.0) / MOST_ROUNDS_IN_FLIGHT,
            false => BARE_HEADER_INTERVAL_S,
        };
        let stretched =
            manifest.send_interval * (for_budget_s.max(for_window_s) / manifest.send_interval_s()).ceil() as i64;
        stretched.max(self.interval).max(self.asked_interval)
    }

    /// Says that the inputs were real only if all were since the last snapshot, since any of them could cause a correction.
    fn report(&mut self, inputs: &InputQueue, tick: i64) -> Report {
        let (report, missing) = (inputs.report(tick), inputs.stats().missing);
        let has_missed = std::mem::replace(&mut self.missing_inputs, missing) < missing;
        Report { real: report.real && (report.waits || !has_missed), ..report }
    }

    /// Writes all of a round's packets to the pacer. There are none if the budget is in debt.
    fn write_round(&mut self, to: &mut Recipient, mut round: Round, interval: i64, world: &World) {
        let (manifest, tick, deferred) = (&*world.manifest, round.report.server_tick, self.scheduler.deferred);
        let (bytes, reserve) = self.fill_budget(to.connection, &mut round, manifest.mtu());
        to.connection.begin_round(
            round.now,
            round.interval_s,
            manifest.stale_before(tick, interval.max(manifest.send_interval)),
        );
        if round.is_idle {
            to.view.settle(world, to.connection.window());
        } else {
            let (messages, terms) = (to.connection.messages(), to.connection.peer_terms());
            let load = match messages.waiting() {
                0 => MessageLoad::None,
                _ if messages.demand().urgent as f64 <= bytes.max(0.0) / 2.0 => MessageLoad::Light,
                _ => MessageLoad::Backlog,
            };
            self.scheduler.keeps_record =
                terms.revision == Revision::Second && !self.is_local && manifest.keeps_any_history();
            self.scheduler.phase = self.phase;
            self.scheduler.gather(to.view, world, to.connection.window(), tick, load);
            if manifest.predicts_spawns {
                to.view.judge_spawns(world, to.players.judged_tick());
                if to.view.ledger.is_behind() {
                    self.scheduler.leave_out_withheld(to.view);
                }
            }
            if let Some(held) = messages.held_since().filter(|&held| held <= tick && to.view.has_caught_up_with(held)) {
                to.connection.messages_mut().release(held, tick);
            }
        }
        let size = to.connection.path_mtu().min(most_packet_bytes(to.connection));
        let is_open = bytes > 0.0 && to.connection.window().is_open();
        let [total, with_reserve] =
            [bytes - reserve, bytes].map(|bytes| if is_open { payload(bytes, size) } else { 0 });
        if is_open && !round.is_idle {
            // A record that has found no room needs all of the budget.
            let bytes = if self.scheduler.starved_bits > 0 { 0 } else { size.min(total as usize) };
            self.forwarder.plan(to.view, world, bytes);
        }
        let [total, with_reserve] = [total, with_reserve].map(|bytes| bytes - self.forwarder.pending_bits() as i64 / 8);
        let demand = self.demand(to.connection, &round, total, size);
        let shares = Shares::of(total, demand, self.messages_owe - self.messages_due);
        if !round.is_idle {
            let ration = Ration {
                tick,
                interval_s: round.interval_s,
                bits: 8 * shares.entities as usize,
                reserve_bits: 8 * (with_reserve - total).max(0) as usize,
                usual_bits: 8 * (round.interval_s * to.connection.budget().rate() / 2.0) as usize,
            };
            self.scheduler.plan(to.view, world, ration, 8 * payload(size as f64, size) as usize);
        }
        (round.messages, round.bulk_due) = (shares.messages, demand.bulk_due.min(shares.messages.bulk));
        if bytes > 0.0 {
            (0..MAX_PACKETS_A_ROUND)
                .take_while(|&count| self.write_packet(to, &mut round, world, count == 0))
                .for_each(drop);
            to.players.first_mut().report_sent();
        }
        if !round.is_idle
            && let Some(bits) = self.scheduler.spent_savings()
        {
            self.messages_due = bits as i64 / 8;
        }
        self.scheduler.abandon(to.view);
        self.forwarder.abandon();
        self.messages_owe = (-round.messages.urgent).max(0);

        let unsent = to.connection.messages().demand();
        let urgent_bytes = shares.messages.urgent - round.messages.urgent;
        self.messages_due = if unsent.urgent > 0 { (self.messages_due - urgent_bytes).max(0) } else { 0 };
        self.bulk_credit.end_round(unsent.bulk > 0);
        let budget = to.connection.budget_mut();
        self.was_short = self.scheduler.deferred > deferred;
        if self.was_short || unsent.urgent > 0 || unsent.bulk > 0 {
            budget.note_limited(round.now);
        }
        let (packets, speed) = if budget.is_held_down() { CAREFUL_PACE } else { FREE_PACE };
        self.pacer.spread(round.now, (packets - 1) * size, speed * budget.rate(), round.interval_s / 2.0);
    }

    /// Gives the bytes that the round may take, and how many of those are a reserve.
    fn fill_budget(&self, connection: &mut Connection, round: &mut Round, mtu: usize) -> (f64, f64) {
        let (in_flight, most_bytes) = (connection.window().bytes_in_flight(), (mtu * MAX_PACKETS_A_ROUND) as f64);
        let (carries, budget) = (connection.peer_terms().carries_entities, connection.budget_mut());
        let earnings = round.interval_s * budget.rate();
        // On a congested link a burst is a queue, so no more is saved than a record needs.
        let least_depth =
            if budget.is_held_down() { self.scheduler.starved_bits.div_ceil(8) + HEADER_ALLOWANCE } else { mtu };
        let depth = (if budget.is_held_down() { CAREFULLY_SAVED_ROUNDS } else { SAVED_ROUNDS } * earnings)
            .max(least_depth as f64);
        budget.fill_within_headroom(round.now, depth, in_flight);
        round.overdraft = OVERDRAFT * earnings.min(budget.bytes());
        if self.is_local {
            budget.grant(most_bytes);
        }
        let bytes = budget.bytes().min(most_bytes);
        let is_saving = carries && self.was_short && !budget.is_held_down() && !self.is_local;
        // It spends just what it earns once it has saved three quarters of what it may, and soon spends any more.
        let goal = 0.75 * depth;
        let ordinary = if bytes < goal {
            earnings * (1.0 - THRIFT * (1.0 - bytes / goal))
        } else {
            earnings + 2.0 * (bytes - goal)
        };
        (bytes, if is_saving { (bytes - ordinary).max(0.0) } else { 0.0 })
    }

    /// What could be sent in a round that has `total` bytes, in packets of `size`.
    fn demand(&self, connection: &Connection, round: &Round, total: i64, size: usize) -> Demand {
        let mut messages = connection.messages().demand();
        // What has been saved for a record is kept through the interim rounds of slow motion.
        let starved_bits =
            if self.scheduler.has_more() || round.tempo.is_interim { self.scheduler.starved_bits } else { 0 };
        let [entities, starved] = [self.scheduler.pending_bits(), starved_bits].map(|bits| bits.div_ceil(8) as i64);
        // If its header were longer than usual, messages would take what the record lacks in every round.
        let starved_record = if starved > 0 { starved + HEADER_ALLOWANCE as i64 } else { 0 };
        // A record that is being saved for goes first, and large messages catch up after it.
        let bulk_due = if starved_record > 0 { 0 } else { self.bulk_credit.due() };
        // Large messages leave half the window to the snapshots. Where those fill it alone, they still have the room in a
        // packet that goes anyway, or their least share.
        let free_packets = (WINDOW / 2 - connection.window().packets_in_flight()).max(0);
        let others = (entities + messages.urgent).min(total);
        let least_bulk = (payload(size as f64, size) / 2 - others).max(others / BULK_PARTS).max(bulk_due);
        messages.bulk = messages.bulk.min(least_bulk.max(free_packets * connection.path_mtu() as i64));
        Demand { entities, starved_record, bulk_due, messages }
    }

    /// Writes one packet, and says whether another should follow.
    fn write_packet(&mut self, to: &mut Recipient, round: &mut Round, world: &World, is_first: bool) -> bool {
        let (Round { now, report, is_idle, tempo, .. }, mtu) = (*round, world.manifest.mtu());
        let bits_in = |bytes: usize| 8 * bytes.saturating_sub(CHECKSUM_BYTES);
        let has_progress = to.connection.revision() == Revision::Second;
        let progress_bits = if to.view.chronicle.is_empty() { usize::from(has_progress) } else { PROGRESS_BITS };
        let (size, whole) = (
            bits_in(to.connection.datagram_size(now, round.interval_s).min(most_packet_bytes(to.connection))),
            bits_in(mtu),
        );
        let [size, whole] = [size, whole].map(|bits| bits - progress_bits);
        let affordable = bits_in((to.connection.budget().bytes() + round.overdraft) as usize);
        let (tick, is_open, buffer) = (report.server_tick, to.connection.window().is_open(), self.pacer.room(mtu));

        let is_last_tick = is_idle && !tempo.is_interim;
        let stamp = Outgoing::Server { tick, is_idle: is_last_tick, leaves_at_once: is_first };
        let write_report = if has_progress { Report::write_short } else { Report::write };
        let (mut writer, sequence) =
            to.connection.begin_packet(now, stamp, buffer, |writer| write_report(&report, writer));
        if to.connection.revision() == Revision::Second {
            tempo.write(&mut writer);
        }
        if to.connection.peer_terms().loads_levels {
            LevelNotice::write(to.level, &mut writer, tick);
        }
        let end_bits = empty_list_bits(self.workspace.coder());
        let verdict_bits = usize::from(world.manifest.predicts_spawns);
        // Records have a right to half of each packet, so that the predicted entities are in the first.
        let unclaimed = size.saturating_sub(self.scheduler.pending_bits() * 5 / 4 + self.forwarder.pending_bits());
        // Large messages that are owed bytes may use the other half, and small ones leave them up to half of that.
        let (shared, due_bits) = (unclaimed.max(size / 2), (8 * round.bulk_due as usize).min(size / 4));
        let [whole_room, urgent, bulk] = [whole, shared - due_bits, if due_bits > 0 { shared } else { unclaimed }]
            .map(|bits| bits.saturating_sub(MESSAGE_END_BITS + end_bits + self.forwarder.least_bits() + verdict_bits));
        let room = PacketRoom { sequence, tick, is_last_tick, whole: whole_room, urgent, bulk };
        let (before, mut nothing) = (round.messages, Allowance::default());
        let messages_at = writer.position();
        to.connection.messages_mut().write(&mut writer, room, if is_open { &mut round.messages } else { &mut nothing });
        let has_messages = round.messages != before;
        // A message is never cut short, and what it overdraws is not taken from the records.
        let affordable = affordable + 8 * (before.urgent.min(0) - round.messages.urgent).max(0) as usize;

        let inputs_at = writer.position();
        let has_inputs = self.forwarder.write(&mut writer, world, tick, size.saturating_sub(end_bits + verdict_bits));
        let input_bits = writer.position() - inputs_at;
        if world.manifest.predicts_spawns {
            let (origin, limit) =
                (report.predicted_tick(), size.saturating_sub(end_bits).min(writer.position() + size / VERDICT_PARTS));
            to.view.ledger.write(
                &mut writer,
                &world.manifest.format,
                [to.connection.window().base(), sequence],
                origin,
                limit,
            );
        }

        let records_at = writer.position();
        let records = RecordWriter::new(
            &mut writer,
            &world.manifest.format,
            &mut self.workspace,
            sequence,
            tick,
            size.min(affordable),
        );
        // A record that is larger than the path is believed to carry has no better chance than to be tried.
        let first_limit = if has_messages || has_inputs { size } else { whole }.min(affordable);
        let has_records = self.scheduler.write(to.view, world, records, first_limit, is_first && !is_idle);
        let traffic = Traffic::of_packet(input_bits, writer.position() - records_at, inputs_at - messages_at);
        let bulk_bytes = before.bulk - round.messages.bulk;
        self.bulk_credit.note_packet(writer.position() - messages_at, bulk_bytes);
        round.bulk_due = (round.bulk_due - bulk_bytes).max(0);
        let (base, more_follow) = (to.connection.window().base(), self.scheduler.has_more() && affordable > size);
        if has_progress {
            let progress = if is_idle { Progress::default() } else { to.view.chronicle.progress(base, more_follow) };
            progress.write(&mut writer, sequence, tick);
        }
        let length = writer.byte_length();
        let length = to.connection.end_packet(now, buffer, length);
        self.pacer.push(sequence, length, traffic);

        let (balance, unsent) = (to.connection.budget().bytes(), to.connection.messages().demand());
        let has_more = more_follow || round.messages.covers_any_of(unsent);
        has_more
            && (has_messages || has_inputs || has_records)
            && balance >= 2.0 * USUAL_HEADER_BYTES
            && to.connection.window().is_open()
    }
}

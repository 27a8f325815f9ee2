//! The client's side of its inputs: samples become ticks on a paced clock, and are sent until acknowledged.

use super::buttons::Buttons;
use super::report_watch::{ReportCheck, ReportWatch};
use super::shots::{Shots, has_shots};
use super::sight::{CodedSight, Seen};
use super::sums::Sums;
use crate::error::{Outcome, Result, in_range, try_vec};
use crate::input::coder::{
    BlockFormat, BlockHeader, Report, Row, STAMP_STEP_S, check_input_schema, has_shot, input_lanes, write_block,
};
use crate::input::lead::LeadSample;
use crate::input::pacing::{Pacer, PacingConfig};
use crate::schema::{InputRole, Schema, Scope};
use crate::time::{LocalTime, MAX_TICK, TickTime, check_tick, check_tick_rate};
use crate::wire::bits::BitWriter;
use std::ops::Range;
use std::sync::Arc;

/// The longest that either side may buffer inputs for. At the highest tick rate, they still fit one block.
pub const MAX_BUFFER_S: f64 = 10.0;
pub const MAX_ROUND_TRIP_S: f64 = 60.0;
/// Assumed by a sender that is started by its first report.
const GUESSED_ROUND_TRIP_S: f64 = 0.1;
/// A press that has found no tick for this long, beyond the usual wait, is no longer what the player wants.
const MAX_PRESS_AGE_S: f64 = 0.5;
/// This covers two packets of a client that has been slowed to ten a second.
const SHORT_REPEAT_S: f64 = 0.22;
/// Congestion control lets a queue grow about this long before it has sent less.
const UPLOAD_MARGIN_S: f64 = 0.1;
/// A clock that is kept close may be this far beyond its usual lead, which it can shed at half speed.
const LEASH_S: f64 = 0.25;
/// A tick takes one shot, so frames that come faster than ticks may leave a few waiting.
const MAX_WAITING_SHOTS: usize = 4;

#[derive(Clone, Copy, Debug)]
pub struct SenderConfig {
    pub tick_rate: f64,
    /// The clock stops this far past the last input that the server is known to have used. Inputs are kept for
    /// half as long again.
    pub max_ahead_s: f64,
    pub send_views: bool,
    pub pacing: PacingConfig,
}

impl Default for SenderConfig {
    fn default() -> Self {
        Self { tick_rate: 60.0, max_ahead_s: 2.0, send_views: true, pacing: PacingConfig::default() }
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub struct SenderStats {
    /// Inputs that no report has acknowledged yet.
    pub unacknowledged: u64,
    /// How long before it was due the last acknowledged input arrived.
    pub earliness_s: f64,
    /// The lead that is kept for jitter.
    pub headroom_s: f64,
    /// How far the clock was ahead of the last report when that arrived: the span that is predicted.
    pub ahead_s: f64,
    /// Time for which the clock stood at `max_ahead_s`.
    pub held_s: f64,
    pub clock_jumps: u64,
    /// Ticks that the clock passed in a jump, and that got no input.
    pub skipped_ticks: u64,
    /// Writes that had no room for every unacknowledged input.
    pub truncated_writes: u64,
    pub server_restarts: u64,
    /// Shots that found no tick.
    pub dropped_shots: u64,
}

#[derive(Clone, Copy, Default)]
struct InputStamp {
    sight: CodedSight,
    /// What the player saw at the tick's shot, if it has one.
    shot: Option<CodedSight>,
    /// The pacer's offset when the tick was made.
    offset_s: f64,
}

pub struct InputSender {
    schema: Option<Arc<Schema>>,
    config: SenderConfig,
    sends_leads: bool,
    buttons: Buttons,
    pacer: Pacer,
    time: LocalTime,
    max_ahead: i64,
    /// A lower limit, while the server's ticks are expected to stop.
    leash: Option<i64>,
    /// `None` until started.
    clock: Option<TickTime>,
    /// False while the caller sets the clock.
    is_paced: bool,

    /// What the next tick will get, apart from `presses`, `shots` and `sums`.
    pending: Vec<u8>,
    pending_view: Seen,
    /// A one-shot has fixed the pending values and view, so that a shot goes where it was aimed.
    is_latched: bool,
    presses: Vec<i128>,
    /// The time of the first sample since the last tick.
    pending_since: Option<f64>,
    /// Each with the time of its sample, and what the player saw then.
    shots: Shots<(f64, Seen)>,
    sums: Sums,
    /// Working room for a block's totals.
    totals: Vec<f64>,

    /// The ticks that the four rings below hold.
    kept: Range<i64>,
    stamps: Vec<InputStamp>,
    inputs: Vec<u8>,
    lanes: Vec<i32>,
    /// Empty unless the schema has a shot.
    shot_lanes: Vec<i32>,

    report: Option<Report>,
    watch: ReportWatch,
    /// The last input tick that the server is known to have passed.
    server_passed: i64,
    first_unacknowledged: i64,
    most_repeated: Option<i64>,
    /// The first tick that the last block had no room for, and the one that the next block is to continue from.
    left_out_from: Option<i64>,
    continues_from: Option<i64>,
    stats: SenderStats,
}

impl InputSender {
    /// With no schema, every input is empty, and the sender is a paced clock that sends ticks and views.
    pub fn new(schema: Option<Arc<Schema>>, config: SenderConfig) -> Result<Self> {
        schema.as_deref().map_or(Ok(()), check_input_schema)?;
        check_tick_rate(config.tick_rate)?;
        in_range("max_ahead_s", config.max_ahead_s, 0.1, MAX_BUFFER_S)?;
        in_range("margin_s", config.pacing.margin_s, 0.0, 1.0)?;
        in_range("lead_per_percent_s", config.pacing.lead_per_percent_s, 0.0, 1.0)?;
        let max_ahead = ((config.max_ahead_s * config.tick_rate).ceil() as i64).max(2);
        let capacity = (max_ahead + max_ahead / 2 + 1) as usize;
        let pending = schema.as_ref().map_or_else(Vec::new, |schema| schema.neutral().to_vec());
        let buttons = Buttons::new(schema.as_deref());
        let (sums, lanes) = (Sums::new(schema.as_deref()), capacity * input_lanes(schema.as_deref()).len());
        Ok(Self {
            config,
            sends_leads: false,
            pacer: Pacer::new(config.tick_rate, config.pacing),
            time: LocalTime::default(),
            max_ahead,
            leash: None,
            clock: None,
            is_paced: false,
            pending_view: Seen::default(),
            is_latched: false,
            presses: buttons.no_presses(),
            pending_since: None,
            shots: Shots::new(schema.as_deref(), MAX_WAITING_SHOTS, Default::default())?,
            totals: vec![0.0; sums.count()],
            sums,
            kept: 0..0,
            stamps: try_vec(InputStamp::default(), capacity)?,
            inputs: try_vec(0, capacity * pending.len())?,
            lanes: try_vec(0, lanes)?,
            shot_lanes: try_vec(0, if schema.as_deref().is_some_and(has_shots) { lanes } else { 0 })?,
            report: None,
            watch: ReportWatch::default(),
            server_passed: 0,
            first_unacknowledged: 0,
            most_repeated: None,
            left_out_from: None,
            continues_from: None,
            stats: SenderStats::default(),
            pending,
            buttons,
            schema,
        })
    }

    pub fn schema(&self) -> Option<&Schema> {
        self.schema.as_deref()
    }

    /// Says whether the server expects the predicted and present moments with each view.
    pub fn set_sends_leads(&mut self, sends_leads: bool) {
        self.sends_leads = sends_leads;
    }

    /// Begins a connection, from a server tick that has just arrived, and forgets the inputs of any earlier one.
    /// Reports keep the clock right from then on.
    pub fn start(&mut self, now: f64, server_tick: i64, round_trip_s: f64) -> Result {
        self.time.elapsed(now)?;
        check_tick("server_tick", server_tick)?;
        in_range("round_trip_s", round_trip_s, 0.0, MAX_ROUND_TRIP_S)?;
        self.time.set(now);
        let limit = TickTime::after(server_tick, self.max_ahead as f64);
        let clock = self.pacer.start(now, server_tick, round_trip_s);
        self.begin(if clock < limit { clock } else { limit });
        (self.server_passed, self.is_paced, self.report) = (server_tick, true, None);
        self.watch.believe(now, server_tick);
        Ok(())
    }

    fn begin(&mut self, clock: TickTime) {
        self.clock = Some(clock);
        self.kept = clock.tick + 1..clock.tick + 1;
        self.first_unacknowledged = clock.tick + 1;
        self.drop_pending();
        self.shots.clear();
        self.sums.reset();
    }

    fn drop_pending(&mut self) {
        self.presses.fill(0);
        (self.is_latched, self.pending_since) = (false, None);
    }

    /// Given the round trip, stops the clock just beyond its usual lead. A lead that it gains on a server that has stopped
    /// can be shed only by standing still afterwards.
    pub fn keep_close(&mut self, round_trip_s: Option<f64>) {
        let ticks = |trip_s: f64| ((trip_s + self.pacer.headroom_s() + LEASH_S) * self.config.tick_rate).ceil() as i64;
        self.leash = round_trip_s.map(|trip_s| ticks(trip_s).max(2));
    }

    /// Takes one frame's input, and the moment in server ticks that the frame shows. Gives the ticks that have
    /// become due: none before the start, and after a jump of the clock only those that are kept.
    pub fn sample(&mut self, now: f64, input: &[u8], view: Seen) -> Result<Range<i64>> {
        let mut elapsed_s = self.check_sample(now, input, view)?;
        if !self.is_paced {
            let Some(report) = self.report else {
                self.time.set(now);
                return Ok(self.kept.end..self.kept.end);
            };
            self.server_passed = report.predicted_tick();
            let clock = self.pacer.start(now, self.server_passed, GUESSED_ROUND_TRIP_S.min(self.config.max_ahead_s));
            if self.clock.is_none() {
                self.begin(clock);
            }
            (self.is_paced, elapsed_s) = (true, 0.0);
        }
        let max_ahead = self.leash.map_or(self.max_ahead, |leash| leash.min(self.max_ahead));
        let clock = self.pacer.advance(now, elapsed_s, self.server_passed, max_ahead);
        Ok(self.make_ticks(now, clock, input, view))
    }

    /// As `sample`, with the clock set to `moment` rather than paced. It needs no start: the first call makes the
    /// tick that `moment` lies in. An earlier moment than the last leaves the clock where it is.
    pub fn sample_at(&mut self, now: f64, moment: f64, input: &[u8], view: Seen) -> Result<Range<i64>> {
        self.check_sample(now, input, view)?;
        let clock = TickTime::after(0, in_range("moment", moment, -MAX_TICK as f64, MAX_TICK as f64)?);
        Ok(self.follow(now, clock, input, view))
    }

    /// As `sample_at`, for a checked sample.
    pub(super) fn follow(&mut self, now: f64, clock: TickTime, input: &[u8], view: Seen) -> Range<i64> {
        if self.clock.is_none() {
            self.begin(TickTime { tick: clock.tick - 1, fraction: 0.0 });
        }
        self.is_paced = false;
        self.make_ticks(now, clock, input, view)
    }

    fn check_sample(&self, now: f64, input: &[u8], view: Seen) -> Result<f64> {
        match &self.schema {
            Some(schema) => schema.check("input", input)?,
            None => in_range("the size of the input", input.len(), 0, 0).map(drop)?,
        }
        in_range("view_moment", view.playback, -MAX_TICK as f64, MAX_TICK as f64)?;
        self.time.elapsed(now)
    }

    fn make_ticks(&mut self, now: f64, clock: TickTime, input: &[u8], view: Seen) -> Range<i64> {
        self.time.set(now);
        if self.clock < Some(clock) {
            self.clock = Some(clock);
        }
        self.collect(now, input, view);
        if clock.tick < self.kept.end {
            return self.kept.end..self.kept.end;
        }

        let oldest = clock.tick + 1 - self.stamps.len() as i64;
        let ticks = self.kept.end.max(oldest)..clock.tick + 1;
        self.stats.skipped_ticks += (ticks.start - self.kept.end) as u64;
        self.kept = self.kept.start.max(oldest)..ticks.end;
        self.buttons.copy(input, &mut self.pending);
        let sight = self.code_sight(clock.tick, self.pending_view);
        for tick in ticks.clone() {
            let ticks_left = (ticks.end - tick) as usize;
            self.buttons.clear_momentary(&mut self.pending);
            // Taps and shots go in the frame's last ticks, which are the likeliest to arrive in time.
            if ticks_left == 1 {
                self.buttons.deliver(&mut self.presses, &mut self.pending);
            }
            let shot = if ticks_left <= self.shots.count() { self.store_shot(tick) } else { None };
            if let Some(schema) = &self.schema {
                self.sums.clear(&mut self.pending);
                self.sums.pay(schema, 1.0 / ticks_left as f64, &mut self.pending);
            }
            self.store(tick, InputStamp { sight, shot, offset_s: self.pacer.offset_s() });
        }
        self.drop_pending();
        ticks
    }

    /// Adds a frame's sample to what the next ticks will get.
    fn collect(&mut self, now: f64, input: &[u8], view: Seen) {
        let is_stale = |since: f64, ticks: usize| now - since > MAX_PRESS_AGE_S + ticks as f64 / self.config.tick_rate;
        while self.shots.oldest().is_some_and(|(since, _)| is_stale(since, MAX_WAITING_SHOTS + 1)) {
            self.shots.pop();
            self.stats.dropped_shots += 1;
        }
        if self.pending_since.is_some_and(|since| is_stale(since, 2)) {
            self.drop_pending();
        }
        self.pending_since.get_or_insert(now);
        if !self.is_latched {
            self.schema.iter().for_each(|schema| schema.copy_fields(input, &mut self.pending));
            self.pending_view = view;
            self.is_latched = self.buttons.has(InputRole::OneShot, input);
        }
        self.buttons.collect_down(input, &mut self.presses);
        self.sums.owe(input, 1);
        if self.buttons.has(InputRole::Shot, input) {
            self.stats.dropped_shots += u64::from(self.shots.push((now, view), input));
        }
    }

    fn code_sight(&self, tick: i64, seen: Seen) -> CodedSight {
        let seen = if self.sends_leads { seen } else { seen.playback.into() };
        if self.config.send_views { CodedSight::new(tick, seen) } else { CodedSight::default() }
    }

    /// Gives `tick` the oldest shot that waits, and puts its press in `pending`.
    fn store_shot(&mut self, tick: i64) -> Option<CodedSight> {
        let lanes = self.lanes_of(tick);
        let (schema, ((_, seen), input)) = (self.schema.as_deref()?, self.shots.pop()?);
        self.buttons.copy_shots(input, &mut self.pending);
        let lanes = &mut self.shot_lanes[lanes];
        schema.quantiser().quantise(input, Scope::Owner, lanes);
        // A press that lies outside its range may have been clamped to nothing.
        has_shot(schema, lanes).then(|| self.code_sight(tick, seen))
    }

    fn store(&mut self, tick: i64, stamp: InputStamp) {
        let (index, bytes, lanes) = (self.index(tick), self.bytes_of(tick), self.lanes_of(tick));
        self.stamps[index] = stamp;
        if let Some(schema) = &self.schema {
            let (input, lanes) = (&mut self.inputs[bytes], &mut self.lanes[lanes]);
            input.copy_from_slice(&self.pending);
            schema.quantiser().quantise(input, Scope::Owner, lanes);
            schema.quantiser().dequantise(lanes, Scope::Owner, input);
            self.sums.add_to_totals(input, 1);
        }
    }

    fn row(&self, tick: i64) -> Row<'_> {
        let (stamp, lanes) = (self.stamps[self.index(tick)], self.lanes_of(tick));
        let shot = stamp.shot.map(|sight| (&self.shot_lanes[lanes.clone()], sight));
        Row { input: (&self.lanes[lanes], stamp.sight), shot }
    }

    fn index(&self, tick: i64) -> usize {
        tick.rem_euclid(self.stamps.len() as i64) as usize
    }

    fn bytes_of(&self, tick: i64) -> Range<usize> {
        let (index, size) = (self.index(tick), self.pending.len());
        index * size..(index + 1) * size
    }

    fn lanes_of(&self, tick: i64) -> Range<usize> {
        let (index, count) = (self.index(tick), input_lanes(self.schema()).len());
        index * count..(index + 1) * count
    }

    /// A kept tick's input, just as the server will read it.
    pub fn input(&self, tick: i64) -> Option<&[u8]> {
        self.kept.contains(&tick).then(|| &self.inputs[self.bytes_of(tick)])
    }

    /// The ticks that `input` has. The next tick to be made is the end.
    pub fn kept(&self) -> Range<i64> {
        self.kept.clone()
    }

    /// The clock at the last sample: the newest tick made, and how much of the next has passed.
    pub fn clock(&self) -> Option<TickTime> {
        self.clock
    }

    fn unacknowledged(&self) -> Range<i64> {
        self.first_unacknowledged.max(self.kept.start)..self.kept.end
    }

    /// Says that the times that it is given now pass at this share of real time.
    pub fn set_time_scale(&mut self, scale: f64, round_trip_s: f64) {
        self.pacer.set_time_scale(scale, round_trip_s, self.clock.map_or(i64::MIN, |clock| clock.tick));
    }

    /// Sends inputs earlier while the client's own upload keeps a short queue on the link.
    pub fn allow_for_queue(&mut self, is_uploading: bool) {
        self.pacer.set_margin(self.config.pacing.margin_s + if is_uploading { UPLOAD_MARGIN_S } else { 0.0 });
    }

    /// Stops repeating the inputs that would come too late to be used or carried, unless the server waits for each.
    /// Otherwise a long round trip makes long packets, which keep the round trip long. If it `is_short` of bytes, it
    /// repeats fewer still.
    pub fn skip_stale_inputs(&mut self, is_short: bool) {
        let useful_s = if is_short { SHORT_REPEAT_S } else { MAX_PRESS_AGE_S + self.pacer.headroom_s() };
        let useful = (useful_s * self.config.tick_rate).ceil() as i64 + 1;
        self.most_repeated = self.report.filter(|report| !report.waits).map(|_| useful);
    }

    /// Has the next block go on from where the last ran out of room, and says whether it will. Otherwise a server that
    /// waits would get only one block's inputs in each round trip. After the newest, it starts again with the oldest.
    pub fn continue_block(&mut self) -> bool {
        let ticks = self.unacknowledged();
        self.continues_from = self.left_out_from.filter(|&tick| ticks.start < tick && tick < ticks.end);
        self.continues_from.is_some()
    }

    /// Writes the unacknowledged inputs in at most `budget_bits`, but at least one bit. If they do not all fit, a
    /// server that waits gets the oldest, and any other the newest. Gives false if there were some and none fitted.
    pub fn write(&mut self, writer: &mut BitWriter, budget_bits: usize) -> bool {
        let (start, ticks) = (writer.position(), self.ticks_to_send());
        let mut count = ticks.end - ticks.start;
        let written = loop {
            let written = self.write_ticks(writer, ticks.end - count..ticks.end, budget_bits);
            if written == count || !self.wants_newest() {
                break written;
            }
            writer.rewind(start);
            // Shrinking by at least an eighth keeps the tries few.
            count = written.max(1).min(count - 1 - count / 8);
        };
        self.stats.truncated_writes += u64::from(written > 0 && written < ticks.end - ticks.start);
        written > 0 || ticks.is_empty()
    }

    pub(super) fn ticks_to_send(&self) -> Range<i64> {
        let ticks = self.unacknowledged();
        let first = self.continues_from.unwrap_or(ticks.start);
        self.most_repeated.map_or(first, |most| first.max(ticks.end - most))..ticks.end
    }

    pub(super) fn wants_newest(&self) -> bool {
        self.report.is_some_and(|report| !report.waits)
    }

    /// Writes a block of as many of these kept ticks as fit, from the first on, and gives how many that is.
    pub(super) fn write_ticks(&mut self, writer: &mut BitWriter, ticks: Range<i64>, budget_bits: usize) -> i64 {
        let stamp = (self.time.latest().unwrap_or(0.0) / STAMP_STEP_S).floor() as i64;
        let (mut totals, first_tick) = (std::mem::take(&mut self.totals), ticks.start);
        let format = BlockFormat { schema: self.schema(), has_leads: self.sends_leads };
        let has_totals = !totals.is_empty() && first_tick > self.first_unacknowledged;
        if has_totals {
            self.sums.totals_before((first_tick..self.kept.end).filter_map(|tick| self.input(tick)), &mut totals);
        }
        let header = BlockHeader { first_tick, stamp, has_views: self.config.send_views, has_totals };
        let written =
            write_block(writer, format, (header, &totals), ticks.end - first_tick, |tick| self.row(tick), budget_bits);
        self.totals = totals;
        self.left_out_from = Some(first_tick + written).filter(|&end| end < self.kept.end);
        written
    }

    /// `apply_report` for a standalone sender. That has no session, so it first screens out another match's reports.
    pub fn apply_loose_report(&mut self, report: Report) -> Outcome {
        let verdict = self.time.latest().map(|now| self.watch.judge(now, report.server_tick, self.config.tick_rate));
        match verdict {
            Some(ReportCheck::Stray) => return Outcome::Late,
            Some(ReportCheck::Restarted) => {
                (self.clock, self.is_paced, self.report) = (None, false, None);
                (self.kept, self.first_unacknowledged) = (0..0, 0);
                self.stats.server_restarts += 1;
            }
            Some(ReportCheck::Believed) | None => {}
        }
        self.apply_report(report)
    }

    /// Takes a report from `Report::read`. One older than the last is dropped as late. A sender that has not been
    /// started starts from it at the next sample.
    pub fn apply_report(&mut self, report: Report) -> Outcome {
        match self.report {
            Some(last) if last == report => return Outcome::Duplicate,
            Some(last) if last.server_tick > report.server_tick => return Outcome::Late,
            _ => self.report = Some(report),
        }
        let passed = report.predicted_tick();
        self.server_passed = self.server_passed.max(passed);
        self.stats.ahead_s = self.clock.map_or(0.0, |clock| (clock.moment() - passed as f64) / self.config.tick_rate);
        let waiting = self.unacknowledged();
        let receipt = report.receipt.filter(|receipt| waiting.contains(&receipt.tick));
        self.pacer.note_report(report, receipt.is_some());
        if let Some(receipt) = receipt {
            self.first_unacknowledged = receipt.tick + 1;
            self.stats.earliness_s = receipt.earliness_s;
            let weight_s = (receipt.tick + 1 - waiting.start) as f64 / self.config.tick_rate;
            // Inputs that were too stale to send would have come later still, and the server cannot know of them.
            let was_cut =
                self.most_repeated.is_some_and(|most| receipt.spread_s * self.config.tick_rate >= (most - 3) as f64);
            let sample = LeadSample {
                least_s: self.stamps[self.index(receipt.tick)].offset_s - receipt.earliness_s,
                spread_s: if was_cut { receipt.spread_s.max(weight_s) } else { receipt.spread_s },
                weight_s,
            };
            self.pacer.observe(receipt.tick, sample);
        }
        Outcome::Done
    }

    pub fn stats(&self) -> SenderStats {
        let waiting = self.unacknowledged();
        SenderStats {
            unacknowledged: (waiting.end - waiting.start) as u64,
            headroom_s: self.pacer.headroom_s(),
            held_s: self.pacer.held_s,
            clock_jumps: self.pacer.jumps,
            ..self.stats
        }
    }
}

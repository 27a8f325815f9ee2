//! The server's side of one client's inputs: each is taken once, in order, and no faster than the server ticks.

use super::buttons::Buttons;
use super::fast_clock::ClockWatch;
use super::input_sender::{MAX_BUFFER_S, MAX_ROUND_TRIP_S};
use crate::error::{Outcome, Result, in_range, try_vec};
use crate::schema::{Schema, Scope};
use crate::time::{MAX_TICK, check_tick, check_tick_rate, check_time, unwrap_counter};
use crate::wire::bits::BitReader;
use crate::wire::input::{BlockHeader, Receipt, Report, TICK_BITS, input_lanes, read_block, view_from_lag};
use std::ops::Range;
use std::sync::Arc;

/// What a tick gets when its input has not arrived.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MissingInput {
    /// The newest input before it, without its one-shots.
    Repeat,
    Neutral,
    /// Nothing. The input is taken when it comes, so input ticks can fall behind the server's.
    Wait,
}

#[derive(Clone, Copy, Debug)]
pub struct QueueConfig {
    pub tick_rate: f64,
    pub missing: MissingInput,
    /// Inputs further than this past the next one to be taken are refused.
    pub max_ahead_s: f64,
    /// The tick budget under `Wait`: how much missed time a client may make up.
    pub max_catch_up_s: f64,
    /// After repeating for this long, inputs are neutral.
    pub max_repeat_s: f64,
    /// A press in an input that is no later than this is moved to the next tick.
    pub max_carry_s: f64,
    pub max_rewind_s: f64,
    /// How far a view may lie behind what the round trip explains.
    pub max_playback_delay_s: f64,
    /// The share by which a client's clock may be fast.
    pub clock_tolerance: f64,
}

impl Default for QueueConfig {
    fn default() -> Self {
        Self {
            tick_rate: 60.0,
            missing: MissingInput::Repeat,
            max_ahead_s: 2.0,
            max_catch_up_s: 1.0,
            max_repeat_s: 1.0,
            max_carry_s: 0.5,
            max_rewind_s: 0.5,
            max_playback_delay_s: 0.25,
            clock_tolerance: 0.01,
        }
    }
}

impl QueueConfig {
    pub fn check(&self) -> Result {
        check_tick_rate(self.tick_rate)?;
        in_range("max_ahead_s", self.max_ahead_s, 0.1, MAX_BUFFER_S)?;
        in_range("max_catch_up_s", self.max_catch_up_s, 0.0, MAX_BUFFER_S)?;
        in_range("max_repeat_s", self.max_repeat_s, 0.0, 1e9)?;
        in_range("max_carry_s", self.max_carry_s, 0.0, MAX_BUFFER_S)?;
        in_range("max_rewind_s", self.max_rewind_s, 0.0, 60.0)?;
        in_range("max_playback_delay_s", self.max_playback_delay_s, 0.0, 60.0)?;
        in_range("clock_tolerance", self.clock_tolerance, 0.0, 1.0).map(drop)
    }

    fn ticks(&self, seconds: f64) -> i64 {
        (seconds * self.tick_rate).round() as i64
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub struct QueueStats {
    /// Inputs that were taken as they were sent.
    pub taken: u64,
    /// Ticks whose input was not there when it was due.
    pub missing: u64,
    /// Inputs that first arrived after their tick had been filled in.
    pub late: u64,
    /// Ticks that were given a press from a late input.
    pub carried: u64,
    /// Packets with inputs beyond `max_ahead_s`.
    pub too_early: u64,
    /// Blocks that did not decode, or held a NaN or a value out of range.
    pub refused: u64,
    pub clamped_views: u64,
    /// Ticks that a waited-for client did not get to make up.
    pub forfeited_ticks: u64,
    /// Ticks from the last input taken to the newest that has arrived.
    pub buffered: u64,
    pub earliness_s: f64,
    pub clock_gain_s: f64,
    pub fast_clock: bool,
}

/// One input for the server to apply.
#[derive(Clone, Copy, Debug)]
pub struct Taken<'a> {
    pub input: &'a [u8],
    /// The client's number for it.
    pub tick: i64,
    /// False if it was filled in.
    pub real: bool,
    /// It also holds a press from an input that came late.
    pub carried: bool,
    /// The moment that the player was looking at, in server ticks.
    pub view: f64,
    pub view_clamped: bool,
}

/// A block of inputs that is known to decode. It borrows the packet, so a queue needs no room to stage it.
#[derive(Clone)]
pub struct ParsedInputs<'a> {
    reader: BitReader<'a>,
    block: Option<(BlockHeader, i64)>,
}

#[derive(Clone, Copy)]
struct Slot {
    tick: i64,
    /// `None` from a client that sends no views.
    view_lag: Option<i32>,
    /// The server's moment when the input arrived.
    arrived: f64,
}

const VACANT: Slot = Slot { tick: i64::MIN, view_lag: None, arrived: 0.0 };

/// Where a connection stands.
#[derive(Clone, Copy, Default)]
struct Progress {
    start_tick: i64,
    server_tick: i64,
    ticked_at: f64,
    /// The input tick that is due at `server_tick`. It falls behind only under `Wait`.
    due: i64,
    /// The first input tick that has been neither taken nor passed over.
    next: i64,
    /// Under `Wait`: the last `take` found nothing, so the game takes all that it can.
    is_drained: bool,
    was_real: bool,
    receipt: Option<Receipt>,
    /// The least earliness since the last report.
    worst_earliness_s: Option<f64>,
    round_trip_s: Option<f64>,
    watch: ClockWatch,
}

pub struct InputQueue {
    schema: Option<Arc<Schema>>,
    config: QueueConfig,
    buttons: Buttons,
    is_started: bool,
    at: Progress,
    /// Two rings, for the ticks from `at.next` on.
    slots: Vec<Slot>,
    inputs: Vec<u8>,
    /// The newest of the client's inputs before `at.next`, taken or late.
    last: Vec<u8>,
    last_slot: Slot,
    /// Presses from inputs that were not taken.
    presses: Vec<i128>,
    /// Working room, and the input that `take` gave.
    current: Vec<u8>,
    lanes: Vec<i32>,
    stats: QueueStats,
}

impl InputQueue {
    /// With no schema, every input is empty.
    pub fn new(schema: Option<Arc<Schema>>, config: QueueConfig) -> Result<Self> {
        config.check()?;
        let capacity = config.ticks(config.max_ahead_s).max(2) as usize + 1;
        let neutral = schema.as_ref().map_or(&[][..], |schema| schema.neutral());
        let buttons = Buttons::new(schema.as_deref());
        Ok(Self {
            config,
            is_started: false,
            at: Progress::default(),
            slots: try_vec(VACANT, capacity)?,
            inputs: try_vec(0, capacity * neutral.len())?,
            last: neutral.to_vec(),
            last_slot: VACANT,
            presses: buttons.no_presses(),
            current: neutral.to_vec(),
            lanes: vec![0; input_lanes(schema.as_deref()).len()],
            stats: QueueStats::default(),
            buttons,
            schema,
        })
    }

    pub fn schema(&self) -> Option<&Schema> {
        self.schema.as_deref()
    }

    /// Begins a connection, and forgets any earlier one. `server_tick` is the last that the server ran, at `now`.
    pub fn start(&mut self, now: f64, server_tick: i64) -> Result {
        let (ticked_at, tick) = (check_time("now", now)?, check_tick("server_tick", server_tick)?);
        self.at = Progress {
            start_tick: tick,
            server_tick: tick,
            ticked_at,
            due: tick,
            is_drained: true,
            next: tick + 1,
            ..Progress::default()
        };
        (self.is_started, self.last_slot, self.stats) = (true, VACANT, QueueStats::default());
        self.slots.fill(VACANT);
        self.presses.fill(0);
        self.schema.iter().for_each(|schema| self.last.copy_from_slice(schema.neutral()));
        Ok(())
    }

    /// The last tick given to `start` or `take`.
    pub fn server_tick(&self) -> Result<i64> {
        ensure!(self.is_started, InvalidState, "the input queue has not been started");
        Ok(self.at.server_tick)
    }

    /// Tightens the limit on views to what this round trip explains.
    pub fn set_round_trip(&mut self, round_trip_s: f64) -> Result {
        self.server_tick()?;
        self.at.round_trip_s = Some(in_range("round_trip_s", round_trip_s, 0.0, MAX_ROUND_TRIP_S)?);
        Ok(())
    }

    /// Checks one block from `InputSender::write`. It changes nothing but the count of refusals.
    pub fn parse<'a>(&mut self, reader: &mut BitReader<'a>) -> Result<ParsedInputs<'a>> {
        self.server_tick()?;
        let start = reader.clone();
        let block = read_block(reader, self.schema.as_deref(), &mut self.lanes, |_, _| {});
        self.stats.refused += u64::from(block.is_err());
        Ok(ParsedInputs { reader: start, block: block? })
    }

    /// Takes in a block that arrived at `now`, a checked time. Gives `Duplicate` if it held nothing new to keep.
    pub fn commit(&mut self, now: f64, mut parsed: ParsedInputs) -> Outcome {
        let Some((header, count)) = parsed.block else { return Outcome::Duplicate };
        let first = unwrap_counter(header.first_tick as u64, TICK_BITS, self.at.next);
        let (rate, since_tick_s) = (self.config.tick_rate, now - self.at.ticked_at);
        let (due, arrived) = (self.at.due, self.at.server_tick as f64 + since_tick_s * rate);
        let earliness_s = |tick: i64| (tick - due) as f64 / rate - since_tick_s;
        let newest = first + count - 1;
        let newest_s = (newest - self.at.start_tick) as f64 / rate;
        self.at.watch.observe(now, header.stamp, newest_s, earliness_s(newest), self.config.clock_tolerance);

        let room = self.slots.len() as i64;
        let is_in_turn = self.config.missing != MissingInput::Wait || self.resume_at(first);
        let end = (newest + 1).min(self.at.next + room).min(MAX_TICK + 1);
        self.stats.too_early += u64::from(end <= newest);
        if !is_in_turn {
            return Outcome::Duplicate;
        }
        let unseen = self.at.receipt.map_or(first, |receipt| first.max(receipt.tick + 1))..end;

        let (schema, mut lanes) = (self.schema.clone(), std::mem::take(&mut self.lanes));
        let decoded = read_block(&mut parsed.reader, schema.as_deref(), &mut lanes, |run, (lanes, lag)| {
            let ticks = (first + run.start).max(unseen.start)..(first + run.end).min(unseen.end);
            if !ticks.is_empty() {
                schema.iter().for_each(|schema| schema.quantiser().dequantise(lanes, Scope::Owner, &mut self.current));
                self.accept(ticks, Slot { tick: 0, view_lag: header.has_views.then_some(lag), arrived });
            }
        });
        debug_assert!(decoded.is_ok(), "`parse` read the same bits");
        self.lanes = lanes;
        if unseen.is_empty() || end - 1 < -MAX_TICK {
            return Outcome::Duplicate;
        }
        let worst_s = self.at.worst_earliness_s.unwrap_or(f64::INFINITY).min(earliness_s(unseen.start));
        self.at.worst_earliness_s = Some(worst_s);
        let earliness_s = earliness_s(end - 1);
        self.at.receipt = Some(Receipt { tick: end - 1, earliness_s, spread_s: earliness_s - worst_s });
        Outcome::Done
    }

    /// Under `Wait`, says whether a block that starts at `first` can be taken in. Such a sender always starts at its
    /// oldest input, so the ticks before that will never come, and are passed over once the queue is empty.
    fn resume_at(&mut self, first: i64) -> bool {
        let (at, room) = (&mut self.at, self.slots.len() as i64);
        let is_plausible = first < at.server_tick + room && first.abs() <= MAX_TICK;
        match at.receipt {
            Some(receipt) if first <= receipt.tick + 1 => return true,
            Some(receipt) if is_plausible && at.next > receipt.tick => at.due += first - at.next,
            None if is_plausible && first > at.server_tick - 2 * room => {
                // Claiming to have started long ago earns no more than the time that has really passed.
                let owed = (at.server_tick - at.start_tick).min(self.config.ticks(self.config.max_catch_up_s));
                at.due = at.due.min(first - 1 + owed);
            }
            _ => return false,
        }
        at.next = first;
        true
    }

    /// Keeps `current` as the input of `ticks`, none of which has arrived before.
    fn accept(&mut self, ticks: Range<i64>, slot: Slot) {
        let late = ticks.start..ticks.end.min(self.at.next);
        if !late.is_empty() {
            self.stats.late += (late.end - late.start) as u64;
            self.pass_over(Slot { tick: late.end - 1, ..slot }, self.at.next);
        }
        for tick in ticks.start.max(self.at.next)..ticks.end {
            let (index, bytes) = self.place(tick);
            self.slots[index] = Slot { tick, ..slot };
            self.inputs[bytes].copy_from_slice(&self.current);
        }
    }

    /// Notes `current` as an input that will never be taken, and saves its presses for the tick `next`.
    fn pass_over(&mut self, slot: Slot, next: i64) {
        if next - slot.tick <= self.config.ticks(self.config.max_carry_s) {
            self.buttons.collect_new(&self.last, &self.current, &mut self.presses);
        }
        self.last.copy_from_slice(&self.current);
        self.last_slot = slot;
    }

    fn place(&self, tick: i64) -> (usize, Range<usize>) {
        let (index, size) = (tick.rem_euclid(self.slots.len() as i64) as usize, self.current.len());
        (index, index * size..(index + 1) * size)
    }

    /// Copies a tick's input to `current`, if it has arrived.
    fn load(&mut self, tick: i64) -> Option<Slot> {
        let (index, bytes) = self.place(tick);
        let slot = Some(self.slots[index]).filter(|slot| slot.tick == tick)?;
        self.current.copy_from_slice(&self.inputs[bytes]);
        Some(slot)
    }

    /// The next input for `server_tick`, which runs at `now`. Under `Repeat` and `Neutral` there is exactly one for
    /// each tick. Under `Wait` there may be none, or several when a client catches up; what a game leaves untaken in
    /// one tick comes off the budget, so taking one a tick works too.
    pub fn take(&mut self, now: f64, server_tick: i64) -> Result<Option<Taken<'_>>> {
        let last_tick = self.server_tick()?;
        check_time("now", now)?;
        in_range("server_tick", server_tick, last_tick, MAX_TICK)?;
        let waits = self.config.missing == MissingInput::Wait;
        if server_tick > last_tick {
            if waits {
                self.spend_budget(server_tick - last_tick);
            } else {
                self.skip_to(server_tick);
            }
            (self.at.server_tick, self.at.ticked_at) = (server_tick, now);
        }
        let tick = self.at.next;
        let slot = if tick <= self.at.due { self.load(tick) } else { None };
        self.at.is_drained = tick > self.at.due || (waits && slot.is_none());
        if self.at.is_drained {
            return Ok(None);
        }
        self.at.next += 1;
        match slot {
            Some(slot) => {
                self.stats.taken += 1;
                self.last.copy_from_slice(&self.current);
                self.last_slot = slot;
            }
            None => self.fill_in(tick),
        }
        let carried = self.buttons.deliver(&mut self.presses, &mut self.current);
        let (real, (view, clamped)) = (slot.is_some(), self.view());
        self.at.was_real = real && !carried;
        self.stats.carried += u64::from(carried);
        self.stats.clamped_views += u64::from(real && clamped);
        Ok(Some(Taken { input: &self.current, tick, real, carried, view, view_clamped: real && clamped }))
    }

    /// The input that `take` has just given. It is valid until the next `take` or `commit`.
    pub fn last_taken(&self) -> &[u8] {
        &self.current
    }

    /// Passes over the inputs of ticks that the server did not run.
    fn skip_to(&mut self, server_tick: i64) {
        for tick in self.at.next..server_tick.min(self.at.next + self.slots.len() as i64) {
            if let Some(slot) = self.load(tick) {
                self.pass_over(slot, server_tick);
            }
        }
        (self.at.due, self.at.next) = (server_tick, server_tick);
    }

    /// Lets `elapsed` more inputs become due, and forfeits what is then beyond the budget.
    fn spend_budget(&mut self, elapsed: i64) {
        if self.at.receipt.is_none() {
            self.at.due += elapsed;
            self.at.next = self.at.due + 1;
            return;
        }
        let owed = self.at.due + 1 - self.at.next;
        let budget = if self.at.is_drained { self.config.ticks(self.config.max_catch_up_s) } else { 0 };
        let unused = (owed - budget).max(0) + (elapsed - self.slots.len() as i64).max(0);
        self.stats.forfeited_ticks += unused as u64;
        self.at.due += elapsed - unused;
        self.stats.missing += u64::from(self.at.receipt.is_some_and(|receipt| receipt.tick < self.at.due));
    }

    fn fill_in(&mut self, tick: i64) {
        self.stats.missing += u64::from(self.at.receipt.is_some());
        let is_recent = tick.saturating_sub(self.last_slot.tick) <= self.config.ticks(self.config.max_repeat_s);
        if self.config.missing == MissingInput::Repeat && is_recent {
            self.current.copy_from_slice(&self.last);
            self.buttons.clear_one_shots(&mut self.current);
        } else if let Some(schema) = &self.schema {
            self.current.copy_from_slice(schema.neutral());
        }
    }

    /// The view of the last input from the client, within its limits, and whether they moved it.
    fn view(&self) -> (f64, bool) {
        let (slot, config, latest) = (self.last_slot, &self.config, self.at.server_tick as f64);
        let Some(lag) = slot.view_lag else { return (latest, false) };
        let claimed = view_from_lag(slot.tick, lag, self.at.server_tick);
        let explained = |round_trip_s| slot.arrived - (round_trip_s + config.max_playback_delay_s) * config.tick_rate;
        let earliest = self.at.round_trip_s.map_or(f64::MIN, explained);
        let view = claimed.max(earliest).max(latest - config.max_rewind_s * config.tick_rate).min(latest);
        (view, view != claimed)
    }

    /// The report to send with the state of `server_tick`, which includes every input taken so far.
    pub fn report(&self, server_tick: i64) -> Report {
        let waits = self.config.missing == MissingInput::Wait;
        let input_tick =
            if waits { (self.stats.taken > 0).then_some(self.last_slot.tick) } else { Some(self.at.next - 1) };
        Report { server_tick, input_tick, real: self.at.was_real, waits, receipt: self.at.receipt }
    }

    /// Call when a report has been written, so that the next covers only the inputs that arrive from now on.
    pub fn report_sent(&mut self) {
        self.at.worst_earliness_s = None;
    }

    pub fn stats(&self) -> QueueStats {
        QueueStats {
            buffered: self.at.receipt.map_or(0, |receipt| (receipt.tick + 1 - self.at.next).max(0) as u64),
            earliness_s: self.at.receipt.map_or(0.0, |receipt| receipt.earliness_s),
            clock_gain_s: self.at.watch.gain_s(),
            fast_clock: self.at.watch.is_fast(),
            ..self.stats
        }
    }
}

//! Dead reckoning. A remote entity runs two simulations with the owner's latest input: one from the newest packet,
//! and one from what was drawn when that packet came. The drawn state fades from the second to the first.

mod order;
mod track;

use super::slab::Slab;
use super::step::Stepper;
use crate::error::{Outcome, Result, in_range};
use crate::schema::{MAX_STATE_BYTES, Schema};
use crate::time::{LocalTime, check_tick_rate, check_time};
use order::PacketOrder;
use std::sync::Arc;
use track::{Moment, Track};

/// The most that any of the settings in seconds can be.
const MAX_SPAN_S: f64 = 60.0;

// The slots of `Entity::states`. Each track has the state before its last tick, and then the state after it.
const SIMULATION: usize = 1;
const PREVIOUS: usize = 3;
const DISPLAY: usize = 4;
const LIVE_SLOTS: usize = 5;
/// Where the live slots are kept during a call, in case a callback fails.
const BACKUP: usize = LIVE_SLOTS;
/// Two slots for blends and packets.
const SCRATCH: usize = 2 * LIVE_SLOTS;
const SLOTS: usize = SCRATCH + 2;

/// The game's own blend: from, to, fraction, result.
pub trait Blender: Fn(&[u8], &[u8], f64, &mut [u8]) -> Result {}

impl<F: Fn(&[u8], &[u8], f64, &mut [u8]) -> Result> Blender for F {}

#[derive(Clone, Copy, Debug)]
pub struct Settings {
    pub tick_rate: f64,
    pub prediction: bool,
    pub smoothing_s: f64,
    pub max_catch_up_s: f64,
    pub max_silence_s: f64,
}

impl Default for Settings {
    fn default() -> Self {
        Self { tick_rate: 60.0, prediction: true, smoothing_s: 0.1, max_catch_up_s: 0.5, max_silence_s: 1.0 }
    }
}

#[derive(Clone, Copy, Debug)]
pub enum Which {
    Simulation,
    Previous,
    Display,
}

#[derive(Clone, Copy, Debug)]
pub struct Stats {
    pub simulation_time_s: f64,
    pub smoothing: f64,
    pub silent: bool,
    pub packets: u64,
    pub late_packets: u64,
    pub duplicate_packets: u64,
    pub sender_restarts: u64,
    pub catch_ups_cut: u64,
    pub silences: u64,
}

/// What last moved the entity.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Driver {
    /// It has no real state yet, so the first packet is not smoothed.
    #[default]
    Nothing,
    SetState,
    Local,
    Packets,
}

/// All that an update changes, apart from the states.
#[derive(Clone, Copy, Default)]
struct Progress {
    simulation: Track,
    previous: Track,
    /// The share of `previous` in what is drawn, from 1 down to 0.
    smoothing: f64,
    /// The time that the display state is for.
    drawn_s: Option<f64>,
    driver: Driver,
    /// The simulation stands at `max_silence_s`.
    silent: bool,
}

pub struct Entity {
    schema: Option<Arc<Schema>>,
    settings: Settings,
    states: Slab,
    /// The kept input, and one on trial.
    inputs: Slab,
    time: LocalTime,
    progress: Progress,
    order: PacketOrder,
    catch_ups_cut: u64,
    silences: u64,
}

impl Entity {
    pub fn new(schema: Option<Arc<Schema>>, state_size: usize, input_size: usize, settings: Settings) -> Result<Self> {
        check_tick_rate(settings.tick_rate)?;
        in_range("smoothing_s", settings.smoothing_s, 0.0, MAX_SPAN_S)?;
        in_range("max_catch_up_s", settings.max_catch_up_s, 0.0, MAX_SPAN_S)?;
        in_range("max_silence_s", settings.max_silence_s, 0.0, MAX_SPAN_S)?;
        let mut states = Slab::new(in_range("state_size", state_size, 1, MAX_STATE_BYTES)?, SLOTS)?;
        let inputs = Slab::new(in_range("input_size", input_size, 0, MAX_STATE_BYTES)?, 2)?;
        if let Some(schema) = &schema {
            schema.check_size("the state", state_size)?;
            states.slots::<LIVE_SLOTS>().into_iter().for_each(|slot| slot.copy_from_slice(schema.neutral()));
        }
        let (time, progress, order) = Default::default();
        Ok(Self { schema, settings, states, inputs, time, progress, order, catch_ups_cut: 0, silences: 0 })
    }

    pub fn schema(&self) -> Option<&Schema> {
        self.schema.as_deref()
    }

    #[inline]
    pub fn check_state_size(&self, size: usize) -> Result {
        let own = self.states.size();
        ensure!(size == own, InvalidArgument, "state_size is {size}, but the entity's state has {own} bytes");
        Ok(())
    }

    pub fn check_input_size(&self, size: usize) -> Result {
        let own = self.inputs.size();
        ensure!(size == own, InvalidArgument, "input_size is {size}, but the entity's input has {own} bytes");
        Ok(())
    }

    #[inline]
    pub fn state(&self, which: Which) -> &[u8] {
        self.states.get(match which {
            Which::Simulation => SIMULATION,
            Which::Previous => PREVIOUS,
            Which::Display => DISPLAY,
        })
    }

    pub fn input(&self) -> &[u8] {
        self.inputs.get(0)
    }

    pub fn stats(&self) -> Stats {
        let Progress { simulation, smoothing, silent, .. } = self.progress;
        Stats {
            simulation_time_s: simulation.origin_s + simulation.ticks as f64 / self.settings.tick_rate,
            smoothing,
            silent,
            packets: self.order.taken,
            late_packets: self.order.late,
            duplicate_packets: self.order.duplicates,
            sender_restarts: self.order.restarts,
            catch_ups_cut: self.catch_ups_cut,
            silences: self.silences,
        }
    }

    /// Turning it off stops both simulations where they are drawn. Turning it on takes effect with the next packet.
    pub fn set_prediction(&mut self, on: bool) {
        self.settings.prediction = on;
        if let (false, Driver::Packets, Some(drawn_s)) = (on, self.progress.driver, self.progress.drawn_s) {
            for track in [&mut self.progress.simulation, &mut self.progress.previous] {
                track.limit = track.limit.min(track.ticks_at(drawn_s, self.settings.tick_rate).max(0.0));
            }
        }
    }

    pub fn set_smoothing(&mut self, smoothing_s: f64) -> Result {
        self.settings.smoothing_s = in_range("smoothing_s", smoothing_s, 0.0, MAX_SPAN_S)?;
        Ok(())
    }

    pub fn set_input(&mut self, input: &[u8]) -> Result {
        self.check_input_size(input.len())?;
        self.inputs.get_mut(0).copy_from_slice(input);
        Ok(())
    }

    /// Jumps to a state, with no smoothing.
    pub fn set_state(&mut self, state: &[u8]) -> Result {
        self.check_state_size(state.len())?;
        check(&self.schema, "state", state)?;
        self.states.slots::<LIVE_SLOTS>().into_iter().for_each(|slot| slot.copy_from_slice(state));
        self.progress.smoothing = 0.0;
        if self.progress.driver == Driver::Nothing {
            self.progress.driver = Driver::SetState;
        }
        Ok(())
    }

    /// Local ticks fall on whole multiples of the tick's length, so that all of a game's entities share them.
    pub fn update_local(&mut self, now: f64, input: &[u8], step: impl Stepper, blend: Option<impl Blender>) -> Result {
        self.check_update(now, blend.is_some())?;
        self.check_input_size(input.len())?;
        let Settings { tick_rate, max_catch_up_s, .. } = self.settings;
        let moment = Moment::new(now * tick_rate, now * tick_rate);
        let due = if self.progress.driver == Driver::Local { moment.ticks - self.progress.simulation.ticks } else { 1 };
        let most = Moment::new(max_catch_up_s * tick_rate, 0.0).ticks.max(1);
        let mut simulation =
            Track { ticks: moment.ticks - due.min(most), limit: moment.ticks as f64, ..Track::default() };
        self.inputs.get_mut(1).copy_from_slice(input);
        self.attempt(|entity| {
            let [before, state, _, previous, display] = entity.states.slots();
            simulation.run(moment.ticks, [before, state], entity.inputs.get(1), 1.0 / tick_rate, false, &step)?;
            check(&entity.schema, "after the step", state)?;
            previous.copy_from_slice(state);
            display.copy_from_slice(state);
            mix(&entity.schema, &blend, before, state, moment.fraction, display)
        })?;
        self.inputs.copy(1, 0, 1);
        self.progress = Progress { simulation, drawn_s: Some(now), driver: Driver::Local, ..Progress::default() };
        self.catch_ups_cut += u64::from(due > most);
        self.time.set(now);
        Ok(())
    }

    #[inline]
    pub fn update_remote(&mut self, now: f64, step: impl Stepper, blend: Option<impl Blender>) -> Result {
        self.check_update(now, blend.is_some())?;
        let Settings { tick_rate, smoothing_s, prediction, .. } = self.settings;
        let mut next = self.progress;
        let left =
            if smoothing_s > 0.0 { next.smoothing - (now - next.drawn_s.unwrap_or(now)) / smoothing_s } else { 0.0 };
        // Whole frames may add up to a hair less than the smoothing time.
        next.smoothing = if left > 1e-4 { left } else { 0.0 };
        next.drawn_s = Some(now);
        if next.driver == Driver::Packets {
            next.silent = prediction && next.simulation.limit > 0.0;
            next.silent &= next.simulation.ticks_at(now, tick_rate) > next.simulation.limit;
            self.attempt(|entity| entity.advance(&mut next, now, &step, &blend))?;
        }
        self.silences += u64::from(next.silent && !self.progress.silent);
        self.progress = next;
        self.time.set(now);
        Ok(())
    }

    #[inline]
    fn advance(&mut self, next: &mut Progress, now: f64, step: &impl Stepper, blend: &Option<impl Blender>) -> Result {
        let (schema, input, tick_rate) = (&self.schema, self.inputs.get(0), self.settings.tick_rate);
        let [before, state, previous_before, previous, display, .., new, old] = self.states.slots::<SLOTS>();
        let run = |track: &mut Track, [before, state]: [&mut [u8]; 2], replay, drawn: &mut [u8]| {
            let moment = track.moment(now, tick_rate);
            track.run(moment.ticks, [before, state], input, 1.0 / tick_rate, replay, step)?;
            check(schema, "after the step", state)?;
            drawn.copy_from_slice(state);
            mix(schema, blend, before, state, moment.fraction, drawn)
        };
        if next.smoothing == 0.0 {
            return run(&mut next.simulation, [before, state], false, display);
        }
        run(&mut next.simulation, [before, state], false, new)?;
        run(&mut next.previous, [previous_before, previous], true, old)?;
        display.copy_from_slice(if next.smoothing < 1.0 { new } else { old });
        mix(schema, blend, new, old, next.smoothing, display)
    }

    /// Takes the state that `read` gives, which was `latency_s` old at `now`. `read` runs even for a packet that is
    /// dropped, so that whatever follows this entity in the packet can be read.
    pub fn receive(
        &mut self,
        now: f64,
        sent_s: f64,
        latency_s: f64,
        input: &[u8],
        read: impl FnOnce(Option<&Schema>, &mut [u8]) -> Result,
        step: impl Stepper,
    ) -> Result<Outcome> {
        self.time.elapsed(now)?;
        check_time("sent_s", sent_s)?;
        in_range("latency_s", latency_s, 0.0, f64::MAX)?;
        self.check_input_size(input.len())?;
        self.states.copy(SIMULATION, SCRATCH, 1);
        read(self.schema.as_deref(), self.states.get_mut(SCRATCH))?;
        check(&self.schema, "after the read", self.states.get(SCRATCH))?;
        let mut order = self.order;
        let outcome = order.admit(now, sent_s);
        if outcome == Outcome::Done {
            self.inputs.get_mut(1).copy_from_slice(input);
            self.progress = self.attempt(|entity| entity.restart(now, sent_s, latency_s, &step))?;
            self.inputs.copy(1, 0, 1);
            self.catch_ups_cut += u64::from(self.settings.prediction && latency_s > self.settings.max_catch_up_s);
        }
        self.order = order;
        self.time.set(now);
        Ok(outcome)
    }

    /// Starts both tracks afresh: one from the state just read, caught up to the time last drawn, and one from the
    /// display. The new track's ticks are counted from the moment of sending, so no part of the latency is lost.
    fn restart(&mut self, now: f64, sent_s: f64, latency_s: f64, step: &impl Stepper) -> Result<Progress> {
        let Settings { tick_rate, prediction, smoothing_s, max_catch_up_s, max_silence_s } = self.settings;
        let drawn_s = self.progress.drawn_s.unwrap_or(now);
        let starting_at = |origin_s: f64, age_s: f64| Track {
            origin_s,
            origin_tick: ((sent_s + age_s) * tick_rate).round() as i64,
            ticks: 0,
            limit: if prediction { (now - origin_s + max_silence_s) * tick_rate } else { 0.0 },
        };
        let catch_up_s = if prediction { latency_s.min(max_catch_up_s) } else { 0.0 };
        let mut simulation = starting_at(now - catch_up_s, 0.0);
        let [before, state, previous_before, previous, display, .., received, _] = self.states.slots::<SLOTS>();
        before.copy_from_slice(received);
        state.copy_from_slice(received);
        let ticks = simulation.moment(drawn_s, tick_rate).ticks;
        simulation.run(ticks, [before, state], self.inputs.get(1), 1.0 / tick_rate, true, step)?;
        check(&self.schema, "after the step", state)?;
        let is_placed = self.progress.driver != Driver::Nothing;
        if !is_placed {
            display.copy_from_slice(state);
        }
        previous_before.copy_from_slice(display);
        previous.copy_from_slice(display);
        Ok(Progress {
            simulation,
            previous: starting_at(drawn_s, catch_up_s - (now - drawn_s)),
            smoothing: if is_placed && smoothing_s > 0.0 { 1.0 } else { 0.0 },
            drawn_s: Some(drawn_s),
            driver: Driver::Packets,
            silent: false,
        })
    }

    #[inline]
    fn check_update(&self, now: f64, has_blend: bool) -> Result {
        self.time.elapsed(now)?;
        if has_blend { Ok(()) } else { stand_in(self.schema(), "blend").map(drop) }
    }

    /// Runs `change`, and puts the states back if it fails.
    #[inline]
    fn attempt<T>(&mut self, change: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.states.copy(0, BACKUP, LIVE_SLOTS);
        change(self).inspect_err(|_| self.states.copy(BACKUP, 0, LIVE_SLOTS))
    }
}

/// The schema, which stands in for the game's `callback`.
#[inline]
pub fn stand_in<'a>(schema: Option<&'a Schema>, callback: &str) -> Result<&'a Schema> {
    match schema {
        Some(schema) => Ok(schema),
        None => bail!(InvalidArgument, "{callback} is null, and the entity has no schema to use in its place"),
    }
}

#[inline]
fn check(schema: &Option<Arc<Schema>>, name: &str, state: &[u8]) -> Result {
    schema.as_ref().map_or(Ok(()), |schema| schema.check(name, state))
}

/// Blends into `result`, which already holds `to` if `fraction` is 1.
#[inline]
fn mix(
    schema: &Option<Arc<Schema>>,
    blend: &Option<impl Blender>,
    from: &[u8],
    to: &[u8],
    fraction: f64,
    result: &mut [u8],
) -> Result {
    match (blend, schema) {
        _ if fraction >= 1.0 => {}
        (Some(blend), _) => {
            blend(from, to, fraction, result)?;
            check(schema, "after the blend", result)?;
        }
        (None, Some(schema)) => schema.blend(from, to, fraction, result),
        (None, None) => {}
    }
    Ok(())
}

//! The client's tick clock, which runs just far enough ahead of the server for inputs to arrive in time.
//!
//! The clock is local time plus an offset. Each report of how early an input arrived gives the offset that this
//! input needed, whatever the clock has done since, so steering never reacts to its own delayed effect.

use super::coder::Report;
use super::lead::{LeadEstimator, LeadSample};
use super::shortfall::{SHORTFALL_S, ShortfallWatch};
use crate::time::TickTime;

/// The clock closes a gap at the speed that would end it in this time.
const STEER_S: f64 = 0.5;
/// Late inputs cost more than early ones, so it catches up faster, though never by more than this share.
const CATCH_UP_S: f64 = 0.2;
const MAX_SPEED_UP: f64 = 0.25;
/// The least change of speed while steering, so that steering ends.
const MIN_STEER: f64 = 0.01;
/// An error this small may be rounding, and is left alone, so that a steady link gets a steady clock.
const SLACK_S: f64 = SHORTFALL_S - 0.001;
/// A clock further behind than this jumps: every input is late until it has caught up.
const JUMP_S: f64 = 0.15;
/// A server whose tick has stood still for this long may come back with another clock.
const SILENCE_S: f64 = 0.5;
/// A frame that gains less than this on the server may only have ended between two of its reports.
const LEAST_GAIN_S: f64 = 0.25;

#[derive(Clone, Copy, Debug)]
pub struct PacingConfig {
    /// The least lead that is kept for jitter.
    pub margin_s: f64,
    /// The lead that is worth adding to make 1% fewer inputs late.
    pub lead_per_percent_s: f64,
}

impl Default for PacingConfig {
    fn default() -> Self {
        Self { margin_s: 0.005, lead_per_percent_s: 0.017 }
    }
}

pub struct Pacer {
    config: PacingConfig,
    tick_rate: f64,
    /// With no offset, the clock reads `origin_tick` at `origin_time`.
    origin_tick: i64,
    origin_time: f64,
    offset_s: f64,
    round_trip_s: f64,
    steering: bool,
    /// What a time scale adds to the lead that inputs need, and the last tick that was made before it changed.
    scaled_lead_s: f64,
    rescaled_after: i64,
    estimator: LeadEstimator,
    shortfall: ShortfallWatch,
    /// The newest tick that the server is known to have passed, and when that was first known.
    passed: (i64, f64),
    pub jumps: u64,
    pub held_s: f64,
}

impl Pacer {
    pub fn new(tick_rate: f64, config: PacingConfig) -> Self {
        Self {
            config,
            tick_rate,
            origin_tick: 0,
            origin_time: 0.0,
            offset_s: 0.0,
            round_trip_s: 0.0,
            steering: false,
            scaled_lead_s: 0.0,
            rescaled_after: i64::MIN,
            estimator: LeadEstimator::new(),
            shortfall: ShortfallWatch::default(),
            passed: (i64::MIN, 0.0),
            jumps: 0,
            held_s: 0.0,
        }
    }

    /// Sets the clock from a server tick that has just arrived, which is half a round trip old.
    pub fn start(&mut self, now: f64, server_tick: i64, round_trip_s: f64) -> TickTime {
        (self.origin_tick, self.origin_time, self.round_trip_s) = (server_tick, now, round_trip_s);
        // One tick more, since an input waits for the frame that sends it.
        self.offset_s = round_trip_s + self.headroom_s() + 1.0 / self.tick_rate;
        self.steering = false;
        self.estimator.forget_floor();
        self.read(now)
    }

    /// To keep with each tick, for `observe`.
    pub fn offset_s(&self) -> f64 {
        self.offset_s
    }

    /// The lead that is kept for jitter, on top of the link's least delay.
    pub fn set_margin(&mut self, margin_s: f64) {
        self.config.margin_s = margin_s;
    }

    pub fn headroom_s(&self) -> f64 {
        (self.estimator.headroom_s() + self.shortfall.extra_s()).max(self.config.margin_s)
    }

    /// Says that the clock runs at another share of real time after `tick`. Needs are remembered as they would be at full
    /// speed, and slow motion keeps that lead, since the server is a round trip into full speed before it can be regained.
    pub fn set_time_scale(&mut self, scale: f64, round_trip_s: f64, tick: i64) {
        (self.scaled_lead_s, self.rescaled_after) = ((scale - 1.0) * (round_trip_s + 1.0 / self.tick_rate), tick);
    }

    /// Takes in what the inputs up to `tick` needed.
    pub fn observe(&mut self, tick: i64, sample: LeadSample) {
        // The offsets of earlier ticks were counted from another origin, or the server changed speed while they travelled.
        if tick > self.origin_tick.max(self.rescaled_after) {
            let sample = LeadSample { least_s: sample.least_s - self.scaled_lead_s, ..sample };
            self.estimator.add(sample, self.config.lead_per_percent_s);
        }
    }

    /// Takes in each new report. `is_news` says that its receipt is for inputs that no earlier one covered.
    pub fn note_report(&mut self, report: Report, is_news: bool) {
        self.shortfall.observe(report.real, report.receipt.filter(|_| is_news), self.tick_rate);
    }

    /// Moves on to `now`, `elapsed_s` after the last call. The server is known to have passed `server_tick`, and the
    /// clock stops `max_ahead` ticks beyond that.
    pub fn advance(&mut self, now: f64, elapsed_s: f64, server_tick: i64, max_ahead: i64) -> TickTime {
        if elapsed_s > SILENCE_S && self.passed.0 > i64::MIN {
            self.drop_gain(elapsed_s - (server_tick - self.passed.0) as f64 / self.tick_rate);
        }
        if server_tick != self.passed.0 {
            self.passed = (server_tick, now);
        }
        if let Some(floor_s) = self.estimator.floor_s() {
            self.steer(floor_s + self.scaled_lead_s.max(0.0) + self.headroom_s() - self.offset_s, elapsed_s);
        }
        if self.read(now).tick < server_tick {
            self.jumps += 1;
            self.start(now, server_tick, self.round_trip_s);
        }
        let limit_s = (server_tick + max_ahead - self.origin_tick) as f64 / self.tick_rate - (now - self.origin_time);
        if self.offset_s > limit_s {
            self.held_s += (self.offset_s - limit_s).min(elapsed_s);
            self.offset_s = limit_s;
            // The least delay is forgotten only if the server has gone silent, since steering back needs it.
            if now - self.passed.1 > SILENCE_S {
                self.estimator.forget_floor();
            }
        }
        self.read(now)
    }

    /// Takes back what a long frame has gained on the server, which may have been blocked or paused for part of it. A lead
    /// can be shed only by standing still. If the server did run, its next report makes the clock jump.
    fn drop_gain(&mut self, gain_s: f64) {
        if gain_s > LEAST_GAIN_S {
            self.offset_s -= gain_s;
            self.estimator.forget_floor();
        }
    }

    fn steer(&mut self, behind_s: f64, elapsed_s: f64) {
        // Frames and the server's polling round arrivals to whole ticks, so a surplus of under a tick cannot be shed.
        let surplus_s = (1.0 / self.tick_rate - SLACK_S).max(SLACK_S);
        self.steering |= behind_s > SLACK_S || behind_s < -surplus_s;
        let gap_s = behind_s - behind_s.clamp(SLACK_S / 2.0 - surplus_s, 0.0);
        if gap_s > JUMP_S {
            self.jumps += 1;
            self.offset_s += gap_s;
            self.steering = false;
        } else if self.steering {
            let change = if gap_s > 0.0 { (gap_s / CATCH_UP_S).min(MAX_SPEED_UP) } else { -gap_s / STEER_S };
            let step_s = change.clamp(MIN_STEER, 1.0) * elapsed_s;
            self.offset_s += gap_s.clamp(-step_s, step_s);
            self.steering = gap_s.abs() > step_s;
        }
    }

    fn read(&self, now: f64) -> TickTime {
        TickTime::after(self.origin_tick, (now - self.origin_time + self.offset_s) * self.tick_rate)
    }
}

//! The client's tick clock, which runs just far enough ahead of the server for inputs to arrive in time.
//!
//! The clock is local time plus an offset. Each report of how early an input arrived gives the offset that this
//! input needed, whatever the clock has done since, so steering never reacts to its own delayed effect.

use super::MAX_TICK;

/// Needs are grouped into blocks of this many seconds of input. A block's least need is the link's floor.
const BLOCK_S: f64 = 0.5;
/// Fewer reports than this could all come from one stall.
const MIN_BLOCK_REPORTS: usize = 4;
const MAX_BLOCK_REPORTS: usize = 64;
const BIN_S: f64 = 0.002;
const BINS: usize = 256;
/// Stalls are seconds apart, so it takes this long to learn how often they come.
const MEMORY_S: f64 = 30.0;
/// A young connection is judged as if this much had been seen, so that one early stall does not set the lead.
const MIN_EVIDENCE_S: f64 = 4.0;
/// The clock closes a gap at the speed that would end it in this time.
const STEER_S: f64 = 0.5;
/// The least change of speed while steering, so that steering ends.
const MIN_STEER: f64 = 0.01;
/// A clock this little behind is left alone.
const BEHIND_SLACK_S: f64 = 0.002;
/// A clock further behind than this jumps: every input is late until it has caught up.
const JUMP_S: f64 = 0.15;
/// Keeps a frame that falls on a tick from missing it by rounding.
const ROUNDING_TICKS: f64 = 1e-4;

#[derive(Clone, Copy, Debug)]
pub struct PacingConfig {
    /// Lead on top of what the measurements ask for.
    pub margin_s: f64,
    /// The lead that is worth adding to make 1% fewer inputs late.
    pub lead_per_percent_s: f64,
}

impl Default for PacingConfig {
    fn default() -> Self {
        Self { margin_s: 0.004, lead_per_percent_s: 0.02 }
    }
}

/// A moment as a whole tick and the part of the next that has passed, which is exact at any tick.
#[derive(Clone, Copy, Debug, Default, PartialEq, PartialOrd)]
pub struct TickTime {
    pub tick: i64,
    pub fraction: f64,
}

impl TickTime {
    /// `ticks` after the tick `origin`.
    pub fn after(origin: i64, ticks: f64) -> Self {
        let whole = (ticks + ROUNDING_TICKS).floor();
        Self { tick: origin.saturating_add(whole as i64).min(MAX_TICK), fraction: (ticks - whole).max(0.0) }
    }

    pub fn moment(self) -> f64 {
        self.tick as f64 + self.fraction
    }
}

/// The offsets that a stretch of inputs needed. Inputs that were held up together arrive together, so their
/// needs lie evenly between the least and the most.
#[derive(Clone, Copy, Debug, Default)]
pub struct Need {
    pub least_s: f64,
    pub spread_s: f64,
    /// The time that the inputs cover.
    pub weight_s: f64,
}

/// The link as a floor, which follows a change of route within a second, and a long record of delay above it.
struct Needs {
    block: Vec<Need>,
    block_weight_s: f64,
    block_floor_s: f64,
    last_floor_s: Option<f64>,
    /// Seconds of input by how far above the floor their need was. The last bin holds all beyond it.
    above_floor: [f32; BINS],
    headroom_s: f64,
}

impl Needs {
    fn new() -> Self {
        Self {
            block: Vec::with_capacity(MAX_BLOCK_REPORTS),
            block_weight_s: 0.0,
            block_floor_s: f64::INFINITY,
            last_floor_s: None,
            above_floor: [0.0; BINS],
            headroom_s: 0.0,
        }
    }

    fn begin_block(&mut self, last_floor_s: Option<f64>) {
        self.block.clear();
        (self.block_weight_s, self.block_floor_s, self.last_floor_s) = (0.0, f64::INFINITY, last_floor_s);
    }

    fn add(&mut self, need: Need, lead_per_percent_s: f64) {
        self.block.push(need);
        self.block_weight_s += need.weight_s;
        self.block_floor_s = self.block_floor_s.min(need.least_s);
        let is_long_enough = self.block_weight_s >= BLOCK_S && self.block.len() >= MIN_BLOCK_REPORTS;
        if is_long_enough || self.block.len() == MAX_BLOCK_REPORTS {
            self.count_block();
            self.headroom_s = self.cheapest_headroom(lead_per_percent_s);
            self.begin_block(Some(self.block_floor_s));
        }
    }

    fn count_block(&mut self) {
        let kept = libm::exp(-self.block_weight_s / MEMORY_S) as f32;
        self.above_floor.iter_mut().for_each(|weight| *weight *= kept);
        for need in &self.block {
            let bin = |need_s: f64| ((need_s - self.block_floor_s) / BIN_S).round() as usize;
            let (first, last) = (bin(need.least_s), bin(need.least_s + need.spread_s));
            let share = need.weight_s / ((last - first) as f64 + 1.0);
            let within = first.min(BINS - 1)..last.saturating_add(1).min(BINS - 1);
            self.above_floor[BINS - 1] += (need.weight_s - share * within.len() as f64).max(0.0) as f32;
            self.above_floor[within].iter_mut().for_each(|weight| *weight += share as f32);
        }
    }

    /// Weighs lead against late inputs. Unlike a fixed percentile, this covers all of a narrow jitter, which is
    /// cheap, and does not chase rare long stalls, which is not.
    fn cheapest_headroom(&self, lead_per_percent_s: f64) -> f64 {
        let mut late_s: f64 = self.above_floor.iter().map(|&weight| f64::from(weight)).sum();
        let price = lead_per_percent_s * 100.0 / late_s.max(MIN_EVIDENCE_S);
        let (mut best_s, mut best_cost) = (0.0, f64::INFINITY);
        for (bin, &weight) in self.above_floor[..BINS - 1].iter().enumerate() {
            late_s -= f64::from(weight);
            let headroom_s = bin as f64 * BIN_S;
            if headroom_s + price * late_s < best_cost {
                (best_s, best_cost) = (headroom_s, headroom_s + price * late_s);
            }
        }
        best_s
    }

    fn offset_s(&self) -> Option<f64> {
        let first_floor_s = (self.block.len() >= MIN_BLOCK_REPORTS).then_some(self.block_floor_s);
        Some(self.last_floor_s.or(first_floor_s)?.min(self.block_floor_s) + self.headroom_s)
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
    needs: Needs,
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
            needs: Needs::new(),
            jumps: 0,
            held_s: 0.0,
        }
    }

    /// Sets the clock from a server tick that has just arrived, which is half a round trip old.
    pub fn start(&mut self, now: f64, server_tick: i64, round_trip_s: f64) -> TickTime {
        (self.origin_tick, self.origin_time, self.round_trip_s) = (server_tick, now, round_trip_s);
        // One tick more, since an input waits for the frame that sends it.
        self.offset_s = round_trip_s + self.config.margin_s + self.needs.headroom_s + 1.0 / self.tick_rate;
        self.steering = false;
        self.needs.begin_block(None);
        self.read(now)
    }

    /// To keep with each tick, for `observe`.
    pub fn offset_s(&self) -> f64 {
        self.offset_s
    }

    /// The lead that is kept for jitter, on top of the link's least delay.
    pub fn headroom_s(&self) -> f64 {
        self.needs.headroom_s + self.config.margin_s
    }

    /// Takes in what the inputs up to `tick` needed.
    pub fn observe(&mut self, tick: i64, need: Need) {
        // The offsets of earlier ticks were counted from another origin.
        if tick > self.origin_tick {
            self.needs.add(need, self.config.lead_per_percent_s);
        }
    }

    /// Moves on to `now`, `elapsed_s` after the last call. The server is known to have passed `server_tick`, and the
    /// clock stops `max_ahead` ticks beyond that.
    pub fn advance(&mut self, now: f64, elapsed_s: f64, server_tick: i64, max_ahead: i64) -> TickTime {
        if let Some(needed_s) = self.needs.offset_s() {
            self.steer(needed_s + self.config.margin_s - self.offset_s, elapsed_s);
        }
        if self.read(now).tick < server_tick {
            self.jumps += 1;
            self.start(now, server_tick, self.round_trip_s);
        }
        let limit_s = (server_tick + max_ahead - self.origin_tick) as f64 / self.tick_rate - (now - self.origin_time);
        if self.offset_s > limit_s {
            self.held_s += (self.offset_s - limit_s).min(elapsed_s);
            self.offset_s = limit_s;
            // Whatever silenced the server may also have moved its clock.
            self.needs.begin_block(None);
        }
        self.read(now)
    }

    fn steer(&mut self, behind_s: f64, elapsed_s: f64) {
        // Frames and the server's polling round arrivals to whole ticks, so a smaller surplus may not be real.
        self.steering |= behind_s > BEHIND_SLACK_S || behind_s < -(1.0 / self.tick_rate + BEHIND_SLACK_S);
        if behind_s > JUMP_S {
            self.jumps += 1;
            self.offset_s += behind_s;
            self.steering = false;
        } else if self.steering {
            let step_s = (behind_s.abs() / STEER_S).clamp(MIN_STEER, 1.0) * elapsed_s;
            self.offset_s += behind_s.clamp(-step_s, step_s);
            self.steering = behind_s.abs() > step_s;
        }
    }

    fn read(&self, now: f64) -> TickTime {
        TickTime::after(self.origin_tick, (now - self.origin_time + self.offset_s) * self.tick_rate)
    }
}

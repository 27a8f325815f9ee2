//! The playback clock: which moment of the sender's time to draw.

mod arrivals;

use super::jump::{JumpDetector, Outlier, Streak};
use super::{LocalTime, check_tick, check_tick_rate};
use crate::error::{Result, in_range};
use arrivals::{Arrival, Arrivals, Summary};

pub const MAX_DELAY_S: f64 = 60.0;
pub const DEFAULT_MAX_DELAY_S: f64 = 2.0;
pub const DEFAULT_MAX_EXTRAPOLATION_S: f64 = 0.25;
/// The pace of playback once it is well past its data. Guessing more slowly leaves less to take back.
pub const STARVED_PACE: f64 = 0.55;
/// How far past its data playback is when it has slowed to that.
const SLOWING_S: f64 = 0.05;
/// Steering changes the pace by the square root of the error over this: 6% for 10 ms, and 18% for 100 ms. That law
/// costs the least mean squared change of speed for the lag that it saves, and it ends, leaving a pace of exactly 1.
const STEERING_S: f64 = 3.0;
/// The limits of steering, as shares of real speed.
const MOST_SLOWING: f64 = 0.08;
const MOST_HASTE: f64 = 0.33;
/// Playback further than this from where it belongs jumps there.
const MAX_CATCH_UP_S: f64 = 1.5;
/// Frames do not come exactly on time, so playback keeps this much more in hand than it was seen to need.
const MARGIN_S: f64 = 0.002;
/// Estimates that move by less than this are not followed.
const SLACK_S: f64 = 0.004;
const SILENT_INTERVALS: f64 = 3.0;
const SUMMARY_INTERVAL_S: f64 = 0.1;
/// Ages that move by this much, and by several times the jitter, and stay there, mean a new route or a clock that
/// was set. What was measured before is then dropped.
const SHIFT_S: f64 = 0.1;
const SHIFT_JITTERS: f64 = 4.0;
/// They must stay for this long, unless they have dropped by as many seconds.
const JUMP_S: f64 = 0.5;

#[derive(Clone, Copy, Debug)]
pub struct TimelineConfig {
    pub tick_rate: f64,
    /// Snapshots a second. Only a first guess: the real rate is measured.
    pub send_rate: f64,
    /// Bounds on the delay that is aimed at, behind `present`. Equal bounds fix it.
    pub min_delay_s: f64,
    pub max_delay_s: f64,
    /// How far playback may run past the newest snapshot.
    pub max_extrapolation_s: f64,
}

impl TimelineConfig {
    pub fn new(tick_rate: f64, send_rate: f64) -> Self {
        let (max_delay_s, max_extrapolation_s) = (DEFAULT_MAX_DELAY_S, DEFAULT_MAX_EXTRAPOLATION_S);
        Self { tick_rate, send_rate, min_delay_s: 0.0, max_delay_s, max_extrapolation_s }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Observation {
    Newest,
    /// No newer than one seen before.
    Old,
    /// The sender's ticks have gone back for good, and playback starts again from this one.
    Rewound,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct TimelineStats {
    /// How far playback is behind `present`, and how far it aims to be.
    pub delay_s: f64,
    pub target_delay_s: f64,
    pub jitter_s: f64,
    pub send_interval_s: f64,
    /// How far the newest snapshot is ahead of playback. Negative while extrapolating.
    pub buffered_s: f64,
    /// The speed of playback in the last frame; 1 is real time.
    pub pace: f64,
    pub snapshots: u64,
    /// Frames drawn past the newest snapshot, and those of them that stood still at the bound.
    pub extrapolated_frames: u64,
    pub stalled_frames: u64,
    /// Times that playback jumped.
    pub rebases: u64,
}

/// How much of an error in a delay (positive when the delay is too long) to take out in `elapsed_s`.
pub fn steer(error_s: f64, elapsed_s: f64, most_slowing: f64) -> f64 {
    let most = if error_s > 0.0 { MOST_HASTE } else { most_slowing };
    ((error_s.abs() / STEERING_S).sqrt().min(most) * elapsed_s).min(error_s.abs()).copysign(error_s)
}

/// Playback from the first snapshot on. Local times are counted from `origin`, and the sender's from `origin_tick`,
/// so that neither loses precision.
#[derive(Clone, Copy)]
struct Run {
    origin: f64,
    origin_tick: i64,
    newest_tick: i64,
    newest_at: f64,
    /// The latest frame, if there has been one since the newest snapshot.
    waited_until: Option<f64>,
    frame_at: f64,
    summary: Summary,
    summarised_at: f64,
    /// Playback is the local time less this, but no earlier than the first snapshot.
    age_s: f64,
    target_age_s: f64,
    present_age_s: f64,
    target_present_age_s: f64,
    played_s: f64,
    /// Playback may skip up to here unseen.
    still_until_s: f64,
    jumps: JumpDetector,
}

pub struct Timeline {
    config: TimelineConfig,
    // Snapshots may be stamped as they arrive, and handed over in a later frame.
    arrival_time: LocalTime,
    frame_time: LocalTime,
    run: Option<Run>,
    arrivals: Arrivals,
    stats: TimelineStats,
}

impl Timeline {
    pub fn new(config: TimelineConfig) -> Result<Self> {
        check_tick_rate(config.tick_rate)?;
        in_range("send_rate", config.send_rate, 0.1, 1000.0)?;
        in_range("max_delay_s", config.max_delay_s, 0.0, MAX_DELAY_S)?;
        in_range("min_delay_s", config.min_delay_s, 0.0, config.max_delay_s)?;
        in_range("max_extrapolation_s", config.max_extrapolation_s, 0.0, MAX_DELAY_S)?;
        let (arrival_time, frame_time, stats) = Default::default();
        Ok(Self { config, arrival_time, frame_time, run: None, arrivals: Arrivals::new(), stats })
    }

    /// Forgets the sender and the local time. The next snapshot is a first one.
    pub fn reset(&mut self) {
        (self.arrival_time, self.frame_time, self.run) = Default::default();
    }

    /// Whether `observe` would take these.
    pub fn check(&self, now: f64, tick: i64) -> Result {
        self.arrival_time.elapsed(now)?;
        check_tick("tick", tick).map(drop)
    }

    /// Whether the sender has been silent for a while before a snapshot with this tick.
    pub fn follows_silence(&self, tick: i64) -> bool {
        self.run.as_ref().is_some_and(|run| (tick - run.newest_tick) as f64 > SILENT_INTERVALS * self.interval_ticks())
    }

    /// Says that nothing moved in the silence before this tick, which is about to be observed. Playback then skips
    /// the silence instead of catching up on it, and does not hold it against the link.
    pub fn skip_silence(&mut self, tick: i64) {
        let Some(run) = &mut self.run else { return };
        run.still_until_s = (tick - run.origin_tick) as f64 / self.config.tick_rate - run.summary.interval_s;
        run.waited_until = None;
    }

    /// Says that a skip would not be seen, so playback that is behind may go straight to where it belongs.
    pub fn allow_skip(&mut self) {
        if let Some(run) = &mut self.run {
            run.still_until_s = run.newest_s(&self.config);
        }
    }

    /// Takes note of a snapshot's arrival. Repeating one is harmless.
    pub fn observe(&mut self, now: f64, tick: i64) -> Result<Observation> {
        self.check(now, tick)?;
        self.arrival_time.set(now);
        let Some(run) = &mut self.run else {
            self.start(now, tick);
            return Ok(Observation::Newest);
        };
        if tick == run.newest_tick {
            return Ok(Observation::Old);
        }
        let seconds = |tick: i64| (tick - run.origin_tick) as f64 / self.config.tick_rate;
        let (at, sent_s, previous_s) = (now - run.origin, seconds(tick), seconds(run.newest_tick));
        let (age_s, is_newest) = (at - sent_s, tick > run.newest_tick);
        let shift_s = age_s - run.summary.usual_age_s;
        let jumped = run.has_jumped(Outlier { arrived_s: at, order: tick as f64, offset_s: age_s }, shift_s);
        if !is_newest {
            if !jumped || at - run.newest_at < JUMP_S {
                return Ok(Observation::Old);
            }
            self.stats.rebases += 1;
            self.start(now, tick);
            return Ok(Observation::Rewound);
        }
        if jumped {
            self.arrivals.clear();
            run.summary = first_guess(age_s, run.summary.interval_s);
            run.jumps.reset();
            if shift_s < -JUMP_S {
                // Catching up would play the jump itself, in which nothing moved.
                run.age_s = run.age_s.min(run.target_age_s + shift_s);
                (run.target_age_s, self.stats.rebases) = (run.age_s, self.stats.rebases + 1);
            }
        } else if let Some(waited_until) = run.waited_until {
            // A backlog counts once: only its first snapshot was waited for.
            let needed_age_s = waited_until.min(at) - previous_s;
            self.arrivals.add(Arrival { at, age_s, needed_age_s, gap_s: sent_s - previous_s });
        }
        (run.newest_tick, run.newest_at, run.waited_until) = (tick, at, None);
        self.stats.snapshots += 1;
        Ok(Observation::Newest)
    }

    fn start(&mut self, now: f64, tick: i64) {
        self.arrivals.clear();
        self.stats.snapshots += 1;
        let summary = first_guess(0.0, 1.0 / self.config.send_rate.min(self.config.tick_rate));
        let age_s = summary.least_age_s.clamp(self.config.min_delay_s, self.config.max_delay_s);
        self.run = Some(Run {
            origin: now,
            origin_tick: tick,
            newest_tick: tick,
            newest_at: 0.0,
            waited_until: None,
            frame_at: 0.0,
            summary,
            summarised_at: 0.0,
            age_s,
            target_age_s: age_s,
            present_age_s: 0.0,
            target_present_age_s: 0.0,
            played_s: 0.0,
            still_until_s: f64::MIN,
            jumps: JumpDetector::default(),
        });
    }

    /// Moves on to a frame, and gives the moment to draw, in the sender's ticks. It never goes back, except after
    /// `Observation::Rewound`. There is none before the first snapshot.
    pub fn advance(&mut self, now: f64) -> Result<Option<f64>> {
        self.frame_time.elapsed(now)?;
        self.frame_time.set(now);
        let Some(run) = &mut self.run else { return Ok(None) };
        let at = now - run.origin;
        if at > run.frame_at {
            let due = self.arrivals.is_sparse() || at - run.summarised_at >= SUMMARY_INTERVAL_S;
            if due && run.newest_at > run.summarised_at {
                run.summary = self.arrivals.summarise().unwrap_or(run.summary);
                run.summarised_at = at;
            }
            run.aim(&self.config);
            run.play(at, &self.config, &mut self.stats);
        }
        run.waited_until = Some(at);
        Ok(self.moment())
    }

    /// The moment of the latest frame.
    pub fn moment(&self) -> Option<f64> {
        self.run.as_ref().map(|run| run.origin_tick as f64 + run.played_s * self.config.tick_rate)
    }

    /// The tick of a snapshot that arrived in the latest frame, after the usual delay. It runs smoothly, through
    /// stalls too. The sender itself is one trip further on.
    pub fn present(&self) -> Option<f64> {
        self.run.as_ref().map(|run| run.origin_tick as f64 + (run.frame_at - run.present_age_s) * self.config.tick_rate)
    }

    /// The usual number of ticks from one snapshot to the next.
    pub fn interval_ticks(&self) -> f64 {
        self.run.as_ref().map_or(1.0 / self.config.send_rate, |run| run.summary.interval_s) * self.config.tick_rate
    }

    pub fn stats(&self) -> TimelineStats {
        let Some(run) = &self.run else { return self.stats };
        TimelineStats {
            delay_s: run.frame_at - run.played_s - run.present_age_s,
            target_delay_s: run.target_age_s - run.present_age_s,
            jitter_s: run.summary.jitter_s,
            send_interval_s: run.summary.interval_s,
            buffered_s: run.newest_s(&self.config) - run.played_s,
            ..self.stats
        }
    }
}

fn first_guess(age_s: f64, interval_s: f64) -> Summary {
    let needed_s = age_s + interval_s;
    Summary { usual_age_s: age_s, jitter_s: 0.0, interval_s, least_age_s: needed_s, most_age_s: needed_s }
}

impl Run {
    fn newest_s(&self, config: &TimelineConfig) -> f64 {
        (self.newest_tick - self.origin_tick) as f64 / config.tick_rate
    }

    /// Takes a snapshot whose age is `shift_s` from the usual, and says whether the ages have moved for good.
    fn has_jumped(&mut self, snapshot: Outlier, shift_s: f64) -> bool {
        if shift_s.abs() <= (SHIFT_S + SHIFT_JITTERS * self.summary.jitter_s).min(JUMP_S) {
            self.jumps.reset();
            return false;
        }
        let tolerance_s = shift_s.abs().min(JUMP_S) / 2.0;
        let agrees = |streak: &Streak| (snapshot.offset_s - streak.first.offset_s).abs() <= tolerance_s;
        let streak = self.jumps.add(snapshot, agrees);
        // The backlog after a stall is too old as well, but comes all at once. No stall makes snapshots too young.
        if shift_s < -JUMP_S { streak.has_enough_stamps() } else { streak.is_jump(snapshot.arrived_s, JUMP_S) }
    }

    /// Moves the targets only when the link has left them, so that on a steady link the pace is exactly 1.
    fn aim(&mut self, config: &TimelineConfig) {
        let Summary { usual_age_s, least_age_s, most_age_s, .. } = self.summary;
        if (self.target_present_age_s - usual_age_s).abs() > SLACK_S {
            self.target_present_age_s = usual_age_s;
        }
        if self.target_age_s < least_age_s + MARGIN_S / 2.0 {
            self.target_age_s = least_age_s + MARGIN_S;
        } else if self.target_age_s > most_age_s + MARGIN_S + SLACK_S {
            self.target_age_s = most_age_s + MARGIN_S;
        }
        let present_s = self.target_present_age_s;
        self.target_age_s = self.target_age_s.clamp(present_s + config.min_delay_s, present_s + config.max_delay_s);
    }

    /// Moves playback on to the frame at `at`.
    ///
    /// The moment drawn is the local time less `age_s`. So a constant age plays at real speed, raising it slows
    /// playback, and lowering it hurries. Each frame changes the age in two steps. `approach_target` brings it towards
    /// the age that the link calls for. `hold_back` then raises it if the frame would run past the newest snapshot,
    /// and the following frames work that off again. Whatever the two do, the moment never goes back.
    fn play(&mut self, at: f64, config: &TimelineConfig, stats: &mut TimelineStats) {
        let (elapsed_s, newest_s) = (at - self.frame_at, self.newest_s(config));
        self.follow_present(elapsed_s);
        stats.rebases += u64::from(self.approach_target(at, elapsed_s, newest_s, config.min_delay_s));
        if at - self.age_s - newest_s > 0.0 {
            stats.extrapolated_frames += 1;
            stats.stalled_frames += u64::from(self.hold_back(at, elapsed_s, newest_s, config.max_extrapolation_s));
        }
        let played_s = (at - self.age_s).max(self.played_s);
        stats.pace = (played_s - self.played_s) / elapsed_s;
        (self.played_s, self.frame_at) = (played_s, at);
    }

    /// The present follows the usual age of snapshots smoothly, unless that has jumped.
    fn follow_present(&mut self, elapsed_s: f64) {
        let error_s = self.present_age_s - self.target_present_age_s;
        self.present_age_s -= if error_s.abs() > JUMP_S { error_s } else { steer(error_s, elapsed_s, MOST_SLOWING) };
    }

    /// Steers the age towards its target, and says whether playback was so far behind that it jumped.
    fn approach_target(&mut self, at: f64, elapsed_s: f64, newest_s: f64, min_delay_s: f64) -> bool {
        // A stretch in which nothing moved can be skipped unseen.
        self.age_s = self.age_s.min(self.target_age_s.max(at - self.still_until_s));
        // There is no point in hurrying past the newest snapshot.
        let behind_s = self.age_s - self.target_age_s.max(at - newest_s);
        let error_s = self.age_s - self.target_age_s;
        // A stall's stragglers raise the target for a while. What it then holds back must be caught up on as well.
        let surplus_s = newest_s - (at - self.target_age_s) - self.summary.interval_s - min_delay_s;
        let jumps = behind_s + surplus_s.clamp(0.0, JUMP_S) > MAX_CATCH_UP_S;
        if jumps {
            self.age_s -= behind_s;
        } else if self.played_s == 0.0 && at - self.target_age_s <= elapsed_s {
            // Nothing has moved yet, so the delay can be set outright.
            self.age_s = self.target_age_s;
        } else if error_s < 0.0 {
            // A delay that is far too short is mended at the starved pace, since the data will keep running out.
            let most_slowing = if -error_s > JUMP_S { 1.0 - STARVED_PACE } else { MOST_SLOWING };
            self.age_s -= steer(error_s, elapsed_s, most_slowing);
        } else {
            self.age_s -= steer(error_s, elapsed_s, MOST_SLOWING).min(behind_s.max(0.0));
        }
        jumps
    }

    /// Slows a frame that runs past the newest snapshot: more the further past it is, down to `STARVED_PACE`. At
    /// `max_extrapolation_s` it stands still, and the result says whether it has come to that.
    fn hold_back(&mut self, at: f64, elapsed_s: f64, newest_s: f64, max_extrapolation_s: f64) -> bool {
        let (overrun_s, step_s) = (at - self.age_s - newest_s, at - self.age_s - self.played_s);
        // Only the part of the step that is past the data is slowed, by the share that suits its middle.
        let guessed_s = step_s.min(overrun_s);
        let slowing = ((overrun_s - guessed_s / 2.0) / SLOWING_S).min(1.0) * (1.0 - STARVED_PACE);
        // Steering may have slowed this frame already, and the two together must not go below the starved pace.
        let slowed_s = (guessed_s * slowing).min((step_s - elapsed_s * STARVED_PACE).max(0.0));
        let excess_s = overrun_s - max_extrapolation_s;
        self.age_s += slowed_s.max(excess_s);
        excess_s > slowed_s
    }
}

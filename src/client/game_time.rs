//! How a client's time follows the server's scale.
//!
//! Its clock changes speed as the news arrives, which is one trip after the server's did. Snapshots and inputs then keep
//! their places against it, so nothing has to catch up.

use crate::time::game_clock::GameClock;

/// A frame this long may have overflowed the socket, so that fresh snapshots come only in the time that follows it.
const LONG_FRAME_S: f64 = 0.5;
const WAKING_S: f64 = 0.25;

pub struct GameTime {
    clock: GameClock,
    /// The game's time at the last frame.
    frame_at: Option<f64>,
    /// That of the last long one.
    woke_at: f64,
    /// The scale before the pause, and the moment that playback has run on to in one.
    running_scale: f64,
    run_out_to: f64,
}

impl GameTime {
    pub fn new() -> Self {
        Self {
            clock: GameClock::default(),
            frame_at: None,
            woke_at: f64::NEG_INFINITY,
            running_scale: 1.0,
            run_out_to: f64::NEG_INFINITY,
        }
    }

    pub fn clock(&self) -> GameClock {
        self.clock
    }

    /// Says whether that is a change. `now` is no earlier than the last frame.
    pub fn set_scale(&mut self, now: f64, scale: f64) -> bool {
        if scale > 0.0 {
            self.running_scale = scale;
        }
        self.clock.set_scale(now, scale)
    }

    /// Gives the game's time at a frame, and how much of it has passed since the last.
    pub fn begin_frame(&mut self, now: f64) -> (f64, f64) {
        let time = self.clock.at(now);
        let elapsed_s = time - self.frame_at.replace(time).unwrap_or(time);
        if elapsed_s > LONG_FRAME_S {
            self.woke_at = time;
        }
        (time, elapsed_s)
    }

    /// Whether the drawing has just stood still for so long that a jump in it does no harm.
    pub fn has_just_woken(&self) -> bool {
        self.frame_at.is_some_and(|time| time - self.woke_at < WAKING_S)
    }

    /// The moment to draw, where the timeline has come to `moment`. A pause stops that short of the server's `last_tick` by
    /// the playback delay. So the drawing runs on from the `last_drawn` moment, by the frame's `real_ticks`, and waits at
    /// that tick until the timeline passes it.
    pub fn playback(&mut self, moment: f64, last_drawn: Option<f64>, real_ticks: f64, last_tick: i64) -> f64 {
        if let Some(last_drawn) = last_drawn.filter(|_| self.clock.is_paused()) {
            self.run_out_to = (last_drawn + real_ticks * self.running_scale).min(last_tick as f64);
        }
        moment.max(self.run_out_to)
    }
}

//! How fast a peer's clock gains on ours, from the slope of the least transit time over minutes.

use std::collections::VecDeque;

const EPOCH_S: f64 = 5.0;
const EPOCHS: usize = 48;
/// With fewer, the slope is mostly noise.
const MIN_EPOCHS: usize = 6;
const MAX_DRIFT: f64 = 0.01;

/// The quickest packet of an epoch: its arrival, and arrival less send time.
#[derive(Clone, Copy)]
struct Floor {
    at_s: f64,
    transit_s: f64,
}

pub struct Drift {
    floors: VecDeque<Floor>,
    /// When the present epoch began, and its quickest packet so far.
    epoch: Option<(f64, Floor)>,
    rate: f64,
}

impl Drift {
    pub fn new() -> Self {
        Self { floors: VecDeque::with_capacity(EPOCHS), epoch: None, rate: 0.0 }
    }

    /// Seconds gained in each of our seconds.
    pub fn rate(&self) -> f64 {
        self.rate
    }

    /// Forgets the packets so far, after a jump. The rate stands until there are enough new ones.
    pub fn restart(&mut self) {
        self.floors.clear();
        self.epoch = None;
    }

    pub fn add(&mut self, now: f64, transit_s: f64) {
        let packet = Floor { at_s: now, transit_s };
        let (began_s, floor) = *self.epoch.get_or_insert((now, packet));
        if now - began_s >= EPOCH_S {
            self.close_epoch(floor);
            self.epoch = Some((now, packet));
        } else if transit_s < floor.transit_s {
            self.epoch = Some((began_s, packet));
        }
    }

    /// Takes the median slope between epochs a quarter of the record apart. One change of route spoils only a third of those.
    fn close_epoch(&mut self, floor: Floor) {
        if self.floors.len() == EPOCHS {
            self.floors.pop_front();
        }
        self.floors.push_back(floor);
        if self.floors.len() < MIN_EPOCHS {
            return;
        }
        let (apart, mut slopes) = (self.floors.len() / 4, [0.0; EPOCHS]);
        let slopes = &mut slopes[..self.floors.len() - apart];
        for (slope, (early, late)) in slopes.iter_mut().zip(self.floors.iter().zip(self.floors.range(apart..))) {
            *slope = (early.transit_s - late.transit_s) / (late.at_s - early.at_s);
        }
        slopes.sort_unstable_by(f64::total_cmp);
        // A route that keeps changing gives slopes of both signs, which say nothing of the clock.
        let quarter = slopes.len() / 4;
        let agree = slopes[quarter] * slopes[slopes.len() - 1 - quarter] > 0.0;
        self.rate = if agree { slopes[slopes.len() / 2].clamp(-MAX_DRIFT, MAX_DRIFT) } else { 0.0 };
    }
}

//! What recent snapshots say about the link.
//!
//! Everything here is an age: local time minus a tick's time on the sender's clock. The unknown offset between the
//! two clocks is in every age alike, so it never has to be measured.

use std::collections::VecDeque;

const WINDOW_S: f64 = 4.0;
const MAX_ARRIVALS: usize = 256;
/// However rarely snapshots come, this many stay in the window.
const MIN_ARRIVALS: usize = 16;
/// The delay rises when more than this share of snapshots come too late.
const LATE_SHARE_TO_RISE: f64 = 0.12;
/// It falls only as far as leaves this share late. The space between the two keeps it from wandering.
const LATE_SHARE_TO_FALL: f64 = 0.06;
/// A wait this much longer than usual is an outage, which no delay worth having would hide.
const OUTAGE_S: f64 = 0.5;

#[derive(Clone, Copy)]
pub struct Arrival {
    pub at: f64,
    /// The snapshot's age when it arrived.
    pub age_s: f64,
    /// The age of the snapshot before it, in the last frame that had to do without this one. Playback at that age
    /// or more never ran out of data. This one figure covers send interval, jitter, loss and frame rate.
    pub needed_age_s: f64,
    /// The sender's time since the snapshot before.
    pub gap_s: f64,
}

#[derive(Clone, Copy, Default)]
pub struct Summary {
    pub usual_age_s: f64,
    pub jitter_s: f64,
    pub interval_s: f64,
    /// Playback belongs between these two ages.
    pub least_age_s: f64,
    pub most_age_s: f64,
}

pub struct Arrivals {
    window: VecDeque<Arrival>,
    sorted: Vec<f64>,
}

impl Arrivals {
    pub fn new() -> Self {
        Self { window: VecDeque::with_capacity(MAX_ARRIVALS), sorted: Vec::with_capacity(MAX_ARRIVALS) }
    }

    pub fn clear(&mut self) {
        self.window.clear();
    }

    pub fn is_sparse(&self) -> bool {
        self.window.len() < MIN_ARRIVALS
    }

    pub fn add(&mut self, arrival: Arrival) {
        while self.window.len() == MAX_ARRIVALS || (!self.is_sparse() && self.window[0].at < arrival.at - WINDOW_S) {
            self.window.pop_front();
        }
        self.window.push_back(arrival);
    }

    fn sort_by(&mut self, value: impl Fn(&Arrival) -> f64) -> &[f64] {
        self.sorted.clear();
        self.sorted.extend(self.window.iter().map(value));
        self.sorted.sort_unstable_by(f64::total_cmp);
        &self.sorted
    }

    pub fn summarise(&mut self) -> Option<Summary> {
        let last = self.window.len().checked_sub(1)?;
        let interval_s = self.sort_by(|arrival| arrival.gap_s)[last / 2];

        // The mean of the middle half ignores stalls, as a median would, but does not step by whole frames.
        let ages = self.sort_by(|arrival| arrival.age_s);
        let middle = &ages[last / 4..=last - last / 4];
        let usual_age_s = middle.iter().sum::<f64>() / middle.len() as f64;
        let jitter_s = ages.iter().map(|age| (age - usual_age_s).abs()).sum::<f64>() / ages.len() as f64;

        let needed = self.sort_by(|arrival| arrival.needed_age_s);
        let last = needed.partition_point(|&age| age <= needed[last / 2] + OUTAGE_S) - 1;
        let leaving_late = |share: f64| needed[last - (last as f64 * share).round() as usize];
        let (least_age_s, most_age_s) = (leaving_late(LATE_SHARE_TO_RISE), leaving_late(LATE_SHARE_TO_FALL));
        Some(Summary { usual_age_s, jitter_s, interval_s, least_age_s, most_age_s })
    }
}

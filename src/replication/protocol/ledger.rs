//! One entity's records between one server and one client. Each end keeps the records that are in flight, and
//! folds those that arrived into a baseline once the base passes them. The two baselines are always equal.

use crate::wire::delta::{Draft, Layout, Row, Trend};
use std::collections::VecDeque;

/// What a record says of itself. Counters keep their low bits, since only differences are used.
#[derive(Clone, Copy, Default)]
pub struct Stamp {
    pub sequence: u32,
    pub tick: u32,
    /// Coded with no baseline, so it starts a new one.
    pub full: bool,
    pub resting: bool,
}

impl Stamp {
    #[inline]
    pub fn is_after(&self, sequence: u32) -> bool {
        self.sequence.wrapping_sub(sequence) as i32 > 0
    }

    /// How many ticks to predict over for a record of `tick`. A trend older than `horizon` is no guide.
    #[inline]
    pub fn ticks_until(&self, tick: i64, horizon: u32) -> u32 {
        let ticks = (tick as u32).wrapping_sub(self.tick);
        if ticks <= horizon { ticks } else { 0 }
    }
}

#[derive(Default)]
pub struct Ledger {
    /// The newest record that both ends know to have arrived.
    pub baseline: Option<Stamp>,
    pub trends: Vec<Trend>,
    /// Each record takes an entry for each group of lanes, and at least one. The window bounds their number.
    in_flight: VecDeque<(Stamp, Row)>,
}

impl Ledger {
    /// Starts again, as both ends do when an entity's identity changes, with room for `records` in flight.
    pub fn reset(&mut self, groups: usize, records: usize) {
        self.baseline = None;
        self.trends.clear();
        self.trends.reserve_exact(groups);
        self.trends.resize(groups, Trend::default());
        self.in_flight.clear();
        self.in_flight.reserve_exact(groups.max(1) * records);
    }

    /// Adds a record, from the first of `drafts`.
    #[inline]
    pub fn push(&mut self, stamp: Stamp, drafts: &[Draft]) {
        match &drafts[..self.trends.len()] {
            [] => self.in_flight.push_back((stamp, Row::default())),
            drafts => drafts.iter().for_each(|draft| self.in_flight.push_back((stamp, draft.row))),
        }
    }

    /// Whether `settle` has anything to do.
    #[inline]
    pub fn is_behind(&self, base: i64) -> bool {
        self.in_flight.front().is_some_and(|(stamp, _)| !stamp.is_after(base as u32))
    }

    /// Folds the records up to `base` that `arrived` into the baseline, and forgets those that did not.
    #[inline]
    pub fn settle(&mut self, base: i64, arrived: impl Fn(u32) -> bool, layout: &Layout) {
        while let Some(&(stamp, _)) = self.in_flight.front().filter(|(stamp, _)| !stamp.is_after(base as u32)) {
            if arrived(stamp.sequence) {
                let rows = |group: usize| &self.in_flight[group].1;
                match self.baseline.replace(stamp) {
                    Some(before) if !stamp.full => {
                        layout.advance(&mut self.trends, rows, stamp.tick.wrapping_sub(before.tick), stamp.resting)
                    }
                    _ => layout.restart(&mut self.trends, rows),
                }
            }
            for _ in 0..self.trends.len().max(1) {
                self.in_flight.pop_front();
            }
        }
    }
}

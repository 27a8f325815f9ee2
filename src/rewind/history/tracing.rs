//! Keeping each entity's trail in step with its records.

use super::trails::Step;
use super::{History, Transition};
use crate::rewind::aabb::Aabb;
use crate::rewind::chains::NodeId;
use crate::rewind::placement::Placement;
use glam::DVec3;

/// Nothing says when an entity has come to rest, so each frame looks at this many.
const SWEPT_A_FRAME: usize = 256;

impl History {
    /// Makes an entity's trail hold the way to its newest record, and says whether it had to grow.
    #[inline]
    pub(super) fn trace(&mut self, index: usize, node: NodeId) -> bool {
        let Some(Placement { position, .. }) = &self.placement else { return false };
        let (tick, end) = (self.records[node].tick, &self.states[self.bytes_of(node)]);
        let to = position.load(end);
        let (mut since, mut from, mut bulge) = (tick, to, DVec3::ZERO);
        if let (Transition::From(span), Some(earlier)) = (self.records[node].value, self.records.earlier(node)) {
            let start = &self.states[self.bytes_of(earlier)];
            (since, from) = (tick - span.ticks(), position.load(start));
            if let (Some(a), Some(b)) = (self.schema.rate(position, start), self.schema.rate(position, end)) {
                // A Hermite curve passes its ends by at most 4/27 of each tangent, and its limits only draw it in.
                bulge = (a.abs() + b.abs()).truncate() * (span.ticks() as f64 / self.tick_rate * 4.0 / 27.0);
            }
        }
        let (low, high) = (from.min(to), from.max(to));
        let (low, high) = (low.min(position.clamp(low)), high.max(position.clamp(high)));
        let step = Step {
            since,
            tick,
            change: (to - from).truncate(),
            low: low.truncate() - bulge,
            high: high.truncate() + bulge,
            is_listed: !(self.skips_children && self.schema.parent_in(end).is_some()),
        };
        self.trails.extend(&mut self.pasts[index].trail, index as u32, &step, self.default_reach)
    }

    /// An entity that has stopped would otherwise keep the box of its last motion for good.
    pub(super) fn shrink_resting_trails(&mut self) {
        let Some(Placement { position, .. }) = &self.placement else { return };
        for _ in 0..SWEPT_A_FRAME.min(self.pasts.len()) {
            self.swept = if self.swept + 1 < self.pasts.len() { self.swept + 1 } else { 0 };
            let past = &self.pasts[self.swept];
            let newest = past.state.filter(|_| !past.trail.is_point() && past.gone_at.is_none());
            if let Some(node) = newest.filter(|&node| self.records[node].tick <= self.horizon) {
                let position = position.load(&self.states[self.bytes_of(node)]).truncate();
                self.trails.settle(&mut self.pasts[self.swept].trail, position);
            }
        }
    }

    /// Boxes that hold every position of an entity's that is kept. The first is empty only if there is none.
    pub fn trail_of(&self, id: u32) -> [Aabb; 2] {
        self.past(id).map_or([Aabb::EMPTY; 2], |past| self.trails.bounds(&past.trail))
    }

    /// How far from its position any shape of an entity has lately reached.
    pub fn reach_of(&self, id: u32) -> f64 {
        self.past(id).map_or(0.0, |past| past.trail.own_reach()).max(self.default_reach)
    }

    /// No `reach_of` is longer. It needs no look-up.
    pub fn longest_reach(&self) -> f64 {
        self.longest_reach
    }

    /// Has `each_near` allow for shapes that are kept elsewhere, if the entity has a past here.
    pub fn allow_reach(&mut self, id: u32, reach: f64) {
        if let Some(&index) = self.indices.get(&id).filter(|_| reach > self.default_reach) {
            self.trails.widen(&mut self.pasts[index as usize].trail, reach);
        }
    }
}

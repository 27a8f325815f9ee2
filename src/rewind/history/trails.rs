//! Where the entities have lately been, so that a query looks at the pasts of only those near it.
//!
//! An entity's trail is a chain of legs. Each is a box that holds all its positions for a stretch of ticks, and all legs are
//! in one tree. A leg has room for where the entity is heading, so most records only check that they are still inside it.

use crate::cpu::prefetch;
use crate::error::Result;
use crate::rewind::aabb::{Aabb, Sweep};
use crate::rewind::chains::{Chains, NodeId};
use crate::rewind::tree::{Tree, in_batches};
use glam::DVec3;
use std::cell::Cell;

/// A leg has room for about this much of the entity's motion ahead, and for a share of that to every side.
const LEG_S: f64 = 1.5;
const SIDEWAYS: f64 = 0.25;
/// A leg that has lasted this many times as long as was planned is larger than it need be.
const OVERSTAY: f64 = 3.0;
/// A step this many times those before it, and the entity's size, is not expected to be repeated.
const SUDDEN: f64 = 4.0;
const PACE_DECAY: f32 = 0.75;
/// A few entities' legs wander by more than their share.
const LEAST_SPARE_LEGS: usize = 32;
/// The most entities that a search gives at once.
const MAX_BATCH: usize = 32;

/// What a query reads comes first, here and in a `Trail`.
#[derive(Default)]
#[repr(C)]
struct Leg {
    /// It is for the ticks `since..until`.
    since: i64,
    until: i64,
    /// The index of its entity's past.
    past: u32,
    bounds: Aabb,
    is_listed: bool,
}

/// The way to an entity's newest record.
pub struct Step {
    pub since: i64,
    pub tick: i64,
    pub change: DVec3,
    /// The corners of a box that holds the way.
    pub low: DVec3,
    pub high: DVec3,
    /// False for a place that no query should find, because it is not in the world.
    pub is_listed: bool,
}

#[repr(C)]
pub struct Trail {
    /// The furthest that any shape of its own has reached from its position.
    own_reach: f64,
    newest: Option<NodeId>,
    /// A copy of that leg's box and `is_listed`, which every record looks at.
    bounds: Aabb,
    is_listed: bool,
    /// The longest of its recent steps.
    pace: f32,
    /// The tick from which the newest leg should be replaced. A leg that is only a point has none.
    stale_at: i64,
}

impl Trail {
    pub const NEW: Self =
        Self { newest: None, bounds: Aabb::EMPTY, is_listed: false, pace: 0.0, stale_at: i64::MAX, own_reach: 0.0 };

    pub fn own_reach(&self) -> f64 {
        self.own_reach
    }

    pub fn is_point(&self) -> bool {
        self.stale_at == i64::MAX
    }
}

pub struct Trails {
    legs: Chains<Leg>,
    tree: Tree,
    leg_ticks: f64,
    horizon: i64,
    /// The horizon by which the latest newcomers have about as many legs as they will go on having.
    filled_at: Option<i64>,
}

impl Trails {
    pub fn new(tick_rate: f64) -> Self {
        Self {
            legs: Chains::default(),
            tree: Tree::default(),
            leg_ticks: LEG_S * tick_rate,
            horizon: i64::MIN,
            filled_at: None,
        }
    }

    /// Makes room for this many calls of `extend`.
    #[inline]
    pub fn reserve(&mut self, steps: usize) -> Result {
        self.tree.reserve(steps, self.legs.reserve(steps)?)
    }

    /// Adds a step to the trail of the entity at `past`, and says whether that began a leg.
    #[inline]
    pub fn extend(&mut self, trail: &mut Trail, past: u32, step: &Step, default_reach: f64) -> bool {
        let (length, pace) = (step.change.abs().max_element(), trail.pace);
        trail.pace = (length as f32).max(pace * PACE_DECAY);
        let is_inside = trail.bounds.contains(Aabb::around(step.low, step.high));
        if is_inside && step.tick < trail.stale_at && trail.is_listed == step.is_listed {
            return false;
        }
        let is_steady = length <= SUDDEN * f64::from(pace).max(trail.own_reach).max(default_reach);
        // Entities that start together must not all need new legs in the same tick.
        let stagger = 0.5 + f64::from(past.wrapping_mul(0x9e37_79b9)) / f64::from(u32::MAX);
        let ticks = if is_steady { self.leg_ticks * stagger } else { 0.0 };
        let ahead = step.change * (ticks / (step.tick - step.since).max(1) as f64);
        let aside = ahead.abs().max_element() * SIDEWAYS;
        let bounds =
            Aabb::around(step.low + ahead.min(DVec3::ZERO) - aside, step.high + ahead.max(DVec3::ZERO) + aside);
        trail.stale_at = if step.low == step.high { i64::MAX } else { step.tick + (ticks * OVERSTAY) as i64 };
        let leg = Leg { since: step.since, until: i64::MAX, bounds, past, is_listed: step.is_listed };
        if trail.newest.is_none() {
            self.filled_at.get_or_insert(step.tick + self.leg_ticks as i64);
        }
        self.begin_leg(trail, step.tick, leg);
        true
    }

    fn begin_leg(&mut self, trail: &mut Trail, tick: i64, leg: Leg) {
        let node = match trail.newest {
            Some(newest) if self.legs[newest].value.since == leg.since => {
                self.unlist(newest);
                newest
            }
            newest => {
                newest.into_iter().for_each(|newest| self.legs[newest].value.until = leg.since);
                self.legs.push(newest, tick)
            }
        };
        if leg.is_listed {
            self.tree.insert(node, leg.bounds.grown(trail.own_reach));
        }
        (trail.newest, trail.bounds, trail.is_listed) = (Some(node), leg.bounds, leg.is_listed);
        self.legs[node].value = leg;
    }

    fn unlist(&mut self, leg: NodeId) {
        if self.legs[leg].value.is_listed {
            self.tree.remove(leg);
        }
    }

    fn relist(&mut self, trail: &Trail, node: NodeId) {
        if let Leg { is_listed: true, bounds, .. } = self.legs[node].value {
            self.tree.resize(node, bounds.grown(trail.own_reach));
        }
    }

    /// The leg before one, if it is still kept.
    fn earlier(&self, leg: NodeId) -> Option<NodeId> {
        self.legs.earlier(leg).filter(|_| self.legs[leg].tick > self.horizon)
    }

    fn legs_of(&self, trail: &Trail) -> impl Iterator<Item = &Leg> {
        std::iter::successors(trail.newest, |&leg| self.earlier(leg)).map(|leg| &self.legs[leg].value)
    }

    fn each_leg(&mut self, trail: &Trail, mut change: impl FnMut(&mut Self, NodeId)) {
        let mut next = trail.newest;
        while let Some(leg) = next {
            change(self, leg);
            next = self.earlier(leg);
        }
    }

    /// Allows for shapes that reach this far, at all times.
    pub fn widen(&mut self, trail: &mut Trail, reach: f64) {
        if reach > trail.own_reach {
            trail.own_reach = reach;
            self.each_leg(trail, |trails, leg| trails.relist(trail, leg));
        }
    }

    /// Shrinks the trail of an entity that has been at `position` for as far back as is kept.
    pub fn settle(&mut self, trail: &mut Trail, position: DVec3) {
        let Some(leg) = trail.newest else { return };
        (trail.bounds, trail.stale_at) = (Aabb::around(position, position), i64::MAX);
        self.legs[leg].value.bounds = trail.bounds;
        self.relist(trail, leg);
    }

    /// Follows an entity's past to another index.
    pub fn renumber(&mut self, trail: &Trail, past: u32) {
        self.each_leg(trail, |trails, leg| trails.legs[leg].value.past = past);
    }

    /// Ends a trail whose earlier legs have expired.
    pub fn release(&mut self, trail: Trail) {
        trail.newest.into_iter().for_each(|leg| self.unlist(leg));
        self.legs.release(trail.newest);
    }

    /// Frees what no moment from `horizon` on can reach.
    pub fn expire(&mut self, horizon: i64) {
        self.horizon = horizon;
        while let Some(leg) = self.legs.expire_one(horizon) {
            self.unlist(leg);
        }
        if self.filled_at.take_if(|filled_at| horizon >= *filled_at).is_some() {
            // Their number wanders with the motion, and a steady frame must not allocate. A refusal only puts that off.
            _ = self.legs.reserve(0).and_then(|legs| self.reserve(LEAST_SPARE_LEGS.max(legs / 2)));
        }
    }

    /// Two boxes that hold every position of an entity's that is kept. The second is for those before a jump, since one box
    /// would span the world.
    pub fn bounds(&self, trail: &Trail) -> [Aabb; 2] {
        let mut boxes = [trail.bounds, Aabb::EMPTY];
        for leg in self.legs_of(trail) {
            let all = &mut boxes[usize::from(!boxes[0].touches(leg.bounds))];
            *all = all.union(leg.bounds);
        }
        boxes
    }

    /// Gives `found` the index of each entity whose position or own shapes a sweep may meet at `tick`, once. They come in
    /// batches, so that the waits for their memory can overlap.
    pub fn search(&self, tick: i64, sweep: &Sweep, distance: &Cell<f64>, mut found: impl FnMut(&[u32])) {
        let give = |legs: &[u32]| {
            let (mut pasts, mut count) = ([0; MAX_BATCH], 0);
            for leg in legs.iter().map(|&leg| &self.legs[leg].value) {
                pasts[count] = leg.past;
                count += usize::from((leg.since..leg.until).contains(&tick));
            }
            found(&pasts[..count]);
        };
        let find = |add: &mut dyn FnMut(u32)| {
            self.tree.search(sweep, distance, |leg| {
                prefetch(&self.legs[leg].value.until);
                add(leg);
            });
        };
        in_batches::<MAX_BATCH>(find, give);
    }

    /// Panics unless the legs are just those of these trails, in the order of their pasts.
    pub fn validate<'a>(&self, trails: impl Iterator<Item = &'a Trail>) {
        let (mut count, mut listed) = (0, 0);
        for (past, trail) in (0..).zip(trails) {
            let mut until = i64::MAX;
            for leg in self.legs_of(trail) {
                assert!(leg.past == past && leg.until == until && leg.since < until);
                (until, count, listed) = (leg.since, count + 1, listed + usize::from(leg.is_listed));
            }
        }
        assert_eq!((count, listed), (self.legs.in_use(), self.tree.validate()));
    }
}

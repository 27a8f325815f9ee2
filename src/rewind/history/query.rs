//! Reading the past: states, ray casts and overlaps at a moment. None of it changes the history.

use super::{EntityPast, History, RECENT_RECORDS, Transition};
use crate::cpu::{prefetch, prefetch_bytes};
use crate::rewind::aabb::{RADIUS_SLACK, Sweep};
use crate::rewind::shape::{Contact, Ray, Shape};
use crate::schema::Element;
use glam::{DQuat, DVec3, DVec4};
use rustc_hash::FxBuildHasher;
use std::cell::Cell;
use std::cmp::Ordering;
use std::hash::BuildHasher;
use std::mem::offset_of;

#[derive(Clone, Copy, Debug)]
pub enum Query {
    Ray(Ray),
    /// A shape in the world. Its contacts are the points nearest to its centre.
    Overlap(Shape),
}

#[derive(Clone, Copy, Debug)]
pub struct Filter {
    /// A shape is tested if it is in any of these.
    pub layers: u32,
    pub ignored: Option<u32>,
}

/// A query that is being answered.
pub struct Search {
    pub query: Query,
    pub filter: Filter,
    /// Hits further along a ray than this may be left out. Whoever wants only the nearest shortens it as hits come.
    pub distance: Cell<f64>,
    /// If not, every entity is tested, which shows what the result must be.
    pub culls: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Hit {
    pub id: u32,
    /// An index into the entity's shapes.
    pub shape: u32,
    pub layers: u32,
    pub contact: Contact,
    /// The entity has teleported since it was where it was hit. Only a server sets it.
    pub has_teleported: bool,
}

impl Query {
    /// Whether it can meet anything within `radius` of a point.
    pub fn comes_within(&self, radius: f64, point: DVec3) -> bool {
        match self {
            Self::Ray(ray) => ray.passes_within(radius * RADIUS_SLACK, point),
            Self::Overlap(shape) => {
                let radius = (radius + shape.radius()) * RADIUS_SLACK;
                shape.center.distance_squared(point) <= radius * radius
            }
        }
    }
}

impl Search {
    pub fn new(query: Query, filter: Filter) -> Self {
        let distance = if let Query::Ray(ray) = query { ray.max_distance } else { 0.0 };
        Self { query, filter, distance: distance.into(), culls: true }
    }

    /// What a point must be in, for the query to meet anything within `radius` of it.
    pub fn sweep(&self, radius: f64) -> Sweep {
        match self.query {
            Query::Ray(ray) => Sweep::new(ray.origin, ray.direction, radius),
            Query::Overlap(shape) => Sweep::new(shape.center, DVec3::ZERO, radius + shape.radius()),
        }
    }

    /// Panics unless `each_hit` finds just what it does when it tests every entity.
    pub fn validate(&self, mut each_hit: impl FnMut(&Self, &mut dyn FnMut(Hit))) {
        // A sum stands for the hits, since a query must not allocate.
        let [culled, all] = [true, false].map(|culls| {
            let (mut count, mut sum) = (0, 0u64);
            each_hit(&Self { culls, ..Self::new(self.query, self.filter) }, &mut |hit| {
                count += 1;
                sum = sum.wrapping_add(FxBuildHasher.hash_one((hit.id, hit.shape, hit.contact.distance.to_bits())));
            });
            (count, sum)
        });
        assert_eq!(culled, all, "culling changed the hits of {:?}", self.query);
    }
}

impl Hit {
    /// Nearest first, and the same on every platform when distances tie.
    pub fn order(&self, other: &Self) -> Ordering {
        self.contact
            .distance
            .total_cmp(&other.contact.distance)
            .then((self.id, self.shape).cmp(&(other.id, other.shape)))
    }
}

/// An entity at a moment: a fraction `t` of the way between two states.
struct Between<'a> {
    from: &'a [u8],
    to: &'a [u8],
    span_s: f64,
    t: f64,
}

impl History {
    /// A moment within what is kept, and the tick that it lies in.
    pub fn kept(&self, moment: f64) -> (f64, i64) {
        let moment = moment.max(self.horizon as f64);
        (moment, moment.floor() as i64)
    }

    /// Which of an entity's `recent` records is the first after `tick`, if it changes in every frame and those are even.
    fn likely_after(&self, tick: i64) -> usize {
        let frames_back = (self.frame - tick - 1).max(0) / (self.frame - self.previous_frame).max(1);
        frames_back.min(RECENT_RECORDS as i64 - 1) as usize
    }

    fn between(&self, past: &EntityPast, (moment, tick): (f64, i64)) -> Option<Between<'_>> {
        let shortcut =
            past.recent.get(self.likely_after(tick), self.horizon).filter(|&node| self.records[node].tick > tick);
        let (at, after) = self.records.around(shortcut.or(past.state), tick);
        let from = &self.states[self.bytes_of(at.filter(|&node| self.records[node].value != Transition::Gone)?)];
        Some(match after.map(|node| (node, self.records[node].value)) {
            Some((node, Transition::From(span))) if tick >= self.records[node].tick - span.ticks() => {
                let (left, span) = (self.records[node].tick - span.ticks(), span.ticks() as f64);
                let to = &self.states[self.bytes_of(node)];
                Between { from, to, span_s: span / self.tick_rate, t: (moment - left as f64) / span }
            }
            _ => Between { from, to: from, span_s: 0.0, t: 0.0 },
        })
    }

    /// Writes an entity's fields at a finite moment, on the curve that an interpolator draws, and says whether it
    /// existed then. A moment outside what is kept gives the oldest or the newest state.
    pub fn state_at(&self, id: u32, moment: f64, state: &mut [u8]) -> bool {
        let between = self.past(id).and_then(|past| self.between(past, self.kept(moment)));
        between.map(|at| self.schema.curve(at.from, at.to, at.span_s, at.t, state)).is_some()
    }

    pub fn existed_at(&self, id: u32, moment: f64) -> bool {
        self.past(id).is_some_and(|past| self.between(past, self.kept(moment)).is_some())
    }

    /// The entities that existed at a finite moment. The order depends only on the calls made.
    pub fn ids_at(&self, moment: f64) -> impl Iterator<Item = u32> + Clone {
        let moment = self.kept(moment);
        self.pasts.iter().filter(move |past| self.between(past, moment).is_some()).map(|past| past.id)
    }

    /// Calls `found` with the past of each entity whose shapes a search may meet at a tick that is kept.
    fn each_past_near<'a>(&'a self, tick: i64, search: &Search, mut found: impl FnMut(&'a EntityPast)) {
        let mut give = |past: &'a EntityPast| {
            if search.filter.ignored != Some(past.id) {
                found(past);
            }
        };
        if !search.culls {
            return self.pasts.iter().for_each(give);
        }
        self.trails.search(tick, &search.sweep(self.default_reach), &search.distance, |batch| {
            self.prefetch_states(batch, tick);
            batch.iter().for_each(|&index| give(&self.pasts[index as usize]));
        });
    }

    /// In a large world, each link from an entity to its state is a wait for memory. This has several entities' overlap.
    fn prefetch_states(&self, indices: &[u32], tick: i64) {
        let Some(position) = self.placement.as_ref().map(|placement| placement.position.bytes()) else { return };
        let pasts = || indices.iter().map(|&index| &self.pasts[index as usize]);
        pasts().for_each(|past| prefetch_bytes(std::ptr::from_ref(past).cast(), offset_of!(EntityPast, trail) + 1));
        let likely = self.likely_after(tick);
        for &node in pasts().flat_map(|past| past.recent.nodes[likely..].iter().take(2)) {
            prefetch(&self.records[node]);
            prefetch(&self.states[self.bytes_of(node)][position.clone()]);
        }
    }

    /// Calls `found` with each id whose shapes a search may meet at a finite moment, in no particular order.
    pub fn each_near(&self, moment: f64, search: &Search, mut found: impl FnMut(u32)) {
        self.each_past_near(self.kept(moment).1, search, |past| found(past.id));
    }

    /// Calls `found` for every shape that a search meets at a finite moment, in no particular order.
    pub fn each_hit(&self, moment: f64, search: &Search, found: impl FnMut(Hit)) {
        let tick = moment.floor() as i64;
        validate!(search, |search, found| self.each_hit_posed(moment, tick, search, found));
        self.each_hit_posed(moment, tick, search, found);
    }

    /// As `each_hit`, with the shapes that the entities had at `shapes_tick`.
    pub fn each_hit_posed(&self, moment: f64, shapes_tick: i64, search: &Search, mut found: impl FnMut(Hit)) {
        let moment = self.kept(moment);
        self.each_past_near(moment.1, search, |past| {
            let Some(at) = self.between(past, moment) else { return };
            let value = |element: &Element| self.schema.curve_value(element, at.from, at.to, at.span_s, at.t);
            self.test(past.id, self.shapes_at(Some(past), shapes_tick), value, search, &mut found);
        });
    }

    /// As `each_hit`, for one entity in a state of the caller's, with the shapes that it had at `shapes_tick`.
    pub fn each_hit_on(
        &self,
        (id, state): (u32, &[u8]),
        shapes_tick: i64,
        search: &Search,
        mut found: impl FnMut(Hit),
    ) {
        self.test(id, self.shapes_at(self.past(id), shapes_tick), |element| element.load(state), search, &mut found);
    }

    fn test(
        &self,
        id: u32,
        (shapes, reach): (&[Shape], f64),
        value: impl Fn(&Element) -> DVec4,
        Search { query, filter, .. }: &Search,
        found: &mut impl FnMut(Hit),
    ) {
        let Some(placement) = &self.placement else { return };
        let position = value(&placement.position).truncate();
        if !query.comes_within(reach, position) {
            return;
        }
        let turn = placement.rotation.as_ref().map_or(DQuat::IDENTITY, |field| placement.turn(field, value(field)));
        for (index, shape) in (0..).zip(shapes).filter(|(_, shape)| shape.layers & filter.layers != 0) {
            let shape = shape.placed(position, turn);
            let contact = match query {
                Query::Ray(ray) => shape.raycast(ray),
                Query::Overlap(other) => shape.overlaps(other).then(|| shape.nearest(other.center)),
            };
            if let Some(contact) = contact.filter(|contact| contact.point.is_finite()) {
                found(Hit { id, shape: index, layers: shape.layers, contact, has_teleported: false });
            }
        }
    }

    /// An entity's shapes, and how far any that it has had reach.
    fn shapes_at(&self, past: Option<&EntityPast>, tick: i64) -> (&[Shape], f64) {
        let node = self.own_shapes.around(past.and_then(|past| past.shapes), tick.max(self.horizon)).0;
        let own = node.map(|node| &self.own_shapes[node].value).filter(|own| own.in_use);
        let reach = past.map_or(0.0, |past| past.trail.own_reach()).max(self.default_reach);
        (own.map_or(&self.default_shapes, |own| &own.shapes), reach)
    }
}

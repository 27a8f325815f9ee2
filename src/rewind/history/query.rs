//! Reading the past: states, ray casts and overlaps at a moment. None of it changes the history.

use super::bounds::reach;
use super::{EntityPast, History, Transition};
use crate::rewind::shape::{Contact, Ray, Shape};
use crate::schema::Element;
use glam::{DQuat, DVec3, DVec4};
use std::cmp::Ordering;

/// Covers the rounding in a bounding sphere, so that a graze is not culled.
const SPHERE_SLACK: f64 = 1.0 + 1e-6;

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

#[derive(Clone, Copy, Debug, Default)]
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
            Self::Ray(ray) => ray.passes_within(radius * SPHERE_SLACK, point),
            Self::Overlap(shape) => {
                let radius = (radius + shape.radius()) * SPHERE_SLACK;
                shape.center.distance_squared(point) <= radius * radius
            }
        }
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
    fn kept(&self, moment: f64) -> (f64, i64) {
        let moment = moment.max(self.horizon as f64);
        (moment, moment.floor() as i64)
    }

    fn between(&self, past: &EntityPast, (moment, tick): (f64, i64)) -> Option<Between<'_>> {
        let (at, after) = self.records.around(past.state, tick);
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

    /// Calls `found` for every shape that the query meets at a finite moment, in no particular order.
    pub fn each_hit(&self, moment: f64, query: &Query, filter: Filter, found: impl FnMut(Hit)) {
        self.each_hit_posed(moment, moment.floor() as i64, query, filter, found);
    }

    /// As `each_hit`, with the shapes that the entities had at `shapes_tick`.
    pub fn each_hit_posed(
        &self,
        moment: f64,
        shapes_tick: i64,
        query: &Query,
        filter: Filter,
        mut found: impl FnMut(Hit),
    ) {
        let (moment, default_reach) = (self.kept(moment), reach(&self.default_shapes));
        for (sphere, past) in self.spheres.iter().zip(&self.pasts) {
            let reach = sphere.own_reach.max(default_reach);
            if !query.comes_within(sphere.radius + reach, sphere.center) || filter.ignored == Some(past.id) {
                continue;
            }
            let Some(at) = self.between(past, moment) else { continue };
            let value = |element: &Element| self.schema.curve_value(element, at.from, at.to, at.span_s, at.t);
            let shapes = self.shapes_at(past, shapes_tick.max(self.horizon));
            self.test(past.id, (shapes, reach), value, query, filter, &mut found);
        }
    }

    /// How far from its position any shape of an entity has lately reached.
    pub fn reach_of(&self, id: u32) -> f64 {
        let own = self.indices.get(&id).map_or(0.0, |&index| self.spheres[index as usize].own_reach);
        own.max(reach(&self.default_shapes))
    }

    /// As `each_hit`, for one entity in a state of the caller's, with the shapes that it had at `shapes_tick`.
    pub fn each_hit_on(
        &self,
        (id, state): (u32, &[u8]),
        shapes_tick: i64,
        query: &Query,
        filter: Filter,
        mut found: impl FnMut(Hit),
    ) {
        let shapes =
            self.past(id).map_or(&self.default_shapes[..], |past| self.shapes_at(past, shapes_tick.max(self.horizon)));
        self.test(id, (shapes, self.reach_of(id)), |element| element.load(state), query, filter, &mut found);
    }

    fn test(
        &self,
        id: u32,
        (shapes, reach): (&[Shape], f64),
        value: impl Fn(&Element) -> DVec4,
        query: &Query,
        filter: Filter,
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

    fn shapes_at(&self, past: &EntityPast, tick: i64) -> &[Shape] {
        let own = self.own_shapes.around(past.shapes, tick).0.map(|node| &self.own_shapes[node].value);
        own.filter(|own| own.in_use).map_or(&self.default_shapes, |own| &own.shapes)
    }
}

//! Which entities one client may see, and how.

use super::eyes::{Eyes, Override, Sphere};
use super::world::World;
use crate::manifest::Visibility;
use crate::memory::Grow;
use crate::rewind::transform::MAX_DEPTH;
use crate::schema::Scope;
use crate::snapshot::Mode;
use glam::DVec3;
use rustc_hash::FxHashSet;

/// Nearness is one over: one, plus this times the squared share of the radius.
const FADE: f32 = 3.0;
/// Within this share of the radius, nearer counts for no more.
const NEAREST_SHARE: f32 = 0.01;

/// An entity that is relevant to a client, and how strongly.
#[derive(Clone, Copy)]
pub struct Relevancy {
    pub entity: u32,
    /// False in the band where an entity may stay but not enter.
    pub may_enter: bool,
    /// From 1 at the centre to a quarter at the edge.
    pub nearness: f32,
}

pub struct Interest {
    pub client: u32,
    pub own: Eyes,
    /// Those of the player that it spectates. They decide all but the modes.
    pub borrowed: Option<Eyes>,
    /// Whether it can be sent the fields of an owner that it is not. Revision 1 has no way to say that.
    pub takes_any_fields: bool,
    /// The client is loading a level, and may see nothing.
    pub is_closed: bool,
    /// The radius that an entity leaves at, over the one that it enters at.
    leave_factor: f64,
    /// The parents of what was in view at the last survey, which are in view at any distance for that.
    carriers: FxHashSet<u32>,
}

impl Interest {
    pub fn new(client: u32, hysteresis: f64) -> Self {
        Self {
            client,
            own: Eyes::new(client),
            borrowed: None,
            takes_any_fields: false,
            is_closed: false,
            leave_factor: 1.0 + hysteresis,
            carriers: FxHashSet::default(),
        }
    }

    #[inline]
    fn eyes(&self) -> &Eyes {
        self.borrowed.as_ref().unwrap_or(&self.own)
    }

    /// Whether distance hides anything.
    pub fn is_limited(&self) -> bool {
        self.eyes().spheres().len() > 0
    }

    /// Whether its views have changed since the last call.
    pub fn take_move(&mut self) -> bool {
        std::mem::take(&mut self.borrowed.as_mut().unwrap_or(&mut self.own).has_moved)
    }

    /// Whether an entity rides, or is in view for the sake of a rider.
    pub fn has_kin(&self, world: &World, entity: u32) -> bool {
        world.family.parent(entity).is_some() || self.carriers.contains(&entity)
    }

    /// As `forget`, for every entity.
    pub fn forget_all(&mut self) {
        self.carriers.clear();
        self.borrowed.iter_mut().chain([&mut self.own]).for_each(Eyes::forget_entities);
    }

    /// Forgets what was set for an entity that has despawned.
    pub fn forget(&mut self, entity: u32) {
        self.carriers.remove(&entity);
        for eyes in self.borrowed.iter_mut().chain([&mut self.own]) {
            eyes.overrule(entity, |chosen| *chosen = Override::default());
        }
    }

    /// Whether the client owns an entity, or the player that it spectates does.
    fn is_owned(&self, world: &World, entity: u32) -> bool {
        [self.client, self.eyes().client].contains(&world.entities[entity as usize].owner)
    }

    /// Only its owner can have authority over an entity.
    pub fn mode(&self, world: &World, entity: u32) -> Mode {
        let (entity_type, is_owner) = (world.type_of(entity), world.entities[entity as usize].owner == self.client);
        let chosen = self.own.override_of(entity).mode.filter(|&mode| is_owner || mode != Mode::Authoritative);
        chosen.unwrap_or(if is_owner { entity_type.owner_mode } else { entity_type.other_mode })
    }

    /// The fields that the client receives of an entity without owning it. It is no more than the type has.
    pub fn granted(&self, world: &World, index: u32) -> Scope {
        let (entity, schema) = (&world.entities[index as usize], &world.type_of(index).schema);
        match entity.owner {
            owner if owner == self.client => Scope::Everyone,
            owner if owner == self.eyes().client && self.takes_any_fields && schema.has_secrets() => Scope::Owner,
            _ if self.eyes().is_on(entity.team) && schema.has_fields_for(Scope::Team) => Scope::Team,
            _ => Scope::Everyone,
        }
    }

    /// All the fields that the client receives of an entity.
    pub fn audience(&self, world: &World, entity: u32) -> Scope {
        if world.entities[entity as usize].owner == self.client { Scope::Owner } else { self.granted(world, entity) }
    }

    pub fn priority(&self, world: &World, entity: u32) -> f32 {
        self.eyes().override_of(entity).priority.unwrap_or(world.type_of(entity).priority)
    }

    /// An entity's claim to a place in a full view: its priority over its distance, unless it is owned.
    pub fn rank(&self, world: &World, entity: u32, nearness: f32) -> f32 {
        if self.is_owned(world, entity) {
            return f32::INFINITY;
        }
        let share_of_radius = ((1.0 / nearness - 1.0) / FADE).sqrt();
        self.priority(world, entity) / share_of_radius.max(NEAREST_SHARE)
    }

    /// Whether a newcomer's rank is enough to take an incumbent's place.
    pub fn outranks(&self, newcomer: f32, incumbent: f32) -> bool {
        newcomer > incumbent * self.leave_factor as f32
    }

    /// The rule for one entity. The game's say comes first, then ownership, then the type's for the team, and for others.
    fn rule(&self, world: &World, index: u32) -> Visibility {
        let (entity, entity_type) = (&world.entities[index as usize], world.type_of(index));
        // A spectator keeps what it owns itself, such as its camera, whatever its player may see of that.
        let eyes = if entity.owner == self.client { &self.own } else { self.eyes() };
        let as_owner = (entity.owner == eyes.client).then_some(Visibility::Always);
        let as_teammate = entity_type.team_visibility.filter(|_| eyes.is_on(entity.team));
        eyes.override_of(index).visibility.or(as_owner).or(as_teammate).unwrap_or(entity_type.visibility)
    }

    /// Whether an entity in view is hidden at any distance from those who are not on its team.
    pub fn is_seen_only_for_team(&self, world: &World, entity: u32) -> bool {
        let entity_type = world.type_of(entity);
        entity_type.visibility == Visibility::Never
            && entity_type.team_visibility.is_some()
            && self.eyes().override_of(entity).visibility.is_none()
    }

    fn by_distance(sphere: Sphere, entity: u32, distance_squared: f64) -> Relevancy {
        let share = distance_squared / (sphere.radius * sphere.radius);
        Relevancy { entity, may_enter: share <= 1.0, nearness: 1.0 / (1.0 + FADE * share as f32) }
    }

    /// By the view that has it nearest to its centre, for its size.
    fn by_position(&self, entity: u32, position: DVec3) -> Option<Relevancy> {
        let within = |sphere: Sphere| {
            let (distance_squared, reach) =
                (position.distance_squared(sphere.centre), sphere.radius * self.leave_factor);
            (distance_squared <= reach * reach).then(|| Self::by_distance(sphere, entity, distance_squared))
        };
        self.eyes()
            .spheres()
            .filter_map(within)
            .max_by(|a, b| a.may_enter.cmp(&b.may_enter).then(a.nearness.total_cmp(&b.nearness)))
    }

    #[inline]
    fn has_hidden_parent(&self, world: &World, entity: u32) -> bool {
        !world.family.is_empty()
            && world.family.ancestors(entity).any(|above| self.rule(world, above) == Visibility::Never)
    }

    pub fn relevancy(&self, world: &World, entity: u32) -> Option<Relevancy> {
        if self.is_closed || self.has_hidden_parent(world, entity) {
            return None;
        }
        let plainly = Some(Relevancy { entity, may_enter: true, nearness: 1.0 });
        match self.rule(world, entity) {
            Visibility::Never => None,
            Visibility::ByDistance if self.is_limited() && !self.carriers.contains(&entity) => {
                world.place_of(entity).map_or(plainly, |position| self.by_position(entity, position))
            }
            _ => plainly,
        }
    }

    /// Whether a relevant entity would also have been at this position.
    pub fn reaches(&self, world: &World, entity: u32, position: Option<DVec3>) -> bool {
        let position = position.filter(|_| self.is_limited() && self.rule(world, entity) == Visibility::ByDistance);
        position.is_none_or(|position| self.by_position(entity, position).is_some())
    }

    /// Visits every relevant entity, in no set order, and some more than once. `visit` says whether it is in view, and
    /// the parents of those that are come last.
    pub fn survey(&mut self, world: &World, mut visit: impl FnMut(Relevancy) -> bool) {
        let mut carriers = std::mem::take(&mut self.carriers);
        carriers.clear();
        let has_carriers = self.is_limited() && !world.family.is_empty();
        self.survey_unrelated(world, |relevancy| {
            if visit(relevancy) && has_carriers && carriers.need(MAX_DEPTH) {
                carriers.extend(world.family.ancestors(relevancy.entity));
            }
        });
        carriers.iter().for_each(|&entity| _ = visit(Relevancy { entity, may_enter: true, nearness: 1.0 }));
        self.carriers = carriers;
    }

    /// Visits the entities that are relevant for their own sakes.
    pub fn survey_unrelated(&self, world: &World, mut visit: impl FnMut(Relevancy)) {
        if self.is_closed {
            return;
        }
        let Some(octree) = &world.octree else {
            return world.living().filter_map(|entity| self.relevancy(world, entity)).for_each(visit);
        };
        let eyes = self.eyes();
        if !self.is_limited() {
            octree.each(|entity| self.relevancy(world, entity).into_iter().for_each(&mut visit));
        }
        // Mostly the distance alone decides, and the entity itself need not be fetched.
        let is_plain = eyes.spheres().len() == 1 && self.borrowed.is_none() && world.is_distance_enough;
        for sphere in eyes.spheres() {
            octree.search(sphere.centre, sphere.radius * self.leave_factor, |entity, distance_squared| {
                if !is_plain {
                    self.relevancy(world, entity).into_iter().for_each(&mut visit);
                } else if eyes.override_of(entity).visibility.is_none() && !self.has_hidden_parent(world, entity) {
                    visit(Self::by_distance(sphere, entity, distance_squared));
                }
            });
        }
        let owners = [Some(self.client), self.borrowed.as_ref().map(|eyes| eyes.client)];
        let owned = owners.into_iter().filter_map(|owner| world.by_owner.get(&owner?)).flatten();
        let teammates = world.by_team.get(&eyes.team).into_iter().flatten();
        let singled_out = world.everywhere.iter().chain(owned).chain(teammates).chain(&eyes.shown);
        singled_out.filter_map(|&entity| self.relevancy(world, entity)).for_each(visit);
    }
}

//! The lives of an id, told apart. Histories go by the id alone, and a rewound child may ride a parent whose id is another's now.

use super::world::World;
use crate::memory::Grow;
use crate::rewind::transform::Transform;
use crate::schema::Reference;
use std::collections::VecDeque;

/// An entity from its spawn to its despawn.
#[derive(Clone, Copy)]
pub struct Life {
    pub id: u32,
    pub entity_type: usize,
    /// The world's serial and its tick at the spawn.
    pub serial: u64,
    pub born: i64,
    pub state: LifeState,
}

#[derive(Clone, Copy)]
pub enum LifeState {
    /// It has this index in the world.
    Alive(u32),
    /// It despawned at this tick.
    Ended(i64),
}

impl Life {
    pub fn of(world: &World, entity: u32) -> Self {
        let (id, origin) = (world.entities[entity as usize].id, world.births.origin(entity));
        let entity_type = world.type_of(entity).index;
        Self { id, entity_type, serial: origin.serial, born: origin.tick, state: LifeState::Alive(entity) }
    }

    /// The one that has an id now.
    pub fn current(world: &World, id: u32) -> Option<Self> {
        world.index_of(id).map(|entity| Self::of(world, entity))
    }

    pub fn entity(&self) -> Option<u32> {
        if let LifeState::Alive(entity) = self.state { Some(entity) } else { None }
    }

    pub fn reference(&self) -> Reference {
        World::reference_by_serial(self.id, self.serial)
    }

    pub fn has_ended_by(&self, moment: f64) -> bool {
        matches!(self.state, LifeState::Ended(tick) if tick as f64 <= moment)
    }
}

/// The parents that have lately despawned, the oldest first, each with its last place in the world.
#[derive(Default)]
pub struct LateParents(VecDeque<(Life, Transform)>);

impl LateParents {
    /// Call before an entity despawns. That must not fail, so with no memory its children are not found while they rode it.
    pub fn note_despawn(&mut self, world: &World, entity: u32) {
        if world.family.has_carried(entity)
            && let Some(last) = world.transform_of(Some(world.reference(entity)))
            && self.0.grow(1)
        {
            self.0.push_back((Life { state: LifeState::Ended(world.tick), ..Life::of(world, entity) }, last.at_rest()));
        }
    }

    pub fn forget_until(&mut self, tick: i64) {
        while self.0.front().is_some_and(|(life, _)| life.has_ended_by(tick as f64)) {
            self.0.pop_front();
        }
    }

    /// The latest life of an id that `is_meant`, among these and the living.
    pub fn find(&self, world: &World, id: u32, is_meant: impl Fn(&Life) -> bool) -> Option<Life> {
        let ended = self.0.iter().rev().map(|&(life, _)| life).filter(|life| life.id == id);
        Life::current(world, id).into_iter().chain(ended).find(is_meant)
    }

    /// The life that a reference of the server's names.
    pub fn resolve(&self, world: &World, reference: Reference) -> Option<Life> {
        self.find(world, reference.id, |life| life.reference() == reference)
    }

    /// Where a life was when it ended, if it has.
    pub fn last_place(&self, life: &Life) -> Option<Transform> {
        self.0.iter().rev().find(|(late, _)| late.serial == life.serial).map(|&(_, last)| last)
    }
}

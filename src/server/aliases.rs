//! The generations that one client knows entities by. They count only what it may see, so they tell it nothing of the
//! rest, and a reference to anything else is null.

use super::interest::Interest;
use super::world::World;
use crate::memory::Grow;
use crate::schema::Reference;
use rustc_hash::FxHashMap;

#[derive(Default)]
pub struct Aliases {
    last: u16,
    /// For each entity that has a slot, or has been named to the client and may yet get one.
    generations: FxHashMap<u32, u16>,
}

impl Aliases {
    /// Forgets every entity. The count goes on, since the client may still hold references.
    pub fn restarted(&self) -> Self {
        Self { last: self.last, ..Self::default() }
    }

    pub fn get(&self, entity: u32) -> Option<u16> {
        self.generations.get(&entity).copied()
    }

    /// Makes room for one more, within an attempt.
    pub fn reserve(&mut self) -> bool {
        self.generations.need(1)
    }

    /// An entity's generation, which it is given now if it has none.
    pub fn assign(&mut self, entity: u32) -> u16 {
        *self.generations.entry(entity).or_insert_with(|| {
            self.last = self.last.checked_add(1).unwrap_or(1);
            self.last
        })
    }

    /// As `assign`, if the entity would be in the next snapshot's view.
    pub fn assign_if_seen(&mut self, world: &World, interest: &Interest, entity: u32) -> Option<u16> {
        let relevancy = interest.relevancy(world, entity)?;
        if relevancy.may_enter { Some(self.assign(entity)) } else { self.get(entity) }
    }

    pub fn forget(&mut self, entity: u32) {
        if !self.generations.is_empty() {
            self.generations.remove(&entity);
        }
    }

    pub fn for_client(&mut self, world: &World, interest: &Interest, reference: Reference) -> Option<Reference> {
        let generation = self.assign_if_seen(world, interest, world.resolve(reference)?)?;
        Some(Reference { generation: generation.into(), ..reference })
    }

    /// A client cannot name what it may not see.
    pub fn for_server(&self, world: &World, interest: &Interest, reference: Reference) -> Option<Reference> {
        let entity = world.index_of(reference.id)?;
        let is_known = self.get(entity).map(u32::from) == Some(reference.generation);
        (is_known && interest.relevancy(world, entity).is_some()).then(|| world.reference(entity))
    }
}

//! Where the entities that go by distance are, in the octree.

use super::{World, is_placed};
use crate::error::Result;
use crate::memory::Grow;
use crate::schema::Scope;
use crate::server::octree::{Octree, within_root};
use glam::DVec3;

/// A world with no views has no octree until it has this many entities, so that the first view never has more to add.
const MOST_UNPLACED: usize = 1024;

impl World {
    /// Call it before any client is given a view.
    pub fn build_octree(&mut self) -> Result {
        if self.octree.is_none() {
            let mut octree = Octree::new();
            for index in self.living().filter(|&index| is_placed(self.type_of(index))) {
                ensure!(octree.reserve(self.entities.len()), OutOfMemory, "could not allocate room for the positions");
                self.position(index).into_iter().for_each(|position| _ = octree.place(index, position));
            }
            self.octree = Some(octree);
        }
        Ok(())
    }

    /// Makes room to place one more entity, and says whether the system gave it.
    pub(super) fn reserve_place(&mut self) -> bool {
        (self.entities.len() < MOST_UNPLACED || self.build_octree().is_ok())
            && self.octree.as_mut().is_none_or(|octree| octree.reserve(self.entities.len() + 1))
    }

    /// The position that views go by. The octree's is not rounded.
    pub fn place_of(&self, index: u32) -> Option<DVec3> {
        self.octree.as_ref().and_then(|octree| octree.position(index)).or_else(|| self.position(index))
    }

    /// Whether the position that views go by is the one that is sent, but for its range and its rounding.
    pub(super) fn is_placed_at_its_position(&self, index: u32) -> bool {
        let places = self.place_of(index).map(within_root).zip(self.position(index).map(within_root));
        self.type_of(index).position.as_ref().zip(places).is_none_or(|(field, (place, position))| {
            let error = (field.clamp(place.extend(0.0)).truncate() - position).abs().max_element();
            self.family.parent(index).is_some() || error <= field.precision + 1e-6 * position.abs().max_element()
        })
    }

    /// Places the entities of the batch, whose lanes have just been stored from these states.
    pub(super) fn place_batch<'a>(&mut self, type_index: usize, states: impl Iterator<Item = (u32, &'a [u8])>) {
        let entity_type = &self.manifest.types[type_index];
        let (Some(octree), Some(position)) = (&mut self.octree, &entity_type.position) else { return };
        if entity_type.schema.parent().is_some() {
            states.enumerate().for_each(|(row, (_, state))| self.place(self.batch[row], state));
        } else if is_placed(entity_type) {
            for (&index, (_, state)) in self.batch.iter().zip(states) {
                // A move that is too small to be sent can still cross the edge of a view.
                if octree.place(index, position.load(state).truncate()) {
                    self.changes.note(index);
                }
            }
        }
    }

    /// Places an entity whose lanes have just been stored from this state.
    pub(super) fn place(&mut self, index: u32, state: &[u8]) {
        let entity_type = self.type_of(index);
        match &entity_type.position {
            // The state may still be relative to a parent that has despawned, and then only the lanes are in the world.
            Some(position) if entity_type.schema.parent_in(state).is_none() => {
                self.move_to(index, position.load(state).truncate())
            }
            _ => self.place_rider(index),
        }
    }

    /// It does not use the family.
    fn place_rider(&mut self, index: u32) {
        if let Some(position) = self.octree.as_ref().and_then(|_| self.position(index)) {
            self.move_to(index, position);
        }
    }

    fn move_to(&mut self, index: u32, position: DVec3) {
        let is_placed = is_placed(self.type_of(index));
        if self.octree.as_mut().is_some_and(|octree| !is_placed || octree.place(index, position)) {
            self.changes.note(index);
        }
    }

    /// Puts riders where their parents have taken them since the last call.
    pub(super) fn place_riders(&mut self) {
        let Some(octree) = &mut self.octree else { return };
        octree.gather_strays();
        let (family, mut carriers) = (std::mem::take(&mut self.family), std::mem::take(&mut self.carriers));
        let changed = self.changes.since(self.riders_placed, family.len()).filter(|_| carriers.grow(family.len()));
        if changed.map(|changed| carriers.extend(changed)).is_none() {
            for rider in family.riders() {
                // One that is not in the octree would be noted though it had not moved, and cost its views a whole survey.
                // A change of an ancestor's parent leaves no stamp, but has noted all below it already.
                let has_changed = |above| self.activity(above, Scope::Owner).changed_tick == self.tick;
                if is_placed(self.type_of(rider)) || family.ancestors(rider).any(has_changed) {
                    self.place_rider(rider);
                }
            }
        }
        carriers.sort_unstable();
        carriers.dedup();
        carriers.drain(..).for_each(|carrier| family.each_descendant(carrier, &mut |rider| self.place_rider(rider)));
        (self.family, self.carriers, self.riders_placed) = (family, carriers, self.changes.end());
    }
}

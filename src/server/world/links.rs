//! The references between the world's entities, and the poses that are relative to a parent.

use super::World;
use crate::error::{Error, Result};
use crate::manifest::EntityType;
use crate::rewind::transform::{MAX_DEPTH, Transform};
use crate::schema::{Reference, Scope};
use crate::server::family::Tangle;
use crate::snapshot::Group;
use glam::DVec3;

impl World {
    pub fn reference(&self, index: u32) -> Reference {
        Self::reference_by_serial(self.entities[index as usize].id, self.births.origin(index).serial)
    }

    pub fn reference_by_serial(id: u32, serial: u64) -> Reference {
        // Neither null nor dangling.
        Reference { id, generation: (serial % u64::from(u32::MAX - 1) + 1) as u32 }
    }

    pub fn resolve(&self, reference: Reference) -> Option<u32> {
        self.index_of(reference.id).filter(|&index| self.reference(index) == reference)
    }

    /// Where a parent is in the world, if it and its own parents exist.
    pub fn transform_of(&self, parent: Option<Reference>) -> Option<Transform> {
        Transform::of_parent(parent, |reference| {
            let index = self.resolve(reference)?;
            let (entity_type, lanes) = (self.type_of(index), self.lanes_from(&self.entities[index as usize]));
            Some((
                entity_type.transform_in_lanes(lanes),
                entity_type.schema.quantiser().parent_in(lanes.as_flattened()),
            ))
        })
    }

    /// Where some lanes of an entity's put it in the world. It is `None` if they have no position, or a parent that has gone.
    pub fn position_of(&self, index: u32, lanes: &[Group]) -> Option<DVec3> {
        let (entity_type, local) = (self.type_of(index), self.type_of(index).position_in(lanes)?);
        let Some(parent) = entity_type.schema.quantiser().parent_in(lanes.as_flattened()) else { return Some(local) };
        self.transform_of(Some(parent)).map(|carrier| carrier.position + carrier.rotation * local)
    }

    /// Where a parent of an entity's is, or was when it despawned under that entity.
    pub fn carrier(&self, child: u32, parent: Option<Reference>) -> Result<Transform> {
        let Some(reference) = parent else { return Ok(Transform::IDENTITY) };
        match self.transform_of(parent).or_else(|| self.family.lost_parent(child, reference)) {
            Some(carrier) => Ok(carrier),
            None => self.find_parent(self.type_of(child), reference).map(|_| Transform::IDENTITY),
        }
    }

    /// Finds an entity that can carry one of this type.
    fn find_parent(&self, child: &EntityType, parent: Reference) -> Result<u32> {
        let Some(index) = self.resolve(parent) else {
            bail!(NotFound, "its parent, which had the id {}, has despawned or never was", parent.id);
        };
        let (carrier, id) = (self.type_of(index), parent.id);
        let within = |error: Error| error.within(format_args!("its parent, entity {id}"));
        carrier.check_has_pose("a parent needs a position field").map_err(within)?;
        let is_public = carrier.position.iter().chain(&carrier.rotation).all(|field| field.scope == Scope::Everyone);
        ensure!(
            is_public,
            InvalidArgument,
            "its parent, entity {id}, is a '{}', which has no position and rotation that everyone receives",
            carrier.name()
        );
        ensure!(
            carrier.keep_history || !child.keep_history,
            InvalidArgument,
            "a '{}' is rewound for shots, so its parent must be too: give '{}' shapes, or set its keep_history",
            child.name(),
            carrier.name()
        );
        Ok(index)
    }

    /// The parent in the state that an entity is to spawn with.
    pub(super) fn first_parent(&self, entity_type: &EntityType, state: &[u8]) -> Result<Option<u32>> {
        let parent =
            entity_type.schema.parent_in(state).map(|parent| self.find_parent(entity_type, parent)).transpose()?;
        let depth = parent.map_or(0, |parent| 1 + self.family.ancestors(parent).count());
        ensure!(depth <= MAX_DEPTH, Limit, "it would have more than {MAX_DEPTH} parents above it");
        Ok(parent)
    }

    /// Moves a state into the world if it is still relative to a parent that has despawned, and says whether it was.
    pub fn forget_lost_parent(&self, index: u32, state: &mut [u8]) -> bool {
        let entity_type = self.type_of(index);
        let last = entity_type.schema.parent_in(state).and_then(|parent| self.family.lost_parent(index, parent));
        last.inspect(|&last| entity_type.reparent(state, None, [last, Transform::IDENTITY])).is_some()
    }

    /// Checks the parents in a batch that has been staged, all together, since two entities may swap places.
    pub(super) fn stage_parents<'a>(
        &mut self,
        type_index: usize,
        states: impl ExactSizeIterator<Item = (u32, &'a [u8])> + Clone,
    ) -> Result {
        let (entity_type, groups) =
            (&self.manifest.types[type_index], self.manifest.format.layout(type_index, Scope::Owner).groups());
        self.family.begin_batch();
        for (row, (id, state)) in states.clone().enumerate() {
            let (index, mut parent) = (self.batch[row], entity_type.schema.parent_in(state));
            if let Some(last) = parent.and_then(|parent| self.family.lost_parent(index, parent)) {
                let moved = &mut self.room[..state.len()];
                moved.copy_from_slice(state);
                entity_type.reparent(moved, None, [last, Transform::IDENTITY]);
                let lanes = self.batch_groups[row * groups..][..groups].as_flattened_mut();
                entity_type.schema.check_and_quantise(std::iter::once((id, &*moved)), lanes, lanes.len())?;
                parent = None;
            }
            let parent = parent.map(|parent| self.find_parent(entity_type, parent)).transpose();
            let parent = parent.map_err(|error| error.within(format_args!("entity {id}")))?;
            ensure!(self.family.stage(index, parent), OutOfMemory, "could not allocate room for entity {id}'s parent");
        }
        for (&index, (id, _)) in self.batch.iter().zip(states) {
            match self.family.tangle(index) {
                Some(Tangle::Cycle) => bail!(InvalidArgument, "entity {id} would be among its own parents, in a cycle"),
                Some(Tangle::TooDeep) => {
                    bail!(Limit, "entity {id} would be in a chain of more than {MAX_DEPTH} parents")
                }
                None => {}
            }
        }
        Ok(())
    }

    /// As `store`. The references go first, so that it finds no change in them.
    pub(super) fn store_with_references<'a>(
        &mut self,
        type_index: usize,
        states: impl ExactSizeIterator<Item = (u32, &'a [u8])> + Clone,
        mut changed: impl FnMut(u32),
    ) {
        let (manifest, batch) = (self.manifest.clone(), std::mem::take(&mut self.batch));
        let layout = manifest.format.layout(type_index, Scope::Owner);
        let quantiser = layout.schema().quantiser();
        for (row, &index) in batch[..states.len()].iter().enumerate() {
            let new = self.batch_groups[row * layout.groups()..].as_flattened();
            let old = self.groups[self.entities[index as usize].first_group as usize..].as_flattened_mut();
            if !quantiser.references_differ(old, new, Scope::Owner) {
                continue;
            }
            let (old_parent, parent) = (quantiser.parent_in(old), quantiser.parent_in(new));
            for &first in quantiser.reference_lanes(Scope::Owner) {
                old[first..][..Reference::LANES].copy_from_slice(&new[first..][..Reference::LANES]);
            }
            if parent != old_parent {
                self.set_parent(index, parent.and_then(|parent| self.resolve(parent)));
            }
            self.changes.note(index);
            changed(index);
        }
        self.batch = batch;
        self.store(type_index, states, changed);
    }

    pub(super) fn set_parent(&mut self, child: u32, parent: Option<u32>) {
        // The child may have been all that kept its former parent in a view.
        self.family.parent(child).into_iter().for_each(|former| self.changes.note(former));
        self.family.set_parent(child, parent);
        self.note_membership(child);
    }

    /// Takes a child off a parent that is about to despawn. `room` fits any state.
    pub fn release(&mut self, child: u32, room: &mut [u8], mut changed: impl FnMut(u32)) {
        let (manifest, id) = (self.manifest.clone(), self.entities[child as usize].id);
        let entity_type = &manifest.types[self.type_of(child).index];
        self.state_in(child, room);
        let state = &mut room[..entity_type.schema.size()];
        let parent = entity_type.schema.parent_in(state).expect("a child's state has its parent");
        let last = self.transform_of(Some(parent)).expect("a parent outlives its place in the family");
        self.family.note_loss(child, parent, last);
        self.forget_lost_parent(child, state);
        if entity_type.schema.check("state", state).is_err() {
            // Its fields cannot hold its place in the world.
            entity_type.set_transform(state, Transform::IDENTITY);
        }
        let stored = self.set_states(entity_type.index, std::iter::once((id, &*state)), &mut changed);
        stored.expect("the batch has room for one, and a state with no parent is in no tangle");
    }
}

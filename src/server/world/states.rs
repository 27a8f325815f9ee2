//! Setting the states of a batch of entities: all are checked and quantised first, so that a bad one changes nothing.

use super::{World, WorldEntity};
use crate::error::{Result, try_reserve};
use crate::schema::{Scope, changed_lanes};
use crate::snapshot::{GROUP_LANES, Group, Layout};
use wide::bytemuck::{cast_slice, cast_slice_mut};

/// The room that one entity takes. A wide state is kept after its lanes as the game last gave it, so that only what the
/// game then changes need be checked and quantised.
pub(super) fn groups_to_store(layout: &Layout) -> usize {
    let last_state_bytes = if layout.schema().is_wide() { layout.schema().size() } else { 0 };
    layout.groups() + last_state_bytes.div_ceil(size_of::<Group>())
}

impl World {
    /// Sets the states of entities of one type, or of none if any is bad. Calls `changed` with each entity that is
    /// now sent differently.
    pub fn set_states<'a>(
        &mut self,
        type_index: usize,
        states: impl ExactSizeIterator<Item = (u32, &'a [u8])> + Clone,
        changed: impl FnMut(u32),
    ) -> Result {
        self.check_states(type_index, states.clone())?;
        if self.manifest.types[type_index].schema.has_references() {
            self.store_with_references(type_index, states, changed);
        } else {
            self.store(type_index, states, changed);
        }
        Ok(())
    }

    /// Stages a batch and changes no entity. If this passes, `set_states` cannot fail for it.
    #[inline]
    pub fn check_states<'a>(
        &mut self,
        type_index: usize,
        states: impl ExactSizeIterator<Item = (u32, &'a [u8])> + Clone,
    ) -> Result {
        self.manifest.entity_type(type_index)?;
        if self.batch_type != type_index {
            std::mem::swap(&mut self.batch, &mut self.last_batches[self.batch_type]);
            std::mem::swap(&mut self.batch, &mut self.last_batches[type_index]);
            self.batch_type = type_index;
        }
        let groups = self.manifest.format.layout(type_index, Scope::Owner).groups();
        let (more, more_groups) = (
            states.len().saturating_sub(self.batch.len()),
            (states.len() * groups).saturating_sub(self.batch_groups.len()),
        );
        try_reserve(&mut self.batch, more)?;
        try_reserve(&mut self.batch_groups, more_groups)?;
        self.batch.resize(self.batch.len() + more, 0);
        self.batch_groups.resize(self.batch_groups.len() + more_groups, Group::default());
        self.stage(type_index, states.clone())?;
        if self.manifest.types[type_index].schema.parent().is_some() {
            self.stage_parents(type_index, states)?;
        }
        Ok(())
    }

    /// Looks up, checks and quantises a batch, which changes no entity.
    #[inline(never)]
    fn stage<'a>(&mut self, type_index: usize, states: impl Iterator<Item = (u32, &'a [u8])>) -> Result {
        let layout = self.manifest.format.layout(type_index, Scope::Owner);
        let (schema, groups, entities) = (&**layout.schema(), layout.groups(), &self.entities[..]);
        let rows = self.batch.iter_mut().zip(self.batch_groups.chunks_exact_mut(groups));
        for ((id, state), (index, lanes)) in states.zip(rows) {
            let is_it = |entity: &&WorldEntity| entity.id == id && entity.is_alive && usize::from(entity.entity_type) == type_index;
            // A game usually sets a type's entities in the same order as last time, which spares looking them up.
            let entity = entities.get(*index as usize).filter(is_it).or_else(|| {
                *index = *self.by_id.get(&id)?;
                entities.get(*index as usize).filter(is_it)
            });
            let Some(entity) = entity else { return self.refuse(id, type_index) };
            if entity.has_last_state {
                let (old, last) = self.groups[entity.first_group as usize..].split_at(groups);
                lanes.copy_from_slice(old);
                schema.check_and_quantise_changes(id, cast_slice(last), state, lanes.as_flattened_mut())?;
            } else {
                // The last group's spare lanes are compared too.
                lanes[groups - 1] = Group::default();
                schema.check_and_quantise(id, state, lanes.as_flattened_mut())?;
            }
        }
        Ok(())
    }

    #[cold]
    fn refuse(&self, id: u32, type_index: usize) -> Result {
        let (actual, wanted) = (self.type_of(self.find(id)?).name(), self.manifest.types[type_index].name());
        bail!(InvalidArgument, "entity {id} is a '{actual}', not a '{wanted}'")
    }

    /// Replaces the lanes of the batch that has been staged, and notes which entities changed.
    pub(super) fn store<'a>(
        &mut self,
        type_index: usize,
        states: impl ExactSizeIterator<Item = (u32, &'a [u8])> + Clone,
        mut changed: impl FnMut(u32),
    ) {
        let (rest_ticks, tick) = (self.manifest.rest_ticks, self.tick);
        let format = &self.manifest.format;
        let [public, shared] = [Scope::Everyone, Scope::Team].map(|audience| format.layout(type_index, audience).lane_count());
        let (groups, batch) = (format.layout(type_index, Scope::Owner).groups(), &self.batch[..states.len()]);
        let (entities, stored) = (&mut self.entities[..], &mut self.groups[..]);
        let [everyone, team, owner] = self.activities.each_mut().map(|activities| &mut activities[..entities.len()]);
        let mut rows = &self.batch_groups[..];
        for &index in batch {
            let (entity, new);
            (entity, (new, rows)) = (&mut entities[index as usize], rows.split_at(groups));
            let old = &mut stored[entity.first_group as usize..entity.first_group as usize + groups];
            let Some(first_change) = replace(old, new) else { continue };
            owner[index as usize].note_change(rest_ticks, tick, &mut entity.woke_ticks[2]);
            // Nobody is the team's audience for a type with no fields for it.
            if shared > public && first_change < shared {
                team[index as usize].note_change(rest_ticks, tick, &mut entity.woke_ticks[1]);
            }
            if first_change < public {
                everyone[index as usize].note_change(rest_ticks, tick, &mut entity.woke_ticks[0]);
            }
            self.changes.note(index);
            changed(index);
        }
        if self.manifest.types[type_index].schema.is_wide() {
            self.keep_last_states(type_index, states.clone());
        }
        self.place_batch(type_index, states);
    }

    fn keep_last_states<'a>(&mut self, type_index: usize, states: impl Iterator<Item = (u32, &'a [u8])>) {
        let layout = self.manifest.format.layout(type_index, Scope::Owner);
        let (schema, has_parent) = (layout.schema(), layout.schema().parent().is_some());
        for (&index, (_, state)) in self.batch.iter().zip(states) {
            let entity = &mut self.entities[index as usize];
            let (lanes, last) = self.groups[entity.first_group as usize..].split_at_mut(layout.groups());
            cast_slice_mut(last)[..state.len()].copy_from_slice(state);
            // A state whose parent has gone was moved into the world before it was quantised.
            entity.has_last_state = !has_parent || schema.parent_in(state) == schema.quantiser().parent_in(lanes.as_flattened());
        }
    }
}

/// Copies lanes, and gives the first that changed.
#[inline(always)]
fn replace(old: &mut [Group], new: &[Group]) -> Option<usize> {
    let mut pairs = old.iter_mut().zip(new).enumerate();
    let first_change = pairs.find_map(|(group, (old, new))| {
        let changed = changed_lanes(&std::mem::replace(old, *new), new);
        (changed != 0).then(|| group * GROUP_LANES + changed.trailing_zeros() as usize)
    });
    pairs.for_each(|(_, (old, new))| *old = *new);
    first_change
}

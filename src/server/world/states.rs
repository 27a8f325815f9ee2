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
            // The spare lanes of each state's last group are compared too, and must be zeros.
            self.batch_groups.clear();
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
    fn stage<'a>(
        &mut self,
        type_index: usize,
        states: impl ExactSizeIterator<Item = (u32, &'a [u8])> + Clone,
    ) -> Result {
        self.look_up(type_index, states.clone().map(|(id, _)| id))?;
        let layout = self.manifest.format.layout(type_index, Scope::Owner);
        let (schema, groups) = (&**layout.schema(), layout.groups());
        if !schema.is_wide() {
            return schema.check_and_quantise(states, self.batch_groups.as_flattened_mut(), groups * GROUP_LANES);
        }
        for ((id, state), (&index, lanes)) in
            states.zip(self.batch.iter().zip(self.batch_groups.chunks_exact_mut(groups)))
        {
            let entity = &self.entities[index as usize];
            let (old, last) = self.groups[entity.first_group as usize..].split_at(groups);
            lanes.copy_from_slice(old);
            if entity.has_last_state {
                schema.check_and_quantise_changes(id, cast_slice(last), state, lanes.as_flattened_mut())?;
            } else {
                schema.check_and_quantise(
                    std::iter::once((id, state)),
                    lanes.as_flattened_mut(),
                    groups * GROUP_LANES,
                )?;
            }
        }
        Ok(())
    }

    #[inline(always)]
    fn look_up(&mut self, type_index: usize, ids: impl Iterator<Item = u32>) -> Result {
        let entities = &self.entities[..];
        for (index, id) in self.batch.iter_mut().zip(ids) {
            let is_it = |entity: &WorldEntity| {
                entity.id == id && entity.is_alive && usize::from(entity.entity_type) == type_index
            };
            // A game usually sets a type's entities in the same order as last time, which spares the search.
            if !entities.get(*index as usize).is_some_and(is_it) {
                match self.by_id.get(&id).filter(|&&found| is_it(&entities[found as usize])) {
                    Some(&found) => *index = found,
                    None => return self.refuse(id, type_index),
                }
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
        changed: impl FnMut(u32),
    ) {
        match self.manifest.format.layout(type_index, Scope::Owner).groups() {
            1 => self.store_lanes(type_index, states.len(), 1, changed),
            groups => self.store_lanes(type_index, states.len(), groups, changed),
        }
        if self.manifest.types[type_index].schema.is_wide() {
            self.keep_last_states(type_index, states.clone());
        }
        self.place_batch(type_index, states);
    }

    /// It is inlined, so that a state of one group has no loop.
    #[inline(always)]
    fn store_lanes(&mut self, type_index: usize, count: usize, groups: usize, mut changed: impl FnMut(u32)) {
        let (rest_ticks, tick) = (self.manifest.rest_ticks, self.tick);
        let format = &self.manifest.format;
        let [public, shared] =
            [Scope::Everyone, Scope::Team].map(|audience| format.layout(type_index, audience).lane_count());
        let (entities, stored) = (&mut self.entities[..], &mut self.groups[..]);
        let [everyone, team, owner] = self.activities.each_mut().map(|activities| &mut activities[..entities.len()]);
        for (&index, new) in self.batch[..count].iter().zip(self.batch_groups.chunks_exact(groups)) {
            let entity = &mut entities[index as usize];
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
    }

    fn keep_last_states<'a>(&mut self, type_index: usize, states: impl Iterator<Item = (u32, &'a [u8])>) {
        let layout = self.manifest.format.layout(type_index, Scope::Owner);
        let (schema, has_parent) = (layout.schema(), layout.schema().parent().is_some());
        for (&index, (_, state)) in self.batch.iter().zip(states) {
            let entity = &mut self.entities[index as usize];
            let (lanes, last) = self.groups[entity.first_group as usize..].split_at_mut(layout.groups());
            cast_slice_mut(last)[..state.len()].copy_from_slice(state);
            // A state whose parent has gone was moved into the world before it was quantised.
            entity.has_last_state =
                !has_parent || schema.parent_in(state) == schema.quantiser().parent_in(lanes.as_flattened());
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

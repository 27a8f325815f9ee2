//! Setting the states of a batch of entities: all are checked and quantised first, so that a bad one changes nothing.

use super::World;
use crate::error::{Result, try_reserve};
use crate::schema::Scope;
use crate::snapshot::{GROUP_LANES, Group};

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
    fn stage<'a>(&mut self, type_index: usize, states: impl Iterator<Item = (u32, &'a [u8])> + Clone) -> Result {
        let layout = self.manifest.format.layout(type_index, Scope::Owner);
        let groups = layout.groups();
        for (i, (id, _)) in states.clone().enumerate() {
            let is_of_type = |&index: &u32| usize::from(self.entities[index as usize].entity_type) == type_index;
            let Some(index) = self.index_of(id).filter(is_of_type) else { return self.refuse(id, type_index) };
            // The last group's spare lanes are compared too.
            (self.batch[i], self.batch_groups[(i + 1) * groups - 1]) = (index, Group::default());
        }
        layout.schema().check_and_quantise(states, self.batch_groups.as_flattened_mut(), groups * GROUP_LANES)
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
        states: impl ExactSizeIterator<Item = (u32, &'a [u8])>,
        mut changed: impl FnMut(u32),
    ) {
        let (rest_ticks, tick) = (self.manifest.rest_ticks, self.tick);
        let format = &self.manifest.format;
        let [public, shared, all] = Scope::AUDIENCES.map(|audience| format.layout(type_index, audience).lane_count());
        let (groups, batch) = (format.layout(type_index, Scope::Owner).groups(), &self.batch[..states.len()]);
        let (entities, stored) = (&mut self.entities[..], &mut self.groups[..]);
        let [everyone, team, owner] = self.activities.each_mut().map(|activities| &mut activities[..entities.len()]);
        for (&index, new) in batch.iter().zip(self.batch_groups.chunks_exact(groups)) {
            let entity = &mut entities[index as usize];
            let old = &mut stored[entity.first_group as usize..][..groups];
            if old.iter().eq(new) {
                continue;
            }
            owner[index as usize].note_change(rest_ticks, tick, &mut entity.woke_ticks[2]);
            let differs = |lanes: usize| lanes == all || old.as_flattened()[..lanes] != new.as_flattened()[..lanes];
            // Nobody is the team's audience for a type with no fields for it.
            if shared > public && differs(shared) {
                team[index as usize].note_change(rest_ticks, tick, &mut entity.woke_ticks[1]);
            }
            if differs(public) {
                everyone[index as usize].note_change(rest_ticks, tick, &mut entity.woke_ticks[0]);
            }
            old.iter_mut().zip(new).for_each(|(old, new)| *old = *new);
            self.changes.note(index);
            changed(index);
        }
        self.place_batch(type_index, states);
    }
}

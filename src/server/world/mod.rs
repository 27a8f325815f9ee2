//! The server's entities, as the quantised states that clients will get. `states` sets those, `links` has their
//! references and parents, and `places` their positions.

mod links;
mod places;
mod states;

use super::births::Births;
use super::family::Family;
use super::journal::Journal;
use super::octree::Octree;
use super::outlooks::Outlooks;
use crate::error::{Result, try_reserve};
use crate::manifest::{EntityType, Manifest, NO_TEAM, Visibility};
use crate::memory::{Grow, has_headroom};
use crate::schema::Scope;
use crate::snapshot::Group;
use crate::snapshot::NO_CLIENT;
use crate::snapshot::verdict::FIRST_PROVISIONAL_ID;
use crate::time::game_clock::GameClock;
use crate::wire::FIRST_SEQUENCE;
use glam::DVec3;
use rustc_hash::{FxHashMap, FxHashSet};
use std::sync::Arc;

const SPARE_OWNERS: usize = 64;
const LEAST_SHRUNK_SET: usize = 4096;
/// A first state is kept for this long, which covers the wait for any client's next snapshot.
const FIRST_STATE_S: f64 = 2.5;

/// When an entity last changed, for one audience. Each has its own, so that others cannot even tell when a
/// secret field changes. A reference does not count, since each client has its own version of that.
/// It is all that a snapshot needs of most entities, so it is kept small and apart from them.
#[derive(Clone, Copy)]
pub struct Activity {
    pub revision: u32,
    /// Rises whenever any client's view of anything but its state may have changed.
    pub identity_revision: u32,
    pub changed_tick: i64,
}

#[derive(Clone)]
pub struct WorldEntity {
    pub id: u32,
    pub owner: u32,
    pub team: u32,
    pub entity_type: u16,
    pub teleports: u8,
    pub is_alive: bool,
    /// The state that its lanes were made from is stored after them.
    has_last_state: bool,
    /// Where its lanes start.
    pub first_group: u32,
    pub teleport_tick: i64,
    /// The last tick of its latest rest, for each audience.
    woke_ticks: [i64; 3],
}

pub struct World {
    pub manifest: Arc<Manifest>,
    max_entities: usize,
    pub entities: Vec<WorldEntity>,
    /// Each audience has an entry for every entity.
    activities: [Vec<Activity>; 3],
    /// The lanes of every entity, end to end.
    groups: Vec<Group>,
    /// For each type, the dead entities whose lanes can be used again.
    dead: Vec<Vec<u32>>,
    /// For each type, its entities alive or dead. Its list of the dead has room for all, so a despawn needs no memory.
    counts: Vec<usize>,
    by_id: FxHashMap<u32, u32>,
    /// The entities that are in view at any distance.
    pub everywhere: FxHashSet<u32>,
    pub by_owner: FxHashMap<u32, FxHashSet<u32>>,
    /// Only of the types that a team sees at any distance.
    pub by_team: FxHashMap<u32, FxHashSet<u32>>,
    /// Built once a client has a limited view, or the world is large.
    pub octree: Option<Octree>,
    /// Whether a client can see every entity in the octree that is near enough, whatever its team.
    pub is_distance_enough: bool,
    pub births: Births,
    pub family: Family,
    pub outlooks: Outlooks,
    /// The tick that changes are stamped with.
    pub tick: i64,
    pub clock: GameClock,
    /// The entities that have changed in any way, and those whose change may matter to a view with no radius.
    pub changes: Journal,
    pub memberships: Journal,
    /// The end of `changes` when riders were last moved with their parents.
    riders_placed: u64,
    /// Working room: the entities of a batch, their new lanes, a state of any type, and entities whose riders may have moved.
    batch: Vec<u32>,
    batch_groups: Vec<Group>,
    room: Vec<u8>,
    /// The type of that batch, and the last batch of each other type.
    batch_type: usize,
    last_batches: Vec<Vec<u32>>,
    carriers: Vec<u32>,
}

/// Whether a type's entities are in the octree.
fn is_placed(entity_type: &EntityType) -> bool {
    let rules = (entity_type.visibility, entity_type.team_visibility);
    entity_type.position.is_some()
        && matches!(rules, (Visibility::ByDistance, _) | (Visibility::Never, Some(Visibility::ByDistance)))
}

fn is_hidden_by_team(entity_type: &EntityType) -> bool {
    entity_type.visibility == Visibility::Never || entity_type.team_visibility == Some(Visibility::Never)
}

fn is_listed_by_team(entity_type: &EntityType) -> bool {
    match entity_type.team_visibility {
        Some(Visibility::ByDistance) => !is_placed(entity_type),
        rule => rule == Some(Visibility::Always),
    }
}

/// Removes an entity from a set. To walk a set takes as long as its room, so one that has emptied gives that up.
fn unlist(entities: &mut FxHashSet<u32>, entity: u32) -> bool {
    let was_listed = entities.remove(&entity);
    let mut smaller = FxHashSet::default();
    if entities.capacity() > LEAST_SHRUNK_SET.max(16 * entities.len()) && smaller.grow(2 * entities.len()) {
        smaller.extend(entities.iter());
        *entities = smaller;
    }
    was_listed
}

impl Activity {
    #[inline]
    pub fn is_resting(&self, manifest: &Manifest, tick: i64) -> bool {
        tick - self.changed_tick >= manifest.rest_ticks
    }

    #[inline]
    fn note_change(&mut self, rest_ticks: i64, tick: i64, woke_tick: &mut i64) {
        if tick - self.changed_tick > rest_ticks {
            *woke_tick = tick - 1;
        }
        (self.revision, self.changed_tick) = (self.revision.wrapping_add(1), tick);
    }
}

impl WorldEntity {
    pub fn woke_tick(&self, audience: Scope) -> i64 {
        self.woke_ticks[audience as usize]
    }
}

impl World {
    pub fn new(manifest: Arc<Manifest>, max_entities: usize, tick: i64) -> Self {
        Self {
            max_entities,
            entities: Vec::new(),
            activities: Default::default(),
            groups: Vec::new(),
            dead: vec![Vec::new(); manifest.types.len()],
            counts: vec![0; manifest.types.len()],
            by_id: FxHashMap::default(),
            everywhere: FxHashSet::default(),
            by_owner: FxHashMap::default(),
            by_team: FxHashMap::default(),
            octree: None,
            is_distance_enough: manifest.types.iter().all(|each| !is_placed(each) || !is_hidden_by_team(each)),
            births: Births::default(),
            family: Family::default(),
            outlooks: Outlooks::new(&manifest, tick),
            tick,
            clock: GameClock::default(),
            changes: Journal::new(),
            memberships: Journal::new(),
            riders_placed: 0,
            batch: vec![0],
            batch_type: 0,
            last_batches: vec![vec![0]; manifest.types.len()],
            batch_groups: manifest.format.room_for_lanes(),
            room: manifest.room_for_state(),
            carriers: Vec::new(),
            manifest,
        }
    }

    pub fn len(&self) -> usize {
        self.by_id.len()
    }

    pub fn living(&self) -> impl Iterator<Item = u32> {
        (0..).zip(&self.entities).filter(|(_, entity)| entity.is_alive).map(|(index, _)| index)
    }

    /// How many entities a full survey with no radius walks through, besides those that are listed for its client.
    pub fn unlimited_candidates(&self) -> usize {
        self.octree.as_ref().map_or(self.entities.len(), Octree::len)
    }

    #[inline]
    pub fn index_of(&self, id: u32) -> Option<u32> {
        self.by_id.get(&id).copied()
    }

    #[inline]
    pub fn find(&self, id: u32) -> Result<u32> {
        match self.index_of(id) {
            Some(index) => Ok(index),
            None => bail!(NotFound, "there is no entity {id}"),
        }
    }

    #[inline]
    pub fn type_of(&self, index: u32) -> &EntityType {
        &self.manifest.types[usize::from(self.entities[index as usize].entity_type)]
    }

    #[inline]
    pub fn activity(&self, index: u32, audience: Scope) -> &Activity {
        &self.activities[audience as usize][index as usize]
    }

    /// An entity's lanes, and whatever follows them.
    #[inline]
    pub fn lanes_from(&self, entity: &WorldEntity) -> &[Group] {
        self.groups_from(entity.first_group)
    }

    #[inline]
    pub fn groups_from(&self, first_group: u32) -> &[Group] {
        &self.groups[first_group as usize..]
    }

    /// Writes the fields that are sent.
    pub fn read_state(&self, index: u32, state: &mut [u8]) {
        let lanes = self.lanes_from(&self.entities[index as usize]);
        self.type_of(index).schema.quantiser().dequantise(lanes.as_flattened(), Scope::Owner, state);
    }

    /// A whole state in `room`, which fits any, with neutral local fields.
    pub fn state_in<'a>(&self, index: u32, room: &'a mut [u8]) -> &'a [u8] {
        let schema = &self.type_of(index).schema;
        let state = &mut room[..schema.size()];
        state.copy_from_slice(schema.neutral());
        self.read_state(index, state);
        state
    }

    /// In the world, whatever its parent.
    pub fn position(&self, index: u32) -> Option<DVec3> {
        self.position_of(index, self.lanes_from(&self.entities[index as usize]))
    }

    pub fn spawn(&mut self, id: u32, type_index: usize, owner: u32, state: &[u8]) -> Result<u32> {
        let entity_type = self.manifest.entity_type(type_index)?;
        entity_type.schema.check("state", state)?;
        ensure!(!self.by_id.contains_key(&id), AlreadyExists, "entity {id} exists");
        ensure!(
            id < FIRST_PROVISIONAL_ID || !self.manifest.predicts_spawns,
            InvalidArgument,
            "id is {id:#x}, and with predict_spawns the ids from {FIRST_PROVISIONAL_ID:#x} up are the clients' own"
        );
        let parent =
            self.first_parent(entity_type, state).map_err(|error| error.within(format_args!("entity {id}")))?;
        ensure!(self.len() < self.max_entities, Limit, "{} entities exist, which is max_entities", self.len());
        let count = states::groups_to_store(self.manifest.format.layout(type_index, Scope::Owner));
        try_reserve(&mut self.entities, 1)?;
        self.activities.iter_mut().try_for_each(|activities| try_reserve(activities, 1))?;
        try_reserve(&mut self.groups, count)?;
        let (is_everywhere, entities) = (entity_type.visibility == Visibility::Always, self.entities.len() + 1);
        let has_room = self.by_id.grow(1)
            && self.births.reserve()
            && self.everywhere.grow(is_everywhere.into())
            && self.dead[type_index].grow_to(self.counts[type_index] + 1)
            && (parent.is_none() || self.family.reserve(1))
            && self.reserve_owned(owner)
            && self.changes.reserve(entities)
            && self.memberships.reserve(entities)
            && self.reserve_place();
        ensure!(has_room, OutOfMemory, "could not allocate room for entity {id}");
        ensure!(self.groups.len() < 1 << 28, Limit, "the states have reached 8 GiB");

        let mut entity = WorldEntity {
            id,
            owner: NO_CLIENT,
            team: NO_TEAM,
            entity_type: type_index as u16,
            teleports: 0,
            is_alive: true,
            has_last_state: false,
            first_group: self.groups.len() as u32,
            teleport_tick: self.tick,
            woke_ticks: [self.tick; 3],
        };
        let index = self.dead[type_index].pop().unwrap_or(self.entities.len() as u32);
        match self.entities.get_mut(index as usize) {
            Some(dead) => {
                entity.first_group = dead.first_group;
                *dead = entity.clone();
            }
            None => {
                self.groups.resize(self.groups.len() + count, Group::default());
                self.entities.push(entity.clone());
                self.counts[type_index] += 1;
            }
        }
        let revision = FIRST_SEQUENCE as u32;
        let activity = Activity { revision, identity_revision: revision, changed_tick: self.tick };
        for activities in &mut self.activities {
            activities.resize(self.entities.len(), activity);
            activities[index as usize] = activity;
        }
        self.manifest.types[type_index].schema.quantiser().quantise(
            state,
            Scope::Owner,
            self.groups[entity.first_group as usize..].as_flattened_mut(),
        );
        self.by_id.insert(id, index);
        self.births.note_spawn(index, self.tick);
        self.everywhere.extend(is_everywhere.then_some(index));
        self.family.set_parent(index, parent);
        self.place(index, state);
        self.set_owner(index, owner);
        Ok(index)
    }

    pub fn despawn(&mut self, index: u32) {
        self.set_owner(index, NO_CLIENT);
        self.set_team(index, NO_TEAM);
        self.set_parent(index, None);
        self.family.forget(index);
        let entity = &mut self.entities[index as usize];
        (entity.is_alive, self.births.serial) = (false, self.births.serial + 1);
        self.by_id.remove(&entity.id);
        unlist(&mut self.everywhere, index);
        self.octree.iter_mut().for_each(|octree| octree.remove(index));
        self.dead[usize::from(entity.entity_type)].push(index);
    }

    /// Ends the tick that changes are stamped with. The states of the entities that it spawned are kept if `has_clients`.
    pub fn end_tick(&mut self, has_clients: bool) {
        self.place_riders();
        self.births.end_tick(self.tick, self.tick - self.manifest.ticks(FIRST_STATE_S), |index| {
            let entity = Some(&self.entities[index as usize]).filter(|entity| entity.is_alive && has_clients)?;
            let groups = self.manifest.format.layout(entity.entity_type.into(), Scope::Owner).groups();
            Some((
                &self.groups[entity.first_group as usize..][..groups],
                self.activities[0][index as usize].identity_revision,
            ))
        });
        self.tick += 1;
    }

    pub fn set_owner(&mut self, index: u32, owner: u32) {
        let before = std::mem::replace(&mut self.entities[index as usize].owner, owner);
        if let Some(owned) = self.by_owner.get_mut(&before) {
            unlist(owned, index);
        }
        if owner != NO_CLIENT {
            self.by_owner.entry(owner).or_default().insert(index);
        }
        self.touch_identity(index);
    }

    pub fn set_team(&mut self, index: u32, team: u32) {
        let before = std::mem::replace(&mut self.entities[index as usize].team, team);
        if before == team {
            return;
        }
        if self.by_team.get_mut(&before).is_some_and(|members| unlist(members, index) && members.is_empty()) {
            self.by_team.remove(&before);
        }
        if team != NO_TEAM && is_listed_by_team(self.type_of(index)) {
            self.by_team.entry(team).or_default().insert(index);
        }
        self.touch_identity(index);
    }

    /// Makes room for an owner to have one more entity, and says whether the system gave it.
    pub fn reserve_owned(&mut self, owner: u32) -> bool {
        if let Some(owned) = self.by_owner.get_mut(&owner) {
            return owned.grow(1) && has_headroom();
        } else if owner != NO_CLIENT && self.by_owner.len() == self.by_owner.capacity() {
            // Client ids need never come again, so those that own nothing are forgotten. With room for as many again,
            // that is seldom needed.
            self.by_owner.retain(|_, owned| !owned.is_empty());
            return self.by_owner.grow(self.by_owner.len() + SPARE_OWNERS) && has_headroom();
        }
        has_headroom()
    }

    /// Makes room for entities of these types to join a team, and says whether the system gave it.
    pub fn reserve_members(&mut self, team: u32, types: impl Iterator<Item = usize>) -> bool {
        let count = types.filter(|&index| self.manifest.types.get(index).is_some_and(is_listed_by_team)).count();
        if team == NO_TEAM || count == 0 {
            return true;
        }
        // A team with no members is not kept, and one member's room comes from the spare block if need be.
        let is_small = count == 1 && !self.by_team.contains_key(&team);
        self.by_team.grow(1) && has_headroom() && (is_small || self.by_team.entry(team).or_default().grow(count))
    }

    /// Makes every client look again at how it sees this entity.
    pub fn touch_identity(&mut self, index: u32) {
        for activity in self.activities.iter_mut().map(|activities| &mut activities[index as usize]) {
            activity.identity_revision = activity.identity_revision.wrapping_add(1);
        }
        self.note_membership(index);
    }

    /// Notes that an entity may have come into views or left them, and with it all that it carries.
    fn note_membership(&mut self, index: u32) {
        let mut note = |entity| {
            self.changes.note(entity);
            self.memberships.note(entity);
        };
        note(index);
        self.family.each_descendant(index, &mut note);
    }

    pub fn mark_teleport(&mut self, index: u32) {
        let entity = &mut self.entities[index as usize];
        (entity.teleports, entity.teleport_tick) = (entity.teleports.wrapping_add(1), self.tick);
        self.touch_identity(index);
    }

    /// Panics unless the indexes agree with the entities.
    pub fn validate(&self) {
        let living = || (0..).zip(&self.entities).filter(|(_, entity)| entity.is_alive);
        assert_eq!(living().count(), self.by_id.len());
        self.family.validate();
        self.octree.iter().for_each(Octree::validate);
        assert_eq!(self.dead.iter().map(Vec::len).sum::<usize>(), self.entities.len() - self.by_id.len());
        let owned = self.by_owner.values().map(FxHashSet::len).sum::<usize>();
        assert_eq!(living().filter(|(_, entity)| entity.owner != NO_CLIENT).count(), owned);
        let is_listed =
            |&(index, entity): &(u32, &WorldEntity)| entity.team != NO_TEAM && is_listed_by_team(self.type_of(index));
        assert_eq!(living().filter(is_listed).count(), self.by_team.values().map(FxHashSet::len).sum::<usize>());
        for (index, entity) in living() {
            assert_eq!(self.index_of(entity.id), Some(index));
            let parent = self.type_of(index).schema.quantiser().parent_in(self.lanes_from(entity).as_flattened());
            assert_eq!(parent, self.family.parent(index).map(|parent| self.reference(parent)));
            assert!(entity.owner == NO_CLIENT || self.by_owner[&entity.owner].contains(&index));
            assert_eq!(self.everywhere.contains(&index), self.type_of(index).visibility == Visibility::Always);
            if let Some(octree) = &self.octree {
                assert_eq!(octree.position(index).is_some(), is_placed(self.type_of(index)));
                assert!(parent.is_none() || self.place_of(index) == self.position(index));
                assert!(self.is_placed_at_its_position(index));
            }
        }
    }
}

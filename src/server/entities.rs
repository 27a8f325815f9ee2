//! What the game does to the server's world, and asks of it.

use super::Server;
use super::peer::{Peer, find, unlocked};
use super::rewind::{Rewind, Sighting};
use super::slot::Slot;
use crate::error::Result;
use crate::manifest::ALL_CLIENTS;
use crate::rewind::history::query::{Hit, Search};
use crate::rewind::shape::Shape;
use crate::snapshot::{Departure, Mode, NO_CLIENT};
use std::collections::BTreeMap;
use std::sync::Mutex;

#[derive(Clone, Copy)]
pub struct EntityInfo {
    pub entity_type: usize,
    pub owner: u32,
    /// How the client that was asked about shows it.
    pub mode: Mode,
    pub is_visible: bool,
}

impl Server {
    pub fn spawn(&mut self, id: u32, entity_type: usize, owner: u32, state: &[u8]) -> Result {
        check_owner(owner)?;
        self.pasts.reserve(self.world.entities.len() + 1)?;
        self.reserve_on_owners_team(owner, entity_type)?;
        let declared = self.world.manifest.entity_type(entity_type)?;
        let entity = if declared.predict_spawns {
            // Its owner's step has rounded it, and the two must begin alike.
            declared.schema.check("state", state)?;
            let (tick, rounded) = (step_tick(&mut self.peers, owner, self.world.tick), &mut self.room[..state.len()]);
            rounded.copy_from_slice(state);
            declared.schema.round_step(tick, rounded);
            self.world.spawn(id, entity_type, owner, rounded)?
        } else {
            self.world.spawn(id, entity_type, owner, state)?
        };
        self.pasts.note_jump(&self.world, entity);
        self.join_owners_team(entity);
        self.recordings.feed(|tap| tap.note_spawn(&self.world, entity));
        if let Some(peer) = self.peers.get_mut(&owner).filter(|_| self.world.type_of(entity).predict_spawns) {
            unlocked(peer).note_spawn(&self.world, entity);
        }
        Ok(())
    }

    pub fn despawn(&mut self, id: u32) -> Result {
        self.world.find(id).map(|entity| self.remove_entity(entity, Departure::Despawned, None))
    }

    /// It tells only the clients that are `listed`, or else all.
    pub(super) fn remove_entity(&mut self, entity: u32, cause: Departure, listed: Option<&[u32]>) {
        self.release_children(entity);
        self.recordings.feed(|tap| tap.note_despawn(&self.world, &mut self.peers, entity, cause));
        let tell = |peer: &mut Mutex<Peer>| unlocked(peer).note_despawn(&self.world, entity);
        match listed {
            Some(clients) => clients.iter().for_each(|client| self.peers.get_mut(client).into_iter().for_each(tell)),
            None => self.peers.values_mut().for_each(tell),
        }
        self.pasts.note_despawn(&self.world, entity);
        self.world.despawn(entity);
    }

    pub fn set_state(&mut self, id: u32, state: &[u8], teleport: bool) -> Result {
        let entity = self.world.find(id)?;
        self.set_states(self.world.type_of(entity).index, std::iter::once((id, state)))?;
        if teleport {
            self.world.mark_teleport(entity);
            self.pasts.note_jump(&self.world, entity);
        }
        Ok(())
    }

    /// Sets the states of entities of one type, or of none if any is bad.
    pub fn set_states<'a>(
        &mut self,
        entity_type: usize,
        states: impl ExactSizeIterator<Item = (u32, &'a [u8])> + Clone,
    ) -> Result {
        self.world.set_states(entity_type, states, self.pasts.note_moves(entity_type))
    }

    /// Rounds an entity's state in place, as a predicting client does for the same step, and sets it.
    pub fn commit_state(&mut self, id: u32, state: &mut [u8]) -> Result {
        let (entity_type, size) = (self.world.type_of(self.world.find(id)?).index, state.len());
        self.commit_states(entity_type, std::iter::once(id), state, (size, size))
    }

    /// As `commit_state`, for entities of one type, or for none if any is bad. The states lie `stride` bytes apart.
    pub fn commit_states(
        &mut self,
        entity_type: usize,
        ids: impl ExactSizeIterator<Item = u32> + Clone,
        states: &mut [u8],
        (stride, size): (usize, usize),
    ) -> Result {
        let rows = ids.enumerate().map(|(index, id)| (id, index * stride..index * stride + size));
        self.world.check_states(entity_type, rows.clone().map(|(id, row)| (id, &states[row])))?;
        for (id, row) in rows.clone() {
            let entity = self.world.find(id)?;
            let tick = step_tick(&mut self.peers, self.world.entities[entity as usize].owner, self.world.tick);
            self.world.forget_lost_parent(entity, &mut states[row.clone()]);
            self.world.type_of(entity).schema.round_step(tick, &mut states[row]);
        }
        self.set_states(entity_type, rows.map(|(id, row)| (id, &states[row])))
    }

    /// Writes the fields that are sent, as they are sent.
    pub fn state(&self, id: u32, state: &mut [u8]) -> Result {
        let entity = self.world.find(id)?;
        self.world.type_of(entity).schema.check_size("state", state.len())?;
        self.world.read_state(entity, state);
        Ok(())
    }

    pub fn entity_info(&mut self, client: u32, id: u32) -> Result<EntityInfo> {
        let (world, entity) = (&self.world, self.world.find(id)?);
        let (mode, is_visible) = if client == NO_CLIENT {
            (Mode::default(), false)
        } else {
            let view = &find(&mut self.peers, client)?.view;
            (view.interest.mode(world, entity), view.sees(world, entity))
        };
        Ok(EntityInfo {
            entity_type: world.type_of(entity).index,
            owner: world.entities[entity as usize].owner,
            mode,
            is_visible,
        })
    }

    pub fn set_owner(&mut self, id: u32, owner: u32) -> Result {
        check_owner(owner)?;
        let entity = self.world.find(id)?;
        ensure!(self.world.reserve_owned(owner), OutOfMemory, "could not allocate room for what {owner} owns");
        self.reserve_on_owners_team(owner, self.world.type_of(entity).index)?;
        let former = self.authority_over(entity);
        self.world.set_owner(entity, owner);
        self.join_owners_team(entity);
        self.pass_authority(entity, former);
        Ok(())
    }

    /// The client whose states the entity follows, if any.
    fn authority_over(&mut self, entity: u32) -> Option<u32> {
        let owner = self.world.entities[entity as usize].owner;
        let peer = self.peers.get_mut(&owner).map(unlocked)?;
        (peer.view.interest.mode(&self.world, entity) == Mode::Authoritative).then_some(owner)
    }

    /// Prepares for a client's states, if it has just taken authority from `former`.
    fn pass_authority(&mut self, entity: u32, former: Option<u32>) {
        let heir = self.authority_over(entity).filter(|&client| Some(client) != former);
        if let Some(peer) = heir.and_then(|client| self.peers.get_mut(&client)).map(unlocked) {
            peer.view.slot_of_mut(entity).into_iter().for_each(Slot::grant_authority);
            peer.claims.expect(&self.world, entity, peer.view.slot_of(entity));
        }
    }

    pub fn set_shapes(&mut self, id: u32, shapes: &[Shape]) -> Result {
        self.pasts.set_shapes(&self.world, self.world.find(id)?, shapes)
    }

    /// `None` goes back to the type's setting.
    pub fn set_mode(&mut self, client: u32, id: u32, mode: Option<Mode>) -> Result {
        let is_owner = self.world.entities[self.world.find(id)? as usize].owner == client;
        ensure!(
            is_owner || mode != Some(Mode::Authoritative),
            InvalidState,
            "client {client} does not own entity {id}, so it cannot have authority"
        );
        let entity = self.world.find(id)?;
        let former = self.authority_over(entity);
        self.overrule(client, id, |chosen| chosen.mode = mode)?;
        self.pass_authority(entity, former);
        Ok(())
    }

    /// Gives `work` the world as `client` saw it, and room for any state.
    fn rewind<T>(&mut self, client: u32, work: impl FnOnce(&mut Rewind, &mut [u8]) -> T) -> Result<T> {
        let peer = (client != NO_CLIENT).then(|| find(&mut self.peers, client)).transpose()?;
        let (world, pasts, redrawer, rooms) = (&self.world, &self.pasts, &mut self.redrawer, &mut self.rewind_rooms);
        Ok(work(
            &mut Rewind { world, pasts, redrawer, rooms, from: peer.map(|peer| peer.viewpoint(world)) },
            &mut self.rewound,
        ))
    }

    /// Calls `work` with a function that visits the hits of a search in the world as `client` saw it.
    pub fn with_hits<T>(
        &mut self,
        client: u32,
        search: &Search,
        work: impl FnOnce(&mut dyn FnMut(&mut dyn FnMut(Hit))) -> T,
    ) -> Result<T> {
        self.rewind(client, |rewind, state| {
            validate!(search, |search, found| rewind.each_hit(search, state, found));
            work(&mut |found| rewind.each_hit(search, state, found))
        })
    }

    /// Says how `client` saw an entity, if it was there then, and writes its fields to any `state`.
    pub fn sighting(&mut self, client: u32, id: u32, state: Option<&mut [u8]>) -> Result<Option<Sighting>> {
        self.rewind(client, |rewind, room| {
            let Some(entity_type) = rewind.type_of(id) else { return Ok(None) };
            let size = rewind.world.manifest.types[entity_type].schema.size();
            rewind.sighting(id, entity_type, state.unwrap_or(&mut room[..size]))
        })?
    }
}

/// The tick that an entity's step is rounded by. An owner whose inputs are waited for has ticks of its own, and may take
/// several steps in one of ours.
fn step_tick(peers: &mut BTreeMap<u32, Mutex<Peer>>, owner: u32, tick: i64) -> i64 {
    peers.get_mut(&owner).and_then(|peer| unlocked(peer).awaited_input_tick(tick)).unwrap_or(tick)
}

fn check_owner(owner: u32) -> Result {
    ensure!(owner != ALL_CLIENTS, InvalidArgument, "owner is NR_ALL_CLIENTS; an entity has one owner, or NR_NO_CLIENT");
    Ok(())
}

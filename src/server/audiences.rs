//! What the game says of who sees what: views, teams, spectators, and the exceptions for one entity.

use super::Server;
use super::eyes::{Eyes, MAX_VIEWS, Override, Spectator, Sphere};
use super::peer::{find, unlocked};
use crate::error::{Result, in_range, try_reserve};
use crate::manifest::{NO_TEAM, Visibility, check_priority};
use crate::memory::has_headroom;
use crate::snapshot::NO_CLIENT;
use std::cell::Cell;

impl Server {
    /// Makes a change to a client's eyes and to its spectators' copies, and gives the first result.
    fn change_eyes<T>(&mut self, client: u32, change: impl Fn(&mut Eyes) -> T) -> Result<T> {
        let result = change(&mut find(&mut self.peers, client)?.view.interest.own);
        for spectator in self.spectators.iter().filter(|spectator| spectator.player == client) {
            find(&mut self.peers, spectator.client)?
                .view
                .interest
                .borrowed
                .iter_mut()
                .for_each(|eyes| _ = change(eyes));
        }
        Ok(result)
    }

    /// Has a client and its spectators look again at every entity.
    fn look_again(&mut self, client: u32) {
        let spectators = self.spectators.iter().filter(|spectator| spectator.player == client);
        for client in spectators.map(|spectator| spectator.client).chain([client]) {
            self.peers.get_mut(&client).into_iter().for_each(|peer| unlocked(peer).view.look_again(&self.world));
        }
    }

    pub(super) fn overrule(&mut self, client: u32, id: u32, change: impl Fn(&mut Override)) -> Result {
        let entity = self.world.find(id)?;
        let has_room = Cell::new(has_headroom());
        self.change_eyes(client, |eyes| has_room.set(has_room.get() && eyes.reserve()))?;
        ensure!(has_room.get(), OutOfMemory, "could not allocate room for client {client}'s exceptions");
        if self.change_eyes(client, |eyes| eyes.overrule(entity, &change))? {
            self.world.touch_identity(entity);
        }
        Ok(())
    }

    /// `None` goes back to the type's setting, as it does for the next.
    pub fn set_visibility(&mut self, client: u32, id: u32, visibility: Option<Visibility>) -> Result {
        self.overrule(client, id, |chosen| chosen.visibility = visibility)
    }

    pub fn set_priority(&mut self, client: u32, id: u32, priority: Option<f64>) -> Result {
        let priority = priority.map(check_priority).transpose()?;
        self.overrule(client, id, |chosen| chosen.priority = priority)
    }

    pub fn set_view(&mut self, client: u32, number: usize, sphere: Option<Sphere>) -> Result {
        in_range("view", number, 0, MAX_VIEWS - 1)?;
        if let Some(Sphere { centre, radius }) = sphere {
            in_range("radius", radius, 1e-30, 1e30)?;
            centre
                .to_array()
                .into_iter()
                .try_for_each(|component| in_range("center", component, -1e30, 1e30).map(drop))?;
            self.world.build_octree()?;
        }
        self.change_eyes(client, |eyes| eyes.set_sphere(number, sphere))?;
        self.has_had_view |= sphere.is_some();
        Ok(())
    }

    /// The types that the game expects a view to hide, and that none can.
    pub fn positionless_types(&self) -> impl Iterator<Item = usize> {
        self.manifest().types.iter().filter(|each| self.has_had_view && each.lacks_position).map(|each| each.index)
    }

    pub fn set_entity_team(&mut self, id: u32, team: u32) -> Result {
        let entity = self.world.find(id)?;
        self.reserve_members(team, [self.world.type_of(entity).index])?;
        self.world.set_team(entity, team);
        Ok(())
    }

    fn reserve_members(&mut self, team: u32, types: impl IntoIterator<Item = usize>) -> Result {
        let has_room = self.world.reserve_members(team, types.into_iter());
        ensure!(has_room, OutOfMemory, "could not allocate room for the members of team {team}");
        Ok(())
    }

    /// What the client owns joins the team too.
    pub fn set_client_team(&mut self, client: u32, team: u32) -> Result {
        if find(&mut self.peers, client)?.view.interest.own.team == team {
            return Ok(());
        }
        let (mut owned, listed) = (Vec::new(), self.world.by_owner.get(&client));
        try_reserve(&mut owned, listed.map_or(0, |listed| listed.len()))?;
        owned.extend(listed.into_iter().flatten().map(|&entity| (entity, self.world.type_of(entity).index)));
        self.reserve_members(team, owned.iter().map(|&(_, entity_type)| entity_type))?;
        self.change_eyes(client, |eyes| eyes.team = team)?;
        owned.into_iter().for_each(|(entity, _)| self.world.set_team(entity, team));
        self.look_again(client);
        Ok(())
    }

    fn team_of(&mut self, client: u32) -> u32 {
        self.peers.get_mut(&client).map_or(NO_TEAM, |peer| unlocked(peer).view.interest.own.team)
    }

    /// Makes room for `join_owners_team`.
    pub(super) fn reserve_on_owners_team(&mut self, owner: u32, entity_type: usize) -> Result {
        let team = self.team_of(owner);
        self.reserve_members(team, [entity_type])
    }

    /// Puts an entity that has just been given to a client on that client's team, or on none if it has none.
    pub(super) fn join_owners_team(&mut self, entity: u32) {
        let owner = self.world.entities[entity as usize].owner;
        if owner != NO_CLIENT {
            let team = self.team_of(owner);
            self.world.set_team(entity, team);
        }
    }

    /// With no `player`, the client sees by its own settings again.
    pub fn spectate(&mut self, client: u32, player: Option<u32>) -> Result {
        ensure!(
            player != Some(client),
            InvalidArgument,
            "client {client} cannot spectate itself; pass NR_NO_CLIENT to stop"
        );
        let eyes = player.map(|player| find(&mut self.peers, player)?.view.interest.own.copy()).transpose()?;
        try_reserve(&mut self.spectators, 1)?;
        let view = &mut find(&mut self.peers, client)?.view;
        view.interest.borrowed = eyes;
        view.look_again(&self.world);
        self.spectators.retain(|spectator| spectator.client != client);
        self.spectators.extend(player.map(|player| Spectator { client, player }));
        Ok(())
    }

    /// Call when a client's connection ends. Its spectators keep its last views, since their own might show them everything.
    pub(super) fn forget_eyes(&mut self, gone: u32) {
        for Spectator { client, .. } in
            self.spectators.extract_if(.., |each| each.client == gone || each.player == gone)
        {
            if let Some(peer) = self.peers.get_mut(&client).map(unlocked) {
                peer.view.interest.borrowed.iter_mut().for_each(Eyes::disown);
                peer.view.look_again(&self.world);
            }
        }
    }
}

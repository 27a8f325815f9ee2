//! The server's ticks. Its nodes are the game's own: they are stepped, and then read.

use super::network::HOST;
use super::{Entity, Phase, Run, next_event};
use crate::declare::SHOT;
use crate::error::Result;
use crate::ffi::{Text, c, c_string, fetch};
use crate::nodes::peer_of;
use crate::nodes::synchronizer::Mode;
use crate::script::{ByName, doubles, point_of};
use godot::prelude::*;
use std::collections::BTreeMap;
use std::rc::Rc;

/// As the library has it just now. The list of peers follows only at the next event.
pub fn is_connected(server: c::Server, client: u32) -> bool {
    fetch(|stats| c::server_get_connection_stats(server, client, stats)).is_ok()
}

impl Run {
    pub(super) fn run_ticks(self: &Rc<Self>, server: c::Server) -> Result {
        self.excuse(self.begin_next_level(server));
        let is_paused = self.session.get_tree_or_null().is_some_and(|tree| tree.is_paused());
        c::server_set_time_scale(server, if is_paused { 0.0 } else { 1.0 })?;
        while !self.is_stopped.get()
            && let Some(tick) = fetch(|tick| c::server_next_tick(server, self.clock.tick_time(), tick))?
        {
            self.tick.set(tick);
            self.phase.set(Phase::Stepping);
            self.spawn_newcomers(server);
            self.read_claims(server);
            self.excuse(self.take_server_events(server));
            self.excuse(self.step_all(server));
            self.tell("ticked", vslice![tick]);
            self.send_states(server);
            self.phase.set(Phase::Between);
        }
        // A pause has no ticks, and the message that ends it must still be heard.
        if is_paused { self.take_server_events(server) } else { Ok(()) }
    }

    fn take_server_events(self: &Rc<Self>, server: c::Server) -> Result {
        while !self.is_stopped.get()
            && let Some((event, bytes)) =
                next_event(self.game.mtu, |event, bytes| c::server_next_event(server, event, bytes))?
        {
            match event.kind {
                c::EVENT_CONNECTED => self.admit(server, event.client)?,
                c::EVENT_DISCONNECTED => self.dismiss(event.client)?,
                c::EVENT_READY if self.peers().contains(&event.client) => {
                    self.tell("peer_ready", vslice![peer_of(event.client)])
                }
                c::EVENT_MESSAGE => self.hear(&event, &bytes),
                _ => {}
            }
        }
        Ok(())
    }

    fn admit(&self, server: c::Server, client: u32) -> Result {
        self.peers.borrow_mut().insert(client);
        if client == HOST {
            self.entities.all().iter().try_for_each(|entity| self.show_to_host(server, entity))?;
        }
        self.tell("peer_connected", vslice![peer_of(client)]);
        Ok(())
    }

    fn dismiss(&self, client: u32) -> Result {
        if !self.peers.borrow_mut().remove(&client) {
            return Ok(());
        }
        self.tell("peer_disconnected", vslice![peer_of(client)]);
        self.entities.all().iter().for_each(|entity| _ = entity.visibilities.borrow_mut().remove(&client));
        for entity in self.entities.all().iter().filter(|entity| entity.owner.get() == client) {
            if entity.is_placed { self.set_owner(entity, c::NO_CLIENT)? } else { self.despawn(entity)? }
        }
        Ok(())
    }

    /// A host's nodes are the server's own, so it has nothing to predict.
    fn show_to_host(&self, server: c::Server, entity: &Entity) -> Result {
        let is_interpolated =
            entity.kind.owner_mode == Mode::Interpolated && entity.kind.other_mode == Mode::Interpolated;
        if !is_interpolated && entity.is_live.get() && self.peers.borrow().contains(&HOST) {
            c::server_set_mode(server, HOST, entity.id.get(), c::MODE_INTERPOLATED)?;
        }
        Ok(())
    }

    /// What a step adds takes its first step in the next tick, as it does on a client that predicts it.
    fn step_all(&self, server: c::Server) -> Result {
        let mut by_owner: BTreeMap<u32, Vec<Rc<Entity>>> = BTreeMap::new();
        for entity in self.entities.all().into_iter().filter(|entity| entity.is_live.get()) {
            if entity.kind.carries_riders {
                entity.place_collider();
            }
            if entity.kind.has_step || entity.kind.has_shot {
                let is_here = self.peers.borrow().contains(&entity.owner.get());
                by_owner.entry(if is_here { entity.owner.get() } else { c::NO_CLIENT }).or_default().push(entity);
            }
        }
        let unowned = by_owner.remove(&c::NO_CLIENT).unwrap_or_default();
        let (carriers, others): (Vec<_>, Vec<_>) = unowned.into_iter().partition(|entity| entity.kind.carries_riders);
        self.step_each(&carriers, &self.neutral_input());
        for client in self.peers() {
            let mut owned = by_owner.remove(&client).unwrap_or_default();
            owned.sort_by_key(|entity| !entity.kind.carries_riders);
            self.step_player(server, client, &owned)?;
        }
        self.step_each(&others, &self.neutral_input());
        Ok(())
    }

    fn step_player(&self, server: c::Server, client: u32, owned: &[Rc<Entity>]) -> Result {
        let (mut bytes, mut info) = (self.neutral_input(), c::InputInfo::default());
        // Any script may send a player away, and the library then has no more of its inputs.
        if !is_connected(server, client) {
            return Ok(());
        }
        c::server_take_input(server, client, &mut bytes, &mut info)?;
        self.step_each(owned, &bytes);
        let has_shots = self.game.input.as_ref().is_some_and(|input| input.has_shots);
        while has_shots
            && is_connected(server, client)
            && c::server_take_shot(server, client, &mut bytes, &mut info)? == c::OK
        {
            for entity in
                owned.iter().filter(|entity| entity.kind.has_shot && entity.is_live.get() && entity.is_present())
            {
                entity.excuse(entity.root.try_invoke(SHOT, &[self.input_from(&bytes)]));
            }
        }
        Ok(())
    }

    fn step_each(&self, entities: &[Rc<Entity>], input: &[u8]) {
        for entity in entities.iter().filter(|entity| entity.kind.has_step && !self.is_claimed(entity)) {
            if entity.is_live.get() && entity.is_present() {
                self.step_entity(entity, input);
            }
        }
    }

    /// The step that a server and a client must run alike.
    pub(super) fn step_entity(&self, entity: &Entity, input: &[u8]) {
        entity.step(&self.input_from(input), self.tick_s());
        self.ride_floor(entity);
        if entity.kind.carries_riders {
            entity.place_collider();
        }
    }

    fn read_claims(&self, server: c::Server) {
        for entity in self.entities.all().iter().filter(|entity| entity.is_live.get() && self.is_claimed(entity)) {
            entity.excuse(self.read_claim(server, entity));
        }
    }

    fn read_claim(&self, server: c::Server, entity: &Entity) -> Result {
        if !entity.has_teleported.get() {
            let mut state = entity.capture(self)?;
            c::server_get_state(server, entity.id.get(), &mut state)?;
            entity.load(&state, self);
        }
        Ok(())
    }

    fn send_states(&self, server: c::Server) {
        self.spawn_newcomers(server);
        let mut entities = self.entities.all();
        // Rounding moves a carrier, and its riders must be read from where that leaves it.
        entities.sort_by_key(|entity| !entity.kind.carries_riders);
        for entity in entities {
            if !entity.is_present() {
                self.despawn_on_server(server, &entity);
            } else if entity.is_live.get() {
                entity.excuse(self.send_state(server, &entity));
            }
        }
    }

    fn send_state(&self, server: c::Server, entity: &Entity) -> Result {
        let (id, has_teleported) = (entity.id.get(), entity.has_teleported.replace(false));
        if self.is_claimed(entity) && !has_teleported {
            return Ok(());
        }
        let mut state = entity.capture(self)?;
        if entity.kind.is_predicted() || entity.kind.predict_spawns {
            c::server_commit_state(server, id, &mut state)?;
            entity.load(&state, self);
        } else {
            c::server_set_state(server, id, &state)?;
        }
        if has_teleported {
            c::server_teleport(server, id, &state)?;
        }
        Ok(())
    }

    /// A node that the game has added is given until the tick to be set up.
    fn spawn_newcomers(&self, server: c::Server) {
        for entity in self.entities.all().iter().filter(|entity| !entity.is_live.get() && entity.is_present()) {
            entity.excuse(self.make_live(server, entity));
        }
    }

    /// The library matches a spawn with a client's by the input that was taken last, so this cannot wait.
    pub(super) fn spawn_on_server(&self, entity: &Rc<Entity>) -> Result<Option<Rc<Entity>>> {
        self.enter(entity, self.entities.next_id());
        self.add_to_tree(entity)?;
        self.make_live(self.server()?, entity)?;
        Ok(Some(entity.clone()))
    }

    /// Spawns an entity in the library, unless that has been done.
    pub(super) fn make_live(&self, server: c::Server, entity: &Entity) -> Result {
        if entity.is_live.get() || entity.is_leaving.get() || self.is_stopped.get() {
            return Ok(());
        }
        c::server_spawn(server, entity.kind.number, entity.id.get(), entity.owner.get(), &entity.capture(self)?)?;
        entity.is_live.set(true);
        entity.has_teleported.set(false);
        for (&client, &visibility) in entity.visibilities.borrow().iter() {
            if is_connected(server, client) {
                c::server_set_visibility(server, client, entity.id.get(), visibility)?;
            }
        }
        self.show_to_host(server, entity)?;
        entity.excuse(self.fit_shapes(server, entity));
        self.check_origin(entity);
        entity.tell_spawned();
        Ok(())
    }

    /// A node that is freed between ticks has gone by the next, so this is the last chance to read it.
    pub fn note_exit(&self, entity: &Entity) {
        let Some(server) = self.server().ok().filter(|_| entity.is_live.get()) else { return };
        entity.replica.undraw(entity);
        if entity.root.is_queued_for_deletion() {
            self.despawn_on_server(server, entity);
        } else {
            entity.excuse(self.send_state(server, entity));
        }
    }

    pub(super) fn despawn_on_server(&self, server: c::Server, entity: &Entity) {
        if entity.is_live.replace(false) {
            if entity.node().is_some() {
                entity.replica.undraw(entity);
                entity.excuse(self.send_state(server, entity));
                entity.tell_despawned(true);
            }
            entity.excuse(c::server_despawn(server, entity.id.get()));
        }
        self.entities.remove(entity);
    }

    pub fn set_owner(&self, entity: &Entity, client: u32) -> Result {
        let server = self.server()?;
        if entity.is_live.get() {
            // While a body follows its states, the engine adds that motion to the velocity that it was given.
            if entity.kind.is_rigid && self.is_claimed(entity) && entity.is_present() {
                self.read_claim(server, entity)?;
                entity.place_collider();
            }
            // A player who gains authority starts from the node as it is now, since no tick will send that.
            if self.would_claim(entity, client) && !self.is_claimed(entity) && entity.is_present() {
                entity.replica.undraw(entity);
                self.send_state(server, entity)?;
            }
            c::server_set_owner(server, entity.id.get(), client)?;
        }
        self.change_owner(entity, client);
        Ok(())
    }

    pub(super) fn change_owner(&self, entity: &Entity, client: u32) {
        if entity.owner.replace(client) != client {
            self.note_owner(entity);
            entity.synchronizer.tell("peer_changed", &[]);
        }
    }

    pub fn set_visibility(&self, entity: &Entity, client: u32, visibility: u32) -> Result {
        let server = self.server()?;
        self.make_live(server, entity)?;
        c::server_set_visibility(server, client, entity.id.get(), visibility)?;
        entity.visibilities.borrow_mut().insert(client, visibility);
        Ok(())
    }

    pub fn set_view(&self, client: u32, center: &Variant, radius: f64) -> Result {
        let point = point_of(center).map(doubles);
        ensure!(point.is_some() || center.is_nil(), ERR_INVALID_PARAMETER, "a view's center must be a vector or null");
        c::server_set_view(self.server()?, client, point.as_ref(), radius)?;
        if point.is_some() && !self.has_views.replace(true) {
            self.entities.all().iter().for_each(|entity| self.check_origin(entity));
        }
        Ok(())
    }

    pub fn disconnect(&self, client: u32, reason: &GString) -> Result {
        ensure!(client != HOST, ERR_INVALID_PARAMETER, "a host cannot send itself away: stop the session");
        c::server_disconnect_with(self.server()?, client, 0, Text::new(&c_string(reason))).map(drop)
    }
}

//! The lives of a client's copies of the server's nodes: how each is made or found, kept for a rollback, and put away.

use super::entities::is_placed_id;
use super::{Entity, Run};
use crate::declare::EntityType;
use crate::error::Result;
use crate::ffi::{c, fetch};
use crate::script::ByName;
use godot::prelude::*;
use std::rc::Rc;

/// A node that a rollback could bring back is kept out of the tree for this long, which is the furthest that one reaches by default.
const KEPT_S: f64 = 2.0;
/// How long a client may take to load a placed node that the server is sending.
const PATIENCE_S: f64 = 10.0;

impl Run {
    /// The node for one of the library's entities, in the tree and awake. It is `None` for a placed one that this end has yet to load.
    pub(super) fn node_for(
        self: &Rc<Self>,
        kind: &Rc<EntityType>,
        id: u32,
        owner: impl FnOnce() -> u32,
        set_up: impl FnOnce(&Entity),
    ) -> Result<Option<Rc<Entity>>> {
        let entity = match self.entities.get(id) {
            _ if self.is_stopped.get() => return Ok(None),
            Some(entity) if entity.kind.number != kind.number => {
                bail!(ERR_INVALID_DATA, "the server's {} is a {} here", kind.name, entity.kind.name)
            }
            Some(entity) if entity.is_live.get() => return Ok(Some(entity).filter(|entity| entity.is_present())),
            Some(entity) => entity,
            None if is_placed_id(id) => {
                self.unmatched.borrow_mut().entry(id).or_insert((kind.number, self.clock.now() + PATIENCE_S));
                return Ok(None);
            }
            None => {
                let entity = self.instantiate(kind, &VarDictionary::new())?;
                self.enter(&entity, id);
                entity
            }
        };
        entity.owner.set(owner());
        entity.replica.last_needed.set(self.clock.now());
        self.note_owner(&entity);
        entity.wake();
        set_up(&entity);
        if !entity.is_placed && entity.node().is_some_and(|node| !node.is_inside_tree()) {
            self.add_to_tree(&entity)?;
        }
        Ok(Some(entity).filter(|entity| entity.is_present()))
    }

    pub(super) fn appear(self: &Rc<Self>, client: c::Client, event: &c::Event, first_state: &[u8]) -> Result {
        let kind = &self.game.types[event.entity_type as usize];
        let mut drawn = vec![0; kind.size];
        let is_drawn = c::client_sample(client, kind.number, event.entity, &mut drawn)? == c::OK;
        let set_up = |entity: &Entity| {
            if is_drawn {
                entity.show(&drawn, self)
            } else if first_state.len() == kind.size {
                entity.load(first_state, self)
            }
        };
        if let Some(entity) = self.node_for(kind, event.entity, || event.client, set_up)? {
            entity.is_live.set(true);
            entity.root.invoke("reset_physics_interpolation", &[]);
            entity.tell_spawned();
        }
        Ok(())
    }

    pub(super) fn vanish(&self, entity: &Entity, event: &c::Event, last_state: &[u8]) {
        if !entity.is_live.replace(false) {
            return;
        }
        if last_state.len() == entity.kind.size {
            entity.show(last_state, self);
        }
        entity.replica.last_needed.set(self.clock.now());
        entity.replica.claimed.take();
        let is_end = event.repeated == 0 && matches!(event.departure, c::DEPARTURE_DESPAWNED | c::DEPARTURE_PREDICTED);
        // The library remembers a wrong end for only a second. A placed node may have many lives.
        entity.tell_despawned(is_end && !entity.replica.has_ended.replace(!entity.is_placed));
        if !entity.is_placed && self.is_playing() {
            self.entities.discard(entity);
            // A seek makes a node of the same name at once, and that one has its end still to come.
            entity.leave_tree();
        } else if !entity.is_placed && !entity.kind.predict_spawns {
            self.entities.discard(entity);
        }
    }

    /// A `twin` is a node that a step has needed for the server's entity before this event came.
    pub(super) fn confirm(&self, event: &c::Event, twin: Option<Rc<Entity>>) {
        let Some(entity) = self.entities.get(event.provisional_id).filter(|_| event.provisional_id != event.entity)
        else {
            return;
        };
        if let Some(twin) = twin {
            self.entities.discard(&twin);
        }
        self.entities.rename(&entity, event.entity);
        entity.number_node();
    }

    /// A placed node on a client waits to be sent, unless that has happened before it was loaded.
    pub(super) fn await_server(self: &Rc<Self>, entity: &Entity) -> Result {
        let super::End::Client(client) = self.end else { return Ok(()) };
        let (id, mut state) = (entity.id.get(), vec![0; entity.kind.size]);
        self.unmatched.borrow_mut().remove(&id);
        let info = fetch(|info| c::client_get_replica_info(client, id, info))?;
        match info {
            Some(info) if c::client_sample(client, entity.kind.number, id, &mut state)? == c::OK => {
                entity.owner.set(info.owner);
                self.note_owner(entity);
                entity.is_live.set(true);
                // The scripts that would hear it are not ready yet.
                entity.synchronizer.clone().call_deferred("emit_signal", vslice!["spawned"]);
            }
            _ => self.put_to_sleep(entity),
        }
        Ok(())
    }

    pub(super) fn miss_placed(&self, now: f64) {
        let missed: Vec<_> = self
            .unmatched
            .borrow_mut()
            .values_mut()
            .filter(|(_, due)| now > *due)
            .map(|(kind, due)| {
                *due = f64::INFINITY;
                *kind
            })
            .collect();
        for kind in missed {
            let name = &self.game.types[kind as usize].name;
            error!(ERR_DOES_NOT_EXIST, "the server has a placed {name} at a path where this end has none").report();
        }
    }

    fn put_to_sleep(&self, entity: &Entity) {
        if !entity.root.is_ancestor_of(&self.session) {
            entity.sleep();
        }
    }

    pub(super) fn put_away_undrawn(&self, now: f64) {
        for entity in
            self.entities.all().into_iter().filter(|entity| !(entity.is_live.get() && entity.is_in_tree.get()))
        {
            match entity.node() {
                None => self.entities.remove(&entity),
                Some(_) if entity.is_live.get() => {}
                Some(_) if entity.is_placed => self.put_to_sleep(&entity),
                Some(_) if now - entity.replica.last_needed.get() > KEPT_S => {
                    self.entities.discard(&entity);
                }
                Some(_) => entity.leave_tree(),
            }
        }
    }
}

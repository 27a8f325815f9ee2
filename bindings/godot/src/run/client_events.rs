//! A client's events, as changes to its nodes and as signals.

use super::{Entity, Run, next_event};
use crate::error::Result;
use crate::ffi::{c, text_in};
use crate::script::ByName;
use godot::prelude::*;
use std::rc::Rc;

impl Run {
    pub(super) fn take_client_events(self: &Rc<Self>, client: c::Client) -> Result {
        while !self.is_stopped.get()
            && let Some((event, bytes)) =
                next_event(self.game.mtu, |event, bytes| c::client_next_event(client, event, bytes))?
        {
            let entity = self.entities.get(event.entity).filter(|entity| entity.kind.number == event.entity_type);
            if !matches!(event.kind, c::EVENT_MESSAGE | c::EVENT_FIELD_CHANGED | c::EVENT_SPAWN_CONFIRMED) {
                self.tell_postponed();
            }
            if event.kind == c::EVENT_DESPAWNED {
                self.unmatched.borrow_mut().remove(&event.entity);
            }
            match (event.kind, entity) {
                // One of those signals may have stopped the session.
                _ if self.is_stopped.get() => {}
                (c::EVENT_CONNECTED, _) => {
                    // A playback may have been told whom to follow already.
                    if !self.is_playing() {
                        self.me.set(event.client);
                    }
                    self.tell("connected", &[]);
                }
                (c::EVENT_FIELD_CHANGED, Some(entity)) => self.tell_change(&entity, event.field as usize, &bytes),
                // A host has done the rest itself, as the server.
                _ if self.is_host() => {}
                (c::EVENT_DISCONNECTED, _) => self.end_with(&event, &bytes),
                (c::EVENT_LEVEL, _) => self.excuse(self.load_level(event.code)),
                (c::EVENT_MESSAGE, _) if event.message_type == c::CLIP_MESSAGE_TYPE => self.hear_clip(&bytes),
                (c::EVENT_MESSAGE, _) => self.hear(&event, &bytes),
                (c::EVENT_SPAWNED, _) => self.excuse(self.appear(client, &event, &bytes)),
                (c::EVENT_DESPAWNED, Some(entity)) => self.vanish(&entity, &event, &bytes),
                (c::EVENT_OWNER_CHANGED, Some(entity)) => self.change_owner(&entity, event.client),
                (c::EVENT_SPAWN_CONFIRMED, twin) => self.confirm(&event, twin),
                _ => {}
            }
        }
        Ok(())
    }

    fn end_with(&self, event: &c::Event, text: &[u8]) {
        let text = Some(text_in(text)).filter(|text| !text.is_empty()).or_else(|| self.network.cause());
        let reason = text.unwrap_or_else(|| {
            match event.reason {
                c::REASON_TIMED_OUT => "the connection timed out",
                c::REASON_BACKLOG => "this client fell too far behind the server's messages",
                c::REASON_SERVER_FULL => "the server is full",
                _ => "the server closed the connection",
            }
            .to_owned()
        });
        let advice = ". Both ends must start with the same scenes, levels, placed nodes, properties, input and signals";
        let reason = if event.reason == c::REASON_MISMATCH { reason + advice } else { reason };
        self.session.clone().bind_mut().run = None;
        self.stop(true);
        self.session.tell("disconnected", vslice![reason]);
    }

    fn tell_change(&self, entity: &Rc<Entity>, member: usize, states: &[u8]) {
        let (field, (before, after)) = (&entity.kind.members[member].field, states.split_at(entity.kind.size));
        let (entity, arguments) =
            (entity.clone(), [field.name.to_variant(), field.decode(before, self), field.decode(after, self)]);
        let is_stale = !self.is_host() && !field.format.is_smooth;
        self.postpone(move |_| {
            // Another event may have hurried this one ahead of the drawing.
            if is_stale {
                entity.set(member, &arguments[2]);
            }
            entity.synchronizer.tell("changed", &arguments);
        });
    }

    /// Has a client's signal wait until the nodes have this frame's states, as the server's always do.
    pub(super) fn postpone(&self, tell: impl FnOnce(&Run) + 'static) {
        if self.server.is_some() { tell(self) } else { self.postponed.borrow_mut().push(Box::new(tell)) }
    }

    pub(super) fn tell_postponed(&self) {
        for tell in self.postponed.take().into_iter().take_while(|_| !self.is_stopped.get()) {
            tell(self);
        }
    }
}

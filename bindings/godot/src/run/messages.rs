//! Sends a signal's arguments as a message, and emits the signal when one arrives.

use super::network::HOST;
use super::server::is_connected;
use super::{End, Entity, Run};
use crate::declare::{MessageType, Plain, References};
use crate::error::Result;
use crate::ffi::c;
use crate::nodes::messenger::NetreckonMessenger;
use crate::script::ByName;
use godot::global::Error as Code;
use godot::prelude::*;

impl Run {
    /// `receiver` is `NO_CLIENT` for everyone.
    pub fn send(
        &self,
        messenger: &Gd<NetreckonMessenger>,
        signal: &StringName,
        arguments: &[Variant],
        receiver: u32,
    ) -> Result {
        let holder = messenger.get_parent().expect("a messenger is found under its session's root");
        let entity = self.entities.of_node(&holder);
        ensure!(
            entity.is_some() || holder == self.session.clone().upcast(),
            ERR_UNCONFIGURED,
            "its messenger is beside no synchronizer of the session's"
        );
        let (entity, path) = (entity.as_deref(), holder.get_path_to(messenger));
        let is_it = |(_, message): &(u32, &MessageType)| {
            message.signal == *signal
                && message.messenger == path
                && message.entity_type == entity.map(|entity| entity.kind.number)
        };
        let Some((number, message)) = (0..).zip(&self.game.messages).find(is_it) else {
            bail!(ERR_DOES_NOT_EXIST, "it was not in the messenger's to_clients or to_server when the session started")
        };
        let (given, wanted) = (arguments.len(), message.arguments.len());
        ensure!(given == wanted, ERR_INVALID_PARAMETER, "it takes {wanted} arguments, and was given {given}");
        if let (Some(entity), Ok(server)) = (entity, self.server()) {
            self.make_live(server, entity)?;
        }
        let mut bytes = vec![0; message.layout.size];
        message.arguments.iter().zip(arguments).try_for_each(|(field, value)| field.encode(value, &mut bytes, self))?;
        if let Some((field, entity)) = message.addressee.as_ref().zip(entity) {
            self.reference_to(&entity.root).put(field.bytes_mut(&mut bytes));
        }
        if message.is_to_server {
            ensure!(
                entity.is_none_or(|entity| self.is_mine(entity)),
                ERR_UNAUTHORIZED,
                "only the node's own peer may send it"
            );
            ensure!(
                entity.is_none_or(|entity| entity.id.get() < c::FIRST_PROVISIONAL_ID),
                ERR_BUSY,
                "the node is a predicted spawn that the server has yet to confirm"
            );
            self.send_to_server(number, message, entity, &bytes)
        } else {
            self.send_to_clients(number, message, entity, &bytes, receiver)
        }
    }

    fn send_to_server(&self, number: u32, message: &MessageType, entity: Option<&Entity>, bytes: &[u8]) -> Result {
        match self.end {
            // The game's scripts run as they would live, and there is nobody to hear them.
            End::Client(_) if self.is_playing() => {}
            End::Client(client) => {
                match c::client_send_on_channel(client, message.channel, number, message.delivery, bytes) {
                    // The session is about to say so.
                    Err(error) if error.code == Code::ERR_CONNECTION_ERROR => {}
                    sent => _ = sent?,
                }
            }
            End::Server(_) if self.is_host() => self.emit(message, entity, bytes, HOST),
            End::Server(_) => bail!(ERR_UNAUTHORIZED, "it is in to_server, so only a client or a host can send it"),
        }
        Ok(())
    }

    fn send_to_clients(
        &self,
        number: u32,
        message: &MessageType,
        entity: Option<&Entity>,
        bytes: &[u8],
        receiver: u32,
    ) -> Result {
        let End::Server(server) = self.end else {
            bail!(ERR_UNAUTHORIZED, "it is in to_clients, so only the server can send it")
        };
        let (channel, delivery) = (message.channel, message.delivery);
        match (receiver, entity.map(|entity| entity.id.get())) {
            // The library has a host's messages only for recordings and clips.
            (HOST, _) if self.is_host() && !is_connected(server, HOST) => {}
            (c::NO_CLIENT, Some(id)) => _ = c::server_send_to_entity(server, id, channel, number, delivery, bytes)?,
            (_, Some(id)) => _ = c::server_send_to_replica(server, receiver, id, channel, number, delivery, bytes)?,
            (c::NO_CLIENT, None) => {
                _ = c::server_send_on_channel(server, c::ALL_CLIENTS, channel, number, delivery, bytes)?
            }
            (_, None) => _ = c::server_send_on_channel(server, receiver, channel, number, delivery, bytes)?,
        }
        // A host's node may be freed before its drawing reaches this tick, so it hears at once.
        if self.is_host() && matches!(receiver, HOST | c::NO_CLIENT) {
            self.emit(message, entity, bytes, c::NO_CLIENT);
        }
        Ok(())
    }

    /// A message that its sender had no right to send is dropped.
    pub(super) fn hear(&self, event: &c::Event, bytes: &[u8]) {
        let is_server = self.server.is_some();
        let Some(message) = self.game.messages.get(event.message_type as usize) else { return };
        if message.is_to_server != is_server || bytes.len() != message.layout.size {
            return;
        }
        if message.entity_type.is_none() {
            return self.emit(message, None, bytes, event.client);
        }
        let named = || self.entities.of_node(&self.node_of(u64::get(message.addressee.as_ref()?.bytes(bytes)))?);
        let entity = if event.has_entity == 0 { named() } else { self.entities.get(event.entity) };
        let entity = entity.filter(|entity| Some(entity.kind.number) == message.entity_type);
        if let Some(entity) = entity.filter(|entity| !is_server || entity.owner.get() == event.client) {
            self.emit(message, Some(&entity), bytes, event.client);
        }
    }

    fn emit(&self, message: &MessageType, entity: Option<&Entity>, bytes: &[u8], sender: u32) {
        let holder = entity.map_or_else(|| Some(self.session.clone().upcast()), Entity::node);
        let Some(emitter) = holder.and_then(|holder| holder.get_node_or_null(&message.emitter)) else { return };
        let arguments: Vec<_> = message.arguments.iter().map(|field| field.decode(bytes, self)).collect();
        let signal = message.signal.to_string();
        self.postpone(move |run| {
            let outer = run.sender.replace(sender);
            // An earlier handler may have freed a node that this one names.
            let is_freed = |value: &Variant| value.get_type() == VariantType::OBJECT && !value.booleanize();
            let arguments: Vec<_> =
                arguments.into_iter().map(|value| if is_freed(&value) { Variant::nil() } else { value }).collect();
            emitter.tell(&signal, &arguments);
            run.sender.set(outer);
        });
    }
}

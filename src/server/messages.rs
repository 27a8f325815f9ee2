//! The game's messages to its clients, and the events that it gets.

use super::Server;
use super::peer::{Peer, find, unlocked};
use crate::connection::handshake::Revision;
use crate::connection::messages::{Delivery, Envelope, Messages};
use crate::error::Result;
use crate::event::{Event, EventKind};
use crate::manifest::ALL_CLIENTS;
use crate::schema::Reference;
use std::sync::Mutex;

impl Server {
    pub fn messages(&mut self, client: u32) -> Result<&mut Messages> {
        find(&mut self.peers, client).map(|peer| peer.connection.messages_mut())
    }

    pub fn send_message(&mut self, client: u32, envelope: Envelope, bytes: &[u8]) -> Result {
        if self.post_message(client, envelope, bytes)? { self.record_message(client, envelope, bytes) } else { Ok(()) }
    }

    /// A message for everyone never fails for one client's sake: a client with a full backlog is dropped instead,
    /// at the next tick, since the game may be in a loop over its clients. One to an entity is only for those who see it.
    /// Gives false if it is for one client, who does not.
    pub(super) fn post_message(&mut self, client: u32, envelope: Envelope, bytes: &[u8]) -> Result<bool> {
        let (world, coder, message) = (&self.world, &mut self.message_coder, (envelope.message_type, bytes));
        let (manifest, most) = (&*world.manifest, world.manifest.datagram_message_bytes());
        if client == ALL_CLIENTS || envelope.entity.is_some() {
            // No client's version of it is longer.
            let longest = |reference| Some(Reference { generation: u16::MAX.into(), ..reference });
            let length = coder.pack(manifest, message, longest)?.len();
            let kind = if client == ALL_CLIENTS { "for several clients" } else { "to an entity" };
            ensure!(
                length <= most,
                Limit,
                "the message has {length} bytes, and one {kind} may have {most} at this mtu"
            );
        }
        let entity = envelope.entity.map(|addressee| world.find(addressee.id)).transpose()?;
        ensure!(
            entity.is_none() || envelope.delivery != Delivery::CaughtUp,
            InvalidArgument,
            "delivery is NR_DELIVERY_CAUGHT_UP, which a message to an entity cannot be"
        );
        if client != ALL_CLIENTS {
            let Peer { connection, view, .. } = find(&mut self.peers, client)?;
            if entity.is_some_and(|entity| !view.sees(world, entity)) {
                return Ok(false);
            }
            let envelope = Envelope { entity: entity.map(|entity| view.address(world, entity)), ..envelope };
            let bytes = coder.pack(manifest, message, |reference| view.for_client(world, reference))?;
            connection.messages_mut().send(envelope, world.tick, bytes)?;
            view.note_message(world, connection.messages().count());
            return Ok(true);
        }
        for peer in self.peers.values_mut().map(unlocked) {
            if entity.is_some_and(|entity| !peer.view.sees(world, entity)) {
                continue;
            }
            // A client of revision 1 cannot be waited for, and is better told early than not at all.
            let is_early = envelope.delivery == Delivery::CaughtUp && peer.connection.revision() == Revision::First;
            let delivery = if is_early { Delivery::Reliable } else { envelope.delivery };
            let envelope =
                Envelope { delivery, entity: entity.map(|entity| peer.view.address(world, entity)), ..envelope };
            let bytes = coder.pack(manifest, message, |reference| peer.view.for_client(world, reference))?;
            let is_refused = !peer.connection.messages_mut().offer(envelope, world.tick, bytes);
            peer.missed_a_message |= is_refused && envelope.delivery != Delivery::Unreliable;
            peer.view.note_message(world, peer.connection.messages().count());
        }
        Ok(true)
    }

    /// The next event that is due. `buffer` fits a datagram.
    pub fn next_event(&mut self, buffer: &mut [u8]) -> Option<Event> {
        self.sweep_without_ticks();
        if let Some(notice) = self.events.take() {
            if let (EventKind::Connected, Some(peer)) = (&notice.kind, self.peers.get_mut(&notice.client)) {
                unlocked(peer).is_announced = true;
            }
            return Some(notice);
        }
        if let Some((client, request, bytes)) = self.lobby.next_application() {
            let length = bytes.len().min(buffer.len());
            buffer[..length].copy_from_slice(&bytes[..length]);
            return Some(Event { kind: EventKind::JoinRequest { request, length }, client, tick: self.ticker.tick });
        }
        self.next_ready_client().or_else(|| self.next_message(buffer))
    }

    fn next_message(&mut self, buffer: &mut [u8]) -> Option<Event> {
        // In a pause no tick is coming for a message to wait for, and it may be the one that ends the pause.
        let moment = if self.is_idle(self.latest_time()) { f64::INFINITY } else { self.ticker.tick as f64 };
        let (first, capacity, now) = (self.next_speaker, buffer.len(), self.latest_time());
        let mut speak = |(&client, peer): (&u32, &mut Mutex<Peer>)| {
            let Peer { connection, view, message_rate, .. } = unlocked(peer);
            if !message_rate.allows_one(now) {
                return None;
            }
            let translate = |reference| view.for_server(&self.world, reference);
            let event = self.message_coder.take_sound(
                &self.world.manifest,
                (client, connection.messages_mut()),
                moment,
                buffer,
                translate,
            )?;
            if event.length() <= capacity {
                message_rate.count_one();
            }
            Some(event)
        };
        let event = self.peers.range_mut(first..).find_map(&mut speak);
        let event = event.or_else(|| self.peers.range_mut(..first).find_map(speak))?;
        // A message that did not fit keeps its turn, for when the game comes back with more room.
        self.next_speaker = event.client + u32::from(event.length() <= capacity);
        Some(event)
    }
}

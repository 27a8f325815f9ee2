//! The game's messages to the server, and the events that it gets.

use super::Client;
use super::agenda::{Addressed, Notice};
use super::scene::Horizon;
use crate::connection::State;
use crate::connection::messages::{Delivery, Envelope, Message, Messages};
use crate::error::{Result, try_reserve};
use crate::event::{Event, EventKind, ROUNDING_TICKS};
use crate::snapshot::NO_CLIENT;
use crate::snapshot::waits::{EVENT_WAIT_S, PARCEL_WAIT_S};

enum Fate {
    /// The drawing has yet to reach it.
    Early,
    /// It waits for a spawn or a despawn.
    Stuck,
    Given,
    /// It is for an entity that the game does not have.
    Dropped,
}

impl Client {
    pub fn messages(&mut self) -> Result<&mut Messages> {
        self.check_is_live()?;
        ensure!(!matches!(self.state(), State::Ended(_)), Disconnected, "the client is not connected");
        Ok(self.connection.messages_mut())
    }

    pub fn send_message(&mut self, envelope: Envelope, bytes: &[u8]) -> Result {
        ensure!(
            envelope.delivery != Delivery::CaughtUp,
            InvalidArgument,
            "delivery is NR_DELIVERY_CAUGHT_UP, which only a server can use"
        );
        let tick = self.input_sender.clock().map_or(0, |clock| clock.tick);
        let mut coder = std::mem::take(&mut self.message_coder);
        let sent =
            coder.pack(&self.manifest, (envelope.message_type, bytes), Some).and_then(|bytes| match self.state() {
                State::Greeting | State::Welcomed => self.send_early(envelope, tick, bytes),
                _ => self.messages()?.send(envelope, tick, bytes),
            });
        self.message_coder = coder;
        sent
    }

    fn send_early(&mut self, envelope: Envelope, tick: i64, bytes: &[u8]) -> Result {
        let (length, config) = (bytes.len(), self.connection.config());
        let (most, backlog) = (config.datagram_message_bytes, config.max_messages);
        ensure!(
            length <= most,
            Limit,
            "the message has {length} bytes, and until the client is connected the mtu allows {most}"
        );
        ensure!(
            self.early_messages.len() < backlog,
            Limit,
            "{backlog} messages wait for the connection, which is the backlog"
        );
        let mut copy = Vec::new();
        try_reserve(&mut copy, length)?;
        try_reserve(&mut self.early_messages, 1)?;
        self.messages()?.send(envelope, tick, bytes)?;
        copy.extend_from_slice(bytes);
        self.early_messages.push((envelope, copy));
        Ok(())
    }

    /// Gives a new session all that the game has sent so far, as of the server's `tick`.
    pub(super) fn send_early_messages(&mut self, tick: i64) {
        for (envelope, bytes) in &self.early_messages {
            self.connection.messages_mut().offer(*envelope, tick, bytes);
        }
    }

    /// From now on, has events tell of a type's changes of owner and mode, and why its entities go.
    pub fn watch_lives(&mut self, entity_type: usize) -> Result {
        self.watch.watch_lives(&self.manifest, entity_type)?;
        self.rewatch_recording()
    }

    /// From now on, has events tell of the changes to one field of a type, or with `None` to any.
    pub fn watch_field(&mut self, entity_type: usize, field: Option<usize>) -> Result {
        self.watch.watch_field(&self.manifest, &self.replicas, entity_type, field)?;
        self.rewatch_recording()
    }

    /// How far events may be given. Once the connection has ended, all that has arrived may.
    pub(super) fn horizon(&self) -> Option<Horizon> {
        let playback = if matches!(self.state(), State::Ended(_)) { f64::INFINITY } else { self.playback? };
        let patience_s = EVENT_WAIT_S + self.connection.round_trip_s().unwrap_or_default();
        let patience = self.game_time.clock().allow_for(patience_s) * self.manifest.settings.tick_rate;
        // In a pause nothing more is coming to wait for.
        let overdue_before = if self.is_server_idle { f64::INFINITY } else { playback - patience };
        Some(Horizon { playback, complete_through: self.complete_through, overdue_before })
    }

    /// The next event that the drawing has reached. `buffer` fits a datagram.
    pub fn next_event(&mut self, buffer: &mut [u8]) -> Option<Event> {
        let next = if self.is_viewing() { Self::next_viewer_event } else { Self::next_of_any_kind };
        let event = std::iter::from_fn(|| next(self, buffer)).find(|event| !matches!(event.kind, EventKind::Known));
        event.iter().for_each(|event| self.record_event(event, buffer));
        self.is_hearing_message = matches!(event, Some(Event { kind: EventKind::Message { .. }, .. }));
        if let Some(Event { kind, .. }) = &event
            && let EventKind::Spawned { id, entity_type, length: length @ 1.., .. }
            | EventKind::Despawned { id, entity_type, length: length @ 1.., .. } = *kind
            && let Some(state) = buffer.get_mut(..length)
        {
            self.put_in_world((entity_type, id), state);
        }
        event
    }

    /// Gives `None` if the message did not decode.
    fn take_message(&mut self, buffer: &mut [u8]) -> Option<Event> {
        self.message_coder.take(
            &self.manifest,
            (NO_CLIENT, self.connection.messages_mut()),
            f64::INFINITY,
            buffer,
            Some,
        )
    }

    fn next_of_any_kind(&mut self, buffer: &mut [u8]) -> Option<Event> {
        self.play();
        let connected = self.state_events[0].take();
        let event =
            connected.or_else(|| self.next_before_urgent(buffer)).or_else(|| self.scene.agenda.take_urgent(buffer));
        let event = event.or_else(|| self.next_in_order(buffer)).or_else(|| self.next_level_event(buffer));
        event.or_else(|| self.next_last_event(buffer))
    }

    /// The end of the connection, after the verdicts on the spawns that no server will now judge.
    fn next_last_event(&mut self, buffer: &mut [u8]) -> Option<Event> {
        self.state_events[1].as_ref()?;
        self.prediction.abandon_spawns();
        self.end_predicted_spawns();
        self.scene.agenda.take_urgent(buffer).or_else(|| self.state_events[1].take())
    }

    /// A despawn is urgent when its id is wanted for another life at once. The messages before it are then given early,
    /// with the spawns that they follow. The despawn cannot wait, so it passes one whose entity may yet come.
    fn next_before_urgent(&mut self, buffer: &mut [u8]) -> Option<Event> {
        self.scene.agenda.first_urgent().filter(|notice| notice.is_despawn())?;
        let overdue_before = self.horizon().map_or(f64::NEG_INFINITY, |horizon| horizon.overdue_before);
        while let Some(message) =
            self.connection.messages().peek().filter(|message| self.scene.agenda.let_urgent_pass(message))
        {
            self.scene.release_before(&message, self.connection.messages());
            self.scene.agenda.restore_set_aside(Some(&message));
            if self.scene.agenda.first_ready().is_some_and(|first| first.precedes(&message)) {
                return self.scene.agenda.take_ready(buffer);
            }
            match self.judge_by_entity(&message, overdue_before) {
                Fate::Given => match self.take_message(buffer) {
                    None => {}
                    given => return given,
                },
                Fate::Dropped => self.connection.messages_mut().discard(),
                Fate::Early | Fate::Stuck => break,
            }
        }
        None
    }

    fn next_in_order(&mut self, buffer: &mut [u8]) -> Option<Event> {
        let horizon = self.horizon()?;
        loop {
            let next = self.connection.messages().peek();
            let next = next.filter(|message| !(self.is_connected() && self.loading.holds_back(message)));
            self.scene.agenda.restore_set_aside(next.as_ref());
            let ready = self.scene.agenda.first_ready();
            let next = next.filter(|message| ready.is_none_or(|notice| !notice.precedes(message)));
            let is_before_despawn = ready.is_some_and(Notice::is_despawn);
            let fate = match next.map(|message| (message, self.judge(&message, horizon))) {
                // The message may be waiting for a later spawn, and may hold up one to the entity that has gone.
                Some((_, Fate::Stuck)) if self.scene.agenda.set_aside_ready() => continue,
                // The despawn's id is wanted again, so the messages before it can wait no longer for other spawns.
                Some((message, Fate::Stuck)) if is_before_despawn => {
                    Some(self.judge_by_entity(&message, horizon.overdue_before))
                }
                judged => judged.map(|(_, fate)| fate),
            };
            match fate {
                Some(Fate::Given) => match self.take_message(buffer) {
                    None => {}
                    given => return given,
                },
                Some(Fate::Dropped) => self.connection.messages_mut().discard(),
                _ => return self.scene.agenda.take_ready(buffer),
            }
        }
    }

    fn judge(&mut self, message: &Message, horizon: Horizon) -> Fate {
        let (tick, reached) = (self.scene.agenda.due_tick(message), horizon.playback + ROUNDING_TICKS);
        // A message from just before a pause is for the tick after the last, which the drawing may never reach. It does
        // reach the spawns and despawns before that message.
        let is_to_come = |notice: Notice| notice.precedes(message) && notice.tick as f64 > reached;
        let may_be_ahead = self.is_server_idle && !self.scene.agenda.first_waiting().is_some_and(is_to_come);
        if tick as f64 > reached + f64::from(u8::from(may_be_ahead)) {
            return Fate::Early;
        }
        let is_overdue = (tick as f64) < horizon.overdue_before;
        let is_next = tick <= self.settled_through && !self.scene.holds_up(message, self.connection.messages());
        if is_next || is_overdue || self.has_outlived_entity(message) {
            self.judge_by_entity(message, horizon.overdue_before)
        } else {
            Fate::Stuck
        }
    }

    fn has_outlived_entity(&self, message: &Message) -> bool {
        message.postmark.entity.is_some() && self.loading.has_outlived(message)
    }

    /// The fate of a message that need wait for nothing but its entity.
    fn judge_by_entity(&self, message: &Message, overdue_before: f64) -> Fate {
        let Some(addressee) = message.postmark.entity else { return Fate::Given };
        let tick = self.scene.agenda.due_tick(message);
        let has_parcels = self.manifest.format.has_parcels();
        let longer = if has_parcels { self.manifest.ticks(PARCEL_WAIT_S - EVENT_WAIT_S) } else { 0 };
        // Pieces do not name their entity, but the server says how far it has sent every spawn.
        let may_wait = |is_coming: bool| (tick + if is_coming { longer } else { 0 }) as f64 >= overdue_before;
        let may_yet_come = || addressee.age.is_some() && self.scene.ended_at(addressee.id) <= message.tick;
        match self.scene.agenda.addressed(addressee, message) {
            _ if self.has_outlived_entity(message) => Fate::Dropped,
            Addressed::TheKnownLife => Fate::Given,
            Addressed::AWaitingLife if may_wait(true) => Fate::Stuck,
            Addressed::NoLifeHere if may_wait(tick > self.settled_through) && may_yet_come() => Fate::Stuck,
            _ => Fate::Dropped,
        }
    }
}

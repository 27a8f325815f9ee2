//! A viewer's events. A seek skips all that lies between, so the game is told that every entity has gone, and then of those
//! that are there.

use super::Viewer;
use super::herald::{Herald, follow, give};
use super::reel::Reel;
use crate::client::agenda::Addressed;
use crate::client::{Client, Space};
use crate::connection::messages::Message;
use crate::event::{Event, EventKind};
use crate::recording::{Source, Subject};
use crate::snapshot::waits::{EVENT_WAIT_S, PARCEL_WAIT_S};
use crate::snapshot::{Departure, NO_CLIENT};

/// A message in a client's recording waits as the player's did. This stands for the round trip, which is not recorded.
const ROUND_TRIP_S: f64 = 0.5;

/// How the game stands to the entity that a message is for.
#[derive(Clone, Copy, PartialEq)]
enum Reach {
    /// It has had its spawn, and no despawn but a predicted one. A message to no entity counts as this.
    Known,
    ToCome,
    Gone,
}

impl Client {
    fn reach_of(&self, message: &Message, herald: &Herald) -> Reach {
        let Some(addressee) = message.postmark.entity else { return Reach::Known };
        match self.scene.agenda.addressed(addressee, message) {
            Addressed::TheKnownLife if !herald.left_out.contains(&addressee.id) => Reach::Known,
            Addressed::AWaitingLife => Reach::ToCome,
            Addressed::NoLifeHere if self.scene.ended_at(addressee.id) <= message.tick => Reach::ToCome,
            _ => Reach::Gone,
        }
    }

    /// The state that goes with an entity's spawn or despawn. It is empty unless its type is watched.
    fn state_for_event(&mut self, entity_type: usize, id: u32) -> Vec<u8> {
        let declared = &self.manifest.types[entity_type];
        if !declared.predict_spawns && !self.watch.watches_lives(entity_type) {
            return Vec::new();
        }
        let mut state = declared.schema.neutral().to_vec();
        if self.sample(entity_type, id, Space::Local, &mut state).is_ok_and(|is_drawn| is_drawn) {
            self.put_in_world((entity_type, id), &mut state);
        } else if let Some(replica) =
            self.replicas.get(id).filter(|replica| replica.identity.entity_type == entity_type)
        {
            state.copy_from_slice(&replica.state);
        }
        state
    }

    /// Call it while the scene is still the old one.
    pub(super) fn bid_farewell(&mut self, viewer: &mut Viewer) {
        let (herald, tick) = (&mut viewer.herald, viewer.target.floor() as i64);
        herald.greetings.clear();
        herald.passed.clear();
        for (id, (entity_type, client)) in std::mem::take(&mut herald.told) {
            let (state, cause) = (self.state_for_event(entity_type, id), Departure::Cleared);
            let kind = EventKind::Despawned { id, entity_type, cause, length: state.len(), is_repeat: true };
            herald.farewells.push_back((Event { kind, client, tick }, state));
        }
    }

    /// Takes the events and the messages that a seek has come to, and gives the game none of them.
    pub(super) fn pass_over_events(&mut self, viewer: &mut Viewer, reel: &mut Reel) {
        while let Some(event) = self.scene.agenda.skip() {
            follow(&mut viewer.herald.passed, &event);
        }
        // A message of the very tick that is sought has not been skipped, but a change of level has cleared the world.
        let is_passed = |tick: f64, subject| {
            tick < reel.view.playback || (tick == reel.view.playback && matches!(subject, Subject::Level(_)))
        };
        let count = reel.letters.iter().rposition(|letter| is_passed(letter.note.tick as f64, letter.note.subject));
        (0..count.map_or(0, |last| last + 1)).for_each(|_| drop(reel.pop_letter()));
    }

    /// Queues the spawn of each entity that a seek has found.
    pub(super) fn greet(&mut self, viewer: &mut Viewer) {
        let (herald, tick) = (&mut viewer.herald, self.playback.unwrap_or(viewer.position).floor() as i64);
        let is_repeat = herald.has_spawned || viewer.position > viewer.span.0;
        herald.left_out = self.scene.agenda.announced().collect();
        for (id, (entity_type, client)) in std::mem::take(&mut herald.passed) {
            // One that was drawn ahead is gone before its despawn's turn, and has no state left to spawn with.
            let state = &mut viewer.room[..self.manifest.types[entity_type].schema.size()];
            state.copy_from_slice(self.manifest.types[entity_type].schema.neutral());
            if self.replicas.get(id).is_none() && !self.sample(entity_type, id, Space::Local, state).unwrap_or(false) {
                continue;
            }
            let state = self.state_for_event(entity_type, id);
            let kind = EventKind::Spawned { id, entity_type, length: state.len(), is_repeat };
            herald.greetings.push_back((Event { kind, client, tick }, state));
        }
    }

    /// A game that takes no events must not have them pile up.
    pub(super) fn drop_excess_messages(&mut self, viewer: &Viewer, reel: &mut Reel) {
        while reel.letters.get(viewer.max_messages).is_some_and(|letter| letter.note.tick as f64 <= reel.view.playback)
        {
            reel.pop_letter();
            self.scene.agenda.dropped += 1;
        }
    }

    pub(in crate::client) fn next_viewer_event(&mut self, buffer: &mut [u8]) -> Option<Event> {
        // An event that was given early may have let others become due, and drawing would show those.
        self.play();
        let mut viewer = self.viewer.take()?;
        let event = self.next_recorded_event(&mut viewer, buffer);
        if let Some(event) = event.as_ref().filter(|event| event.length() <= buffer.len()) {
            let herald = &mut viewer.herald;
            if let EventKind::Spawned { id, .. } = event.kind {
                herald.has_spawned = true;
                herald.left_out.remove(&id);
            }
            follow(&mut herald.told, event);
            if let EventKind::Level { level } = event.kind {
                (herald.level, herald.is_loading) = (Some(level), true);
            }
        }
        self.viewer = Some(viewer);
        event
    }

    fn next_recorded_event(&mut self, viewer: &mut Viewer, buffer: &mut [u8]) -> Option<Event> {
        let (herald, tick) = (&mut viewer.herald, viewer.position.floor() as i64);
        if !std::mem::replace(&mut herald.has_connected, true) {
            return Some(Event { kind: EventKind::Connected, client: self.id, tick });
        }
        if !herald.farewells.is_empty() {
            return give(&mut herald.farewells, buffer);
        }
        let reel = viewer.reel.as_mut().filter(|_| !herald.is_loading && !viewer.must_seek)?;
        if let Some(level) = reel.level.filter(|&level| herald.loads_levels && herald.level != Some(level)) {
            return Some(Event { kind: EventKind::Level { level }, client: self.id, tick });
        }
        if let Some((Event { kind: EventKind::Spawned { id, entity_type, length, .. }, .. }, state)) =
            herald.greetings.front_mut()
        {
            // The game may have begun to watch the type since the seek.
            if state.is_empty() {
                *state = self.state_for_event(*entity_type, *id);
                *length = state.len();
            }
            return give(&mut herald.greetings, buffer);
        }
        // The player's messages waited for the packets with the spawns before them.
        let is_held = reel.due_change().is_some();
        let may_wait = viewer.source == Source::Client && viewer.position < viewer.span.1 && !is_held;
        let wait_s = if self.manifest.format.has_parcels() { PARCEL_WAIT_S } else { EVENT_WAIT_S };
        let patience = self.manifest.ticks(wait_s + ROUND_TRIP_S);
        loop {
            let next = reel.letters.front().map(|letter| letter.message());
            // A despawn whose id is wanted again has the messages before it given early, as they were to the player.
            let early = next.filter(|message| self.scene.agenda.let_urgent_pass(message));
            early.iter().for_each(|message| self.scene.release_before(message, self.connection.messages()));
            self.scene.agenda.restore_set_aside(next.as_ref());
            let reach = next.map_or(Reach::Known, |message| self.reach_of(&message, herald));
            let agenda = &mut self.scene.agenda;
            let next = next.filter(|message| agenda.first_ready().is_none_or(|notice| !notice.precedes(message)));
            // The despawn passed a message whose entity had yet to come.
            let early = early.filter(|_| !(may_wait && next.is_some() && reach == Reach::ToCome));
            let (tick, reached) = (next.map(|message| agenda.due_tick(&message)), reel.view.playback);
            let is_stuck = tick.is_some_and(|tick| {
                let is_ahead = reach == Reach::ToCome || reel.newest_snapshot < tick;
                (may_wait && is_ahead && (tick as f64..(tick + patience) as f64).contains(&reached))
                    || (is_held && reach == Reach::ToCome && agenda.first_ready().is_some())
            });
            let is_due = early.is_some() || (!is_stuck && tick.is_some_and(|tick| tick as f64 <= reached));
            let event = if early.is_none() && agenda.first_urgent().is_some() {
                agenda.take_urgent(buffer)
            } else if let Some(message) = next.filter(|_| is_due) {
                if reach != Reach::Known || message.length > viewer.max_message_bytes.max(buffer.len()) {
                    agenda.dropped += u64::from(reach == Reach::Known);
                    reel.pop_letter();
                    continue;
                }
                if let Some(room) = buffer.get_mut(..message.length) {
                    let letter = reel.pop_letter()?;
                    room.copy_from_slice(&letter.bytes);
                    match letter.note.subject {
                        Subject::Level(level) if herald.loads_levels => {
                            return Some(Event {
                                kind: EventKind::Level { level },
                                client: self.id,
                                tick: message.tick,
                            });
                        }
                        Subject::Level(_) => continue,
                        Subject::Message { .. } => {}
                    }
                }
                Some(Event { kind: EventKind::Message(message), client: NO_CLIENT, tick: message.tick })
            } else if is_stuck && agenda.set_aside_ready() {
                continue;
            } else {
                agenda.take_ready(buffer)
            };
            match event.as_ref().map(|event| &event.kind) {
                // The server's entity has the id that its early drawing had, so there is no verdict to tell of.
                Some(EventKind::Judged { .. }) => {}
                // A seek may have left its entity out.
                Some(EventKind::Despawned { id, .. } | EventKind::Changed { id, .. })
                    if !herald.told.contains_key(id)
                        && event.as_ref().is_some_and(|event| event.length() <= buffer.len()) => {}
                _ => return event,
            }
        }
    }
}

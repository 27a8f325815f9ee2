//! A change of level, as the client's game sees it: every entity goes, an event names the level, and the game says when it is
//! ready.

use super::Client;
use crate::connection::State;
use crate::connection::handshake::Revision;
use crate::error::{Outcome, Result};
use crate::event::{Event, EventKind, ROUNDING_TICKS};
use crate::snapshot::level::LevelNotice;

/// The event waits this long for the messages before it.
const PATIENCE_S: f64 = 4.0;
/// A server may begin its own load this long after it has heard that a quick client is ready.
const BEFORE_BLOCK_S: f64 = 1.0;

impl Client {
    /// Whether the packets of this connection tell of levels.
    pub(super) fn has_levels(&self) -> bool {
        self.loading.is_wanted && self.connection.revision() == Revision::Second
    }

    /// How long either end may be blocked, if one may be loading.
    pub(super) fn loading_limit_s(&self) -> Option<f64> {
        self.loading.limit_since(self.connection.peer_tick() - self.manifest.ticks(BEFORE_BLOCK_S))
    }

    pub fn mark_ready(&mut self) -> Result<Outcome> {
        ensure!(self.loading.is_wanted, InvalidState, "the server waits for no client unless it sets loads_levels");
        if let Some(outcome) = self.mark_viewer_ready() {
            return outcome;
        }
        ensure!(!matches!(self.state(), State::Ended(_)), Disconnected, "the client is not connected");
        ensure!(
            self.has_levels() || self.state() == State::Greeting,
            VersionMismatch,
            "the server is of release 1.0.0, which has no levels"
        );
        match self.loading.finish() {
            Some(outcome) => Ok(outcome),
            None => bail!(InvalidState, "no level is being loaded: say so after NR_EVENT_LEVEL"),
        }
    }

    /// The event of a change of level, or a despawn that must come before it. Call it when no other event is due.
    pub(super) fn next_level_event(&mut self, buffer: &mut [u8]) -> Option<Event> {
        let LevelNotice { level, place, .. } = self.loading.untold().filter(|_| self.is_connected())?;
        // In a pause the drawing goes no further than the last tick that was sent.
        let tick = if self.is_server_idle { place.tick.min(self.connection.peer_tick()) } else { place.tick };
        self.playback.filter(|playback| playback + ROUNDING_TICKS >= tick as f64)?;
        let messages = self.connection.messages();
        let is_next = place.awaits.is_none_or(|serial| messages.has_all_before(serial))
            && messages.peek().is_none_or(|message| self.loading.holds_back(&message));
        if !is_next && self.loading.waited_s(self.frame_time.latest()?) < PATIENCE_S {
            return None;
        }
        // All that the scene still holds is of the old level.
        self.scene.release_all(messages);
        // The game may have run no steps since the change came.
        self.end_predicted_spawns();
        self.scene.agenda.take_urgent(buffer).or_else(|| self.scene.agenda.take_ready(buffer)).or_else(|| {
            self.loading.note_told();
            Some(Event { kind: EventKind::Level { level }, client: self.id, tick: place.tick })
        })
    }
}

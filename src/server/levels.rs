//! Clearing the world, and changing its level.

use super::Server;
use super::peer::unlocked;
use crate::event::{Event, EventKind};
use crate::snapshot::Departure;

impl Server {
    pub fn despawn_all(&mut self) {
        self.remove_all(Departure::Despawned, None);
    }

    fn remove_all(&mut self, cause: Departure, listed: Option<&[u32]>) {
        for entity in 0..self.world.entities.len() as u32 {
            if self.world.entities[entity as usize].is_alive {
                self.remove_entity(entity, cause, listed);
            }
        }
    }

    pub fn begin_level(&mut self, level: u32) {
        // No clip can show two levels.
        self.recordings.forget_clips();
        self.level = Some(level);
        self.recordings.feed(|tap| tap.follow_sights(&self.world, &mut self.peers));
        // A view that has been emptied first has no despawns to hear of.
        let mut open = Vec::new();
        for (&client, peer) in self.peers.iter_mut().map(|(client, peer)| (client, unlocked(peer))) {
            peer.begin_level(&self.world, level, self.settings.max_loading_s);
            open.extend((!peer.view.interest.is_closed).then_some(client));
        }
        self.remove_all(Departure::Cleared, Some(&open));
        self.begin_keeping();
        self.recordings.feed(|tap| tap.note_level(&self.world, &mut self.peers, level));
    }

    /// The next client that has become ready for the level. A later change withdraws the news of an earlier one.
    pub(super) fn next_ready_client(&mut self) -> Option<Event> {
        let level = self.level?;
        let client =
            self.peers.iter_mut().find_map(|(&client, peer)| unlocked(peer).loading.take_news().then_some(client))?;
        Some(Event { kind: EventKind::Ready { level }, client, tick: self.ticker.tick })
    }
}

//! What the game asks of the match's recording, and where the server's tick feeds the taps.

use super::Recordings;
use super::tap::{self, Tap};
use crate::connection::messages::Envelope;
use crate::error::Result;
use crate::manifest::ALL_CLIENTS;
use crate::recording::{Addressing, Outbox, RecorderSettings, RecorderStats, Subject, no_room};
use crate::server::Server;
use crate::server::peer::unlocked;

impl Server {
    pub fn start_recording(&mut self, settings: RecorderSettings) -> Result {
        settings.check()?;
        ensure!(self.recordings.of_match.is_none(), InvalidState, "the server is recording already");
        let Some(tap) = Tap::new(&self.world, self.level, settings.max_message_bytes) else {
            return Err(no_room("a recording"));
        };
        self.recordings.outbox.begin(settings);
        self.recordings.of_match = Some(Box::new(tap));
        Ok(())
    }

    pub fn stop_recording(&mut self) -> Result {
        let Some(mut tap) = self.recordings.end_match() else {
            return self.recordings.outbox.check_has_failed("server");
        };
        tap.finish(&self.world, &mut self.peers, self.ticker.tick);
        self.recordings.outbox.add(|bytes| tap.recorder.write_chunk(bytes));
        Ok(())
    }

    pub fn abandon_recording(&mut self) {
        self.recordings.end_match();
        self.recordings.outbox.clear();
    }

    pub fn add_marker(&mut self, code: u32, text: &str) -> Result {
        let Some(tap) = &mut self.recordings.of_match else { return self.recordings.outbox.check_has_failed("server") };
        tap.recorder.add_marker(self.world.tick, code, text)
    }

    pub fn outbox(&mut self) -> &mut Outbox {
        &mut self.recordings.outbox
    }

    pub fn recorder_stats(&self) -> RecorderStats {
        let (tap, stats) =
            (&self.recordings.of_match, self.recordings.outbox.stats(self.recordings.of_match.is_some()));
        let dropped_messages = stats.dropped_messages + tap.as_ref().map_or(0, |tap| tap.recorder.dropped_messages);
        RecorderStats { dropped_messages, ..stats }
    }

    /// Records the tick that has just ended. When ticks run in a burst, clients get only the last, and so it must
    /// know whether another `follows` at once.
    pub(in crate::server) fn record_tick(&mut self, tick: i64, follows: bool) {
        if self.recordings.is_on() {
            let was_sent = self.peers.values_mut().any(|peer| unlocked(peer).view.reviewed_tick() == Some(tick));
            self.recordings.feed(|tap| tap.end_tick(&self.world, &mut self.peers, tick, was_sent || !follows));
        }
    }

    /// Call it before a tick begins. The last one's packets have then been written, so the views are up to date, and
    /// a chunk can end.
    pub(in crate::server) fn record_sights(&mut self) {
        let (world, Recordings { of_match, outbox, kept, kept_s, .. }) = (&self.world, &mut self.recordings);
        if let Some(tap) = of_match {
            tap.follow_sights(world, &mut self.peers);
            if tap.can_end_chunk(world, outbox.settings.chunk_s) {
                outbox.add(|bytes| tap.end_chunk(bytes));
            }
        }
        kept.iter_mut().for_each(|kept| kept.follow(world, &mut self.peers, *kept_s));
        self.recordings.drop_failed();
    }

    pub(in crate::server) fn record_message(&mut self, client: u32, envelope: Envelope, bytes: &[u8]) -> Result {
        let client = (client != ALL_CLIENTS).then_some(client);
        let to = Addressing { client, entity: envelope.entity.map(|addressee| addressee.id) };
        let (world, Envelope { message_type, channel, .. }) = (&self.world, envelope);
        if self.recordings.is_on() {
            let bytes =
                self.message_coder.pack(&world.manifest, (message_type, bytes), |to| tap::recorded(world, to))?;
            if let (Some(kept), None, Some(id)) = (&mut self.recordings.kept, to.client, to.entity) {
                kept.note_receivers(world, &mut self.peers, world.find(id)?);
            }
            self.recordings.feed(|tap| tap.add_note(world, Subject::Message { message_type, channel, to }, bytes));
        }
        Ok(())
    }
}

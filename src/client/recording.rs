//! Records what the client is sent, and the moments that it draws.

use super::Client;
use super::tap::Tap;
use crate::error::Result;
use crate::event::{Event, EventKind};
use crate::memory::Grow;
use crate::recording::{
    Addressing, Batch, BatchKind, Leave, MAX_REACH_S, Note, Outbox, Recorder, RecorderSettings, RecorderStats, Source,
    State, Subject, View, check_marker,
};
use crate::snapshot::{Departure, Identity, Place};
use crate::time::TickTime;

/// Views are at least this many ticks apart, so a fast display does not swell the recording.
const VIEW_SPACING: f64 = 0.75;

impl Client {
    pub fn start_recording(&mut self, settings: RecorderSettings) -> Result {
        self.check_is_live()?;
        settings.check()?;
        ensure!(!self.recording.is_on, InvalidState, "the client is recording already");
        self.recording.is_on = true;
        self.recording.outbox.begin(settings);
        Ok(())
    }

    pub fn stop_recording(&mut self) -> Result {
        if !self.recording.is_on {
            return self.recording.outbox.check_has_failed("client");
        }
        if let Some(mut tap) = self.recording.end() {
            self.recording.outbox.add(|bytes| tap.recorder.write_chunk(bytes));
        }
        Ok(())
    }

    pub fn abandon_recording(&mut self) {
        self.recording.end();
        self.recording.outbox.clear();
    }

    pub fn add_marker(&mut self, code: u32, text: &str) -> Result {
        if !self.recording.is_on {
            return self.recording.outbox.check_has_failed("client");
        }
        let Some(tap) = &mut self.recording.tap else {
            check_marker(text, self.recording.early_markers.len())?;
            self.recording.early_markers.push((code, text.into()));
            return Ok(());
        };
        tap.recorder.add_marker(tap.tick.max(tap.view_time as i64), code, text)
    }

    pub fn outbox(&mut self) -> &mut Outbox {
        &mut self.recording.outbox
    }

    pub fn recorder_stats(&self) -> RecorderStats {
        let (tap, stats) = (&self.recording.tap, self.recording.outbox.stats(self.recording.is_on));
        let dropped_messages = stats.dropped_messages + tap.as_ref().map_or(0, |tap| tap.recorder.dropped_messages);
        RecorderStats { dropped_messages, ..stats }
    }

    /// Call it before a packet's records are applied.
    pub(super) fn record_packet(&mut self, tick: i64, is_snapshot: bool) {
        if !self.recording.is_on {
            return;
        }
        let Some(mut tap) = self.recording.tap.take().or_else(|| self.begin_tap(tick)) else {
            return self.recording.drop_if_failed();
        };
        let outbox = &mut self.recording.outbox;
        // A server that sends without ever moving on must not make one chunk grow for ever.
        let ticks = if tick > tap.tick { self.manifest.ticks(outbox.settings.chunk_s) } else { i64::MAX };
        if tap.recorder.is_full(ticks) {
            outbox.add(|bytes| tap.recorder.end_chunk(bytes));
        }
        tap.tick = tick;
        if is_snapshot {
            tap.recorder.begin_snapshot(tick);
            tap.recorder.extend_player(self.id, tick);
        }
        self.recording.tap = Some(tap);
        self.recording.drop_if_failed();
    }

    fn begin_tap(&mut self, tick: i64) -> Option<Box<Tap>> {
        let mut tap = Box::new(Tap {
            recorder: Recorder::new(&self.manifest, Source::Client, tick, self.recording.level)?,
            has_generations: self.manifest.format.has_generations,
            tick,
            rested_until: None,
            view_time: f64::MIN,
            stepped_tick: i64::MIN,
            stepped: Vec::new(),
            were_stepped: Vec::new(),
            state: self.manifest.room_for_state(),
            lanes: self.manifest.format.room_for_lanes(),
        });
        tap.recorder.extend_player(self.id, tick);
        self.replicas.iter().for_each(|(slot, replica)| tap.write_replica(&self.manifest, slot, replica));
        for (code, text) in self.recording.early_markers.drain(..) {
            tap.recorder.add_marker(tick, code, &text).expect("it has been checked");
        }
        Some(tap)
    }

    /// Records the frame that has just begun. Its time is that of the snapshots that are arriving.
    pub(super) fn record_view(&mut self) {
        let predicted = self.predicted_clock().map(|clock| clock.moment() - 1.0);
        let Some((tap, (playback, present))) = self.recording.tap.as_mut().zip(self.playback.zip(self.drawn_present))
        else {
            return;
        };
        let time = if self.host.is_some() { playback } else { self.timeline.present().unwrap_or(playback) };
        // A client that hears nothing goes on drawing, and the chunk could not end.
        let is_heard =
            time - (tap.tick as f64) < self.manifest.ticks(self.recording.outbox.settings.chunk_s.max(5.0)) as f64;
        if is_heard && time >= tap.view_time + VIEW_SPACING {
            let arrived = self.connection.peer_tick() + i64::from(self.host.is_some());
            tap.view_time = time;
            tap.recorder
                .add_view(self.id, View { time, playback, predicted: predicted.unwrap_or(time), present, arrived });
            self.recording.drop_if_failed();
        }
    }

    /// Records the predicted entities as the last frame drew them at the start of its tick.
    pub(super) fn record_steps(&mut self) {
        let Some((clock, tap)) = self.predicted_clock().zip(self.recording.tap.as_mut()) else { return };
        let batch = Batch { tick: clock.tick - 1, kind: BatchKind::Snapshot };
        if batch.tick <= tap.stepped_tick || !self.connection.is_open() {
            return;
        }
        let rested_until = Some(std::mem::replace(&mut tap.stepped_tick, batch.tick));
        std::mem::swap(&mut tap.stepped, &mut tap.were_stepped);
        tap.stepped.clear();
        if tap.recorder.fail_if(!tap.stepped.grow_to(self.prediction.lifespans().count())) {
            return self.recording.drop_if_failed();
        }
        // A server that waits for inputs can leave the clock further behind than a view can say.
        let is_in_reach = (tap.tick - batch.tick).abs() < self.manifest.ticks(MAX_REACH_S);
        let lifespans = self.prediction.lifespans().filter(|_| is_in_reach);
        for (slot, replica) in lifespans.filter_map(|(id, ..)| self.replicas.find(id)) {
            tap.stepped.push(slot);
            let (identity, schema) =
                (tap.identity(slot, replica), &self.manifest.types[replica.identity.entity_type].schema);
            let (drawn, clock) = (&mut tap.state[..schema.size()], TickTime { fraction: 0.0, ..clock });
            drawn.copy_from_slice(schema.neutral());
            let teleports = self.prediction.draw(identity.id, clock, drawn);
            let Some(teleports) = teleports.filter(|_| schema.check("state", drawn).is_ok()) else { continue };
            schema.quantiser().quantise(drawn, replica.audience, tap.lanes.as_flattened_mut());
            let (identity, writer) = (Identity { teleports, ..identity }, &mut tap.recorder.steps);
            let state = State {
                identity,
                lanes: &tap.lanes,
                resting: false,
                birth: None,
                rested_until,
                teleport_tick: batch.tick,
            };
            let state = State { resting: writer.has(slot, state), ..state };
            writer.begin(batch);
            if !writer.has_resting(slot, state) {
                writer.write(batch, slot, state);
            }
        }
        tap.stepped.sort_unstable();
        for &slot in tap.were_stepped.iter().filter(|slot| tap.stepped.binary_search(slot).is_err()) {
            let leave = Leave { place: Place::at(batch.tick), cause: Departure::OutOfView, last: None };
            tap.recorder.steps.leave(batch.tick, slot, leave);
        }
        self.recording.drop_if_failed();
    }

    /// Records a message or a change of level that the game is being given.
    pub(super) fn record_event(&mut self, event: &Event, buffer: &[u8]) {
        if let EventKind::Level { level } = event.kind {
            self.recording.level = Some(level);
        }
        let Some((tap, bytes)) = self.recording.tap.as_mut().zip(buffer.get(..event.length())) else { return };
        match event.kind {
            EventKind::Level { level } => {
                let index = self.loading.notice().map_or(0, |notice| notice.place.messages);
                tap.recorder.add_note(Note { tick: event.tick, index, subject: Subject::Level(level) }, &[]);
            }
            EventKind::Message(message) if !message.is_cancelled => {
                let (message_type, channel, postmark) = (message.message_type, message.channel, message.postmark);
                let to = Addressing { client: None, entity: postmark.entity.map(|entity| entity.id) };
                let note = Note {
                    tick: message.tick,
                    index: postmark.index,
                    subject: Subject::Message { message_type, channel, to },
                };
                let most = self.recording.outbox.settings.max_message_bytes.max(self.manifest.datagram_message_bytes());
                match self.message_coder.pack(&self.manifest, (message_type, bytes), Some) {
                    Ok(packed) if packed.len() <= most => tap.recorder.add_note(note, packed),
                    _ => tap.recorder.dropped_messages += 1,
                }
            }
            _ => {}
        }
        self.recording.drop_if_failed();
    }
}

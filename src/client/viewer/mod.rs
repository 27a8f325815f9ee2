//! A client that plays a recording in place of a connection. `controls` has its frame, `reel` has the chunks that are being
//! read, `playing` passes them to the scene, and `events` gives the game its events.

mod controls;
mod events;
mod herald;
mod playing;
mod reel;

use super::scene::SceneSettings;
use crate::recording::{Description, Matching, Recording, Source};
use herald::Herald;
use reel::{Reel, Shelf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

/// A recording is shared by the game's handle and by every client that plays it.
pub type SharedRecording = Arc<Mutex<Recording>>;

/// A panic under the lock poisons the handle that was in use, so the lock's own poison says nothing more.
pub fn lock(recording: &SharedRecording) -> MutexGuard<'_, Recording> {
    recording.lock().unwrap_or_else(PoisonError::into_inner)
}

#[derive(Clone, Copy)]
pub struct ViewerStats {
    pub position: f64,
    pub snapshot_tick: i64,
    pub speed: f64,
    pub followed: Option<u32>,
    pub is_waiting: bool,
    pub has_ended: bool,
}

pub struct Viewer {
    recording: SharedRecording,
    description: Arc<Description>,
    source: Source,
    /// The first and the last tick.
    span: (f64, f64),
    matching: Matching,
    scene_settings: SceneSettings,
    max_messages: usize,
    max_message_bytes: usize,
    speed: f64,
    followed: Option<u32>,
    /// Where the drawing is, and where it is to be. They differ while it waits for a chunk.
    position: f64,
    target: f64,
    /// The drawing is to begin afresh at the target, and then to play on by these ticks.
    must_seek: bool,
    ticks_after_seek: f64,
    shelf: Shelf,
    reel: Option<Reel>,
    herald: Herald,
    /// It fits any state.
    room: Vec<u8>,
}

impl Viewer {
    fn seek(&mut self, moment: f64) {
        (self.target, self.must_seek) = (moment.clamp(self.span.0, self.span.1), true);
        self.ticks_after_seek = 0.0;
    }

    /// Whether the drawing is held at a change of level, until the game has heard of that and has loaded.
    fn awaits_game(&self, reel: &Reel) -> bool {
        self.herald.is_loading || reel.due_change().is_some()
    }

    /// The first snapshot at or after the position. Those beyond a change of level are not read yet, so its tick stands for them.
    fn snapshot_tick(&self) -> i64 {
        let Some(reel) = &self.reel else { return 0 };
        let held = if reel.has_passed_change { Some(i64::MIN) } else { reel.next_change.map(|change| change.tick) };
        let held = held.filter(|_| self.followed.is_none()).map(|tick| tick.max(self.position.ceil() as i64));
        reel.coming_snapshots.front().copied().or(held).unwrap_or(reel.newest_snapshot)
    }

    /// Where the drawing will be once it has its chunks.
    fn destination(&self) -> f64 {
        (self.target + self.ticks_after_seek).min(self.span.1)
    }

    /// The tick of the newest snapshot that has been read, and the moment of the predicted entities.
    pub fn progress(&self) -> (i64, f64) {
        self.reel.as_ref().map_or((0, 0.0), |reel| (reel.newest_snapshot, reel.view.predicted))
    }
}

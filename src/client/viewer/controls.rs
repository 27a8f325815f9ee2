//! A viewer's creation and its frame, and what the game asks of it.

use super::herald::Herald;
use super::reel::Shelf;
use super::{SharedRecording, Viewer, ViewerStats, lock};
use crate::client::scene::SceneSettings;
use crate::client::{Client, ClientSettings};
use crate::error::{Outcome, Result, in_range};
use crate::manifest::Manifest;
use crate::recording::{Matching, Source};
use crate::snapshot::NO_CLIENT;
use crate::time::MAX_TICK;
use std::sync::Arc;

const MAX_SPEED: f64 = 1000.0;
/// A longer frame counts as this long, so that a hitch in the game does not skip the match.
const LONGEST_FRAME_S: f64 = 1.0;
/// The longest step forward.
const MAX_STEP_S: f64 = 600.0;
/// The scene has room for at least this much ahead of what it draws.
const LEAST_SAMPLES_S: f64 = 0.5;

impl Client {
    /// With no manifest, the states are as the recording describes them.
    pub fn viewing(
        manifest: Option<Arc<Manifest>>,
        recording: SharedRecording,
        settings: ClientSettings,
    ) -> Result<Self> {
        let index = lock(&recording);
        let (description, source, (first_tick, last_tick)) =
            (index.description()?.clone(), index.source(), index.ticks());
        let followed = index.players.keys().next().copied().filter(|_| source != Source::Server);
        drop(index);
        let manifest = Arc::new(manifest.as_ref().unwrap_or(&description.manifest).at_rates_of(&description.manifest));
        let matching = Matching::new(&description, manifest.clone())?;
        let mut client = Self::new(manifest.clone(), settings)?;
        (client.complete_through, client.id) = (i64::MAX, followed.unwrap_or(NO_CLIENT));
        client.viewer = Some(Box::new(Viewer {
            recording,
            description,
            source,
            span: (first_tick as f64, last_tick as f64),
            matching,
            scene_settings: SceneSettings {
                min_delay_s: settings.min_delay_s.max(LEAST_SAMPLES_S),
                ..settings.scene()
            },
            max_messages: settings.max_messages,
            max_message_bytes: settings.max_message_bytes.max(manifest.datagram_message_bytes()),
            speed: 1.0,
            followed,
            position: first_tick as f64,
            target: first_tick as f64,
            must_seek: true,
            ticks_after_seek: 0.0,
            shelf: Shelf::default(),
            reel: None,
            herald: Herald::new(settings.loads_levels),
            room: manifest.room_for_state(),
        }));
        client.control(|_| Ok(()))?;
        Ok(client)
    }

    pub fn is_viewing(&self) -> bool {
        self.viewer.is_some()
    }

    pub fn check_is_live(&self) -> Result {
        ensure!(!self.is_viewing(), InvalidState, "the client plays a recording, and has no server");
        Ok(())
    }

    /// Changes what is wanted of the viewer, and then brings the drawing as near to that as its chunks allow.
    fn control(&mut self, change: impl FnOnce(&mut Viewer) -> Result) -> Result {
        let Some(mut viewer) = self.viewer.take() else {
            bail!(InvalidState, "the client plays no recording: create one with nr_client_play");
        };
        let outcome = change(&mut viewer).and_then(|()| self.catch_up(&mut viewer));
        self.viewer = Some(viewer);
        outcome
    }

    pub(in crate::client) fn advance_viewer(&mut self, now: f64) -> Result {
        let ticks = self.frame_time.elapsed(now)?.min(LONGEST_FRAME_S) * self.manifest.settings.tick_rate;
        self.frame_time.set(now);
        self.is_hearing_message = false;
        self.control(|viewer| {
            // Time that is spent waiting is not made up for.
            if !viewer.must_seek && viewer.position == viewer.target && !viewer.herald.is_loading {
                viewer.target = (viewer.position + ticks * viewer.speed).min(viewer.span.1);
            }
            Ok(())
        })
    }

    pub fn seek(&mut self, moment: f64) -> Result {
        in_range("moment", moment, -MAX_TICK as f64, MAX_TICK as f64)?;
        self.control(|viewer| {
            viewer.seek(moment);
            Ok(())
        })
    }

    /// A step forward plays what it passes, and one back is a seek.
    pub fn step_recording(&mut self, ticks: f64) -> Result {
        in_range("ticks", ticks, -MAX_TICK as f64, self.manifest.ticks(MAX_STEP_S) as f64)?;
        self.control(|viewer| {
            if ticks < 0.0 {
                viewer.seek(viewer.destination() + ticks);
            } else if viewer.must_seek {
                viewer.ticks_after_seek += ticks;
            } else {
                viewer.target = (viewer.target + ticks).min(viewer.span.1);
            }
            Ok(())
        })
    }

    pub fn set_speed(&mut self, speed: f64) -> Result {
        self.control(|viewer| in_range("speed", speed, 0.0, MAX_SPEED).map(|speed| viewer.speed = speed))
    }

    pub fn follow(&mut self, player: Option<u32>) -> Result {
        self.control(|viewer| {
            if let Some(player) = player.filter(|player| !lock(&viewer.recording).players.contains_key(player)) {
                bail!(NotFound, "client {player} is not in the recording");
            }
            viewer.must_seek |= std::mem::replace(&mut viewer.followed, player) != player;
            Ok(())
        })
    }

    pub fn set_default_state(&mut self, entity_type: usize, state: &[u8]) -> Result {
        self.control(|viewer| viewer.matching.set_default(entity_type, state).map(|()| viewer.must_seek = true))
    }

    /// The first seek was made before the game could watch anything. It is made again, unless the game has had events of it.
    pub(in crate::client) fn rewatch_recording(&mut self) -> Result {
        if self.viewer.as_ref().is_none_or(|viewer| viewer.herald.has_spawned || viewer.position > viewer.span.0) {
            return Ok(());
        }
        self.control(|viewer| {
            viewer.must_seek = true;
            Ok(())
        })
    }

    pub fn viewer_stats(&self) -> Result<ViewerStats> {
        let Some(viewer) = &self.viewer else { bail!(InvalidState, "the client plays no recording") };
        let Viewer { speed, followed, target, .. } = **viewer;
        let is_waiting = viewer.must_seek || viewer.position < target;
        Ok(ViewerStats {
            position: viewer.destination(),
            snapshot_tick: viewer.snapshot_tick(),
            speed,
            followed,
            is_waiting,
            has_ended: !is_waiting && target >= viewer.span.1,
        })
    }

    pub(in crate::client) fn mark_viewer_ready(&mut self) -> Option<Result<Outcome>> {
        let outcome = self.viewer.as_mut()?.herald.mark_ready();
        // The level's first spawns must be here before its first messages are taken.
        Some(outcome.and_then(|outcome| self.control(|_| Ok(())).map(|()| outcome)))
    }
}

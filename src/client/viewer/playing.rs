//! Moves a viewer's drawing along its recording. The scene is given each record at the moment that the followed player had
//! it, so the client's own code draws what that player drew.

use super::reel::Reel;
use super::{Viewer, lock};
use crate::client::Client;
use crate::client::layer::Moments;
use crate::client::listeners::present;
use crate::client::riders::Riders;
use crate::client::scene::Scene;
use crate::connection::messages::Message;
use crate::error::Result;
use crate::event::ROUNDING_TICKS;
use crate::manifest::Manifest;
use crate::playback::Marks;
use crate::recording::{Batch, BatchKind, Change, Damage, Leave, Matching, PREROLL_S, Source, State, View};
use crate::replicas::{RecordTime, Replica};
use crate::snapshot::{Birth, Delta, Departure, FullState, Identity, Mode, NO_CLIENT, Place, Record};

/// Chunks are asked for at least this far ahead, and no further than the second.
const READ_AHEAD_S: (f64, f64) = (1.0, 20.0);
/// A client's recording lacks what the server left out, so with no player to follow it is read this far ahead of the drawing.
const LOOKAHEAD_S: f64 = 0.25;
/// A client records its predicted states once a frame, and so they may be this far apart.
const LONGEST_STEP_S: f64 = 0.25;
/// An entity that has despawned is drawn at its last step until the player hears of that, for up to this long.
const LAST_STEP_KEPT_S: f64 = 1.0;
/// The most predicted spawns and despawns that wait for the drawing, or for the world.
const MAX_FORESEEN: usize = 1024;

/// The parts of a reel that a change is shown with, while its cursors are in use.
struct Cue<'a> {
    matching: &'a mut Matching,
    followed: Option<u32>,
    next_message: Option<Message>,
    /// The ticks since the snapshot before, or the usual ticks if those are fewer.
    interval: i64,
    early: &'a mut Vec<Identity>,
}

/// The id under which an entity that has just come is being drawn already, if it is.
fn take_early(
    early: &mut Vec<Identity>,
    scene: &mut Scene,
    manifest: &Manifest,
    come: Identity,
    tick: i64,
) -> Option<u32> {
    let early = early.extract_if(.., |early| early.id == come.id).last()?;
    if (early.entity_type, early.generation) == (come.entity_type, come.generation) {
        return Some(early.id);
    }
    // An earlier life of the id has its turn first, and the one that was foreseen spawns again later.
    let mut state = manifest.types[early.entity_type].schema.neutral().to_vec();
    scene.layers[early.entity_type].sample(early.id, &mut state);
    scene.hide(early, (tick, None), Departure::Refused, &state);
    scene.layers[early.entity_type].forget_switch(early.id);
    None
}

impl Client {
    /// Brings the drawing to the target, or as near as the chunks at hand allow. A chunk that does not decode is an error
    /// once, and is then a gap.
    pub(super) fn catch_up(&mut self, viewer: &mut Viewer) -> Result {
        loop {
            match if viewer.must_seek { self.begin_at_target(viewer) } else { self.play_towards_target(viewer) } {
                Ok(true) => {}
                Ok(false) => return Ok(()),
                Err(Damage { index, error }) => {
                    index.into_iter().for_each(|index| lock(&viewer.recording).mark_damaged(index));
                    viewer.must_seek = true;
                    return Err(error);
                }
            }
        }
    }

    /// Says whether there may be more to do.
    fn begin_at_target(&mut self, viewer: &mut Viewer) -> Result<bool, Damage> {
        let (preroll, mut recording) = (self.manifest.ticks(PREROLL_S) as f64, lock(&viewer.recording));
        let Some(index) = recording.chunk_at(viewer.target) else {
            (viewer.must_seek, viewer.reel, viewer.position, viewer.target) =
                (false, None, viewer.span.1, viewer.span.1);
            return Ok(false);
        };
        let ((first_tick, last_tick), reach) = (recording.ticks_of(index), (recording.reach + 1) as f64);
        let target = viewer.target.clamp(first_tick as f64, last_tick as f64);
        let needed = recording.around(index, target - preroll - reach, target + reach);
        viewer.shelf.stock(&mut recording, needed.clone());
        drop(recording);
        viewer.target = target;
        let Some(chunks) = needed.map(|index| viewer.shelf.get(index).cloned()).collect::<Option<Vec<_>>>() else {
            return Ok(false);
        };
        let mut reel = Reel::new(&viewer.description, viewer.followed, viewer.herald.loads_levels, &chunks[0]);
        chunks.iter().try_for_each(|chunk| reel.append(chunk, &viewer.description, &viewer.matching))?;
        let scene = Scene::for_viewer(&self.manifest, viewer.scene_settings, viewer.followed.is_some())?;

        self.bid_farewell(viewer);
        (self.scene, self.riders) = (scene, Riders::new(viewer.scene_settings.ease_s, &self.room));
        (self.id, viewer.reel) = (viewer.followed.unwrap_or(NO_CLIENT), None);
        self.replicas.clear();
        viewer.position = target - preroll;
        self.enter(viewer, &mut reel)?;
        let entered_at = reel.view.playback;
        while viewer.position < target || reel.has_passed_change {
            self.play_one_step(viewer, &mut reel, target)?;
            if let Some(change) = reel.due_change().filter(|change| change.tick as f64 > entered_at) {
                self.clear_level(change, &reel);
            }
            self.pass_over_events(viewer, &mut reel);
        }
        self.greet(viewer);
        (viewer.reel, viewer.must_seek) = (Some(reel), false);
        (viewer.target, viewer.ticks_after_seek) = (viewer.destination(), 0.0);
        Ok(true)
    }

    /// Fills an empty scene with the entities at the viewer's position.
    fn enter(&mut self, viewer: &mut Viewer, reel: &mut Reel) -> Result<(), Damage> {
        let view = self.view_at(viewer, reel);
        let (followed, Reel { world, steps, early, foreseen, .. }) = (viewer.followed, &mut *reel);
        let mut cue = Cue { matching: &mut viewer.matching, followed, next_message: None, interval: 1, early };
        let newest = world.start_at(view.playback.floor() as i64, &mut |tick, slot, change: Change| {
            self.show_change(&mut cue, tick, slot, change);
        })?;
        steps.start_at(view.predicted.floor() as i64, &mut |tick, _, change: Change| {
            foreseen.extend(self.show_step(&mut cue, &mut viewer.room, tick, change));
        })?;
        reel.newest_snapshot = newest.unwrap_or(reel.origin_tick);
        reel.coming_snapshots.push_back(reel.newest_snapshot);
        Ok(())
    }

    /// Says whether there may be more to do.
    fn play_towards_target(&mut self, viewer: &mut Viewer) -> Result<bool, Damage> {
        let Some(mut reel) = viewer.reel.take() else { return Ok(false) };
        let mut recording = lock(&viewer.recording);
        let (rate, reach) = (self.manifest.settings.tick_rate, (recording.reach + 1) as f64);
        let ahead = (2.0 * (viewer.target - viewer.position)).clamp(READ_AHEAD_S.0 * rate, READ_AHEAD_S.1 * rate);
        let needed = recording.around(
            reel.last_chunk,
            viewer.position - PREROLL_S * rate - reach,
            viewer.position + reach + ahead,
        );
        viewer.shelf.stock(&mut recording, needed.clone());
        let is_due = |reel: &Reel| recording.ticks_of(reel.last_chunk).1 as f64 <= viewer.position + reach + ahead;
        while let Some(chunk) = viewer.shelf.get(reel.last_chunk + 1).filter(|_| is_due(&reel)) {
            reel.append(chunk, &viewer.description, &viewer.matching)?;
        }
        let (last_tick, is_followed) =
            (recording.ticks_of(reel.last_chunk).1 as f64, recording.is_followed(reel.last_chunk));
        let after_gap = recording.next_sound(reel.last_chunk + 1).map(|index| recording.ticks_of(index).0 as f64);
        drop(recording);

        let (start, limit) =
            (viewer.position, viewer.target.min(if is_followed { last_tick - reach } else { last_tick }));
        if reel.has_passed_change && !viewer.herald.is_loading {
            self.play_one_step(viewer, &mut reel, start)?;
        }
        while viewer.position < limit && !viewer.awaits_game(&reel) {
            self.play_one_step(viewer, &mut reel, limit)?;
        }
        if let Some(change) = reel.due_change() {
            self.clear_level(change, &reel);
        }
        self.drop_excess_messages(viewer, &mut reel);
        if viewer.awaits_game(&reel) {
            viewer.target = viewer.position;
        }
        viewer.reel = Some(reel);
        if !is_followed && viewer.position < viewer.target {
            match after_gap {
                Some(next) => viewer.seek(next.max(viewer.target)),
                None => (viewer.span.1, viewer.target) = (viewer.position, viewer.position),
            }
            return Ok(after_gap.is_some());
        }
        Ok(viewer.position > start && viewer.position < viewer.target)
    }

    /// Despawns what is left of a level. The batch that does so may be among those that wait for the game to load.
    fn clear_level(&mut self, change: Place, reel: &Reel) {
        let Self { manifest, replicas, scene, watch, connection, dropped_samples, .. } = self;
        let next_message = reel.letters.front().map(|letter| letter.message());
        replicas.leave_all(change, &mut |slot, replica: &Replica, update| {
            let messages = || (connection.messages(), next_message);
            let shown = present(scene, watch, manifest, (slot, replica), update, |_, _| None, messages);
            *dropped_samples += u64::from(shown.is_err());
        });
        scene.release_all(connection.messages());
        self.are_switched_drawn = false;
    }

    /// The frame at the viewer's position. Its moments never go back, nor before the first states.
    fn view_at(&self, viewer: &Viewer, reel: &mut Reel) -> View {
        let (view, origin) = (reel.views.move_to(viewer.position), reel.origin_tick as f64);
        let is_looking_ahead = viewer.followed.is_none() && viewer.source == Source::Client;
        let lookahead = if is_looking_ahead { self.manifest.ticks(LOOKAHEAD_S) } else { 0 };
        // A sum of frames may fall a rounding short of a tick, and all of that tick's events are to be due together.
        let playback = view.playback.max((view.playback + ROUNDING_TICKS).floor());
        reel.view = View {
            time: view.time,
            playback: playback.max(reel.view.playback).max(origin),
            predicted: view.predicted.max(reel.view.predicted).max(origin),
            present: view.present.max(reel.view.present).max(origin),
            arrived: view.arrived.max(reel.origin_tick) + lookahead,
        };
        reel.view
    }

    /// Moves on by one of the player's frames or by one snapshot, so that the scene never has more than it has room for.
    fn play_one_step(&mut self, viewer: &mut Viewer, reel: &mut Reel, limit: f64) -> Result<(), Damage> {
        let (start, interval) = (viewer.position, self.manifest.send_interval as f64);
        viewer.position = reel.views.next_time(start).unwrap_or(limit).min(limit).min(start + interval);
        reel.has_passed_change = false;
        let view = self.view_at(viewer, reel);
        // Only a client's own recording knows when a snapshot was late. Any other has each in time.
        let is_in_time = viewer.source != Source::Client || viewer.followed.is_none();
        // A game that loads levels has nothing of the next one until it has loaded that.
        let end = reel.next_change.map_or(i64::MAX, |change| change.tick);
        let is_due = |batch: &Batch, newest: i64| {
            batch.tick < end
                && (batch.tick <= view.arrived.max(newest) || (is_in_time && (newest as f64) < view.playback))
        };
        let next_message = reel.letters.front().map(|letter| letter.message());
        let mut cue = Cue {
            matching: &mut viewer.matching,
            followed: viewer.followed,
            next_message,
            interval: 1,
            early: &mut reel.early,
        };
        while let Some(batch) = reel.world.peek()?.filter(|batch| is_due(batch, reel.newest_snapshot)) {
            if batch.kind == BatchKind::Snapshot && batch.tick > reel.newest_snapshot {
                cue.interval = self.manifest.send_interval.min(batch.tick - reel.newest_snapshot);
                self.scene.begin_snapshot(batch.tick, interval);
                reel.newest_snapshot = batch.tick;
                reel.coming_snapshots.push_back(batch.tick);
            }
            reel.world.read(&mut |tick, slot, change: Change| self.show_change(&mut cue, tick, slot, change))?;
        }
        reel.coming_snapshots.retain(|&tick| tick as f64 >= viewer.position);
        let furthest = view.predicted.ceil() as i64 + self.manifest.ticks(LONGEST_STEP_S);
        let is_due = |batch: &Batch, newest: i64| {
            batch.tick < end && (batch.tick <= newest || (batch.tick <= furthest && (newest as f64) < view.predicted))
        };
        while let Some(batch) = reel.steps.peek()?.filter(|batch| is_due(batch, reel.newest_step)) {
            if batch.kind == BatchKind::Snapshot {
                self.scene.stepped_tracks().for_each(|tracks| tracks.begin_snapshot(batch.tick, 1.0));
                reel.newest_step = reel.newest_step.max(batch.tick);
            }
            reel.steps.read(&mut |tick, _, change: Change| {
                let foreseen = self.show_step(&mut cue, &mut viewer.room, tick, change);
                reel.foreseen.extend(foreseen.filter(|_| reel.foreseen.len() < MAX_FORESEEN));
            })?;
        }

        let elapsed_s = (viewer.position - start) * self.manifest.tick_s();
        self.scene.stepped_tracks().for_each(|tracks| tracks.advance(view.predicted, elapsed_s));
        self.show_foreseen(reel, &mut viewer.room);
        self.unplayed = Some(Moments { playback: view.playback, present: view.present, elapsed_s });
        (self.playback, self.are_switched_drawn) = (Some(view.playback), false);
        // An entity whose steps have ended goes on from how it was last drawn, so the frames that a seek passes are drawn too.
        self.draw();
        Ok(())
    }

    /// Passes a change in the world to the replicas and the scene, as a packet's record would be.
    fn show_change(&mut self, cue: &mut Cue, tick: i64, slot: usize, change: Change) {
        let Self { manifest, replicas, scene, watch, connection, dropped_samples, .. } = self;
        let (Change::State(State { identity: recorded, .. }) | Change::Leave(recorded, _)) = change;
        let Some(identity) = cue.matching.identity(recorded) else { return };
        let identity =
            Identity { mode: if cue.followed.is_some() { identity.mode } else { Mode::Interpolated }, ..identity };
        if replicas.reserve(slot + 1).is_err() {
            return *dropped_samples += 1;
        }
        let (record, interval) = match change {
            Change::State(State { lanes, resting, birth, rested_until, teleport_tick, .. }) => {
                let Some((layout, lanes)) = cue.matching.lanes(recorded, lanes) else { return };
                if replicas
                    .find(identity.id)
                    .is_some_and(|(held, replica)| held == slot && replica.identity == identity)
                {
                    let woke_intervals =
                        rested_until.map_or(u32::MAX, |until| (tick - until).clamp(1, u32::MAX.into()) as u32);
                    (Record::Delta(Delta { layout, lanes, resting, woke_intervals }), 1)
                } else {
                    let (state, birth) = (
                        FullState { identity, lanes, resting, teleport_tick },
                        birth.map(|place| Birth { place, first: None, until: None }),
                    );
                    (Record::Full { layout, state, birth }, cue.interval)
                }
            }
            Change::Leave(_, Leave { place, cause, last }) => {
                (Record::Leave { place, last: last.and_then(|last| cue.matching.lanes(recorded, last)), cause }, 1)
            }
        };
        let time = RecordTime { tick, interval: Some(interval) };
        replicas.apply(slot, record, time, &mut |slot, replica: &Replica, update| {
            let join = |scene: &mut Scene, _| take_early(cue.early, scene, manifest, replica.identity, tick);
            let messages = || (connection.messages(), cue.next_message);
            *dropped_samples +=
                u64::from(present(scene, watch, manifest, (slot, replica), update, join, messages).is_err());
        });
    }

    /// Passes a change in what the player steps to the tracks of those. Gives a spawn or despawn that the player predicted.
    fn show_step(
        &mut self,
        cue: &mut Cue,
        room: &mut [u8],
        tick: i64,
        change: Change,
    ) -> Option<(i64, Identity, bool)> {
        let (Change::State(State { identity: recorded, .. }) | Change::Leave(recorded, _)) = change;
        let identity = cue.matching.identity(recorded)?;
        let (entity_type, id) = (&self.manifest.types[identity.entity_type], identity.id);
        let tracks = self.scene.layers[identity.entity_type].stepped.as_mut()?;
        let is_predictable = entity_type.predict_spawns && identity.mode == Mode::Predicted;
        let State { lanes, resting, birth, rested_until, teleport_tick, .. } = match change {
            Change::State(state) => state,
            Change::Leave(_, Leave { place, cause, .. }) => {
                let kept = if cause == Departure::Despawned { self.manifest.ticks(LAST_STEP_KEPT_S) } else { 0 };
                self.dropped_samples += u64::from(tracks.despawn(id, place.tick + kept).is_err());
                return (is_predictable && cause == Departure::Despawned).then_some((place.tick, identity, false));
            }
        };
        let (state, teleports) = (&mut room[..entity_type.schema.size()], identity.teleports.into());
        state.copy_from_slice(entity_type.schema.neutral());
        let goes_on = tracks.is_living(id, identity.generation);
        if let Some(until) = rested_until.filter(|&until| goes_on && until < tick && tracks.rests_before(id, until)) {
            tracks.sample_at(id, until as f64, state);
            let marks = Marks { resting: true, teleports, teleported_at: None, is_stand_in: true };
            self.dropped_samples += u64::from(tracks.push(id, until, state, marks).is_err());
        }
        let (layout, lanes) = cue.matching.lanes(recorded, lanes)?;
        layout.dequantise(lanes, state);
        let marks = Marks {
            resting,
            teleports,
            teleported_at: (teleport_tick == tick && teleports > 0).then_some(tick),
            is_stand_in: false,
        };
        let pushed = if goes_on {
            tracks.push(id, tick, state, marks).map(drop)
        } else {
            tracks.begin(id, (tick, state, marks), false).map(|()| tracks.set_generation(id, identity.generation))
        };
        self.dropped_samples += u64::from(pushed.is_err());
        (is_predictable && birth.is_some() && Some(identity.owner) == cue.followed).then_some((tick, identity, true))
    }

    /// Draws what the player spawned, and hides what it despawned, without waiting for the world to say so.
    fn show_foreseen(&mut self, reel: &mut Reel, room: &mut [u8]) {
        while let Some((tick, identity, is_spawn)) =
            reel.foreseen.front().copied().filter(|each| each.0 as f64 <= reel.view.predicted)
        {
            reel.foreseen.pop_front();
            let (id, schema) = (identity.id, &self.manifest.types[identity.entity_type].schema);
            let (state, layer) = (&mut room[..schema.size()], &mut self.scene.layers[identity.entity_type]);
            state.copy_from_slice(schema.neutral());
            let is_drawn = layer.drawn(id).is_some_and(|life| life.generation == u32::from(identity.generation));
            if !is_spawn && is_drawn {
                layer.sample(id, state);
                self.scene.hide(identity, (tick, None), Departure::Despawned, state);
            } else if is_spawn
                && tick > reel.newest_snapshot
                && reel.early.len() < MAX_FORESEEN
                && layer.stepped.as_mut().is_some_and(|tracks| tracks.sample(id, state))
                && self.replicas.get(id).is_none()
                && self.scene.layers.iter().all(|layer| layer.presence(id).is_none() && layer.drawn(id).is_none())
            {
                self.scene.show_provisional(identity, identity.generation.into(), tick, state);
                reel.early.push(identity);
            }
        }
    }
}

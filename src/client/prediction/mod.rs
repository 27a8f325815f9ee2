//! The entities that the client's game steps: it hands out the rollback engine's steps, and draws the results.
//! `lives` has the spawns and despawns that those steps make, and `handover` the step from prediction to authority.

mod handover;
mod lives;
mod spawns;

pub use spawns::Ending;

use super::arrival::{Arrival, Coverage, SnapshotPacket};
use super::rivals::Rivals;
use crate::error::Result;
use crate::input::coder::Report;
use crate::manifest::EntityType;
use crate::playback::easing::Easing;
use crate::replicas::Replica;
use crate::rollback::correction::{Correction, CorrectionLog};
use crate::rollback::{
    Body, Confirmation, Jump, Lifespan, Reached, Rollback, StepLength, StepRequest, Teleports, Verdict,
};
use crate::schema::{Schema, Scope};
use crate::snapshot::claim::{self, Claim};
use crate::snapshot::{Format, Mode};
use crate::time::TickTime;
use crate::time::tick_ring::TickRing;
use handover::Agreement;
use spawns::Spawns;
use std::collections::btree_map::Entry;
use std::ops::RangeInclusive;
use std::sync::Arc;

/// What the client keeps for a simulated entity, besides what the engine does.
struct Simulated {
    /// Set if the client has authority over it.
    claim: Option<Claim>,
    /// Set while the server's states correct it. The last to do so is the one that comes with authority.
    agreement: Option<Agreement>,
    audience: Scope,
    is_owned: bool,
    /// It has lost some fields since it was last reconciled, so they are to go back to neutral.
    is_disowned: bool,
    /// The server's count of teleports: as it was last heard, and as of the state that it was last reconciled with.
    heard_teleports: u8,
    teleports: u8,
    /// The snapshot that its newest record was in, and whether that had it at rest.
    heard_at: i64,
    is_resting: bool,
    /// The newest snapshot that its confirmed state is known to be right for, until it has been reconciled with that.
    unreconciled: Option<Report>,
    /// The server has spawned or teleported it since it was last reconciled.
    has_jumped: bool,
    /// A step has spawned it, and the server's entity has yet to come.
    is_provisional: bool,
    /// The state that such a step gave it. It is empty for any other entity.
    spawned_as: Vec<u8>,
    /// It has never been reconciled, so there is nothing to draw yet.
    is_new: bool,
    /// From before the replay that is running: the newest state, and what the last frame drew without easing.
    newest_before: Vec<u8>,
    drawn_before: Vec<u8>,
    /// That replay is its first, or follows the server's overruling of its owner. Neither is ever eased.
    is_placed_afresh: bool,
    easing: Easing,
}

#[derive(Clone, Copy)]
pub struct PredictionStats {
    pub entities: usize,
    pub corrections: u64,
    pub replayed_ticks: u64,
    pub snaps: u64,
    pub dropped_corrections: u64,
}

pub struct Prediction {
    engine: Rollback<Simulated>,
    /// How far back inputs are kept, and so how far a replay can reach.
    kept_ticks: i64,
    self_test_ticks: i64,
    ease_s: f64,
    /// Where the last frame was drawn. A correction is eased from there, since the two paths differ in speed too.
    last_frame: TickTime,
    /// The newest snapshot's report.
    report: Option<Report>,
    arrival: Arrival,
    spawns: Spawns,
    /// The packet that is being applied has had a record of a simulated entity, and one that was not to be expected.
    has_news: bool,
    has_surprises: bool,
    /// The tick that the latest replay began at.
    replayed_from: i64,
    /// The game has been told that no rollback goes to a tick before this one.
    oldest_tick: i64,
    /// How far the ticks here are behind the server's, if that waits for missing inputs.
    ticks_behind: f64,
    corrections: u64,
    snaps: u64,
}

/// Writes an entity at `clock`, on its way to `state`, which is that of `tick`.
fn between(
    schema: &Schema,
    (history, teleports): (&TickRing, Teleports),
    state: &[u8],
    tick: i64,
    clock: TickTime,
    out: &mut [u8],
) {
    let previous = history.get(tick - 1).filter(|_| clock.tick == tick && !teleports.is_at(tick));
    schema.blend(previous.unwrap_or(state), state, clock.fraction, out);
}

impl Simulated {
    fn new(schema: &Schema, state: &[u8]) -> Self {
        Self {
            claim: None,
            agreement: None,
            audience: Scope::Everyone,
            is_owned: false,
            is_disowned: false,
            heard_teleports: 0,
            teleports: 0,
            heard_at: 0,
            is_resting: false,
            unreconciled: None,
            has_jumped: true,
            is_provisional: false,
            spawned_as: Vec::new(),
            is_new: true,
            newest_before: state.to_vec(),
            drawn_before: state.to_vec(),
            is_placed_afresh: true,
            easing: Easing::new(schema),
        }
    }

    /// The tick of the state that waits to be reconciled, if that is among the `usable` ones. The last of those is that of
    /// the `newest` snapshot.
    fn unreconciled_tick(&self, usable: &RangeInclusive<i64>, newest: Report) -> Option<i64> {
        let report = self.unreconciled?;
        let tick = if report.server_tick == newest.server_tick { *usable.end() } else { report.predicted_tick() };
        usable.contains(&tick).then_some(tick)
    }

    /// Its last agreement with the server, if the state that waits has brought authority, and no jump.
    fn handover(&self) -> Option<Agreement> {
        self.agreement.filter(|_| self.claim.is_some() && self.unreconciled.is_some() && !self.has_jumped)
    }

    /// How to reconcile it, if at all. Only a jump overrules a client that has had authority. A state from outside the
    /// `usable` ticks cannot be compared, though a jump or a handover must still be made.
    fn take_confirmation(&mut self, usable: RangeInclusive<i64>, newest: Report) -> Option<Confirmation> {
        self.is_placed_afresh = false;
        let tick = self.unreconciled_tick(&usable, newest);
        let report = self.unreconciled.take()?;
        let has_jumped = std::mem::take(&mut self.has_jumped);
        self.teleports = self.heard_teleports;
        self.is_placed_afresh = std::mem::take(&mut self.is_new) || (has_jumped && self.claim.is_some());
        let is_heir = self.claim.is_some() && self.agreement.take().is_some();
        if let (None, Some(tick)) = (self.claim, tick) {
            self.agreement = Some(Agreement { tick: Some(tick), audience: self.audience });
        }
        (has_jumped || is_heir || (tick.is_some() && self.claim.is_none())).then(|| Confirmation {
            tick: tick.unwrap_or(*usable.end()),
            had_input: report.real,
            audience: if std::mem::take(&mut self.is_disowned) { Scope::Owner } else { self.audience },
            jump: has_jumped.then_some(Jump::IfDifferent),
        })
    }

    /// Has the others see a jump too, if the client has authority.
    fn claim_teleport(&mut self) {
        self.claim.iter_mut().for_each(Claim::count_teleport);
    }
}

impl Prediction {
    pub fn new(kept_ticks: i64, self_test_ticks: i64, tick_s: f64, ease_s: f64, log: CorrectionLog) -> Self {
        Self {
            engine: Rollback::new(StepLength::OneTick, log),
            kept_ticks,
            self_test_ticks,
            ease_s,
            last_frame: TickTime::default(),
            report: None,
            arrival: Arrival::new(tick_s),
            spawns: Spawns::new(tick_s),
            has_news: false,
            has_surprises: false,
            replayed_from: 0,
            oldest_tick: i64::MIN,
            ticks_behind: 0.0,
            corrections: 0,
            snaps: 0,
        }
    }

    pub fn stats(&self) -> PredictionStats {
        PredictionStats {
            entities: self.engine.bodies().len(),
            corrections: self.corrections,
            replayed_ticks: self.engine.replayed_steps(),
            snaps: self.snaps,
            dropped_corrections: self.engine.log().dropped(),
        }
    }

    pub fn next_correction(&mut self) -> Option<Correction> {
        self.engine.log_mut().pop()
    }

    pub fn newest_tick(&self) -> i64 {
        self.engine.newest_tick()
    }

    /// No step from the latest on begins at an earlier tick than this.
    pub fn oldest_tick(&self) -> i64 {
        self.oldest_tick
    }

    pub fn has_bodies(&self) -> bool {
        !self.engine.bodies().is_empty()
    }

    pub fn has_authority(&self) -> bool {
        self.engine.bodies().values().any(|body| body.extra.claim.is_some())
    }

    /// Writes an entity's fields, and says whether it is simulated here.
    pub fn read(&self, id: u32, state: &mut [u8]) -> Result<bool> {
        let Some(body) = self.living(id) else { return Ok(false) };
        body.schema().check_size("state", state.len())?;
        body.schema().copy_fields(body.state(), state);
        Ok(true)
    }

    pub fn of_type(&self, entity_type: usize) -> impl Iterator<Item = (u32, &[u8])> + Clone {
        let (bodies, tick) = (self.engine.bodies().iter(), self.engine.tick());
        let bodies = bodies.filter(move |(_, body)| body.entity_type() == entity_type && body.lifespan.has(tick));
        bodies.map(|(&id, body)| (id, body.state()))
    }

    pub fn is_stepping(&self) -> bool {
        self.engine.is_stepping()
    }

    /// The server's moment that the states are at after the running step.
    pub fn step_moment(&self, action: &str) -> Result<f64> {
        self.check_stepping(action).map(|()| self.engine.tick() as f64 + self.ticks_behind)
    }

    fn check_stepping(&self, action: &str) -> Result {
        ensure!(
            self.engine.is_stepping(),
            InvalidState,
            "no step is running: {action} after nr_client_next_step has given NR_OK"
        );
        Ok(())
    }

    /// The tick that an entity is being stepped to, and whether that is a trial of the self-test.
    pub fn running_step(&self, id: u32, action: &str) -> Result<(i64, bool)> {
        self.check_stepping(action)?;
        ensure!(self.engine.bodies().contains_key(&id), NotFound, "entity {id} is not predicted here");
        Ok((self.engine.tick(), self.engine.is_self_testing()))
    }

    /// Takes the results of the step that is running: all of them, or none if any is bad.
    pub fn write<'a>(
        &mut self,
        format: &Format,
        entity_type: Option<usize>,
        states: impl Iterator<Item = (u32, &'a [u8])> + Clone,
    ) -> Result {
        self.check_stepping("set states")?;
        let bodies = self.engine.bodies_mut();
        for (id, state) in states.clone() {
            let is_of_type = |body: &&Body<_>| entity_type.is_none_or(|wanted| body.entity_type() == wanted);
            let Some(body) = bodies.get(&id).filter(is_of_type) else {
                bail!(NotFound, "entity {id} is not predicted here, or is of another type");
            };
            body.schema().check("state", state).map_err(|error| error.within(format_args!("entity {id}")))?;
            if body.extra.claim.is_some() {
                claim::check_room(format, id, body.entity_type(), state)?;
            }
        }
        for (id, state) in states {
            bodies.entry(id).and_modify(|body| body.set_fields(state));
        }
        Ok(())
    }

    /// Rounds a state that `write` has just taken, as the server does for the same step, and takes that in its place.
    pub fn round(&mut self, id: u32, state: &mut [u8]) {
        // A server that waits for inputs counts an owner's steps by its inputs, and all others by its own ticks.
        let (tick, behind) =
            (self.engine.tick(), self.report.map_or(0, |report| report.server_tick - report.predicted_tick()));
        if let Some(body) = self.engine.bodies_mut().get_mut(&id) {
            body.schema().round_step(if body.extra.is_owned { tick } else { tick + behind }, state);
            body.set_fields(state);
        }
    }

    /// Says that an entity jumps in the step that is running.
    pub fn mark_teleport(&mut self, id: u32) -> Result {
        self.check_stepping("mark a teleport")?;
        let Some(body) = self.engine.bodies_mut().get_mut(&id) else {
            bail!(NotFound, "entity {id} is not predicted here")
        };
        body.mark_teleport();
        Ok(())
    }

    /// Takes the server's state of an entity that is simulated here, and starts to simulate it if it is new.
    pub fn confirm(&mut self, schema: &Arc<Schema>, slot: usize, replica: &Replica, has_teleported: bool) -> Result {
        let (identity, state) = (replica.identity, &replica.state[..]);
        let body = match self.engine.bodies_mut().entry(identity.id) {
            Entry::Occupied(body) => body.into_mut(),
            Entry::Vacant(place) => {
                let (steps, extra) = (self.kept_ticks as usize + 2, Simulated::new(schema, state));
                place.insert(Body::new(schema.clone(), identity.entity_type, state, steps, extra)?)
            }
        };
        body.confirm(state);
        if identity.mode == Mode::Authoritative {
            // No later state of the server's would undo a despawn.
            body.lifespan = Lifespan::ENDLESS;
        }
        let entity = &mut body.extra;
        let teleports = entity.claim.filter(|claim| claim.epoch == identity.epoch).map_or(0, |claim| claim.teleports);
        let claim = Claim { slot, epoch: identity.epoch, entity_type: identity.entity_type, teleports };
        entity.claim = (identity.mode == Mode::Authoritative).then_some(claim);
        if entity.claim.is_none() {
            entity.agreement.get_or_insert(Agreement { tick: None, audience: replica.audience });
        }
        entity.is_disowned |= replica.audience < entity.audience;
        entity.is_owned = replica.audience == Scope::Owner && identity.granted != Scope::Owner;
        (entity.audience, entity.heard_at, entity.heard_teleports) =
            (replica.audience, replica.tick, identity.teleports);
        entity.has_jumped |= has_teleported;
        // `note_packet` follows, with the report that this state belongs to.
        entity.unreconciled = None;
        let was_resting = std::mem::replace(&mut entity.is_resting, replica.resting);
        if entity.agreement.is_some() || entity.has_jumped {
            self.has_news = true;
            self.has_surprises |= entity.is_new || was_resting;
        }
        Ok(())
    }

    pub fn remove(&mut self, id: u32) {
        if self.engine.bodies_mut().remove(&id).is_some() {
            self.spawns.note_removal(id);
        }
    }

    /// Notes a packet whose records have been applied. If it `confirms`, entities not in it are unchanged.
    pub fn note_packet(&mut self, report: Report, packet: SnapshotPacket) {
        let (has_news, has_surprises) = (std::mem::take(&mut self.has_news), std::mem::take(&mut self.has_surprises));
        self.ticks_behind = report.input_tick.map_or(0.0, |tick| (report.server_tick - tick) as f64);
        let mut has_all_moving = true;
        let entities = self.engine.bodies_mut().values_mut().map(|body| &mut body.extra);
        for entity in entities.filter(|entity| !entity.is_provisional) {
            let is_heard = entity.heard_at == report.server_tick;
            if is_heard || (packet.confirms && entity.claim.is_none()) {
                entity.unreconciled = Some(report);
            }
            has_all_moving &= is_heard || entity.is_resting || entity.claim.is_some();
        }
        self.report = Some(report);
        self.arrival.note(report.server_tick, packet, Coverage { has_news, has_surprises, has_all_moving });
    }

    /// Notes that the server is running no ticks, so that there is no next snapshot to wait for.
    pub fn note_pause(&mut self) {
        self.arrival.note_pause();
        self.spawns.note_reconciled();
    }

    /// For a player in the server's process, who never has to wait for the rest of a snapshot.
    pub fn expect_whole_snapshots(&mut self) {
        self.arrival.expect_no_delay();
    }

    /// Ends the step that the game was given last, and gives the next on the way to `target`.
    pub fn next_step(
        &mut self,
        now: f64,
        target: i64,
        types: &[EntityType],
        rivals: &mut Rivals,
    ) -> Option<StepRequest> {
        if self.engine.is_stepping() {
            match self.engine.end_step() {
                Reached::NewTick => {
                    self.follow_new_teleports();
                    self.engine.begin_self_test(self.engine.tick() - self.self_test_ticks, i64::MIN);
                }
                Reached::EndOfReplay => self.ease_replay(),
                Reached::PastTick | Reached::EndOfSelfTest(_) => {}
            }
        }
        if let Some(report) = self.report.filter(|_| self.engine.is_up_to_date() && self.arrival.is_due(now)) {
            self.reconcile(report, types, rivals);
        }
        if self.engine.tick() < target - self.kept_ticks {
            // No input is kept for the ticks in between.
            self.engine.skip_to(target - self.kept_ticks);
        }
        let tick = self.engine.tick() + 1;
        (tick <= target.max(self.engine.newest_tick())).then(|| {
            self.oldest_tick = self.oldest_tick.max(self.reach());
            self.spawns.begin_step(self.oldest_tick);
            self.engine.begin_step(tick)
        })
    }

    /// The oldest tick that the next step, a self-test, a state that waits, or a later snapshot can begin from.
    fn reach(&self) -> i64 {
        let newest = self.engine.newest_tick();
        // Until a server that waits has taken an input, there is no telling which tick it will begin with.
        let reported = self.report.and_then(|report| report.input_tick).unwrap_or(i64::MIN);
        let waiting =
            self.engine.bodies().values().filter_map(|body| body.extra.unreconciled).map(Report::predicted_tick);
        let corrected = waiting.fold(reported, i64::min).max(newest - self.kept_ticks);
        corrected.min(self.engine.tick()).min(newest + 1 - self.self_test_ticks)
    }

    /// Nothing is eased across a teleport.
    fn follow_new_teleports(&mut self) {
        let tick = self.engine.tick();
        for body in self.engine.bodies_mut().values_mut().filter(|body| body.teleports().is_at(tick)) {
            body.extra.easing.clear();
            body.extra.claim_teleport();
        }
    }

    /// Compares every state that has come since the last time, each at its own tick, and rolls back once for all. That
    /// also takes in any step that was given a wrong guess at another player's input.
    fn reconcile(&mut self, report: Report, types: &[EntityType], rivals: &mut Rivals) {
        let newest = self.engine.newest_tick();
        // The game may have dropped what is older, so this holds even against a server whose reports go back.
        let oldest = (newest - self.kept_ticks).max(self.oldest_tick);
        let tick = report.predicted_tick().max(oldest);
        // A replay cannot reach a state that is ahead of the prediction, so everything moves there at once.
        let first = if tick > newest { tick } else { oldest };
        for body in self.engine.bodies_mut().values_mut() {
            let Some(agreement) = body.extra.handover() else { continue };
            let at = body.extra.unreconciled_tick(&(first..=tick), report).unwrap_or(tick);
            agreement.keep_foreseen(&types[body.entity_type()], body, at, |entity| &entity.spawned_as);
        }
        let findings = self.engine.compare(tick, |entity| entity.take_confirmation(first..=tick, report));
        self.corrections += u64::from(findings.mispredicted);
        let before_wrong_guess = rivals.first_wrong_guess(tick + 1..=newest).map(|tick| tick - 1);
        let rollback_to = findings.rollback_to.into_iter().chain(before_wrong_guess).min();
        self.arrival.note_reconciled(rollback_to.is_some() && !self.engine.bodies().is_empty());
        self.spawns.note_reconciled();
        let Some(from) = rollback_to else { return };
        for body in self.engine.bodies_mut().values_mut() {
            let teleports = body.teleports();
            let (schema, state, history, entity) = body.split();
            entity.newest_before.copy_from_slice(state);
            between(schema, (history, teleports), state, newest, self.last_frame, &mut entity.drawn_before);
        }
        self.engine.roll_back(from);
        self.replayed_from = from;
        self.keep_confirmed_spawns(from);
        // A state that is at or ahead of the prediction leaves nothing to replay.
        if self.engine.is_up_to_date() {
            self.ease_replay();
        }
    }

    /// Keeps the drawing where the last frame had it, now that a replay has moved the states under it.
    fn ease_replay(&mut self) {
        let newest = self.engine.newest_tick();
        for body in self.engine.bodies_mut().values_mut() {
            let (teleports, has_server_jumped) = (body.teleports(), body.verdict() == Verdict::Jump);
            let (schema, state, history, entity) = body.split();
            if has_server_jumped && entity.is_placed_afresh {
                entity.easing.clear();
                if teleports.is_any_after(self.replayed_from) {
                    entity.claim_teleport();
                }
            } else if has_server_jumped || schema.first_change(&entity.newest_before, state).is_some() {
                let drawn_after = &mut entity.newest_before;
                between(schema, (history, teleports), state, newest, self.last_frame, drawn_after);
                if teleports.is_jump(schema, &entity.drawn_before, drawn_after).unwrap_or(has_server_jumped) {
                    entity.easing.clear();
                    entity.claim_teleport();
                } else {
                    self.snaps += u64::from(entity.easing.absorb(schema, &entity.drawn_before, drawn_after));
                    // With easing off, the jump is drawn in this very frame.
                    entity.easing.advance(0.0, self.ease_s);
                }
            }
        }
    }

    /// Begins a frame, `elapsed_s` after the one that was drawn at `last_frame`.
    pub fn begin_frame(&mut self, last_frame: TickTime, elapsed_s: f64) {
        self.last_frame = last_frame;
        self.engine.bodies_mut().values_mut().for_each(|body| body.extra.easing.advance(elapsed_s, self.ease_s));
    }

    /// Writes an entity as it is drawn at `clock`: between its last two ticks, and eased. Gives its count of teleports,
    /// or `None` if it has not been brought up to the present.
    pub fn draw(&self, id: u32, clock: TickTime, out: &mut [u8]) -> Option<u8> {
        let body = self.engine.bodies().get(&id).filter(|body| !body.extra.is_new && self.engine.is_up_to_date())?;
        between(body.schema(), (body.history(), body.teleports()), body.state(), self.engine.tick(), clock, out);
        body.extra.easing.apply(body.schema(), out);
        // The server is expected to count a predicted teleport too, but never tells an owner with authority of its own.
        let is_ahead = body.teleports().is_any_unconfirmed() && body.extra.claim.is_none();
        Some(body.extra.teleports.wrapping_add(is_ahead.into()))
    }

    /// The server's moment that `draw` stands for at `clock`.
    pub fn drawn_moment(&self, clock: TickTime) -> f64 {
        clock.moment() - 1.0 + self.ticks_behind
    }

    /// Writes an entity as it was predicted for a moment of the server's, and says whether its history has that.
    pub fn draw_past(&self, id: u32, moment: f64, out: &mut [u8]) -> bool {
        let (moment, body) = (moment - self.ticks_behind, self.engine.bodies().get(&id));
        let around = body.and_then(|body| Some((body.schema(), body.history().around(moment.floor() as i64)?)));
        let Some((schema, [(start, from), (end, to)])) = around else { return false };
        schema.blend(from, to, (moment - start as f64) / (end - start) as f64, out);
        true
    }

    /// The newest states of the entities that the client has authority over.
    pub fn claims(&self) -> impl Iterator<Item = (Claim, &[u8])> {
        let (tick, newest) = (self.engine.tick(), self.engine.newest_tick());
        let is_reconciled = |entity: &Simulated| !entity.has_jumped && entity.agreement.is_none();
        let ready = self.engine.bodies().values().filter(move |body| is_reconciled(&body.extra) && tick == newest);
        ready.filter_map(move |body| Some((body.extra.claim?, body.history().get(newest)?)))
    }
}

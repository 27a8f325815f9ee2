//! One predicted entity: the state that the game steps, the states that it has passed through, and the server's.

use super::lifespan::Lifespan;
use super::teleport::Teleports;
use crate::error::Result;
use crate::schema::slab::Slab;
use crate::schema::{Reference, Schema, Scope};
use crate::time::tick_ring::TickRing;
use std::sync::Arc;

// The states in `Body::states`. The last two are worked out by `compare`.
const CURRENT: usize = 0;
const CONFIRMED: usize = 1;
const PREDICTED: usize = 2;
const CORRECTED: usize = 3;

pub struct Body<T> {
    schema: Arc<Schema>,
    entity_type: usize,
    states: Slab,
    /// The state after each step.
    pub(super) history: TickRing,
    pub(super) verdict: Verdict,
    /// The tick that the verdict is about, until it has been acted on.
    pub(super) verdict_tick: Option<i64>,
    /// The tick of the latest comparison.
    compared_at: Option<i64>,
    pub(super) teleports: Teleports,
    pub lifespan: Lifespan,
    /// The game has marked the running step as a teleport.
    pub(super) is_teleporting: bool,
    /// Whatever else the engine's user keeps for each entity.
    pub extra: T,
}

/// What the latest comparison with the server calls for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Verdict {
    Keep,
    Correct,
    /// As `Correct`, where the server made the move on purpose.
    Jump,
}

pub(super) struct Comparison {
    /// False if the history does not reach the tick, so that the current state stood in for it.
    pub was_predicted: bool,
    pub differs: bool,
}

impl<T> Body<T> {
    /// Starts at `state`, with an empty history that has room for `steps`.
    pub fn new(schema: Arc<Schema>, entity_type: usize, state: &[u8], steps: usize, extra: T) -> Result<Self> {
        let (mut states, history) = (Slab::new(schema.size(), 4)?, TickRing::new(schema.size(), steps)?);
        states.get_mut(CURRENT).copy_from_slice(state);
        Ok(Self {
            schema,
            entity_type,
            states,
            history,
            verdict: Verdict::Keep,
            verdict_tick: None,
            compared_at: None,
            teleports: Teleports::default(),
            lifespan: Lifespan::ENDLESS,
            is_teleporting: false,
            extra,
        })
    }

    pub fn schema(&self) -> &Schema {
        &self.schema
    }

    pub fn entity_type(&self) -> usize {
        self.entity_type
    }

    /// The state at the engine's tick, which is in the past during a replay.
    pub fn state(&self) -> &[u8] {
        self.states.get(CURRENT)
    }

    pub fn history(&self) -> &TickRing {
        &self.history
    }

    pub fn verdict(&self) -> Verdict {
        self.verdict
    }

    pub fn teleports(&self) -> Teleports {
        self.teleports
    }

    /// The schema, current state and history to read, while `extra` is changed.
    pub fn split(&mut self) -> (&Schema, &[u8], &TickRing, &mut T) {
        (&self.schema, self.states.get(CURRENT), &self.history, &mut self.extra)
    }

    /// For a step to change in place. It is aligned as the game's callbacks need.
    pub(super) fn state_mut(&mut self) -> &mut [u8] {
        self.states.get_mut(CURRENT)
    }

    /// Takes the fields of the running step's result.
    pub fn set_fields(&mut self, state: &[u8]) {
        self.schema.copy_fields(state, self.states.get_mut(CURRENT));
    }

    /// Has it spawn in the running step, which leads to `tick`.
    pub fn spawn(&mut self, tick: i64, state: &[u8]) {
        self.set_fields(state);
        self.history.clear();
        self.lifespan = Lifespan::from(tick);
    }

    /// Has a body that a rollback to `tick` has just unmade be there already, in the state that it spawned with.
    pub fn spawn_early(&mut self, tick: i64) {
        self.rewind(self.lifespan.born());
        self.history.clear();
        self.lifespan = Lifespan::from(tick);
        self.history.record(tick, self.states.get(CURRENT));
    }

    /// Undoes a spawn or a despawn that came after `tick`. If the server has shown that it spawned, it is back by the
    /// tick of that state, whatever the replay does.
    pub(super) fn undo_life_after(&mut self, tick: i64) {
        self.lifespan.undo_after(tick);
        if self.lifespan.is_unborn() {
            self.verdict_tick = self.verdict_tick.or(self.compared_at);
        }
    }

    /// Renames an entity wherever the state or its history names it.
    pub fn replace_reference(&mut self, old: Reference, new: Reference) {
        if self.schema.has_references() {
            let replace = |state: &mut [u8]| {
                self.schema.translate(state, Scope::Local, |held| Some(if held == old { new } else { held }));
            };
            replace(self.states.get_mut(CURRENT));
            self.history.change_each(replace);
        }
    }

    /// Says that the running step is a jump, so that nothing is drawn along it.
    pub fn mark_teleport(&mut self) {
        self.is_teleporting = true;
    }

    /// Takes the server's state, for the next comparison.
    pub fn confirm(&mut self, state: &[u8]) {
        self.states.get_mut(CONFIRMED).copy_from_slice(state);
    }

    /// That state to change, with the history, the state that it would be compared with at `tick`, and `extra`.
    pub fn split_confirmed(&mut self, tick: i64) -> (&mut [u8], &TickRing, &[u8], &T) {
        let [current, confirmed] = self.states.first();
        (confirmed, &self.history, self.history.get(tick).unwrap_or(current), &self.extra)
    }

    /// Compares the server's state with what was predicted for `tick`. If `blends`, a tick that lies within a step
    /// counts as predicted too.
    pub(super) fn compare(&mut self, tick: i64, audience: Scope, blends: bool) -> Comparison {
        let (schema, [current, confirmed, predicted, corrected]) = (&*self.schema, self.states.first());
        let (exact, within) = (self.history.get(tick), self.history.around(tick).filter(|_| blends));
        predicted.copy_from_slice(exact.unwrap_or(current));
        if let (None, Some([(start, from), (end, to)])) = (exact, within) {
            schema.blend(from, to, (tick - start) as f64 / (end - start) as f64, predicted);
        }
        // The prediction supplies the fields that are not sent. Members outside the schema stay as they are now, as
        // they would in an engine's own objects.
        corrected.copy_from_slice(current);
        schema.copy_fields(predicted, corrected);
        schema.copy_sent(confirmed, audience, corrected);
        let differs =
            schema.differences(predicted, corrected, Scope::Owner).next().is_some() || !self.lifespan.has(tick);
        self.compared_at = Some(tick);
        Comparison { was_predicted: exact.is_some() || within.is_some(), differs }
    }

    /// The two states of the latest comparison: as predicted, and as the server would have it.
    pub(super) fn compared(&self) -> (&[u8], &[u8]) {
        (self.states.get(PREDICTED), self.states.get(CORRECTED))
    }

    /// Puts the server's side of the latest comparison in place, if the verdict calls for that by `tick`. Says whether
    /// it did.
    pub(super) fn follow_verdict(&mut self, tick: i64) -> bool {
        if self.verdict_tick.take_if(|due| *due <= tick).is_none() {
            return false;
        }
        let [current, _, _, corrected] = self.states.first();
        self.schema.copy_fields(corrected, current);
        self.history.record(tick, current);
        self.lifespan.include(tick);
        if self.verdict == Verdict::Jump {
            // Nothing may be drawn as coming from before a jump.
            self.history.discard_through(tick - 1);
        }
        true
    }

    pub(super) fn record(&mut self, tick: i64) {
        if self.lifespan.is_unborn() {
            return;
        }
        if self.is_teleporting {
            let (state, earlier) = (self.states.get(CURRENT), self.history.count_through(tick - 1).checked_sub(1));
            self.teleports.note(&self.schema, tick, earlier.map_or(state, |index| self.history.entry(index).1), state);
        }
        self.history.record(tick, self.states.get(CURRENT));
    }

    /// Takes the fields back to `tick`. A body with no state for that tick stays as it is.
    pub(super) fn rewind(&mut self, tick: i64) {
        if let Some(past) = self.history.get(tick) {
            self.schema.copy_fields(past, self.states.get_mut(CURRENT));
        }
    }

    /// As `rewind`, for the members outside the schema too.
    pub(super) fn restore(&mut self, tick: i64) {
        if let Some(past) = self.history.get(tick) {
            self.states.get_mut(CURRENT).copy_from_slice(past);
        }
    }
}

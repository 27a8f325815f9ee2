//! Bodies that the game's steps spawn and despawn, and what the server's word does to them.

use super::handover::Agreement;
use super::spawns::{Ending, PROVISIONAL_GENERATION, Spawn, Stage};
use super::{Prediction, Simulated};
use crate::error::{Outcome, Result};
use crate::manifest::EntityType;
use crate::rollback::{Body, Lifespan};
use crate::schema::{Reference, Scope};
use crate::snapshot::verdict::Verdict;
use crate::snapshot::{Departure, Identity};

impl Prediction {
    /// A body that exists at the simulation's tick.
    pub(super) fn living(&self, id: u32) -> Option<&Body<Simulated>> {
        self.engine.bodies().get(&id).filter(|body| body.lifespan.has(self.engine.tick()))
    }

    /// The type and state of a body, whether it exists at the simulation's tick or not.
    pub fn state_of(&self, id: u32) -> Option<(usize, &[u8])> {
        self.engine.bodies().get(&id).map(|body| (body.entity_type(), body.state()))
    }

    /// Whether a step has taken an entity out of the simulation, or a rollback has.
    pub fn is_absent(&self, id: u32) -> bool {
        self.engine.bodies().contains_key(&id) && self.living(id).is_none()
    }

    pub fn provisional_reference(&self, id: u32) -> Option<Reference> {
        let is_provisional = self.engine.bodies().get(&id)?.extra.is_provisional;
        is_provisional.then_some(Reference { id, generation: PROVISIONAL_GENERATION })
    }

    /// As `Spawns::current`.
    pub fn current(&self, reference: Reference) -> Reference {
        self.spawns.current(reference)
    }

    /// Spawns an entity in the running step, with a checked state that is rounded as the server's is. It is a duplicate
    /// if a step has spawned it before, and gives no id if the server has had its say, or unless the client `has_world`.
    pub fn spawn(
        &mut self,
        entity_type: &EntityType,
        state: &mut [u8],
        has_world: bool,
    ) -> Result<(Outcome, Option<u32>)> {
        self.check_stepping("spawn")?;
        entity_type.schema.round_step(self.engine.tick(), state);
        let key = self.spawns.next_key(self.engine.tick(), entity_type.index);
        let (is_judged, is_replay) = (key.tick <= self.spawns.judged_tick, key.tick <= self.engine.newest_tick());
        let is_free = |spawn: &Spawn| {
            let Some(body) = spawn.body().and_then(|id| self.engine.bodies().get(&id)) else { return false };
            match spawn.stage {
                Stage::Unjudged if is_judged && spawn.key != key => false,
                // The state that this replay began from is the server's, which has not made it yet.
                Stage::Unjudged if is_replay && body.lifespan.born() <= self.replayed_from => true,
                _ => body.lifespan.is_unborn(),
            }
        };
        let spawned = match self.spawns.exact(key).or_else(|| self.spawns.nearby(key, is_free)) {
            _ if self.engine.is_self_testing() || !has_world => (Outcome::Empty, None),
            Some(index) if is_free(&self.spawns.list[index]) => (Outcome::Duplicate, self.spawn_again(index, state)),
            None if !is_judged => {
                let (id, steps, schema) = (self.spawns.reserve()?, self.kept_ticks as usize + 2, &entity_type.schema);
                let mut body = Body::new(
                    schema.clone(),
                    entity_type.index,
                    state,
                    steps,
                    Simulated::provisional(entity_type, state),
                )?;
                body.spawn(key.tick, state);
                self.engine.bodies_mut().insert(id, body);
                self.spawns.add(key, id);
                (Outcome::Done, Some(id))
            }
            _ => (Outcome::Empty, None),
        };
        self.spawns.count(key);
        Ok(spawned)
    }

    fn spawn_again(&mut self, index: usize, state: &[u8]) -> Option<u32> {
        let (spawn, tick) = (&mut self.spawns.list[index], self.engine.tick());
        if spawn.stage == Stage::Unjudged {
            spawn.key.tick = tick;
        }
        let body = self.engine.bodies_mut().get_mut(&spawn.body()?)?;
        body.spawn(tick, state);
        state.clone_into(&mut body.extra.spawned_as);
        spawn.body()
    }

    /// Despawns an entity in the running step. `check_type` says whether that may be done.
    pub fn despawn(&mut self, id: u32, check_type: impl FnOnce(usize) -> Result) -> Result {
        self.check_stepping("despawn")?;
        let (tick, is_trial) = (self.engine.tick(), self.engine.is_self_testing());
        let Some(body) = self.engine.bodies_mut().get_mut(&id).filter(|body| body.lifespan.has(tick)) else {
            bail!(NotFound, "entity {id} is not predicted here")
        };
        check_type(body.entity_type())?;
        ensure!(
            body.extra.claim.is_none(),
            InvalidState,
            "the client has authority over entity {id}, so the server would never correct its despawn"
        );
        if !is_trial {
            body.lifespan.end(tick);
        }
        Ok(())
    }

    /// As `Spawns::take_verdicts`.
    pub fn take_verdicts(&mut self, read: impl FnOnce(&mut dyn FnMut(u16, Verdict)) -> Option<i64>) {
        self.spawns.take_verdicts(read);
    }

    /// Gives the server's id to the body that was predicted for an entity which has just come, and gives the id it had.
    /// The server had spawned it by `born_tick`.
    pub fn join(&mut self, Identity { id, entity_type, generation, .. }: Identity, born_tick: i64) -> Option<u32> {
        let is_its =
            |spawn: &&mut Spawn| spawn.stage == Stage::Confirmed(generation) && spawn.key.entity_type == entity_type;
        let spawn = self.spawns.list.iter_mut().find(is_its)?;
        let (provisional, bodies) = (spawn.provisional?, self.engine.bodies_mut());
        let mut body = bodies.remove(&provisional)?;
        let joined = Reference { id, generation: generation.into() };
        (body.extra.is_provisional, spawn.stage) = (false, Stage::Joined(joined));
        spawn.delay = (born_tick - self.ticks_behind as i64 - body.lifespan.born()).clamp(0, self.kept_ticks);
        bodies.insert(id, body);
        // The server's states name it by its own id, so a prediction that kept the other would be corrected.
        let former = Reference { id: provisional, generation: PROVISIONAL_GENERATION };
        bodies.values_mut().for_each(|body| body.replace_reference(former, joined));
        Some(provisional)
    }

    /// A spawn that the server has made by the tick of a rollback stays, though no replayed step will make it, and its
    /// own state may be a long time coming.
    pub(super) fn keep_confirmed_spawns(&mut self, tick: i64) {
        let made = self
            .spawns
            .list
            .iter()
            .filter(|spawn| matches!(spawn.stage, Stage::Confirmed(_)) && spawn.key.tick <= tick);
        for id in made.filter_map(Spawn::body) {
            let unborn = self.engine.bodies_mut().get_mut(&id).filter(|body| body.lifespan.is_unborn());
            unborn.into_iter().for_each(|body| body.spawn_early(tick));
        }
    }

    /// Ends the spawns that are waiting for the server, whose world has been cleared or is out of reach.
    pub fn abandon_spawns(&mut self) {
        for spawn in &mut self.spawns.list {
            if matches!(spawn.stage, Stage::Unjudged | Stage::Confirmed(_)) {
                spawn.stage = Stage::Ending { is_confirmed: spawn.stage != Stage::Unjudged, cause: Departure::Cleared };
            }
        }
    }

    /// The next spawn that has ended. Its body is there until the caller removes it.
    pub fn next_ending(&mut self) -> Option<Ending> {
        self.spawns.list.iter_mut().find_map(|spawn| {
            let (is_confirmed, cause) = match spawn.stage {
                Stage::Unjudged if spawn.key.tick <= self.spawns.settled_tick => (false, Departure::Refused),
                Stage::Ending { is_confirmed, cause } => (is_confirmed, cause),
                _ => return None,
            };
            spawn.stage = Stage::Gone;
            Some(Ending { id: spawn.provisional?, entity_type: spawn.key.entity_type, is_confirmed, cause })
        })
    }

    /// Each body's id, type and lifespan.
    pub fn lifespans(&self) -> impl Iterator<Item = (u32, usize, Lifespan)> {
        self.engine.bodies().iter().map(|(&id, body)| (id, body.entity_type(), body.lifespan))
    }

    /// Whether the server has had the time to do what the step to `tick` did, and the prediction has been corrected for
    /// that. Whatever follows from a spawn that it made late comes as much later.
    pub fn is_settled(&self, tick: i64) -> bool {
        let delay = self.spawns.list.iter().filter(|spawn| spawn.key.tick <= tick).map(|spawn| spawn.delay).max();
        tick + delay.unwrap_or(0) <= self.spawns.settled_tick
    }

    /// Has the bodies that are not drawn come back where they are, and not glide there.
    pub fn stop_easing(&mut self, is_hidden: impl Fn(u32, usize) -> bool) {
        let hidden = self.engine.bodies_mut().iter_mut().filter(|(id, body)| is_hidden(**id, body.entity_type()));
        hidden.for_each(|(_, body)| body.extra.easing.clear());
    }
}

impl Simulated {
    fn provisional(entity_type: &EntityType, state: &[u8]) -> Self {
        Self {
            agreement: Some(Agreement { tick: None, audience: Scope::Owner }),
            audience: Scope::Owner,
            is_owned: true,
            is_provisional: true,
            spawned_as: state.to_vec(),
            has_jumped: false,
            is_new: false,
            is_placed_afresh: false,
            ..Self::new(&entity_type.schema, state)
        }
    }
}

//! States from a client that has authority over an entity. Like inputs, they arrive early and wait for their tick,
//! so the link's jitter does not reach the other players.

use super::coast::Coast;
use super::slot::Slot;
use super::view::View;
use super::world::World;
use crate::error::Result;
use crate::snapshot::Mode;
use crate::snapshot::claim::Claim;
use crate::time::tick_ring::TickRing;
use std::collections::BTreeMap;

/// States that may wait, for each entity. A client that runs further ahead has the oldest applied early.
const WAITING_STATES: usize = 32;

struct Feed {
    /// The entity's count of teleports when these were taken. Another overrules them.
    teleports: u8,
    states: TickRing,
    /// The newest state's claim, and the ticks of the waiting states that the owner has teleported to.
    claim: Claim,
    jumps: TickRing,
    /// The newest has been applied. It stays to blend from, and no longer overwrites what the game sets.
    is_spent: bool,
}

impl Feed {
    fn is_due(&self, tick: i64) -> bool {
        !self.is_spent && (self.states.count_through(tick) > 0 || self.states.len() == WAITING_STATES)
    }
}

#[derive(Default)]
pub struct Claims {
    /// The map is ordered, so that entities' states are applied alike on every platform.
    feeds: BTreeMap<u32, Feed>,
    /// The entities that the client has just been given authority over.
    coasts: BTreeMap<u32, Coast>,
    pub refused: u64,
}

impl Claims {
    pub fn add(&mut self, world: &World, entity: u32, claim: Claim, tick: i64, state: &[u8]) -> Result {
        let teleports = world.entities[entity as usize].teleports;
        if self.feeds.get(&entity).is_none_or(|feed| feed.teleports != teleports) {
            let states = TickRing::new(state.len(), WAITING_STATES)?;
            let jumps = TickRing::new(0, WAITING_STATES)?;
            self.feeds.insert(
                entity,
                Feed { teleports, states, claim: Claim { teleports: 0, ..claim }, jumps, is_spent: false },
            );
        }
        self.feeds.entry(entity).and_modify(|feed| {
            let before = std::mem::replace(&mut feed.claim, claim);
            if claim.teleports != if before.epoch == claim.epoch { before.teleports } else { 0 } {
                feed.jumps.record(tick, &[]);
            }
            feed.states.record(tick, state);
            feed.is_spent = false;
        });
        Ok(())
    }

    pub fn forget(&mut self, entity: u32) {
        self.feeds.remove(&entity);
        self.coasts.remove(&entity);
    }

    pub fn forget_all(&mut self) {
        self.feeds.clear();
        self.coasts.clear();
    }

    /// Keeps an entity moving until the client's first state for it is due. Without the memory for that, it waits.
    pub fn expect(&mut self, world: &World, entity: u32, slot: Option<&Slot>) {
        self.forget(entity);
        self.coasts.extend(Coast::new(world, entity, slot).ok().map(|coast| (entity, coast)));
    }

    /// Gives `set` each entity's state for `tick`, blending over any that were lost. It is told whether the owner
    /// has teleported there, and says whether it took the state. `room` fits any state.
    pub fn apply(
        &mut self,
        world: &mut World,
        view: &mut View,
        tick: i64,
        room: &mut [u8],
        mut set: impl FnMut(&mut World, u32, &[u8], bool) -> bool,
    ) {
        self.coasts.retain(|&entity, coast| {
            let teleports = world.entities[entity as usize].teleports;
            let feed = self.feeds.get(&entity).filter(|feed| feed.teleports == teleports);
            if view.interest.mode(world, entity) != Mode::Authoritative || coast.is_overruled(teleports) {
                return false;
            } else if coast.is_easing() || feed.is_some_and(|feed| feed.is_due(tick)) {
                return true;
            }
            let state = &mut room[..world.type_of(entity).schema.size()];
            let goes_on = coast.guess(world, entity, tick, state) && set(world, entity, state, false);
            coast.note_stored(world, entity);
            goes_on
        });
        self.feeds.retain(|&entity, feed| {
            if world.entities[entity as usize].teleports != feed.teleports
                || view.interest.mode(world, entity) != Mode::Authoritative
            {
                return false;
            }
            if !feed.is_due(tick) {
                return true;
            }
            let (due, held) = (feed.states.count_through(tick), feed.states.len());
            let (from_tick, from) = feed.states.entry(due.saturating_sub(1));
            let (to_tick, to) = feed.states.entry(due.min(held - 1));
            let has_jumped = feed.jumps.count_through(from_tick) > 0;
            // Nothing is blended along a teleport.
            let elapsed = if feed.jumps.get(to_tick).is_some() { 0 } else { tick - from_tick };
            let fraction = elapsed as f64 / (to_tick - from_tick).max(1) as f64;
            let state = &mut room[..from.len()];
            world.type_of(entity).schema.blend(from, to, fraction, state);
            // Nothing is eased along a teleport either.
            if self.coasts.get_mut(&entity).is_some_and(|coast| has_jumped || !coast.ease(world, entity, tick, state)) {
                self.coasts.remove(&entity);
            }
            let is_taken = set(world, entity, state, has_jumped);
            self.refused += u64::from(!is_taken);
            if has_jumped && is_taken {
                // Told of its own teleport, the owner would take it for the server's, and be overruled.
                view.slot_of_mut(entity).into_iter().for_each(Slot::hide_teleport);
                feed.teleports = world.entities[entity as usize].teleports;
                feed.jumps.discard_through(from_tick);
            }
            feed.states.discard_through(from_tick - 1);
            feed.is_spent = due == held;
            true
        });
    }
}

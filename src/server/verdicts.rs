//! The spawns that one client may have predicted, from when the server makes them until the client is known to have them.

use super::aliases::Aliases;
use super::interest::Interest;
use super::slot::{Slot, SlotPhase};
use super::world::World;
use crate::snapshot::Format;
use crate::snapshot::verdict::{MAX_SPAWNS, SpawnKey, Verdict, Verdicts};
use crate::wire::bits::BitWriter;
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::VecDeque;

/// A spawn since the last snapshot.
#[derive(Clone, Copy)]
struct Fresh {
    key: SpawnKey,
    life: FreshLife,
}

#[derive(Clone, Copy, PartialEq)]
enum FreshLife {
    Alive(u32),
    /// With its generation, unless the client could not see it.
    Gone(Option<u16>),
}

#[derive(Default)]
pub struct Ledger {
    fresh: Vec<Fresh>,
    /// The generations whose records may never reach the client, each with its entity while that lives.
    undelivered: Vec<(u16, Option<u32>)>,
    /// Each verdict has the packet since which all have held it.
    unacknowledged: VecDeque<(Verdict, Option<i64>)>,
    /// The generations whose spawns' verdicts the latest packet had no room for.
    unannounced: FxHashSet<u16>,
    first_serial: u16,
    judged_tick: Option<i64>,
}

impl Ledger {
    /// Forgets every spawn. The serial numbers go on.
    pub fn restarted(&self) -> Self {
        Self { first_serial: self.first_serial.wrapping_add(self.unacknowledged.len() as u16), ..Self::default() }
    }

    /// Notes a spawn that the input for `tick` has caused. With too many on their way, it is sent as any other.
    pub fn note_spawn(&mut self, tick: i64, entity_type: usize, entity: u32) {
        // Each spawn may come to two verdicts.
        if 2 * (self.fresh.len() + 1) + self.undelivered.len() + self.unacknowledged.len() <= MAX_SPAWNS {
            let is_sibling = |earlier: &&Fresh| (earlier.key.tick, earlier.key.entity_type) == (tick, entity_type);
            let ordinal = self.fresh.iter().rfind(is_sibling).map_or(0, |earlier| earlier.key.ordinal + 1);
            self.fresh.push(Fresh { key: SpawnKey { tick, entity_type, ordinal }, life: FreshLife::Alive(entity) });
        }
    }

    /// `generation` is asked only for an entity that has yet to be given one here.
    pub fn note_despawn(&mut self, entity: u32, generation: impl FnOnce() -> Option<u16>) {
        if let Some(fresh) = self.fresh.iter_mut().find(|fresh| fresh.life == FreshLife::Alive(entity)) {
            fresh.life = FreshLife::Gone(generation());
        }
        self.undelivered.iter_mut().for_each(|(_, living)| _ = living.take_if(|living| *living == entity));
    }

    /// Gives the verdicts of a snapshot whose view has been reviewed.
    pub fn judge(
        &mut self,
        (world, interest, aliases): (&World, &Interest, &mut Aliases),
        (slots, by_entity): (&[Slot], &FxHashMap<u32, u32>),
        judged_tick: i64,
    ) {
        let is_behind = self.is_behind();
        for Fresh { key, life } in self.fresh.drain(..) {
            let (generation, entity) = match life {
                FreshLife::Alive(entity) => (aliases.assign_if_seen(world, interest, entity), Some(entity)),
                FreshLife::Gone(generation) => (generation, None),
            };
            if let Some(generation) = generation {
                self.unacknowledged.push_back((Verdict::Made(key, generation), None));
                self.undelivered.push((generation, entity));
                self.unannounced.extend(is_behind.then_some(generation));
            }
        }
        self.undelivered.retain(|&(generation, entity)| {
            let is_in_view =
                |&entity: &u32| aliases.get(entity) == Some(generation) && interest.relevancy(world, entity).is_some();
            if let Some(entity) = entity.filter(is_in_view) {
                return by_entity.get(&entity).is_none_or(|&index| !slots[index as usize].baseline.is_set());
            }
            let is_leaving =
                slots.iter().any(|slot| slot.phase != SlotPhase::Free && slot.identity.generation == generation);
            self.unacknowledged.extend((!is_leaving).then_some((Verdict::Over(generation), None)));
            is_leaving
        });
        self.judged_tick = Some(judged_tick);
    }

    pub fn is_behind(&self) -> bool {
        !self.unannounced.is_empty()
    }

    /// Whether a slot's first record must wait for its verdict. A client that had the entity first would take it for
    /// another than the one that it predicted.
    pub fn withholds(&self, slot: &Slot) -> bool {
        !slot.baseline.is_set() && self.unannounced.contains(&slot.identity.generation)
    }

    /// Writes the verdicts in a packet, as `Verdicts::write` does, after dropping those that the packet `base` had.
    pub fn write(
        &mut self,
        writer: &mut BitWriter,
        format: &Format,
        [base, sequence]: [i64; 2],
        origin: i64,
        limit: usize,
    ) {
        while self.unacknowledged.front().is_some_and(|&(_, since)| since.is_some_and(|since| since <= base)) {
            self.unacknowledged.pop_front();
            self.first_serial = self.first_serial.wrapping_add(1);
        }
        let (list, judged_tick) =
            (self.unacknowledged.iter().map(|&(verdict, _)| verdict), self.judged_tick.unwrap_or(i64::MIN));
        let written =
            Verdicts { first_serial: self.first_serial, list, judged_tick }.write(writer, format, origin, limit);
        self.unannounced.clear();
        for (index, (verdict, since)) in self.unacknowledged.iter_mut().enumerate() {
            *since = (index < written).then(|| since.unwrap_or(sequence));
            if let (Verdict::Made(_, generation), None) = (*verdict, *since) {
                self.unannounced.insert(generation);
            }
        }
    }
}

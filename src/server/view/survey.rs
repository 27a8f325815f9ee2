//! Finding the entities that have come into a view, and those that have left it.
//!
//! A full survey visits all that is relevant to the client. While its eyes stay as they are, it is enough to look again at
//! the entities in the world's journal, unless that is longer.

use super::awake::Cursor;
use super::{Newcomer, View};
use crate::cpu::prefetch;
use crate::memory::{Grow, is_short};
use crate::server::interest::Relevancy;
use crate::server::journal::Journal;
use crate::server::slot::{LastState, SlotPhase};
use crate::server::world::World;
use crate::snapshot::Departure;

fn add_newcomer(newcomers: &mut Vec<Newcomer>, world: &World, client: u32, relevancy: Relevancy) {
    let entity = &world.entities[relevancy.entity as usize];
    if !is_short() && newcomers.need(1) {
        newcomers.push(Newcomer { is_foreign: entity.owner != client, id: entity.id, relevancy, rank: 0.0 });
    }
}

impl View {
    fn journal<'a>(&self, world: &'a World) -> &'a Journal {
        if self.interest.is_limited() { &world.changes } else { &world.memberships }
    }

    pub(super) fn take_survey(&mut self, world: &World, tick: i64) {
        let has_moved = self.interest.take_move();
        let since = self.surveyed.replace(self.journal(world).end()).filter(|_| !has_moved);
        if self.shut_out > 0 && since == self.surveyed && self.len() == world.manifest.settings.max_visible_entities {
            return;
        }
        let from_changes = since.filter(|_| self.shut_out == 0).and_then(|since| self.survey_changes(world, since));
        let has_leavers = from_changes.unwrap_or_else(|| self.survey_all(world));
        let mut cursor = Cursor::default();
        while let Some(index) = cursor.next(&self.awake).filter(|_| has_leavers && !is_short()) {
            let slot = &self.slots[index as usize];
            if slot.phase == SlotPhase::Live && slot.survey != self.survey {
                self.leave(world, index as usize, tick, LastState::Withheld, Departure::OutOfView);
            }
        }
        self.sort_newcomers();
        self.newcomers.dedup_by_key(|newcomer| newcomer.id);
        let room = world.manifest.settings.max_visible_entities - (self.slots.len() - self.free.len());
        self.shut_out = self.newcomers.len().saturating_sub(room);
        if self.shut_out > 0 && self.incumbents.need(self.by_entity.len()) {
            self.compete(world, tick, room);
        }
        for index in (0..self.newcomers.len()).take_while(|_| !is_short()) {
            self.admit(world, self.newcomers[index].relevancy);
        }
    }

    /// Lists the newcomers, and says whether any slot is to be left. Those are then awake, with another `survey` than the view's.
    fn survey_all(&mut self, world: &World) -> bool {
        self.survey = self.survey.wrapping_add(1);
        self.newcomers.clear();
        // In a large world none of this is in the cache, and waiting for it piece by piece takes most of a packet's time.
        prefetch(&self.slots[..]);
        let (client, mut found) = (self.interest.client, 0);
        self.interest.survey(world, |relevancy| match self.by_entity.get(&relevancy.entity) {
            Some(&index) => {
                let slot = &mut self.slots[index as usize];
                found += usize::from(slot.survey != self.survey);
                (slot.survey, slot.nearness) = (self.survey, relevancy.nearness);
                if self.awake.contains(index) {
                    prefetch(world.activity(relevancy.entity, slot.audience));
                    prefetch(&world.groups_from(slot.first_group)[0]);
                    slot.baseline.prefetch();
                }
                true
            }
            None if relevancy.may_enter => {
                add_newcomer(&mut self.newcomers, world, client, relevancy);
                true
            }
            None => false,
        });
        if found < self.len() && self.awake.len() < self.slots.len() {
            let missed = (0..).zip(&self.slots).filter(|(_, slot)| slot.survey != self.survey);
            missed.for_each(|(index, _)| self.awake.insert(index));
        }
        found < self.len()
    }

    /// As `survey_all`, from the journal's notes `since` the last survey. It is `None` if those will not do.
    fn survey_changes(&mut self, world: &World, since: u64) -> Option<bool> {
        let is_limited = self.interest.is_limited();
        let most = self.len() + if is_limited { 0 } else { world.unlimited_candidates() };
        let (entities, mut has_leavers) = (self.journal(world).since(since, most)?, false);
        self.newcomers.clear();
        for entity in entities.filter(|&entity| world.entities[entity as usize].is_alive) {
            let (relevancy, index) = (self.interest.relevancy(world, entity), self.slot_index(entity));
            // Who carries whom is worked out only for the whole view.
            if is_limited && (relevancy.is_some() || index.is_some()) && self.interest.has_kin(world, entity) {
                return None;
            }
            match (relevancy, index) {
                (Some(relevancy), Some(index)) => self.slots[index as usize].nearness = relevancy.nearness,
                (Some(relevancy), None) if relevancy.may_enter => {
                    add_newcomer(&mut self.newcomers, world, self.interest.client, relevancy);
                }
                (None, Some(index)) => {
                    self.slots[index as usize].survey = self.survey.wrapping_sub(1);
                    self.awake.insert(index);
                    has_leavers = true;
                }
                _ => {}
            }
        }
        Some(has_leavers)
    }

    /// Panics unless the view holds what a look at every entity would give it.
    pub(super) fn validate_survey(&self, world: &World) {
        for entity in world.living() {
            match (self.interest.relevancy(world, entity), self.slot_of(entity)) {
                (Some(relevancy), Some(slot)) => assert_eq!(slot.nearness, relevancy.nearness),
                (Some(relevancy), None) => assert!(!relevancy.may_enter || self.shut_out > 0),
                (None, slot) => assert!(slot.is_none()),
            }
        }
    }

    /// The survey's order depends on the platform's hashing, and the bytes must not.
    fn sort_newcomers(&mut self) {
        self.newcomers.sort_unstable_by(|a, b| {
            (a.is_foreign, a.id).cmp(&(b.is_foreign, b.id)).then(b.relevancy.nearness.total_cmp(&a.relevancy.nearness))
        });
    }

    /// Keeps the best `room` of the newcomers. The next best wait for the slots that are coming free, and each of the
    /// rest has an entity leave if it clearly outranks it.
    #[cold]
    fn compete(&mut self, world: &World, tick: i64, room: usize) {
        for newcomer in &mut self.newcomers {
            newcomer.rank = self.interest.rank(world, newcomer.relevancy.entity, newcomer.relevancy.nearness);
        }
        self.newcomers.sort_unstable_by(|a, b| b.rank.total_cmp(&a.rank).then(a.id.cmp(&b.id)));
        let live = (0..).zip(&self.slots).filter(|(_, slot)| slot.phase == SlotPhase::Live);
        self.incumbents
            .extend(live.map(|(index, slot)| (self.interest.rank(world, slot.entity, slot.nearness), index)));
        self.incumbents.sort_unstable_by(|a, b| a.0.total_cmp(&b.0).then(b.1.cmp(&a.1)));
        let challengers = self.newcomers.iter().skip(world.manifest.settings.max_visible_entities - self.len());
        let outranked =
            challengers.zip(&self.incumbents).take_while(|(new, old)| self.interest.outranks(new.rank, old.0)).count();
        for place in 0..outranked {
            self.leave(world, self.incumbents[place].1 as usize, tick, LastState::Withheld, Departure::OutOfView);
        }
        if outranked > 0 {
            // A parent may have lost its place, and with it the generation that its children know it by.
            self.awake.fill(self.slots.len());
        }
        self.incumbents.clear();
        self.newcomers.truncate(room);
        self.sort_newcomers();
    }
}

//! The entities in one client's view, each in a numbered slot. `survey` finds them, and `awake` has those that may have news.

mod awake;
mod survey;

use super::aliases::Aliases;
use super::chronicle::Chronicle;
use super::drawn::SentLives;
use super::interest::{Interest, Relevancy};
use super::parcels::Parcels;
use super::slot::{LastState, Slot, SlotPhase};
use super::verdicts::Ledger;
use super::world::World;
use crate::connection::handshake::Revision;
use crate::connection::messages::{Addressee, MessageCount};
use crate::connection::send_window::SendWindow;
use crate::memory::{Grow, is_short};
use crate::schema::{Reference, Scope};
use crate::snapshot::waits::DESPAWN_WAIT_S;
use crate::snapshot::{Departure, Group};
use awake::{Awake, Cursor};
use rustc_hash::FxHashMap;

/// A life that was over before it could be sent is skipped once it has waited through this many snapshots.
const BRIEF_LIFE_WAITS: u16 = 3;
/// One that has had a message is skipped this long after its end, when a client no longer holds a despawn for a message.
const NAMED_LIFE_S: f64 = DESPAWN_WAIT_S;
/// The most such lives that are kept for one snapshot, besides those that have had a message. A pause may have any number.
const MOST_BRIEF_LIVES: usize = 1024;

/// What a review goes by, besides the world.
#[derive(Clone, Copy)]
pub struct Conditions<'a> {
    pub window: &'a SendWindow,
    pub tick: i64,
    /// What is in flight is counted on to arrive, and so is no news.
    pub trusts_link: bool,
    pub messages: MessageLoad,
}

/// The reliable messages that are on their way to a client.
#[derive(Clone, Copy, PartialEq)]
pub enum MessageLoad {
    None,
    /// No spawn or despawn is to overtake them.
    Light,
    /// A spawn that waited for them would be seen too late. Only the despawn of an entity that has had a message does.
    Backlog,
}

/// A relevant entity that has no slot.
#[derive(Clone, Copy)]
struct Newcomer {
    is_foreign: bool,
    id: u32,
    relevancy: Relevancy,
    /// Its claim to a place, once the view has turned out to be full.
    rank: f32,
}

pub struct View {
    pub interest: Interest,
    pub revision: Revision,
    pub slots: Vec<Slot>,
    /// A client of revision 1 has nothing in these two.
    pub chronicle: Chronicle,
    pub sent: SentLives,
    pub parcels: Parcels,
    pub aliases: Aliases,
    pub ledger: Ledger,
    /// The entities that it draws between one tick and the next, as of the last snapshot.
    pub stepped: Vec<u32>,
    /// Those that messages have been addressed to since then, or while they waited for a slot, each with the first one's tick.
    named: FxHashMap<u32, i64>,
    /// The tick of the last snapshot. Before the first it is `i64::MIN`, which every tick follows.
    reviewed_tick: i64,
    /// The lives since then that were over before they had a slot.
    brief_lives: usize,
    /// The tick in which the client last changed its team or its player.
    entitled_from: i64,
    /// The earliest leave whose slot the last review freed, if any entity was waiting for one.
    freed_from: i64,
    by_entity: FxHashMap<u32, u32>,
    free: Vec<u32>,
    awake: Awake,
    /// The end of the world's changes at the last review.
    reviewed: u64,
    /// The count of full surveys, and the end of the journal at the last survey of either kind.
    survey: u32,
    surveyed: Option<u64>,
    /// Working room: those that want a slot, and the ranks and slots of those that might give one up.
    newcomers: Vec<Newcomer>,
    incumbents: Vec<(f32, u32)>,
    /// Relevant entities that found no slot.
    pub shut_out: usize,
}

/// Whether a settled slot needs nothing until its entity changes. A reference also changes with what the client may see,
/// unless it is to the parent, which is always in view.
fn may_sleep(world: &World, slot: &Slot) -> bool {
    let schema = &world.manifest.types[slot.identity.entity_type].schema;
    let references = schema.quantiser().reference_lanes(Scope::Owner).len();
    !slot.baseline.has_any_in_flight()
        && !slot.identity.mode.is_simulated()
        && references == usize::from(schema.parent().is_some())
}

impl View {
    pub fn new(world: &World, mut interest: Interest, revision: Revision) -> Self {
        interest.takes_any_fields = revision == Revision::Second;
        let (slots, by_entity, free, newcomers, incumbents) = Default::default();
        Self {
            interest,
            revision,
            chronicle: Chronicle::new(world),
            sent: SentLives::default(),
            parcels: Parcels::default(),
            aliases: Aliases::default(),
            ledger: Ledger::default(),
            stepped: Vec::new(),
            named: FxHashMap::default(),
            reviewed_tick: i64::MIN,
            brief_lives: 0,
            entitled_from: i64::MIN,
            freed_from: i64::MAX,
            slots,
            by_entity,
            free,
            awake: Awake::default(),
            reviewed: world.changes.end(),
            survey: 0,
            surveyed: None,
            newcomers,
            incumbents,
            shut_out: 0,
        }
    }

    /// Begins again with no slots, as for a client that has just joined. What the game has set for the client stays.
    pub fn restart(&mut self, world: &World, messages: MessageCount) {
        let placeholder = Interest::new(self.interest.client, 0.0);
        let (aliases, ledger) = (self.aliases.restarted(), self.ledger.restarted());
        let interest = std::mem::replace(&mut self.interest, placeholder);
        *self = Self { aliases, ledger, ..Self::new(world, interest, self.revision) };
        self.note_message(world, messages);
    }

    pub fn len(&self) -> usize {
        self.by_entity.len()
    }

    /// The tick of the last snapshot, if there has been one.
    pub fn reviewed_tick(&self) -> Option<i64> {
        Some(self.reviewed_tick).filter(|&tick| tick > i64::MIN)
    }

    pub fn slot_of(&self, entity: u32) -> Option<&Slot> {
        self.by_entity.get(&entity).map(|&slot| &self.slots[slot as usize])
    }

    pub fn slot_of_mut(&mut self, entity: u32) -> Option<&mut Slot> {
        self.by_entity.get(&entity).map(|&slot| &mut self.slots[slot as usize])
    }

    /// Whether the entity would be in the client's next snapshot's view.
    pub fn sees(&self, world: &World, entity: u32) -> bool {
        self.interest
            .relevancy(world, entity)
            .is_some_and(|relevancy| relevancy.may_enter || self.slot_of(entity).is_some())
    }

    pub fn for_client(&mut self, world: &World, reference: Reference) -> Option<Reference> {
        self.aliases.for_client(world, &self.interest, reference)
    }

    pub fn for_server(&self, world: &World, reference: Reference) -> Option<Reference> {
        self.aliases.for_server(world, &self.interest, reference)
    }

    /// Gives the verdicts on the spawns that the client may have predicted. Call it after a review.
    pub fn judge_spawns(&mut self, world: &World, judged_tick: i64) {
        self.ledger.judge((world, &self.interest, &mut self.aliases), (&self.slots, &self.by_entity), judged_tick);
    }

    /// Call when what the client may see has changed, and no entity has.
    pub fn look_again(&mut self, world: &World) {
        (self.surveyed, self.entitled_from) = (None, world.tick);
        self.slots.iter_mut().for_each(Slot::doubt_identity);
        self.awake.fill(self.slots.len());
    }

    /// Takes in what has been acknowledged, for a round with no snapshot. The window does not remember it for long.
    pub fn settle(&mut self, world: &World, window: &SendWindow) {
        for index in self.awake.iter() {
            let slot = &mut self.slots[index as usize];
            slot.baseline.settle(slot.layout(&world.manifest), window.base(), |sequence| window.arrived(sequence));
        }
        self.sent.settle(window);
    }

    /// Brings every slot up to date, and gives `list` those with news.
    pub fn review(&mut self, world: &World, conditions: Conditions, mut list: impl FnMut(u32, &mut Slot)) {
        let Conditions { window, tick, trusts_link, messages } = conditions;
        self.wake_changed(world);
        self.take_survey(world, tick);
        if world.manifest.format.has_parcels() {
            self.announce_named_parcels(world);
        }
        self.chronicle.place(world, tick, |index, is_spawn| match messages {
            MessageLoad::Backlog => !is_spawn && self.slots[index as usize].was_addressed,
            _ => messages == MessageLoad::Light,
        });
        self.sent.settle(window);
        self.review_named(world, tick);
        self.stepped.clear();
        (self.reviewed_tick, self.brief_lives, self.freed_from) = (tick, 0, i64::MAX);
        let has_generations = world.manifest.format.has_generations;
        let mut cursor = Cursor::default();
        while let Some(index) = cursor.next(&self.awake).filter(|_| !is_short()) {
            let slot = &mut self.slots[index as usize];
            slot.baseline.settle(slot.layout(&world.manifest), window.base(), |sequence| window.arrived(sequence));
            let is_skipped = |left: i64| {
                let is_awaited = || tick - left <= world.manifest.ticks(NAMED_LIFE_S);
                !slot.was_sent
                    && slot.waited >= BRIEF_LIFE_WAITS
                    && self.chronicle.entry(index).is_none_or(|entry| !(entry.is_named && is_awaited()))
            };
            match slot.phase {
                SlotPhase::Live => {
                    slot.follow(world, &self.interest, tick);
                    if has_generations && world.type_of(slot.entity).schema.has_references() {
                        let has_parent_in_view = slot.translate(world, &self.interest, &mut self.aliases, tick);
                        debug_assert!(has_parent_in_view, "a child brings its parent into view");
                    }
                }
                SlotPhase::Leaving { tick: left, .. } if !slot.is_settled() && !is_skipped(left) => {}
                SlotPhase::Leaving { tick: left, .. } => {
                    if self.shut_out > 0 {
                        self.freed_from = self.freed_from.min(left);
                    }
                    slot.release(&world.manifest);
                    self.chronicle.forget(index);
                    self.parcels.forget(index);
                    self.sent.retire(index);
                    self.free.push(index);
                    continue;
                }
                SlotPhase::Free => {
                    self.awake.remove(index);
                    continue;
                }
            }
            if slot.identity.mode.is_simulated() && slot.phase == SlotPhase::Live && self.stepped.need(1) {
                self.stepped.push(slot.entity);
            }
            if slot.is_settled() {
                slot.stop_waiting();
                if may_sleep(world, slot) {
                    self.awake.remove(index);
                }
            } else if trusts_link && slot.is_repeating() && slot.may_trust_link() {
                slot.stop_waiting();
            } else {
                slot.wait();
                list(index, slot);
            }
        }
        self.chronicle.close(world, &self.slots, tick);
        if !is_short() {
            validate!(self, world);
        }
    }

    /// Wakes the slots whose entities have changed, or all if that is quicker than to look each change up.
    fn wake_changed(&mut self, world: &World) {
        let asleep = self.slots.len() - self.awake.len();
        match world.changes.since(std::mem::replace(&mut self.reviewed, world.changes.end()), 2 * asleep) {
            Some(changed) => {
                changed.filter_map(|entity| self.by_entity.get(&entity)).for_each(|&index| self.awake.insert(index));
            }
            None => self.awake.fill(self.slots.len()),
        }
    }

    /// A client holds a message for longer only if it is told that a spawn is still to be sent. So an entity that has a
    /// message and needs a parcel is sent as one, even if it has only come into view.
    fn announce_named_parcels(&mut self, world: &World) {
        for (entity, &named_at) in &self.named {
            let Some(&index) = self.by_entity.get(entity) else { continue };
            let slot = &self.slots[index as usize];
            if !slot.was_sent && !slot.layout(&world.manifest).fits(slot.baseline.trends(), slot.lanes(world)) {
                self.chronicle.note_as_spawn(index, named_at);
            }
        }
    }

    /// Hurries the entities that messages have been addressed to. One that is still waiting for a slot stays named.
    fn review_named(&mut self, world: &World, tick: i64) {
        self.named.retain(|&entity, _| {
            if let Some(&index) = self.by_entity.get(&entity) {
                self.slots[index as usize].note_message();
                self.chronicle.entry_mut(index).into_iter().for_each(|entry| entry.is_named = true);
                return false;
            }
            let is_waiting = self.interest.relevancy(world, entity).is_some_and(|relevancy| relevancy.may_enter);
            if !is_waiting {
                self.chronicle.note_stray_message(world.entities[entity as usize].id, tick);
            }
            is_waiting
        });
    }

    /// Whether the client is known to have all that had happened in its view by `tick`. Call it after a review.
    pub fn has_caught_up_with(&self, tick: i64) -> bool {
        !self.interest.is_closed
            && self.freed_from > tick
            && self.awake.iter().map(|index| &self.slots[index as usize]).all(|slot| match slot.phase {
                SlotPhase::Live => {
                    slot.is_settled()
                        || slot.baseline.age(tick).is_some_and(|age| age <= 0)
                        || (!slot.baseline.is_set() && slot.entered_after >= tick)
                }
                SlotPhase::Leaving { tick: left, .. } => left > tick,
                SlotPhase::Free => true,
            })
    }

    pub fn note_message(&mut self, world: &World, count: MessageCount) {
        self.chronicle.note_message(world, count);
    }

    /// Addresses a message to an entity, which is then sent soon, and not skipped while the message could be given.
    pub fn address(&mut self, world: &World, entity: u32) -> Addressee {
        self.named.entry(entity).or_insert(world.tick);
        let slot = self.slot_of(entity);
        let (unseen, born) =
            (slot.map_or(self.reviewed_tick, |slot| slot.entered_after), world.births.origin(entity).tick);
        // A spawn may follow the snapshot of its own tick. One between ticks may be told with the last tick's number.
        let from = if born == unseen { born } else { (unseen + 1).max(born - 1).min(world.tick) };
        let is_known = slot.is_some_and(|slot| slot.baseline.is_set());
        Addressee {
            id: world.entities[entity as usize].id,
            age: u16::try_from(world.tick - from).ok().filter(|_| !is_known),
        }
    }

    pub fn slot_index(&self, entity: u32) -> Option<u32> {
        self.by_entity.get(&entity).copied()
    }

    fn has_room(&self, world: &World) -> bool {
        self.slots.len() - self.free.len() < world.manifest.settings.max_visible_entities
    }

    /// Gives an entity a slot, if there is memory for one.
    fn admit(&mut self, world: &World, relevancy: Relevancy) -> Option<u32> {
        let has_room = self.by_entity.need(1)
            && (!self.free.is_empty() || (self.slots.need(1) && self.free.need(self.slots.len() + 1)))
            && (!world.manifest.format.has_generations || self.aliases.reserve());
        has_room.then_some(())?;
        let index = self.free.pop().unwrap_or_else(|| {
            self.slots.push(Slot::default());
            self.slots.len() as u32 - 1
        });
        self.awake.insert(index);
        let (slot, entity) = (&mut self.slots[index as usize], relevancy.entity);
        (slot.phase, slot.entity, slot.survey, slot.nearness) =
            (SlotPhase::Live, entity, self.survey, relevancy.nearness);
        // One that has waited for its slot would have been in view by the time that the slot was left.
        slot.entered_after = self.reviewed_tick.min(self.freed_from - 1);
        slot.identity.generation = if world.manifest.format.has_generations { self.aliases.assign(entity) } else { 0 };
        slot.identify(world, &self.interest, true);
        self.by_entity.insert(entity, index);
        if self.revision == Revision::Second
            && self.chronicle.is_newborn(world, entity)
            && self.chronicle.reserve(index)
        {
            let (quantiser, audience) = (world.type_of(entity).schema.quantiser(), slot.audience);
            let may_see = |first: &mut [Group]| {
                // These lanes lack a position that the client is not sent, so they cannot show that it was in reach.
                let is_sent = world.type_of(entity).position.iter().all(|position| position.scope <= audience);
                let reaches = || is_sent && self.interest.reaches(world, entity, world.position_of(entity, first));
                let was_entitled = world.births.origin(entity).tick >= self.entitled_from;
                let was_seen = was_entitled && (!self.interest.is_limited() || reaches());
                let first = first.as_flattened_mut();
                let has_parent = quantiser.parent_in(first).is_some();
                if was_seen {
                    quantiser.translate(first, audience, |to| self.aliases.for_client(world, &self.interest, to));
                }
                was_seen && quantiser.parent_in(first).is_some() == has_parent
            };
            self.chronicle.note_birth(world, index, slot, may_see);
        } else if self.revision == Revision::Second {
            self.chronicle.note_entry(index, slot, self.reviewed_tick + 1);
        }
        Some(index)
    }

    fn validate(&self, world: &World) {
        let count = |wanted: SlotPhase| self.slots.iter().filter(|slot| slot.phase == wanted).count();
        assert!(self.slots.len() <= world.manifest.settings.max_visible_entities);
        assert_eq!((count(SlotPhase::Live), count(SlotPhase::Free)), (self.by_entity.len(), self.free.len()));
        assert!(self.free.iter().all(|&index| self.slots[index as usize].phase == SlotPhase::Free));
        for (&entity, &index) in &self.by_entity {
            let (slot, living) = (&self.slots[index as usize], &world.entities[entity as usize]);
            assert!(slot.phase == SlotPhase::Live && slot.entity == entity && living.is_alive);
            assert_eq!((slot.identity.id, slot.identity.owner), (living.id, living.owner));
            assert!(slot.audience == self.interest.audience(world, entity) && slot.first_group == living.first_group);
            slot.baseline.validate(slot.layout(&world.manifest));
            let is_resting = world.activity(entity, slot.audience).is_resting(&world.manifest, self.reviewed_tick);
            assert!(self.awake.contains(index) || (slot.is_settled() && is_resting && may_sleep(world, slot)));
        }
        self.validate_survey(world);
    }

    /// Call just before the world forgets an entity. Its last state goes with the news, if the client may see that.
    pub fn note_despawn(&mut self, world: &World, entity: u32) {
        // Until the first snapshot, the game may not have limited the view.
        let is_unseen_birth = self.revision == Revision::Second
            && self.reviewed_tick().is_some()
            && self.chronicle.is_newborn(world, entity)
            && (self.brief_lives < MOST_BRIEF_LIVES || self.named.contains_key(&entity));
        let brief = || {
            (is_unseen_birth && self.has_room(world))
                .then(|| self.interest.relevancy(world, entity))?
                .filter(|relevancy| relevancy.may_enter)
        };
        let (held, brief) = (self.slot_index(entity), brief());
        self.brief_lives += usize::from(held.is_none() && brief.is_some());
        self.ledger.note_despawn(entity, || self.aliases.assign_if_seen(world, &self.interest, entity));
        if let Some(index) = held.or_else(|| self.admit(world, brief?)) {
            if self.named.contains_key(&entity) {
                self.slots[index as usize].note_message();
                self.chronicle.entry_mut(index).into_iter().for_each(|entry| entry.is_named = true);
            }
            let last = self.slots[index as usize].keep_last_state(
                world,
                &self.interest,
                &mut self.aliases,
                self.revision == Revision::Second,
            );
            // What happens to an entity once it has been hidden is not the client's to know.
            let cause = self.interest.relevancy(world, entity).map_or(Departure::OutOfView, |_| Departure::Despawned);
            self.leave(world, index as usize, world.tick, last, cause);
        }
        if self.named.remove(&entity).is_some() && held.is_none() {
            self.chronicle.note_stray_message(world.entities[entity as usize].id, world.tick);
        }
        self.aliases.forget(entity);
        self.interest.forget(entity);
    }

    fn leave(&mut self, world: &World, index: usize, tick: i64, last: LastState, cause: Departure) {
        self.awake.insert(index as u32);
        let slot = &mut self.slots[index];
        self.by_entity.remove(&slot.entity);
        self.aliases.forget(slot.entity);
        let is_named = self.named.contains_key(&slot.entity);
        slot.was_addressed |= is_named;
        // A message since the last snapshot may bear a later tick than the leave does.
        if is_named || (slot.was_addressed && !slot.baseline.is_set()) {
            self.chronicle.note_stray_message(slot.identity.id, tick);
        }
        slot.leave(tick, last, cause);
        let is_whole_life = last != LastState::Withheld
            && self.chronicle.entry(index as u32).is_some_and(|entry| entry.birth.is_some());
        if !slot.was_sent && !is_whole_life {
            slot.release(&world.manifest);
            self.chronicle.forget(index as u32);
            self.parcels.forget(index as u32);
            self.free.push(index as u32);
        } else if self.revision == Revision::Second && self.chronicle.reserve(index as u32) {
            self.chronicle.note_end(world, index as u32, tick);
        }
    }
}

//! One entity in one client's view: what the client is known to have of it, and whether there is news.

use super::aliases::Aliases;
use super::interest::Interest;
use super::world::{World, WorldEntity};
use crate::manifest::Manifest;
use crate::memory::drop_if_oversized;
use crate::schema::Scope;
use crate::snapshot::{Baseline, Departure, Group, Identity, Layout, Mode};

/// The weight of a resting entity whose last state is already on its way.
const REPEAT_WEIGHT: f32 = 0.25;
/// A guess at the head of a record that starts or ends a slot.
pub const FIRST_HEAD_BITS: u32 = 32;

#[derive(Clone, Copy, PartialEq, Eq, Default)]
pub enum SlotPhase {
    #[default]
    Free,
    Live,
    /// The entity has gone, and the slot waits for the client to acknowledge that.
    Leaving {
        tick: i64,
        last: LastState,
        cause: Departure,
    },
}

/// Whether `Slot::last_lanes` go with the news of a leave, and when they were set.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum LastState {
    Withheld,
    OfThatTick,
    Older,
}

/// Why a slot's news goes ahead of others', from the weakest claim to the strongest.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Default)]
pub enum Haste {
    #[default]
    None,
    /// A message is addressed to an entity that the client may not have. A game can send any number of those.
    Addressed,
    /// It was chosen for a snapshot and did not fit, or its prediction has gone unchecked for too long.
    Overdue,
}

/// An entity's lanes with one client's own references, and when those last changed.
#[derive(Default)]
pub struct Translated {
    /// It is empty unless the slot's entity has references.
    lanes: Vec<Group>,
    earlier: Vec<Group>,
    changed_tick: Option<i64>,
    /// The last tick of the latest rest that they alone ended.
    woke_tick: Option<i64>,
}

/// The lanes that a slot is sent. It takes the slot's parts, so that its baseline can be changed meanwhile.
#[inline]
pub fn lanes_to_send<'a>(world: &'a World, first_group: u32, translated: &'a Option<Box<Translated>>) -> &'a [Group] {
    match translated {
        Some(translated) if !translated.lanes.is_empty() => &translated.lanes,
        _ => world.groups_from(first_group),
    }
}

/// The last tick of the latest rest of a slot's entity, as its client is to know it.
pub fn woke_tick(world: &World, (entity, audience): (u32, Scope), translated: &Option<Box<Translated>>) -> i64 {
    let own = translated.as_ref().and_then(|translated| translated.woke_tick);
    world.entities[entity as usize].woke_tick(audience).max(own.unwrap_or(i64::MIN))
}

#[derive(Default)]
pub struct Slot {
    pub phase: SlotPhase,
    /// An index into `World::entities`, and not the game's id.
    pub entity: u32,
    pub identity: Identity,
    /// That of its entity's spawn.
    pub serial: u64,
    /// Where the entity's lanes are in the world, and whether it is at rest in this snapshot.
    pub first_group: u32,
    pub is_resting: bool,
    pub translated: Option<Box<Translated>>,
    pub audience: Scope,
    pub baseline: Baseline,
    pub last_lanes: Vec<Group>,
    /// The first packet that said the last word for now: that the entity rests in its present state, or has left.
    final_from: Option<i64>,
    /// Grows while there is news to send, and is zero once it is sent. Then `spent_priority` is what it had been.
    pub priority: f32,
    spent_priority: f32,
    /// The snapshots that its news has waited through.
    pub waited: u16,
    /// The bits that its last record took, which the next is expected to. It is 0 until there has been one.
    pub bits: u32,
    pub haste: Haste,
    /// What `waited` was at the latest message, while the haste is `Addressed`.
    waited_at_message: u16,
    pub was_sent: bool,
    /// A message has been addressed to its entity.
    pub was_addressed: bool,
    /// The entity's count of teleports when it came into view. What it did while hidden is not the client's to know.
    unseen_teleports: u8,
    /// The client had authority in an earlier epoch, and was not known to have heard otherwise when this one began.
    had_authority: bool,
    /// The tick of the snapshot before it came into view.
    pub entered_after: i64,
    pub weight: f32,
    pub nearness: f32,
    /// The view's count of surveys when the entity was last found relevant.
    pub survey: u32,
    /// Those of the entity's `Activity` when it was last reviewed.
    revision: u32,
    identity_revision: u32,
}

impl Slot {
    pub fn teleports_in_view(&self, entity: &WorldEntity) -> u8 {
        entity.teleports.wrapping_sub(self.unseen_teleports)
    }

    /// Keeps its entity's latest teleport out of the count that the client is sent.
    pub fn hide_teleport(&mut self) {
        self.unseen_teleports = self.unseen_teleports.wrapping_add(1);
    }

    /// Whether the client has authority as far as it may have heard.
    fn may_claim(&self) -> bool {
        self.identity.mode == Mode::Authoritative || (self.had_authority && !self.baseline.is_set())
    }

    /// Prepares for the client's being given authority. One that may have missed losing it would go on from its own
    /// state, and undo what the game did in between, so it is told of a teleport.
    pub fn grant_authority(&mut self) {
        self.unseen_teleports = self.unseen_teleports.wrapping_sub(self.may_claim().into());
    }

    #[inline]
    pub fn layout<'a>(&self, manifest: &'a Manifest) -> &'a Layout {
        manifest.format.layout(self.identity.entity_type, self.audience)
    }

    #[inline]
    pub fn lanes<'a>(&'a self, world: &'a World) -> &'a [Group] {
        lanes_to_send(world, self.first_group, &self.translated)
    }

    pub fn woke_tick(&self, world: &World) -> i64 {
        woke_tick(world, (self.entity, self.audience), &self.translated)
    }

    /// Brings the client's own version of an entity with references up to date. Call it after `follow`. It gives false if
    /// the client may not see the parent.
    pub fn translate(&mut self, world: &World, interest: &Interest, aliases: &mut Aliases, tick: i64) -> bool {
        let layout = self.layout(&world.manifest);
        let (quantiser, source) =
            (layout.schema().quantiser(), &world.groups_from(self.first_group)[..layout.groups()]);
        let own = &mut **self.translated.get_or_insert_default();
        std::mem::swap(&mut own.lanes, &mut own.earlier);
        source.clone_into(&mut own.lanes);
        let (lanes, earlier) = (own.lanes.as_flattened_mut(), own.earlier.as_flattened());
        quantiser.translate(lanes, self.audience, |reference| aliases.for_client(world, interest, reference));
        let rests = |changed: Option<i64>| changed.is_none_or(|changed| tick - changed >= world.manifest.rest_ticks);
        if !earlier.is_empty() && quantiser.references_differ(earlier, lanes, self.audience) {
            if self.is_resting && rests(own.changed_tick) {
                own.woke_tick = Some(tick - 1);
            }
            (own.changed_tick, self.final_from) = (Some(tick), None);
        }
        self.is_resting &= rests(own.changed_tick);
        quantiser.parent_in(lanes).is_some() == quantiser.parent_in(source.as_flattened()).is_some()
    }

    fn forget(&mut self, manifest: &Manifest) {
        let layout = self.layout(manifest);
        drop_if_oversized(&mut self.last_lanes, layout.groups());
        if let Some(translated) = &mut self.translated {
            drop_if_oversized(&mut translated.lanes, layout.groups());
            drop_if_oversized(&mut translated.earlier, layout.groups());
            translated.lanes.clear();
            (translated.changed_tick, translated.woke_tick) = (None, None);
        }
        self.baseline.reset(layout);
        (self.final_from, self.bits) = (None, 0);
    }

    #[cold]
    pub fn release(&mut self, manifest: &Manifest) {
        (self.phase, self.was_sent, self.was_addressed, self.spent_priority) = (SlotPhase::Free, false, false, 0.0);
        self.stop_waiting();
        self.forget(manifest);
    }

    #[inline]
    pub fn stop_waiting(&mut self) {
        (self.priority, self.waited, self.haste) = (0.0, 0, Haste::None);
    }

    pub fn note_message(&mut self) {
        self.was_addressed = true;
        if !self.baseline.is_set() {
            (self.haste, self.waited_at_message) = (self.haste.max(Haste::Addressed), self.waited);
        }
    }

    /// The snapshots that its news has waited through since a message hurried it, if one has.
    pub fn waited_since_message(&self) -> Option<u16> {
        (self.haste == Haste::Addressed).then(|| self.waited - self.waited_at_message)
    }

    /// Follows a change of owner, audience, mode or priority, or a teleport. All but priority begin a new epoch, so that the
    /// next record is a full one.
    #[cold]
    pub fn identify(&mut self, world: &World, interest: &Interest, is_new: bool) {
        let entity = &world.entities[self.entity as usize];
        if is_new {
            (self.unseen_teleports, self.serial) = (entity.teleports, world.births.origin(self.entity).serial);
        }
        let identity = Identity {
            id: entity.id,
            entity_type: entity.entity_type.into(),
            owner: entity.owner,
            mode: interest.mode(world, self.entity),
            granted: interest.granted(world, self.entity),
            epoch: self.identity.epoch,
            teleports: self.teleports_in_view(entity),
            generation: self.identity.generation,
        };
        if is_new || identity != self.identity {
            self.had_authority = !is_new && self.may_claim();
            self.identity = Identity { epoch: identity.epoch.wrapping_add(1), ..identity };
            (self.first_group, self.audience) = (entity.first_group, identity.audience(interest.client));
            self.forget(&world.manifest);
        }
        self.weight = interest.priority(world, self.entity);
        self.identity_revision = world.activity(self.entity, self.audience).identity_revision;
    }

    /// Has the next review `identify` it, although its entity has not changed.
    pub fn doubt_identity(&mut self) {
        self.identity_revision = self.identity_revision.wrapping_sub(1);
    }

    /// Catches up with a live slot's entity.
    #[inline]
    pub fn follow(&mut self, world: &World, interest: &Interest, tick: i64) {
        let mut activity = world.activity(self.entity, self.audience);
        if activity.identity_revision != self.identity_revision {
            self.identify(world, interest, false);
            activity = world.activity(self.entity, self.audience);
        }
        self.is_resting = activity.is_resting(&world.manifest, tick);
        if std::mem::replace(&mut self.revision, activity.revision) != activity.revision {
            self.final_from = None;
        }
    }

    /// Whether the client is known to have had the last word.
    #[inline]
    pub fn is_settled(&self) -> bool {
        self.final_from.is_some_and(|first| self.baseline.has_reached(first))
    }

    /// Whether the last word is on its way, so that a record could only repeat it.
    #[inline]
    pub fn is_repeating(&self) -> bool {
        self.final_from.is_some() && self.baseline.has_any_in_flight()
    }

    /// Whether a record that is in flight may be counted on, if the link is clean. Never for an entity that the client
    /// steps, since the lack of a record confirms its prediction.
    #[inline]
    pub fn may_trust_link(&self) -> bool {
        !self.identity.mode.is_simulated()
    }

    /// Lets its news wait through one more snapshot. A record that was lost gives back the turn that it took.
    #[inline]
    pub fn wait(&mut self) {
        let weight = self.weight * self.nearness;
        self.priority += if self.is_repeating() { weight * REPEAT_WEIGHT } else { weight };
        self.waited = self.waited.saturating_add(1);
        if self.baseline.has_lost_last() && !self.baseline.has_any_in_flight() {
            self.priority += std::mem::take(&mut self.spent_priority);
        }
    }

    #[inline]
    pub fn note_sent(&mut self, bits: u32, sequence: i64) {
        if self.is_resting || self.phase != SlotPhase::Live {
            self.final_from.get_or_insert(sequence);
        }
        (self.bits, self.spent_priority, self.was_sent) = (bits, self.priority, true);
        self.stop_waiting();
    }

    /// Pieces of a parcel take the entity's turn, but its news is still to be sent.
    pub fn note_pieces_sent(&mut self, bits: u32) {
        self.bits = bits.max(FIRST_HEAD_BITS);
        self.stop_waiting();
    }

    /// Keeps the state of an entity that is about to despawn, and says whether it is to go with the news. `is_thrifty`
    /// leaves out one that the client has already.
    pub fn keep_last_state(
        &mut self,
        world: &World,
        interest: &Interest,
        aliases: &mut Aliases,
        is_thrifty: bool,
    ) -> LastState {
        let dying = &world.entities[self.entity as usize];
        // A last state would be drawn as a slide by a client that has missed a teleport before it.
        let teleports = self.identity.teleports;
        let knows_teleports = self.teleports_in_view(dying) == teleports && (teleports == 0 || self.baseline.is_set());
        // A birth that is sent again names the audience, and its reader tells from that which lanes follow.
        if interest.audience(world, self.entity) != self.audience {
            self.identify(world, interest, false);
        }
        let has_references = world.type_of(self.entity).schema.has_references();
        if interest.relevancy(world, self.entity).is_none()
            || (has_references && !self.translate(world, interest, aliases, world.tick))
        {
            return LastState::Withheld;
        }
        let (activity, lanes) =
            (world.activity(self.entity, self.audience), lanes_to_send(world, self.first_group, &self.translated));
        let is_known = is_thrifty && self.is_settled() && activity.revision == self.revision;
        // A leave does not wait for a parcel.
        let fits = || self.layout(&world.manifest).fits(None, lanes);
        if is_known || !knows_teleports || !fits() {
            return LastState::Withheld;
        }
        self.last_lanes.clear();
        self.last_lanes.extend_from_slice(&lanes[..self.layout(&world.manifest).groups()]);
        if activity.changed_tick < world.tick { LastState::Older } else { LastState::OfThatTick }
    }

    pub fn leave(&mut self, tick: i64, last: LastState, cause: Departure) {
        (self.phase, self.final_from) = (SlotPhase::Leaving { tick, last, cause }, None);
        self.bits = FIRST_HEAD_BITS / 2 + if last == LastState::Withheld { 0 } else { self.bits };
    }
}

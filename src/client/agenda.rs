//! The spawns, despawns and changes that the game has yet to hear of, in the order in which the server made them.
//!
//! One *waits* until the drawing reaches it and everything before it has arrived. It is then *ready*, and only from
//! that frame on is a new entity drawn. Those of entities that are drawn in the present are *urgent*, and wait for nothing.
//! A despawn that cannot be given in its turn *trails*, and lets later events pass.

use super::payloads::{Payload, Payloads};
use crate::connection::messages::{Addressee, Message, order};
use crate::event::{Change, Event, EventKind};
use crate::playback::LifeNumber;
use crate::schema::Reference;
use crate::snapshot::{Departure, Identity, Mode, Place};
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::VecDeque;

#[derive(Clone, Copy, PartialEq)]
pub enum News {
    Spawn,
    Despawn(Departure),
    /// These have the field's index, and the owner or the mode that there was before.
    Field(usize),
    Owner(u32),
    Mode(Mode),
    /// The client's own steps have begun or ended its drawing. Messages to it are given as if they had not.
    Shown,
    Hidden(Departure),
    /// The server's word on a predicted spawn, which had this id. If it is `Joined`, this is the server's spawn.
    Joined(u32),
    Judged {
        is_confirmed: bool,
    },
}

/// How a spawn or a despawn stands to what the client's prediction has already had the game told.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Novelty {
    #[default]
    New,
    /// It was told, and then taken back.
    Repeat,
    Known,
}

#[derive(Clone, Copy)]
pub struct Notice {
    pub news: News,
    pub novelty: Novelty,
    pub payload: Option<Payload>,
    pub identity: Identity,
    /// The tick from which the drawing shows it.
    pub tick: i64,
    pub place: Place,
    /// The server gave it its place, so it can be told what else came before it.
    pub is_placed: bool,
    /// For a spawn, the tick and the count of messages from which a message to its id is for this life.
    pub addressed_from: (i64, u16),
    /// Its life among the interpolated tracks, if there was room for that.
    pub life: Option<LifeNumber>,
}

/// Whom a message to an id is for.
pub enum Addressed {
    TheKnownLife,
    AnEarlierLife,
    /// A life that is here, and that the game has yet to hear of.
    AWaitingLife,
    /// A life that has yet to arrive, or is over.
    NoLifeHere,
}

/// When a notice that waits is to be made ready.
pub enum Turn {
    Now,
    Later,
    /// Later, but only its own id's notices need wait for it.
    Passed,
}

impl Notice {
    /// One that has no place among the server's events.
    pub fn unplaced(news: News, identity: Identity, tick: i64) -> Self {
        let (novelty, place, addressed_from) = (Novelty::New, Place::at(tick), (tick, 0));
        Self { news, novelty, payload: None, identity, tick, place, is_placed: false, addressed_from, life: None }
    }

    pub fn precedes(&self, message: &Message) -> bool {
        order(self.place.tick, self.place.messages) <= message.order()
    }

    pub fn is_despawn(&self) -> bool {
        matches!(self.news, News::Despawn(_))
    }

    fn event(&self, length: usize) -> Event {
        let Identity { id, entity_type, owner, mode, .. } = self.identity;
        let changed = |change| EventKind::Changed { id, entity_type, change };
        let is_repeat = self.novelty == Novelty::Repeat;
        let kind = match self.news {
            _ if self.novelty == Novelty::Known => EventKind::Known,
            News::Spawn | News::Shown => EventKind::Spawned { id, entity_type, length, is_repeat },
            News::Despawn(cause) | News::Hidden(cause) => {
                EventKind::Despawned { id, entity_type, cause, length, is_repeat }
            }
            News::Joined(provisional) => EventKind::Judged { id, entity_type, provisional, is_confirmed: true },
            News::Judged { is_confirmed } => EventKind::Judged { id, entity_type, provisional: id, is_confirmed },
            News::Field(index) => changed(Change::Field { index, length }),
            News::Owner(before) => changed(Change::Owner { before }),
            News::Mode(before) => changed(Change::Mode { before, after: mode }),
        };
        Event { kind, client: owner, tick: self.tick }
    }
}

/// The order of a notice: its tick and rank, and then its turn of arriving.
type Key = (i64, u32, u64);

pub struct Agenda {
    capacity: usize,
    waiting: VecDeque<(Key, Notice)>,
    is_sorted: bool,
    /// Despawns whose turn has come, and which others need not wait for. Either the entity is drawn later than the rest, or
    /// an earlier message has yet to arrive.
    trailing: Vec<Notice>,
    /// Despawns that were first among the ready, and wait behind a message that is stuck.
    set_aside: Vec<Notice>,
    ready: VecDeque<Notice>,
    urgent: VecDeque<Notice>,
    /// Working room: the urgent notices that others pass, and the ids of any that are passed.
    blocked: Vec<Notice>,
    blocked_ids: FxHashSet<u32>,
    /// For each id with notices that are not urgent: how many, and the key of the last.
    queued: FxHashMap<u32, (u32, Key)>,
    /// The entities that the game knows of, each with its spawn's tick and `addressed_from`.
    announced: FxHashMap<u32, (i64, (i64, u16))>,
    /// The generation of each entity that the game has an object for, if it has followed the events.
    shown: FxHashMap<u32, u16>,
    pub payloads: Payloads,
    arrivals: u64,
    pub dropped: u64,
}

impl Agenda {
    /// Each queue holds up to `capacity`.
    pub fn new(capacity: usize) -> Self {
        let queue = || VecDeque::with_capacity(capacity.min(64));
        let (waiting, trailing, queued, announced) =
            (VecDeque::with_capacity(capacity.min(64)), Vec::new(), Default::default(), Default::default());
        Self {
            capacity,
            waiting,
            is_sorted: true,
            trailing,
            set_aside: Vec::new(),
            ready: queue(),
            urgent: queue(),
            blocked: Vec::new(),
            blocked_ids: FxHashSet::default(),
            queued,
            announced,
            shown: FxHashMap::default(),
            payloads: Payloads::default(),
            arrivals: 0,
            dropped: 0,
        }
    }

    /// Changes may take only half of the room, so that they cannot crowd out spawns and despawns.
    pub fn has_room_for_change(&self) -> bool {
        self.waiting.len() + self.ready.len() + self.urgent.len() < self.capacity / 2
    }

    /// Adds a notice that waits. If too many do, it gives the first, which is then to be made ready.
    pub fn add(&mut self, notice: Notice) -> Option<Notice> {
        self.arrivals += 1;
        let (count, key) = self.queued.entry(notice.identity.id).or_insert((0, (i64::MIN, 0, 0)));
        // One id's events stay in order, whatever their places say.
        let (tick, rank) = (key.0, key.1).max((notice.place.tick, notice.place.rank));
        (*count, *key) = (*count + 1, (tick, rank, self.arrivals));
        self.is_sorted &= self.waiting.back().is_none_or(|(last, _)| last < key);
        self.waiting.push_back((*key, notice));
        (self.waiting.len() > self.capacity).then(|| self.waiting.pop_front())?.map(|(_, first)| first)
    }

    /// Adds an urgent notice, after any others of its id. `show` is given each of those that was not yet ready.
    pub fn add_urgent(&mut self, notice: Notice, show: impl FnMut(&Notice)) {
        self.bring_forward(notice.identity.id, show);
        self.push_urgent(notice);
    }

    /// Makes an id's notices urgent. Finding that it has none needs no search.
    pub fn bring_forward(&mut self, id: u32, mut show: impl FnMut(&Notice)) {
        if self.queued.remove(&id).is_none() {
            return;
        }
        self.restore_set_aside_for(id);
        let is_its = |notice: &Notice| notice.identity.id == id;
        while let Some(notice) = self.ready.iter().position(is_its).and_then(|index| self.ready.remove(index)) {
            self.push_urgent(notice);
        }
        if let Some(notice) = self.take_trailing(id) {
            show(&notice);
            self.push_urgent(notice);
        }
        while let Some((_, notice)) =
            self.waiting.iter().position(|(_, notice)| is_its(notice)).and_then(|index| self.waiting.remove(index))
        {
            show(&notice);
            self.push_urgent(notice);
        }
    }

    fn push_urgent(&mut self, notice: Notice) {
        if self.urgent.len() == self.capacity {
            self.pop_urgent();
            self.dropped += 1;
        }
        self.urgent.push_back(notice);
    }

    /// While an urgent despawn waits for a message, lets the notices of other ids pass it, since the message may follow
    /// one of those: a packet has them by slot. Says whether the first that is urgent still waits.
    pub fn let_urgent_pass(&mut self, message: &Message) -> bool {
        let waits = |notice: &Notice| notice.is_despawn() && !notice.precedes(message);
        let addressee = message.postmark.entity.map(|addressee| addressee.id);
        let is_needed = |notice: &Notice| notice.precedes(message) || Some(notice.identity.id) == addressee;
        if self.urgent.front().is_some_and(waits) && self.urgent.iter().any(is_needed) {
            for _ in 0..self.urgent.len() {
                let Some(notice) = self.urgent.pop_front() else { break };
                if waits(&notice) || self.blocked_ids.contains(&notice.identity.id) {
                    self.blocked_ids.insert(notice.identity.id);
                    self.blocked.push(notice);
                } else {
                    self.urgent.push_back(notice);
                }
            }
            self.urgent.extend(self.blocked.drain(..));
            self.blocked_ids.clear();
        }
        self.urgent.front().is_some_and(waits)
    }

    fn sort_waiting(&mut self) {
        if !std::mem::replace(&mut self.is_sorted, true) {
            self.waiting.make_contiguous().sort_unstable_by_key(|&(key, _)| key);
        }
    }

    pub fn first_waiting(&mut self) -> Option<Notice> {
        self.sort_waiting();
        self.waiting.front().map(|&(_, notice)| notice)
    }

    /// Gives `release` each notice that waits and whose turn has come, in order. `judge` is also given the despawns that trail.
    pub fn release_waiting(
        &mut self,
        judge: impl Fn(&Notice, &[Notice]) -> Turn,
        mut release: impl FnMut(&mut Self, Notice),
    ) {
        self.sort_waiting();
        let mut passed = 0;
        while let Some(&(_, notice)) = self.waiting.get(passed) {
            match judge(&notice, &self.trailing) {
                Turn::Later => break,
                Turn::Now if !self.blocked_ids.contains(&notice.identity.id) => {
                    self.waiting.remove(passed);
                    release(self, notice);
                }
                Turn::Now | Turn::Passed => {
                    self.blocked_ids.insert(notice.identity.id);
                    passed += 1;
                }
            }
        }
        self.blocked_ids.clear();
    }

    pub fn trailing(&self) -> &[Notice] {
        &self.trailing
    }

    /// Sets a despawn aside that has been taken from those that wait, and says whether there was room.
    pub fn add_trailing(&mut self, notice: Notice) -> bool {
        let has_room = self.trailing.len() < self.capacity;
        self.trailing.extend(has_room.then_some(notice));
        has_room
    }

    /// Sets the first that is ready aside, if it is a despawn that nothing of its id follows, and says whether it did.
    pub fn set_aside_ready(&mut self) -> bool {
        let is_last = |notice: &Notice| self.queued.get(&notice.identity.id).is_some_and(|&(count, _)| count == 1);
        let may_wait = self.ready.front().is_some_and(|notice| notice.is_despawn() && is_last(notice));
        let first = (may_wait && self.set_aside.len() < self.capacity).then(|| self.ready.pop_front()).flatten();
        self.set_aside.extend(first);
        first.is_some()
    }

    /// Puts the despawns that were set aside back in their places, unless they must wait for the `next` message too.
    pub fn restore_set_aside(&mut self, next: Option<&Message>) {
        if self.set_aside.first().is_some_and(|first| next.is_none_or(|message| first.precedes(message))) {
            self.set_aside.drain(..).rev().for_each(|notice| self.ready.push_front(notice));
        }
    }

    /// The despawn of an id that is wanted again can wait no longer.
    fn restore_set_aside_for(&mut self, id: u32) {
        if self.set_aside.iter().any(|notice| notice.identity.id == id) {
            self.restore_set_aside(None);
        }
    }

    fn take_trailing(&mut self, id: u32) -> Option<Notice> {
        self.trailing.iter().position(|notice| notice.identity.id == id).map(|index| self.trailing.remove(index))
    }

    /// Makes the trailing despawns ready that need trail no longer.
    pub fn review_trailing(&mut self, must_trail: impl Fn(&Notice) -> bool) {
        let mut trailing = std::mem::take(&mut self.trailing);
        trailing.extract_if(.., |notice| !must_trail(notice)).for_each(|notice| self.push_ready(notice));
        self.trailing = trailing;
    }

    /// Adds a notice that has been taken from those that wait, after any trailing one of its id. `show` is given both.
    pub fn make_ready(&mut self, notice: Notice, mut show: impl FnMut(&Notice)) {
        let id = notice.identity.id;
        let is_alone = self.queued.get(&id).is_none_or(|&(count, _)| count == 1);
        if !is_alone {
            self.restore_set_aside_for(id);
        }
        let earlier = if is_alone { None } else { self.take_trailing(id) };
        for notice in earlier.into_iter().chain([notice]) {
            show(&notice);
            self.push_ready(notice);
        }
    }

    /// One that has trailed or been passed goes back to its place among those of other ids.
    fn push_ready(&mut self, notice: Notice) {
        if self.ready.len() >= self.capacity {
            self.pop_ready();
            self.dropped += 1;
        }
        let place = |notice: &Notice| (notice.place.tick, notice.place.rank);
        let is_later = |other: &&Notice| {
            notice.is_placed && other.identity.id != notice.identity.id && place(other) > place(&notice)
        };
        let later = self.ready.iter().rev().take_while(is_later).count();
        self.ready.insert(self.ready.len() - later, notice);
    }

    pub fn first_ready(&self) -> Option<&Notice> {
        self.ready.front()
    }

    /// The tick at which a message is due. That is before its own if a notice that follows it was told under an earlier one.
    pub fn due_tick(&self, message: &Message) -> i64 {
        let later = self.set_aside.first().or(self.ready.front()).filter(|notice| !notice.precedes(message));
        later.map_or(message.tick, |notice| notice.place.tick.min(message.tick))
    }

    /// Takes the first that is ready. Its bytes go to `buffer`. If they are too many for that, it is announced and left waiting.
    pub fn take_ready(&mut self, buffer: &mut [u8]) -> Option<Event> {
        // One id's events stay in order, whatever their places say.
        let id = self.ready.front()?.identity.id;
        if self.urgent.iter().any(|notice| notice.identity.id == id) {
            return self.take_urgent(buffer);
        }
        let event = self.copy_out(self.ready.front()?, buffer);
        if event.length() <= buffer.len() {
            self.pop_ready();
        }
        Some(event)
    }

    /// As `take_ready`, for the first that is urgent.
    pub fn take_urgent(&mut self, buffer: &mut [u8]) -> Option<Event> {
        let event = self.copy_out(self.urgent.front()?, buffer);
        if event.length() <= buffer.len() {
            self.pop_urgent();
        }
        Some(event)
    }

    /// Takes the next that is urgent or ready, without its bytes.
    pub fn skip(&mut self) -> Option<Event> {
        let event = self.urgent.front().or(self.ready.front())?.event(0);
        if self.urgent.is_empty() {
            self.pop_ready()
        } else {
            self.pop_urgent()
        }
        Some(event)
    }

    fn copy_out(&self, notice: &Notice, buffer: &mut [u8]) -> Event {
        let bytes = self.payloads.get(notice.payload);
        buffer.get_mut(..bytes.len()).into_iter().for_each(|room| room.copy_from_slice(bytes));
        notice.event(bytes.len())
    }

    fn pop_ready(&mut self) {
        let Some(notice) = self.ready.pop_front() else { return };
        match self.queued.get_mut(&notice.identity.id) {
            Some((count @ 2.., _)) => *count -= 1,
            _ => drop(self.queued.remove(&notice.identity.id)),
        }
        self.announce(notice);
    }

    fn pop_urgent(&mut self) {
        self.urgent.pop_front().into_iter().for_each(|notice| self.announce(notice));
    }

    pub fn first_urgent(&self) -> Option<&Notice> {
        self.urgent.front()
    }

    fn announce(&mut self, notice: Notice) {
        match notice.news {
            News::Spawn | News::Joined(_) => {
                self.announced.insert(notice.identity.id, (notice.tick, notice.addressed_from));
            }
            News::Despawn(_) => drop(self.announced.remove(&notice.identity.id)),
            _ => {}
        }
        let is_shown = match notice.news {
            News::Spawn | News::Shown => Some(true),
            News::Despawn(_) | News::Hidden(_) => Some(false),
            News::Joined(provisional) => Some(self.shown.remove(&provisional).is_some()),
            _ => None,
        };
        match is_shown {
            Some(true) => drop(self.shown.insert(notice.identity.id, notice.identity.generation)),
            Some(false) => drop(self.shown.remove(&notice.identity.id)),
            None => {}
        }
        self.payloads.release(notice.payload);
    }

    /// The ids of the server's entities whose spawns have been taken, and whose despawns have not.
    pub fn announced(&self) -> impl Iterator<Item = u32> {
        self.announced.keys().copied()
    }

    /// Whether the game has had an entity's spawn, and not its despawn.
    pub fn has_shown(&self, Reference { id, generation }: Reference) -> bool {
        self.shown.get(&id).is_some_and(|&shown| u32::from(shown) == generation)
    }

    pub fn addressed(&self, addressee: Addressee, message: &Message) -> Addressed {
        let sent @ (sent_tick, _) = message.sent_order();
        let in_view_from = addressee.age.map_or(i64::MIN, |age| sent_tick - i64::from(age));
        let is_queued = self.queued.contains_key(&addressee.id);
        // A despawn that has trailed lets later messages pass, and an age does not tell lives that began a tick apart.
        let has_ended = || {
            let mut released = self.set_aside.iter().chain(&self.ready).chain(&self.trailing);
            released.any(|notice| notice.identity.id == addressee.id && notice.is_despawn() && notice.precedes(message))
        };
        match self.announced.get(&addressee.id) {
            Some(&(_, from)) if from > sent => Addressed::AnEarlierLife,
            _ if is_queued && addressee.age.is_some() && has_ended() => Addressed::AWaitingLife,
            Some(&(spawned, _)) if spawned >= in_view_from => Addressed::TheKnownLife,
            _ if is_queued => Addressed::AWaitingLife,
            _ => Addressed::NoLifeHere,
        }
    }
}

//! The server's newest state of each entity in view, and what each record changes about that. A server runs this too, to
//! rebuild what a client drew.

use crate::error::{Result, try_reserve};
use crate::manifest::Manifest;
use crate::memory::drop_if_oversized;
use crate::playback::Marks;
use crate::schema::Scope;
use crate::snapshot::{Birth, Delta, Departure, FullState, Group, Identity, Layout, Place, Record};
use rustc_hash::FxHashMap;

#[derive(Default)]
pub struct Replica {
    is_live: bool,
    pub identity: Identity,
    pub audience: Scope,
    /// The server's newest state, and its tick.
    pub state: Vec<u8>,
    pub tick: i64,
    pub resting: bool,
    /// The tick of its first state.
    began_at: i64,
    /// The lanes that a wide state was written from, so that a delta need write only what it changes.
    lanes: Vec<Group>,
}

/// What a record has done to a replica.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Update {
    /// It was still at rest at this tick, in the state that it has now. Its new state follows.
    RestedUntil(i64),
    Moved,
    /// It has its first state. With a place, that is where it spawned; otherwise it has come into view.
    Entered(Option<Place>),
    /// It has a new state, and its identity may differ from the one `before`.
    Restated {
        before: Identity,
        teleported_at: Option<i64>,
    },
    /// If `has_last`, its state is that of the place's tick.
    Left {
        place: Place,
        has_last: bool,
        cause: Departure,
    },
}

/// When a packet's records happened.
#[derive(Clone, Copy)]
pub struct RecordTime {
    pub tick: i64,
    /// Ticks from one snapshot to the next. A host gets every tick and has `None`, so for it an entity that wakes was at
    /// rest only a tick ago.
    pub interval: Option<i64>,
}

#[derive(Default)]
pub struct Replicas {
    slots: Vec<Replica>,
    by_id: FxHashMap<u32, u32>,
}

impl Replica {
    fn set_state(&mut self, layout: &Layout, lanes: &[Group]) {
        layout.dequantise(lanes, &mut self.state);
        let kept = if layout.schema().is_wide() { layout.groups() } else { 0 };
        lanes[..kept].clone_into(&mut self.lanes);
    }

    /// As `set_state`, for lanes of the layout that the last had.
    #[inline(always)]
    fn change_state(&mut self, layout: &Layout, lanes: &[Group]) {
        if self.lanes.is_empty() {
            layout.schema().quantiser().dequantise_inline(lanes.as_flattened(), layout.audience, &mut self.state);
        } else {
            let (before, lanes) = (self.lanes.as_flattened_mut(), lanes.as_flattened());
            layout.schema().dequantise_changes(before, lanes, layout.audience, &mut self.state);
        }
    }

    /// What its state says as the sample of `tick`.
    #[inline]
    pub fn marks(&self, tick: i64, teleported_at: Option<i64>) -> Marks {
        let (resting, teleports) = (self.resting, self.identity.teleports.into());
        Marks { resting, teleports, teleported_at, is_stand_in: tick > self.tick }
    }

    /// The sample that an update adds to a life that has begun, if it adds one.
    #[inline]
    pub fn sample_for(&self, update: Update) -> Option<(i64, Marks)> {
        let (tick, teleported_at) = match update {
            Update::Moved => (self.tick, None),
            Update::RestedUntil(tick) | Update::Left { place: Place { tick, .. }, has_last: true, .. } => (tick, None),
            Update::Restated { teleported_at, .. } => (self.tick, teleported_at),
            Update::Entered(_) | Update::Left { .. } => return None,
        };
        Some((tick, self.marks(tick, teleported_at)))
    }

    /// The last tick of its rest, if it was resting and that ended after its newest state.
    #[inline]
    fn rest_end(&self, time: RecordTime, woke_intervals: u32) -> Option<i64> {
        let end = || time.tick - time.interval.map_or(1, |interval| interval * i64::from(woke_intervals));
        self.resting.then(end).filter(|&end| end > self.tick)
    }
}

impl Replicas {
    pub fn len(&self) -> usize {
        self.by_id.len()
    }

    /// Forgets every entity, and keeps the room.
    pub fn clear(&mut self) {
        self.by_id.clear();
        self.slots.iter_mut().for_each(|replica| replica.is_live = false);
    }

    pub fn get(&self, id: u32) -> Option<&Replica> {
        self.by_id.get(&id).map(|&slot| &self.slots[slot as usize])
    }

    /// As `get`, with its slot.
    pub fn find(&self, id: u32) -> Option<(usize, &Replica)> {
        self.by_id.get(&id).map(|&slot| (slot as usize, &self.slots[slot as usize]))
    }

    /// Those in view, each with its slot.
    pub fn iter(&self) -> impl Iterator<Item = (usize, &Replica)> {
        self.slots.iter().enumerate().filter(|(_, replica)| replica.is_live)
    }

    /// Writes the fields that are sent, and says whether the entity is in view.
    pub fn read(&self, manifest: &Manifest, id: u32, state: &mut [u8]) -> Result<bool> {
        let Some(replica) = self.get(id) else { return Ok(false) };
        let schema = &manifest.types[replica.identity.entity_type].schema;
        schema.check_size("state", state.len())?;
        schema.copy_sent(&replica.state, Scope::Owner, state);
        Ok(true)
    }

    /// Makes room for the records of this many slots, so that applying them cannot fail.
    pub fn reserve(&mut self, slots: usize) -> Result {
        let more = slots.saturating_sub(self.slots.len());
        try_reserve(&mut self.slots, more)?;
        self.slots.resize_with(self.slots.len() + more, Replica::default);
        Ok(())
    }

    /// Applies a record, and tells `notify` of each update with the replica's slot.
    #[inline]
    pub fn apply(
        &mut self,
        slot: usize,
        record: Record,
        time: RecordTime,
        notify: &mut impl FnMut(usize, &Replica, Update),
    ) {
        match record {
            Record::Delta(delta) => self.apply_delta(slot, delta, time, notify),
            Record::Full { layout, state, birth } => self.restate(slot, layout, state, birth, time, notify),
            Record::Leave { place, last, cause } => {
                let replica = &mut self.slots[slot];
                let is_news = replica.is_live && place.tick > replica.tick;
                let last = last.filter(|(layout, _)| is_news && layout.entity_type == replica.identity.entity_type);
                if let Some((layout, lanes)) = last {
                    if layout.audience < replica.audience {
                        // As in `restate`, the fields that are no longer sent must not linger.
                        layout.schema().neutral().clone_into(&mut replica.state);
                        replica.audience = layout.audience;
                    }
                    replica.set_state(layout, lanes);
                }
                self.leave(slot, (place, cause), last.is_some(), notify);
            }
        }
    }

    /// As `apply`, for the usual kind of record.
    #[inline(always)]
    pub fn apply_delta(
        &mut self,
        slot: usize,
        delta: Delta,
        time: RecordTime,
        mut notify: impl FnMut(usize, &Replica, Update),
    ) {
        let replica = &mut self.slots[slot];
        if !replica.is_live {
            return;
        }
        if let Some(end) = replica.rest_end(time, delta.woke_intervals) {
            notify(slot, replica, Update::RestedUntil(end));
        }
        replica.change_state(delta.layout, delta.lanes);
        (replica.tick, replica.resting) = (time.tick, delta.resting);
        notify(slot, replica, Update::Moved);
    }

    fn restate(
        &mut self,
        slot: usize,
        layout: &Layout,
        full: FullState,
        birth: Option<Birth>,
        time: RecordTime,
        notify: &mut impl FnMut(usize, &Replica, Update),
    ) {
        let (identity, replica) = (full.identity, &self.slots[slot]);
        let is_same = (replica.identity.id, replica.identity.entity_type) == (identity.id, identity.entity_type);
        let before = (replica.is_live && is_same).then_some(replica.identity);
        let time = RecordTime { tick: birth.and_then(|birth| birth.until).unwrap_or(time.tick), ..time };
        let first = birth.and_then(|birth| Some((birth.place.tick, birth.first?))).filter(|_| before.is_none());
        if before.is_some() && time.tick <= replica.tick && birth.is_some_and(|birth| birth.until.is_some()) {
            return;
        } else if before.is_none() {
            let began_at = first.map_or(time.tick, |(tick, _)| tick);
            // A life that was sent again, and has since been followed by another of its id, is skipped whole. So is one
            // that has been here, until such a successor ended it.
            if let Some(birth) = birth.filter(|birth| birth.until.is_some())
                && (self.get(identity.id).is_some_and(|later| later.began_at >= time.tick)
                    || (is_same && !replica.state.is_empty() && replica.began_at >= birth.place.tick))
            {
                return;
            }
            // The news that the id's earlier life ended may have been lost, and is still on its way. It ended by this spawn
            // at the latest, and any message before that may be to it.
            let latest = birth.map_or(Place::at(began_at - 1), |birth| birth.place);
            let end = Place { tick: latest.tick.max(began_at - 1), ..latest };
            let earlier = self.by_id.get(&identity.id).map(|&earlier| earlier as usize);
            for ended in earlier.into_iter().chain([slot]) {
                self.leave(ended, (end, Departure::Unknown), false, notify);
            }
            self.by_id.insert(identity.id, slot as u32);
            let replica = &mut self.slots[slot];
            replica.began_at = began_at;
            drop_if_oversized(&mut replica.state, layout.schema().size());
            drop_if_oversized(&mut replica.lanes, layout.groups());
        }
        let replica = &mut self.slots[slot];
        let teleported_at = before.filter(|before| before.teleports != identity.teleports).map(|_| full.teleport_tick);
        if let Some(end) = replica.rest_end(time, 1).filter(|_| before.is_some() && teleported_at.is_none()) {
            notify(slot, replica, Update::RestedUntil(end));
        }
        let is_narrower = layout.audience < replica.audience;
        (replica.is_live, replica.identity, replica.audience) = (true, identity, layout.audience);
        if is_narrower || before.is_none_or(|before| before.owner != identity.owner) {
            // A former owner's or team's fields must not linger.
            layout.schema().neutral().clone_into(&mut replica.state);
            replica.resting = false;
        }
        if let Some((tick, lanes)) = first {
            replica.set_state(layout, lanes);
            replica.tick = tick;
            notify(slot, replica, Update::Entered(birth.map(|birth| birth.place)));
        }
        replica.set_state(layout, full.lanes);
        (replica.tick, replica.resting) = (time.tick, full.resting);
        let fresh = if first.is_some() { Update::Moved } else { Update::Entered(birth.map(|birth| birth.place)) };
        notify(slot, replica, before.map_or(fresh, |before| Update::Restated { before, teleported_at }));
    }

    /// Has every entity leave at one place, since the level has changed.
    pub fn leave_all(&mut self, place: Place, notify: &mut impl FnMut(usize, &Replica, Update)) {
        (0..self.slots.len()).for_each(|slot| self.leave(slot, (place, Departure::Cleared), false, notify));
    }

    fn leave(
        &mut self,
        slot: usize,
        (place, cause): (Place, Departure),
        has_last: bool,
        notify: &mut impl FnMut(usize, &Replica, Update),
    ) {
        let replica = &mut self.slots[slot];
        if std::mem::take(&mut replica.is_live) {
            self.by_id.remove(&replica.identity.id);
            notify(
                slot,
                replica,
                Update::Left { place: Place { tick: place.tick.max(replica.tick), ..place }, has_last, cause },
            );
        }
    }

    /// Panics unless each id in view has one live slot, with a valid state.
    pub fn validate(&self, manifest: &Manifest) {
        assert_eq!(self.slots.iter().filter(|replica| replica.is_live).count(), self.by_id.len());
        for (&id, &slot) in &self.by_id {
            let replica = &self.slots[slot as usize];
            assert!(replica.is_live && replica.identity.id == id);
            assert!(manifest.types[replica.identity.entity_type].schema.check("state", &replica.state).is_ok());
        }
    }
}

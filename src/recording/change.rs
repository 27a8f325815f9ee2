//! What a recording says of entities, whoever writes it or reads it.

use crate::memory::drop_if_oversized;
use crate::snapshot::{Departure, Group, Identity, Place};

/// A writer ends a batch at this many groups of lanes, which bounds what a reader needs to decode one.
pub const MAX_BATCH_GROUPS: usize = 16_384;

/// Records of one tick, which name no slot twice.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Batch {
    pub tick: i64,
    pub kind: BatchKind,
}

/// The values are stored.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum BatchKind {
    Snapshot,
    /// Spawns and despawns, at a tick that need not have a snapshot.
    Lives,
    /// Entities that go because the level changes.
    Clearing,
    /// What the chunks before have said, for a reader that starts at this one.
    Keyframe,
}

impl BatchKind {
    pub const ALL: [Self; 4] = [Self::Snapshot, Self::Lives, Self::Clearing, Self::Keyframe];
}

#[derive(Clone, Copy)]
pub struct State<'a> {
    /// Its `granted` says which fields the lanes have, whoever owns it.
    pub identity: Identity,
    pub lanes: &'a [Group],
    pub resting: bool,
    /// Where it spawned, if this is its first state and it has not just come into view.
    pub birth: Option<Place>,
    /// The last tick of the rest that this state ends.
    pub rested_until: Option<i64>,
    pub teleport_tick: i64,
}

#[derive(Clone, Copy)]
pub struct Leave<'a> {
    pub place: Place,
    pub cause: Departure,
    pub last: Option<&'a [Group]>,
}

#[derive(Clone, Copy)]
pub enum Change<'a> {
    State(State<'a>),
    Leave(Identity, Leave<'a>),
}

/// The latest that has been recorded of one slot.
#[derive(Default)]
pub struct Known {
    pub is_live: bool,
    pub identity: Identity,
    pub lanes: Vec<Group>,
    pub tick: i64,
    pub resting: bool,
    pub teleport_tick: i64,
}

impl Known {
    pub fn state(&self) -> State<'_> {
        let Self { identity, resting, teleport_tick, .. } = *self;
        State { identity, lanes: &self.lanes, resting, birth: None, rested_until: None, teleport_tick }
    }

    /// Takes a state whose lanes fill `groups`.
    pub fn set(&mut self, tick: i64, state: State, groups: usize) {
        drop_if_oversized(&mut self.lanes, groups);
        state.lanes[..groups].clone_into(&mut self.lanes);
        (self.is_live, self.identity, self.tick) = (true, state.identity, tick);
        (self.resting, self.teleport_tick) = (state.resting, state.teleport_tick);
    }

    /// Whether the slot holds another life than this one.
    pub fn is_other_than(&self, identity: Identity) -> bool {
        let life = |identity: Identity| (identity.id, identity.entity_type, identity.generation);
        self.is_live && life(self.identity) != life(identity)
    }
}

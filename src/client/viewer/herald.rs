//! What a viewer's game has been told, and what a seek owes it.

use crate::error::{Outcome, Result};
use crate::event::{Event, EventKind};
use std::collections::{BTreeMap, BTreeSet, VecDeque};

/// Entities by id, each with its type and its owner.
pub type Cast = BTreeMap<u32, (usize, u32)>;

pub struct Herald {
    pub has_connected: bool,
    /// The game has taken a spawn, so any that a seek makes may be a repeat.
    pub has_spawned: bool,
    pub told: Cast,
    /// The entities that the events which a seek passed over have left.
    pub passed: Cast,
    /// The entities that a seek has found, and that the game has had no spawn of. Some have gone, or are hidden.
    pub left_out: BTreeSet<u32>,
    /// Each with the state that goes with it.
    pub farewells: VecDeque<(Event, Vec<u8>)>,
    pub greetings: VecDeque<(Event, Vec<u8>)>,
    pub loads_levels: bool,
    pub level: Option<u32>,
    pub is_loading: bool,
}

pub fn follow(cast: &mut Cast, event: &Event) {
    match event.kind {
        EventKind::Spawned { id, entity_type, .. } => drop(cast.insert(id, (entity_type, event.client))),
        EventKind::Despawned { id, .. } => drop(cast.remove(&id)),
        EventKind::Changed { id, .. } => cast.get_mut(&id).into_iter().for_each(|(_, owner)| *owner = event.client),
        _ => {}
    }
}

/// Gives the first of a queue. One that does not fit the buffer is announced and left waiting.
pub fn give(queue: &mut VecDeque<(Event, Vec<u8>)>, buffer: &mut [u8]) -> Option<Event> {
    let (event, state) = queue.front()?;
    let Some(room) = buffer.get_mut(..state.len()) else { return Some(event.clone()) };
    room.copy_from_slice(state);
    queue.pop_front().map(|(event, _)| event)
}

impl Herald {
    pub fn new(loads_levels: bool) -> Self {
        let (told, passed, left_out, farewells, greetings) = Default::default();
        Self {
            has_connected: false,
            has_spawned: false,
            told,
            passed,
            left_out,
            farewells,
            greetings,
            loads_levels,
            level: None,
            is_loading: false,
        }
    }

    pub fn mark_ready(&mut self) -> Result<Outcome> {
        ensure!(self.level.is_some(), InvalidState, "no level is being loaded: say so after NR_EVENT_LEVEL");
        Ok(if std::mem::take(&mut self.is_loading) { Outcome::Done } else { Outcome::Duplicate })
    }
}

//! When each entity spawned, and for a while the state that it began with.

use crate::memory::Grow;
use crate::snapshot::Group;
use std::collections::VecDeque;

#[derive(Clone, Copy, Default)]
pub struct Origin {
    pub tick: i64,
    /// How many spawns and despawns the world had had before it.
    pub serial: u64,
    /// Where its first lanes are, and its identity's revision when they were kept.
    first: Option<(u64, u32)>,
}

#[derive(Default)]
pub struct Births {
    /// The count of spawns and despawns so far.
    pub serial: u64,
    /// One for each of the world's entities.
    origins: Vec<Origin>,
    /// Those that have spawned since the last tick ended, each once, and the serial at that end.
    newborn: Vec<u32>,
    ended_at: u64,
    /// First states end to end, from the position `start` on; and where each tick's end.
    lanes: VecDeque<Group>,
    start: u64,
    ticks: VecDeque<(i64, u64)>,
}

impl Births {
    /// Makes room for one more entity, and says whether the system gave it.
    pub fn reserve(&mut self) -> bool {
        self.origins.grow(1) && self.newborn.grow(1)
    }

    pub fn note_spawn(&mut self, entity: u32, tick: i64) {
        let is_listed = self.origins.get(entity as usize).is_some_and(|earlier| earlier.serial >= self.ended_at);
        self.origins.resize(self.origins.len().max(entity as usize + 1), Origin::default());
        self.origins[entity as usize] = Origin { tick, serial: self.serial, first: None };
        self.newborn.extend((!is_listed).then_some(entity));
        self.serial += 1;
    }

    pub fn origin(&self, entity: u32) -> Origin {
        self.origins[entity as usize]
    }

    /// Ends a tick. `state` gives a newborn's lanes and its identity's revision, if they are to be kept. Those from before
    /// `oldest_tick` are forgotten.
    pub fn end_tick<'a>(&mut self, tick: i64, oldest_tick: i64, state: impl Fn(u32) -> Option<(&'a [Group], u32)>) {
        while let Some(&(_, end)) = self.ticks.front().filter(|&&(kept, _)| kept < oldest_tick) {
            self.lanes.drain(..(end - std::mem::replace(&mut self.start, end)) as usize);
            self.ticks.pop_front();
        }
        let held = self.lanes.len();
        self.ended_at = self.serial;
        for entity in self.newborn.drain(..) {
            if let Some((lanes, revision)) = state(entity).filter(|(lanes, _)| self.lanes.grow(lanes.len())) {
                self.origins[entity as usize].first = Some((self.start + self.lanes.len() as u64, revision));
                self.lanes.extend(lanes);
            }
        }
        if self.lanes.len() > held {
            self.ticks.push_back((tick, self.start + self.lanes.len() as u64));
        }
    }

    /// An entity's first `groups` of lanes at the end of the tick that it spawned in, if they are still kept and its
    /// identity still has that `revision`. Otherwise a client might be shown what was hidden from it.
    pub fn first_lanes(&self, entity: u32, revision: u32, groups: usize) -> Option<impl Iterator<Item = &Group>> {
        let (position, _) = self.origin(entity).first.filter(|&(_, kept)| kept == revision)?;
        Some(self.lanes.range(position.checked_sub(self.start)? as usize..).take(groups))
    }
}

//! Which track an id stands for, and which ids have lately ended.

use crate::error::Result;
use crate::memory::Grow;
use rustc_hash::FxHashMap;
use std::collections::VecDeque;

#[derive(Clone, Copy)]
pub struct Entry {
    /// The track of the id's latest life.
    pub track: Option<u32>,
    /// A sample at or before this tick starts no new life.
    pub ended_at: i64,
}

pub struct Ids {
    entries: FxHashMap<u32, Entry>,
    /// Ids without a track, oldest first, each with its `ended_at`.
    graves: VecDeque<(u32, i64)>,
    max_graves: usize,
    /// Stands in for the `ended_at` of every id that has been forgotten.
    forgotten_until: i64,
}

impl Ids {
    pub fn new(max_graves: usize) -> Self {
        Self { entries: FxHashMap::default(), graves: VecDeque::new(), max_graves, forgotten_until: i64::MIN }
    }

    /// Makes room for this many more ids.
    pub fn reserve(&mut self, more: usize) -> Result {
        ensure!(self.entries.grow(more), OutOfMemory, "could not allocate room for {more} more ids");
        Ok(())
    }

    #[inline]
    pub fn get(&self, id: u32) -> Entry {
        self.entries.get(&id).copied().unwrap_or(Entry { track: None, ended_at: self.forgotten_until })
    }

    #[inline]
    pub fn track(&self, id: u32) -> Option<u32> {
        self.entries.get(&id)?.track
    }

    pub fn set(&mut self, id: u32, entry: Entry) {
        if entry.track.is_none() && entry.ended_at <= self.forgotten_until {
            self.entries.remove(&id);
            return;
        }
        self.entries.insert(id, entry);
        if entry.track.is_none() {
            if self.graves.len() == self.max_graves {
                self.forget_oldest();
            }
            self.graves.push_back((id, entry.ended_at));
        }
    }

    pub fn forget_before(&mut self, tick: f64) {
        while self.graves.front().is_some_and(|&(_, ended_at)| (ended_at as f64) < tick) {
            self.forget_oldest();
        }
    }

    fn forget_oldest(&mut self) {
        let Some((id, ended_at)) = self.graves.pop_front() else { return };
        if self.entries.get(&id).is_some_and(|entry| entry.track.is_none() && entry.ended_at == ended_at) {
            self.entries.remove(&id);
            self.forgotten_until = self.forgotten_until.max(ended_at);
        }
    }

    pub fn clear(&mut self) {
        self.entries.clear();
        self.graves.clear();
        self.forgotten_until = i64::MIN;
    }
}

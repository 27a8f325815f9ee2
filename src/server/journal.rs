//! The latest entities that something has happened to, so that a reader need not look at the rest.

use crate::memory::Grow;

const LEAST_LEN: usize = 64;

/// A ring with a place for each entity of the world. A reader that is further behind may as well look at them all.
pub struct Journal {
    /// Its length is a power of two.
    ring: Vec<u32>,
    /// How many notes there have ever been, and had been when the ring last grew.
    end: u64,
    grew_at: u64,
}

impl Journal {
    pub fn new() -> Self {
        Self { ring: vec![0; LEAST_LEN], end: 0, grew_at: 0 }
    }

    /// Says whether the system gave the room.
    pub fn reserve(&mut self, entities: usize) -> bool {
        if entities > self.ring.len() && self.ring.grow_to(entities.next_power_of_two()) {
            self.ring.resize(entities.next_power_of_two(), 0);
            self.grew_at = self.end;
        }
        entities <= self.ring.len()
    }

    #[inline]
    pub fn note(&mut self, entity: u32) {
        let index = self.end as usize & (self.ring.len() - 1);
        (self.ring[index], self.end) = (entity, self.end + 1);
    }

    /// What to give `since` next time.
    pub fn end(&self) -> u64 {
        self.end
    }

    /// The notes from `start` on, which may repeat. It is `None` if there are more than `most`, or than are kept.
    pub fn since(&self, start: u64, most: usize) -> Option<impl Iterator<Item = u32> + Clone> {
        let is_kept = start >= self.grew_at && self.end - start <= most.min(self.ring.len()) as u64;
        is_kept.then(|| (start..self.end).map(|index| self.ring[index as usize & (self.ring.len() - 1)]))
    }
}

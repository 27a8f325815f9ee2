//! The parents that a clip lacks. Their riders must be left out too, or they would be drawn at their local coordinates.
//!
//! They are found as the clip is cut. If a rider was let in before its parent was found, the clip is cut again.

use super::sightings::Life;
use crate::memory::Grow;
use rustc_hash::FxHashSet;

#[derive(Default)]
pub struct Concealed {
    /// The lives that are left out at some time.
    lives: FxHashSet<Life>,
    /// Each rider that has been let in, with its parent.
    rides: FxHashSet<(Life, Life)>,
}

impl Concealed {
    /// Makes room for one more life or ride, and says whether there was memory.
    pub fn grow(&mut self) -> bool {
        self.lives.grow(1) && self.rides.grow(1)
    }

    pub fn add(&mut self, life: Life) {
        self.lives.insert(life);
    }

    /// Says whether a rider may be let in. Its parent `is_seen` if the lens ever shows it.
    pub fn note_ride(&mut self, rider: Life, parent: Life, is_seen: bool) -> bool {
        let is_let_in = is_seen && !self.lives.contains(&parent);
        _ = if is_let_in { self.rides.insert((rider, parent)) } else { self.lives.insert(rider) };
        is_let_in
    }

    /// Adds the riders that should not have been let in, and says whether there were any, unless memory is short.
    pub fn add_missed_riders(&mut self) -> Option<bool> {
        let Self { lives, rides } = self;
        let count = rides.len();
        lives.grow(count).then_some(())?;
        loop {
            let before = rides.len();
            rides.retain(|&(rider, parent)| lives.contains(&parent).then(|| lives.insert(rider)).is_none());
            if rides.len() == before {
                return Some(before < count);
            }
        }
    }
}

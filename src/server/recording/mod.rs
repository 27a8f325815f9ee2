//! The server's recordings: the match, which the game stores, and the last seconds, which clips are cut from. Each has a
//! `Tap` of its own, so that either can begin and end at any time.

mod calls;
mod clips;
mod kept;
mod sights;
mod tap;

pub use kept::ClipSettings;

use crate::recording::Outbox;
use kept::Kept;
use std::collections::BTreeSet;
use tap::Tap;

#[derive(Default)]
pub struct Recordings {
    of_match: Option<Box<Tap>>,
    outbox: Outbox,
    kept: Option<Box<Kept>>,
    kept_s: f64,
    /// The types that no clip has.
    withheld: BTreeSet<usize>,
}

impl Recordings {
    pub fn forget_clips(&mut self) {
        self.kept = None;
    }

    pub fn taps(&mut self) -> impl Iterator<Item = &mut Tap> {
        self.of_match.as_deref_mut().into_iter().chain(self.kept.as_mut().map(|kept| &mut kept.tap))
    }
}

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
    /// If this is above 0 and nothing is kept, that is for lack of memory.
    kept_s: f64,
    /// The types that no clip has.
    withheld: BTreeSet<usize>,
}

impl Recordings {
    pub fn forget_clips(&mut self) {
        self.kept = None;
    }

    pub fn is_on(&self) -> bool {
        self.of_match.is_some() || self.kept.is_some()
    }

    /// Gives each tap to `work`.
    pub fn feed(&mut self, work: impl FnMut(&mut Tap)) {
        self.of_match.as_deref_mut().into_iter().chain(self.kept.as_mut().map(|kept| &mut kept.tap)).for_each(work);
        self.drop_failed();
    }

    /// Frees any recording that has run out of memory, at once, since the match may need that.
    fn drop_failed(&mut self) {
        if self.of_match.as_ref().is_some_and(|tap| tap.recorder.has_failed() || self.outbox.has_failed()) {
            self.end_match();
            self.outbox.fail();
        }
        self.kept.take_if(|kept| kept.tap.recorder.has_failed());
    }

    /// Gives the match's tap, with the open chunk.
    fn end_match(&mut self) -> Option<Box<Tap>> {
        self.of_match.take().inspect(|tap| self.outbox.count_dropped_messages(tap.recorder.dropped_messages))
    }
}

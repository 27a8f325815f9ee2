//! Where the client stands in a change of level.

use crate::connection::messages::{Message, moved_back};
use crate::error::Outcome;
use crate::snapshot::Place;
use crate::snapshot::level::LevelNotice;

#[derive(Clone, Copy, PartialEq)]
enum Stage {
    /// The game has yet to hear of the change.
    Untold,
    Loading,
    Ready,
}

pub struct Loading {
    /// The game has asked to be waited for.
    pub is_wanted: bool,
    /// The change that the server is waiting on.
    notice: Option<LevelNotice>,
    stage: Stage,
    /// The tick and the count of messages at the last change that the game has heard of.
    told_at: Option<(i64, u16)>,
    /// The packet that first told of the latest change. The records in earlier ones are of a world that has gone.
    cleared_by: Option<i64>,
    /// When the drawing reached the change.
    reached_at: Option<f64>,
    /// The tick of the last packet in which the server was waiting, and how many seconds it said that it would.
    awaited_until: i64,
    limit_s: f64,
    has_heard: bool,
}

impl Loading {
    pub fn new(is_wanted: bool) -> Self {
        Self {
            is_wanted,
            notice: None,
            stage: Stage::Untold,
            told_at: None,
            cleared_by: None,
            reached_at: None,
            awaited_until: i64::MIN,
            limit_s: 0.0,
            has_heard: false,
        }
    }

    pub fn notice(&self) -> Option<LevelNotice> {
        self.notice
    }

    /// Takes what the server's newest packet says. If that is a new change, it gives the place of the old level's despawns.
    pub fn follow(&mut self, notice: Option<LevelNotice>, sequence: i64, tick: i64) -> Option<Place> {
        self.has_heard = true;
        if let Some(notice) = notice {
            (self.awaited_until, self.limit_s) = (tick, notice.limit_s.into());
        }
        let known = std::mem::replace(&mut self.notice, notice).map(|known| known.change);
        let place = notice.filter(|notice| Some(notice.change) != known)?.place;
        (self.stage, self.cleared_by, self.reached_at) = (Stage::Untold, Some(sequence), None);
        Some(if place.tick > tick { Place { tick, messages: moved_back(place.messages), ..place } } else { place })
    }

    /// How long a load may take, if the server was waiting for this client at `tick` or later. Until its first packet it
    /// may be, but has named no time.
    pub fn limit_since(&self, tick: i64) -> Option<f64> {
        (self.awaited_until >= tick || (self.is_wanted && !self.has_heard)).then_some(self.limit_s)
    }

    /// Whether the game has been told that the old level has gone, and has nothing of the new one.
    pub fn is_between_levels(&self) -> bool {
        self.notice.is_some() && self.stage != Stage::Untold
    }

    pub fn is_of_earlier_level(&self, sequence: i64) -> bool {
        self.cleared_by.is_some_and(|first| sequence < first)
    }

    /// The change that the game has yet to hear of.
    pub fn untold(&self) -> Option<LevelNotice> {
        self.notice.filter(|_| self.stage == Stage::Untold)
    }

    /// Whether a message was sent after such a change.
    pub fn holds_back(&self, message: &Message) -> bool {
        self.untold().is_some_and(|LevelNotice { place, .. }| message.sent_order() >= (place.tick, place.messages))
    }

    /// How long the change has waited since the drawing reached it. The first call starts the wait.
    pub fn waited_s(&mut self, now: f64) -> f64 {
        now - *self.reached_at.get_or_insert(now)
    }

    pub fn note_told(&mut self) {
        self.stage = Stage::Loading;
        self.told_at = self.notice.map(|LevelNotice { place, .. }| (place.tick, place.messages));
    }

    /// Whether a message was sent before a change that the game has heard of, so that any entity that it is for has gone.
    pub fn has_outlived(&self, message: &Message) -> bool {
        self.told_at.is_some_and(|change| message.sent_order() < change)
    }

    /// Takes the game's word that it has loaded the last level that it heard of, if it has heard of any.
    pub fn finish(&mut self) -> Option<Outcome> {
        self.told_at?;
        Some(match self.stage {
            Stage::Untold => Outcome::Late,
            Stage::Ready => Outcome::Duplicate,
            Stage::Loading => {
                self.stage = Stage::Ready;
                Outcome::Done
            }
        })
    }

    /// The change that each packet is to say that the client is ready for.
    pub fn ready_for(&self) -> Option<u32> {
        self.notice.filter(|_| self.stage == Stage::Ready).map(|notice| notice.change)
    }
}

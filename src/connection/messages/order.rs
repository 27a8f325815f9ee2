//! The order of a server's messages among its spawns and despawns.
//!
//! Each has a tick, and an index: how many messages came before it in that tick. What the game does between ticks belongs
//! to the next one, but may have to be told under an earlier tick's number. Its index is then marked, so that it still
//! follows all of that earlier tick, and keeps its order among the rest of its own.

/// Indexes stop growing here, which leaves room for the mark.
pub const MAX_INDEX: u16 = 0x7ffe;
const MARK: u16 = 0x8000;
/// The index of a message that follows all else in its tick.
pub const LAST_INDEX: u16 = u16::MAX;

/// The index of something that is told under an earlier tick than its own.
pub fn moved_back(index: u16) -> u16 {
    MARK + index.min(MAX_INDEX)
}

/// What to compare ticks and indexes by.
pub fn order(tick: i64, index: u16) -> (i64, u16) {
    if (MARK..LAST_INDEX).contains(&index) { (tick + 1, index - MARK) } else { (tick, index) }
}

//! What both ends know of one group of an entity's lanes.

use super::vector::{Floats, GROUP_LANES, Group};

/// The furthest that a prediction moves a lane, which keeps it within an `i32`.
pub const MAX_MOVE: f32 = (1 << 30) as f32;

/// One group of a baseline.
#[derive(Clone, Copy, Default)]
pub struct Trend {
    pub(super) values: Group,
    /// A bit for each lane that is not calm. The others are expected to be just as predicted.
    pub(super) restless: u8,
    /// The rest is the fast coder's: each lane's steps a tick, and the size of its last miss.
    pub(super) velocities: Floats,
    pub(super) sizes: [u8; GROUP_LANES],
    /// The lanes that moved just as predicted in the last record.
    pub(super) steady: u8,
    /// Every lane is calm and unmoving, so a record that says the same changes nothing.
    pub(super) is_still: bool,
}

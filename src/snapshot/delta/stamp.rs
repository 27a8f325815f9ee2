//! What a record says of itself.

/// Counters keep their low bits, since only differences are used.
#[derive(Clone, Copy, Default)]
pub struct Stamp {
    pub sequence: u32,
    pub tick: u32,
    /// Coded with no baseline, so it starts a new one.
    pub full: bool,
    pub resting: bool,
    /// Coded against the record before it, so it is void unless that one arrived.
    pub follows: bool,
    /// It is known not to have arrived.
    pub is_lost: bool,
}

impl Stamp {
    #[inline]
    pub fn is_after(&self, sequence: u32) -> bool {
        self.sequence.wrapping_sub(sequence) as i32 > 0
    }
}

//! Bits, packets, and whole states in them.

pub mod bits;
pub mod contents;
pub mod packet;
pub mod range;
pub mod state;

/// Every sequence starts just short of wrapping, at each width that it is kept in, so no fault can hide for weeks.
pub const FIRST_SEQUENCE: i64 = (1 << 32) - 256;
/// The most ticks that anything in a packet can be from the packet's own.
pub const MAX_AGE: i64 = 1 << 20;

//! Bits, packets, and the coders that put states into them.

pub mod bits;
pub mod input;
pub mod packet;
pub mod state;

//! Bits, packets, and the coders that put states into them.

pub mod bits;
pub mod delta;
pub mod input;
pub mod packet;
pub mod residual;
pub mod state;

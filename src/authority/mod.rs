//! The server's authority: inputs from the client to the server's ticks, and the past for lag compensation.

mod buttons;
mod fast_clock;
pub mod input_queue;
pub mod input_sender;

//! The server's authority: inputs from the client to the server's ticks, and the past for lag compensation.

mod buttons;
mod chains;
mod fast_clock;
pub mod history;
pub mod input_queue;
pub mod input_sender;
pub mod placement;
mod report_watch;
pub mod shape;
#[cfg(test)]
mod tests;

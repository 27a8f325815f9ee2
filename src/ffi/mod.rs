//! The C ABI. It checks and translates; the work is done in the other modules.
//!
//! Every export has one safety contract: each pointer is null, or valid for the size given with it (or
//! for its type) until the call returns. `SAFETY: the caller's contract` refers to this.

#![allow(non_camel_case_types, clippy::missing_safety_doc)]

#[macro_use]
mod args;
#[macro_use]
mod handle;
mod guard;
mod spare;

pub mod allocator;
pub mod callback;
pub mod client;
pub mod clock;
pub mod correction;
pub mod entity;
pub mod event;
pub mod history;
pub mod input_queue;
pub mod input_sender;
pub mod interpolator;
pub mod link;
pub mod manifest;
pub mod packet;
pub mod predictor;
pub mod recording;
pub mod schema;
pub mod server;
pub mod status;
pub mod transport;

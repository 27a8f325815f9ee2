//! netreckon hides network latency in games. The product is the C ABI in [`ffi`]; see `docs/architecture.md`.

// The core has a few methods that only the transport calls.
#![cfg_attr(not(has_transport), allow(dead_code))]

#[macro_use]
mod error;
#[macro_use]
mod validate;

mod client;
mod connection;
mod cpu;
mod event;
#[allow(unsafe_code)]
pub mod ffi;
mod hash;
mod host;
mod input;
mod link;
mod manifest;
mod memory;
mod playback;
mod reckoning;
mod recording;
mod replicas;
mod rewind;
mod rollback;
mod schema;
mod server;
mod snapshot;
#[cfg(test)]
mod testing;
mod time;
#[cfg(has_transport)]
mod transport;
mod typed_messages;
mod wire;

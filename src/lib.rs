//! netreckon hides network latency in games. The product is the C ABI in [`ffi`]; see `docs/architecture.md`.

#[macro_use]
mod error;

mod authority;
mod cpu;
#[allow(unsafe_code)]
pub mod ffi;
mod hash;
mod link;
mod motion;
mod replication;
mod schema;
#[cfg(test)]
mod testing;
mod time;
mod wire;

//! A whole replicated world, built from the other modules.

pub mod client;
pub mod event;
pub mod host;
pub mod manifest;
pub mod protocol;
pub mod server;
pub mod traffic;

//! The client exports.

//! The event exports.

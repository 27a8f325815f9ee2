//! The entity exports.

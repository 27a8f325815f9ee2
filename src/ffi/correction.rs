//! The correction exports.

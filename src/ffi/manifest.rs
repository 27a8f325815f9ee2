//! The manifest exports.

//! The link exports.

//! The history exports.

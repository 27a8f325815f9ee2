//! The server exports.

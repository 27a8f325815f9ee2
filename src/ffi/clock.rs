//! The clock exports.

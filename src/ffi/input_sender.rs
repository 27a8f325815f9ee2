//! The input_sender exports.

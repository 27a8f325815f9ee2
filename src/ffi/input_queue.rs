//! The input_queue exports.

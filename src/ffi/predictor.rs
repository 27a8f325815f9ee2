//! The predictor exports.

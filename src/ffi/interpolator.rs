//! The interpolator exports.

//! What is drawn: dead reckoning, prediction, interpolation, and the easing between them.

pub mod easing;

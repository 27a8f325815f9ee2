//! What is drawn: dead reckoning, prediction, interpolation, and the easing between them.

pub mod correction;
pub mod easing;
pub mod entity;
pub mod interpolator;
pub mod predictor;
pub mod slab;
pub mod step;
pub mod tick_ring;

//! Lag compensation: the recent past of every entity, and hit tests in it.

pub mod aabb;
mod chains;
pub mod history;
pub mod placement;
pub mod shape;
pub mod transform;
pub mod tree;

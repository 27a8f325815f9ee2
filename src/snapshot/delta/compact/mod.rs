//! The compact coder: a filter predicts each lane, and a range coder spends on its miss only what that is worth.

mod advance;
mod filter;
mod misses;
mod odds;

pub use advance::Filters;

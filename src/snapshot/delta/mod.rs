//! Coding an entity's lanes against what both ends know of it: its last acknowledged state, and how that was moving.
//!
//! There are two coders, `fast` and `compact`. Both work on lanes in groups of eight, with vector instructions. Their hot
//! functions are generic in the kind of `Vector`, and `inline(always)` so that each is compiled for the instructions that
//! `dispatch` chose. The length of their `trends` is the number of groups, which is then often a constant too.

#[cfg(target_arch = "x86_64")]
mod avx2;
mod baseline;
mod compact;
mod contents;
mod dispatch;
mod edits;
mod fast;
mod follow_up;
mod layout;
mod splice;
mod stamp;
mod switches;
mod trend;
mod vector;
mod whole;

pub use baseline::{Baseline, PastRecord};
pub use contents::ReceivedParcel;
pub use dispatch::{Coder, DeltaJob, Variant, dispatch};
pub use follow_up::Predecessors;
pub use layout::{Cadence, Costs, Draft, Layout};
pub use stamp::Stamp;
pub use vector::{GROUP_LANES, Group, Job, Portable, Vector};

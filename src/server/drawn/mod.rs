//! Rebuilding what a client drew. `sent` keeps the records that it was sent and when they reached it, packed as `samples`, and
//! `redraw` runs the client's own code on them. `bounds` says how far that can take an entity.

mod bounds;
mod redraw;
mod samples;
mod sent;

pub use redraw::{Drawing, Pose, Redrawer};
pub use samples::SentKind;
pub use sent::{SentLife, SentLives, SentRecord};

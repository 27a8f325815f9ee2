//! Recordings: a match as chunks of bytes that stand alone. `docs/recording-format.md` specifies them.
//!
//! A `Recorder` writes them, fed by a server or a client. A `Recording` is the index of a file of them, and a `Cursor`
//! reads their entities, as all there were or as one player saw them. `clip` cuts a new recording from that.

mod change;
mod chunk;
pub mod clip;
mod concealed;
mod cursor;
mod description;
mod entity_reader;
mod entity_writer;
mod index;
mod matching;
mod notes;
mod outbox;
mod recorder;
mod room;
mod sightings;
mod summary;
mod tape;
mod views;

pub use change::{Batch, BatchKind, Change, Leave, State};
pub use chunk::{Chunk, Damage, Stream, VERSION};
pub use cursor::{Cursor, Lens, Reveal};
pub use description::Description;
pub use entity_writer::EntityWriter;
pub use index::{DEFAULT_MAX_MEMORY_BYTES, Recording, RecordingSettings, Ticket};
pub use matching::Matching;
pub use notes::{Addressing, Note, Subject, read_notes};
pub use outbox::{Outbox, RecorderSettings, RecorderStats};
pub use recorder::{Recorder, check_marker};
pub use room::no_room;
pub use sightings::{Life, Look, Sighting, SightingKind};
pub use summary::{MAX_MARKER_BYTES, Source};
pub use views::{MAX_REACH_S, View, Views};

/// A viewer plays this much before the moment that it seeks, so that guesses and eases are as they were.
pub const PREROLL_S: f64 = 0.75;

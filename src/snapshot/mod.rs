//! The snapshot codec: a world as the records of packets. `docs/protocol.md` specifies the bits.
//!
//! Each entity in a client's view has a numbered slot. A record is a head, which names the slot, and then the
//! entity's lanes: in full, as a delta against the slot's `Baseline`, or as a follow-up to a
//! record that is still in flight. `RecordWriter` writes records, and `RecordReader`
//! reads them. Neither knows which entities are worth sending, or how packets get across.

pub mod claim;
mod classes;
mod delta;
mod format;
mod head;
mod identity;
pub mod lateness;
pub mod level;
mod parcel;
mod place;
mod reader;
pub mod tempo;
#[cfg(test)]
mod tests;
mod usage;
pub mod verdict;
pub mod waits;
mod writer;

pub use classes::empty_list_bits;
pub use delta::{Baseline, Coder, GROUP_LANES, Group, Layout, PastRecord};
pub use format::Format;
pub use head::MAX_HEAD_BYTES;
pub use identity::{Departure, FullState, Identity, Mode, NO_CLIENT};
pub use parcel::Parcel;
pub use place::{PROGRESS_BITS, Place, Progress};
pub use reader::{Birth, Delta, Record, RecordReader};
pub use usage::Usage;
pub use writer::{Life, NoRoom, RecordWriter, Workspace};

//! How recording finds out that memory has run out. It is the first thing to give up, so that the match can go on.

use crate::error::{Error, ErrorKind, Result};
use crate::memory::has_room;

/// More than the codec and a `Known` keep for each group of an entity's lanes.
pub const GROUP_BYTES: usize = 512;

pub fn no_room(what: &str) -> Error {
    Error::new(ErrorKind::OutOfMemory, format_args!("could not allocate room for {what}"))
}

/// `has_room`, as an error.
pub fn check_room(bytes: usize, what: &str) -> Result {
    if has_room(bytes) { Ok(()) } else { Err(no_room(what)) }
}

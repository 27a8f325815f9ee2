//! What a call can come to: a normal outcome, or an error with a kind and a message.

use crate::memory::Grow;
use std::fmt;

/// Returns early with an error: `bail!(InvalidArgument, "count is {count}")`.
macro_rules! bail {
    ($kind:ident, $($message:tt)+) => {
        return Err($crate::error::Error::new($crate::error::ErrorKind::$kind, format_args!($($message)+)))
    };
}

/// Returns early with an error unless the condition holds. A comparison with NaN does not hold.
macro_rules! ensure {
    ($condition:expr, $kind:ident, $($message:tt)+) => {
        let holds: bool = $condition;
        if !holds {
            bail!($kind, $($message)+);
        }
    };
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome {
    Done,
    /// There is nothing to give right now.
    Empty,
    Duplicate,
    /// Something newer has already been taken.
    Late,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ErrorKind {
    InvalidArgument,
    InvalidHandle,
    Busy,
    BufferTooSmall,
    BadPacket,
    Callback,
    Limit,
    NotFound,
    AlreadyExists,
    InvalidState,
    VersionMismatch,
    SchemaMismatch,
    Disconnected,
    OutOfMemory,
    Internal,
    Network,
    #[cfg_attr(has_transport, expect(dead_code))]
    Unsupported,
}

/// Boxed, so that a `Result` stays in registers on the paths that succeed.
#[derive(Clone, Debug)]
pub struct Error(Box<(ErrorKind, String)>);

pub type Result<T = (), E = Error> = std::result::Result<T, E>;

impl Error {
    #[cold]
    #[inline(never)]
    pub fn new(kind: ErrorKind, message: fmt::Arguments) -> Self {
        Self(Box::new((kind, message.to_string())))
    }

    pub fn kind(&self) -> ErrorKind {
        self.0.0
    }

    pub fn message(&self) -> &str {
        &self.0.1
    }

    /// The same error, saying where it happened.
    #[cold]
    pub fn within(self, place: impl fmt::Display) -> Self {
        Self::new(self.kind(), format_args!("{place}: {}", self.message()))
    }
}

/// Checks that a named setting or argument lies in `min..=max`, and returns it.
#[inline]
pub fn in_range<T: PartialOrd + fmt::Debug + Copy>(name: &str, value: T, min: T, max: T) -> Result<T> {
    ensure!(value >= min && value <= max, InvalidArgument, "{name} is {value:?}; it must be from {min:?} to {max:?}");
    Ok(value)
}

/// As much of a message as fits in `most_bytes`, in whole characters.
pub fn shortened(text: &str, most_bytes: usize) -> &str {
    &text[..(0..=text.len().min(most_bytes)).rfind(|&at| text.is_char_boundary(at)).unwrap_or(0)]
}

/// `vec![value; len]` for sizes that the caller's settings decide, where running out must not abort.
pub fn try_vec<T: Clone>(value: T, len: usize) -> Result<Vec<T>> {
    let mut items = Vec::new();
    try_reserve(&mut items, len)?;
    items.resize(len, value);
    Ok(items)
}

/// `Vec::reserve` that reports running out of memory.
#[inline]
pub fn try_reserve<T>(items: &mut Vec<T>, more: usize) -> Result {
    ensure!(items.grow(more), OutOfMemory, "could not allocate {} bytes", more.saturating_mul(size_of::<T>()));
    Ok(())
}

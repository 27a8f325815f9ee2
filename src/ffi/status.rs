//! Status codes, messages and versions.

use super::guard::{guard, last_error};
use libc::c_char;

/// The ABI that this header declares. It rises when functions or struct members are added; nothing is ever
/// changed or removed.
pub const NR_ABI_VERSION: u32 = 1;

/// The call did what was asked.
pub const NR_OK: i32 = 0;
/// Not an error: there is nothing to give right now.
pub const NR_EMPTY: i32 = 1;
/// Not an error: this was seen before, and was dropped.
pub const NR_DUPLICATE: i32 = 2;
/// Not an error: something newer was already taken, so this was dropped.
pub const NR_LATE: i32 = 3;
/// A null pointer, a wrong size, a NaN, or a value out of range.
pub const NR_ERROR_INVALID_ARGUMENT: i32 = -1;
/// The handle is null, destroyed, made up, or of another kind.
pub const NR_ERROR_INVALID_HANDLE: i32 = -2;
/// Another call is using the object: from another thread, or further up this thread's stack.
pub const NR_ERROR_BUSY: i32 = -3;
/// The result does not fit. Nothing was consumed, and the length or count given back is the one needed,
/// apart from a string's terminator.
pub const NR_ERROR_BUFFER_TOO_SMALL: i32 = -4;
/// The bytes are short or do not decode.
pub const NR_ERROR_BAD_PACKET: i32 = -5;
/// One of the game's callbacks returned non-zero.
pub const NR_ERROR_CALLBACK: i32 = -6;
/// A stated bound was reached; see docs/limits.md.
pub const NR_ERROR_LIMIT: i32 = -7;
/// There is no such entity, client, type or field.
pub const NR_ERROR_NOT_FOUND: i32 = -8;
/// The id or name is in use.
pub const NR_ERROR_ALREADY_EXISTS: i32 = -9;
/// The call is not allowed at this point, or not on this object as it was configured.
pub const NR_ERROR_INVALID_STATE: i32 = -10;
/// The library is older than the header or binding, or the peer speaks another protocol version.
pub const NR_ERROR_VERSION_MISMATCH: i32 = -11;
/// The peer declares a type, an input or a rate differently. The message names it.
pub const NR_ERROR_SCHEMA_MISMATCH: i32 = -12;
/// The connection has ended.
pub const NR_ERROR_DISCONNECTED: i32 = -13;
/// The system refused the memory.
pub const NR_ERROR_OUT_OF_MEMORY: i32 = -14;
/// A bug in netreckon. The object refuses every later call except destroy; other objects are unharmed.
pub const NR_ERROR_INTERNAL: i32 = -15;

/// The message of this thread's latest error, as UTF-8; empty if there has been none. It is never null, and is
/// valid until this thread's next failing call.
#[unsafe(no_mangle)]
pub extern "C" fn nr_last_error() -> *const c_char {
    last_error()
}

/// The library's release, such as "1.0.0". The text is static.
#[unsafe(no_mangle)]
pub extern "C" fn nr_version() -> *const c_char {
    concat!(env!("CARGO_PKG_VERSION"), "\0").as_ptr().cast()
}

/// The `NR_ABI_VERSION` of the library that is loaded.
#[unsafe(no_mangle)]
pub extern "C" fn nr_abi_version() -> u32 {
    NR_ABI_VERSION
}

/// Call once at start-up with `NR_ABI_VERSION`. Gives `NR_ERROR_VERSION_MISMATCH` if the library that is loaded is
/// older than the header that the program was built with.
#[unsafe(no_mangle)]
pub extern "C" fn nr_check_abi(abi_version: u32) -> i32 {
    guard(|| {
        ensure!(abi_version > 0, InvalidArgument, "abi_version is 0; pass NR_ABI_VERSION");
        ensure!(
            abi_version <= NR_ABI_VERSION,
            VersionMismatch,
            "ABI mismatch: the program needs netreckon ABI {abi_version}, but the native library that is loaded has \
             ABI {NR_ABI_VERSION}. Replace the library, and restart any editor that still holds the old one"
        );
        Ok(())
    })
}

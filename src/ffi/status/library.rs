//! What concerns the whole library: the latest error, and versions.

use super::NR_ABI_VERSION;
use crate::ffi::guard::{guard, last_error};
use libc::c_char;

/// The message of this thread's latest error, as UTF-8; empty if there has been none. It is never null, and is
/// valid until this thread's next failing call.
#[unsafe(no_mangle)]
pub extern "C" fn nr_last_error() -> *const c_char {
    last_error()
}

/// The library's release, such as "1.1.0". The text is static.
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

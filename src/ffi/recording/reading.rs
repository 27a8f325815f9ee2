//! Opening a recording, and giving it its bytes.

use crate::client::{SharedRecording, lock};
use crate::error::Result;
use crate::ffi::args::{self, Out};
use crate::ffi::guard::{done_if, guard};
use crate::ffi::handle::Handle;
use crate::recording::{DEFAULT_MAX_MEMORY_BYTES, Recording, RecordingSettings};
use libc::c_void;
use std::sync::{Arc, Mutex};

/// A recording or a clip, opened for reading. `nr_client_play` plays it. See docs/recordings.md.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct nr_recording {
    pub id: u64,
}
handle!(nr_recording, Recording, SharedRecording);

/// How a recording is opened for reading. `nr_recorder_config` is for making one.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct nr_recording_config {
    pub struct_size: u32,
    /// 1 opens a damaged recording with the chunks that can be found, where it would be refused. One that has only been
    /// cut short needs no such setting. Default 0.
    pub salvage: u32,
    /// About the most memory that its index, its types, or the entities of a client that plays it may take, from 1 MiB.
    /// One that asks for more gives `NR_ERROR_LIMIT`. Default 1 GiB.
    pub max_memory_bytes: u64,
}
growable!(nr_recording_config, 16);

impl Default for nr_recording_config {
    fn default() -> Self {
        Self { struct_size: 0, salvage: 0, max_memory_bytes: DEFAULT_MAX_MEMORY_BYTES as u64 }
    }
}

unsafe fn settings(config: *const nr_recording_config) -> Result<RecordingSettings> {
    // SAFETY: the caller's contract.
    let config = unsafe { args::config(config) }?;
    let max_memory_bytes = config.max_memory_bytes.try_into().unwrap_or(usize::MAX);
    Ok(RecordingSettings { salvages: args::switch("salvage", config.salvage)?, max_memory_bytes })
}

/// Fills a config with the defaults.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nr_recording_config_init(config: *mut nr_recording_config, config_size: usize) -> i32 {
    // SAFETY: the caller's contract.
    guard(|| unsafe { args::init(config, config_size) })
}

/// Opens a recording that is all in memory, such as a clip, and copies it. `config` may be null. Gives `NR_ERROR_BAD_PACKET`
/// with the chunk and the byte if it is damaged or is no recording, and `NR_ERROR_VERSION_MISMATCH` if it is of a later version.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nr_recording_load(
    bytes: *const c_void,
    length: usize,
    config: *const nr_recording_config,
    recording: *mut nr_recording,
) -> i32 {
    guard(|| {
        // SAFETY: the caller's contract.
        let (bytes, settings, out) = unsafe {
            (args::bytes("bytes", bytes, length)?, settings(config)?, Out::required("recording", recording)?)
        };
        out.set(nr_recording::register(Arc::new(Mutex::new(Recording::load(bytes, settings)?)))?);
        Ok(())
    })
}

/// Begins to open a file of `length` bytes, which stays with the game. It is open once `nr_recording_next_read` has nothing
/// more to ask for. `config` may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nr_recording_open(
    length: u64,
    config: *const nr_recording_config,
    recording: *mut nr_recording,
) -> i32 {
    guard(|| {
        // SAFETY: the caller's contract.
        let (settings, out) = unsafe { (settings(config)?, Out::required("recording", recording)?) };
        out.set(nr_recording::register(Arc::new(Mutex::new(Recording::open(length, settings)?)))?);
        Ok(())
    })
}

/// Destroys the handle. A client that plays the recording keeps working if that was loaded, and otherwise gets no more chunks.
#[unsafe(no_mangle)]
pub extern "C" fn nr_recording_destroy(recording: nr_recording) -> i32 {
    guard(|| recording.destroy())
}

/// Gives the part of the file that the recording needs next, or `NR_EMPTY`. It gives the same part until
/// `nr_recording_give_bytes` has been given it. Call the two in a loop: after opening, and then before each frame of a
/// client that plays it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nr_recording_next_read(recording: nr_recording, offset: *mut u64, length: *mut usize) -> i32 {
    guard(|| {
        // SAFETY: the caller's contract.
        let (offset, length) = unsafe { (Out::required("offset", offset)?, Out::required("length", length)?) };
        let read = lock(&*recording.share()?).next_read().inspect(|range| {
            offset.set(range.start);
            length.set((range.end - range.start) as usize);
        });
        Ok(done_if(read.is_some()))
    })
}

/// Takes the bytes of a read. Gives `NR_LATE` if no client needs them any more, and fails as `nr_recording_load` does. An error
/// in opening refuses the recording. After a later one, that chunk is a gap which playing passes over.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nr_recording_give_bytes(
    recording: nr_recording,
    offset: u64,
    bytes: *const c_void,
    length: usize,
) -> i32 {
    // SAFETY: the caller's contract.
    guard(|| lock(&*recording.share()?).give(offset, unsafe { args::bytes("bytes", bytes, length) }?))
}

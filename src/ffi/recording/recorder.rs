//! Recording on a server and on a client.

use crate::error::{Outcome, Result, in_range};
use crate::ffi::args::{self, Out, OutStruct};
use crate::ffi::client::nr_client;
use crate::ffi::guard::guard;
use crate::ffi::handle::Handle;
use crate::ffi::server::nr_server;
use crate::recording::{Outbox, RecorderSettings, RecorderStats};
use libc::{c_char, c_void};

/// How a server or a client records. See docs/recordings.md.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct nr_recorder_config {
    pub struct_size: u32,
    /// Must be 0.
    pub reserved: u32,
    /// The game time in a chunk, 0.1 to 600. It is the most that a crash loses, and what a seek has to decode. Each chunk
    /// repeats the manifest and every entity, so shorter ones make a larger file. Default 5.
    pub chunk_s: f64,
    /// The longest message that is recorded, up to 64 MiB. The default is 0, for no more than fits a datagram.
    pub max_message_bytes: u64,
    /// If the chunks that wait for the game come to more than this, the oldest are dropped. Default 64 MiB.
    pub max_waiting_bytes: u64,
}
growable!(nr_recorder_config, 32);

impl Default for nr_recorder_config {
    fn default() -> Self {
        let RecorderSettings { chunk_s, max_message_bytes, max_waiting_bytes } = RecorderSettings::default();
        let (max_message_bytes, max_waiting_bytes) = (max_message_bytes as u64, max_waiting_bytes as u64);
        Self { struct_size: 0, reserved: 0, chunk_s, max_message_bytes, max_waiting_bytes }
    }
}

/// What a server or a client has recorded since it was created.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct nr_recorder_stats {
    pub struct_size: u32,
    /// 1 between the start and the stop, unless memory has run out.
    pub recording: u32,
    /// The chunks that the game has yet to take.
    pub waiting_chunks: u64,
    /// The bytes of all the chunks that have been finished.
    pub bytes: u64,
    /// The chunks that made way for later ones, by `max_waiting_bytes`, or that there was no memory for.
    pub dropped_chunks: u64,
    /// The messages that were too long to record.
    pub dropped_messages: u64,
}
growable!(nr_recorder_stats, 40);

impl From<RecorderStats> for nr_recorder_stats {
    fn from(
        RecorderStats { is_recording, waiting_chunks, bytes, dropped_chunks, dropped_messages }: RecorderStats,
    ) -> Self {
        let (recording, waiting_chunks) = (is_recording.into(), waiting_chunks as u64);
        Self { struct_size: 0, recording, waiting_chunks, bytes, dropped_chunks, dropped_messages }
    }
}

unsafe fn settings(config: *const nr_recorder_config) -> Result<RecorderSettings> {
    // SAFETY: the caller's contract.
    let config = unsafe { args::config(config) }?;
    in_range("reserved", config.reserved, 0, 0)?;
    let [max_message_bytes, max_waiting_bytes] =
        [config.max_message_bytes, config.max_waiting_bytes].map(|bytes| bytes.try_into().unwrap_or(usize::MAX));
    Ok(RecorderSettings { chunk_s: config.chunk_s, max_message_bytes, max_waiting_bytes })
}

fn give_chunk(outbox: &mut Outbox, buffer: &mut [u8], length: &Out<usize>) -> Result<Outcome> {
    let Some(chunk) = outbox.peek() else {
        length.set(0);
        return outbox.take_failure().map(|()| Outcome::Empty);
    };
    args::copy_out(chunk, buffer, length)?;
    outbox.pop();
    Ok(Outcome::Done)
}

/// Fills a config with the defaults.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nr_recorder_config_init(config: *mut nr_recorder_config, config_size: usize) -> i32 {
    // SAFETY: the caller's contract.
    guard(|| unsafe { args::init(config, config_size) })
}

/// Begins to record the match: every entity with all of its fields, the messages, and what each player saw and when.
/// `config` may be null. Gives `NR_ERROR_INVALID_STATE` if the server is recording already.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nr_server_start_recording(server: nr_server, config: *const nr_recorder_config) -> i32 {
    // SAFETY: the caller's contract.
    guard(|| server.lock()?.start_recording(unsafe { settings(config) }?))
}

/// Ends the recording with the world as it stands. Its last chunk can then be taken.
#[unsafe(no_mangle)]
pub extern "C" fn nr_server_stop_recording(server: nr_server) -> i32 {
    guard(|| server.lock()?.stop_recording())
}

/// Ends the recording, if there is one, and drops its open chunk and all that wait. It is for a file that can no longer be
/// written, whose chunks would otherwise begin the next one.
#[unsafe(no_mangle)]
pub extern "C" fn nr_server_abandon_recording(server: nr_server) -> i32 {
    guard(|| server.lock().map(|mut server| server.abandon_recording()))
}

/// Gives the next finished chunk, or `NR_EMPTY`. A recording is its chunks end to end. If it gives
/// `NR_ERROR_BUFFER_TOO_SMALL`, `length` has the size needed, and the chunk waits.
///
/// A recording that finds no memory stops. This then gives the chunks that were finished, and `NR_ERROR_OUT_OF_MEMORY` once.
/// Its stop and its markers still succeed, and do nothing.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nr_server_next_chunk(
    server: nr_server,
    buffer: *mut c_void,
    capacity: usize,
    length: *mut usize,
) -> i32 {
    guard(|| {
        // SAFETY: the caller's contract.
        let (buffer, length) =
            unsafe { (args::bytes_mut("buffer", buffer, capacity)?, Out::required("length", length)?) };
        give_chunk(server.lock()?.outbox(), buffer, &length)
    })
}

/// Marks this tick in the recording, with the game's own `code` and up to 255 bytes of UTF-8 `text`, which may be null.
/// A chunk holds up to 1,024 markers.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nr_server_add_marker(server: nr_server, code: u32, text: *const c_char) -> i32 {
    // SAFETY: the caller's contract.
    guard(|| server.lock()?.add_marker(code, unsafe { args::optional_text("text", text) }?.unwrap_or_default()))
}

/// Gives the figures of the server's recording.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nr_server_get_recorder_stats(
    server: nr_server,
    stats: *mut nr_recorder_stats,
    stats_size: usize,
) -> i32 {
    guard(|| {
        // SAFETY: the caller's contract.
        unsafe { OutStruct::required("stats", stats, stats_size) }?.set(server.lock()?.recorder_stats().into());
        Ok(())
    })
}

/// Begins to record, from the server's next packet: the states that the client is sent, the messages that the game takes,
/// and each frame's moments and predictions. `config` may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nr_client_start_recording(client: nr_client, config: *const nr_recorder_config) -> i32 {
    // SAFETY: the caller's contract.
    guard(|| client.lock()?.start_recording(unsafe { settings(config) }?))
}

/// Ends the recording. Its last chunk can then be taken, unless no packet came while it ran.
#[unsafe(no_mangle)]
pub extern "C" fn nr_client_stop_recording(client: nr_client) -> i32 {
    guard(|| client.lock()?.stop_recording())
}

/// As `nr_server_abandon_recording`.
#[unsafe(no_mangle)]
pub extern "C" fn nr_client_abandon_recording(client: nr_client) -> i32 {
    guard(|| client.lock().map(|mut client| client.abandon_recording()))
}

/// As `nr_server_next_chunk`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nr_client_next_chunk(
    client: nr_client,
    buffer: *mut c_void,
    capacity: usize,
    length: *mut usize,
) -> i32 {
    guard(|| {
        // SAFETY: the caller's contract.
        let (buffer, length) =
            unsafe { (args::bytes_mut("buffer", buffer, capacity)?, Out::required("length", length)?) };
        give_chunk(client.lock()?.outbox(), buffer, &length)
    })
}

/// As `nr_server_add_marker`, for this frame.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nr_client_add_marker(client: nr_client, code: u32, text: *const c_char) -> i32 {
    // SAFETY: the caller's contract.
    guard(|| client.lock()?.add_marker(code, unsafe { args::optional_text("text", text) }?.unwrap_or_default()))
}

/// Gives the figures of the client's recording.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nr_client_get_recorder_stats(
    client: nr_client,
    stats: *mut nr_recorder_stats,
    stats_size: usize,
) -> i32 {
    guard(|| {
        // SAFETY: the caller's contract.
        unsafe { OutStruct::required("stats", stats, stats_size) }?.set(client.lock()?.recorder_stats().into());
        Ok(())
    })
}

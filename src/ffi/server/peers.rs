//! A server's packets and clients.

use super::nr_server;
use crate::connection::Reason;
use crate::ffi::args::{self, Out, OutArray};
use crate::ffi::event;
use crate::ffi::guard::{done_if, guard};
use crate::ffi::handle::Handle;
use libc::{c_char, c_void};

/// Takes a datagram from the peer that the game calls `client`: any number below `NR_ALL_CLIENTS`, such as the
/// transport's peer index. A new number joins by itself, and `NR_EVENT_CONNECTED` follows.
///
/// Gives `NR_DUPLICATE` for a repeat, and `NR_LATE` for a packet that was overtaken, of which only the messages are
/// taken. The errors that a peer can cause leave the server sound, and a game just logs them: `NR_ERROR_BAD_PACKET`, `NR_ERROR_DISCONNECTED`, and for a peer that is turned
/// away, and will be told so, `NR_ERROR_VERSION_MISMATCH`, `NR_ERROR_SCHEMA_MISMATCH` or `NR_ERROR_LIMIT`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nr_server_receive(
    server: nr_server,
    now: f64,
    client: u32,
    bytes: *const c_void,
    length: usize,
) -> i32 {
    // SAFETY: the caller's contract.
    guard(|| server.lock()?.receive(now, client, unsafe { args::bytes("bytes", bytes, length) }?))
}

/// Gives the next datagram for a peer, or `NR_EMPTY`. After the ticks, call it in a loop for every peer that the
/// transport has, connected or not. `capacity` must be at least the manifest's `mtu`. Calls for different clients may
/// overlap each other, though no other call on the server.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nr_server_write_packet(
    server: nr_server,
    now: f64,
    client: u32,
    buffer: *mut c_void,
    capacity: usize,
    length: *mut usize,
) -> i32 {
    guard(|| {
        // SAFETY: the caller's contract.
        let (buffer, length) =
            unsafe { (args::bytes_mut("buffer", buffer, capacity)?, Out::required("length", length)?) };
        let server = server.share()?;
        args::give_datagram(server.write_packet(now, client, buffer), server.manifest().mtu(), &length)
    })
}

/// Gives the time at which a datagram that is waiting for a peer is due, or `NR_EMPTY` if none will be before the next
/// tick. The packets of a large snapshot are spread out, and a game that writes again at this time sends them most
/// evenly. One that never asks gets them as early as its calls need.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nr_server_next_packet_time(server: nr_server, now: f64, client: u32, due_s: *mut f64) -> i32 {
    guard(|| {
        // SAFETY: the caller's contract.
        let due_s = unsafe { Out::required("due_s", due_s) }?;
        Ok(done_if(server.lock()?.next_packet_time(now, client)?.inspect(|&due| due_s.set(due)).is_some()))
    })
}

/// Lets in the client of an `NR_EVENT_JOIN_REQUEST`, now or later. `NR_EVENT_CONNECTED` follows. Gives `NR_LATE` if that
/// `request` has been answered, has timed out, or has been replaced by another.
#[unsafe(no_mangle)]
pub extern "C" fn nr_server_accept(server: nr_server, client: u32, request: u32) -> i32 {
    guard(|| server.lock()?.decide(client, request, None))
}

/// As `nr_server_accept`, but turns the client away, with a `code` and `text` as for `nr_server_disconnect_with`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nr_server_refuse(
    server: nr_server,
    client: u32,
    request: u32,
    code: u32,
    text: *const c_char,
) -> i32 {
    // SAFETY: the caller's contract.
    guard(|| server.lock()?.decide(client, request, Some(unsafe { event::goodbye(Reason::Refused, code, text) }?)))
}

/// Ends a client's connection, and has a goodbye written for it. Its entities stay, for the game to deal with.
/// Messages that it has not acknowledged may be lost.
#[unsafe(no_mangle)]
pub extern "C" fn nr_server_disconnect(server: nr_server, client: u32) -> i32 {
    guard(|| server.lock()?.disconnect(client, Reason::Closed.into()))
}

/// As `nr_server_disconnect`, and tells the client why: the game's own `code`, and up to 200 bytes of UTF-8 `text`,
/// which may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nr_server_disconnect_with(
    server: nr_server,
    client: u32,
    code: u32,
    text: *const c_char,
) -> i32 {
    // SAFETY: the caller's contract.
    guard(|| server.lock()?.disconnect(client, unsafe { event::goodbye(Reason::Closed, code, text) }?))
}

/// Gives the clients that are connected, in rising order. `count` gets their number, also with
/// `NR_ERROR_BUFFER_TOO_SMALL`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nr_server_get_clients(
    server: nr_server,
    clients: *mut u32,
    capacity: usize,
    count: *mut usize,
) -> i32 {
    guard(|| {
        // SAFETY: the caller's contract.
        let (clients, count) = unsafe { (OutArray::optional(clients, capacity), Out::required("count", count)?) };
        let server = server.share()?;
        let connected = server.clients().len();
        count.set(connected);
        ensure!(connected <= capacity, BufferTooSmall, "capacity is {capacity}, and {connected} clients are connected");
        server.clients().enumerate().for_each(|(index, client)| clients.set(index, &[client]));
        Ok(())
    })
}

/// Changes the ceiling of one client's budget.
#[unsafe(no_mangle)]
pub extern "C" fn nr_server_set_bytes_per_second(server: nr_server, client: u32, bytes_per_second: f64) -> i32 {
    guard(|| server.lock()?.set_bytes_per_second(client, bytes_per_second))
}

/// Sets one client's snapshots a second, from 0.5 to 240. It is rounded to the manifest's `send_rate` divided by a
/// whole number, and is never more than the client's own `snapshot_rate`.
#[unsafe(no_mangle)]
pub extern "C" fn nr_server_set_send_rate(server: nr_server, client: u32, send_rate: f64) -> i32 {
    guard(|| server.lock()?.set_send_rate(client, send_rate))
}

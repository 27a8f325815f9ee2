//! A server's messages and events.

use super::nr_server;
use crate::connection::messages::{Addressee, Envelope};
use crate::ffi::args::{self, OutStruct};
use crate::ffi::event::{self, nr_event, nr_transfer};
use crate::ffi::guard::guard;
use crate::ffi::handle::Handle;
use crate::manifest::ALL_CLIENTS;
use libc::c_void;

/// Sends a message on channel 0, to one client or to `NR_ALL_CLIENTS`. It is given to the client's game when the
/// drawing reaches this tick. `message_type` is the game's own, and `delivery` an `NR_DELIVERY_` constant.
///
/// A message longer than the `mtu` less 88 bytes is large. It must be reliable, for one client, and within that
/// client's `max_message_bytes`; otherwise it gives `NR_ERROR_LIMIT`. So does a full reliable backlog. A message to
/// everyone disconnects such a client at the next tick instead, so that it cannot hold up the others.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nr_server_send_message(
    server: nr_server,
    client: u32,
    message_type: u32,
    delivery: u32,
    bytes: *const c_void,
    length: usize,
) -> i32 {
    // SAFETY: the caller's contract.
    unsafe { nr_server_send_on_channel(server, client, 0, message_type, delivery, bytes, length) }
}

/// As `nr_server_send_message`, on a channel below `NR_CHANNEL_COUNT`. A reliable message waits only for those before it on
/// its own channel.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nr_server_send_on_channel(
    server: nr_server,
    client: u32,
    channel: u32,
    message_type: u32,
    delivery: u32,
    bytes: *const c_void,
    length: usize,
) -> i32 {
    guard(|| {
        // SAFETY: the caller's contract.
        let bytes = unsafe { args::bytes("bytes", bytes, length) }?;
        server.lock()?.send_message(client, event::envelope(channel, message_type, delivery)?, bytes)
    })
}

/// As `nr_server_send_on_channel`, to every client that sees an entity. Each gets it after that entity's spawn and before
/// its despawn, or not at all if it never had the entity. It may not be large, or `NR_DELIVERY_CAUGHT_UP`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nr_server_send_to_entity(
    server: nr_server,
    id: u32,
    channel: u32,
    message_type: u32,
    delivery: u32,
    bytes: *const c_void,
    length: usize,
) -> i32 {
    // SAFETY: the caller's contract.
    unsafe { nr_server_send_to_replica(server, ALL_CLIENTS, id, channel, message_type, delivery, bytes, length) }
}

/// As `nr_server_send_to_entity`, to one client alone, and not to its spectators. Nothing is sent if that client does not
/// see the entity. With `NR_ALL_CLIENTS`, the two are the same.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nr_server_send_to_replica(
    server: nr_server,
    client: u32,
    id: u32,
    channel: u32,
    message_type: u32,
    delivery: u32,
    bytes: *const c_void,
    length: usize,
) -> i32 {
    guard(|| {
        // SAFETY: the caller's contract.
        let bytes = unsafe { args::bytes("bytes", bytes, length) }?;
        let envelope =
            Envelope { entity: Some(Addressee { id, age: None }), ..event::envelope(channel, message_type, delivery)? };
        server.lock()?.send_message(client, envelope, bytes)
    })
}

/// Gives the progress of the large message that a channel is carrying, or `NR_EMPTY` if there is none. `direction` is
/// an `NR_DIRECTION_` constant.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nr_server_get_transfer(
    server: nr_server,
    client: u32,
    channel: u32,
    direction: u32,
    transfer: *mut nr_transfer,
    transfer_size: usize,
) -> i32 {
    guard(|| {
        // SAFETY: the caller's contract.
        let out = unsafe { OutStruct::required("transfer", transfer, transfer_size) }?;
        let (channel, is_incoming) = (event::channel(channel)?, event::is_incoming(direction)?);
        Ok(event::give_transfer(server.lock()?.messages(client)?.transfer(channel, is_incoming), &out))
    })
}

/// Gives up the large messages of one type that are being sent on a channel, or wait to be. Gives `NR_LATE` if there is
/// none, or if the last of it is already on its way.
#[unsafe(no_mangle)]
pub extern "C" fn nr_server_cancel_transfer(server: nr_server, client: u32, channel: u32, message_type: u32) -> i32 {
    guard(|| Ok(event::late_unless(server.lock()?.messages(client)?.cancel(event::channel(channel)?, message_type))))
}

/// Gives the next event, or `NR_EMPTY`. A client's message comes at the tick that the client had predicted to, or at
/// once while no ticks are being run. Its bytes go to `buffer`.
///
/// `capacity` must be at least the manifest's `mtu`. A longer message, which needs `max_message_bytes`, gives
/// `NR_ERROR_BUFFER_TOO_SMALL` with its `event` filled in, and waits for a call with room for its `length`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nr_server_next_event(
    server: nr_server,
    event: *mut nr_event,
    event_size: usize,
    buffer: *mut c_void,
    capacity: usize,
) -> i32 {
    guard(|| {
        // SAFETY: the caller's contract.
        let (out, buffer) =
            unsafe { (OutStruct::required("event", event, event_size)?, args::bytes_mut("buffer", buffer, capacity)?) };
        let mut server = server.lock()?;
        server.manifest().datagram_room(buffer)?;
        event::give(server.next_event(buffer), &out, buffer)
    })
}

//! A client's messages and events.

use super::nr_client;
use crate::ffi::args::{self, OutStruct};
use crate::ffi::event::{self, nr_event, nr_transfer};
use crate::ffi::guard::guard;
use crate::ffi::handle::Handle;
use libc::c_void;

/// Sends a message on channel 0, which the server's game gets at the tick that is being predicted now. One that is sent
/// while connecting goes as soon as it can. `message_type` is the game's own, and `delivery` an `NR_DELIVERY_` constant.
///
/// A message longer than the `mtu` less 88 bytes is large. It must be reliable, sent once connected, and within the
/// server's `max_message_bytes`; otherwise it gives `NR_ERROR_LIMIT`. So does a full reliable backlog. Gives
/// `NR_ERROR_DISCONNECTED` once the connection has ended.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nr_client_send_message(
    client: nr_client,
    message_type: u32,
    delivery: u32,
    bytes: *const c_void,
    length: usize,
) -> i32 {
    // SAFETY: the caller's contract.
    unsafe { nr_client_send_on_channel(client, 0, message_type, delivery, bytes, length) }
}

/// As `nr_client_send_message`, on a channel below `NR_CHANNEL_COUNT`. A reliable message waits only for those before it on
/// its own channel.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nr_client_send_on_channel(
    client: nr_client,
    channel: u32,
    message_type: u32,
    delivery: u32,
    bytes: *const c_void,
    length: usize,
) -> i32 {
    guard(|| {
        // SAFETY: the caller's contract.
        let bytes = unsafe { args::bytes("bytes", bytes, length) }?;
        client.lock()?.send_message(event::envelope(channel, message_type, delivery)?, bytes)
    })
}

/// Gives the progress of the large message that a channel is carrying, or `NR_EMPTY` if there is none. `direction` is
/// an `NR_DIRECTION_` constant. Once the connection has ended, this and the next give `NR_ERROR_DISCONNECTED`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nr_client_get_transfer(
    client: nr_client,
    channel: u32,
    direction: u32,
    transfer: *mut nr_transfer,
    transfer_size: usize,
) -> i32 {
    guard(|| {
        // SAFETY: the caller's contract.
        let out = unsafe { OutStruct::required("transfer", transfer, transfer_size) }?;
        let (channel, is_incoming) = (event::channel(channel)?, event::is_incoming(direction)?);
        Ok(event::give_transfer(client.lock()?.messages()?.transfer(channel, is_incoming), &out))
    })
}

/// Gives up the large messages of one type that are being sent on a channel, or wait to be. Gives `NR_LATE` if there is
/// none, or if the last of it is already on its way.
#[unsafe(no_mangle)]
pub extern "C" fn nr_client_cancel_transfer(client: nr_client, channel: u32, message_type: u32) -> i32 {
    guard(|| Ok(event::late_unless(client.lock()?.messages()?.cancel(event::channel(channel)?, message_type))))
}

/// From now on, gives `NR_EVENT_FIELD_CHANGED` when a field of a type's entities changes. `field` is its index in the
/// schema, or `NR_ALL_FIELDS`. See docs/changes.md.
#[unsafe(no_mangle)]
pub extern "C" fn nr_client_watch_field(client: nr_client, entity_type: u32, field: u32) -> i32 {
    guard(|| client.lock()?.watch_field(entity_type as usize, event::field_or_all(field)))
}

/// From now on, gives `NR_EVENT_OWNER_CHANGED` and `NR_EVENT_MODE_CHANGED` for a type's entities. Their
/// `NR_EVENT_SPAWNED` then has the first state, and their `NR_EVENT_DESPAWNED` has a `departure` and the last state.
#[unsafe(no_mangle)]
pub extern "C" fn nr_client_watch_lifecycle(client: nr_client, entity_type: u32) -> i32 {
    guard(|| client.lock()?.watch_lives(entity_type as usize))
}

/// Gives the next event that this frame's drawing has reached, or `NR_EMPTY`. A message's bytes go to `buffer`.
///
/// `capacity` must be at least the manifest's `mtu`. A longer message, which needs `max_message_bytes`, or a watched
/// type's states that do not fit, give `NR_ERROR_BUFFER_TOO_SMALL` with its `event` filled in. That waits for a call with room for its `length`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nr_client_next_event(
    client: nr_client,
    event: *mut nr_event,
    event_size: usize,
    buffer: *mut c_void,
    capacity: usize,
) -> i32 {
    guard(|| {
        // SAFETY: the caller's contract.
        let (out, buffer) =
            unsafe { (OutStruct::required("event", event, event_size)?, args::bytes_mut("buffer", buffer, capacity)?) };
        let mut client = client.lock()?;
        client.manifest().datagram_room(buffer)?;
        event::give(client.next_event(buffer), &out, buffer)
    })
}

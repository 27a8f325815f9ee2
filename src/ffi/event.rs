//! What Server and Client both give: events, and the settings and progress of messages.

use super::args::{self, OutStruct};
use super::manifest::mode_code;
use crate::connection::messages::{CHANNELS, Delivery, Envelope, Message, Transfer};
use crate::connection::{Goodbye, Reason};
use crate::error::{Outcome, Result, in_range};
use crate::event::{Change, Event, EventKind};
use crate::snapshot::Departure;
use libc::c_char;

/// The other end sent a message. Its bytes are in the buffer.
pub const NR_EVENT_MESSAGE: u32 = 0;
/// A connection has begun.
pub const NR_EVENT_CONNECTED: u32 = 1;
/// A connection has ended, or an attempt at one has failed. Any text that the game or the transport gave for that is in the
/// buffer, as UTF-8 with a zero after it.
pub const NR_EVENT_DISCONNECTED: u32 = 2;
/// On a client: an entity is drawn from now on, because it has spawned or come into view, or a step has spawned it.
/// For a type given to `nr_client_watch_lifecycle` or with `predict_spawns`, its first state is in the buffer.
pub const NR_EVENT_SPAWNED: u32 = 3;
/// On a client: an entity is no longer drawn. For a type given to `nr_client_watch_lifecycle` or with `predict_spawns`,
/// `departure` says why, and the last state is in the buffer.
pub const NR_EVENT_DESPAWNED: u32 = 4;
/// On a server with `approve_clients`: a client asks to join. The bytes of its hello are in the buffer. Answer with
/// `nr_server_accept` or `nr_server_refuse`.
pub const NR_EVENT_JOIN_REQUEST: u32 = 5;
/// The other end gave up the large message that was next in its channel. Only an end with `max_message_bytes` gets this.
pub const NR_EVENT_MESSAGE_CANCELLED: u32 = 6;
/// On a client with `loads_levels`: every entity has gone, and the game is to load the level whose number is in `code`.
/// Answer with `nr_client_mark_ready`.
pub const NR_EVENT_LEVEL: u32 = 7;
/// On a server that has begun a level: a client is ready for the level whose number is in `code`.
pub const NR_EVENT_READY: u32 = 8;
/// On a client that watches it: `field` of an entity has changed. The buffer has the whole state before, and then after.
pub const NR_EVENT_FIELD_CHANGED: u32 = 9;
/// On a client that watches the type's lifecycle: an entity has passed from `previous_owner` to `client`.
pub const NR_EVENT_OWNER_CHANGED: u32 = 10;
/// On a client that watches the type's lifecycle: an entity is now shown in `mode`, and was in `previous_mode`.
pub const NR_EVENT_MODE_CHANGED: u32 = 11;
/// On a client: the server has made a spawn that the client predicted as `provisional_id`, and its id is `entity` from now
/// on. It may have despawned already.
pub const NR_EVENT_SPAWN_CONFIRMED: u32 = 12;
/// On a client: the server has not made the spawn that the client predicted as `provisional_id`, and never will.
pub const NR_EVENT_SPAWN_REFUSED: u32 = 13;

/// The connection has not ended.
pub const NR_REASON_NONE: u32 = 0;
/// Nothing was heard for the time-out, or a level took longer to load than `max_loading_s`.
pub const NR_REASON_TIMED_OUT: u32 = 1;
/// One end chose to disconnect.
pub const NR_REASON_CLOSED: u32 = 2;
/// The same client id began a new connection, which the next event announces.
pub const NR_REASON_RECONNECTED: u32 = 3;
/// The client's backlog had no room for a reliable message to everyone, or the server had no memory for its view.
pub const NR_REASON_BACKLOG: u32 = 4;
/// The server has `max_clients`.
pub const NR_REASON_SERVER_FULL: u32 = 5;
/// The protocol version or the manifest differs. The receive call that found it gave the details. Over a transport, the
/// event's text has them.
pub const NR_REASON_MISMATCH: u32 = 6;
/// The server's game refused the hello. A client that never called `nr_client_set_hello` gets `NR_REASON_CLOSED`.
pub const NR_REASON_REFUSED: u32 = 7;
/// The server's transport did not accept the passphrase or the token. The event's text says why.
pub const NR_REASON_DENIED: u32 = 8;

/// It is not known why an entity went, or its type is not watched.
pub const NR_DEPARTURE_UNKNOWN: u32 = 0;
/// The server despawned the entity while the client could see it.
pub const NR_DEPARTURE_DESPAWNED: u32 = 1;
/// The entity has left the client's view, or has been hidden from it.
pub const NR_DEPARTURE_OUT_OF_VIEW: u32 = 2;
/// The client's own step has despawned it. The server's despawn then gives no event.
pub const NR_DEPARTURE_PREDICTED: u32 = 3;
/// The client's step spawned it, and the server or a replay did not.
pub const NR_DEPARTURE_REFUSED: u32 = 4;
/// The level has changed, or the connection ended while a predicted spawn waited for the server.
pub const NR_DEPARTURE_CLEARED: u32 = 5;

/// A message arrives exactly once, and after every reliable one that was sent before it on its channel.
pub const NR_DELIVERY_RELIABLE: u32 = 0;
/// A message is sent once, and arrives at most once. It is dropped if a later one on its channel has overtaken it,
/// unless both were in one snapshot.
pub const NR_DELIVERY_UNRELIABLE: u32 = 1;

/// From a server: as reliable, and held back until the client has everything in its view as of this tick. Later
/// messages on its channel wait for it.
pub const NR_DELIVERY_CAUGHT_UP: u32 = 2;

/// Channels are numbered from 0 up to, and not including, this.
pub const NR_CHANNEL_COUNT: u32 = 4;
const _: () = assert!(NR_CHANNEL_COUNT as usize == CHANNELS);

/// The large message that this end is sending.
pub const NR_DIRECTION_OUTGOING: u32 = 0;
/// The one that it is receiving.
pub const NR_DIRECTION_INCOMING: u32 = 1;

/// Every field of a type. As the field whose bytes are asked for, it is the type's whole records, with their ids and flags.
pub const NR_ALL_FIELDS: u32 = 0xffff_ffff;

/// Something that has happened. Members that do not apply to its kind are 0.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct nr_event {
    pub struct_size: u32,
    /// An `NR_EVENT_` constant.
    pub kind: u32,
    /// The server tick that it belongs to.
    pub tick: i64,
    /// On a server, the client concerned. On a client: its own id when it connects, disconnects or is to load a level,
    /// the owner of an entity, and `NR_NO_CLIENT` for a message.
    pub client: u32,
    /// The entity that spawned, despawned or changed, or that a message is addressed to.
    pub entity: u32,
    /// The type of one that spawned, despawned or changed.
    pub entity_type: u32,
    /// Why a connection ended: an `NR_REASON_` constant.
    pub reason: u32,
    /// The game's own number for a message.
    pub message_type: u32,
    /// The length of the bytes in the buffer: a message, a hello's, the text of a goodbye, or states.
    pub length: u32,
    /// The channel that a message came on.
    pub channel: u32,
    /// The game's own number for why a connection ended, or for a level.
    pub code: u32,
    /// Names a request to join, for the answer.
    pub request: u32,
    /// 1 for a message that is addressed to `entity`.
    pub has_entity: u32,
    /// The index of the field that changed.
    pub field: u32,
    /// The owner that an entity had, or `NR_NO_CLIENT`.
    pub previous_owner: u32,
    /// The mode that an entity has changed to: an `NR_MODE_` constant.
    pub mode: u32,
    /// The mode that it had: an `NR_MODE_` constant.
    pub previous_mode: u32,
    /// Why an entity went: an `NR_DEPARTURE_` constant.
    pub departure: u32,
    /// The id that `nr_client_spawn` gave, for a spawn that is confirmed or refused.
    pub provisional_id: u32,
    /// 1 if the game has been told of this spawn or despawn before, because of a wrong prediction, or if it comes of a
    /// seek in a recording. Play sounds and effects only when it is 0.
    pub repeated: u32,
    /// Always 0.
    pub reserved: u32,
}
growable!(nr_event, 40);

/// How far a large message has got.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct nr_transfer {
    pub struct_size: u32,
    pub message_type: u32,
    /// Its whole length.
    pub length: u64,
    /// How many of its bytes the receiver has, with none missing before them.
    pub delivered_bytes: u64,
}
growable!(nr_transfer, 24);

pub(super) fn reason_code(reason: Reason) -> u32 {
    match reason {
        Reason::TimedOut => NR_REASON_TIMED_OUT,
        Reason::Closed => NR_REASON_CLOSED,
        Reason::Reconnected => NR_REASON_RECONNECTED,
        Reason::Backlog => NR_REASON_BACKLOG,
        Reason::ServerFull => NR_REASON_SERVER_FULL,
        Reason::Mismatch => NR_REASON_MISMATCH,
        Reason::Refused => NR_REASON_REFUSED,
        Reason::Denied => NR_REASON_DENIED,
    }
}

fn cause_code(cause: Departure) -> u32 {
    match cause {
        Departure::Unknown => NR_DEPARTURE_UNKNOWN,
        Departure::Despawned => NR_DEPARTURE_DESPAWNED,
        Departure::OutOfView => NR_DEPARTURE_OUT_OF_VIEW,
        Departure::Predicted => NR_DEPARTURE_PREDICTED,
        Departure::Refused => NR_DEPARTURE_REFUSED,
        Departure::Cleared => NR_DEPARTURE_CLEARED,
    }
}

pub(super) fn channel(channel: u32) -> Result<u8> {
    Ok(in_range("channel", channel, 0, NR_CHANNEL_COUNT - 1)? as u8)
}

pub(super) fn envelope(channel: u32, message_type: u32, delivery: u32) -> Result<Envelope> {
    let delivery = args::choice("delivery", delivery, &[Delivery::Reliable, Delivery::Unreliable, Delivery::CaughtUp])?;
    Ok(Envelope { channel: self::channel(channel)?, message_type, delivery, entity: None })
}

pub(super) fn is_incoming(direction: u32) -> Result<bool> {
    args::choice("direction", direction, &[false, true])
}

/// # Safety
/// `text` is null, or ends with a zero.
pub(super) unsafe fn goodbye(reason: Reason, code: u32, text: *const c_char) -> Result<Goodbye> {
    // SAFETY: the caller's contract.
    Goodbye::new(reason, code, unsafe { args::optional_text("text", text) }?.unwrap_or_default())
}

/// The end of every `nr_x_get_transfer`.
pub(super) fn give_transfer(transfer: Option<Transfer>, out: &OutStruct<nr_transfer>) -> Outcome {
    let Some(Transfer { message_type, length, done }) = transfer else { return Outcome::Empty };
    out.set(nr_transfer { struct_size: 0, message_type, length: length as u64, delivered_bytes: done as u64 });
    Outcome::Done
}

/// The end of every `nr_x_cancel_transfer`.
pub(super) fn late_unless(was_in_time: bool) -> Outcome {
    if was_in_time { Outcome::Done } else { Outcome::Late }
}

pub(super) fn field_or_all(field: u32) -> Option<usize> {
    (field != NR_ALL_FIELDS).then_some(field as usize)
}

/// The end of every `nr_x_next_event`. `buffer` fits a datagram, and has been given any message that fits it.
pub(super) fn give(event: Option<Event>, out: &OutStruct<nr_event>, buffer: &mut [u8]) -> Result<Outcome> {
    let Some(event) = event else { return Ok(Outcome::Empty) };
    let ((entity, entity_type), length, capacity) = (event.entity().unwrap_or_default(), event.length(), buffer.len());
    let plain = nr_event {
        tick: event.tick,
        client: event.client,
        entity,
        entity_type: entity_type as u32,
        length: length as u32,
        ..nr_event::default()
    };
    out.set(match event.kind {
        EventKind::Message(Message { message_type, channel, is_cancelled, postmark, .. }) => {
            let kind = if is_cancelled { NR_EVENT_MESSAGE_CANCELLED } else { NR_EVENT_MESSAGE };
            nr_event {
                kind,
                message_type,
                channel: channel.into(),
                entity: postmark.entity.map_or(0, |entity| entity.id),
                has_entity: postmark.entity.is_some().into(),
                ..plain
            }
        }
        EventKind::JoinRequest { request, .. } => nr_event { kind: NR_EVENT_JOIN_REQUEST, request, ..plain },
        EventKind::Connected => nr_event { kind: NR_EVENT_CONNECTED, ..plain },
        EventKind::Disconnected(goodbye) => {
            buffer.iter_mut().zip(goodbye.text.bytes().chain([0])).for_each(|(target, byte)| *target = byte);
            nr_event { kind: NR_EVENT_DISCONNECTED, reason: reason_code(goodbye.reason), code: goodbye.code, ..plain }
        }
        EventKind::Level { level } => nr_event { kind: NR_EVENT_LEVEL, code: level, ..plain },
        EventKind::Ready { level } => nr_event { kind: NR_EVENT_READY, code: level, ..plain },
        EventKind::Spawned { is_repeat, .. } => {
            nr_event { kind: NR_EVENT_SPAWNED, repeated: is_repeat.into(), ..plain }
        }
        EventKind::Despawned { cause, is_repeat, .. } => {
            nr_event { kind: NR_EVENT_DESPAWNED, departure: cause_code(cause), repeated: is_repeat.into(), ..plain }
        }
        EventKind::Judged { provisional, is_confirmed, .. } => {
            let kind = if is_confirmed { NR_EVENT_SPAWN_CONFIRMED } else { NR_EVENT_SPAWN_REFUSED };
            nr_event { kind, provisional_id: provisional, ..plain }
        }
        EventKind::Known => unreachable!("a client passes over these"),
        EventKind::Changed { change: Change::Field { index, .. }, .. } => {
            nr_event { kind: NR_EVENT_FIELD_CHANGED, field: index as u32, ..plain }
        }
        EventKind::Changed { change: Change::Owner { before }, .. } => {
            nr_event { kind: NR_EVENT_OWNER_CHANGED, previous_owner: before, ..plain }
        }
        EventKind::Changed { change: Change::Mode { before, after }, .. } => {
            nr_event { kind: NR_EVENT_MODE_CHANGED, mode: mode_code(after), previous_mode: mode_code(before), ..plain }
        }
    });
    ensure!(length <= capacity, BufferTooSmall, "the buffer has {capacity} bytes, and the next event has {length}");
    Ok(Outcome::Done)
}

"""What a server or client reports, in classes made for `match`. Each event has the server tick that it belongs to."""

from __future__ import annotations

import ctypes
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

from ._generated import c
from ._generated.enums import Departure, Mode, Reason
from ._generated.errors import BufferTooSmallError
from ._layout import Layout
from ._manifest import Types, optional_client

__all__ = [
    "Connected",
    "Despawned",
    "Disconnected",
    "Event",
    "FieldChanged",
    "JoinRequest",
    "Level",
    "Message",
    "MessageCancelled",
    "ModeChanged",
    "OwnerChanged",
    "Ready",
    "SpawnConfirmed",
    "SpawnRefused",
    "Spawned",
]


@dataclass(frozen=True, slots=True)
class Connected:
    client: int
    """On a client, its own id."""
    tick: int


@dataclass(frozen=True, slots=True)
class Disconnected:
    client: int | None
    """None on a client that the server never answered."""
    reason: Reason
    tick: int
    code: int = 0
    """The game's own number and words for why, if it gave any to `disconnect` or `refuse`."""
    text: str = ""


@dataclass(frozen=True, slots=True)
class JoinRequest:
    """On a server with `approve_clients`: a client waits for `Server.accept` or `Server.refuse`."""

    client: int
    request: int
    """Names this request, for the answer."""
    hello: bytes
    """What the client gave to `set_hello`."""
    tick: int


@dataclass(frozen=True, slots=True)
class Level:
    """On a client with `loads_levels`: every entity has gone, and the server waits for `Client.mark_ready`."""

    level: int
    tick: int


@dataclass(frozen=True, slots=True)
class Ready:
    """On a server that has begun a level: a client is ready for it."""

    client: int
    level: int
    tick: int


@dataclass(frozen=True, slots=True)
class Message:
    message_type: int
    data: bytes
    client: int | None
    """The sender, or None for the server."""
    tick: int
    channel: int = 0
    entity: int | None = None
    """The entity that it is addressed to, if it came from `Server.send_to_entity`."""
    value: Any = None
    """The game's own object, if `Manifest.add_message` has declared its class."""


@dataclass(frozen=True, slots=True)
class MessageCancelled:
    """The other end gave up a large message that had begun to arrive."""

    message_type: int
    client: int | None
    """The sender, or None for the server."""
    tick: int
    channel: int


@dataclass(frozen=True, slots=True)
class Spawned:
    """On a client: an entity is drawn from now on. It has spawned or come into view, or a step has spawned it."""

    entity: int
    entity_type: type
    owner: int | None
    tick: int
    repeated: bool = False
    """True if a wrong prediction has had this told before. Play sounds and effects only when it is False."""
    state: Any = None
    """Its first state. That needs `predict_spawns`, or `Client.watch_lifecycle` for the type."""


@dataclass(frozen=True, slots=True)
class SpawnConfirmed:
    """On a client: the server has made a spawn that the client predicted. It may have despawned already."""

    provisional_id: int
    """The id that `Client.spawn` gave."""
    entity: int
    """Its id from now on."""
    entity_type: type
    tick: int


@dataclass(frozen=True, slots=True)
class SpawnRefused:
    """On a client: the server has not made a spawn that the client predicted, and never will."""

    provisional_id: int
    """The id that `Client.spawn` gave."""
    entity_type: type
    tick: int


@dataclass(frozen=True, slots=True)
class Despawned:
    """On a client: an entity is no longer drawn."""

    entity: int
    entity_type: type
    owner: int | None
    tick: int
    departure: Departure = Departure.UNKNOWN
    """Why it went, and its last state. They need `predict_spawns`, or `Client.watch_lifecycle` for the type."""
    state: Any = None
    repeated: bool = False
    """As for `Spawned`."""


@dataclass(frozen=True, slots=True)
class FieldChanged:
    """On a client, after `Client.watch_field`."""

    entity: int
    entity_type: type
    field: str
    before: Any
    """The entity's whole state, as is `after`."""
    after: Any
    tick: int


@dataclass(frozen=True, slots=True)
class OwnerChanged:
    """On a client, after `Client.watch_lifecycle`."""

    entity: int
    entity_type: type
    before: int | None
    after: int | None
    tick: int


@dataclass(frozen=True, slots=True)
class ModeChanged:
    """On a client, after `Client.watch_lifecycle`."""

    entity: int
    entity_type: type
    before: Mode
    after: Mode
    tick: int


_EntityEvent = Spawned | SpawnConfirmed | SpawnRefused | Despawned | FieldChanged | OwnerChanged | ModeChanged
Event = Connected | Disconnected | JoinRequest | Level | Ready | Message | MessageCancelled | _EntityEvent

_Take = Callable[[object, int, object, int], int]


def _take_whole(take: _Take, raw: c.nr_event, buffer: ctypes.Array[ctypes.c_char]) -> bytes | None:
    """Fills `raw` with the next event, and gives its bytes. A large message gets a buffer that lasts for this call."""
    while True:
        try:
            status = take(raw, ctypes.sizeof(raw), buffer, len(buffer))
        except BufferTooSmallError:
            if raw.length <= len(buffer):
                raise
            buffer = ctypes.create_string_buffer(raw.length)
        else:
            return ctypes.string_at(buffer, raw.length) if status == c.NR_OK else None


def _spawned(raw: c.nr_event, layout: Layout[Any], first: bytes) -> Spawned:
    owner, state = optional_client(raw.client), layout.unpack(first) if first else None
    return Spawned(raw.entity, layout.cls, owner, raw.tick, bool(raw.repeated), state)


def _despawned(raw: c.nr_event, layout: Layout[Any], last: bytes) -> Despawned:
    owner, state = optional_client(raw.client), layout.unpack(last) if last else None
    return Despawned(raw.entity, layout.cls, owner, raw.tick, Departure(raw.departure), state, bool(raw.repeated))


def _field_changed(raw: c.nr_event, layout: Layout[Any], states: bytes) -> FieldChanged:
    before, after = layout.unpack(states), layout.unpack(states, layout.size)
    return FieldChanged(raw.entity, layout.cls, layout.field_names[raw.field], before, after, raw.tick)


def events(declared: Types, mtu: int, take: _Take) -> Iterator[Event]:
    """A kind of event that only a newer library knows is passed over."""
    types, raw, buffer = declared.classes, c.nr_event(), ctypes.create_string_buffer(mtu)
    while (data := _take_whole(take, raw, buffer)) is not None:
        client = optional_client(raw.client)
        match raw.kind:
            case c.NR_EVENT_MESSAGE:
                entity = raw.entity if raw.has_entity else None
                value = declared.unpack_message(raw.message_type, data)
                yield Message(raw.message_type, data, client, raw.tick, raw.channel, entity, value)
            case c.NR_EVENT_MESSAGE_CANCELLED:
                yield MessageCancelled(raw.message_type, client, raw.tick, raw.channel)
            case c.NR_EVENT_JOIN_REQUEST:
                yield JoinRequest(raw.client, raw.request, data, raw.tick)
            case c.NR_EVENT_LEVEL:
                yield Level(raw.code, raw.tick)
            case c.NR_EVENT_READY:
                yield Ready(raw.client, raw.code, raw.tick)
            case c.NR_EVENT_CONNECTED:
                yield Connected(raw.client, raw.tick)
            case c.NR_EVENT_DISCONNECTED:
                yield Disconnected(client, Reason(raw.reason), raw.tick, raw.code, data.decode())
            case c.NR_EVENT_SPAWNED:
                yield _spawned(raw, declared.layouts[raw.entity_type], data)
            case c.NR_EVENT_SPAWN_CONFIRMED:
                yield SpawnConfirmed(raw.provisional_id, raw.entity, types[raw.entity_type], raw.tick)
            case c.NR_EVENT_SPAWN_REFUSED:
                yield SpawnRefused(raw.provisional_id, types[raw.entity_type], raw.tick)
            case c.NR_EVENT_DESPAWNED:
                yield _despawned(raw, declared.layouts[raw.entity_type], data)
            case c.NR_EVENT_FIELD_CHANGED:
                yield _field_changed(raw, declared.layouts[raw.entity_type], data)
            case c.NR_EVENT_OWNER_CHANGED:
                yield OwnerChanged(
                    raw.entity, types[raw.entity_type], optional_client(raw.previous_owner), client, raw.tick
                )
            case c.NR_EVENT_MODE_CHANGED:
                yield ModeChanged(raw.entity, types[raw.entity_type], Mode(raw.previous_mode), Mode(raw.mode), raw.tick)

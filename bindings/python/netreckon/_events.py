"""What a server or client reports, in classes made for `match`. Each event has the server tick that it belongs to."""

from __future__ import annotations

import ctypes
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from ._generated import c
from ._generated.enums import Reason
from ._manifest import optional_client

__all__ = ["Connected", "Despawned", "Disconnected", "Event", "Message", "Spawned"]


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


@dataclass(frozen=True, slots=True)
class Message:
    message_type: int
    data: bytes
    client: int | None
    """The sender, or None for the server."""
    tick: int


@dataclass(frozen=True, slots=True)
class Spawned:
    """On a client: an entity is drawn from now on, because it has spawned or come into view."""

    entity: int
    entity_type: type
    owner: int | None
    tick: int


@dataclass(frozen=True, slots=True)
class Despawned:
    """On a client: an entity is no longer drawn."""

    entity: int
    entity_type: type
    owner: int | None
    tick: int


Event = Connected | Disconnected | Message | Spawned | Despawned


def events(types: Sequence[type], mtu: int, take: Callable[[object, int, object, int], int]) -> Iterator[Event]:
    """A kind of event that only a newer library knows is passed over."""
    raw, buffer = c.nr_event(), ctypes.create_string_buffer(mtu)
    while take(raw, ctypes.sizeof(raw), buffer, mtu) == c.NR_OK:
        client = optional_client(raw.client)
        match raw.kind:
            case c.NR_EVENT_MESSAGE:
                yield Message(raw.message_type, ctypes.string_at(buffer, raw.length), client, raw.tick)
            case c.NR_EVENT_CONNECTED:
                yield Connected(raw.client, raw.tick)
            case c.NR_EVENT_DISCONNECTED:
                yield Disconnected(client, Reason(raw.reason), raw.tick)
            case c.NR_EVENT_SPAWNED:
                yield Spawned(raw.entity, types[raw.entity_type], client, raw.tick)
            case c.NR_EVENT_DESPAWNED:
                yield Despawned(raw.entity, types[raw.entity_type], client, raw.tick)

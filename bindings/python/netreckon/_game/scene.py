"""The client's objects: one for each entity, drawn into in place."""

from __future__ import annotations

import array
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from .._client import Client
from .._events import Spawned
from .._generated import c
from .._generated.errors import BufferTooSmallError
from .declarations import EntityType

_FIRST_CAPACITY = 16


@dataclass(slots=True, eq=False)
class Replica:
    id: int
    object: Any
    owner: int | None


class Room:
    """Buffers for the ids and states of one type, which grow to fit and are then kept."""

    def __init__(self, kind: EntityType) -> None:
        self._layout = kind.layout
        self._allocate(_FIRST_CAPACITY)

    def _allocate(self, capacity: int) -> None:
        self._ids, self.states = array.array("I", [0]) * capacity, bytearray(capacity * self._layout.size)

    def fill(self, call: Callable[..., int]) -> array.array[int]:
        """Calls `sample_into` or `predicted_into`, and gives the ids."""
        try:
            return self._ids[: call(self._layout.cls, self._ids, self.states)]
        except BufferTooSmallError as error:
            self._allocate(2 * (error.needed or len(self._ids)))
            return self.fill(call)


class Layer:
    """The objects of one type."""

    def __init__(self, kind: EntityType) -> None:
        self.kind, self.room = kind, Room(kind)
        self.replicas: dict[int, Replica] = {}
        self.make: Callable[[Any], Any] = lambda state: state
        # The ids that were last drawn, and their objects in that order.
        self._drawn: tuple[array.array[int], list[Any]] | None = None

    def add(self, replica: Replica) -> None:
        self.replicas[replica.id], self._drawn = replica, None

    def remove(self, id: int) -> Replica | None:
        self._drawn = None
        return self.replicas.pop(id, None)

    def first_state(self, client: Client[Any], spawned: Spawned) -> Any:
        """The bytes of a new entity, as it is drawn. One that has gone already has only the event's state."""
        layout = self.kind.layout
        state = layout.buffer.from_buffer_copy(
            bytes(layout.size) if spawned.state is None else layout.pack(spawned.state)
        )
        c.nr_client_sample(client._handle, self.kind.number, spawned.entity, state, layout.size)
        return state

    def own_object(self, plain: Any, state: Any) -> Any:
        """The factory's object, with the first state drawn into it."""
        made = self.make(plain)
        self.kind.layout.unpack_into((made,), state)
        return made

    def draw(self, client: Client[Any]) -> None:
        ids, layout = self.room.fill(client.sample_into), self.kind.layout
        if self._drawn is None or self._drawn[0] != ids:
            # An entity whose spawn the game took from `core` has no object, and is drawn into a spare one.
            spare = layout.unpack(bytes(layout.size))
            self._drawn = ids, [self.replicas[id].object if id in self.replicas else spare for id in ids]
        layout.unpack_into(self._drawn[1], self.room.states)

"""The server's objects: their ids and owners, and the batches that sync them."""

from __future__ import annotations

import array
import contextlib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from .._generated import c
from .._generated.errors import AlreadyExistsError, InvalidArgumentError, NotFoundError
from .._manifest import client_number
from .._server import Server
from .declarations import EntityType, declared
from .peer import Peer


class Group:
    """The objects of one type."""

    def __init__(self, kind: EntityType) -> None:
        self.kind = kind
        self.entries: dict[int, Entry] = {}
        self._batch: tuple[array.array[int], list[Any]] | None = None

    def note_change(self) -> None:
        self._batch = None

    def sync(self, server: Server[Any]) -> None:
        if self._batch is None:
            ours = [entry for entry in self.entries.values() if not entry.is_claimed]
            self._batch = array.array("I", [entry.id for entry in ours]), [entry.object for entry in ours]
        (ids, objects), layout = self._batch, self.kind.layout
        if objects and self.kind.step is None:
            server.set_state_batch(layout.cls, ids, layout.pack_all(objects))
        elif objects:
            self.commit(server, ids, objects)

    def commit(self, server: Server[Any], ids: Iterable[int], objects: list[Any]) -> None:
        """Clients predict these, so the next step starts from the rounded state, as theirs does."""
        layout = self.kind.layout
        states = bytearray(layout.pack_all(objects))
        server.commit_state_batch(layout.cls, ids, states)
        layout.unpack_into(objects, states)

    def read_claims(self, server: Server[Any]) -> None:
        layout = self.kind.layout
        state = layout.buffer()
        for entry in self.entries.values():
            if entry.is_claimed:
                c.nr_server_get_state(server._handle, entry.id, state, layout.size)
                layout.unpack_into((entry.object,), state)


@dataclass(slots=True, eq=False)
class Entry:
    id: int
    object: Any
    group: Group
    owner: Peer[Any] | None = None

    @property
    def is_claimed(self) -> bool:
        """Whether its owner says where it is."""
        return self.owner is not None and self.group.kind.is_owner_authoritative


class World:
    def __init__(self, server: Server[Any], types: Mapping[type, EntityType]) -> None:
        self._server, self._last_id = server, 0
        self.groups = {cls: Group(kind) for cls, kind in types.items()}
        self.by_id: dict[int, Entry] = {}
        # A dataclass compares by value, and so cannot be a key itself.
        self._by_identity: dict[int, Entry] = {}

    def __contains__(self, entity: object) -> bool:
        return id(entity) in self._by_identity

    def group(self, cls: type) -> Group:
        return declared(self.groups, cls, "add_type")

    def entry(self, entity: object) -> Entry:
        if entity not in self:
            raise NotFoundError(f"this {type(entity).__name__} has not been added, or has been removed")
        return self._by_identity[id(entity)]

    def add(self, entity: object, owner: Peer[Any] | None) -> None:
        if entity in self:
            raise AlreadyExistsError(f"this {type(entity).__name__} has been added already")
        entry = Entry(self._free_id(), entity, self.group(type(entity)))
        kind, client = entry.group.kind, client_number("owner", _number(owner))
        c.nr_server_spawn(
            self._server._handle, kind.number, entry.id, client, kind.layout.pack(entity), kind.layout.size
        )
        self.by_id[entry.id] = self._by_identity[id(entity)] = entry.group.entries[entry.id] = entry
        self._hand_over(entry, owner)

    def _free_id(self) -> int:
        while True:
            self._last_id = self._last_id % (c.NR_FIRST_PROVISIONAL_ID - 1) + 1
            if self._last_id not in self.by_id:
                return self._last_id

    def remove(self, entry: Entry) -> None:
        # Clients are told the state that it ended in, unless that cannot be sent.
        if not entry.is_claimed:
            with contextlib.suppress(InvalidArgumentError):
                self._set_state(entry)
        self._server.despawn(entry.id)
        self.forget(entry)

    def forget(self, entry: Entry) -> None:
        self._hand_over(entry, None)
        del self.by_id[entry.id], self._by_identity[id(entry.object)], entry.group.entries[entry.id]

    def set_owner(self, entry: Entry, owner: Peer[Any] | None) -> None:
        if owner is entry.owner:
            return
        client = _number(owner)
        # A client that gains authority starts from the state as it is now, since no sync will follow.
        if entry.group.kind.is_owner_authoritative and not entry.is_claimed:
            self._set_state(entry)
        self._server.set_owner(entry.id, client)
        self._hand_over(entry, owner)

    def _set_state(self, entry: Entry) -> None:
        layout = entry.group.kind.layout
        c.nr_server_set_state(self._server._handle, entry.id, layout.pack(entry.object), layout.size)

    def _hand_over(self, entry: Entry, owner: Peer[Any] | None) -> None:
        if entry.owner is not None:
            del entry.owner._owned[entry.id]
        if owner is not None:
            owner._owned[entry.id] = entry.object
        entry.owner = owner
        entry.group.note_change()

    def read_claims(self) -> None:
        for group in self.groups.values():
            if group.kind.is_owner_authoritative:
                group.read_claims(self._server)

    def stepped_for(self, owner: Peer[Any]) -> list[Entry]:
        entries = (self.by_id[id] for id in owner._owned)
        return [entry for entry in entries if entry.group.kind.step and not entry.is_claimed]

    def commit(self, entries: list[Entry]) -> None:
        for entry in entries:
            entry.group.commit(self._server, [entry.id], [entry.object])

    def teleport(self, entry: Entry) -> None:
        layout = entry.group.kind.layout
        c.nr_server_teleport(self._server._handle, entry.id, layout.pack(entry.object), layout.size)


def _number(owner: Peer[Any] | None) -> int | None:
    if owner is not None and not isinstance(owner, Peer):
        raise TypeError(f"owner must be a Peer or None, not {owner!r}")
    return None if owner is None else owner.id

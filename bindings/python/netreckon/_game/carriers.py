"""The game's own transport, made to serve where a Transport does."""

from __future__ import annotations

import contextlib
import itertools
import time
from collections.abc import Hashable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any, Protocol

from .._client import Client
from .._generated import c
from .._generated.errors import (
    BadPacketError,
    DisconnectedError,
    LimitError,
    NotFoundError,
    SchemaMismatchError,
    VersionMismatchError,
)
from .._server import Server

_MISMATCHES = (VersionMismatchError, SchemaMismatchError)
_CAUSED_BY_PEERS = (BadPacketError, DisconnectedError, LimitError, *_MISMATCHES)
# A carrier cannot wake a sleeper, so it is asked at least this often.
_POLL_S = 1 / 60
# A peer that is joining repeats its hello ten times a second.
_FORGET_S = 5.0
_SPARE_ROUTES = 1024
# A flood must leave time for the ticks.
_MOST_DATAGRAMS_IN_AN_UPDATE = 16384


class Carrier(Protocol):
    """The game's own way of moving datagrams, such as Steam's or a WebSocket. It may lose and reorder them.

    A `peer` is any hashable value that it knows the other end by. A client sends to peer 0.
    """

    def send(self, peer: Any, datagram: bytes, /) -> object:
        """Sends or drops a datagram, without blocking."""

    def receive(self) -> Iterable[tuple[Hashable, bytes]]:
        """The datagrams that are waiting, each with its sender, without blocking."""


class _Polled:
    _carrier: Carrier
    # What the last update left unread. The carrier may have given it up already, as in a list.
    _unread: Iterator[tuple[Hashable, bytes]] | None = None

    def _datagrams(self) -> Iterator[tuple[Hashable, bytes]]:
        waiting, self._unread = self._unread or iter(self._carrier.receive()), None
        for count, received in enumerate(waiting, 1):
            yield received
            if count == _MOST_DATAGRAMS_IN_AN_UPDATE:
                self._unread = waiting
                return

    def next_time(self, now: float) -> float:
        raise NotImplementedError

    def wait(self, now: float, max_wait_s: float) -> None:
        time.sleep(min(max_wait_s, self.next_time(now) - now))


@dataclass
class _Route:
    client: int
    heard_at: float


class ServerOverCarrier(_Polled):
    def __init__(self, server: Server[Any], carrier: Carrier, max_clients: int) -> None:
        self._server, self._carrier, self._most_routes = server, carrier, max_clients + _SPARE_ROUTES
        self._routes: dict[Hashable, _Route] = {}
        self._numbers = (count % (c.NR_ALL_CLIENTS - 1) + 1 for count in itertools.count())
        self._now = 0.0

    def key_of(self, client: int) -> Hashable | None:
        return next((key for key, route in self._routes.items() if route.client == client), None)

    def receive(self, now: float) -> None:
        for key, datagram in self._datagrams():
            if key not in self._routes and len(self._routes) < self._most_routes:
                self._routes[key] = _Route(next(self._numbers), now)
            if route := self._routes.get(key):
                route.heard_at = now
                with contextlib.suppress(*_CAUSED_BY_PEERS):
                    self._server.receive(now, route.client, datagram)

    def send(self, now: float) -> None:
        self._now, connected = now, set(self._server.clients())
        for key, route in list(self._routes.items()):
            for datagram in self._server.packets(now, route.client):
                self._carrier.send(key, datagram)
            if route.client not in connected and now - route.heard_at > _FORGET_S:
                del self._routes[key]

    def next_time(self, now: float) -> float:
        packets = (self._server.next_packet_time(now, route.client) for route in self._routes.values())
        return min(due for due in (now + _POLL_S, self._server.next_tick_time(now), *packets) if due is not None)

    def close(self) -> None:
        for route in self._routes.values():
            with contextlib.suppress(NotFoundError):
                self._server.disconnect(route.client)
        self.send(self._now)


class ClientOverCarrier(_Polled):
    def __init__(self, client: Client[Any], carrier: Carrier) -> None:
        self._client, self._carrier, self._now = client, carrier, 0.0
        self.mismatch = ""
        """How the server differs, if it does."""

    def receive(self, now: float) -> None:
        for _, datagram in self._datagrams():
            try:
                self._client.receive(now, datagram)
            except _CAUSED_BY_PEERS as error:
                if isinstance(error, _MISMATCHES):
                    self.mismatch = str(error)

    def send(self, now: float) -> None:
        self._now = now
        for datagram in self._client.packets(now):
            self._carrier.send(0, datagram)

    def next_time(self, now: float) -> float:
        due = self._client.next_packet_time(now)
        return now + _POLL_S if due is None else min(due, now + _POLL_S)

    def close(self) -> None:
        self._client.disconnect()
        self.send(self._now)

"""The UDP transport, and the keys and tokens that a backend makes for it."""

from __future__ import annotations

import ctypes
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from ._arguments import text
from ._buffers import as_bytes
from ._client import Client
from ._generated import c
from ._generated.records import PeerInfo, TransportStats
from ._generated.settings import TokenConfig, TransportConfig
from ._link import Link
from ._object import Object, configured, created, fetch, number, poll
from ._server import Server

if TYPE_CHECKING:
    from typing_extensions import Unpack

    from ._buffers import Buffer

__all__ = ["Transport", "make_key", "make_token"]


def make_key() -> bytes:
    """A random key for a backend and its servers to share. No client may have it."""
    key = ctypes.create_string_buffer(c.NR_KEY_BYTES)
    c.nr_token_make_key(key, len(key))
    return key.raw


def make_token(
    key: Buffer, addresses: str, user_id: int, user_data: Buffer = b"", **settings: Unpack[TokenConfig]
) -> bytes:
    """Lets one user connect once, to a server with addresses such as "203.0.113.7:7777, [2001:db8::7]:7777".

    Give it to the client over HTTPS. The server can read `user_data`, of up to 256 bytes, and the client cannot.
    """
    config = configured(c.nr_token_config, c.nr_token_config_init, settings)
    key, data, token = as_bytes(key), as_bytes(user_data), ctypes.create_string_buffer(c.NR_TOKEN_BYTES)
    c.nr_token_make(key, len(key), text("addresses", addresses), user_id, data, len(data), config, token, len(token))
    return token.raw


class Transport(Object[c.nr_transport]):
    """Carries a server's or a client's datagrams over UDP, encrypted. Its static methods make one.

    A frame begins with `receive` and ends with `send`. Closing it says goodbye to the other ends.
    """

    def __init__(
        self, create: Callable[..., int], end: Server[Any] | Client[Any], settings: TransportConfig, *arguments: object
    ) -> None:
        """Not public. `listen` or `connect` makes one."""
        config = configured(c.nr_transport_config, c.nr_transport_config_init, settings)
        super().__init__(created(c.nr_transport, create, end._handle, *arguments, config), c.nr_transport_destroy)
        # The library holds only their handles.
        self._end = end
        self._links: tuple[Link | None, Link | None] = (None, None)

    @staticmethod
    def listen(
        server: Server[Any], address: str | None, port: int, passphrase: str, **settings: Unpack[TransportConfig]
    ) -> Transport:
        """For clients that know a passphrase. An `address` of None is all of this machine's, and port 0 a free one."""
        place = text("address", address), port
        return Transport(c.nr_transport_listen, server, settings, *place, text("passphrase", passphrase))

    @staticmethod
    def listen_for_tokens(
        server: Server[Any],
        address: str | None,
        port: int,
        key: Buffer,
        public_addresses: str | None = None,
        **settings: Unpack[TransportConfig],
    ) -> Transport:
        """For clients whose token names one of `public_addresses`, which is by default the server's own `address`."""
        key, public = as_bytes(key), text("public_addresses", public_addresses)
        place = text("address", address), port
        return Transport(c.nr_transport_listen_for_tokens, server, settings, *place, key, len(key), public)

    @staticmethod
    def listen_open(
        server: Server[Any], address: str | None, port: int, **settings: Unpack[TransportConfig]
    ) -> Transport:
        """For anyone at all. Anyone on the path can then read and forge the datagrams."""
        return Transport(c.nr_transport_listen_open, server, settings, text("address", address), port)

    @staticmethod
    def connect(
        client: Client[Any], address: str, port: int, passphrase: str, **settings: Unpack[TransportConfig]
    ) -> Transport:
        """Begins to connect. The outcome is the client's `Connected`, or its `Disconnected` with the cause in words."""
        place = text("address", address), port
        return Transport(c.nr_transport_connect, client, settings, *place, text("passphrase", passphrase))

    @staticmethod
    def connect_with_token(client: Client[Any], token: Buffer, **settings: Unpack[TransportConfig]) -> Transport:
        token = as_bytes(token)
        return Transport(c.nr_transport_connect_with_token, client, settings, token, len(token))

    @staticmethod
    def connect_open(client: Client[Any], address: str, port: int, **settings: Unpack[TransportConfig]) -> Transport:
        return Transport(c.nr_transport_connect_open, client, settings, text("address", address), port)

    def receive(self, now: float) -> None:
        """Passes the datagrams that have arrived to the server or client. Nothing that a peer sends raises."""
        c.nr_transport_receive(self._handle, now)

    def send(self, now: float) -> None:
        """Sends the datagrams that are due."""
        c.nr_transport_send(self._handle, now)

    def wait(self, now: float, max_wait_s: float = 0.1) -> None:
        """Sleeps until a datagram arrives, until `next_time`, or for `max_wait_s`. Other threads run meanwhile."""
        c.nr_transport_wait(self._handle, now, max_wait_s)

    def next_time(self, now: float) -> float:
        """When the next tick or the next datagram is due. It is from `now` to 0.1 s later."""
        due = number(c.nr_transport_next_time, self._handle, now)
        assert due is not None
        return due

    def set_links(self, outgoing: Link | None, incoming: Link | None) -> None:
        """Puts a simulated network in the way of each direction, or with None takes it away."""
        handles = (c.nr_link() if link is None else link._handle for link in (outgoing, incoming))
        c.nr_transport_set_links(self._handle, *handles)
        self._links = outgoing, incoming

    def stats(self) -> TransportStats:
        return fetch(TransportStats, c.nr_transport_get_stats, self._handle)

    def peer(self, client: int) -> PeerInfo | None:
        """On a server: who a client is, or None if it is not one of this transport's, or left long ago."""
        return poll(PeerInfo, lambda info, size: c.nr_transport_get_peer(self._handle, client, info, size, None, 0))

    def user_data(self, client: int) -> bytes | None:
        """On a server: the 256 bytes of the game's own in a client's token, or None as for `peer`."""
        info, data = c.nr_peer_info(), ctypes.create_string_buffer(c.NR_USER_DATA_BYTES)
        status = c.nr_transport_get_peer(self._handle, client, info, ctypes.sizeof(info), data, len(data))
        return data.raw if status == c.NR_OK else None

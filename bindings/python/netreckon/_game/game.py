"""The declarations that both ends share, and the calls that start each."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Generic

from .._client import Client
from .._generated import c
from .._generated.enums import Delivery, Mode
from .._generated.errors import AlreadyExistsError, InvalidArgumentError
from .._generated.settings import ClientConfig, ManifestConfig, ServerConfig, TypeConfig
from .._layout import Input, State, layout_of
from .._manifest import Manifest
from .._object import configured
from .._server import Server
from .._shapes import Shape
from .._transport import Transport
from .._viewer import Playable, Viewer
from .access import Open, Tokens, connect, listen
from .carriers import Carrier, ClientOverCarrier, ServerOverCarrier
from .client import GameClient
from .declarations import Clips, EntityType, MessageType
from .host import GameHost
from .server import GameServer
from .viewer import GameViewer

if TYPE_CHECKING:
    from typing_extensions import Unpack


def _check_channel(channel: int) -> None:
    if channel not in range(c.NR_CHANNEL_COUNT):
        raise InvalidArgumentError(f"channel is {channel!r}; it must be from 0 to {c.NR_CHANNEL_COUNT - 1}")


class Game(Generic[Input]):
    """A game's input, entity types and messages. Every end declares the same ones, in the same order.

    `game_id` is any number that tells this game from others on the network.
    """

    def __init__(
        self, input_type: type[Input] | None = None, *, game_id: int = 0, **settings: Unpack[ManifestConfig]
    ) -> None:
        self.manifest = Manifest(input_type, **settings)
        self._game_id = game_id
        self._types: dict[type, EntityType] = {}
        self._messages: dict[type, MessageType] = {}
        self._clips: Clips | None = None

    def add_type(
        self,
        entity_type: type[State],
        step: Callable[[State, Input], object] | None = None,
        shapes: Iterable[Shape] = (),
        **settings: Unpack[TypeConfig],
    ) -> None:
        """Declares a class whose objects are sent to clients.

        `step(state, input)` changes one in place by a tick. The server runs it with the owner's input, and so does the
        owner, which predicts it. Without a step, the owner draws it as everyone else does.
        """
        if step is None:
            settings.setdefault("owner_mode", Mode.INTERPOLATED)
        elif not callable(step):
            raise TypeError(f"step must be a function of a state and an input, not {step!r}")
        self.manifest.add_type(entity_type, shapes, **settings)
        number, is_authoritative = len(self.manifest.types) - 1, settings.get("owner_mode") == Mode.AUTHORITATIVE
        self._types[entity_type] = EntityType(number, layout_of(entity_type), step, is_authoritative)

    def add_message(self, message_type: type, delivery: Delivery = Delivery.RELIABLE, *, channel: int = 0) -> None:
        """Declares a class whose objects either end may send. Messages are numbered from 0, in this order."""
        if message_type in self._messages:
            raise AlreadyExistsError(f"{message_type.__name__} is already a message")
        _check_channel(channel)
        kind = MessageType(len(self._messages), layout_of(message_type), Delivery(delivery), channel)
        self.manifest.add_message(kind.number, message_type)
        self._messages[message_type] = kind

    def add_clips(self, kept_s: float = 10, *, max_bytes: int = 4 << 20, channel: int = c.NR_CHANNEL_COUNT - 1) -> None:
        """Has a server keep the last `kept_s` for `Peer.send_clip`, and a client take messages of up to `max_bytes`.

        Other messages on the `channel` wait behind a clip.
        """
        if not 0 < kept_s <= 120:
            raise InvalidArgumentError(f"kept_s is {kept_s!r}; it must be above 0, and at most 120")
        if not 0 < max_bytes <= 64 << 20:
            raise InvalidArgumentError(f"max_bytes is {max_bytes!r}; it must be above 0, and at most 64 MiB")
        _check_channel(channel)
        self._clips = Clips(kept_s, max_bytes, channel)

    def serve(
        self, port: int, access: str | Open | Tokens, *, address: str | None = None, **settings: Unpack[ServerConfig]
    ) -> GameServer[Input]:
        """Starts a server. `access` is a passphrase, `Tokens` or `OPEN`. By default it listens at every address."""
        core = Server(self.manifest, **settings)
        return GameServer(
            core, listen(core, address, port, access, self._game_id), self._types, self._messages, self._clips
        )

    def serve_over(self, carrier: Carrier, **settings: Unpack[ServerConfig]) -> GameServer[Input]:
        """As `serve`, over the game's own transport, which does any encryption and stays the game's to close."""
        core = Server(self.manifest, **settings)
        max_clients = configured(c.nr_server_config, c.nr_server_config_init, settings).max_clients
        return GameServer(core, ServerOverCarrier(core, carrier, max_clients), self._types, self._messages, self._clips)

    def host(
        self,
        port: int,
        access: str | Open | Tokens,
        *,
        address: str | None = None,
        hello: bytes | None = None,
        client_settings: ClientConfig | None = None,
        **settings: Unpack[ServerConfig],
    ) -> GameHost[Input]:
        """As `serve`, with a player of its own."""
        core = self._client(hello, client_settings or {})
        return GameHost(core, self.serve(port, access, address=address, **settings), self._types, self._messages)

    def host_over(
        self,
        carrier: Carrier,
        *,
        hello: bytes | None = None,
        client_settings: ClientConfig | None = None,
        **settings: Unpack[ServerConfig],
    ) -> GameHost[Input]:
        core = self._client(hello, client_settings or {})
        return GameHost(core, self.serve_over(carrier, **settings), self._types, self._messages)

    def join(
        self,
        address: str,
        port: int,
        access: str | Open,
        *,
        hello: bytes | None = None,
        **settings: Unpack[ClientConfig],
    ) -> GameClient[Input]:
        """Begins to join a server, with its passphrase or `OPEN`. `hello` is for a server with `approve_clients`."""
        core = self._client(hello, settings)
        return GameClient(core, connect(core, address, port, access, self._game_id), self._types, self._messages)

    def join_with_token(
        self, token: bytes, *, hello: bytes | None = None, **settings: Unpack[ClientConfig]
    ) -> GameClient[Input]:
        """As `join`, with a token from the game's backend, which says where the server is."""
        core = self._client(hello, settings)
        return GameClient(core, Transport.connect_with_token(core, token), self._types, self._messages)

    def join_over(
        self, carrier: Carrier, *, hello: bytes | None = None, **settings: Unpack[ClientConfig]
    ) -> GameClient[Input]:
        core = self._client(hello, settings)
        return GameClient(core, ClientOverCarrier(core, carrier), self._types, self._messages)

    def play(self, recording: Playable, **settings: Unpack[ClientConfig]) -> GameViewer[Input]:
        """Plays a `Recording`, a file or a clip's bytes, with a client's objects and handlers."""
        return GameViewer(Viewer(self.manifest, recording, **settings), self._types, self._messages)

    def _client(self, hello: bytes | None, settings: ClientConfig) -> Client[Input]:
        if self._clips:
            room = max(settings.get("max_message_bytes", 0), self._clips.max_bytes)
            settings = {**settings, "max_message_bytes": room}
        client = Client(self.manifest, **settings)
        # Even an empty hello is set, so that a refusal is told as one.
        client.set_hello(b"" if hello is None else hello)
        return client

"""A client, as the server's game sees it."""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Hashable
from typing import TYPE_CHECKING, Any, Generic, TypeVar

from .._generated.errors import InvalidStateError, LimitError, NotFoundError
from .._generated.records import PeerInfo
from .._generated.settings import ClipConfig
from .._layout import Input
from .._server import Server
from .declarations import CLIP_MESSAGE_TYPE, UNDECLARED_CLIPS, Clips, MessageType

if TYPE_CHECKING:
    from typing_extensions import Unpack

_Object = TypeVar("_Object")
_GOODBYE_BYTES = 200


class Peer(Generic[Input]):
    """One connection. It is hashable, so a game can keep its own data in a dict of them."""

    def __init__(
        self, server: Server[Input], id: int, input: Input, find: Callable[[type], MessageType], clips: Clips | None
    ) -> None:
        """Not public. A GameServer makes one."""
        self._server, self._message_type, self._clips = server, find, clips
        self._owned: dict[int, Any] = {}
        self._overrun: str | None = None
        self.id = id
        """What the core calls it."""
        self.input = input
        """Its latest input."""
        self.is_connected = True
        self.info: PeerInfo | None = None
        """Its address and its token's user. None for a host's own player, and over a carrier."""
        self.user_data = b""
        """The game's own bytes in its token."""
        self.key: Hashable | None = None
        """What a carrier calls it."""

    def __repr__(self) -> str:
        return f"Peer({self.id})"

    def owned(self, entity_type: type[_Object]) -> list[_Object]:
        """Its objects of one type, the oldest first."""
        return [owned for owned in self._owned.values() if isinstance(owned, entity_type)]

    def send(self, message: object) -> None:
        """Does nothing once the peer has gone. One that has fallen too far behind to take it is disconnected."""
        kind = self._message_type(type(message))
        if not self.is_connected:
            return
        try:
            self._server.send_message(self.id, kind.number, message, kind.delivery, channel=kind.channel)  # type: ignore[arg-type]
        except NotFoundError:
            self.is_connected = False
        except LimitError as error:
            # The core keeps it until the next events, since the handler that is running may still ask about it.
            self._overrun = str(error).encode()[:_GOODBYE_BYTES].decode(errors="ignore")
            self.is_connected = False

    def send_clip(self, player: Peer[Input], **settings: Unpack[ClipConfig]) -> bool:
        """Sends its `on_clip` the last seconds as `player` drew them. It needs `Game.add_clips`.

        The match goes on without a clip, so this gives False if the peer has gone or has no room for it, or if nothing
        of that player's view has been kept.
        """
        if not self._clips:
            raise InvalidStateError(UNDECLARED_CLIPS)
        if not self.is_connected:
            return False
        try:
            self._server.send_clip(self.id, player.id, CLIP_MESSAGE_TYPE, channel=self._clips.channel, **settings)
        except (LimitError, NotFoundError):
            return False
        return True

    def disconnect(self, *, code: int = 0, text: str = "") -> None:
        """Sends it away, with the game's own `code` and up to 200 bytes of `text`. `on_leave` follows."""
        if self.is_connected:
            self._send_away(code, text)

    def _disconnect_if_overrun(self) -> None:
        cause, self._overrun = self._overrun, None
        if cause is not None:
            self._send_away(0, cause)

    def _send_away(self, code: int, text: str) -> None:
        with contextlib.suppress(NotFoundError):
            self._server.disconnect(self.id, code=code, text=text)
        self.is_connected = False

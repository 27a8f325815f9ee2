"""A player and the server in one process."""

from __future__ import annotations

from collections.abc import Mapping

from .._client import Client
from .._layout import Input
from .client import GameClient
from .declarations import EntityType, MessageType
from .server import GameServer

# The transport and carriers number their clients from 1.
_HOST_ID = 0


class GameHost(GameClient[Input]):
    """A GameClient whose `update` also runs `server`. `Game.host` makes one.

    Its transport is the server's, and closing either closes both.
    """

    def __init__(
        self,
        core: Client[Input],
        server: GameServer[Input],
        types: Mapping[type, EntityType],
        messages: Mapping[type, MessageType],
    ) -> None:
        """Not public. `Game.host` makes one."""
        super().__init__(core, server._network, types, messages)
        self.server, server._host = server, self

    @property
    def closed(self) -> bool:
        return super().closed or self.server.closed

    def _exchange(self, input: Input, now: float) -> None:
        with self.server._updating(now):
            self._network.receive(now)
            try:
                self._predict(input, now)
            finally:
                self._serve(now)

    def _serve(self, now: float) -> None:
        self.core.exchange(now, self.server.core, _HOST_ID)
        try:
            self.server._run_ticks(now)
        finally:
            self.core.exchange(now, self.server.core, _HOST_ID)
            self._network.send(now)

    def _release(self) -> None:
        self.is_connected = False
        with self.core:
            self.server.close()

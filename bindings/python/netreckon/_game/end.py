"""What a GameServer and a GameClient share: the network, sleeping, closing, and finding a message's type."""

from __future__ import annotations

import asyncio
import contextlib
import os
import time
from collections.abc import Callable, Iterator, Mapping
from typing import IO, TYPE_CHECKING, Any, Protocol, TypeVar

from .._events import Event, Message
from .._generated.errors import InvalidHandleError, InvalidStateError
from .._generated.settings import LinkConfig, RecorderConfig
from .._link import Link
from .._recorder import WRITE_FAILURES, FileRecorder, Recordable
from .._transport import Transport
from .declarations import MessageType, declared
from .handlers import Handlers

if TYPE_CHECKING:
    from typing_extensions import Self, Unpack

_OnEvent = TypeVar("_OnEvent", bound=Callable[[Event], object])
_OnFailure = TypeVar("_OnFailure", bound=Callable[[Exception], object])


class Network(Protocol):
    def receive(self, now: float) -> None: ...
    def send(self, now: float) -> None: ...
    def next_time(self, now: float) -> float: ...
    def wait(self, now: float, max_wait_s: float) -> None: ...
    def close(self) -> None: ...


class End:
    core: Recordable[Any]

    def __init__(self, network: Network, messages: Mapping[type, MessageType]) -> None:
        self._network, self._handlers = network, Handlers()
        self._messages = dict(messages)
        self._numbered_messages = {message.number: message for message in messages.values()}
        self._links: tuple[Link, Link] | None = None
        self._is_updating = self._is_closing = False
        # The game's time at the last update, and the monotonic clock's. The game may go by a clock of its own.
        self._updated_at: tuple[float, float] | None = None

    @property
    def transport(self) -> Transport | None:
        """None over a carrier."""
        return self._network if isinstance(self._network, Transport) else None

    @property
    def closed(self) -> bool:
        return self._is_closing

    def on_event(self, handler: _OnEvent) -> _OnEvent:
        """Has `handler(event)` called for each of the core's events, apart from declared messages."""
        return self._handlers.add("event", handler, "event")

    def simulate_link(self, **conditions: Unpack[LinkConfig]) -> None:
        """Puts a bad network in each direction, as in `simulate_link(delay_s=0.05, loss=0.05)`, or changes it."""
        if self.transport is None:
            raise InvalidStateError("only netreckon's own transport takes a link; put one in the carrier instead")
        if self._links:
            conditions.pop("seed", None)
            for link in self._links:
                link.configure(**conditions)
        else:
            other: LinkConfig = {**conditions, "seed": conditions.get("seed", 0) ^ 1}
            self._links = Link(**conditions), Link(**other)
            self.transport.set_links(*self._links)

    def record(self, file: str | os.PathLike[str] | IO[bytes], **settings: Unpack[RecorderConfig]) -> FileRecorder:
        """Records to a file until this end or the writer is closed: a server the match, a client what it is sent."""
        return self.core.record(file, **settings)

    def add_marker(self, code: int = 0, text: str = "") -> None:
        """Marks this moment in the recording. It does nothing while there is none, so a game can always call it."""
        with contextlib.suppress(InvalidHandleError):
            if self.core.recorder_stats().recording:
                self.core.add_marker(code, text)

    def on_recording_failed(self, handler: _OnFailure) -> _OnFailure:
        """`handler(error)` when a write has failed, which stops the recording. Without one, see `FileRecorder`."""
        self._handlers.add("recording failed", handler, "error")
        self.core._warns_of_failed_writes = False
        return handler

    def wait(self, max_wait_s: float = 0.1) -> None:
        """Sleeps until there is something for `update` to do, or for `max_wait_s`. Before the first there always is."""
        if (now := self._waiting_from()) is not None:
            self._network.wait(now, max_wait_s)

    async def wait_async(self, max_wait_s: float = 0.1) -> None:
        """As `wait`, and other tasks run meanwhile. A datagram does not end it, and waits for the next tick."""
        now = self._waiting_from()
        await asyncio.sleep(0 if now is None else min(max_wait_s, self._network.next_time(now) - now))

    def _waiting_from(self) -> float | None:
        """The game's time, unless there is nothing to wait for."""
        if self.closed or self._updated_at is None:
            return None
        now, clock = self._updated_at
        return now + (time.monotonic() - clock)

    def close(self) -> None:
        """Says goodbye, and frees everything. From a handler, that happens as the update ends."""
        was_closing, self._is_closing = self._is_closing, True
        if not was_closing and not self._is_updating:
            self._finish()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def _finish(self) -> None:
        try:
            self._stop_watched_recording()
        finally:
            self._release()

    def _stop_watched_recording(self) -> None:
        """With no handler, the writer reports a failure in its own way."""
        if self.core._writer and "recording failed" in self._handlers:
            try:
                self.core._writer.close()
            except WRITE_FAILURES as error:
                self._handlers.call("recording failed", error)

    def _release(self) -> None:
        raise NotImplementedError

    @contextlib.contextmanager
    def _updating(self, now: float) -> Iterator[None]:
        if self.closed:
            raise InvalidHandleError(f"the {type(self).__name__} is closed")
        if self._is_updating:
            raise InvalidStateError("update was called from one of its own handlers")
        self._is_updating, self._updated_at = True, (now, time.monotonic())
        try:
            yield
            if self.core._writer and self.core._writer.error:
                self._stop_watched_recording()
        finally:
            self._is_updating = False
            if self._is_closing:
                self._finish()

    def _message_type(self, cls: type) -> MessageType:
        return declared(self._messages, cls, "add_message")

    def _declared_type(self, event: Event) -> MessageType | None:
        return self._numbered_messages.get(event.message_type) if isinstance(event, Message) else None

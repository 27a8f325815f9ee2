"""A client that plays a recording."""

from __future__ import annotations

import contextlib
import os
from collections import deque
from collections.abc import Callable
from typing import TYPE_CHECKING, TypeAlias

from ._client import Client
from ._generated import c
from ._generated.errors import BadPacketError
from ._generated.records import ViewerStats
from ._generated.settings import ClientConfig
from ._layout import Input, layout_of
from ._manifest import Manifest, Types, client_number
from ._object import Object, configured, created, fetch
from ._recorded_states import RecordedLayout
from ._recording import Recording

if TYPE_CHECKING:
    from typing_extensions import Unpack

__all__ = ["Viewer"]

Playable: TypeAlias = Recording | str | os.PathLike[str] | bytes | bytearray | memoryview


class Viewer(Client[Input]):
    """Plays a recording from its start, through a Client's drawing and event calls. It has no steps or packets.

    A frame is `advance`, `events`, and then sampling what to draw. `recording` may also be a path or a clip's bytes,
    which is then opened, and closed with the viewer. The manifest is matched with the recording's by name. With None,
    the states are those of `types`, which are each a `RecordedState`.

    A damaged chunk is passed over. For each, one call raises `BadPacketError`, after it has done all of its work.
    """

    def __init__(self, manifest: Manifest[Input] | None, recording: Playable, **settings: Unpack[ClientConfig]) -> None:
        config = configured(c.nr_client_config, c.nr_client_config_init, settings)
        self._max_message_bytes = config.max_message_bytes
        with contextlib.ExitStack() as owned:
            if isinstance(recording, str | os.PathLike):
                recording = owned.enter_context(Recording.open(recording))
            elif not isinstance(recording, Recording):
                recording = owned.enter_context(Recording.load(recording))
            self.recording: Recording = recording
            if manifest is None:
                layouts = [RecordedLayout(each, recording.fields(n)) for n, each in enumerate(recording.types())]
                self._inputs, self._types, self._mtu = layout_of(None), Types(layouts, {}), recording.info().mtu
            else:
                self._inputs, self._types, self._mtu = manifest._inputs, Types.of(manifest), manifest._mtu
            declared = c.nr_manifest() if manifest is None else manifest._handle
            handle = created(c.nr_client, c.nr_client_play, declared, recording._handle, config)
            Object.__init__(self, handle, c.nr_client_destroy)
            # What has been found damaged, and has yet to be raised.
            self._damage: deque[str] = deque()
            self._catch_up(c.nr_client_step_recording, 0)
            self._owned = owned.pop_all()

    @property
    def types(self) -> tuple[type, ...]:
        """The classes of its states: the manifest's, or with none, one for each of the recording's types."""
        return self._types.classes

    def advance(self, now: float, input: Input | None = None) -> None:
        """Begins a frame. The input is ignored."""
        self._control(c.nr_client_advance, now, None, 0)

    def set_speed(self, speed: float) -> None:
        """0 pauses it, 1 is the default, and the most is 1,000."""
        self._control(c.nr_client_set_speed, speed)

    def seek(self, moment: float) -> None:
        """Goes to a moment in the recording's ticks, or to the nearest that it has.

        No event of the time between is given. Every entity despawns, and those that are there spawn, as `repeated`.
        """
        self._control(c.nr_client_seek, moment)

    def step_recording(self, ticks: float = 1) -> None:
        """Moves by some ticks, whatever the speed. Forward, up to ten minutes, it gives the events. Back, it seeks."""
        self._control(c.nr_client_step_recording, ticks)

    def follow(self, player: int | None) -> None:
        """Shows the world as a player drew it, or with None all that the recording has. A change is like a seek."""
        self._control(c.nr_client_follow, client_number("player", player))

    def set_default_state(self, state: object) -> None:
        """Gives the values of a type's fields that the recording lacks, in place of zeros. It is like a seek."""
        entity_type, layout = self._types.find(type(state))
        self._control(c.nr_client_set_default_state, entity_type, layout.pack(state), layout.size)

    def viewer_stats(self) -> ViewerStats:
        return fetch(ViewerStats, c.nr_client_get_viewer_stats, self._handle)

    def close(self) -> None:
        super().close()
        self._owned.close()

    def _control(self, call: Callable[..., int], *arguments: object) -> None:
        self._catch_up(call, *arguments)
        if self._damage:
            raise BadPacketError(self._damage.popleft())

    def _catch_up(self, call: Callable[..., int], *arguments: object) -> None:
        """Makes a call, and reads from the recording's file until the drawing is where it is meant to be."""
        while True:
            try:
                call(self._handle, *arguments)
                if not self.recording._serve_reads():
                    return
            except BadPacketError as error:
                # The same words again would mean that it is getting no further.
                if str(error) in self._damage:
                    return
                self._damage.append(str(error))
            call, arguments = c.nr_client_step_recording, (0,)

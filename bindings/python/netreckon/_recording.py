"""A recording or a clip, opened for reading."""

from __future__ import annotations

import contextlib
import ctypes
import os
import threading
from typing import IO, TYPE_CHECKING

from ._buffers import as_bytes
from ._generated import c
from ._generated.records import Marker, RecordedField, RecordedPlayer, RecordedType, RecordingInfo
from ._generated.settings import RecordingConfig
from ._object import Object, Outcome, configured, created, fetch

if TYPE_CHECKING:
    from typing_extensions import Unpack

    from ._buffers import Buffer

__all__ = ["Recording"]


def _config(settings: RecordingConfig) -> c.nr_recording_config:
    return configured(c.nr_recording_config, c.nr_recording_config_init, settings)


class Recording(Object[c.nr_recording]):
    """What a `Viewer` plays. Its static methods make one.

    One that is damaged or is no recording raises `BadPacketError`, and one of a later version `VersionMismatchError`.
    """

    def __init__(self, handle: c.nr_recording) -> None:
        """Not public. `open` makes one."""
        super().__init__(handle, c.nr_recording_destroy)
        self._file: IO[bytes] | None = None
        self._owned = contextlib.ExitStack()
        # Viewers on several threads may share the file, which has one position.
        self._reading = threading.Lock()

    @staticmethod
    def load(data: Buffer, **settings: Unpack[RecordingConfig]) -> Recording:
        """Copies one that is all in memory, such as a clip."""
        data = as_bytes(data)
        return Recording(created(c.nr_recording, c.nr_recording_load, data, len(data), _config(settings)))

    @staticmethod
    def open(file: str | os.PathLike[str] | IO[bytes], **settings: Unpack[RecordingConfig]) -> Recording:
        """Opens a file of any length. Its viewers read the chunks that they need, as they come to them.

        An open binary file must be seekable, is read from its start, and stays the caller's to close.
        """
        with contextlib.ExitStack() as owned, contextlib.ExitStack() as on_failure:
            if isinstance(file, str | os.PathLike):
                file = owned.enter_context(open(file, "rb"))
            elif not hasattr(file, "read") or not isinstance(file.read(0), bytes):
                raise TypeError(f"file must be a path or a binary file, not a {type(file).__name__}; load takes bytes")
            file.seek(0, os.SEEK_END)
            recording = on_failure.enter_context(Recording.of_length(file.tell(), **settings))
            recording._file = file
            recording._serve_reads()
            on_failure.pop_all()
            recording._owned = owned.pop_all()
        return recording

    @staticmethod
    def of_length(length: int, **settings: Unpack[RecordingConfig]) -> Recording:
        """For a game that fetches the bytes itself, with `next_read` and `give_bytes`. It is open once it has them."""
        return Recording(created(c.nr_recording, c.nr_recording_open, length, _config(settings)))

    def next_read(self) -> tuple[int, int] | None:
        """The offset and the length of the part that is needed next, if any is."""
        offset, length = ctypes.c_uint64(), ctypes.c_size_t()
        status = c.nr_recording_next_read(self._handle, offset, length)
        return (offset.value, length.value) if status == c.NR_OK else None

    def give_bytes(self, offset: int, data: Buffer) -> Outcome:
        """Takes the bytes of a read. `LATE` means that no viewer needs them any more."""
        data = as_bytes(data)
        return Outcome(c.nr_recording_give_bytes(self._handle, offset, data, len(data)))

    def _serve_reads(self) -> bool:
        """Gives it all that it needs of its file, and says whether that was anything."""
        has_read = False
        with self._reading:
            while self._file and (read := self.next_read()):
                offset, length = read
                self._file.seek(offset)
                self.give_bytes(offset, self._file.read(length))
                has_read = True
        return has_read

    def info(self) -> RecordingInfo:
        return fetch(RecordingInfo, c.nr_recording_get_info, self._handle)

    def markers(self) -> list[Marker]:
        """In the order that they were added."""
        return [fetch(Marker, c.nr_recording_get_marker, self._handle, n) for n in range(self.info().markers)]

    def players(self) -> list[RecordedPlayer]:
        """Those that can be followed, in rising order of id."""
        return [fetch(RecordedPlayer, c.nr_recording_get_player, self._handle, n) for n in range(self.info().players)]

    def types(self) -> list[RecordedType]:
        """The entity types that it was made with."""
        return [fetch(RecordedType, c.nr_recording_get_type, self._handle, n) for n in range(self.info().types)]

    def fields(self, entity_type: int) -> list[RecordedField]:
        """The fields of a type, which is an index into `types`. The members of a list's items follow the list."""
        count = fetch(RecordedType, c.nr_recording_get_type, self._handle, entity_type).fields
        return [fetch(RecordedField, c.nr_recording_get_field, self._handle, entity_type, n) for n in range(count)]

    def close(self) -> None:
        """Also closes a file that it opened. Its viewers go on if it was loaded, and otherwise get no more chunks."""
        super().close()
        self._file = None
        self._owned.close()

"""Recording, which a Server and a Client do alike, and the writing of its chunks to a file."""

from __future__ import annotations

import contextlib
import ctypes
import os
import warnings
from collections.abc import Callable, Iterator
from typing import IO, TYPE_CHECKING, Any, ClassVar, NamedTuple

from ._arguments import text as encoded
from ._generated import c
from ._generated.errors import InvalidStateError
from ._generated.records import RecorderStats
from ._generated.settings import RecorderConfig
from ._object import Object, Raw, configured, fetch, with_room

if TYPE_CHECKING:
    from typing_extensions import Self, Unpack

__all__ = ["FileRecorder"]

# The second is that of a file that has been closed.
WRITE_FAILURES = (OSError, ValueError, MemoryError)


class RecorderCalls(NamedTuple):
    start: Callable[..., int]
    stop: Callable[..., int]
    abandon: Callable[..., int]
    next_chunk: Callable[..., int]
    add_marker: Callable[..., int]
    get_stats: Callable[..., int]


class Recordable(Object[Raw]):
    _recorder_calls: ClassVar[RecorderCalls]
    _writer: FileRecorder | None = None
    _warns_of_failed_writes = True

    def record(self, file: str | os.PathLike[str] | IO[bytes], **settings: Unpack[RecorderConfig]) -> FileRecorder:
        """Records to a file, until `stop_recording`, or until this or the writer is closed.

        Each chunk is flushed as it is finished, so a crash of the game loses only the open one. A path is overwritten.
        An open binary file stays the caller's to close.
        """
        stats = self.recorder_stats()
        if stats.waiting_chunks and not stats.recording:
            raise InvalidStateError("chunks of an earlier recording are waiting: take them from chunks first")
        # A refusal must come before the file is emptied.
        self.start_recording(**settings)
        try:
            self._writer = FileRecorder(self, file)
        except BaseException:
            self.abandon_recording()
            raise
        return self._writer

    def start_recording(self, **settings: Unpack[RecorderConfig]) -> None:
        """As `record`, for a game that stores the `chunks` itself."""
        self._recorder_calls.start(self._handle, configured(c.nr_recorder_config, c.nr_recorder_config_init, settings))

    def stop_recording(self) -> None:
        """Ends the recording. Its last chunk goes to the file of `record`, or else waits in `chunks`."""
        self._recorder_calls.stop(self._handle)
        self._finish_file()

    def abandon_recording(self) -> None:
        """Ends any recording, and drops the chunks that have not been taken. The file of `record` is closed."""
        self._recorder_calls.abandon(self._handle)
        self._finish_file()

    def _finish_file(self) -> None:
        writer, self._writer = self._writer, None
        if writer:
            writer._finish()

    def chunks(self) -> Iterator[bytes]:
        """Takes the finished chunks. A recording is those, end to end."""
        while True:
            buffer, length = with_room(ctypes.create_string_buffer, self._next_chunk)
            if not length:
                return
            yield ctypes.string_at(buffer, length)

    def _next_chunk(self, *room: object) -> None:
        self._recorder_calls.next_chunk(self._handle, *room)

    def add_marker(self, code: int = 0, text: str = "") -> None:
        """Marks this moment in the recording, with the game's own `code`. `text` may have 255 bytes as UTF-8."""
        self._recorder_calls.add_marker(self._handle, code, encoded("text", text))

    def recorder_stats(self) -> RecorderStats:
        return fetch(RecorderStats, self._recorder_calls.get_stats, self._handle)

    def close(self) -> None:
        """Finishes the file of `record`, and frees the native object. Closing again does nothing."""
        try:
            if self._writer:
                self._writer.close()
        finally:
            super().close()


class FileRecorder:
    """Writes a server's or a client's recording to a file, from within its `ticks` or `advance`. `record` makes one.

    A write that fails, as on a full disk, or a lack of memory must not end the match. It gives a `RuntimeWarning`,
    later chunks are dropped, and the error is raised when the recording ends. The chunks before it still play.
    """

    def __init__(self, end: Recordable[Any], file: str | os.PathLike[str] | IO[bytes]) -> None:
        """Not public. `record` makes one."""
        self._end, self._owned = end, contextlib.ExitStack()
        if isinstance(file, str | os.PathLike):
            file = self._owned.enter_context(open(file, "wb"))  # noqa: SIM115
        # A file that takes no bytes is refused now, and not in the middle of the match.
        file.write(b"")
        self._file = file
        self.error: OSError | ValueError | MemoryError | None = None
        """Why a write failed, if one has."""

    @property
    def closed(self) -> bool:
        return self._end._writer is not self

    def close(self) -> None:
        """Ends the recording, and writes its last chunk. Closing again does nothing."""
        if not self.closed:
            self._end.stop_recording()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def _write_chunks(self) -> None:
        try:
            for chunk in self._end.chunks():
                if self.error is None:
                    self._file.write(chunk)
                    self._file.flush()
        except WRITE_FAILURES as error:
            self.error = error
            if not self._end._warns_of_failed_writes:
                return
            name = getattr(self._file, "name", "its file")
            warnings.warn(f"the recording can no longer be written to {name}: {error}", RuntimeWarning, stacklevel=3)

    def _finish(self) -> None:
        with self._owned:
            self._write_chunks()
            if self.error:
                self._end.abandon_recording()
                raise self.error

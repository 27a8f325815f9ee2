from __future__ import annotations

import ctypes
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from ._arguments import assign
from ._buffers import as_bytes
from ._generated import c
from ._generated.errors import BufferTooSmallError, InvalidArgumentError
from ._generated.records import LinkStats
from ._generated.settings import LinkConfig
from ._object import Object, configured, created, fetch

if TYPE_CHECKING:
    from typing_extensions import Unpack

    from ._buffers import Buffer

__all__ = ["Link"]

_USUAL_DATAGRAM = 1500


class Link(Object[c.nr_link]):
    """One direction of a simulated network. The same seed and calls give the same deliveries."""

    def __init__(self, **settings: Unpack[LinkConfig]) -> None:
        self._config = configured(c.nr_link_config, c.nr_link_config_init, settings)
        super().__init__(created(c.nr_link, c.nr_link_create, self._config), c.nr_link_destroy)

    def configure(self, **changes: Unpack[LinkConfig]) -> None:
        """Changes the given conditions for datagrams sent from here on. `seed` and `queue_bytes` cannot change."""
        config = c.nr_link_config.from_buffer_copy(self._config)
        assign(config, **changes)
        for name in ("seed", "queue_bytes"):
            if getattr(config, name) != (kept := getattr(self._config, name)):
                raise InvalidArgumentError(f"a link keeps the {name} that it was made with, which is {kept}")
        c.nr_link_configure(self._handle, config)
        self._config = config

    def set_trace(self, now: float, delays_s: Iterable[float], interval_s: float, offset_s: float = 0.0) -> None:
        """Plays a recorded link: a one-way delay for each `interval_s`, negative where a datagram is lost."""
        delays = list(delays_s)
        trace = (ctypes.c_double * len(delays))(*delays)
        c.nr_link_set_trace(self._handle, now, trace, len(trace), interval_s, offset_s)

    def set_capacity_trace(
        self, now: float, bytes_per_second: Iterable[float], interval_s: float, offset_s: float = 0.0
    ) -> None:
        """Plays a recorded bottleneck: its rate in each `interval_s`, 0 for an outage. No rates ends that."""
        rates = list(bytes_per_second)
        trace = (ctypes.c_double * len(rates))(*rates)
        c.nr_link_set_capacity_trace(self._handle, now, trace, len(trace), interval_s, offset_s)

    def send(self, now: float, datagram: Buffer) -> None:
        data = as_bytes(datagram)
        c.nr_link_send(self._handle, now, data, len(data))

    def receive(self, now: float) -> Iterator[bytes]:
        """Takes the datagrams that have arrived by `now`."""
        return (datagram for _, datagram in self.arrivals(now))

    def arrivals(self, now: float) -> Iterator[tuple[float, bytes]]:
        """As `receive`, with the time at which each datagram arrived."""
        buffer, length, arrived_s = ctypes.create_string_buffer(_USUAL_DATAGRAM), ctypes.c_size_t(), ctypes.c_double()
        while True:
            try:
                if c.nr_link_receive(self._handle, now, buffer, len(buffer), length, arrived_s) != c.NR_OK:
                    return
            except BufferTooSmallError:
                buffer = ctypes.create_string_buffer(length.value)
            else:
                yield arrived_s.value, ctypes.string_at(buffer, length.value)

    def stats(self) -> LinkStats:
        return fetch(LinkStats, c.nr_link_get_stats, self._handle)

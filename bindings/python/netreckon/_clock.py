from __future__ import annotations

import ctypes
from typing import TYPE_CHECKING

from ._generated import c
from ._generated.records import ClockStats
from ._generated.settings import ClockConfig
from ._object import Object, configured, created, fetch, number

if TYPE_CHECKING:
    from typing_extensions import Unpack

__all__ = ["Clock"]


class Clock(Object[c.nr_clock]):
    """One peer's clock, worked out from timestamps. `now` must never decrease."""

    def __init__(self, **settings: Unpack[ClockConfig]) -> None:
        config = configured(c.nr_clock_config, c.nr_clock_config_init, settings)
        super().__init__(created(c.nr_clock, c.nr_clock_create, config), c.nr_clock_destroy)

    def set_round_trip(self, round_trip_s: float) -> None:
        """Gives the clock the round trip that the transport has measured."""
        c.nr_clock_set_round_trip(self._handle, round_trip_s)

    def add_packet(self, now: float, sent_s: float) -> float:
        """Takes a packet that was sent at `sent_s` by the peer's clock, and gives its latency."""
        latency_s = ctypes.c_double()
        c.nr_clock_add_packet(self._handle, now, sent_s, latency_s)
        return latency_s.value

    def add_exchange(self, now: float, sent_s: float, asked_s: float, held_s: float) -> float:
        """As `add_packet`, for the answer to a packet that left here at `asked_s` and waited there for `held_s`."""
        latency_s = ctypes.c_double()
        c.nr_clock_add_exchange(self._handle, now, sent_s, asked_s, held_s, latency_s)
        return latency_s.value

    def remote_time(self, now: float) -> float | None:
        """What the peer's clock reads at `now`, or None before the first packet."""
        return number(c.nr_clock_get_remote_time, self._handle, now)

    def stats(self) -> ClockStats:
        return fetch(ClockStats, c.nr_clock_get_stats, self._handle)

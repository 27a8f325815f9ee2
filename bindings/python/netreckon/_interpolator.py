from __future__ import annotations

import ctypes
from collections.abc import Iterable
from typing import TYPE_CHECKING, Generic

from ._buffers import batch, collect, fill, ids_in
from ._generated import c
from ._generated.records import InterpolatorStats
from ._generated.settings import InterpolatorConfig
from ._layout import State, layout_of
from ._object import Object, Outcome, configured, created, fetch, number
from ._schema import SharedSchema

if TYPE_CHECKING:
    from typing_extensions import Unpack

    from ._buffers import Buffer

__all__ = ["Interpolator"]


class Interpolator(Object[c.nr_interpolator], Generic[State]):
    """Plays one sender's entities back a little late, so that they move smoothly between snapshots.

    Each frame, push what has arrived, then sample. Give every call of a frame the same `now`.
    """

    def __init__(self, state_type: type[State], **settings: Unpack[InterpolatorConfig]) -> None:
        self._states = layout_of(state_type)
        config = configured(c.nr_interpolator_config, c.nr_interpolator_config_init, settings)
        handle = created(c.nr_interpolator, c.nr_interpolator_create, SharedSchema(state_type), config)
        super().__init__(handle, c.nr_interpolator_destroy)

    def reset(self) -> None:
        """Drops every entity and forgets the sender, as for a new match."""
        c.nr_interpolator_reset(self._handle)

    def push(
        self, now: float, tick: int, id: int, state: State, *, teleports: int = 0, resting: bool = False
    ) -> Outcome:
        """Takes an entity's state at one of the sender's ticks, in any order. An id's first sample spawns it.

        Samples whose `teleports` differ are never blended. A resting entity stays so until its next sample.
        """
        if teleports or resting:
            return self.push_batch(now, tick, [id], [state], teleports=[teleports], resting=[resting])
        return Outcome(c.nr_interpolator_push(self._handle, now, tick, id, self._states.pack(state), self._states.size))

    def push_batch(
        self,
        now: float,
        tick: int,
        ids: Iterable[int],
        states: Iterable[State] | Buffer,
        *,
        teleports: Iterable[int] | None = None,
        resting: Iterable[bool] | None = None,
    ) -> Outcome:
        """As `push`, for many entities. Push an empty snapshot too. It is `OK` unless every sample was dropped.

        If it raises `LimitError`, only the new ids that found no place were left out.
        """
        arguments = batch(self._states, ids, states)
        count = arguments[-1]
        counters = None if teleports is None else ids_in("teleports", teleports, count)
        flags = None
        if resting is not None:
            flags = ids_in("resting flags", (c.NR_SAMPLE_RESTING if rests else 0 for rests in resting), count)
        return Outcome(c.nr_interpolator_push_batch(self._handle, now, tick, *arguments, counters, flags))

    def despawn(self, tick: int, id: int) -> Outcome:
        """Ends an entity when its drawing reaches `tick`."""
        return Outcome(c.nr_interpolator_despawn(self._handle, tick, id))

    def remove(self, id: int) -> bool:
        """Drops an entity at once, and says whether there was one."""
        return c.nr_interpolator_remove(self._handle, id) == c.NR_OK

    def advance(self, now: float) -> float | None:
        """Moves playback on, as sampling also does. Gives the moment that is drawn, or None before any snapshot."""
        moment = ctypes.c_double()
        return moment.value if c.nr_interpolator_advance(self._handle, now, moment, None) == c.NR_OK else None

    def count(self, now: float) -> int:
        """The number of entities that are drawn at `now`."""
        count = ctypes.c_size_t()
        c.nr_interpolator_advance(self._handle, now, None, count)
        return count.value

    def sample(self, now: float, id: int) -> State | None:
        """One entity as it is drawn at `now`, if it is."""
        return self._states.poll(c.nr_interpolator_sample, self._handle, now, id)

    def sample_all(self, now: float) -> dict[int, State]:
        """Every entity that is drawn at `now`, by id."""
        return collect(self._states, c.nr_interpolator_sample_all, self._handle, now)

    def sample_into(self, now: float, ids: Buffer | None, states: Buffer) -> int:
        """As `sample_all`, straight into buffers. Gives the count, or raises `BufferTooSmallError`."""
        return fill(self._states, ids, states, c.nr_interpolator_sample_all, self._handle, now)

    def moment(self, id: int) -> float | None:
        """The moment that one entity's drawing stood for in the latest frame, if it was drawn."""
        return number(c.nr_interpolator_get_moment, self._handle, id)

    def stats(self) -> InterpolatorStats:
        return fetch(InterpolatorStats, c.nr_interpolator_get_stats, self._handle)

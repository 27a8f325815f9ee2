"""Runs the game's functions for the library, and carries their exceptions around it."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from ._generated import c
from ._generated.errors import CallbackError
from ._generated.records import StepInfo
from ._layout import Input, Layout, State
from ._packet import Packet

StepFunction = Callable[[State, Input, StepInfo], State | None]
BlendFunction = Callable[[State, State, float], State]
WriteFunction = Callable[[State, Packet], object]
ReadFunction = Callable[[State, Packet], State | None]


@dataclass(slots=True)
class Call:
    """The game's functions for one call into the library, which hands this back to each callback as `user`."""

    states: Layout[Any]
    inputs: Layout[Any]
    step: Any = None
    blend: Any = None
    serialize: Any = None
    packet: Packet | None = None
    error: BaseException | None = None

    def __enter__(self) -> Call:
        return self

    def __exit__(self, _: object, raised: BaseException | None, traceback: object) -> None:
        error, self.error = self.error, None
        if error is not None:
            context = error.__context__
            try:
                raise error
            finally:
                # The library's report of the failed callback would only clutter the game's own traceback.
                if isinstance(raised, CallbackError):
                    error.__context__ = context
                del error

    def update(self, address: int, function: Callable[..., object], *arguments: object) -> None:
        """Runs a function that either changes a state in place or returns a new one."""
        state = self.states.load(address)
        result = function(state, *arguments)
        self.states.store(address, state if result is None else result)


def _callback(prototype: Any, body: Callable[..., None]) -> Any:
    def guarded(*arguments: Any) -> int:
        try:
            body(*arguments)
        except BaseException as error:
            arguments[-1].error = error
            return 1
        return 0

    return prototype(guarded)


def _step(state: int, input: int | None, info: Any, call: Call) -> None:
    call.update(state, call.step, call.inputs.load(input), StepInfo._read(info.contents))


def _blend(start: int, end: int, fraction: float, result: int, call: Call) -> None:
    call.states.store(result, call.blend(call.states.load(start), call.states.load(end), fraction))


def _write(state: int, _: c.nr_packet, call: Call) -> None:
    call.serialize(call.states.load(state), call.packet)


def _read(state: int, _: c.nr_packet, call: Call) -> None:
    call.update(state, call.serialize, call.packet)


STEP = _callback(c.nr_step_fn, _step)
_BLEND = _callback(c.nr_blend_fn, _blend)
_WRITE = _callback(c.nr_write_fn, _write)
_READ = _callback(c.nr_read_fn, _read)


def blend_callback(function: object) -> object:
    return c.nr_blend_fn() if function is None else _BLEND


def write_callback(function: object) -> object:
    return c.nr_write_fn() if function is None else _WRITE


def read_callback(function: object) -> object:
    return c.nr_read_fn() if function is None else _READ

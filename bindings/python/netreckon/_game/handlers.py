"""The game's functions that are called when something happens."""

from __future__ import annotations

import asyncio
import contextlib
import inspect
from collections.abc import Callable, Coroutine, Hashable
from typing import Any, TypeVar

Handler = TypeVar("Handler", bound=Callable[..., object])


def _name(handler: object) -> str:
    return str(getattr(handler, "__name__", handler))


def _start(coroutine: Coroutine[Any, Any, Any], name: str) -> asyncio.Task[Any]:
    try:
        return asyncio.get_running_loop().create_task(coroutine)
    except RuntimeError:
        coroutine.close()
        raise RuntimeError(f"the handler {name} is async, so update must be called within an event loop") from None


class Handlers:
    """Lists of functions, each under a key. They are called in the order in which they were added."""

    def __init__(self) -> None:
        self._lists: dict[Hashable, tuple[Callable[..., Any], ...]] = {}
        # An event loop keeps only a weak reference to a task.
        self._tasks: set[asyncio.Task[Any]] = set()

    def __contains__(self, key: Hashable) -> bool:
        return key in self._lists

    def add(self, key: Hashable, handler: Handler, parameters: str) -> Handler:
        """A handler that cannot take `parameters` is refused now, and not in the middle of a match."""
        if not callable(handler) or inspect.isclass(handler):
            raise TypeError(f"the handler must be a function of ({parameters}), not {handler!r}")
        # Some built-in functions have no signature.
        with contextlib.suppress(ValueError):
            try:
                inspect.signature(handler).bind(*parameters.split())
            except TypeError:
                raise TypeError(f"the handler {_name(handler)} must take ({parameters})") from None
        self._lists[key] = (*self._lists.get(key, ()), handler)
        return handler

    def add_immediate(self, key: Hashable, handler: Handler, parameters: str) -> Handler:
        """As `add`, for a handler whose view of the world has gone by the time that a task would start."""
        if inspect.iscoroutinefunction(handler):
            raise TypeError(
                f"the on_{key} handler {_name(handler)} cannot be async, since it would start after the update; "
                "read what it needs in a plain function, and return the coroutine from that"
            )
        return self.add(key, handler, parameters)

    def call(self, key: Hashable, *arguments: object) -> None:
        for handler in self._lists.get(key, ()):
            result = handler(*arguments)
            if inspect.iscoroutine(result):
                task = _start(result, _name(handler))
                self._tasks.add(task)
                task.add_done_callback(self._tasks.discard)

"""What a Game has declared, by class."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, TypeVar

from .._generated import c
from .._generated.enums import Delivery
from .._generated.errors import NotFoundError
from .._layout import Layout

_Found = TypeVar("_Found")

CLIP_MESSAGE_TYPE = c.NR_CLIP_MESSAGE_TYPE
"""The undeclared message that carries a clip, in every language's game layer."""
UNDECLARED_CLIPS = "Game.add_clips was not called before this end was made"


@dataclass(frozen=True)
class Clips:
    kept_s: float
    max_bytes: int
    channel: int


@dataclass(frozen=True)
class EntityType:
    number: int
    layout: Layout[Any]
    step: Callable[[Any, Any], object] | None
    is_owner_authoritative: bool

    def run_step(self, state: object, input: object) -> None:
        assert self.step is not None
        result = self.step(state, input)
        if result is not None and result is not state:
            raise TypeError(f"the step of {self.layout.cls.__name__} must change the state in place, not return one")


@dataclass(frozen=True)
class MessageType:
    number: int
    layout: Layout[Any]
    delivery: Delivery
    channel: int


def declared(table: Mapping[type, _Found], cls: type, call: str) -> _Found:
    """What is declared for a class, or for the nearest of its bases, since a game's own class may extend a state."""
    if not isinstance(cls, type):
        raise TypeError(f"expected a class that was declared with Game.{call}, not {cls!r}")
    for base in cls.__mro__:
        if base in table:
            return table[base]
    raise NotFoundError(f"{cls.__name__} was not declared with Game.{call} before this end was made")

"""Hit shapes and queries. Every point or vector has three numbers, or two in a flat world."""

from __future__ import annotations

import ctypes
from collections.abc import Callable, Iterable
from dataclasses import dataclass

from ._generated import c
from ._generated.records import Hit
from ._object import described, with_room

__all__ = ["Box", "Capsule", "Ray", "Shape", "Sphere"]

_ORIGIN = (0.0, 0.0, 0.0)


@dataclass(frozen=True)
class Sphere:
    radius: float
    center: Iterable[float] = _ORIGIN
    layers: int = 1
    """A bit for each layer that the shape is in."""


@dataclass(frozen=True)
class Capsule:
    radius: float
    half_segment: Iterable[float]
    """From the center to the center of one of the round ends."""
    center: Iterable[float] = _ORIGIN
    layers: int = 1


@dataclass(frozen=True)
class Box:
    half_extents: Iterable[float]
    center: Iterable[float] = _ORIGIN
    rotation: Iterable[float] = (0.0, 0.0, 0.0, 1.0)
    """A quaternion: x, y, z, w."""
    layers: int = 1


Shape = Sphere | Capsule | Box
"""Relative to its entity's position and rotation; or, for an overlap, in the world."""

_KINDS = {Sphere: c.NR_SHAPE_SPHERE, Capsule: c.NR_SHAPE_CAPSULE, Box: c.NR_SHAPE_BOX}


@dataclass(frozen=True)
class Ray:
    origin: Iterable[float]
    direction: Iterable[float]
    """Of any length but zero."""
    max_distance: float


def raw_shape(shape: Shape) -> c.nr_shape:
    if type(shape) not in _KINDS:
        raise TypeError(f"expected a Sphere, Capsule or Box, not {shape!r}")
    return described(c.nr_shape, kind=_KINDS[type(shape)], **vars(shape))


def raw_shapes(shapes: Iterable[Shape]) -> tuple[object, int]:
    raw = [raw_shape(shape) for shape in shapes]
    return (c.nr_shape * len(raw))(*raw), len(raw)


def raw_ray(ray: Ray) -> c.nr_ray:
    return described(c.nr_ray, origin=ray.origin, direction=ray.direction, max_distance=ray.max_distance)


def raw_filter(layers: int, ignored_entity: int | None) -> c.nr_hit_filter:
    ignore = ignored_entity is not None
    return described(c.nr_hit_filter, layers=layers, ignore=ignore, ignored_entity=ignored_entity or 0)


def hits(query: Callable[..., int], *arguments: object) -> list[Hit]:
    found, count = with_room(
        lambda capacity: (c.nr_hit * capacity)(),
        lambda room, capacity, count: query(*arguments, room, ctypes.sizeof(c.nr_hit), capacity, count),
    )
    return [Hit._read(hit) for hit in found[:count]]

"""The states and steps that the tests share."""

import ctypes
from dataclasses import dataclass
from typing import Annotated

import netreckon as nr


@dataclass
class Runner:
    position: float = 0.0


@dataclass
class Controls:
    speed: nr.I8 = 0


@dataclass
class Body:
    position: nr.Vec3 = (0, 0, 0)
    health: nr.U8 = 0


class Point(ctypes.Structure):
    _fields_ = (("position", ctypes.c_float * 2),)
    position: Annotated[nr.Vec2, nr.Field(precision=0.25)]


def run(runner, controls, info=None):
    runner.position += controls.speed

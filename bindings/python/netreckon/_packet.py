from __future__ import annotations

import ctypes
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, TypeVar

from ._arguments import integer, reals
from ._buffers import as_bytes
from ._generated import c
from ._generated.errors import BadPacketError, InvalidArgumentError
from ._object import Object, created, with_room

if TYPE_CHECKING:
    from ._buffers import Buffer

__all__ = ["Packet"]

_Value = TypeVar("_Value")


class Packet(Object[c.nr_packet]):
    """A buffer that is written at its end and read from a cursor. Whole bytes are those of XNA's PacketWriter.

    `bytes(packet)` gives the contents, to send. A write that does not fit raises `BufferTooSmallError`, and a read past
    the end or of a NaN raises `BadPacketError`; neither moves the packet's positions.
    """

    def __init__(self, capacity: int = 1200) -> None:
        super().__init__(created(c.nr_packet, c.nr_packet_create, capacity), c.nr_packet_destroy)

    @classmethod
    def from_bytes(cls, data: Buffer) -> Packet:
        """A packet that holds bytes that have arrived, to read them."""
        data = as_bytes(data)
        packet = cls(max(len(data), 1))
        packet.set_bytes(data)
        return packet

    def set_bytes(self, data: Buffer) -> None:
        """Replaces the contents, to read them from the start."""
        data = as_bytes(data)
        c.nr_packet_set_bytes(self._handle, data, len(data))

    def clear(self) -> None:
        c.nr_packet_clear(self._handle)

    def __bytes__(self) -> bytes:
        buffer = ctypes.create_string_buffer(len(self))
        c.nr_packet_get_bytes(self._handle, buffer, len(buffer), ctypes.c_size_t())
        return buffer.raw

    def __len__(self) -> int:
        return (self.length_bits + 7) // 8

    @property
    def length_bits(self) -> int:
        length = ctypes.c_size_t()
        c.nr_packet_tell(self._handle, None, length)
        return length.value

    @property
    def position_bits(self) -> int:
        """The read cursor."""
        position = ctypes.c_size_t()
        c.nr_packet_tell(self._handle, position, None)
        return position.value

    @position_bits.setter
    def position_bits(self, position_bits: int) -> None:
        c.nr_packet_seek(self._handle, position_bits)

    def write_bits(self, value: int, count: int) -> None:
        """Writes `value` in `count` bits, from 1 to 64."""
        c.nr_packet_write_bits(self._handle, value, count)

    def read_bits(self, count: int) -> int:
        value = ctypes.c_uint64()
        c.nr_packet_read_bits(self._handle, count, value)
        return value.value

    def write_align(self) -> None:
        """Writes zero bits up to the next whole byte."""
        c.nr_packet_write_align(self._handle)

    def read_align(self) -> None:
        c.nr_packet_read_align(self._handle)

    def write_bytes(self, data: Buffer) -> None:
        data = as_bytes(data)
        c.nr_packet_write_bytes(self._handle, data, len(data))

    def read_bytes(self, length: int) -> bytes:
        # The length often comes from the peer, so it must not decide how much is allocated.
        if integer("length", length, ctypes.c_uint64) > len(self):
            raise BadPacketError(f"{length} bytes were asked for, from a packet of {len(self)}")
        buffer = ctypes.create_string_buffer(length)
        c.nr_packet_read_bytes(self._handle, buffer, length)
        return buffer.raw

    def write_string(self, text: str) -> None:
        data = str.encode(text)
        c.nr_packet_write_string(self._handle, data, len(data))

    def read_string(self) -> str:
        buffer, length = with_room(
            ctypes.create_string_buffer, lambda *room: c.nr_packet_read_string(self._handle, *room)
        )
        return buffer.raw[:length].decode()

    def write_bool(self, value: bool) -> None:
        c.nr_packet_write_bool(self._handle, bool(value))

    def read_bool(self) -> bool:
        return bool(self._read(c.nr_packet_read_bool, ctypes.c_uint32).value)

    def write_u8(self, value: int) -> None:
        c.nr_packet_write_u8(self._handle, value)

    def read_u8(self) -> int:
        return self._read(c.nr_packet_read_u8, ctypes.c_uint8).value

    def write_i8(self, value: int) -> None:
        c.nr_packet_write_i8(self._handle, value)

    def read_i8(self) -> int:
        return self._read(c.nr_packet_read_i8, ctypes.c_int8).value

    def write_u16(self, value: int) -> None:
        c.nr_packet_write_u16(self._handle, value)

    def read_u16(self) -> int:
        return self._read(c.nr_packet_read_u16, ctypes.c_uint16).value

    def write_i16(self, value: int) -> None:
        c.nr_packet_write_i16(self._handle, value)

    def read_i16(self) -> int:
        return self._read(c.nr_packet_read_i16, ctypes.c_int16).value

    def write_u32(self, value: int) -> None:
        c.nr_packet_write_u32(self._handle, value)

    def read_u32(self) -> int:
        return self._read(c.nr_packet_read_u32, ctypes.c_uint32).value

    def write_i32(self, value: int) -> None:
        c.nr_packet_write_i32(self._handle, value)

    def read_i32(self) -> int:
        return self._read(c.nr_packet_read_i32, ctypes.c_int32).value

    def write_u64(self, value: int) -> None:
        c.nr_packet_write_u64(self._handle, value)

    def read_u64(self) -> int:
        return self._read(c.nr_packet_read_u64, ctypes.c_uint64).value

    def write_i64(self, value: int) -> None:
        c.nr_packet_write_i64(self._handle, value)

    def read_i64(self) -> int:
        return self._read(c.nr_packet_read_i64, ctypes.c_int64).value

    def write_f32(self, value: float) -> None:
        c.nr_packet_write_f32(self._handle, value)

    def read_f32(self) -> float:
        return self._read(c.nr_packet_read_f32, ctypes.c_float).value

    def write_f64(self, value: float) -> None:
        c.nr_packet_write_f64(self._handle, value)

    def read_f64(self) -> float:
        return self._read(c.nr_packet_read_f64, ctypes.c_double).value

    def write_vec2(self, value: Iterable[float]) -> None:
        c.nr_packet_write_vec2(self._handle, _floats(value, 2))

    def read_vec2(self) -> tuple[float, float]:
        return tuple(self._read(c.nr_packet_read_vec2, ctypes.c_float * 2))

    def write_vec3(self, value: Iterable[float]) -> None:
        c.nr_packet_write_vec3(self._handle, _floats(value, 3))

    def read_vec3(self) -> tuple[float, float, float]:
        return tuple(self._read(c.nr_packet_read_vec3, ctypes.c_float * 3))

    def write_vec4(self, value: Iterable[float]) -> None:
        c.nr_packet_write_vec4(self._handle, _floats(value, 4))

    def read_vec4(self) -> tuple[float, float, float, float]:
        return tuple(self._read(c.nr_packet_read_vec4, ctypes.c_float * 4))

    def write_quat(self, value: Iterable[float]) -> None:
        """Writes x, y, z and w."""
        c.nr_packet_write_quat(self._handle, _floats(value, 4))

    def read_quat(self) -> tuple[float, float, float, float]:
        return tuple(self._read(c.nr_packet_read_quat, ctypes.c_float * 4))

    def write_matrix(self, value: Iterable[float]) -> None:
        """Writes 16 numbers, by rows."""
        c.nr_packet_write_matrix(self._handle, _floats(value, 16))

    def read_matrix(self) -> tuple[float, ...]:
        return tuple(self._read(c.nr_packet_read_matrix, ctypes.c_float * 16))

    def write_color(self, value: Iterable[int]) -> None:
        """Writes red, green, blue and alpha, each from 0 to 255."""
        channels = [integer("a channel", channel, ctypes.c_uint8) for channel in value]
        if len(channels) != 4:
            raise InvalidArgumentError(f"value has {len(channels)} channels, not 4")
        c.nr_packet_write_color(self._handle, (ctypes.c_uint8 * 4)(*channels))

    def read_color(self) -> tuple[int, int, int, int]:
        return tuple(self._read(c.nr_packet_read_color, ctypes.c_uint8 * 4))

    def _read(self, read: Callable[[c.nr_packet, object], int], c_type: type[_Value]) -> _Value:
        value = c_type()
        read(self._handle, value)
        return value


def _floats(value: Iterable[float], count: int) -> ctypes.Array[ctypes.c_float]:
    return (ctypes.c_float * count)(*reals("value", value, count))

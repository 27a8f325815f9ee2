//! Writing single values to a packet.

use super::nr_packet;
use crate::error::Result;
use crate::error::in_range;
use crate::ffi::args;
use crate::ffi::guard::guard;
use crate::ffi::handle::Handle;
use crate::wire::bits::{BitWriter, bit_length};
use crate::wire::packet::write_length;
use libc::{c_char, c_void};

fn append(packet: nr_packet, fill: impl FnOnce(&mut BitWriter) -> Result) -> i32 {
    guard(|| packet.lock()?.write(fill))
}

fn append_bits(packet: nr_packet, value: u64, count: u32) -> i32 {
    append(packet, |writer| {
        writer.bits(value, count);
        Ok(())
    })
}

unsafe fn append_floats(packet: nr_packet, values: *const f32, count: usize) -> i32 {
    append(packet, |writer| {
        // SAFETY: the caller's contract.
        for value in unsafe { args::values("value", values, count) }? {
            ensure!(value.is_finite(), InvalidArgument, "value holds {value}, which is not finite");
            writer.bits(value.to_bits().into(), 32);
        }
        Ok(())
    })
}

/// Writes `value` in `count` bits, from 1 to 64. A value that needs more is refused.
#[unsafe(no_mangle)]
pub extern "C" fn nr_packet_write_bits(packet: nr_packet, value: u64, count: u32) -> i32 {
    append(packet, |writer| {
        in_range("count", count, 1, 64)?;
        ensure!(bit_length(value) <= count, InvalidArgument, "value is {value}, which does not fit {count} bits");
        writer.bits(value, count);
        Ok(())
    })
}

/// Writes zero bits up to the next whole byte.
#[unsafe(no_mangle)]
pub extern "C" fn nr_packet_write_align(packet: nr_packet) -> i32 {
    append(packet, |writer| {
        writer.bits(0, (writer.position().wrapping_neg() % 8) as u32);
        Ok(())
    })
}

/// Writes a byte: 1 if `value` is non-zero, and otherwise 0.
#[unsafe(no_mangle)]
pub extern "C" fn nr_packet_write_bool(packet: nr_packet, value: u32) -> i32 {
    append_bits(packet, (value != 0).into(), 8)
}

/// Writes an unsigned 8-bit integer.
#[unsafe(no_mangle)]
pub extern "C" fn nr_packet_write_u8(packet: nr_packet, value: u8) -> i32 {
    append_bits(packet, value.into(), 8)
}

/// Writes a signed 8-bit integer.
#[unsafe(no_mangle)]
pub extern "C" fn nr_packet_write_i8(packet: nr_packet, value: i8) -> i32 {
    append_bits(packet, value as u64, 8)
}

/// Writes an unsigned 16-bit integer.
#[unsafe(no_mangle)]
pub extern "C" fn nr_packet_write_u16(packet: nr_packet, value: u16) -> i32 {
    append_bits(packet, value.into(), 16)
}

/// Writes a signed 16-bit integer.
#[unsafe(no_mangle)]
pub extern "C" fn nr_packet_write_i16(packet: nr_packet, value: i16) -> i32 {
    append_bits(packet, value as u64, 16)
}

/// Writes an unsigned 32-bit integer.
#[unsafe(no_mangle)]
pub extern "C" fn nr_packet_write_u32(packet: nr_packet, value: u32) -> i32 {
    append_bits(packet, value.into(), 32)
}

/// Writes a signed 32-bit integer.
#[unsafe(no_mangle)]
pub extern "C" fn nr_packet_write_i32(packet: nr_packet, value: i32) -> i32 {
    append_bits(packet, value as u64, 32)
}

/// Writes an unsigned 64-bit integer.
#[unsafe(no_mangle)]
pub extern "C" fn nr_packet_write_u64(packet: nr_packet, value: u64) -> i32 {
    append_bits(packet, value, 64)
}

/// Writes a signed 64-bit integer.
#[unsafe(no_mangle)]
pub extern "C" fn nr_packet_write_i64(packet: nr_packet, value: i64) -> i32 {
    append_bits(packet, value as u64, 64)
}

/// Writes a float.
#[unsafe(no_mangle)]
pub extern "C" fn nr_packet_write_f32(packet: nr_packet, value: f32) -> i32 {
    // SAFETY: the pointer is to one float on this stack.
    unsafe { append_floats(packet, &value, 1) }
}

/// Writes a double.
#[unsafe(no_mangle)]
pub extern "C" fn nr_packet_write_f64(packet: nr_packet, value: f64) -> i32 {
    append(packet, |writer| {
        ensure!(value.is_finite(), InvalidArgument, "value is {value}, which is not finite");
        writer.bits(value.to_bits(), 64);
        Ok(())
    })
}

/// Writes 2 floats: x and y.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nr_packet_write_vec2(packet: nr_packet, value: *const f32) -> i32 {
    // SAFETY: the caller's contract.
    unsafe { append_floats(packet, value, 2) }
}

/// Writes 3 floats: x, y and z.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nr_packet_write_vec3(packet: nr_packet, value: *const f32) -> i32 {
    // SAFETY: the caller's contract.
    unsafe { append_floats(packet, value, 3) }
}

/// Writes 4 floats: x, y, z and w.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nr_packet_write_vec4(packet: nr_packet, value: *const f32) -> i32 {
    // SAFETY: the caller's contract.
    unsafe { append_floats(packet, value, 4) }
}

/// Writes 4 floats: a quaternion's x, y, z and w.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nr_packet_write_quat(packet: nr_packet, value: *const f32) -> i32 {
    // SAFETY: the caller's contract.
    unsafe { append_floats(packet, value, 4) }
}

/// Writes 16 floats: a matrix by rows.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nr_packet_write_matrix(packet: nr_packet, value: *const f32) -> i32 {
    // SAFETY: the caller's contract.
    unsafe { append_floats(packet, value, 16) }
}

/// Writes 4 bytes: red, green, blue and alpha.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nr_packet_write_color(packet: nr_packet, value: *const u8) -> i32 {
    // SAFETY: the caller's contract.
    unsafe { nr_packet_write_bytes(packet, value.cast(), 4) }
}

/// Writes `length` bytes as they are.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nr_packet_write_bytes(packet: nr_packet, bytes: *const c_void, length: usize) -> i32 {
    append(packet, |writer| {
        // SAFETY: the caller's contract.
        writer.bytes(unsafe { args::bytes("bytes", bytes, length) }?);
        Ok(())
    })
}

/// Writes `length` bytes of UTF-8 as .NET's `BinaryWriter` does: the length in groups of 7 bits, then the bytes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nr_packet_write_string(packet: nr_packet, text: *const c_char, length: usize) -> i32 {
    append(packet, |writer| {
        // SAFETY: the caller's contract.
        let text = unsafe { args::bytes("text", text.cast(), length) }?;
        ensure!(std::str::from_utf8(text).is_ok(), InvalidArgument, "text is not UTF-8");
        write_length(writer, length);
        writer.bytes(text);
        Ok(())
    })
}

//! Reading single values from a packet.

use super::nr_packet;
use crate::error::{Result, in_range};
use crate::ffi::args::{self, Out};
use crate::ffi::guard::guard;
use crate::ffi::handle::Handle;
use crate::wire::bits::BitReader;
use crate::wire::packet::{check_text, read_length};
use libc::{c_char, c_void};

unsafe fn take<T: Copy>(packet: nr_packet, value: *mut T, read: impl FnOnce(&mut BitReader) -> Result<T>) -> i32 {
    guard(|| {
        // SAFETY: the caller's contract.
        let value = unsafe { Out::required("value", value) }?;
        value.set(packet.lock()?.read(read)?);
        Ok(())
    })
}

fn finite<T: Into<f64> + Copy>(value: T) -> Result<T> {
    ensure!(value.into().is_finite(), BadPacket, "the packet holds {}, which is not finite", value.into());
    Ok(value)
}

fn floats<const N: usize>(reader: &mut BitReader) -> Result<[f32; N]> {
    let mut values = [0.0; N];
    for value in &mut values {
        *value = finite(f32::from_bits(reader.bits(32)? as u32))?;
    }
    Ok(values)
}

/// Reads `count` bits, from 1 to 64.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nr_packet_read_bits(packet: nr_packet, count: u32, value: *mut u64) -> i32 {
    // SAFETY: the caller's contract.
    unsafe { take(packet, value, |reader| reader.bits(in_range("count", count, 1, 64)?)) }
}

/// Skips to the next whole byte.
#[unsafe(no_mangle)]
pub extern "C" fn nr_packet_read_align(packet: nr_packet) -> i32 {
    guard(|| packet.lock()?.read(|reader| reader.bits((reader.position().wrapping_neg() % 8) as u32).map(drop)))
}

/// Reads a byte, and gives 1 if it is non-zero.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nr_packet_read_bool(packet: nr_packet, value: *mut u32) -> i32 {
    // SAFETY: the caller's contract.
    unsafe { take(packet, value, |reader| Ok((reader.bits(8)? != 0).into())) }
}

/// Reads an unsigned 8-bit integer.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nr_packet_read_u8(packet: nr_packet, value: *mut u8) -> i32 {
    // SAFETY: the caller's contract.
    unsafe { take(packet, value, |reader| Ok(reader.bits(8)? as u8)) }
}

/// Reads a signed 8-bit integer.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nr_packet_read_i8(packet: nr_packet, value: *mut i8) -> i32 {
    // SAFETY: the caller's contract.
    unsafe { take(packet, value, |reader| Ok(reader.bits(8)? as i8)) }
}

/// Reads an unsigned 16-bit integer.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nr_packet_read_u16(packet: nr_packet, value: *mut u16) -> i32 {
    // SAFETY: the caller's contract.
    unsafe { take(packet, value, |reader| Ok(reader.bits(16)? as u16)) }
}

/// Reads a signed 16-bit integer.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nr_packet_read_i16(packet: nr_packet, value: *mut i16) -> i32 {
    // SAFETY: the caller's contract.
    unsafe { take(packet, value, |reader| Ok(reader.bits(16)? as i16)) }
}

/// Reads an unsigned 32-bit integer.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nr_packet_read_u32(packet: nr_packet, value: *mut u32) -> i32 {
    // SAFETY: the caller's contract.
    unsafe { take(packet, value, |reader| Ok(reader.bits(32)? as u32)) }
}

/// Reads a signed 32-bit integer.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nr_packet_read_i32(packet: nr_packet, value: *mut i32) -> i32 {
    // SAFETY: the caller's contract.
    unsafe { take(packet, value, |reader| Ok(reader.bits(32)? as i32)) }
}

/// Reads an unsigned 64-bit integer.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nr_packet_read_u64(packet: nr_packet, value: *mut u64) -> i32 {
    // SAFETY: the caller's contract.
    unsafe { take(packet, value, |reader| reader.bits(64)) }
}

/// Reads a signed 64-bit integer.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nr_packet_read_i64(packet: nr_packet, value: *mut i64) -> i32 {
    // SAFETY: the caller's contract.
    unsafe { take(packet, value, |reader| Ok(reader.bits(64)? as i64)) }
}

/// Reads a float.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nr_packet_read_f32(packet: nr_packet, value: *mut f32) -> i32 {
    // SAFETY: the caller's contract.
    unsafe { take(packet, value.cast(), floats::<1>) }
}

/// Reads a double.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nr_packet_read_f64(packet: nr_packet, value: *mut f64) -> i32 {
    // SAFETY: the caller's contract.
    unsafe { take(packet, value, |reader| finite(f64::from_bits(reader.bits(64)?))) }
}

/// Reads 2 floats: x and y.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nr_packet_read_vec2(packet: nr_packet, value: *mut f32) -> i32 {
    // SAFETY: the caller's contract.
    unsafe { take(packet, value.cast(), floats::<2>) }
}

/// Reads 3 floats: x, y and z.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nr_packet_read_vec3(packet: nr_packet, value: *mut f32) -> i32 {
    // SAFETY: the caller's contract.
    unsafe { take(packet, value.cast(), floats::<3>) }
}

/// Reads 4 floats: x, y, z and w.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nr_packet_read_vec4(packet: nr_packet, value: *mut f32) -> i32 {
    // SAFETY: the caller's contract.
    unsafe { take(packet, value.cast(), floats::<4>) }
}

/// Reads 4 floats: a quaternion's x, y, z and w.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nr_packet_read_quat(packet: nr_packet, value: *mut f32) -> i32 {
    // SAFETY: the caller's contract.
    unsafe { take(packet, value.cast(), floats::<4>) }
}

/// Reads 16 floats: a matrix by rows.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nr_packet_read_matrix(packet: nr_packet, value: *mut f32) -> i32 {
    // SAFETY: the caller's contract.
    unsafe { take(packet, value.cast(), floats::<16>) }
}

/// Reads 4 bytes: red, green, blue and alpha.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nr_packet_read_color(packet: nr_packet, value: *mut u8) -> i32 {
    // SAFETY: the caller's contract.
    unsafe { nr_packet_read_bytes(packet, value.cast(), 4) }
}

/// Reads exactly `length` bytes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nr_packet_read_bytes(packet: nr_packet, buffer: *mut c_void, length: usize) -> i32 {
    guard(|| {
        // SAFETY: the caller's contract.
        let buffer = unsafe { args::bytes_mut("buffer", buffer, length) }?;
        packet.lock()?.read(|reader| reader.bytes(buffer))
    })
}

/// Reads a string as UTF-8, and terminates it. `length` gets its bytes without the terminator, so `capacity` must
/// be at least one more.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nr_packet_read_string(
    packet: nr_packet,
    buffer: *mut c_char,
    capacity: usize,
    length: *mut usize,
) -> i32 {
    guard(|| {
        // SAFETY: the caller's contract.
        let (buffer, length) = unsafe { (args::bytes_mut("buffer", buffer.cast(), capacity)?, Out::optional(length)) };
        packet.lock()?.read(|reader| {
            let size = read_length(reader)?;
            check_text(reader, size)?;
            length.set(size);
            ensure!(size < capacity, BufferTooSmall, "the buffer has {capacity} bytes, and {} are needed", size + 1);
            buffer[size] = 0;
            reader.bytes(&mut buffer[..size])
        })
    })
}

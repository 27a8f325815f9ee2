//! The Packet exports.

pub mod read;
pub mod write;

use super::args::{self, Out};
use super::guard::guard;
use super::handle::Handle;
use crate::wire::packet::Packet;
use libc::c_void;

/// A buffer that is written at its end and read from a cursor, by bit or by byte. As long as only whole bytes are
/// written, the contents are those of XNA's `PacketWriter`.
///
/// A write that does not fit gives `NR_ERROR_BUFFER_TOO_SMALL`. A read past the end, or of a NaN or an infinity,
/// gives `NR_ERROR_BAD_PACKET`. Neither moves the packet's positions.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct nr_packet {
    pub id: u64,
}
handle!(nr_packet, Packet, Packet);

/// Creates an empty packet with room for `capacity` bytes, at most 16 MiB. It never allocates again.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nr_packet_create(capacity: usize, packet: *mut nr_packet) -> i32 {
    guard(|| {
        // SAFETY: the caller's contract.
        let packet = unsafe { Out::required("packet", packet) }?;
        packet.set(nr_packet::register(Packet::new(capacity)?)?);
        Ok(())
    })
}

/// Destroys a packet.
#[unsafe(no_mangle)]
pub extern "C" fn nr_packet_destroy(packet: nr_packet) -> i32 {
    guard(|| packet.destroy())
}

/// Empties the packet, to write it afresh.
#[unsafe(no_mangle)]
pub extern "C" fn nr_packet_clear(packet: nr_packet) -> i32 {
    guard(|| packet.lock().map(|mut packet| packet.clear()))
}

/// Replaces the contents with bytes that have arrived, to read them from the start.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nr_packet_set_bytes(packet: nr_packet, bytes: *const c_void, length: usize) -> i32 {
    // SAFETY: the caller's contract.
    guard(|| packet.lock()?.load(unsafe { args::bytes("bytes", bytes, length) }?))
}

/// Copies the contents out, to send them. The last byte is padded with zero bits.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nr_packet_get_bytes(
    packet: nr_packet,
    buffer: *mut c_void,
    capacity: usize,
    length: *mut usize,
) -> i32 {
    guard(|| {
        // SAFETY: the caller's contract.
        let (buffer, length) =
            unsafe { (args::bytes_mut("buffer", buffer, capacity)?, Out::required("length", length)?) };
        args::copy_out(packet.lock()?.contents(), buffer, &length)
    })
}

/// Gives the read cursor and the length of the contents, in bits. Either pointer may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nr_packet_tell(packet: nr_packet, position_bits: *mut usize, length_bits: *mut usize) -> i32 {
    guard(|| {
        // SAFETY: the caller's contract.
        let (position, length) = unsafe { (Out::optional(position_bits), Out::optional(length_bits)) };
        let packet = packet.lock()?;
        position.set(packet.read_position());
        length.set(packet.written_bits());
        Ok(())
    })
}

/// Moves the read cursor, to a bit counted from the start.
#[unsafe(no_mangle)]
pub extern "C" fn nr_packet_seek(packet: nr_packet, position_bits: usize) -> i32 {
    guard(|| packet.lock()?.seek(position_bits))
}

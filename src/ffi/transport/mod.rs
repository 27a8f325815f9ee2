//! The Transport exports. This file has its frame. A library that is built without it still has them all.

#![cfg_attr(not(has_transport), allow(unused))]

/// As `guard`, for an export that a library without the transport refuses.
macro_rules! guard_transport {
    ($body:expr) => {{
        #[cfg(has_transport)]
        let body = $body;
        #[cfg(not(has_transport))]
        let body = || -> $crate::error::Result { bail!(Unsupported, "this netreckon was built without the transport") };
        $crate::ffi::guard::guard(body)
    }};
}

#[cfg(has_transport)]
mod attached;
pub mod opening;
pub mod stats;
pub mod tokens;

use super::args::Out;
use super::handle::Handle;
use super::link::nr_link;
use crate::error::{ErrorKind, in_range};
use crate::time::MAX_TIME_S;

/// Carries one server's or one client's datagrams over UDP, encrypted, by the netcode 1.02 standard. It has no thread.
/// It numbers the clients, says the goodbyes, and deals with every error that a peer can cause, so the game calls no
/// `receive` or `write_packet` of its own. In a library that was built without it, its functions give
/// `NR_ERROR_UNSUPPORTED`. See docs/transport.md.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct nr_transport {
    pub id: u64,
}
#[cfg(has_transport)]
handle!(nr_transport, Transport, attached::Attached);

/// Destroys a transport. It disconnects its client, or all of its server's clients, tells the other ends, and closes
/// the sockets. To give a reason, call `nr_client_disconnect_with` or `nr_server_disconnect_with` first. The server or
/// client may have been destroyed already.
#[unsafe(no_mangle)]
pub extern "C" fn nr_transport_destroy(transport: nr_transport) -> i32 {
    if transport.id == 0 {
        return super::status::NR_OK;
    }
    guard_transport!(|| {
        match transport.lock().and_then(|mut transport| transport.close()) {
            Err(error) if error.kind() == ErrorKind::Busy => Err(error),
            _ => transport.destroy(),
        }
    })
}

/// Passes the datagrams that have arrived to the server or client. Call it at the start of each frame. It does not wait.
/// `now` is the time that the server or client is given, and may not go backward.
#[unsafe(no_mangle)]
pub extern "C" fn nr_transport_receive(transport: nr_transport, now: f64) -> i32 {
    guard_transport!(|| transport.lock()?.receive(now))
}

/// Sends the datagrams that are due. Call it after the server's ticks, or the client's steps.
#[unsafe(no_mangle)]
pub extern "C" fn nr_transport_send(transport: nr_transport, now: f64) -> i32 {
    guard_transport!(|| transport.lock()?.send(now))
}

/// Sleeps until a datagram arrives, until the time that `nr_transport_next_time` gives, or for `max_wait_s`, whichever is
/// first. Read the clock afresh for `now`. Other threads may use the server or client meanwhile.
#[unsafe(no_mangle)]
pub extern "C" fn nr_transport_wait(transport: nr_transport, now: f64, max_wait_s: f64) -> i32 {
    guard_transport!(|| {
        in_range("max_wait_s", max_wait_s, 0.0, MAX_TIME_S)?;
        let mut transport = transport.lock()?;
        let due = transport.next_time(now)?;
        transport.sockets.wait(max_wait_s.min(due - now))
    })
}

/// Gives the time of the next tick, or of the next datagram that is due if that is sooner, for a game that
/// sleeps in its own way. It is from `now` to 0.1 s later.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nr_transport_next_time(transport: nr_transport, now: f64, due_s: *mut f64) -> i32 {
    guard_transport!(|| {
        // SAFETY: the caller's contract.
        let due_s = unsafe { Out::required("due_s", due_s) }?;
        transport.lock()?.next_time(now).map(|due| due_s.set(due))
    })
}

/// Puts a link in the way of the datagrams that go out, and another in the way of those that come in. The null handle
/// means none. A link counts 28 bytes of headers with each datagram, and a server's is shared by all its clients. The
/// game may configure them, but must not send or receive on them, nor destroy them while the transport uses them.
#[unsafe(no_mangle)]
pub extern "C" fn nr_transport_set_links(transport: nr_transport, outgoing: nr_link, incoming: nr_link) -> i32 {
    guard_transport!(|| transport.lock()?.set_links([outgoing, incoming]))
}

// `renetcode` draws its random numbers from this. Importing it by name keeps it inside the static library, so a program
// that linked release 1.0.0 needs no further system library.
#[cfg(all(has_transport, windows))]
#[link(name = "bcrypt", kind = "raw-dylib")]
unsafe extern "system" {
    #[allow(dead_code)]
    fn BCryptGenRandom(algorithm: *mut libc::c_void, buffer: *mut u8, length: u32, flags: u32) -> u32;
}

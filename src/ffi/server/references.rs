//! The Server exports for references and parents.

use super::nr_server;
use crate::ffi::args::{self, Out};
use crate::ffi::guard::{done_if, guard};
use crate::ffi::handle::Handle;
use crate::schema::Reference;
use libc::c_void;

/// Gives a reference to an entity, for a field of `NR_KIND_REFERENCE` or `NR_KIND_PARENT`. It names this life only, so it
/// never comes to mean another entity that takes the id.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nr_server_get_reference(server: nr_server, id: u32, reference: *mut u64) -> i32 {
    guard(|| {
        // SAFETY: the caller's contract.
        let out = unsafe { Out::required("reference", reference) }?;
        server.lock()?.reference(id).map(|reference| out.set(Reference::to_bits(Some(reference))))
    })
}

/// Gives the id of the entity that a reference names, or `NR_EMPTY` if it is 0 or that entity has despawned. `id` may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nr_server_resolve(server: nr_server, reference: u64, id: *mut u32) -> i32 {
    guard(|| {
        // SAFETY: the caller's contract.
        let (out, server) = (unsafe { Out::optional(id) }, server.lock()?);
        let id = Reference::checked("reference", reference)?.and_then(|reference| server.resolve(reference));
        Ok(done_if(id.inspect(|&id| out.set(id)).is_some()))
    })
}

/// Rewrites `state`, a state of the entity `id`, so that it has this `parent` and stays where it is in the world. That
/// changes its position, its rotation and their rates. A `parent` of 0 gives the pose in the world. It stores nothing:
/// set the state afterwards. Gives `NR_ERROR_NOT_FOUND` if the parent has despawned.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nr_server_reparent(
    server: nr_server,
    id: u32,
    parent: u64,
    state: *mut c_void,
    state_size: usize,
) -> i32 {
    guard(|| {
        // SAFETY: the caller's contract.
        let state = unsafe { args::bytes_mut("state", state, state_size) }?;
        server.lock()?.reparent(id, Reference::checked("parent", parent)?, state)
    })
}

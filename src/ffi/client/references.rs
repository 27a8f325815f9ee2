//! The Client exports for references and parents.

use super::nr_client;
use crate::client::Space;
use crate::ffi::args::{self, Out};
use crate::ffi::guard::{done_if, guard};
use crate::ffi::handle::Handle;
use crate::schema::Reference;
use libc::c_void;

/// Gives a reference to an entity that is being drawn, for an input or a message, or `NR_EMPTY` and 0. In a step, `id`
/// is instead looked up among the newest entities that have come from the server, and those that steps have spawned.
/// Gives `NR_ERROR_INVALID_STATE` if nothing in the manifest has a reference.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nr_client_get_reference(client: nr_client, id: u32, reference: *mut u64) -> i32 {
    guard(|| {
        // SAFETY: the caller's contract.
        let out = unsafe { Out::required("reference", reference) }?;
        let reference = client.lock()?.reference(id)?;
        out.set(Reference::to_bits(reference));
        Ok(done_if(reference.is_some()))
    })
}

/// Gives the id of the entity that a reference names, or `NR_EMPTY` if it is 0 or that entity is not being drawn. In a
/// step it looks where `nr_client_get_reference` does. Just after a message's event it also finds an entity whose
/// despawn event is still to come. `id` may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nr_client_resolve(client: nr_client, reference: u64, id: *mut u32) -> i32 {
    guard(|| {
        // SAFETY: the caller's contract.
        let (out, mut client) = (unsafe { Out::optional(id) }, client.lock()?);
        let id = Reference::checked("reference", reference)?.and_then(|reference| client.resolve(reference));
        Ok(done_if(id.inspect(|&id| out.set(id)).is_some()))
    })
}

/// As `nr_server_reparent`, in a step. A parent that the client does not predict is taken to be where its motion will have
/// it at the step's tick. Gives `NR_EMPTY`, and changes nothing, if the old or the new parent is not in view. The entity may be
/// any in view. Gives `NR_ERROR_INVALID_STATE` between steps.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nr_client_reparent(
    client: nr_client,
    id: u32,
    parent: u64,
    state: *mut c_void,
    state_size: usize,
) -> i32 {
    guard(|| {
        // SAFETY: the caller's contract.
        let state = unsafe { args::bytes_mut("state", state, state_size) }?;
        client.lock()?.reparent(id, Reference::checked("parent", parent)?, state).map(done_if)
    })
}

/// As `nr_client_sample`, with the position, the rotation and their rates relative to the state's parent. It is for an
/// engine that puts the child under that parent in its own scene.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nr_client_sample_local(
    client: nr_client,
    entity_type: u32,
    id: u32,
    state: *mut c_void,
    state_size: usize,
) -> i32 {
    guard(|| {
        // SAFETY: the caller's contract.
        let state = unsafe { args::bytes_mut("state", state, state_size) }?;
        client.lock()?.sample(entity_type as usize, id, Space::Local, state).map(done_if)
    })
}

//! Inputs besides the first player's: those of other players, here or elsewhere, and a delay on the client's own.

use super::nr_client;
use crate::ffi::args::{self, OutStruct};
use crate::ffi::guard::{done_if, guard};
use crate::ffi::handle::Handle;
use crate::ffi::input_sender::check_input_size;
use libc::c_void;
use std::sync::Arc;

/// Whose input an entity has for a step, and how sure that is.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct nr_owner_input_info {
    pub struct_size: u32,
    /// The client that owns the entity.
    pub owner: u32,
    /// How many ticks the step is past the owner's newest known input, or 0 if this is the input itself. A guess keeps
    /// that input's values and buttons, and has no one-shots, shots or sums. After a second it is neutral.
    pub guessed_ticks: u32,
}
growable!(nr_owner_input_info, 12);

/// Writes the fields of the input that a predicted entity's owner has for the running step. That is the step's own input
/// for the client's own entities. For another player's it needs a type with `forward_inputs`, and the fields that are
/// not of `NR_SCOPE_EVERYONE` are neutral. A step that was given a wrong guess is replayed. `info` may be null.
///
/// Gives `NR_EMPTY` if the entity has no connected owner, or the server has forwarded none of its inputs. It fails as
/// `nr_client_set_predicted` does, and with `NR_ERROR_VERSION_MISMATCH` for another player on a server of release 1.0.0.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nr_client_get_owner_input(
    client: nr_client,
    id: u32,
    input: *mut c_void,
    input_size: usize,
    info: *mut nr_owner_input_info,
    info_size: usize,
) -> i32 {
    // SAFETY: the caller's contract.
    unsafe { nr_client_get_player_input(client, id, 0, input, input_size, info, info_size) }
}

/// Sets the input of a local player from 1 up, for the next `nr_client_advance`, which takes player 0's. One that is not set
/// again keeps its values and buttons, and has no one-shots, shots or sums. Gives `NR_ERROR_NOT_FOUND` unless `local_player` is
/// below `local_players`, and `NR_ERROR_VERSION_MISMATCH` on a server of release 1.0.0.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nr_client_set_player_input(
    client: nr_client,
    local_player: u32,
    input: *const c_void,
    input_size: usize,
) -> i32 {
    guard(|| {
        // SAFETY: the caller's contract.
        client.lock()?.set_player_input(local_player as usize, unsafe { args::bytes("input", input, input_size) }?)
    })
}

/// As `nr_client_get_owner_input`, for any one of the owner's local players. Gives `NR_EMPTY` if it has no such player.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nr_client_get_player_input(
    client: nr_client,
    id: u32,
    local_player: u32,
    input: *mut c_void,
    input_size: usize,
    info: *mut nr_owner_input_info,
    info_size: usize,
) -> i32 {
    guard(|| {
        // SAFETY: the caller's contract.
        let (input, info) =
            unsafe { (args::bytes_mut("input", input, input_size)?, OutStruct::optional("info", info, info_size)?) };
        let mut client = client.lock()?;
        check_input_size(client.manifest().input_schema().map(Arc::as_ref), input_size)?;
        let found = client.owner_input(id, local_player as usize, input)?.inspect(|found| {
            info.set(nr_owner_input_info { struct_size: 0, owner: found.owner, guessed_ticks: found.guessed_ticks });
        });
        Ok(done_if(found.is_some()))
    })
}

/// Has each input take effect this many ticks after it is sampled, up to a second's worth. The default is 0. The client
/// predicts that much less far, so its corrections are smaller, and its inputs reach the server as early as ever.
///
/// It may be called at any time: the prediction slows or hurries by a tenth until it is there. The delay is never more
/// than the client would otherwise predict, and there is none while it has authority over an entity.
#[unsafe(no_mangle)]
pub extern "C" fn nr_client_set_input_delay(client: nr_client, ticks: u32) -> i32 {
    guard(|| client.lock()?.set_input_delay(ticks))
}

//! The inputs and shots that a server takes from its clients' players.

use super::nr_server;
use crate::error::Result;
use crate::ffi::args::{self, OutStruct};
use crate::ffi::guard::{done_if, guard};
use crate::ffi::handle::Handle;
use crate::ffi::input_queue::{input_info, nr_input_info, shot_schema};
use crate::ffi::input_sender::check_input_size;
use crate::input::queue::take::Taken;
use crate::server::Server;
use libc::c_void;

/// The whole of a call that gives an input or a shot. `take` checks that `input` fits it, and gets it from the server.
///
/// # Safety
/// As for `nr_server_take_input`.
unsafe fn give_input(
    server: nr_server,
    (input, input_size): (*mut c_void, usize),
    (info, info_size): (*mut nr_input_info, usize),
    take: impl FnOnce(&mut Server) -> Result<Option<Taken>>,
) -> i32 {
    guard(|| {
        // SAFETY: the caller's contract.
        let (input, info) =
            unsafe { (args::bytes_mut("input", input, input_size)?, OutStruct::optional("info", info, info_size)?) };
        let mut server = server.lock()?;
        let schema = server.manifest().input_schema().cloned();
        let taken = take(&mut server)?.inspect(|taken| {
            schema.iter().for_each(|schema| schema.copy_fields(taken.input, input));
            info.set(input_info(taken));
        });
        Ok(done_if(taken.is_some()))
    })
}

/// Writes the fields of a client's input for the tick that is running, or gives `NR_EMPTY` if it has been taken. There
/// is one for each tick; under `NR_MISSING_WAIT` there may be none or several. Later queries for this client are in
/// the world as it saw it then. `info` may be null. Gives `NR_ERROR_INVALID_STATE` between ticks.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nr_server_take_input(
    server: nr_server,
    client: u32,
    input: *mut c_void,
    input_size: usize,
    info: *mut nr_input_info,
    info_size: usize,
) -> i32 {
    // SAFETY: the caller's contract.
    unsafe {
        give_input(server, (input, input_size), (info, info_size), |server| {
            check_input_size(server.manifest().input.as_deref(), input_size)?;
            server.take_input(client)
        })
    }
}

/// Writes the fields of the input of one of a client's `local_players`, which goes with the one that `nr_server_take_input`
/// last gave. That is player 0's. Later queries for this client are in the world as this player saw it. `info` may be null.
/// Gives `NR_EMPTY` if that call did, and `NR_ERROR_NOT_FOUND` if the client has no such player.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nr_server_get_player_input(
    server: nr_server,
    client: u32,
    local_player: u32,
    input: *mut c_void,
    input_size: usize,
    info: *mut nr_input_info,
    info_size: usize,
) -> i32 {
    // SAFETY: the caller's contract.
    unsafe {
        give_input(server, (input, input_size), (info, info_size), |server| {
            check_input_size(server.manifest().input.as_deref(), input_size)?;
            server.player_input(client, local_player as usize)
        })
    }
}

/// Writes the fields of a client's next shot, or gives `NR_EMPTY`. A shot is the whole sample of a frame that had an
/// `NR_INPUT_SHOT` set. Call it in a loop after `nr_server_take_input`: late shots come first, and any that is left is
/// dropped at the next tick. Later queries for this client are in the world as it saw it at that shot. `info` may be
/// null. Gives `NR_ERROR_INVALID_STATE` before the tick's input has been taken, or if the input has no such field.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nr_server_take_shot(
    server: nr_server,
    client: u32,
    input: *mut c_void,
    input_size: usize,
    info: *mut nr_input_info,
    info_size: usize,
) -> i32 {
    // SAFETY: the caller's contract.
    unsafe { nr_server_take_player_shot(server, client, 0, input, input_size, info, info_size) }
}

/// As `nr_server_take_shot`, for any one of a client's `local_players`. Each has its own shots.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nr_server_take_player_shot(
    server: nr_server,
    client: u32,
    local_player: u32,
    input: *mut c_void,
    input_size: usize,
    info: *mut nr_input_info,
    info_size: usize,
) -> i32 {
    // SAFETY: the caller's contract.
    unsafe {
        give_input(server, (input, input_size), (info, info_size), |server| {
            shot_schema(server.manifest().input_schema(), input_size)?;
            server.take_shot(client, local_player as usize)
        })
    }
}

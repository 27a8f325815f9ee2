//! Clips of one player's view, for a kill cam.

use crate::error::Result;
use crate::ffi::args::{self, Out};
use crate::ffi::event::{self, NR_DELIVERY_RELIABLE};
use crate::ffi::guard::guard;
use crate::ffi::handle::Handle;
use crate::ffi::server::nr_server;
use crate::schema::Scope;
use crate::server::ClipSettings;
use libc::c_void;

/// As `NR_REVEAL_TEAM` for the entities that were on the team of the client that the clip is sent to, and otherwise as
/// `NR_REVEAL_PUBLIC`.
pub const NR_REVEAL_DEFAULT: u32 = 0;
/// The fields that everyone receives.
pub const NR_REVEAL_PUBLIC: u32 = 1;
/// Those, and the fields and entities that the player received for being on a team.
pub const NR_REVEAL_TEAM: u32 = 2;
/// All that the player received: its owner-only fields too, and the messages that were sent to it alone.
pub const NR_REVEAL_OWNER: u32 = 3;

/// The type of message that the bindings' game layers send a clip in. A game of its own may use any.
pub const NR_CLIP_MESSAGE_TYPE: u32 = 0x434c_4950;

/// Which seconds a clip has, and what it reveals. See docs/kill-cam.md.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct nr_clip_config {
    pub struct_size: u32,
    /// Which fields it has: an `NR_REVEAL_` constant.
    pub reveal: u32,
    /// Its length in game time, from 0.1. It is shorter if less has been kept. Default 4.
    pub length_s: f64,
    /// How long ago it ends. The default is 0, for the player's last snapshot.
    pub ago_s: f64,
    /// 1 adds the entities that the player could not see, with the fields that everyone receives. Default 0.
    pub all_entities: u32,
    /// 1 has the messages to everyone and to the clip's entities, for their sounds and effects. Default 1.
    pub messages: u32,
}
growable!(nr_clip_config, 32);

impl Default for nr_clip_config {
    fn default() -> Self {
        Self { struct_size: 0, reveal: NR_REVEAL_DEFAULT, length_s: 4.0, ago_s: 0.0, all_entities: 0, messages: 1 }
    }
}

unsafe fn settings(config: *const nr_clip_config) -> Result<ClipSettings> {
    // SAFETY: the caller's contract.
    let config = unsafe { args::config(config) }?;
    let [public, team, owner] = Scope::AUDIENCES.map(Some);
    Ok(ClipSettings {
        length_s: config.length_s,
        ago_s: config.ago_s,
        reveal: args::choice("reveal", config.reveal, &[None, public, team, owner])?,
        shows_unseen: args::switch("all_entities", config.all_entities)?,
        has_messages: args::switch("messages", config.messages)?,
    })
}

/// Fills a config with the defaults.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nr_clip_config_init(config: *mut nr_clip_config, config_size: usize) -> i32 {
    // SAFETY: the caller's contract.
    guard(|| unsafe { args::init(config, config_size) })
}

/// From now on, keeps this much of the match to cut clips from, up to 120 seconds. 0, the default, keeps nothing. A change
/// of level drops what has been kept. So does a lack of memory, and clips then give `NR_ERROR_OUT_OF_MEMORY` until this is called
/// again or the level changes.
#[unsafe(no_mangle)]
pub extern "C" fn nr_server_keep_clips(server: nr_server, kept_s: f64) -> i32 {
    guard(|| server.lock()?.keep_clips(kept_s))
}

/// With `withheld` 1, no clip has a type's entities or their children, whatever its config. It is for what only an
/// owner sees, such as an inventory.
#[unsafe(no_mangle)]
pub extern "C" fn nr_server_withhold_from_clips(server: nr_server, entity_type: u32, withheld: u32) -> i32 {
    guard(|| server.lock()?.withhold_type(entity_type as usize, args::switch("withheld", withheld)?))
}

/// Sends `client` the last seconds as `player` drew them, in a reliable message whose bytes are a recording. That is
/// usually large, so it needs the client's `max_message_bytes`, and is best sent on a channel of its own. `player` may have
/// left since. `config` may be null.
///
/// Gives `NR_ERROR_NOT_FOUND` if nothing of that player's view has been kept, and fails as `nr_server_send_on_channel` does.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nr_server_send_clip(
    server: nr_server,
    client: u32,
    player: u32,
    channel: u32,
    message_type: u32,
    config: *const nr_clip_config,
) -> i32 {
    guard(|| {
        // SAFETY: the caller's contract.
        let settings = unsafe { settings(config) }?;
        server.lock()?.send_clip(
            client,
            player,
            event::envelope(channel, message_type, NR_DELIVERY_RELIABLE)?,
            settings,
        )
    })
}

/// As `nr_server_send_clip`, but the bytes go to `buffer`, to be stored or sent in another way. `length` gets their number,
/// also with `NR_ERROR_BUFFER_TOO_SMALL`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nr_server_write_clip(
    server: nr_server,
    player: u32,
    config: *const nr_clip_config,
    buffer: *mut c_void,
    capacity: usize,
    length: *mut usize,
) -> i32 {
    guard(|| {
        // SAFETY: the caller's contract.
        let (settings, buffer, length) = unsafe {
            (settings(config)?, args::bytes_mut("buffer", buffer, capacity)?, Out::required("length", length)?)
        };
        args::copy_out(&server.lock()?.cut_clip(None, player, settings)?, buffer, &length)
    })
}

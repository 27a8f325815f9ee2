//! Clips of one player's view, which the server cuts and a client gets by a signal.

use super::Run;
use super::network::HOST;
use crate::error::Result;
use crate::ffi::{Settings, c, filled, sized};
use godot::prelude::*;

/// A reliable message on it waits for a clip, so it is the one that a game is least likely to use.
const CHANNEL: u32 = c::CHANNEL_COUNT - 1;
/// A clip that does not fit is cut a second time, and few are this long.
const USUAL_BYTES: usize = 256 << 10;

impl Run {
    pub fn make_clip(&self, player: u32, settings: &VarDictionary) -> Result<PackedByteArray> {
        let (server, config) = (self.server()?, self.clip_config(player, settings)?);
        Ok(sized(USUAL_BYTES, |bytes, length| c::server_write_clip(server, player, &config, bytes, length))?.into())
    }

    pub fn send_clip(&self, receiver: u32, player: u32, settings: &VarDictionary) -> Result {
        let server = self.server()?;
        ensure!(receiver != c::NO_CLIENT, ERR_INVALID_PARAMETER, "a clip goes to one peer, and 0 is none");
        if receiver == HOST && self.is_host() {
            self.tell("clip_received", vslice![self.make_clip(player, settings)?]);
            return Ok(());
        }
        let config = self.clip_config(player, settings)?;
        c::server_send_clip(server, receiver, player, CHANNEL, c::CLIP_MESSAGE_TYPE, &config).map(drop)
    }

    /// A client's own recording may have the clips that it was sent, and playing that must not set off a kill cam.
    pub(super) fn hear_clip(&self, bytes: &[u8]) {
        if !self.is_playing() {
            let clip = PackedByteArray::from(bytes);
            self.postpone(move |run| run.tell("clip_received", vslice![clip]));
        }
    }

    fn clip_config(&self, player: u32, settings: &VarDictionary) -> Result<c::ClipConfig> {
        ensure!(self.keeps_clips, ERR_UNCONFIGURED, "set the session's keep_for_clips before it starts");
        ensure!(player != c::NO_CLIENT, ERR_INVALID_PARAMETER, "only a player has a view, and peer 0 is none");
        let mut config = filled(c::clip_config_init)?;
        config.apply(settings)?;
        Ok(config)
    }
}

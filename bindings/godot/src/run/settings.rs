//! Makes the library's server and client as a session's properties say.

use super::Part;
use super::reader::Reader;
use crate::declare::Game;
use crate::error::Result;
use crate::ffi::{Owned, Settings, c, filled};
use crate::nodes::session::NetreckonSession;
use crate::nodes::synchronizer::Mode;

/// From one client, so that a game which passes messages on cannot be made to fill the others' backlogs.
const MESSAGES_A_SECOND: f64 = 120.0;
const LOGGED_CORRECTIONS: u32 = 256;
/// The longest clip that a client takes, unless its settings have `max_message_bytes`.
const CLIP_BYTES: u64 = 4 << 20;

pub fn make_server(game: &Game, session: &NetreckonSession) -> Result<Owned<c::Server>> {
    let mut config = filled(c::server_config_init)?;
    config.max_message_rate = MESSAGES_A_SECOND;
    config.apply(&session.server_settings).map_err(|error| error.within("server_settings"))?;
    let is_supported = config.approve_clients == 0 && config.missing_input != c::MISSING_WAIT;
    ensure!(
        is_supported,
        ERR_UNAVAILABLE,
        "server_settings: the addon does not approve clients, or wait for missing inputs"
    );
    let server = Owned::new(|server| c::server_create(game.manifest.get(), &config, server), c::server_destroy)?;
    c::server_keep_clips(server.get(), session.keep_for_clips).map_err(|error| error.within("keep_for_clips"))?;
    for kind in game.types.iter().filter(|kind| kind.is_withheld) {
        c::server_withhold_from_clips(server.get(), kind.number, 1)?;
    }
    Ok(server)
}

/// With a `reader`, the client plays that.
pub fn make_client(
    game: &Game,
    session: &NetreckonSession,
    part: Part,
    reader: Option<&Reader>,
) -> Result<Owned<c::Client>> {
    let mut config = filled(c::client_config_init)?;
    config.max_corrections = if session.log_corrections { LOGGED_CORRECTIONS } else { 0 };
    config.max_message_bytes = CLIP_BYTES;
    // A client with nothing of its own to send only answers snapshots.
    if game.input.is_none() && game.types.iter().all(|kind| kind.owner_mode != Mode::Authoritative) {
        config.send_rate = session.send_rate.max(1.0);
    }
    config.apply(&session.client_settings).map_err(|error| error.within("client_settings"))?;
    ensure!(config.local_players == 1, ERR_UNAVAILABLE, "client_settings: the addon has one local player");
    // A host has the server's level.
    config.loads_levels = (part == Part::Client).into();
    let create = |client: &mut c::Client| match reader {
        Some(reader) => c::client_play(game.manifest.get(), reader.handle(), &config, client),
        None => c::client_create(game.manifest.get(), &config, client),
    };
    let client = Owned::new(create, c::client_destroy)?;
    for kind in &game.types {
        if let Some(state) = &kind.default_state {
            // A scene's own values need not be fit to send, as a direction of zero is not. The library then has zeros.
            _ = c::client_set_default_state(client.get(), kind.number, state);
        }
        c::client_watch_lifecycle(client.get(), kind.number)?;
        for (field, _) in (0..).zip(&kind.members).filter(|(_, member)| member.is_watched) {
            c::client_watch_field(client.get(), kind.number, field)?;
        }
    }
    Ok(client)
}

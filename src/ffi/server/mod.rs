//! The Server exports. This file has its life and its tick.

pub mod audiences;
pub mod inputs;
pub mod levels;
pub mod messages;
pub mod peers;
pub mod references;
pub mod shots;
pub mod stats;
pub mod world;

use super::args::{self, Out};
use super::guard::{done_if, guard};
use super::handle::Handle;
use super::input_queue::missing_input;
use super::manifest::nr_manifest;
use crate::error::in_range;
use crate::input::queue::QueueConfig;
use crate::server::{Server, ServerSettings};

/// The authority over a replicated world. The game gives it datagrams, the time and its entities' states, and gets
/// back inputs, events and datagrams. It owns no socket. The game numbers its clients and entities as it likes; a
/// call about one that does not exist gives `NR_ERROR_NOT_FOUND`. See docs/replication.md.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct nr_server {
    pub id: u64,
}
handle!(nr_server, Server, Server);

/// The settings of a server.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct nr_server_config {
    pub struct_size: u32,
    /// From 1 to 4,096. Default 256.
    pub max_clients: u32,
    /// From 1 to 1,048,576, the default. Memory is taken only as entities spawn.
    pub max_entities: u32,
    /// The backlog of messages, for each client, direction, channel and kind of delivery: 1 to 16,384. Default 1,024.
    pub max_messages: u32,
    /// What a tick gets when its input has not arrived: an `NR_MISSING_` constant. Default `NR_MISSING_REPEAT`.
    pub missing_input: u32,
    /// Must be 0.
    pub reserved: u32,
    /// The number of the first tick. Default 0.
    pub first_tick: i64,
    /// The ceiling of each client's budget, counting our datagrams and not the transport's headers: at least 500.
    /// Default 64,000.
    pub bytes_per_second: f64,
    /// A client that is silent for this long is disconnected, 0.1 to 300. Default 15.
    pub timeout_s: f64,
    /// After a stall, at most this much time is made up in ticks, and the rest is dropped: 0 to 10. Default 0.25.
    pub max_catch_up_s: f64,
    /// An entity leaves a view at this share beyond the radius that it enters at, 0 to 10. Default 0.1.
    pub view_hysteresis: f64,
    /// Lag compensation never goes further back than this, 0 to 60. Default 1.
    pub max_rewind_s: f64,
    /// Nor further than a client's round trip plus this, 0 to 60. Default 0.5.
    pub max_playback_delay_s: f64,
    /// The longest message that a client may send, up to 64 MiB. The default is 0, for no more than fits a datagram.
    pub max_message_bytes: u64,
    /// 1 turns congestion control off, so that each budget stays at its ceiling. Default 0.
    pub fixed_budget: u32,
    /// 1 has each client wait for the game's answer to an `NR_EVENT_JOIN_REQUEST`. Default 0.
    pub approve_clients: u32,
    /// A client that is not ready this long after a level began, or after it joined, is disconnected: 1 to 300. Until
    /// then `timeout_s` does not apply to it. Default 120.
    pub max_loading_s: f64,
    /// The most messages a second that the game is given from one client, after a burst of one second's. The rest wait.
    /// Set it if the game passes messages on, so that one client cannot fill the others' backlogs. The default is 0, for no limit.
    pub max_message_rate: f64,
    /// 1 spreads the clients' snapshots over the ticks of a send interval, so that no one tick writes them all. A recording
    /// that follows a player then shows that player's view less exactly. Default 0.
    pub stagger_snapshots: u32,
    /// 1 codes snapshots in fewer bytes, and takes more time at both ends to do it. Clients need no setting. Default 0.
    pub compact_snapshots: u32,
}
growable!(nr_server_config, 80);

impl Default for nr_server_config {
    fn default() -> Self {
        let settings = ServerSettings::default();
        Self {
            struct_size: 0,
            max_clients: settings.max_clients as u32,
            max_entities: settings.max_entities as u32,
            max_messages: settings.max_messages as u32,
            missing_input: settings.inputs.missing as u32,
            reserved: 0,
            first_tick: settings.first_tick,
            bytes_per_second: settings.bytes_per_second,
            timeout_s: settings.timeout_s,
            max_catch_up_s: settings.max_catch_up_s,
            view_hysteresis: settings.view_hysteresis,
            max_rewind_s: settings.inputs.max_rewind_s,
            max_playback_delay_s: settings.inputs.max_playback_delay_s,
            max_message_bytes: settings.max_message_bytes as u64,
            fixed_budget: settings.fixed_budget.into(),
            approve_clients: settings.approve_clients.into(),
            max_loading_s: settings.max_loading_s,
            max_message_rate: settings.max_message_rate,
            stagger_snapshots: settings.stagger_snapshots.into(),
            compact_snapshots: settings.compact_snapshots.into(),
        }
    }
}

/// Fills a config with the defaults.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nr_server_config_init(config: *mut nr_server_config, config_size: usize) -> i32 {
    // SAFETY: the caller's contract.
    guard(|| unsafe { args::init(config, config_size) })
}

/// Creates a server with an empty world. `config` may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nr_server_create(
    manifest: nr_manifest,
    config: *const nr_server_config,
    server: *mut nr_server,
) -> i32 {
    guard(|| {
        // SAFETY: the caller's contract.
        let (config, server) = unsafe { (args::config(config)?, Out::required("server", server)?) };
        in_range("reserved", config.reserved, 0, 0)?;
        let settings = ServerSettings {
            max_clients: config.max_clients as usize,
            max_entities: config.max_entities as usize,
            max_messages: config.max_messages as usize,
            first_tick: config.first_tick,
            bytes_per_second: config.bytes_per_second,
            fixed_budget: args::switch("fixed_budget", config.fixed_budget)?,
            max_message_bytes: config.max_message_bytes.try_into().unwrap_or(usize::MAX),
            approve_clients: args::switch("approve_clients", config.approve_clients)?,
            timeout_s: config.timeout_s,
            max_loading_s: config.max_loading_s,
            max_message_rate: config.max_message_rate,
            stagger_snapshots: args::switch("stagger_snapshots", config.stagger_snapshots)?,
            compact_snapshots: args::switch("compact_snapshots", config.compact_snapshots)?,
            max_catch_up_s: config.max_catch_up_s,
            view_hysteresis: config.view_hysteresis,
            inputs: QueueConfig {
                missing: missing_input(config.missing_input)?,
                max_rewind_s: config.max_rewind_s,
                max_playback_delay_s: config.max_playback_delay_s,
                ..QueueConfig::default()
            },
        };
        server.set(nr_server::register(Server::new(manifest.retain()?, settings)?)?);
        Ok(())
    })
}

/// Destroys a server. Its clients are not told, and time out.
#[unsafe(no_mangle)]
pub extern "C" fn nr_server_destroy(server: nr_server) -> i32 {
    guard(|| server.destroy())
}

/// Ends the tick that is running and starts the next, or gives `NR_EMPTY` if that is not due yet. Call it in a loop,
/// and simulate one tick for each `NR_OK`. The first call starts the first tick. Changes made between ticks belong to
/// the next one, so write the packets before making them. `now` may not go backward. `tick` may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nr_server_next_tick(server: nr_server, now: f64, tick: *mut i64) -> i32 {
    guard(|| {
        // SAFETY: the caller's contract.
        let tick = unsafe { Out::optional(tick) };
        Ok(done_if(server.lock()?.next_tick(now)?.inspect(|&started| tick.set(started)).is_some()))
    })
}

/// Gives the time at which the next tick is due, for a server that sleeps until then. It is never before `now`. Gives
/// `NR_EMPTY` in a pause, and before the first call of `nr_server_next_tick`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nr_server_next_tick_time(server: nr_server, now: f64, due_s: *mut f64) -> i32 {
    guard(|| {
        // SAFETY: the caller's contract.
        let due_s = unsafe { Out::required("due_s", due_s) }?;
        Ok(done_if(server.share()?.next_tick_time(now)?.inspect(|&due| due_s.set(due)).is_some()))
    })
}

/// Has ticks come `time_scale` times as often, from the next `nr_server_next_tick` on: 0.05 to 4, rounded to thousandths. Each
/// still simulates the same time. 0 pauses, and that call then gives `NR_EMPTY`: go on making it, and take events outside
/// the ticks. Clients follow by themselves. While one of release 1.0.0 is connected, any scale but 0 and 1 gives
/// `NR_ERROR_VERSION_MISMATCH`. See docs/pause.md.
#[unsafe(no_mangle)]
pub extern "C" fn nr_server_set_time_scale(server: nr_server, time_scale: f64) -> i32 {
    guard(|| server.lock()?.set_time_scale(time_scale))
}

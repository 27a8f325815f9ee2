//! The Client exports. This file has its life and its packets.

pub mod frame;
pub mod inputs;
pub mod messages;
pub mod references;
pub mod spawns;
pub mod stats;

use super::args::{self, Out};
use super::event;
use super::guard::{done_if, guard};
use super::handle::Handle;
use super::manifest::nr_manifest;
use super::server::nr_server;
use crate::client::{Client, ClientSettings};
use crate::connection::Reason;
use crate::error::{Result, in_range};
use crate::host;
use crate::input::sender::SenderConfig;
use libc::{c_char, c_void};

/// A player's view of a server's world. The game gives it datagrams, the time and the input, and gets back ticks to
/// simulate, states to draw, events and datagrams. It starts to connect at once, and serves one connection: to
/// reconnect, create another. See docs/replication.md.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct nr_client {
    pub id: u64,
}
handle!(nr_client, Client, Client);

/// The settings of a client.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct nr_client_config {
    pub struct_size: u32,
    /// The backlog of messages, for each direction, channel and kind of delivery: 1 to 16,384. Default 1,024.
    pub max_messages: u32,
    /// The room in the correction log, up to 65,536. The default is 0, which turns it off.
    pub max_corrections: u32,
    /// If not 0, every new tick is followed by a trial replay of this many, and the first field that comes out
    /// differently is logged. It needs `max_corrections`. Default 0.
    pub self_test_ticks: u32,
    /// The connection ends when the server has been silent for this long, 0.1 to 300. Default 15.
    pub timeout_s: f64,
    /// Packets a second to the server, 1 to 240, rounded to a whole number of ticks apart. Default 60.
    pub send_rate: f64,
    /// How long a correction takes to leave the drawing, and the least that a change of mode does, 0 (at once) to 60.
    /// Default 0.3.
    pub ease_s: f64,
    /// Bounds on the playback delay that is picked from the link. Equal bounds fix it. Defaults 0 and 2.
    pub min_delay_s: f64,
    pub max_delay_s: f64,
    /// How far interpolated entities are carried past the newest snapshot, 0 to 60. Default 0.25. One that the server
    /// leaves out of its snapshots may be carried 1.5 s further. With 0, it is drawn later than the rest instead.
    pub max_extrapolation_s: f64,
    /// How far a dead-reckoned entity is carried past its newest state, 0 to 60. Default 1.
    pub max_reckoning_s: f64,
    /// Prediction stops this far ahead of the server's last word, which bounds a replay: 0.1 to 10. Default 2.
    pub max_prediction_s: f64,
    /// The least lead that inputs keep for jitter, on top of the link's least delay, 0 to 1. Default 0.005.
    pub input_margin_s: f64,
    /// The ceiling of the budget for what it sends: at least 500. Default 360,000.
    pub bytes_per_second: f64,
    /// Asks for fewer snapshots a second than the manifest's, 0.5 to 240. The default is 0, for all of them.
    pub snapshot_rate: f64,
    /// The longest message that the server may send, up to 64 MiB. The default is 0, for no more than fits a datagram.
    pub max_message_bytes: u64,
    /// 1 turns congestion control off, so that the budget stays at its ceiling. Default 0.
    pub fixed_budget: u32,
    /// 1 has the client get `NR_EVENT_LEVEL`, and has the server wait until it is ready for that level. Default 0.
    pub loads_levels: u32,
    /// The players at this client, 1 to 8, each with its own inputs and shots. Default 1. See docs/split-screen.md.
    pub local_players: u32,
    /// Must be 0.
    pub reserved: u32,
}
growable!(nr_client_config, 88);

impl Default for nr_client_config {
    fn default() -> Self {
        let settings = ClientSettings::default();
        Self {
            struct_size: 0,
            max_messages: settings.max_messages as u32,
            max_corrections: settings.max_corrections,
            self_test_ticks: settings.self_test_ticks,
            timeout_s: settings.timeout_s,
            send_rate: settings.send_rate,
            ease_s: settings.ease_s,
            min_delay_s: settings.min_delay_s,
            max_delay_s: settings.max_delay_s,
            max_extrapolation_s: settings.max_extrapolation_s,
            max_reckoning_s: settings.max_reckoning_s,
            max_prediction_s: settings.inputs.max_ahead_s,
            input_margin_s: settings.inputs.pacing.margin_s,
            bytes_per_second: settings.bytes_per_second,
            snapshot_rate: settings.snapshot_rate,
            max_message_bytes: settings.max_message_bytes as u64,
            fixed_budget: settings.fixed_budget.into(),
            loads_levels: settings.loads_levels.into(),
            local_players: settings.local_players as u32,
            reserved: 0,
        }
    }
}

impl nr_client_config {
    pub(super) fn settings(&self) -> Result<ClientSettings> {
        let max_ahead_s = in_range("max_prediction_s", self.max_prediction_s, 0.1, 10.0)?;
        let mut inputs = SenderConfig { max_ahead_s, ..SenderConfig::default() };
        inputs.pacing.margin_s = self.input_margin_s;
        in_range("reserved", self.reserved, 0, 0)?;
        Ok(ClientSettings {
            local_players: self.local_players as usize,
            timeout_s: self.timeout_s,
            send_rate: self.send_rate,
            ease_s: self.ease_s,
            min_delay_s: self.min_delay_s,
            max_delay_s: self.max_delay_s,
            max_extrapolation_s: self.max_extrapolation_s,
            max_reckoning_s: self.max_reckoning_s,
            max_messages: self.max_messages as usize,
            max_corrections: self.max_corrections,
            self_test_ticks: self.self_test_ticks,
            bytes_per_second: self.bytes_per_second,
            fixed_budget: args::switch("fixed_budget", self.fixed_budget)?,
            max_message_bytes: self.max_message_bytes.try_into().unwrap_or(usize::MAX),
            snapshot_rate: self.snapshot_rate,
            loads_levels: args::switch("loads_levels", self.loads_levels)?,
            inputs,
        })
    }
}

/// Fills a config with the defaults.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nr_client_config_init(config: *mut nr_client_config, config_size: usize) -> i32 {
    // SAFETY: the caller's contract.
    guard(|| unsafe { args::init(config, config_size) })
}

/// Creates a client. `config` may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nr_client_create(
    manifest: nr_manifest,
    config: *const nr_client_config,
    client: *mut nr_client,
) -> i32 {
    guard(|| {
        // SAFETY: the caller's contract.
        let (config, client) = unsafe { (args::config(config)?, Out::required("client", client)?) };
        let settings = config.settings()?;
        client.set(nr_client::register(Client::new(manifest.retain()?, settings)?)?);
        Ok(())
    })
}

/// Destroys a client. A remote server is not told, unless `nr_client_disconnect` and its packets came first.
#[unsafe(no_mangle)]
pub extern "C" fn nr_client_destroy(client: nr_client) -> i32 {
    guard(|| client.destroy())
}

/// Has the client's hello carry the game's own bytes, such as a name or a ticket, for a server with `approve_clients`.
/// Call it before the first packet is written. There is room for the `mtu` less 58 bytes, and less 4 for each type
/// and each declared message.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nr_client_set_hello(client: nr_client, bytes: *const c_void, length: usize) -> i32 {
    // SAFETY: the caller's contract.
    guard(|| client.lock()?.set_hello(unsafe { args::bytes("bytes", bytes, length) }?))
}

/// Takes a datagram from the server. `now` is when it arrived, which may be before the latest frame.
///
/// Gives `NR_DUPLICATE` for a repeat, `NR_LATE` for a packet that was overtaken, of which only the messages are taken,
/// and `NR_ERROR_BAD_PACKET` for one that is refused whole.
///
/// If the server turns the client away, it gives `NR_ERROR_VERSION_MISMATCH`, `NR_ERROR_SCHEMA_MISMATCH` or
/// `NR_ERROR_LIMIT` with the cause, and `NR_EVENT_DISCONNECTED` follows.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nr_client_receive(client: nr_client, now: f64, bytes: *const c_void, length: usize) -> i32 {
    // SAFETY: the caller's contract.
    guard(|| client.lock()?.receive(now, unsafe { args::bytes("bytes", bytes, length) }?))
}

/// Gives the next datagram for the server, or `NR_EMPTY`. Call it in a loop every frame, after the steps. `capacity`
/// must be at least the manifest's `mtu`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nr_client_write_packet(
    client: nr_client,
    now: f64,
    buffer: *mut c_void,
    capacity: usize,
    length: *mut usize,
) -> i32 {
    guard(|| {
        // SAFETY: the caller's contract.
        let (buffer, length) =
            unsafe { (args::bytes_mut("buffer", buffer, capacity)?, Out::required("length", length)?) };
        let mut client = client.lock()?;
        args::give_datagram(client.write_packet(now, buffer), client.manifest().mtu(), &length)
    })
}

/// Gives the time at which the next datagram is due if the game does nothing more, or `NR_EMPTY` if there will be none.
/// It is for a game that sleeps. One that writes its packets every frame has no need of it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nr_client_next_packet_time(client: nr_client, now: f64, due_s: *mut f64) -> i32 {
    guard(|| {
        // SAFETY: the caller's contract.
        let due_s = unsafe { Out::required("due_s", due_s) }?;
        Ok(done_if(client.lock()?.next_packet_time(now)?.inspect(|&due| due_s.set(due)).is_some()))
    })
}

/// Host mode: in place of receiving and writing packets, passes them straight between this client and a server in the
/// same process, which knows it as `client_id`. Call it twice a frame with the frame's `now`: after the client's steps,
/// and after the server's ticks. The client then has no input lead and no playback delay.
#[unsafe(no_mangle)]
pub extern "C" fn nr_client_exchange(client: nr_client, now: f64, server: nr_server, client_id: u32) -> i32 {
    guard(|| host::exchange(&mut *server.lock()?, now, client_id, &mut *client.lock()?))
}

/// Says that the game has loaded the level of the last `NR_EVENT_LEVEL` that it took, so that the server sends it the world.
/// Gives `NR_LATE` if another such event is on its way, and `NR_DUPLICATE` if it has said so already. Gives
/// `NR_ERROR_INVALID_STATE` before the first such event, and `NR_ERROR_VERSION_MISMATCH` with a server of release 1.0.0.
#[unsafe(no_mangle)]
pub extern "C" fn nr_client_mark_ready(client: nr_client) -> i32 {
    guard(|| client.lock()?.mark_ready())
}

/// Ends the connection, and has a goodbye written. Messages that have not been acknowledged may be lost; those that
/// have arrived reach the server's game before the goodbye does.
#[unsafe(no_mangle)]
pub extern "C" fn nr_client_disconnect(client: nr_client) -> i32 {
    guard(|| client.lock().map(|mut client| client.disconnect(Reason::Closed.into())))
}

/// As `nr_client_disconnect`, and tells the server why: the game's own `code`, and up to 200 bytes of UTF-8 `text`,
/// which may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn nr_client_disconnect_with(client: nr_client, code: u32, text: *const c_char) -> i32 {
    guard(|| {
        // SAFETY: the caller's contract.
        let goodbye = unsafe { event::goodbye(Reason::Closed, code, text) }?;
        client.lock().map(|mut client| client.disconnect(goodbye))
    })
}

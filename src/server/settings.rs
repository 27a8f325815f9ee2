//! A server's settings.

use crate::connection::ConnectionConfig;
use crate::connection::flow::budget::BudgetConfig;
use crate::error::{Result, in_range};
use crate::input::queue::QueueConfig;
use crate::manifest::{MAX_ENTITIES, Manifest};
use crate::snapshot::level::MAX_LOADING_S;
use crate::time::MAX_TICK;

const MAX_CLIENTS: usize = 4096;
/// A little more than the first snapshot of the default budget.
const FIRST_FLIGHT_BYTES: usize = 8000;

#[derive(Clone, Copy, Debug)]
pub struct ServerSettings {
    pub max_clients: usize,
    pub max_entities: usize,
    pub max_messages: usize,
    /// 0 for no limit.
    pub max_message_rate: f64,
    pub first_tick: i64,
    pub bytes_per_second: f64,
    pub fixed_budget: bool,
    pub max_message_bytes: usize,
    pub approve_clients: bool,
    pub stagger_snapshots: bool,
    pub compact_snapshots: bool,
    pub timeout_s: f64,
    pub max_loading_s: f64,
    pub max_catch_up_s: f64,
    pub view_hysteresis: f64,
    pub inputs: QueueConfig,
}

impl Default for ServerSettings {
    fn default() -> Self {
        Self {
            max_clients: 256,
            max_entities: MAX_ENTITIES,
            max_messages: 1024,
            max_message_rate: 0.0,
            first_tick: 0,
            bytes_per_second: 64_000.0,
            fixed_budget: false,
            max_message_bytes: 0,
            approve_clients: false,
            stagger_snapshots: false,
            compact_snapshots: false,
            timeout_s: 15.0,
            max_loading_s: 120.0,
            max_catch_up_s: 0.25,
            view_hysteresis: 0.1,
            inputs: QueueConfig::default(),
        }
    }
}

impl ServerSettings {
    /// The game chose the ceiling with its players' links in mind, so a connection starts there.
    pub fn connection(&self, manifest: &Manifest) -> ConnectionConfig {
        ConnectionConfig {
            mtu: manifest.mtu(),
            tick_s: manifest.tick_s(),
            timeout_s: self.timeout_s,
            max_messages: self.max_messages,
            datagram_message_bytes: manifest.datagram_message_bytes(),
            max_message_bytes: self.max_message_bytes,
            budget: BudgetConfig {
                ceiling: self.bytes_per_second,
                first_rate: f64::INFINITY,
                first_flight: FIRST_FLIGHT_BYTES.max(2 * manifest.mtu()),
                is_fixed: self.fixed_budget,
            },
        }
    }

    pub fn check(&self, manifest: &Manifest) -> Result {
        self.connection(manifest).check()?;
        self.inputs.check()?;
        manifest.check_revision_2_settings(&[
            ("max_message_bytes", self.max_message_bytes > manifest.datagram_message_bytes()),
            ("stagger_snapshots", self.stagger_snapshots),
            ("compact_snapshots", self.compact_snapshots),
        ])?;
        in_range("max_clients", self.max_clients, 1, MAX_CLIENTS)?;
        in_range("max_entities", self.max_entities, 1, MAX_ENTITIES)?;
        in_range("max_message_rate", self.max_message_rate, 0.0, 1e6)?;
        in_range("first_tick", self.first_tick, -MAX_TICK / 4, MAX_TICK / 4)?;
        in_range("max_loading_s", self.max_loading_s, 1.0, MAX_LOADING_S)?;
        in_range("max_catch_up_s", self.max_catch_up_s, 0.0, 10.0)?;
        in_range("view_hysteresis", self.view_hysteresis, 0.0, 10.0).map(drop)
    }
}

//! A client's settings.

use super::scene::SceneSettings;
use crate::connection::ConnectionConfig;
use crate::connection::flow::budget::BudgetConfig;
use crate::connection::flow::congestion::USUAL_RATE;
use crate::connection::handshake::{Hello, Revision, Terms};
use crate::connection::header::HEADER_ALLOWANCE;
use crate::error::{Result, in_range};
use crate::input::MAX_LOCAL_PLAYERS;
use crate::input::coder::max_input_bits;
use crate::input::guests::GuestSenders;
use crate::input::sender::SenderConfig;
use crate::manifest::Manifest;
use crate::playback::easing::DEFAULT_EASE_S;
use crate::time::timeline::{DEFAULT_MAX_DELAY_S, DEFAULT_MAX_EXTRAPOLATION_S};

/// What a block of one input takes besides its fields.
const BLOCK_HEAD_BYTES: usize = 16;

#[derive(Clone, Copy, Debug)]
pub struct ClientSettings {
    pub timeout_s: f64,
    pub send_rate: f64,
    pub ease_s: f64,
    pub min_delay_s: f64,
    pub max_delay_s: f64,
    pub max_extrapolation_s: f64,
    pub max_reckoning_s: f64,
    pub max_messages: usize,
    pub max_corrections: u32,
    pub self_test_ticks: u32,
    pub bytes_per_second: f64,
    pub fixed_budget: bool,
    pub max_message_bytes: usize,
    /// The snapshots a second that it asks for, or 0 for all.
    pub snapshot_rate: f64,
    pub loads_levels: bool,
    pub local_players: usize,
    pub inputs: SenderConfig,
}

impl Default for ClientSettings {
    fn default() -> Self {
        Self {
            timeout_s: 15.0,
            send_rate: 60.0,
            ease_s: DEFAULT_EASE_S,
            min_delay_s: 0.0,
            max_delay_s: DEFAULT_MAX_DELAY_S,
            max_extrapolation_s: DEFAULT_MAX_EXTRAPOLATION_S,
            max_reckoning_s: 1.0,
            max_messages: 1024,
            max_corrections: 0,
            self_test_ticks: 0,
            bytes_per_second: 360_000.0,
            fixed_budget: false,
            max_message_bytes: 0,
            snapshot_rate: 0.0,
            loads_levels: false,
            local_players: 1,
            inputs: SenderConfig::default(),
        }
    }
}

impl ClientSettings {
    /// The budget starts well below its ceiling, since a player's uplink is often narrow and inputs must not queue.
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
                first_rate: USUAL_RATE,
                first_flight: 3 * manifest.mtu().max(1200),
                is_fixed: self.fixed_budget,
            },
        }
    }

    pub(super) fn scene(&self) -> SceneSettings {
        let Self { ease_s, max_extrapolation_s, max_reckoning_s, min_delay_s, .. } = *self;
        SceneSettings { ease_s, max_extrapolation_s, max_reckoning_s, min_delay_s }
    }

    /// The senders of the players besides the first.
    pub fn guests(&self, manifest: &Manifest) -> Result<GuestSenders> {
        let count = in_range("local_players", self.local_players, 1, MAX_LOCAL_PLAYERS)?;
        if count == 1 {
            return Ok(GuestSenders::default());
        }
        let Some(schema) = &manifest.input else {
            bail!(InvalidArgument, "local_players is {count}, and the manifest has no input schema");
        };
        let (bytes, mtu) = (count * (max_input_bits(schema).div_ceil(8) + BLOCK_HEAD_BYTES), manifest.mtu());
        let most = (mtu - HEADER_ALLOWANCE) / 2;
        ensure!(
            bytes <= most,
            Limit,
            "{count} players' inputs can take {bytes} bytes, and an mtu of {mtu} allows {most}"
        );
        GuestSenders::new(schema, SenderConfig { tick_rate: manifest.settings.tick_rate, ..self.inputs }, count - 1)
    }

    /// The ticks between the snapshots that it wants.
    pub fn snapshot_interval(&self, manifest: &Manifest) -> Result<i64> {
        if self.snapshot_rate == 0.0 {
            Ok(manifest.send_interval)
        } else {
            manifest.interval_for("snapshot_rate", self.snapshot_rate)
        }
    }

    /// What its hello offers. One that is full of types has no room for revision 2, so then no setting may need that.
    pub fn terms(&self, manifest: &Manifest) -> Result<Terms> {
        let send_interval = self.snapshot_interval(manifest)?;
        manifest.check_revision_2_settings(&[
            ("local_players", self.local_players > 1),
            ("loads_levels", self.loads_levels),
            ("max_message_bytes", self.max_message_bytes > manifest.datagram_message_bytes()),
            ("snapshot_rate", send_interval != manifest.send_interval),
        ])?;
        let terms = Terms {
            revision: Revision::Second,
            max_message_bytes: self.max_message_bytes as u32,
            carries_entities: self.max_extrapolation_s > 0.0,
            loads_levels: self.loads_levels,
            guests: (self.local_players - 1) as u8,
            send_interval: send_interval as u16,
            drawing_ms: [self.max_extrapolation_s, self.max_reckoning_s, self.ease_s]
                .map(|seconds| (seconds * 1000.0).round() as u16),
            rewinds: false,
            forwards_inputs: false,
            is_compact: false,
            waits: false,
        };
        Ok(Hello::room(manifest.mtu(), &manifest.digest).map_or(Terms::default(), |_| terms))
    }
}

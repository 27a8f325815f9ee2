// Generated from include/netreckon.h by `make generate`; do not edit it.
// It has what the addon names as `c::...`.

#![allow(clippy::too_many_arguments)]

use super::{Text, check, pointer, pointer_mut};
use crate::error::Result;
use std::ffi::{c_char, c_void};

pub const OK: i32 = 0;
pub const EMPTY: i32 = 1;
pub const ERROR_BUFFER_TOO_SMALL: i32 = -4;
pub const ERROR_BAD_PACKET: i32 = -5;
pub const ERROR_LIMIT: i32 = -7;
pub const ERROR_NOT_FOUND: i32 = -8;
pub const ERROR_VERSION_MISMATCH: i32 = -11;
pub const ERROR_SCHEMA_MISMATCH: i32 = -12;
pub const ERROR_DISCONNECTED: i32 = -13;
pub const ERROR_OUT_OF_MEMORY: i32 = -14;
pub const ERROR_INTERNAL: i32 = -15;
pub const ERROR_NETWORK: i32 = -16;
pub const KIND_F32: u32 = 1;
pub const KIND_VEC2: u32 = 2;
pub const KIND_VEC3: u32 = 3;
pub const KIND_VEC4: u32 = 4;
pub const KIND_QUAT: u32 = 5;
pub const KIND_DIRECTION: u32 = 6;
pub const KIND_F64: u32 = 8;
pub const KIND_DANGLE: u32 = 14;
pub const KIND_U8: u32 = 16;
pub const KIND_I32: u32 = 19;
pub const KIND_I64: u32 = 21;
pub const KIND_BOOL: u32 = 23;
pub const KIND_STRING: u32 = 25;
pub const KIND_REFERENCE: u32 = 27;
pub const KIND_PARENT: u32 = 28;
pub const BLEND_STEP: u32 = 2;
pub const SCOPE_EVERYONE: u32 = 0;
pub const SCOPE_OWNER: u32 = 1;
pub const SCOPE_LOCAL: u32 = 2;
pub const INPUT_DEFAULT: u32 = 0;
pub const INPUT_VALUE: u32 = 1;
pub const INPUT_BUTTONS: u32 = 2;
pub const INPUT_ONE_SHOT: u32 = 3;
pub const INPUT_SHOT: u32 = 4;
pub const INPUT_SUM: u32 = 5;
pub const CORRECTION_SELF_TEST: u32 = 1;
pub const MISSING_WAIT: u32 = 2;
pub const SHAPE_SPHERE: u32 = 0;
pub const SHAPE_CAPSULE: u32 = 1;
pub const SHAPE_BOX: u32 = 2;
pub const NO_CLIENT: u32 = 4294967295;
pub const ALL_CLIENTS: u32 = 4294967294;
pub const FIRST_PROVISIONAL_ID: u32 = 4278190080;
pub const MODE_INTERPOLATED: u32 = 1;
pub const MODE_PREDICTED: u32 = 2;
pub const MODE_RECKONED: u32 = 3;
pub const MODE_AUTHORITATIVE: u32 = 4;
pub const VISIBILITY_DEFAULT: u32 = 0;
pub const VISIBILITY_ALWAYS: u32 = 2;
pub const VISIBILITY_NEVER: u32 = 3;
pub const EVENT_MESSAGE: u32 = 0;
pub const EVENT_CONNECTED: u32 = 1;
pub const EVENT_DISCONNECTED: u32 = 2;
pub const EVENT_SPAWNED: u32 = 3;
pub const EVENT_DESPAWNED: u32 = 4;
pub const EVENT_LEVEL: u32 = 7;
pub const EVENT_READY: u32 = 8;
pub const EVENT_FIELD_CHANGED: u32 = 9;
pub const EVENT_OWNER_CHANGED: u32 = 10;
pub const EVENT_SPAWN_CONFIRMED: u32 = 12;
pub const REASON_TIMED_OUT: u32 = 1;
pub const REASON_BACKLOG: u32 = 4;
pub const REASON_SERVER_FULL: u32 = 5;
pub const REASON_MISMATCH: u32 = 6;
pub const DEPARTURE_DESPAWNED: u32 = 1;
pub const DEPARTURE_PREDICTED: u32 = 3;
pub const DELIVERY_RELIABLE: u32 = 0;
pub const DELIVERY_UNRELIABLE: u32 = 1;
pub const CHANNEL_COUNT: u32 = 4;
pub const CLIENT_DISCONNECTED: u32 = 2;
pub const REVEAL_PUBLIC: u32 = 1;
pub const REVEAL_OWNER: u32 = 3;
pub const CLIP_MESSAGE_TYPE: u32 = 1129072976;

#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct Schema {
    id: u64,
}

#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct Link {
    id: u64,
}

#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct Manifest {
    id: u64,
}

#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct Server {
    id: u64,
}

#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct Client {
    id: u64,
}

#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct Transport {
    id: u64,
}

#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct Recording {
    id: u64,
}

#[repr(C)]
#[derive(Clone, Copy)]
pub struct Field<'a> {
    struct_size: u32,
    pub kind: u32,
    pub name: Text<'a>,
    pub rate_of: Text<'a>,
    pub offset: u32,
    pub count: u32,
    pub precision: f64,
    pub min: f64,
    pub max: f64,
    pub tolerance: f64,
    pub snap_distance: f64,
    pub period: f64,
    pub rate_period_s: f64,
    pub blend: u32,
    pub scope: u32,
    pub input_role: u32,
    pub reserved: u32,
    pub capacity: u32,
    pub length_offset: u32,
    pub item: Schema,
    pub stride: u32,
    pub reserved_2: u32,
}

impl Default for Field<'_> {
    fn default() -> Self {
        // SAFETY: every member is a number, a handle or a `Text`, for which zero is valid.
        Self { struct_size: size_of::<Self>() as u32, ..unsafe { std::mem::zeroed() } }
    }
}

#[repr(C)]
#[derive(Clone, Copy)]
pub struct LinkConfig {
    struct_size: u32,
    pub queue_bytes: u32,
    pub seed: u64,
    pub delay_s: f64,
    pub jitter_s: f64,
    pub loss: f64,
    pub loss_burst: f64,
    pub duplicate: f64,
    pub reorder: f64,
    pub reorder_delay_s: f64,
    pub bytes_per_second: f64,
    pub max_datagram_bytes: u32,
    pub overhead_bytes: u32,
    pub bottleneck_queue_bytes: u32,
    pub reserved: u32,
}

impl Default for LinkConfig {
    fn default() -> Self {
        // SAFETY: every member is a number, a handle or a `Text`, for which zero is valid.
        Self { struct_size: size_of::<Self>() as u32, ..unsafe { std::mem::zeroed() } }
    }
}

#[repr(C)]
#[derive(Clone, Copy)]
pub struct Correction {
    struct_size: u32,
    pub source: u32,
    pub tick: i64,
    pub entity: u32,
    pub entity_type: u32,
    pub field: u32,
    pub array_index: u32,
    pub components: u32,
    pub had_input: u32,
    pub predicted: [f64; 4],
    pub server: [f64; 4],
    pub field_name: [u8; 64],
}

impl Default for Correction {
    fn default() -> Self {
        // SAFETY: every member is a number, a handle or a `Text`, for which zero is valid.
        Self { struct_size: size_of::<Self>() as u32, ..unsafe { std::mem::zeroed() } }
    }
}

#[repr(C)]
#[derive(Clone, Copy)]
pub struct InputInfo {
    struct_size: u32,
    pub real: u32,
    pub tick: i64,
    pub view_moment: f64,
    pub view_clamped: u32,
    pub carried: u32,
}

impl Default for InputInfo {
    fn default() -> Self {
        // SAFETY: every member is a number, a handle or a `Text`, for which zero is valid.
        Self { struct_size: size_of::<Self>() as u32, ..unsafe { std::mem::zeroed() } }
    }
}

#[repr(C)]
#[derive(Clone, Copy)]
pub struct Shape {
    struct_size: u32,
    pub kind: u32,
    pub layers: u32,
    pub reserved: u32,
    pub center: [f64; 3],
    pub radius: f64,
    pub half_segment: [f64; 3],
    pub half_extents: [f64; 3],
    pub rotation: [f64; 4],
}

impl Default for Shape {
    fn default() -> Self {
        // SAFETY: every member is a number, a handle or a `Text`, for which zero is valid.
        Self { struct_size: size_of::<Self>() as u32, ..unsafe { std::mem::zeroed() } }
    }
}

#[repr(C)]
#[derive(Clone, Copy)]
pub struct Ray {
    struct_size: u32,
    pub reserved: u32,
    pub origin: [f64; 3],
    pub direction: [f64; 3],
    pub max_distance: f64,
}

impl Default for Ray {
    fn default() -> Self {
        // SAFETY: every member is a number, a handle or a `Text`, for which zero is valid.
        Self { struct_size: size_of::<Self>() as u32, ..unsafe { std::mem::zeroed() } }
    }
}

#[repr(C)]
#[derive(Clone, Copy)]
pub struct HitFilter {
    struct_size: u32,
    pub layers: u32,
    pub ignore: u32,
    pub ignored_entity: u32,
}

impl Default for HitFilter {
    fn default() -> Self {
        // SAFETY: every member is a number, a handle or a `Text`, for which zero is valid.
        Self { struct_size: size_of::<Self>() as u32, ..unsafe { std::mem::zeroed() } }
    }
}

#[repr(C)]
#[derive(Clone, Copy)]
pub struct Hit {
    struct_size: u32,
    pub entity: u32,
    pub shape: u32,
    pub layers: u32,
    pub distance: f64,
    pub point: [f64; 3],
    pub normal: [f64; 3],
    pub has_teleported: u32,
    pub reserved: u32,
}

impl Default for Hit {
    fn default() -> Self {
        // SAFETY: every member is a number, a handle or a `Text`, for which zero is valid.
        Self { struct_size: size_of::<Self>() as u32, ..unsafe { std::mem::zeroed() } }
    }
}

#[repr(C)]
#[derive(Clone, Copy)]
pub struct ManifestConfig {
    struct_size: u32,
    pub game_version: u32,
    pub tick_rate: f64,
    pub send_rate: f64,
    pub mtu: u32,
    pub max_visible_entities: u32,
}

impl Default for ManifestConfig {
    fn default() -> Self {
        // SAFETY: every member is a number, a handle or a `Text`, for which zero is valid.
        Self { struct_size: size_of::<Self>() as u32, ..unsafe { std::mem::zeroed() } }
    }
}

#[repr(C)]
#[derive(Clone, Copy)]
pub struct TypeConfig<'a> {
    struct_size: u32,
    pub owner_mode: u32,
    pub other_mode: u32,
    pub visibility: u32,
    pub position_field: Text<'a>,
    pub rotation_field: Text<'a>,
    pub rotation_axis: [f64; 3],
    pub priority: f64,
    pub keep_history: u32,
    pub reserved: u32,
    pub forward_inputs: u32,
    pub team_visibility: u32,
    pub predict_spawns: u32,
    pub reserved_2: u32,
}

impl Default for TypeConfig<'_> {
    fn default() -> Self {
        // SAFETY: every member is a number, a handle or a `Text`, for which zero is valid.
        Self { struct_size: size_of::<Self>() as u32, ..unsafe { std::mem::zeroed() } }
    }
}

#[repr(C)]
#[derive(Clone, Copy)]
pub struct Event {
    struct_size: u32,
    pub kind: u32,
    pub tick: i64,
    pub client: u32,
    pub entity: u32,
    pub entity_type: u32,
    pub reason: u32,
    pub message_type: u32,
    pub length: u32,
    pub channel: u32,
    pub code: u32,
    pub request: u32,
    pub has_entity: u32,
    pub field: u32,
    pub previous_owner: u32,
    pub mode: u32,
    pub previous_mode: u32,
    pub departure: u32,
    pub provisional_id: u32,
    pub repeated: u32,
    pub reserved: u32,
}

impl Default for Event {
    fn default() -> Self {
        // SAFETY: every member is a number, a handle or a `Text`, for which zero is valid.
        Self { struct_size: size_of::<Self>() as u32, ..unsafe { std::mem::zeroed() } }
    }
}

#[repr(C)]
#[derive(Clone, Copy)]
pub struct ServerConfig {
    struct_size: u32,
    pub max_clients: u32,
    pub max_entities: u32,
    pub max_messages: u32,
    pub missing_input: u32,
    pub reserved: u32,
    pub first_tick: i64,
    pub bytes_per_second: f64,
    pub timeout_s: f64,
    pub max_catch_up_s: f64,
    pub view_hysteresis: f64,
    pub max_rewind_s: f64,
    pub max_playback_delay_s: f64,
    pub max_message_bytes: u64,
    pub fixed_budget: u32,
    pub approve_clients: u32,
    pub max_loading_s: f64,
    pub max_message_rate: f64,
    pub stagger_snapshots: u32,
    pub compact_snapshots: u32,
}

impl Default for ServerConfig {
    fn default() -> Self {
        // SAFETY: every member is a number, a handle or a `Text`, for which zero is valid.
        Self { struct_size: size_of::<Self>() as u32, ..unsafe { std::mem::zeroed() } }
    }
}

impl super::Settings for ServerConfig {
    fn member(&mut self, name: &str) -> Option<&mut dyn super::Setting> {
        Some(match name {
            "max_clients" => &mut self.max_clients,
            "max_entities" => &mut self.max_entities,
            "max_messages" => &mut self.max_messages,
            "missing_input" => &mut self.missing_input,
            "first_tick" => &mut self.first_tick,
            "bytes_per_second" => &mut self.bytes_per_second,
            "timeout_s" => &mut self.timeout_s,
            "max_catch_up_s" => &mut self.max_catch_up_s,
            "view_hysteresis" => &mut self.view_hysteresis,
            "max_rewind_s" => &mut self.max_rewind_s,
            "max_playback_delay_s" => &mut self.max_playback_delay_s,
            "max_message_bytes" => &mut self.max_message_bytes,
            "fixed_budget" => &mut self.fixed_budget,
            "approve_clients" => &mut self.approve_clients,
            "max_loading_s" => &mut self.max_loading_s,
            "max_message_rate" => &mut self.max_message_rate,
            "stagger_snapshots" => &mut self.stagger_snapshots,
            "compact_snapshots" => &mut self.compact_snapshots,
            _ => return None,
        })
    }
}

#[repr(C)]
#[derive(Clone, Copy)]
pub struct ServerStats {
    struct_size: u32,
    pub clients: u32,
    pub tick: i64,
    pub entities: u64,
    pub dropped_ticks: u64,
    pub dropped_events: u64,
    pub refused_packets: u64,
    pub time_scale: f64,
    pub positionless_types: u64,
}

impl Default for ServerStats {
    fn default() -> Self {
        // SAFETY: every member is a number, a handle or a `Text`, for which zero is valid.
        Self { struct_size: size_of::<Self>() as u32, ..unsafe { std::mem::zeroed() } }
    }
}

impl super::Figures for ServerStats {
    fn each(&self, visit: &mut dyn FnMut(&str, &dyn super::Figure)) {
        visit("clients", &self.clients);
        visit("tick", &self.tick);
        visit("entities", &self.entities);
        visit("dropped_ticks", &self.dropped_ticks);
        visit("dropped_events", &self.dropped_events);
        visit("refused_packets", &self.refused_packets);
        visit("time_scale", &self.time_scale);
        visit("positionless_types", &self.positionless_types);
    }
}

#[repr(C)]
#[derive(Clone, Copy)]
pub struct ConnectionStats {
    struct_size: u32,
    pub fast_clock: u32,
    pub round_trip_s: f64,
    pub loss_out: f64,
    pub loss_in: f64,
    pub input_lead_s: f64,
    pub delay_s: f64,
    pub corrections: u64,
    pub visible_entities: u32,
    pub shut_out_entities: u32,
    pub packets_sent: u64,
    pub bytes_sent: u64,
    pub packets_received: u64,
    pub bytes_received: u64,
    pub late_packets: u64,
    pub deferred_updates: u64,
    pub missing_inputs: u64,
    pub refused_inputs: u64,
    pub clamped_views: u64,
    pub refused_states: u64,
    pub waiting_messages: u64,
    pub dropped_messages: u64,
    pub budget_bytes_per_second: f64,
    pub queue_delay_s: f64,
    pub peer_max_message_bytes: u64,
    pub path_mtu: u32,
    pub revision: u32,
    pub send_rate: f64,
    pub dropped_shots: u64,
    pub loading: u32,
    pub local_players: u32,
    pub withheld_inputs: u64,
    pub input_bytes_sent: u64,
    pub state_bytes_sent: u64,
    pub message_bytes_sent: u64,
    pub header_bytes_sent: u64,
    pub input_bytes_received: u64,
    pub state_bytes_received: u64,
    pub message_bytes_received: u64,
    pub header_bytes_received: u64,
}

impl Default for ConnectionStats {
    fn default() -> Self {
        // SAFETY: every member is a number, a handle or a `Text`, for which zero is valid.
        Self { struct_size: size_of::<Self>() as u32, ..unsafe { std::mem::zeroed() } }
    }
}

impl super::Figures for ConnectionStats {
    fn each(&self, visit: &mut dyn FnMut(&str, &dyn super::Figure)) {
        visit("fast_clock", &self.fast_clock);
        visit("round_trip_s", &self.round_trip_s);
        visit("loss_out", &self.loss_out);
        visit("loss_in", &self.loss_in);
        visit("input_lead_s", &self.input_lead_s);
        visit("delay_s", &self.delay_s);
        visit("corrections", &self.corrections);
        visit("visible_entities", &self.visible_entities);
        visit("shut_out_entities", &self.shut_out_entities);
        visit("packets_sent", &self.packets_sent);
        visit("bytes_sent", &self.bytes_sent);
        visit("packets_received", &self.packets_received);
        visit("bytes_received", &self.bytes_received);
        visit("late_packets", &self.late_packets);
        visit("deferred_updates", &self.deferred_updates);
        visit("missing_inputs", &self.missing_inputs);
        visit("refused_inputs", &self.refused_inputs);
        visit("clamped_views", &self.clamped_views);
        visit("refused_states", &self.refused_states);
        visit("waiting_messages", &self.waiting_messages);
        visit("dropped_messages", &self.dropped_messages);
        visit("budget_bytes_per_second", &self.budget_bytes_per_second);
        visit("queue_delay_s", &self.queue_delay_s);
        visit("peer_max_message_bytes", &self.peer_max_message_bytes);
        visit("path_mtu", &self.path_mtu);
        visit("revision", &self.revision);
        visit("send_rate", &self.send_rate);
        visit("dropped_shots", &self.dropped_shots);
        visit("loading", &self.loading);
        visit("local_players", &self.local_players);
        visit("withheld_inputs", &self.withheld_inputs);
        visit("input_bytes_sent", &self.input_bytes_sent);
        visit("state_bytes_sent", &self.state_bytes_sent);
        visit("message_bytes_sent", &self.message_bytes_sent);
        visit("header_bytes_sent", &self.header_bytes_sent);
        visit("input_bytes_received", &self.input_bytes_received);
        visit("state_bytes_received", &self.state_bytes_received);
        visit("message_bytes_received", &self.message_bytes_received);
        visit("header_bytes_received", &self.header_bytes_received);
    }
}

#[repr(C)]
#[derive(Clone, Copy)]
pub struct ReplicaInfo {
    struct_size: u32,
    pub entity_type: u32,
    pub owner: u32,
    pub mode: u32,
    pub visible: u32,
    pub reserved: u32,
    pub tick: i64,
}

impl Default for ReplicaInfo {
    fn default() -> Self {
        // SAFETY: every member is a number, a handle or a `Text`, for which zero is valid.
        Self { struct_size: size_of::<Self>() as u32, ..unsafe { std::mem::zeroed() } }
    }
}

#[repr(C)]
#[derive(Clone, Copy)]
pub struct ClientConfig {
    struct_size: u32,
    pub max_messages: u32,
    pub max_corrections: u32,
    pub self_test_ticks: u32,
    pub timeout_s: f64,
    pub send_rate: f64,
    pub ease_s: f64,
    pub min_delay_s: f64,
    pub max_delay_s: f64,
    pub max_extrapolation_s: f64,
    pub max_reckoning_s: f64,
    pub max_prediction_s: f64,
    pub input_margin_s: f64,
    pub bytes_per_second: f64,
    pub snapshot_rate: f64,
    pub max_message_bytes: u64,
    pub fixed_budget: u32,
    pub loads_levels: u32,
    pub local_players: u32,
    pub reserved: u32,
}

impl Default for ClientConfig {
    fn default() -> Self {
        // SAFETY: every member is a number, a handle or a `Text`, for which zero is valid.
        Self { struct_size: size_of::<Self>() as u32, ..unsafe { std::mem::zeroed() } }
    }
}

impl super::Settings for ClientConfig {
    fn member(&mut self, name: &str) -> Option<&mut dyn super::Setting> {
        Some(match name {
            "max_messages" => &mut self.max_messages,
            "max_corrections" => &mut self.max_corrections,
            "self_test_ticks" => &mut self.self_test_ticks,
            "timeout_s" => &mut self.timeout_s,
            "send_rate" => &mut self.send_rate,
            "ease_s" => &mut self.ease_s,
            "min_delay_s" => &mut self.min_delay_s,
            "max_delay_s" => &mut self.max_delay_s,
            "max_extrapolation_s" => &mut self.max_extrapolation_s,
            "max_reckoning_s" => &mut self.max_reckoning_s,
            "max_prediction_s" => &mut self.max_prediction_s,
            "input_margin_s" => &mut self.input_margin_s,
            "bytes_per_second" => &mut self.bytes_per_second,
            "snapshot_rate" => &mut self.snapshot_rate,
            "max_message_bytes" => &mut self.max_message_bytes,
            "fixed_budget" => &mut self.fixed_budget,
            "loads_levels" => &mut self.loads_levels,
            "local_players" => &mut self.local_players,
            _ => return None,
        })
    }
}

#[repr(C)]
#[derive(Clone, Copy)]
pub struct ClientStep {
    struct_size: u32,
    pub replay: u32,
    pub tick: i64,
    pub duration_s: f64,
    pub restored: u32,
    pub reserved: u32,
    pub oldest_tick: i64,
}

impl Default for ClientStep {
    fn default() -> Self {
        // SAFETY: every member is a number, a handle or a `Text`, for which zero is valid.
        Self { struct_size: size_of::<Self>() as u32, ..unsafe { std::mem::zeroed() } }
    }
}

#[repr(C)]
#[derive(Clone, Copy)]
pub struct OwnerInputInfo {
    struct_size: u32,
    pub owner: u32,
    pub guessed_ticks: u32,
}

impl Default for OwnerInputInfo {
    fn default() -> Self {
        // SAFETY: every member is a number, a handle or a `Text`, for which zero is valid.
        Self { struct_size: size_of::<Self>() as u32, ..unsafe { std::mem::zeroed() } }
    }
}

#[repr(C)]
#[derive(Clone, Copy)]
pub struct ClientStats {
    struct_size: u32,
    pub state: u32,
    pub reason: u32,
    pub client_id: u32,
    pub confirmed_tick: i64,
    pub playback_moment: f64,
    pub predicted_moment: f64,
    pub round_trip_s: f64,
    pub jitter_s: f64,
    pub loss_in: f64,
    pub loss_out: f64,
    pub delay_s: f64,
    pub input_lead_s: f64,
    pub visible_entities: u32,
    pub predicted_entities: u32,
    pub corrections: u64,
    pub replayed_ticks: u64,
    pub snaps: u64,
    pub extrapolated_frames: u64,
    pub packets_sent: u64,
    pub bytes_sent: u64,
    pub packets_received: u64,
    pub bytes_received: u64,
    pub late_packets: u64,
    pub refused_packets: u64,
    pub waiting_messages: u64,
    pub dropped_events: u64,
    pub dropped_corrections: u64,
    pub dropped_samples: u64,
    pub budget_bytes_per_second: f64,
    pub queue_delay_s: f64,
    pub peer_max_message_bytes: u64,
    pub path_mtu: u32,
    pub revision: u32,
    pub dropped_shots: u64,
    pub input_delay_s: f64,
    pub time_scale: f64,
    pub input_bytes_sent: u64,
    pub state_bytes_sent: u64,
    pub message_bytes_sent: u64,
    pub header_bytes_sent: u64,
    pub input_bytes_received: u64,
    pub state_bytes_received: u64,
    pub message_bytes_received: u64,
    pub header_bytes_received: u64,
}

impl Default for ClientStats {
    fn default() -> Self {
        // SAFETY: every member is a number, a handle or a `Text`, for which zero is valid.
        Self { struct_size: size_of::<Self>() as u32, ..unsafe { std::mem::zeroed() } }
    }
}

impl super::Figures for ClientStats {
    fn each(&self, visit: &mut dyn FnMut(&str, &dyn super::Figure)) {
        visit("state", &self.state);
        visit("reason", &self.reason);
        visit("client_id", &self.client_id);
        visit("confirmed_tick", &self.confirmed_tick);
        visit("playback_moment", &self.playback_moment);
        visit("predicted_moment", &self.predicted_moment);
        visit("round_trip_s", &self.round_trip_s);
        visit("jitter_s", &self.jitter_s);
        visit("loss_in", &self.loss_in);
        visit("loss_out", &self.loss_out);
        visit("delay_s", &self.delay_s);
        visit("input_lead_s", &self.input_lead_s);
        visit("visible_entities", &self.visible_entities);
        visit("predicted_entities", &self.predicted_entities);
        visit("corrections", &self.corrections);
        visit("replayed_ticks", &self.replayed_ticks);
        visit("snaps", &self.snaps);
        visit("extrapolated_frames", &self.extrapolated_frames);
        visit("packets_sent", &self.packets_sent);
        visit("bytes_sent", &self.bytes_sent);
        visit("packets_received", &self.packets_received);
        visit("bytes_received", &self.bytes_received);
        visit("late_packets", &self.late_packets);
        visit("refused_packets", &self.refused_packets);
        visit("waiting_messages", &self.waiting_messages);
        visit("dropped_events", &self.dropped_events);
        visit("dropped_corrections", &self.dropped_corrections);
        visit("dropped_samples", &self.dropped_samples);
        visit("budget_bytes_per_second", &self.budget_bytes_per_second);
        visit("queue_delay_s", &self.queue_delay_s);
        visit("peer_max_message_bytes", &self.peer_max_message_bytes);
        visit("path_mtu", &self.path_mtu);
        visit("revision", &self.revision);
        visit("dropped_shots", &self.dropped_shots);
        visit("input_delay_s", &self.input_delay_s);
        visit("time_scale", &self.time_scale);
        visit("input_bytes_sent", &self.input_bytes_sent);
        visit("state_bytes_sent", &self.state_bytes_sent);
        visit("message_bytes_sent", &self.message_bytes_sent);
        visit("header_bytes_sent", &self.header_bytes_sent);
        visit("input_bytes_received", &self.input_bytes_received);
        visit("state_bytes_received", &self.state_bytes_received);
        visit("message_bytes_received", &self.message_bytes_received);
        visit("header_bytes_received", &self.header_bytes_received);
    }
}

#[repr(C)]
#[derive(Clone, Copy)]
pub struct TransportConfig {
    struct_size: u32,
    pub first_client: u32,
    pub game_id: u64,
}

impl Default for TransportConfig {
    fn default() -> Self {
        // SAFETY: every member is a number, a handle or a `Text`, for which zero is valid.
        Self { struct_size: size_of::<Self>() as u32, ..unsafe { std::mem::zeroed() } }
    }
}

#[repr(C)]
#[derive(Clone, Copy)]
pub struct TransportStats {
    struct_size: u32,
    pub port: u32,
    pub peers: u64,
    pub datagrams_sent: u64,
    pub bytes_sent: u64,
    pub datagrams_received: u64,
    pub bytes_received: u64,
    pub ignored_datagrams: u64,
    pub denied_requests: u64,
    pub socket_errors: u64,
}

impl Default for TransportStats {
    fn default() -> Self {
        // SAFETY: every member is a number, a handle or a `Text`, for which zero is valid.
        Self { struct_size: size_of::<Self>() as u32, ..unsafe { std::mem::zeroed() } }
    }
}

#[repr(C)]
#[derive(Clone, Copy)]
pub struct ClipConfig {
    struct_size: u32,
    pub reveal: u32,
    pub length_s: f64,
    pub ago_s: f64,
    pub all_entities: u32,
    pub messages: u32,
}

impl Default for ClipConfig {
    fn default() -> Self {
        // SAFETY: every member is a number, a handle or a `Text`, for which zero is valid.
        Self { struct_size: size_of::<Self>() as u32, ..unsafe { std::mem::zeroed() } }
    }
}

impl super::Settings for ClipConfig {
    fn member(&mut self, name: &str) -> Option<&mut dyn super::Setting> {
        Some(match name {
            "reveal" => &mut self.reveal,
            "length_s" => &mut self.length_s,
            "ago_s" => &mut self.ago_s,
            "all_entities" => &mut self.all_entities,
            "messages" => &mut self.messages,
            _ => return None,
        })
    }
}

#[repr(C)]
#[derive(Clone, Copy)]
pub struct RecordingInfo {
    struct_size: u32,
    pub version: u32,
    pub recorded_by: u32,
    pub game_version: u32,
    pub tick_rate: f64,
    pub send_rate: f64,
    pub first_tick: i64,
    pub last_tick: i64,
    pub bytes: u64,
    pub unread_bytes: u64,
    pub chunks: u32,
    pub damaged_chunks: u32,
    pub markers: u32,
    pub players: u32,
    pub types: u32,
    pub mtu: u32,
    pub gaps: u32,
    pub reserved: u32,
}

impl Default for RecordingInfo {
    fn default() -> Self {
        // SAFETY: every member is a number, a handle or a `Text`, for which zero is valid.
        Self { struct_size: size_of::<Self>() as u32, ..unsafe { std::mem::zeroed() } }
    }
}

#[repr(C)]
#[derive(Clone, Copy)]
pub struct Marker {
    struct_size: u32,
    pub code: u32,
    pub tick: i64,
    pub text: [u8; 256],
}

impl Default for Marker {
    fn default() -> Self {
        // SAFETY: every member is a number, a handle or a `Text`, for which zero is valid.
        Self { struct_size: size_of::<Self>() as u32, ..unsafe { std::mem::zeroed() } }
    }
}

#[repr(C)]
#[derive(Clone, Copy)]
pub struct RecordedPlayer {
    struct_size: u32,
    pub client: u32,
    pub first_tick: i64,
    pub last_tick: i64,
}

impl Default for RecordedPlayer {
    fn default() -> Self {
        // SAFETY: every member is a number, a handle or a `Text`, for which zero is valid.
        Self { struct_size: size_of::<Self>() as u32, ..unsafe { std::mem::zeroed() } }
    }
}

#[repr(C)]
#[derive(Clone, Copy)]
pub struct RecordingConfig {
    struct_size: u32,
    pub salvage: u32,
    pub max_memory_bytes: u64,
}

impl Default for RecordingConfig {
    fn default() -> Self {
        // SAFETY: every member is a number, a handle or a `Text`, for which zero is valid.
        Self { struct_size: size_of::<Self>() as u32, ..unsafe { std::mem::zeroed() } }
    }
}

#[repr(C)]
#[derive(Clone, Copy)]
pub struct RecorderConfig {
    struct_size: u32,
    pub reserved: u32,
    pub chunk_s: f64,
    pub max_message_bytes: u64,
    pub max_waiting_bytes: u64,
}

impl Default for RecorderConfig {
    fn default() -> Self {
        // SAFETY: every member is a number, a handle or a `Text`, for which zero is valid.
        Self { struct_size: size_of::<Self>() as u32, ..unsafe { std::mem::zeroed() } }
    }
}

impl super::Settings for RecorderConfig {
    fn member(&mut self, name: &str) -> Option<&mut dyn super::Setting> {
        Some(match name {
            "chunk_s" => &mut self.chunk_s,
            "max_message_bytes" => &mut self.max_message_bytes,
            "max_waiting_bytes" => &mut self.max_waiting_bytes,
            _ => return None,
        })
    }
}

#[repr(C)]
#[derive(Clone, Copy)]
pub struct ViewerStats {
    struct_size: u32,
    pub followed: u32,
    pub position: f64,
    pub speed: f64,
    pub waiting: u32,
    pub ended: u32,
    pub snapshot_tick: i64,
}

impl Default for ViewerStats {
    fn default() -> Self {
        // SAFETY: every member is a number, a handle or a `Text`, for which zero is valid.
        Self { struct_size: size_of::<Self>() as u32, ..unsafe { std::mem::zeroed() } }
    }
}

unsafe extern "C" {
    fn nr_schema_create(name: *const c_char, state_size: usize, fields: *const Field, field_count: usize, schema: *mut Schema) -> i32;
    fn nr_schema_destroy(schema: Schema) -> i32;
    fn nr_schema_quantize(schema: Schema, state: *mut c_void, state_size: usize) -> i32;
    fn nr_link_config_init(config: *mut LinkConfig, config_size: usize) -> i32;
    fn nr_link_create(config: *const LinkConfig, link: *mut Link) -> i32;
    fn nr_link_destroy(link: Link) -> i32;
    fn nr_link_configure(link: Link, config: *const LinkConfig) -> i32;
    fn nr_link_send(link: Link, now: f64, bytes: *const c_void, length: usize) -> i32;
    fn nr_link_receive(link: Link, now: f64, buffer: *mut c_void, capacity: usize, length: *mut usize, arrived_s: *mut f64) -> i32;
    fn nr_manifest_config_init(config: *mut ManifestConfig, config_size: usize) -> i32;
    fn nr_type_config_init(config: *mut TypeConfig, config_size: usize) -> i32;
    fn nr_manifest_create(input_schema: Schema, config: *const ManifestConfig, manifest: *mut Manifest) -> i32;
    fn nr_manifest_destroy(manifest: Manifest) -> i32;
    fn nr_manifest_add_type(manifest: Manifest, schema: Schema, config: *const TypeConfig, shapes: *const Shape, shape_count: usize, entity_type: *mut u32) -> i32;
    fn nr_manifest_add_message(manifest: Manifest, message_type: u32, schema: Schema) -> i32;
    fn nr_server_config_init(config: *mut ServerConfig, config_size: usize) -> i32;
    fn nr_server_create(manifest: Manifest, config: *const ServerConfig, server: *mut Server) -> i32;
    fn nr_server_destroy(server: Server) -> i32;
    fn nr_server_next_tick(server: Server, now: f64, tick: *mut i64) -> i32;
    fn nr_server_set_time_scale(server: Server, time_scale: f64) -> i32;
    fn nr_server_take_input(server: Server, client: u32, input: *mut c_void, input_size: usize, info: *mut InputInfo, info_size: usize) -> i32;
    fn nr_server_take_shot(server: Server, client: u32, input: *mut c_void, input_size: usize, info: *mut InputInfo, info_size: usize) -> i32;
    fn nr_server_begin_level(server: Server, level: u32) -> i32;
    fn nr_server_send_on_channel(server: Server, client: u32, channel: u32, message_type: u32, delivery: u32, bytes: *const c_void, length: usize) -> i32;
    fn nr_server_send_to_entity(server: Server, id: u32, channel: u32, message_type: u32, delivery: u32, bytes: *const c_void, length: usize) -> i32;
    fn nr_server_send_to_replica(server: Server, client: u32, id: u32, channel: u32, message_type: u32, delivery: u32, bytes: *const c_void, length: usize) -> i32;
    fn nr_server_next_event(server: Server, event: *mut Event, event_size: usize, buffer: *mut c_void, capacity: usize) -> i32;
    fn nr_server_receive(server: Server, now: f64, client: u32, bytes: *const c_void, length: usize) -> i32;
    fn nr_server_write_packet(server: Server, now: f64, client: u32, buffer: *mut c_void, capacity: usize, length: *mut usize) -> i32;
    fn nr_server_disconnect(server: Server, client: u32) -> i32;
    fn nr_server_disconnect_with(server: Server, client: u32, code: u32, text: *const c_char) -> i32;
    fn nr_server_get_reference(server: Server, id: u32, reference: *mut u64) -> i32;
    fn nr_server_resolve(server: Server, reference: u64, id: *mut u32) -> i32;
    fn nr_server_raycast_all(server: Server, client: u32, ray: *const Ray, filter: *const HitFilter, hits: *mut Hit, hit_size: usize, capacity: usize, count: *mut usize) -> i32;
    fn nr_server_overlap(server: Server, client: u32, shape: *const Shape, filter: *const HitFilter, hits: *mut Hit, hit_size: usize, capacity: usize, count: *mut usize) -> i32;
    fn nr_server_get_rewound_state(server: Server, client: u32, id: u32, state: *mut c_void, state_size: usize) -> i32;
    fn nr_server_set_shapes(server: Server, id: u32, shapes: *const Shape, shape_count: usize) -> i32;
    fn nr_server_get_stats(server: Server, stats: *mut ServerStats, stats_size: usize) -> i32;
    fn nr_server_get_connection_stats(server: Server, client: u32, stats: *mut ConnectionStats, stats_size: usize) -> i32;
    fn nr_server_spawn(server: Server, entity_type: u32, id: u32, owner: u32, state: *const c_void, state_size: usize) -> i32;
    fn nr_server_despawn(server: Server, id: u32) -> i32;
    fn nr_server_set_state(server: Server, id: u32, state: *const c_void, state_size: usize) -> i32;
    fn nr_server_commit_state(server: Server, id: u32, state: *mut c_void, state_size: usize) -> i32;
    fn nr_server_teleport(server: Server, id: u32, state: *const c_void, state_size: usize) -> i32;
    fn nr_server_get_state(server: Server, id: u32, state: *mut c_void, state_size: usize) -> i32;
    fn nr_server_set_owner(server: Server, id: u32, owner: u32) -> i32;
    fn nr_server_set_view(server: Server, client: u32, center: *const f64, radius: f64) -> i32;
    fn nr_server_set_visibility(server: Server, client: u32, id: u32, visibility: u32) -> i32;
    fn nr_server_set_mode(server: Server, client: u32, id: u32, mode: u32) -> i32;
    fn nr_client_config_init(config: *mut ClientConfig, config_size: usize) -> i32;
    fn nr_client_create(manifest: Manifest, config: *const ClientConfig, client: *mut Client) -> i32;
    fn nr_client_destroy(client: Client) -> i32;
    fn nr_client_receive(client: Client, now: f64, bytes: *const c_void, length: usize) -> i32;
    fn nr_client_write_packet(client: Client, now: f64, buffer: *mut c_void, capacity: usize, length: *mut usize) -> i32;
    fn nr_client_exchange(client: Client, now: f64, server: Server, client_id: u32) -> i32;
    fn nr_client_mark_ready(client: Client) -> i32;
    fn nr_client_disconnect(client: Client) -> i32;
    fn nr_client_advance(client: Client, now: f64, input: *const c_void, input_size: usize) -> i32;
    fn nr_client_next_step(client: Client, input: *mut c_void, input_size: usize, step: *mut ClientStep, step_size: usize) -> i32;
    fn nr_client_set_predicted(client: Client, id: u32, state: *const c_void, state_size: usize) -> i32;
    fn nr_client_get_predicted_all(client: Client, entity_type: u32, ids: *mut u32, states: *mut c_void, stride: usize, capacity: usize, count: *mut usize) -> i32;
    fn nr_client_commit_predicted(client: Client, id: u32, state: *mut c_void, state_size: usize) -> i32;
    fn nr_client_mark_teleport(client: Client, id: u32) -> i32;
    fn nr_client_sample(client: Client, entity_type: u32, id: u32, state: *mut c_void, state_size: usize) -> i32;
    fn nr_client_sample_all(client: Client, entity_type: u32, ids: *mut u32, states: *mut c_void, stride: usize, capacity: usize, count: *mut usize) -> i32;
    fn nr_client_get_replica_info(client: Client, id: u32, info: *mut ReplicaInfo, info_size: usize) -> i32;
    fn nr_client_get_owner_input(client: Client, id: u32, input: *mut c_void, input_size: usize, info: *mut OwnerInputInfo, info_size: usize) -> i32;
    fn nr_client_send_on_channel(client: Client, channel: u32, message_type: u32, delivery: u32, bytes: *const c_void, length: usize) -> i32;
    fn nr_client_watch_field(client: Client, entity_type: u32, field: u32) -> i32;
    fn nr_client_watch_lifecycle(client: Client, entity_type: u32) -> i32;
    fn nr_client_next_event(client: Client, event: *mut Event, event_size: usize, buffer: *mut c_void, capacity: usize) -> i32;
    fn nr_client_get_reference(client: Client, id: u32, reference: *mut u64) -> i32;
    fn nr_client_resolve(client: Client, reference: u64, id: *mut u32) -> i32;
    fn nr_client_reparent(client: Client, id: u32, parent: u64, state: *mut c_void, state_size: usize) -> i32;
    fn nr_client_spawn(client: Client, entity_type: u32, state: *const c_void, state_size: usize, id: *mut u32) -> i32;
    fn nr_client_despawn(client: Client, id: u32) -> i32;
    fn nr_client_get_stats(client: Client, stats: *mut ClientStats, stats_size: usize) -> i32;
    fn nr_client_next_correction(client: Client, correction: *mut Correction, correction_size: usize) -> i32;
    fn nr_transport_destroy(transport: Transport) -> i32;
    fn nr_transport_receive(transport: Transport, now: f64) -> i32;
    fn nr_transport_send(transport: Transport, now: f64) -> i32;
    fn nr_transport_set_links(transport: Transport, outgoing: Link, incoming: Link) -> i32;
    fn nr_transport_config_init(config: *mut TransportConfig, config_size: usize) -> i32;
    fn nr_transport_listen(server: Server, address: *const c_char, port: u32, passphrase: *const c_char, config: *const TransportConfig, transport: *mut Transport) -> i32;
    fn nr_transport_listen_open(server: Server, address: *const c_char, port: u32, config: *const TransportConfig, transport: *mut Transport) -> i32;
    fn nr_transport_connect(client: Client, address: *const c_char, port: u32, passphrase: *const c_char, config: *const TransportConfig, transport: *mut Transport) -> i32;
    fn nr_transport_connect_open(client: Client, address: *const c_char, port: u32, config: *const TransportConfig, transport: *mut Transport) -> i32;
    fn nr_transport_get_stats(transport: Transport, stats: *mut TransportStats, stats_size: usize) -> i32;
    fn nr_clip_config_init(config: *mut ClipConfig, config_size: usize) -> i32;
    fn nr_server_keep_clips(server: Server, kept_s: f64) -> i32;
    fn nr_server_withhold_from_clips(server: Server, entity_type: u32, withheld: u32) -> i32;
    fn nr_server_send_clip(server: Server, client: u32, player: u32, channel: u32, message_type: u32, config: *const ClipConfig) -> i32;
    fn nr_server_write_clip(server: Server, player: u32, config: *const ClipConfig, buffer: *mut c_void, capacity: usize, length: *mut usize) -> i32;
    fn nr_recording_get_info(recording: Recording, info: *mut RecordingInfo, info_size: usize) -> i32;
    fn nr_recording_get_marker(recording: Recording, index: u32, marker: *mut Marker, marker_size: usize) -> i32;
    fn nr_recording_get_player(recording: Recording, index: u32, player: *mut RecordedPlayer, player_size: usize) -> i32;
    fn nr_recording_config_init(config: *mut RecordingConfig, config_size: usize) -> i32;
    fn nr_recording_load(bytes: *const c_void, length: usize, config: *const RecordingConfig, recording: *mut Recording) -> i32;
    fn nr_recording_open(length: u64, config: *const RecordingConfig, recording: *mut Recording) -> i32;
    fn nr_recording_destroy(recording: Recording) -> i32;
    fn nr_recording_next_read(recording: Recording, offset: *mut u64, length: *mut usize) -> i32;
    fn nr_recording_give_bytes(recording: Recording, offset: u64, bytes: *const c_void, length: usize) -> i32;
    fn nr_recorder_config_init(config: *mut RecorderConfig, config_size: usize) -> i32;
    fn nr_server_start_recording(server: Server, config: *const RecorderConfig) -> i32;
    fn nr_server_stop_recording(server: Server) -> i32;
    fn nr_server_abandon_recording(server: Server) -> i32;
    fn nr_server_next_chunk(server: Server, buffer: *mut c_void, capacity: usize, length: *mut usize) -> i32;
    fn nr_server_add_marker(server: Server, code: u32, text: *const c_char) -> i32;
    fn nr_client_start_recording(client: Client, config: *const RecorderConfig) -> i32;
    fn nr_client_stop_recording(client: Client) -> i32;
    fn nr_client_abandon_recording(client: Client) -> i32;
    fn nr_client_next_chunk(client: Client, buffer: *mut c_void, capacity: usize, length: *mut usize) -> i32;
    fn nr_client_add_marker(client: Client, code: u32, text: *const c_char) -> i32;
    fn nr_client_play(manifest: Manifest, recording: Recording, config: *const ClientConfig, client: *mut Client) -> i32;
    fn nr_client_set_speed(client: Client, speed: f64) -> i32;
    fn nr_client_seek(client: Client, moment: f64) -> i32;
    fn nr_client_step_recording(client: Client, ticks: f64) -> i32;
    fn nr_client_follow(client: Client, player: u32) -> i32;
    fn nr_client_set_default_state(client: Client, entity_type: u32, state: *const c_void, state_size: usize) -> i32;
    fn nr_client_get_viewer_stats(client: Client, stats: *mut ViewerStats, stats_size: usize) -> i32;
}

pub fn schema_create(name: Text, state_size: usize, fields: &[Field], schema: &mut Schema) -> Result<i32> {
    // SAFETY: each pointer and its size come from one borrow, and the library keeps neither.
    check(unsafe { nr_schema_create(name.as_ptr(), state_size, pointer(fields), fields.len(), schema) })
}

pub fn schema_destroy(schema: Schema) -> Result<i32> {
    // SAFETY: each pointer and its size come from one borrow, and the library keeps neither.
    check(unsafe { nr_schema_destroy(schema) })
}

pub fn schema_quantize(schema: Schema, state: &mut [u8]) -> Result<i32> {
    // SAFETY: each pointer and its size come from one borrow, and the library keeps neither.
    check(unsafe { nr_schema_quantize(schema, pointer_mut(state), state.len()) })
}

pub fn link_config_init(config: &mut LinkConfig) -> Result<i32> {
    // SAFETY: each pointer and its size come from one borrow, and the library keeps neither.
    check(unsafe { nr_link_config_init(config, size_of::<LinkConfig>()) })
}

pub fn link_create(config: &LinkConfig, link: &mut Link) -> Result<i32> {
    // SAFETY: each pointer and its size come from one borrow, and the library keeps neither.
    check(unsafe { nr_link_create(config, link) })
}

pub fn link_destroy(link: Link) -> Result<i32> {
    // SAFETY: each pointer and its size come from one borrow, and the library keeps neither.
    check(unsafe { nr_link_destroy(link) })
}

pub fn link_configure(link: Link, config: &LinkConfig) -> Result<i32> {
    // SAFETY: each pointer and its size come from one borrow, and the library keeps neither.
    check(unsafe { nr_link_configure(link, config) })
}

pub fn link_send(link: Link, now: f64, bytes: &[u8]) -> Result<i32> {
    // SAFETY: each pointer and its size come from one borrow, and the library keeps neither.
    check(unsafe { nr_link_send(link, now, pointer(bytes), bytes.len()) })
}

pub fn link_receive(link: Link, now: f64, buffer: &mut [u8], length: &mut usize, arrived_s: &mut f64) -> Result<i32> {
    // SAFETY: each pointer and its size come from one borrow, and the library keeps neither.
    check(unsafe { nr_link_receive(link, now, pointer_mut(buffer), buffer.len(), length, arrived_s) })
}

pub fn manifest_config_init(config: &mut ManifestConfig) -> Result<i32> {
    // SAFETY: each pointer and its size come from one borrow, and the library keeps neither.
    check(unsafe { nr_manifest_config_init(config, size_of::<ManifestConfig>()) })
}

pub fn type_config_init(config: &mut TypeConfig) -> Result<i32> {
    // SAFETY: each pointer and its size come from one borrow, and the library keeps neither.
    check(unsafe { nr_type_config_init(config, size_of::<TypeConfig>()) })
}

pub fn manifest_create(input_schema: Schema, config: &ManifestConfig, manifest: &mut Manifest) -> Result<i32> {
    // SAFETY: each pointer and its size come from one borrow, and the library keeps neither.
    check(unsafe { nr_manifest_create(input_schema, config, manifest) })
}

pub fn manifest_destroy(manifest: Manifest) -> Result<i32> {
    // SAFETY: each pointer and its size come from one borrow, and the library keeps neither.
    check(unsafe { nr_manifest_destroy(manifest) })
}

pub fn manifest_add_type(manifest: Manifest, schema: Schema, config: &TypeConfig, shapes: &[Shape], entity_type: &mut u32) -> Result<i32> {
    // SAFETY: each pointer and its size come from one borrow, and the library keeps neither.
    check(unsafe { nr_manifest_add_type(manifest, schema, config, pointer(shapes), shapes.len(), entity_type) })
}

pub fn manifest_add_message(manifest: Manifest, message_type: u32, schema: Schema) -> Result<i32> {
    // SAFETY: each pointer and its size come from one borrow, and the library keeps neither.
    check(unsafe { nr_manifest_add_message(manifest, message_type, schema) })
}

pub fn server_config_init(config: &mut ServerConfig) -> Result<i32> {
    // SAFETY: each pointer and its size come from one borrow, and the library keeps neither.
    check(unsafe { nr_server_config_init(config, size_of::<ServerConfig>()) })
}

pub fn server_create(manifest: Manifest, config: &ServerConfig, server: &mut Server) -> Result<i32> {
    // SAFETY: each pointer and its size come from one borrow, and the library keeps neither.
    check(unsafe { nr_server_create(manifest, config, server) })
}

pub fn server_destroy(server: Server) -> Result<i32> {
    // SAFETY: each pointer and its size come from one borrow, and the library keeps neither.
    check(unsafe { nr_server_destroy(server) })
}

pub fn server_next_tick(server: Server, now: f64, tick: &mut i64) -> Result<i32> {
    // SAFETY: each pointer and its size come from one borrow, and the library keeps neither.
    check(unsafe { nr_server_next_tick(server, now, tick) })
}

pub fn server_set_time_scale(server: Server, time_scale: f64) -> Result<i32> {
    // SAFETY: each pointer and its size come from one borrow, and the library keeps neither.
    check(unsafe { nr_server_set_time_scale(server, time_scale) })
}

pub fn server_take_input(server: Server, client: u32, input: &mut [u8], info: &mut InputInfo) -> Result<i32> {
    // SAFETY: each pointer and its size come from one borrow, and the library keeps neither.
    check(unsafe { nr_server_take_input(server, client, pointer_mut(input), input.len(), info, size_of::<InputInfo>()) })
}

pub fn server_take_shot(server: Server, client: u32, input: &mut [u8], info: &mut InputInfo) -> Result<i32> {
    // SAFETY: each pointer and its size come from one borrow, and the library keeps neither.
    check(unsafe { nr_server_take_shot(server, client, pointer_mut(input), input.len(), info, size_of::<InputInfo>()) })
}

pub fn server_begin_level(server: Server, level: u32) -> Result<i32> {
    // SAFETY: each pointer and its size come from one borrow, and the library keeps neither.
    check(unsafe { nr_server_begin_level(server, level) })
}

pub fn server_send_on_channel(server: Server, client: u32, channel: u32, message_type: u32, delivery: u32, bytes: &[u8]) -> Result<i32> {
    // SAFETY: each pointer and its size come from one borrow, and the library keeps neither.
    check(unsafe { nr_server_send_on_channel(server, client, channel, message_type, delivery, pointer(bytes), bytes.len()) })
}

pub fn server_send_to_entity(server: Server, id: u32, channel: u32, message_type: u32, delivery: u32, bytes: &[u8]) -> Result<i32> {
    // SAFETY: each pointer and its size come from one borrow, and the library keeps neither.
    check(unsafe { nr_server_send_to_entity(server, id, channel, message_type, delivery, pointer(bytes), bytes.len()) })
}

pub fn server_send_to_replica(server: Server, client: u32, id: u32, channel: u32, message_type: u32, delivery: u32, bytes: &[u8]) -> Result<i32> {
    // SAFETY: each pointer and its size come from one borrow, and the library keeps neither.
    check(unsafe { nr_server_send_to_replica(server, client, id, channel, message_type, delivery, pointer(bytes), bytes.len()) })
}

pub fn server_next_event(server: Server, event: &mut Event, buffer: &mut [u8]) -> Result<i32> {
    // SAFETY: each pointer and its size come from one borrow, and the library keeps neither.
    check(unsafe { nr_server_next_event(server, event, size_of::<Event>(), pointer_mut(buffer), buffer.len()) })
}

pub fn server_receive(server: Server, now: f64, client: u32, bytes: &[u8]) -> Result<i32> {
    // SAFETY: each pointer and its size come from one borrow, and the library keeps neither.
    check(unsafe { nr_server_receive(server, now, client, pointer(bytes), bytes.len()) })
}

pub fn server_write_packet(server: Server, now: f64, client: u32, buffer: &mut [u8], length: &mut usize) -> Result<i32> {
    // SAFETY: each pointer and its size come from one borrow, and the library keeps neither.
    check(unsafe { nr_server_write_packet(server, now, client, pointer_mut(buffer), buffer.len(), length) })
}

pub fn server_disconnect(server: Server, client: u32) -> Result<i32> {
    // SAFETY: each pointer and its size come from one borrow, and the library keeps neither.
    check(unsafe { nr_server_disconnect(server, client) })
}

pub fn server_disconnect_with(server: Server, client: u32, code: u32, text: Text) -> Result<i32> {
    // SAFETY: each pointer and its size come from one borrow, and the library keeps neither.
    check(unsafe { nr_server_disconnect_with(server, client, code, text.as_ptr()) })
}

pub fn server_get_reference(server: Server, id: u32, reference: &mut u64) -> Result<i32> {
    // SAFETY: each pointer and its size come from one borrow, and the library keeps neither.
    check(unsafe { nr_server_get_reference(server, id, reference) })
}

pub fn server_resolve(server: Server, reference: u64, id: &mut u32) -> Result<i32> {
    // SAFETY: each pointer and its size come from one borrow, and the library keeps neither.
    check(unsafe { nr_server_resolve(server, reference, id) })
}

pub fn server_raycast_all(server: Server, client: u32, ray: &Ray, filter: &HitFilter, hits: &mut [Hit], count: &mut usize) -> Result<i32> {
    // SAFETY: each pointer and its size come from one borrow, and the library keeps neither.
    check(unsafe { nr_server_raycast_all(server, client, ray, filter, pointer_mut(hits), size_of::<Hit>(), hits.len(), count) })
}

pub fn server_overlap(server: Server, client: u32, shape: &Shape, filter: &HitFilter, hits: &mut [Hit], count: &mut usize) -> Result<i32> {
    // SAFETY: each pointer and its size come from one borrow, and the library keeps neither.
    check(unsafe { nr_server_overlap(server, client, shape, filter, pointer_mut(hits), size_of::<Hit>(), hits.len(), count) })
}

pub fn server_get_rewound_state(server: Server, client: u32, id: u32, state: &mut [u8]) -> Result<i32> {
    // SAFETY: each pointer and its size come from one borrow, and the library keeps neither.
    check(unsafe { nr_server_get_rewound_state(server, client, id, pointer_mut(state), state.len()) })
}

pub fn server_set_shapes(server: Server, id: u32, shapes: &[Shape]) -> Result<i32> {
    // SAFETY: each pointer and its size come from one borrow, and the library keeps neither.
    check(unsafe { nr_server_set_shapes(server, id, pointer(shapes), shapes.len()) })
}

pub fn server_get_stats(server: Server, stats: &mut ServerStats) -> Result<i32> {
    // SAFETY: each pointer and its size come from one borrow, and the library keeps neither.
    check(unsafe { nr_server_get_stats(server, stats, size_of::<ServerStats>()) })
}

pub fn server_get_connection_stats(server: Server, client: u32, stats: &mut ConnectionStats) -> Result<i32> {
    // SAFETY: each pointer and its size come from one borrow, and the library keeps neither.
    check(unsafe { nr_server_get_connection_stats(server, client, stats, size_of::<ConnectionStats>()) })
}

pub fn server_spawn(server: Server, entity_type: u32, id: u32, owner: u32, state: &[u8]) -> Result<i32> {
    // SAFETY: each pointer and its size come from one borrow, and the library keeps neither.
    check(unsafe { nr_server_spawn(server, entity_type, id, owner, pointer(state), state.len()) })
}

pub fn server_despawn(server: Server, id: u32) -> Result<i32> {
    // SAFETY: each pointer and its size come from one borrow, and the library keeps neither.
    check(unsafe { nr_server_despawn(server, id) })
}

pub fn server_set_state(server: Server, id: u32, state: &[u8]) -> Result<i32> {
    // SAFETY: each pointer and its size come from one borrow, and the library keeps neither.
    check(unsafe { nr_server_set_state(server, id, pointer(state), state.len()) })
}

pub fn server_commit_state(server: Server, id: u32, state: &mut [u8]) -> Result<i32> {
    // SAFETY: each pointer and its size come from one borrow, and the library keeps neither.
    check(unsafe { nr_server_commit_state(server, id, pointer_mut(state), state.len()) })
}

pub fn server_teleport(server: Server, id: u32, state: &[u8]) -> Result<i32> {
    // SAFETY: each pointer and its size come from one borrow, and the library keeps neither.
    check(unsafe { nr_server_teleport(server, id, pointer(state), state.len()) })
}

pub fn server_get_state(server: Server, id: u32, state: &mut [u8]) -> Result<i32> {
    // SAFETY: each pointer and its size come from one borrow, and the library keeps neither.
    check(unsafe { nr_server_get_state(server, id, pointer_mut(state), state.len()) })
}

pub fn server_set_owner(server: Server, id: u32, owner: u32) -> Result<i32> {
    // SAFETY: each pointer and its size come from one borrow, and the library keeps neither.
    check(unsafe { nr_server_set_owner(server, id, owner) })
}

pub fn server_set_view(server: Server, client: u32, center: Option<&[f64; 3]>, radius: f64) -> Result<i32> {
    // SAFETY: each pointer and its size come from one borrow, and the library keeps neither.
    check(unsafe { nr_server_set_view(server, client, center.map_or(std::ptr::null(), |center| center.as_ptr()), radius) })
}

pub fn server_set_visibility(server: Server, client: u32, id: u32, visibility: u32) -> Result<i32> {
    // SAFETY: each pointer and its size come from one borrow, and the library keeps neither.
    check(unsafe { nr_server_set_visibility(server, client, id, visibility) })
}

pub fn server_set_mode(server: Server, client: u32, id: u32, mode: u32) -> Result<i32> {
    // SAFETY: each pointer and its size come from one borrow, and the library keeps neither.
    check(unsafe { nr_server_set_mode(server, client, id, mode) })
}

pub fn client_config_init(config: &mut ClientConfig) -> Result<i32> {
    // SAFETY: each pointer and its size come from one borrow, and the library keeps neither.
    check(unsafe { nr_client_config_init(config, size_of::<ClientConfig>()) })
}

pub fn client_create(manifest: Manifest, config: &ClientConfig, client: &mut Client) -> Result<i32> {
    // SAFETY: each pointer and its size come from one borrow, and the library keeps neither.
    check(unsafe { nr_client_create(manifest, config, client) })
}

pub fn client_destroy(client: Client) -> Result<i32> {
    // SAFETY: each pointer and its size come from one borrow, and the library keeps neither.
    check(unsafe { nr_client_destroy(client) })
}

pub fn client_receive(client: Client, now: f64, bytes: &[u8]) -> Result<i32> {
    // SAFETY: each pointer and its size come from one borrow, and the library keeps neither.
    check(unsafe { nr_client_receive(client, now, pointer(bytes), bytes.len()) })
}

pub fn client_write_packet(client: Client, now: f64, buffer: &mut [u8], length: &mut usize) -> Result<i32> {
    // SAFETY: each pointer and its size come from one borrow, and the library keeps neither.
    check(unsafe { nr_client_write_packet(client, now, pointer_mut(buffer), buffer.len(), length) })
}

pub fn client_exchange(client: Client, now: f64, server: Server, client_id: u32) -> Result<i32> {
    // SAFETY: each pointer and its size come from one borrow, and the library keeps neither.
    check(unsafe { nr_client_exchange(client, now, server, client_id) })
}

pub fn client_mark_ready(client: Client) -> Result<i32> {
    // SAFETY: each pointer and its size come from one borrow, and the library keeps neither.
    check(unsafe { nr_client_mark_ready(client) })
}

pub fn client_disconnect(client: Client) -> Result<i32> {
    // SAFETY: each pointer and its size come from one borrow, and the library keeps neither.
    check(unsafe { nr_client_disconnect(client) })
}

pub fn client_advance(client: Client, now: f64, input: &[u8]) -> Result<i32> {
    // SAFETY: each pointer and its size come from one borrow, and the library keeps neither.
    check(unsafe { nr_client_advance(client, now, pointer(input), input.len()) })
}

pub fn client_next_step(client: Client, input: &mut [u8], step: &mut ClientStep) -> Result<i32> {
    // SAFETY: each pointer and its size come from one borrow, and the library keeps neither.
    check(unsafe { nr_client_next_step(client, pointer_mut(input), input.len(), step, size_of::<ClientStep>()) })
}

pub fn client_set_predicted(client: Client, id: u32, state: &[u8]) -> Result<i32> {
    // SAFETY: each pointer and its size come from one borrow, and the library keeps neither.
    check(unsafe { nr_client_set_predicted(client, id, pointer(state), state.len()) })
}

pub fn client_get_predicted_all(client: Client, entity_type: u32, ids: &mut [u32], states: &mut [u8], stride: usize, count: &mut usize) -> Result<i32> {
    // SAFETY: each pointer and its size come from one borrow, and the library keeps neither.
    check(unsafe { nr_client_get_predicted_all(client, entity_type, pointer_mut(ids), pointer_mut(states), stride, ids.len().min(states.len() / stride.max(1)), count) })
}

pub fn client_commit_predicted(client: Client, id: u32, state: &mut [u8]) -> Result<i32> {
    // SAFETY: each pointer and its size come from one borrow, and the library keeps neither.
    check(unsafe { nr_client_commit_predicted(client, id, pointer_mut(state), state.len()) })
}

pub fn client_mark_teleport(client: Client, id: u32) -> Result<i32> {
    // SAFETY: each pointer and its size come from one borrow, and the library keeps neither.
    check(unsafe { nr_client_mark_teleport(client, id) })
}

pub fn client_sample(client: Client, entity_type: u32, id: u32, state: &mut [u8]) -> Result<i32> {
    // SAFETY: each pointer and its size come from one borrow, and the library keeps neither.
    check(unsafe { nr_client_sample(client, entity_type, id, pointer_mut(state), state.len()) })
}

pub fn client_sample_all(client: Client, entity_type: u32, ids: &mut [u32], states: &mut [u8], stride: usize, count: &mut usize) -> Result<i32> {
    // SAFETY: each pointer and its size come from one borrow, and the library keeps neither.
    check(unsafe { nr_client_sample_all(client, entity_type, pointer_mut(ids), pointer_mut(states), stride, ids.len().min(states.len() / stride.max(1)), count) })
}

pub fn client_get_replica_info(client: Client, id: u32, info: &mut ReplicaInfo) -> Result<i32> {
    // SAFETY: each pointer and its size come from one borrow, and the library keeps neither.
    check(unsafe { nr_client_get_replica_info(client, id, info, size_of::<ReplicaInfo>()) })
}

pub fn client_get_owner_input(client: Client, id: u32, input: &mut [u8], info: &mut OwnerInputInfo) -> Result<i32> {
    // SAFETY: each pointer and its size come from one borrow, and the library keeps neither.
    check(unsafe { nr_client_get_owner_input(client, id, pointer_mut(input), input.len(), info, size_of::<OwnerInputInfo>()) })
}

pub fn client_send_on_channel(client: Client, channel: u32, message_type: u32, delivery: u32, bytes: &[u8]) -> Result<i32> {
    // SAFETY: each pointer and its size come from one borrow, and the library keeps neither.
    check(unsafe { nr_client_send_on_channel(client, channel, message_type, delivery, pointer(bytes), bytes.len()) })
}

pub fn client_watch_field(client: Client, entity_type: u32, field: u32) -> Result<i32> {
    // SAFETY: each pointer and its size come from one borrow, and the library keeps neither.
    check(unsafe { nr_client_watch_field(client, entity_type, field) })
}

pub fn client_watch_lifecycle(client: Client, entity_type: u32) -> Result<i32> {
    // SAFETY: each pointer and its size come from one borrow, and the library keeps neither.
    check(unsafe { nr_client_watch_lifecycle(client, entity_type) })
}

pub fn client_next_event(client: Client, event: &mut Event, buffer: &mut [u8]) -> Result<i32> {
    // SAFETY: each pointer and its size come from one borrow, and the library keeps neither.
    check(unsafe { nr_client_next_event(client, event, size_of::<Event>(), pointer_mut(buffer), buffer.len()) })
}

pub fn client_get_reference(client: Client, id: u32, reference: &mut u64) -> Result<i32> {
    // SAFETY: each pointer and its size come from one borrow, and the library keeps neither.
    check(unsafe { nr_client_get_reference(client, id, reference) })
}

pub fn client_resolve(client: Client, reference: u64, id: &mut u32) -> Result<i32> {
    // SAFETY: each pointer and its size come from one borrow, and the library keeps neither.
    check(unsafe { nr_client_resolve(client, reference, id) })
}

pub fn client_reparent(client: Client, id: u32, parent: u64, state: &mut [u8]) -> Result<i32> {
    // SAFETY: each pointer and its size come from one borrow, and the library keeps neither.
    check(unsafe { nr_client_reparent(client, id, parent, pointer_mut(state), state.len()) })
}

pub fn client_spawn(client: Client, entity_type: u32, state: &[u8], id: &mut u32) -> Result<i32> {
    // SAFETY: each pointer and its size come from one borrow, and the library keeps neither.
    check(unsafe { nr_client_spawn(client, entity_type, pointer(state), state.len(), id) })
}

pub fn client_despawn(client: Client, id: u32) -> Result<i32> {
    // SAFETY: each pointer and its size come from one borrow, and the library keeps neither.
    check(unsafe { nr_client_despawn(client, id) })
}

pub fn client_get_stats(client: Client, stats: &mut ClientStats) -> Result<i32> {
    // SAFETY: each pointer and its size come from one borrow, and the library keeps neither.
    check(unsafe { nr_client_get_stats(client, stats, size_of::<ClientStats>()) })
}

pub fn client_next_correction(client: Client, correction: &mut Correction) -> Result<i32> {
    // SAFETY: each pointer and its size come from one borrow, and the library keeps neither.
    check(unsafe { nr_client_next_correction(client, correction, size_of::<Correction>()) })
}

pub fn transport_destroy(transport: Transport) -> Result<i32> {
    // SAFETY: each pointer and its size come from one borrow, and the library keeps neither.
    check(unsafe { nr_transport_destroy(transport) })
}

pub fn transport_receive(transport: Transport, now: f64) -> Result<i32> {
    // SAFETY: each pointer and its size come from one borrow, and the library keeps neither.
    check(unsafe { nr_transport_receive(transport, now) })
}

pub fn transport_send(transport: Transport, now: f64) -> Result<i32> {
    // SAFETY: each pointer and its size come from one borrow, and the library keeps neither.
    check(unsafe { nr_transport_send(transport, now) })
}

pub fn transport_set_links(transport: Transport, outgoing: Link, incoming: Link) -> Result<i32> {
    // SAFETY: each pointer and its size come from one borrow, and the library keeps neither.
    check(unsafe { nr_transport_set_links(transport, outgoing, incoming) })
}

pub fn transport_config_init(config: &mut TransportConfig) -> Result<i32> {
    // SAFETY: each pointer and its size come from one borrow, and the library keeps neither.
    check(unsafe { nr_transport_config_init(config, size_of::<TransportConfig>()) })
}

pub fn transport_listen(server: Server, address: Text, port: u32, passphrase: Text, config: &TransportConfig, transport: &mut Transport) -> Result<i32> {
    // SAFETY: each pointer and its size come from one borrow, and the library keeps neither.
    check(unsafe { nr_transport_listen(server, address.as_ptr(), port, passphrase.as_ptr(), config, transport) })
}

pub fn transport_listen_open(server: Server, address: Text, port: u32, config: &TransportConfig, transport: &mut Transport) -> Result<i32> {
    // SAFETY: each pointer and its size come from one borrow, and the library keeps neither.
    check(unsafe { nr_transport_listen_open(server, address.as_ptr(), port, config, transport) })
}

pub fn transport_connect(client: Client, address: Text, port: u32, passphrase: Text, config: &TransportConfig, transport: &mut Transport) -> Result<i32> {
    // SAFETY: each pointer and its size come from one borrow, and the library keeps neither.
    check(unsafe { nr_transport_connect(client, address.as_ptr(), port, passphrase.as_ptr(), config, transport) })
}

pub fn transport_connect_open(client: Client, address: Text, port: u32, config: &TransportConfig, transport: &mut Transport) -> Result<i32> {
    // SAFETY: each pointer and its size come from one borrow, and the library keeps neither.
    check(unsafe { nr_transport_connect_open(client, address.as_ptr(), port, config, transport) })
}

pub fn transport_get_stats(transport: Transport, stats: &mut TransportStats) -> Result<i32> {
    // SAFETY: each pointer and its size come from one borrow, and the library keeps neither.
    check(unsafe { nr_transport_get_stats(transport, stats, size_of::<TransportStats>()) })
}

pub fn clip_config_init(config: &mut ClipConfig) -> Result<i32> {
    // SAFETY: each pointer and its size come from one borrow, and the library keeps neither.
    check(unsafe { nr_clip_config_init(config, size_of::<ClipConfig>()) })
}

pub fn server_keep_clips(server: Server, kept_s: f64) -> Result<i32> {
    // SAFETY: each pointer and its size come from one borrow, and the library keeps neither.
    check(unsafe { nr_server_keep_clips(server, kept_s) })
}

pub fn server_withhold_from_clips(server: Server, entity_type: u32, withheld: u32) -> Result<i32> {
    // SAFETY: each pointer and its size come from one borrow, and the library keeps neither.
    check(unsafe { nr_server_withhold_from_clips(server, entity_type, withheld) })
}

pub fn server_send_clip(server: Server, client: u32, player: u32, channel: u32, message_type: u32, config: &ClipConfig) -> Result<i32> {
    // SAFETY: each pointer and its size come from one borrow, and the library keeps neither.
    check(unsafe { nr_server_send_clip(server, client, player, channel, message_type, config) })
}

pub fn server_write_clip(server: Server, player: u32, config: &ClipConfig, buffer: &mut [u8], length: &mut usize) -> Result<i32> {
    // SAFETY: each pointer and its size come from one borrow, and the library keeps neither.
    check(unsafe { nr_server_write_clip(server, player, config, pointer_mut(buffer), buffer.len(), length) })
}

pub fn recording_get_info(recording: Recording, info: &mut RecordingInfo) -> Result<i32> {
    // SAFETY: each pointer and its size come from one borrow, and the library keeps neither.
    check(unsafe { nr_recording_get_info(recording, info, size_of::<RecordingInfo>()) })
}

pub fn recording_get_marker(recording: Recording, index: u32, marker: &mut Marker) -> Result<i32> {
    // SAFETY: each pointer and its size come from one borrow, and the library keeps neither.
    check(unsafe { nr_recording_get_marker(recording, index, marker, size_of::<Marker>()) })
}

pub fn recording_get_player(recording: Recording, index: u32, player: &mut RecordedPlayer) -> Result<i32> {
    // SAFETY: each pointer and its size come from one borrow, and the library keeps neither.
    check(unsafe { nr_recording_get_player(recording, index, player, size_of::<RecordedPlayer>()) })
}

pub fn recording_config_init(config: &mut RecordingConfig) -> Result<i32> {
    // SAFETY: each pointer and its size come from one borrow, and the library keeps neither.
    check(unsafe { nr_recording_config_init(config, size_of::<RecordingConfig>()) })
}

pub fn recording_load(bytes: &[u8], config: &RecordingConfig, recording: &mut Recording) -> Result<i32> {
    // SAFETY: each pointer and its size come from one borrow, and the library keeps neither.
    check(unsafe { nr_recording_load(pointer(bytes), bytes.len(), config, recording) })
}

pub fn recording_open(length: u64, config: &RecordingConfig, recording: &mut Recording) -> Result<i32> {
    // SAFETY: each pointer and its size come from one borrow, and the library keeps neither.
    check(unsafe { nr_recording_open(length, config, recording) })
}

pub fn recording_destroy(recording: Recording) -> Result<i32> {
    // SAFETY: each pointer and its size come from one borrow, and the library keeps neither.
    check(unsafe { nr_recording_destroy(recording) })
}

pub fn recording_next_read(recording: Recording, offset: &mut u64, length: &mut usize) -> Result<i32> {
    // SAFETY: each pointer and its size come from one borrow, and the library keeps neither.
    check(unsafe { nr_recording_next_read(recording, offset, length) })
}

pub fn recording_give_bytes(recording: Recording, offset: u64, bytes: &[u8]) -> Result<i32> {
    // SAFETY: each pointer and its size come from one borrow, and the library keeps neither.
    check(unsafe { nr_recording_give_bytes(recording, offset, pointer(bytes), bytes.len()) })
}

pub fn recorder_config_init(config: &mut RecorderConfig) -> Result<i32> {
    // SAFETY: each pointer and its size come from one borrow, and the library keeps neither.
    check(unsafe { nr_recorder_config_init(config, size_of::<RecorderConfig>()) })
}

pub fn server_start_recording(server: Server, config: &RecorderConfig) -> Result<i32> {
    // SAFETY: each pointer and its size come from one borrow, and the library keeps neither.
    check(unsafe { nr_server_start_recording(server, config) })
}

pub fn server_stop_recording(server: Server) -> Result<i32> {
    // SAFETY: each pointer and its size come from one borrow, and the library keeps neither.
    check(unsafe { nr_server_stop_recording(server) })
}

pub fn server_abandon_recording(server: Server) -> Result<i32> {
    // SAFETY: each pointer and its size come from one borrow, and the library keeps neither.
    check(unsafe { nr_server_abandon_recording(server) })
}

pub fn server_next_chunk(server: Server, buffer: &mut [u8], length: &mut usize) -> Result<i32> {
    // SAFETY: each pointer and its size come from one borrow, and the library keeps neither.
    check(unsafe { nr_server_next_chunk(server, pointer_mut(buffer), buffer.len(), length) })
}

pub fn server_add_marker(server: Server, code: u32, text: Text) -> Result<i32> {
    // SAFETY: each pointer and its size come from one borrow, and the library keeps neither.
    check(unsafe { nr_server_add_marker(server, code, text.as_ptr()) })
}

pub fn client_start_recording(client: Client, config: &RecorderConfig) -> Result<i32> {
    // SAFETY: each pointer and its size come from one borrow, and the library keeps neither.
    check(unsafe { nr_client_start_recording(client, config) })
}

pub fn client_stop_recording(client: Client) -> Result<i32> {
    // SAFETY: each pointer and its size come from one borrow, and the library keeps neither.
    check(unsafe { nr_client_stop_recording(client) })
}

pub fn client_abandon_recording(client: Client) -> Result<i32> {
    // SAFETY: each pointer and its size come from one borrow, and the library keeps neither.
    check(unsafe { nr_client_abandon_recording(client) })
}

pub fn client_next_chunk(client: Client, buffer: &mut [u8], length: &mut usize) -> Result<i32> {
    // SAFETY: each pointer and its size come from one borrow, and the library keeps neither.
    check(unsafe { nr_client_next_chunk(client, pointer_mut(buffer), buffer.len(), length) })
}

pub fn client_add_marker(client: Client, code: u32, text: Text) -> Result<i32> {
    // SAFETY: each pointer and its size come from one borrow, and the library keeps neither.
    check(unsafe { nr_client_add_marker(client, code, text.as_ptr()) })
}

pub fn client_play(manifest: Manifest, recording: Recording, config: &ClientConfig, client: &mut Client) -> Result<i32> {
    // SAFETY: each pointer and its size come from one borrow, and the library keeps neither.
    check(unsafe { nr_client_play(manifest, recording, config, client) })
}

pub fn client_set_speed(client: Client, speed: f64) -> Result<i32> {
    // SAFETY: each pointer and its size come from one borrow, and the library keeps neither.
    check(unsafe { nr_client_set_speed(client, speed) })
}

pub fn client_seek(client: Client, moment: f64) -> Result<i32> {
    // SAFETY: each pointer and its size come from one borrow, and the library keeps neither.
    check(unsafe { nr_client_seek(client, moment) })
}

pub fn client_step_recording(client: Client, ticks: f64) -> Result<i32> {
    // SAFETY: each pointer and its size come from one borrow, and the library keeps neither.
    check(unsafe { nr_client_step_recording(client, ticks) })
}

pub fn client_follow(client: Client, player: u32) -> Result<i32> {
    // SAFETY: each pointer and its size come from one borrow, and the library keeps neither.
    check(unsafe { nr_client_follow(client, player) })
}

pub fn client_set_default_state(client: Client, entity_type: u32, state: &[u8]) -> Result<i32> {
    // SAFETY: each pointer and its size come from one borrow, and the library keeps neither.
    check(unsafe { nr_client_set_default_state(client, entity_type, pointer(state), state.len()) })
}

pub fn client_get_viewer_stats(client: Client, stats: &mut ViewerStats) -> Result<i32> {
    // SAFETY: each pointer and its size come from one borrow, and the library keeps neither.
    check(unsafe { nr_client_get_viewer_stats(client, stats, size_of::<ViewerStats>()) })
}

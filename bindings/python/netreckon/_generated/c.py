"""The C API as it is, except that numbers are range-checked and errors are raised. Generated from include/netreckon.h by `make generate`."""

# fmt: off
# ruff: noqa

import ctypes
from typing import Any

from .._arguments import integer, real
from .._library import checked, library


NR_ABI_VERSION = 2
NR_OK = 0
NR_EMPTY = 1
NR_DUPLICATE = 2
NR_LATE = 3
NR_ERROR_INVALID_ARGUMENT = -1
NR_ERROR_INVALID_HANDLE = -2
NR_ERROR_BUSY = -3
NR_ERROR_BUFFER_TOO_SMALL = -4
NR_ERROR_BAD_PACKET = -5
NR_ERROR_CALLBACK = -6
NR_ERROR_LIMIT = -7
NR_ERROR_NOT_FOUND = -8
NR_ERROR_ALREADY_EXISTS = -9
NR_ERROR_INVALID_STATE = -10
NR_ERROR_VERSION_MISMATCH = -11
NR_ERROR_SCHEMA_MISMATCH = -12
NR_ERROR_DISCONNECTED = -13
NR_ERROR_OUT_OF_MEMORY = -14
NR_ERROR_INTERNAL = -15
NR_ERROR_NETWORK = -16
NR_ERROR_UNSUPPORTED = -17
NR_KIND_F32 = 1
NR_KIND_VEC2 = 2
NR_KIND_VEC3 = 3
NR_KIND_VEC4 = 4
NR_KIND_QUAT = 5
NR_KIND_DIRECTION = 6
NR_KIND_ANGLE = 7
NR_KIND_F64 = 8
NR_KIND_DVEC2 = 9
NR_KIND_DVEC3 = 10
NR_KIND_DVEC4 = 11
NR_KIND_DQUAT = 12
NR_KIND_DDIRECTION = 13
NR_KIND_DANGLE = 14
NR_KIND_I8 = 15
NR_KIND_U8 = 16
NR_KIND_I16 = 17
NR_KIND_U16 = 18
NR_KIND_I32 = 19
NR_KIND_U32 = 20
NR_KIND_I64 = 21
NR_KIND_U64 = 22
NR_KIND_BOOL = 23
NR_KIND_BYTES = 24
NR_KIND_STRING = 25
NR_KIND_STRUCT = 26
NR_KIND_REFERENCE = 27
NR_KIND_PARENT = 28
NR_BLEND_DEFAULT = 0
NR_BLEND_SMOOTH = 1
NR_BLEND_STEP = 2
NR_SCOPE_EVERYONE = 0
NR_SCOPE_OWNER = 1
NR_SCOPE_LOCAL = 2
NR_SCOPE_TEAM = 3
NR_INPUT_DEFAULT = 0
NR_INPUT_VALUE = 1
NR_INPUT_BUTTONS = 2
NR_INPUT_ONE_SHOT = 3
NR_INPUT_SHOT = 4
NR_INPUT_SUM = 5
NR_ENTITY_DISPLAY = 0
NR_ENTITY_SIMULATION = 1
NR_ENTITY_PREVIOUS = 2
NR_CORRECTION_SERVER = 0
NR_CORRECTION_SELF_TEST = 1
NR_RECONCILE_TELEPORT = 1
NR_RECONCILE_INPUT_MISSED = 2
NR_SAMPLE_RESTING = 1
NR_MISSING_REPEAT = 0
NR_MISSING_NEUTRAL = 1
NR_MISSING_WAIT = 2
NR_SHAPE_SPHERE = 0
NR_SHAPE_CAPSULE = 1
NR_SHAPE_BOX = 2
NR_PROTOCOL_VERSION = 1
NR_NO_CLIENT = 4294967295
NR_NO_TEAM = 4294967295
NR_ALL_CLIENTS = 4294967294
NR_FIRST_PROVISIONAL_ID = 4278190080
NR_MODE_DEFAULT = 0
NR_MODE_INTERPOLATED = 1
NR_MODE_PREDICTED = 2
NR_MODE_RECKONED = 3
NR_MODE_AUTHORITATIVE = 4
NR_VISIBILITY_DEFAULT = 0
NR_VISIBILITY_BY_DISTANCE = 1
NR_VISIBILITY_ALWAYS = 2
NR_VISIBILITY_NEVER = 3
NR_EVENT_MESSAGE = 0
NR_EVENT_CONNECTED = 1
NR_EVENT_DISCONNECTED = 2
NR_EVENT_SPAWNED = 3
NR_EVENT_DESPAWNED = 4
NR_EVENT_JOIN_REQUEST = 5
NR_EVENT_MESSAGE_CANCELLED = 6
NR_EVENT_LEVEL = 7
NR_EVENT_READY = 8
NR_EVENT_FIELD_CHANGED = 9
NR_EVENT_OWNER_CHANGED = 10
NR_EVENT_MODE_CHANGED = 11
NR_EVENT_SPAWN_CONFIRMED = 12
NR_EVENT_SPAWN_REFUSED = 13
NR_REASON_NONE = 0
NR_REASON_TIMED_OUT = 1
NR_REASON_CLOSED = 2
NR_REASON_RECONNECTED = 3
NR_REASON_BACKLOG = 4
NR_REASON_SERVER_FULL = 5
NR_REASON_MISMATCH = 6
NR_REASON_REFUSED = 7
NR_REASON_DENIED = 8
NR_DEPARTURE_UNKNOWN = 0
NR_DEPARTURE_DESPAWNED = 1
NR_DEPARTURE_OUT_OF_VIEW = 2
NR_DEPARTURE_PREDICTED = 3
NR_DEPARTURE_REFUSED = 4
NR_DEPARTURE_CLEARED = 5
NR_DELIVERY_RELIABLE = 0
NR_DELIVERY_UNRELIABLE = 1
NR_DELIVERY_CAUGHT_UP = 2
NR_CHANNEL_COUNT = 4
NR_DIRECTION_OUTGOING = 0
NR_DIRECTION_INCOMING = 1
NR_ALL_FIELDS = 4294967295
NR_CLIENT_CONNECTING = 0
NR_CLIENT_CONNECTED = 1
NR_CLIENT_DISCONNECTED = 2
NR_KEY_BYTES = 32
NR_TOKEN_BYTES = 2048
NR_USER_DATA_BYTES = 256
NR_REVEAL_DEFAULT = 0
NR_REVEAL_PUBLIC = 1
NR_REVEAL_TEAM = 2
NR_REVEAL_OWNER = 3
NR_CLIP_MESSAGE_TYPE = 1129072976
NR_RECORDED_BY_SERVER = 0
NR_RECORDED_BY_CLIENT = 1
NR_RECORDED_BY_CLIP = 2


class nr_packet(ctypes.Structure):
    _fields_ = [
        ("id", ctypes.c_uint64),
    ]


class nr_schema(ctypes.Structure):
    _fields_ = [
        ("id", ctypes.c_uint64),
    ]


class nr_clock(ctypes.Structure):
    _fields_ = [
        ("id", ctypes.c_uint64),
    ]


class nr_link(ctypes.Structure):
    _fields_ = [
        ("id", ctypes.c_uint64),
    ]


class nr_entity(ctypes.Structure):
    _fields_ = [
        ("id", ctypes.c_uint64),
    ]


class nr_predictor(ctypes.Structure):
    _fields_ = [
        ("id", ctypes.c_uint64),
    ]


class nr_interpolator(ctypes.Structure):
    _fields_ = [
        ("id", ctypes.c_uint64),
    ]


class nr_input_sender(ctypes.Structure):
    _fields_ = [
        ("id", ctypes.c_uint64),
    ]


class nr_input_queue(ctypes.Structure):
    _fields_ = [
        ("id", ctypes.c_uint64),
    ]


class nr_history(ctypes.Structure):
    _fields_ = [
        ("id", ctypes.c_uint64),
    ]


class nr_manifest(ctypes.Structure):
    _fields_ = [
        ("id", ctypes.c_uint64),
    ]


class nr_server(ctypes.Structure):
    _fields_ = [
        ("id", ctypes.c_uint64),
    ]


class nr_client(ctypes.Structure):
    _fields_ = [
        ("id", ctypes.c_uint64),
    ]


class nr_transport(ctypes.Structure):
    _fields_ = [
        ("id", ctypes.c_uint64),
    ]


class nr_recording(ctypes.Structure):
    _fields_ = [
        ("id", ctypes.c_uint64),
    ]


class nr_field(ctypes.Structure):
    _fields_ = [
        ("struct_size", ctypes.c_uint32),
        ("kind", ctypes.c_uint32),
        ("name", ctypes.c_char_p),
        ("rate_of", ctypes.c_char_p),
        ("offset", ctypes.c_uint32),
        ("count", ctypes.c_uint32),
        ("precision", ctypes.c_double),
        ("min", ctypes.c_double),
        ("max", ctypes.c_double),
        ("tolerance", ctypes.c_double),
        ("snap_distance", ctypes.c_double),
        ("period", ctypes.c_double),
        ("rate_period_s", ctypes.c_double),
        ("blend", ctypes.c_uint32),
        ("scope", ctypes.c_uint32),
        ("input_role", ctypes.c_uint32),
        ("reserved", ctypes.c_uint32),
        ("capacity", ctypes.c_uint32),
        ("length_offset", ctypes.c_uint32),
        ("item", nr_schema),
        ("stride", ctypes.c_uint32),
        ("reserved_2", ctypes.c_uint32),
    ]


class nr_clock_config(ctypes.Structure):
    _fields_ = [
        ("struct_size", ctypes.c_uint32),
        ("reserved", ctypes.c_uint32),
        ("max_slew", ctypes.c_double),
        ("rebase_s", ctypes.c_double),
    ]


class nr_clock_stats(ctypes.Structure):
    _fields_ = [
        ("struct_size", ctypes.c_uint32),
        ("reserved", ctypes.c_uint32),
        ("offset_s", ctypes.c_double),
        ("round_trip_s", ctypes.c_double),
        ("jitter_s", ctypes.c_double),
        ("drift", ctypes.c_double),
        ("packets", ctypes.c_uint64),
        ("exchanges", ctypes.c_uint64),
        ("outliers", ctypes.c_uint64),
        ("rebases", ctypes.c_uint64),
    ]


class nr_link_config(ctypes.Structure):
    _fields_ = [
        ("struct_size", ctypes.c_uint32),
        ("queue_bytes", ctypes.c_uint32),
        ("seed", ctypes.c_uint64),
        ("delay_s", ctypes.c_double),
        ("jitter_s", ctypes.c_double),
        ("loss", ctypes.c_double),
        ("loss_burst", ctypes.c_double),
        ("duplicate", ctypes.c_double),
        ("reorder", ctypes.c_double),
        ("reorder_delay_s", ctypes.c_double),
        ("bytes_per_second", ctypes.c_double),
        ("max_datagram_bytes", ctypes.c_uint32),
        ("overhead_bytes", ctypes.c_uint32),
        ("bottleneck_queue_bytes", ctypes.c_uint32),
        ("reserved", ctypes.c_uint32),
    ]


class nr_link_stats(ctypes.Structure):
    _fields_ = [
        ("struct_size", ctypes.c_uint32),
        ("in_flight", ctypes.c_uint32),
        ("sent", ctypes.c_uint64),
        ("delivered", ctypes.c_uint64),
        ("lost", ctypes.c_uint64),
        ("duplicated", ctypes.c_uint64),
        ("reordered", ctypes.c_uint64),
        ("overflowed", ctypes.c_uint64),
        ("bytes_sent", ctypes.c_uint64),
        ("bytes_delivered", ctypes.c_uint64),
    ]


class nr_step_info(ctypes.Structure):
    _fields_ = [
        ("struct_size", ctypes.c_uint32),
        ("ticks", ctypes.c_uint32),
        ("tick", ctypes.c_int64),
        ("duration_s", ctypes.c_double),
        ("replay", ctypes.c_uint32),
        ("reserved", ctypes.c_uint32),
    ]


class nr_entity_config(ctypes.Structure):
    _fields_ = [
        ("struct_size", ctypes.c_uint32),
        ("prediction", ctypes.c_uint32),
        ("tick_rate", ctypes.c_double),
        ("smoothing_s", ctypes.c_double),
        ("max_catch_up_s", ctypes.c_double),
        ("max_silence_s", ctypes.c_double),
    ]


class nr_entity_stats(ctypes.Structure):
    _fields_ = [
        ("struct_size", ctypes.c_uint32),
        ("silent", ctypes.c_uint32),
        ("simulation_time_s", ctypes.c_double),
        ("smoothing", ctypes.c_double),
        ("packets", ctypes.c_uint64),
        ("late_packets", ctypes.c_uint64),
        ("duplicate_packets", ctypes.c_uint64),
        ("sender_restarts", ctypes.c_uint64),
        ("catch_ups_cut", ctypes.c_uint64),
        ("silences", ctypes.c_uint64),
    ]


class nr_correction(ctypes.Structure):
    _fields_ = [
        ("struct_size", ctypes.c_uint32),
        ("source", ctypes.c_uint32),
        ("tick", ctypes.c_int64),
        ("entity", ctypes.c_uint32),
        ("entity_type", ctypes.c_uint32),
        ("field", ctypes.c_uint32),
        ("array_index", ctypes.c_uint32),
        ("components", ctypes.c_uint32),
        ("had_input", ctypes.c_uint32),
        ("predicted", ctypes.c_double * 4),
        ("server", ctypes.c_double * 4),
        ("field_name", ctypes.c_char * 64),
    ]


class nr_predictor_config(ctypes.Structure):
    _fields_ = [
        ("struct_size", ctypes.c_uint32),
        ("max_inputs", ctypes.c_uint32),
        ("tick_rate", ctypes.c_double),
        ("ease_s", ctypes.c_double),
        ("max_corrections", ctypes.c_uint32),
        ("self_test_inputs", ctypes.c_uint32),
    ]


class nr_predictor_stats(ctypes.Structure):
    _fields_ = [
        ("struct_size", ctypes.c_uint32),
        ("pending_inputs", ctypes.c_uint32),
        ("tick", ctypes.c_int64),
        ("confirmed_tick", ctypes.c_int64),
        ("server_states", ctypes.c_uint64),
        ("corrections", ctypes.c_uint64),
        ("replayed_inputs", ctypes.c_uint64),
        ("snaps", ctypes.c_uint64),
        ("late_states", ctypes.c_uint64),
        ("duplicate_states", ctypes.c_uint64),
        ("dropped_inputs", ctypes.c_uint64),
        ("self_test_failures", ctypes.c_uint64),
        ("dropped_corrections", ctypes.c_uint64),
        ("easing", ctypes.c_uint32),
        ("reserved", ctypes.c_uint32),
    ]


class nr_interpolator_config(ctypes.Structure):
    _fields_ = [
        ("struct_size", ctypes.c_uint32),
        ("max_entities", ctypes.c_uint32),
        ("tick_rate", ctypes.c_double),
        ("send_rate", ctypes.c_double),
        ("min_delay_s", ctypes.c_double),
        ("max_delay_s", ctypes.c_double),
        ("max_extrapolation_s", ctypes.c_double),
        ("ease_s", ctypes.c_double),
        ("max_entity_delay_s", ctypes.c_double),
        ("max_samples", ctypes.c_uint32),
        ("reserved", ctypes.c_uint32),
    ]


class nr_interpolator_stats(ctypes.Structure):
    _fields_ = [
        ("struct_size", ctypes.c_uint32),
        ("entities", ctypes.c_uint32),
        ("delay_s", ctypes.c_double),
        ("target_delay_s", ctypes.c_double),
        ("jitter_s", ctypes.c_double),
        ("send_interval_s", ctypes.c_double),
        ("buffered_s", ctypes.c_double),
        ("pace", ctypes.c_double),
        ("snapshots", ctypes.c_uint64),
        ("late_samples", ctypes.c_uint64),
        ("duplicate_samples", ctypes.c_uint64),
        ("thinned_samples", ctypes.c_uint64),
        ("corrections", ctypes.c_uint64),
        ("extrapolated_frames", ctypes.c_uint64),
        ("stalled_frames", ctypes.c_uint64),
        ("rebases", ctypes.c_uint64),
    ]


class nr_input_sender_config(ctypes.Structure):
    _fields_ = [
        ("struct_size", ctypes.c_uint32),
        ("send_views", ctypes.c_uint32),
        ("tick_rate", ctypes.c_double),
        ("max_ahead_s", ctypes.c_double),
        ("margin_s", ctypes.c_double),
        ("lead_per_percent_s", ctypes.c_double),
    ]


class nr_input_ticks(ctypes.Structure):
    _fields_ = [
        ("struct_size", ctypes.c_uint32),
        ("count", ctypes.c_uint32),
        ("first_tick", ctypes.c_int64),
        ("moment", ctypes.c_double),
    ]


class nr_input_report(ctypes.Structure):
    _fields_ = [
        ("struct_size", ctypes.c_uint32),
        ("real", ctypes.c_uint32),
        ("server_tick", ctypes.c_int64),
        ("input_tick", ctypes.c_int64),
        ("has_input_tick", ctypes.c_uint32),
        ("reserved", ctypes.c_uint32),
    ]


class nr_input_sender_stats(ctypes.Structure):
    _fields_ = [
        ("struct_size", ctypes.c_uint32),
        ("unacknowledged", ctypes.c_uint32),
        ("input_lead_s", ctypes.c_double),
        ("headroom_s", ctypes.c_double),
        ("ahead_s", ctypes.c_double),
        ("held_s", ctypes.c_double),
        ("clock_jumps", ctypes.c_uint64),
        ("skipped_ticks", ctypes.c_uint64),
        ("truncated_writes", ctypes.c_uint64),
        ("server_restarts", ctypes.c_uint64),
        ("dropped_shots", ctypes.c_uint64),
    ]


class nr_input_queue_config(ctypes.Structure):
    _fields_ = [
        ("struct_size", ctypes.c_uint32),
        ("missing_input", ctypes.c_uint32),
        ("tick_rate", ctypes.c_double),
        ("max_ahead_s", ctypes.c_double),
        ("max_catch_up_s", ctypes.c_double),
        ("max_repeat_s", ctypes.c_double),
        ("max_carry_s", ctypes.c_double),
        ("max_rewind_s", ctypes.c_double),
        ("max_playback_delay_s", ctypes.c_double),
        ("clock_tolerance", ctypes.c_double),
    ]


class nr_input_info(ctypes.Structure):
    _fields_ = [
        ("struct_size", ctypes.c_uint32),
        ("real", ctypes.c_uint32),
        ("tick", ctypes.c_int64),
        ("view_moment", ctypes.c_double),
        ("view_clamped", ctypes.c_uint32),
        ("carried", ctypes.c_uint32),
    ]


class nr_input_queue_stats(ctypes.Structure):
    _fields_ = [
        ("struct_size", ctypes.c_uint32),
        ("fast_clock", ctypes.c_uint32),
        ("clock_gain_s", ctypes.c_double),
        ("input_lead_s", ctypes.c_double),
        ("buffered", ctypes.c_uint64),
        ("taken", ctypes.c_uint64),
        ("missing", ctypes.c_uint64),
        ("late", ctypes.c_uint64),
        ("carried", ctypes.c_uint64),
        ("too_early", ctypes.c_uint64),
        ("refused", ctypes.c_uint64),
        ("clamped_views", ctypes.c_uint64),
        ("forfeited_ticks", ctypes.c_uint64),
        ("dropped_shots", ctypes.c_uint64),
    ]


class nr_history_config(ctypes.Structure):
    _fields_ = [
        ("struct_size", ctypes.c_uint32),
        ("reserved", ctypes.c_uint32),
        ("position_field", ctypes.c_char_p),
        ("rotation_field", ctypes.c_char_p),
        ("rotation_axis", ctypes.c_double * 3),
        ("tick_rate", ctypes.c_double),
        ("duration_s", ctypes.c_double),
    ]


class nr_shape(ctypes.Structure):
    _fields_ = [
        ("struct_size", ctypes.c_uint32),
        ("kind", ctypes.c_uint32),
        ("layers", ctypes.c_uint32),
        ("reserved", ctypes.c_uint32),
        ("center", ctypes.c_double * 3),
        ("radius", ctypes.c_double),
        ("half_segment", ctypes.c_double * 3),
        ("half_extents", ctypes.c_double * 3),
        ("rotation", ctypes.c_double * 4),
    ]


class nr_ray(ctypes.Structure):
    _fields_ = [
        ("struct_size", ctypes.c_uint32),
        ("reserved", ctypes.c_uint32),
        ("origin", ctypes.c_double * 3),
        ("direction", ctypes.c_double * 3),
        ("max_distance", ctypes.c_double),
    ]


class nr_hit_filter(ctypes.Structure):
    _fields_ = [
        ("struct_size", ctypes.c_uint32),
        ("layers", ctypes.c_uint32),
        ("ignore", ctypes.c_uint32),
        ("ignored_entity", ctypes.c_uint32),
    ]


class nr_hit(ctypes.Structure):
    _fields_ = [
        ("struct_size", ctypes.c_uint32),
        ("entity", ctypes.c_uint32),
        ("shape", ctypes.c_uint32),
        ("layers", ctypes.c_uint32),
        ("distance", ctypes.c_double),
        ("point", ctypes.c_double * 3),
        ("normal", ctypes.c_double * 3),
        ("has_teleported", ctypes.c_uint32),
        ("reserved", ctypes.c_uint32),
    ]


class nr_history_stats(ctypes.Structure):
    _fields_ = [
        ("struct_size", ctypes.c_uint32),
        ("entities", ctypes.c_uint32),
        ("records", ctypes.c_uint64),
        ("oldest_tick", ctypes.c_int64),
        ("newest_tick", ctypes.c_int64),
    ]


class nr_manifest_config(ctypes.Structure):
    _fields_ = [
        ("struct_size", ctypes.c_uint32),
        ("game_version", ctypes.c_uint32),
        ("tick_rate", ctypes.c_double),
        ("send_rate", ctypes.c_double),
        ("mtu", ctypes.c_uint32),
        ("max_visible_entities", ctypes.c_uint32),
    ]


class nr_type_config(ctypes.Structure):
    _fields_ = [
        ("struct_size", ctypes.c_uint32),
        ("owner_mode", ctypes.c_uint32),
        ("other_mode", ctypes.c_uint32),
        ("visibility", ctypes.c_uint32),
        ("position_field", ctypes.c_char_p),
        ("rotation_field", ctypes.c_char_p),
        ("rotation_axis", ctypes.c_double * 3),
        ("priority", ctypes.c_double),
        ("keep_history", ctypes.c_uint32),
        ("reserved", ctypes.c_uint32),
        ("forward_inputs", ctypes.c_uint32),
        ("team_visibility", ctypes.c_uint32),
        ("predict_spawns", ctypes.c_uint32),
        ("reserved_2", ctypes.c_uint32),
    ]


class nr_event(ctypes.Structure):
    _fields_ = [
        ("struct_size", ctypes.c_uint32),
        ("kind", ctypes.c_uint32),
        ("tick", ctypes.c_int64),
        ("client", ctypes.c_uint32),
        ("entity", ctypes.c_uint32),
        ("entity_type", ctypes.c_uint32),
        ("reason", ctypes.c_uint32),
        ("message_type", ctypes.c_uint32),
        ("length", ctypes.c_uint32),
        ("channel", ctypes.c_uint32),
        ("code", ctypes.c_uint32),
        ("request", ctypes.c_uint32),
        ("has_entity", ctypes.c_uint32),
        ("field", ctypes.c_uint32),
        ("previous_owner", ctypes.c_uint32),
        ("mode", ctypes.c_uint32),
        ("previous_mode", ctypes.c_uint32),
        ("departure", ctypes.c_uint32),
        ("provisional_id", ctypes.c_uint32),
        ("repeated", ctypes.c_uint32),
        ("reserved", ctypes.c_uint32),
    ]


class nr_transfer(ctypes.Structure):
    _fields_ = [
        ("struct_size", ctypes.c_uint32),
        ("message_type", ctypes.c_uint32),
        ("length", ctypes.c_uint64),
        ("delivered_bytes", ctypes.c_uint64),
    ]


class nr_server_config(ctypes.Structure):
    _fields_ = [
        ("struct_size", ctypes.c_uint32),
        ("max_clients", ctypes.c_uint32),
        ("max_entities", ctypes.c_uint32),
        ("max_messages", ctypes.c_uint32),
        ("missing_input", ctypes.c_uint32),
        ("reserved", ctypes.c_uint32),
        ("first_tick", ctypes.c_int64),
        ("bytes_per_second", ctypes.c_double),
        ("timeout_s", ctypes.c_double),
        ("max_catch_up_s", ctypes.c_double),
        ("view_hysteresis", ctypes.c_double),
        ("max_rewind_s", ctypes.c_double),
        ("max_playback_delay_s", ctypes.c_double),
        ("max_message_bytes", ctypes.c_uint64),
        ("fixed_budget", ctypes.c_uint32),
        ("approve_clients", ctypes.c_uint32),
        ("max_loading_s", ctypes.c_double),
        ("max_message_rate", ctypes.c_double),
        ("stagger_snapshots", ctypes.c_uint32),
        ("compact_snapshots", ctypes.c_uint32),
    ]


class nr_rewind_info(ctypes.Structure):
    _fields_ = [
        ("struct_size", ctypes.c_uint32),
        ("has_teleported", ctypes.c_uint32),
        ("has_despawned", ctypes.c_uint32),
        ("entity_type", ctypes.c_uint32),
        ("moment", ctypes.c_double),
    ]


class nr_server_stats(ctypes.Structure):
    _fields_ = [
        ("struct_size", ctypes.c_uint32),
        ("clients", ctypes.c_uint32),
        ("tick", ctypes.c_int64),
        ("entities", ctypes.c_uint64),
        ("dropped_ticks", ctypes.c_uint64),
        ("dropped_events", ctypes.c_uint64),
        ("refused_packets", ctypes.c_uint64),
        ("time_scale", ctypes.c_double),
        ("positionless_types", ctypes.c_uint64),
    ]


class nr_connection_stats(ctypes.Structure):
    _fields_ = [
        ("struct_size", ctypes.c_uint32),
        ("fast_clock", ctypes.c_uint32),
        ("round_trip_s", ctypes.c_double),
        ("loss_out", ctypes.c_double),
        ("loss_in", ctypes.c_double),
        ("input_lead_s", ctypes.c_double),
        ("delay_s", ctypes.c_double),
        ("corrections", ctypes.c_uint64),
        ("visible_entities", ctypes.c_uint32),
        ("shut_out_entities", ctypes.c_uint32),
        ("packets_sent", ctypes.c_uint64),
        ("bytes_sent", ctypes.c_uint64),
        ("packets_received", ctypes.c_uint64),
        ("bytes_received", ctypes.c_uint64),
        ("late_packets", ctypes.c_uint64),
        ("deferred_updates", ctypes.c_uint64),
        ("missing_inputs", ctypes.c_uint64),
        ("refused_inputs", ctypes.c_uint64),
        ("clamped_views", ctypes.c_uint64),
        ("refused_states", ctypes.c_uint64),
        ("waiting_messages", ctypes.c_uint64),
        ("dropped_messages", ctypes.c_uint64),
        ("budget_bytes_per_second", ctypes.c_double),
        ("queue_delay_s", ctypes.c_double),
        ("peer_max_message_bytes", ctypes.c_uint64),
        ("path_mtu", ctypes.c_uint32),
        ("revision", ctypes.c_uint32),
        ("send_rate", ctypes.c_double),
        ("dropped_shots", ctypes.c_uint64),
        ("loading", ctypes.c_uint32),
        ("local_players", ctypes.c_uint32),
        ("withheld_inputs", ctypes.c_uint64),
        ("input_bytes_sent", ctypes.c_uint64),
        ("state_bytes_sent", ctypes.c_uint64),
        ("message_bytes_sent", ctypes.c_uint64),
        ("header_bytes_sent", ctypes.c_uint64),
        ("input_bytes_received", ctypes.c_uint64),
        ("state_bytes_received", ctypes.c_uint64),
        ("message_bytes_received", ctypes.c_uint64),
        ("header_bytes_received", ctypes.c_uint64),
    ]


class nr_replica_info(ctypes.Structure):
    _fields_ = [
        ("struct_size", ctypes.c_uint32),
        ("entity_type", ctypes.c_uint32),
        ("owner", ctypes.c_uint32),
        ("mode", ctypes.c_uint32),
        ("visible", ctypes.c_uint32),
        ("reserved", ctypes.c_uint32),
        ("tick", ctypes.c_int64),
    ]


class nr_client_config(ctypes.Structure):
    _fields_ = [
        ("struct_size", ctypes.c_uint32),
        ("max_messages", ctypes.c_uint32),
        ("max_corrections", ctypes.c_uint32),
        ("self_test_ticks", ctypes.c_uint32),
        ("timeout_s", ctypes.c_double),
        ("send_rate", ctypes.c_double),
        ("ease_s", ctypes.c_double),
        ("min_delay_s", ctypes.c_double),
        ("max_delay_s", ctypes.c_double),
        ("max_extrapolation_s", ctypes.c_double),
        ("max_reckoning_s", ctypes.c_double),
        ("max_prediction_s", ctypes.c_double),
        ("input_margin_s", ctypes.c_double),
        ("bytes_per_second", ctypes.c_double),
        ("snapshot_rate", ctypes.c_double),
        ("max_message_bytes", ctypes.c_uint64),
        ("fixed_budget", ctypes.c_uint32),
        ("loads_levels", ctypes.c_uint32),
        ("local_players", ctypes.c_uint32),
        ("reserved", ctypes.c_uint32),
    ]


class nr_client_step(ctypes.Structure):
    _fields_ = [
        ("struct_size", ctypes.c_uint32),
        ("replay", ctypes.c_uint32),
        ("tick", ctypes.c_int64),
        ("duration_s", ctypes.c_double),
        ("restored", ctypes.c_uint32),
        ("reserved", ctypes.c_uint32),
        ("oldest_tick", ctypes.c_int64),
    ]


class nr_owner_input_info(ctypes.Structure):
    _fields_ = [
        ("struct_size", ctypes.c_uint32),
        ("owner", ctypes.c_uint32),
        ("guessed_ticks", ctypes.c_uint32),
    ]


class nr_client_stats(ctypes.Structure):
    _fields_ = [
        ("struct_size", ctypes.c_uint32),
        ("state", ctypes.c_uint32),
        ("reason", ctypes.c_uint32),
        ("client_id", ctypes.c_uint32),
        ("confirmed_tick", ctypes.c_int64),
        ("playback_moment", ctypes.c_double),
        ("predicted_moment", ctypes.c_double),
        ("round_trip_s", ctypes.c_double),
        ("jitter_s", ctypes.c_double),
        ("loss_in", ctypes.c_double),
        ("loss_out", ctypes.c_double),
        ("delay_s", ctypes.c_double),
        ("input_lead_s", ctypes.c_double),
        ("visible_entities", ctypes.c_uint32),
        ("predicted_entities", ctypes.c_uint32),
        ("corrections", ctypes.c_uint64),
        ("replayed_ticks", ctypes.c_uint64),
        ("snaps", ctypes.c_uint64),
        ("extrapolated_frames", ctypes.c_uint64),
        ("packets_sent", ctypes.c_uint64),
        ("bytes_sent", ctypes.c_uint64),
        ("packets_received", ctypes.c_uint64),
        ("bytes_received", ctypes.c_uint64),
        ("late_packets", ctypes.c_uint64),
        ("refused_packets", ctypes.c_uint64),
        ("waiting_messages", ctypes.c_uint64),
        ("dropped_events", ctypes.c_uint64),
        ("dropped_corrections", ctypes.c_uint64),
        ("dropped_samples", ctypes.c_uint64),
        ("budget_bytes_per_second", ctypes.c_double),
        ("queue_delay_s", ctypes.c_double),
        ("peer_max_message_bytes", ctypes.c_uint64),
        ("path_mtu", ctypes.c_uint32),
        ("revision", ctypes.c_uint32),
        ("dropped_shots", ctypes.c_uint64),
        ("input_delay_s", ctypes.c_double),
        ("time_scale", ctypes.c_double),
        ("input_bytes_sent", ctypes.c_uint64),
        ("state_bytes_sent", ctypes.c_uint64),
        ("message_bytes_sent", ctypes.c_uint64),
        ("header_bytes_sent", ctypes.c_uint64),
        ("input_bytes_received", ctypes.c_uint64),
        ("state_bytes_received", ctypes.c_uint64),
        ("message_bytes_received", ctypes.c_uint64),
        ("header_bytes_received", ctypes.c_uint64),
    ]


class nr_transport_config(ctypes.Structure):
    _fields_ = [
        ("struct_size", ctypes.c_uint32),
        ("first_client", ctypes.c_uint32),
        ("game_id", ctypes.c_uint64),
    ]


class nr_transport_stats(ctypes.Structure):
    _fields_ = [
        ("struct_size", ctypes.c_uint32),
        ("port", ctypes.c_uint32),
        ("peers", ctypes.c_uint64),
        ("datagrams_sent", ctypes.c_uint64),
        ("bytes_sent", ctypes.c_uint64),
        ("datagrams_received", ctypes.c_uint64),
        ("bytes_received", ctypes.c_uint64),
        ("ignored_datagrams", ctypes.c_uint64),
        ("denied_requests", ctypes.c_uint64),
        ("socket_errors", ctypes.c_uint64),
    ]


class nr_peer_info(ctypes.Structure):
    _fields_ = [
        ("struct_size", ctypes.c_uint32),
        ("port", ctypes.c_uint32),
        ("user_id", ctypes.c_uint64),
        ("address", ctypes.c_char * 48),
    ]


class nr_token_config(ctypes.Structure):
    _fields_ = [
        ("struct_size", ctypes.c_uint32),
        ("reserved", ctypes.c_uint32),
        ("game_id", ctypes.c_uint64),
        ("lifetime_s", ctypes.c_double),
    ]


class nr_clip_config(ctypes.Structure):
    _fields_ = [
        ("struct_size", ctypes.c_uint32),
        ("reveal", ctypes.c_uint32),
        ("length_s", ctypes.c_double),
        ("ago_s", ctypes.c_double),
        ("all_entities", ctypes.c_uint32),
        ("messages", ctypes.c_uint32),
    ]


class nr_recording_info(ctypes.Structure):
    _fields_ = [
        ("struct_size", ctypes.c_uint32),
        ("version", ctypes.c_uint32),
        ("recorded_by", ctypes.c_uint32),
        ("game_version", ctypes.c_uint32),
        ("tick_rate", ctypes.c_double),
        ("send_rate", ctypes.c_double),
        ("first_tick", ctypes.c_int64),
        ("last_tick", ctypes.c_int64),
        ("bytes", ctypes.c_uint64),
        ("unread_bytes", ctypes.c_uint64),
        ("chunks", ctypes.c_uint32),
        ("damaged_chunks", ctypes.c_uint32),
        ("markers", ctypes.c_uint32),
        ("players", ctypes.c_uint32),
        ("types", ctypes.c_uint32),
        ("mtu", ctypes.c_uint32),
        ("gaps", ctypes.c_uint32),
        ("reserved", ctypes.c_uint32),
    ]


class nr_marker(ctypes.Structure):
    _fields_ = [
        ("struct_size", ctypes.c_uint32),
        ("code", ctypes.c_uint32),
        ("tick", ctypes.c_int64),
        ("text", ctypes.c_char * 256),
    ]


class nr_recorded_player(ctypes.Structure):
    _fields_ = [
        ("struct_size", ctypes.c_uint32),
        ("client", ctypes.c_uint32),
        ("first_tick", ctypes.c_int64),
        ("last_tick", ctypes.c_int64),
    ]


class nr_recorded_type(ctypes.Structure):
    _fields_ = [
        ("struct_size", ctypes.c_uint32),
        ("state_size", ctypes.c_uint32),
        ("fields", ctypes.c_uint32),
        ("position_field", ctypes.c_int32),
        ("rotation_field", ctypes.c_int32),
        ("reserved", ctypes.c_uint32),
        ("name", ctypes.c_char * 64),
    ]


class nr_recorded_field(ctypes.Structure):
    _fields_ = [
        ("struct_size", ctypes.c_uint32),
        ("kind", ctypes.c_uint32),
        ("scope", ctypes.c_uint32),
        ("in_list", ctypes.c_uint32),
        ("offset", ctypes.c_uint32),
        ("count", ctypes.c_uint32),
        ("length_offset", ctypes.c_uint32),
        ("item_size", ctypes.c_uint32),
        ("precision", ctypes.c_double),
        ("name", ctypes.c_char * 64),
    ]


class nr_recording_config(ctypes.Structure):
    _fields_ = [
        ("struct_size", ctypes.c_uint32),
        ("salvage", ctypes.c_uint32),
        ("max_memory_bytes", ctypes.c_uint64),
    ]


class nr_recorder_config(ctypes.Structure):
    _fields_ = [
        ("struct_size", ctypes.c_uint32),
        ("reserved", ctypes.c_uint32),
        ("chunk_s", ctypes.c_double),
        ("max_message_bytes", ctypes.c_uint64),
        ("max_waiting_bytes", ctypes.c_uint64),
    ]


class nr_recorder_stats(ctypes.Structure):
    _fields_ = [
        ("struct_size", ctypes.c_uint32),
        ("recording", ctypes.c_uint32),
        ("waiting_chunks", ctypes.c_uint64),
        ("bytes", ctypes.c_uint64),
        ("dropped_chunks", ctypes.c_uint64),
        ("dropped_messages", ctypes.c_uint64),
    ]


class nr_viewer_stats(ctypes.Structure):
    _fields_ = [
        ("struct_size", ctypes.c_uint32),
        ("followed", ctypes.c_uint32),
        ("position", ctypes.c_double),
        ("speed", ctypes.c_double),
        ("waiting", ctypes.c_uint32),
        ("ended", ctypes.c_uint32),
        ("snapshot_tick", ctypes.c_int64),
    ]


nr_step_fn = ctypes.CFUNCTYPE(ctypes.c_int32, ctypes.c_void_p, ctypes.c_void_p, ctypes.POINTER(nr_step_info), ctypes.py_object)


nr_blend_fn = ctypes.CFUNCTYPE(ctypes.c_int32, ctypes.c_void_p, ctypes.c_void_p, ctypes.c_double, ctypes.c_void_p, ctypes.py_object)


nr_write_fn = ctypes.CFUNCTYPE(ctypes.c_int32, ctypes.c_void_p, nr_packet, ctypes.py_object)


nr_read_fn = ctypes.CFUNCTYPE(ctypes.c_int32, ctypes.c_void_p, nr_packet, ctypes.py_object)


SIGNATURES: dict[str, tuple[Any, list[Any]]] = {
    "nr_last_error": (ctypes.c_char_p, []),
    "nr_version": (ctypes.c_char_p, []),
    "nr_abi_version": (ctypes.c_uint32, []),
    "nr_check_abi": (ctypes.c_int32, [ctypes.c_uint32]),
    "nr_packet_create": (ctypes.c_int32, [ctypes.c_size_t, ctypes.POINTER(nr_packet)]),
    "nr_packet_destroy": (ctypes.c_int32, [nr_packet]),
    "nr_packet_clear": (ctypes.c_int32, [nr_packet]),
    "nr_packet_set_bytes": (ctypes.c_int32, [nr_packet, ctypes.c_void_p, ctypes.c_size_t]),
    "nr_packet_get_bytes": (ctypes.c_int32, [nr_packet, ctypes.c_void_p, ctypes.c_size_t, ctypes.POINTER(ctypes.c_size_t)]),
    "nr_packet_tell": (ctypes.c_int32, [nr_packet, ctypes.POINTER(ctypes.c_size_t), ctypes.POINTER(ctypes.c_size_t)]),
    "nr_packet_seek": (ctypes.c_int32, [nr_packet, ctypes.c_size_t]),
    "nr_packet_read_bits": (ctypes.c_int32, [nr_packet, ctypes.c_uint32, ctypes.POINTER(ctypes.c_uint64)]),
    "nr_packet_read_align": (ctypes.c_int32, [nr_packet]),
    "nr_packet_read_bool": (ctypes.c_int32, [nr_packet, ctypes.POINTER(ctypes.c_uint32)]),
    "nr_packet_read_u8": (ctypes.c_int32, [nr_packet, ctypes.POINTER(ctypes.c_uint8)]),
    "nr_packet_read_i8": (ctypes.c_int32, [nr_packet, ctypes.POINTER(ctypes.c_int8)]),
    "nr_packet_read_u16": (ctypes.c_int32, [nr_packet, ctypes.POINTER(ctypes.c_uint16)]),
    "nr_packet_read_i16": (ctypes.c_int32, [nr_packet, ctypes.POINTER(ctypes.c_int16)]),
    "nr_packet_read_u32": (ctypes.c_int32, [nr_packet, ctypes.POINTER(ctypes.c_uint32)]),
    "nr_packet_read_i32": (ctypes.c_int32, [nr_packet, ctypes.POINTER(ctypes.c_int32)]),
    "nr_packet_read_u64": (ctypes.c_int32, [nr_packet, ctypes.POINTER(ctypes.c_uint64)]),
    "nr_packet_read_i64": (ctypes.c_int32, [nr_packet, ctypes.POINTER(ctypes.c_int64)]),
    "nr_packet_read_f32": (ctypes.c_int32, [nr_packet, ctypes.POINTER(ctypes.c_float)]),
    "nr_packet_read_f64": (ctypes.c_int32, [nr_packet, ctypes.POINTER(ctypes.c_double)]),
    "nr_packet_read_vec2": (ctypes.c_int32, [nr_packet, ctypes.POINTER(ctypes.c_float)]),
    "nr_packet_read_vec3": (ctypes.c_int32, [nr_packet, ctypes.POINTER(ctypes.c_float)]),
    "nr_packet_read_vec4": (ctypes.c_int32, [nr_packet, ctypes.POINTER(ctypes.c_float)]),
    "nr_packet_read_quat": (ctypes.c_int32, [nr_packet, ctypes.POINTER(ctypes.c_float)]),
    "nr_packet_read_matrix": (ctypes.c_int32, [nr_packet, ctypes.POINTER(ctypes.c_float)]),
    "nr_packet_read_color": (ctypes.c_int32, [nr_packet, ctypes.POINTER(ctypes.c_uint8)]),
    "nr_packet_read_bytes": (ctypes.c_int32, [nr_packet, ctypes.c_void_p, ctypes.c_size_t]),
    "nr_packet_read_string": (ctypes.c_int32, [nr_packet, ctypes.c_char_p, ctypes.c_size_t, ctypes.POINTER(ctypes.c_size_t)]),
    "nr_packet_write_bits": (ctypes.c_int32, [nr_packet, ctypes.c_uint64, ctypes.c_uint32]),
    "nr_packet_write_align": (ctypes.c_int32, [nr_packet]),
    "nr_packet_write_bool": (ctypes.c_int32, [nr_packet, ctypes.c_uint32]),
    "nr_packet_write_u8": (ctypes.c_int32, [nr_packet, ctypes.c_uint8]),
    "nr_packet_write_i8": (ctypes.c_int32, [nr_packet, ctypes.c_int8]),
    "nr_packet_write_u16": (ctypes.c_int32, [nr_packet, ctypes.c_uint16]),
    "nr_packet_write_i16": (ctypes.c_int32, [nr_packet, ctypes.c_int16]),
    "nr_packet_write_u32": (ctypes.c_int32, [nr_packet, ctypes.c_uint32]),
    "nr_packet_write_i32": (ctypes.c_int32, [nr_packet, ctypes.c_int32]),
    "nr_packet_write_u64": (ctypes.c_int32, [nr_packet, ctypes.c_uint64]),
    "nr_packet_write_i64": (ctypes.c_int32, [nr_packet, ctypes.c_int64]),
    "nr_packet_write_f32": (ctypes.c_int32, [nr_packet, ctypes.c_float]),
    "nr_packet_write_f64": (ctypes.c_int32, [nr_packet, ctypes.c_double]),
    "nr_packet_write_vec2": (ctypes.c_int32, [nr_packet, ctypes.POINTER(ctypes.c_float)]),
    "nr_packet_write_vec3": (ctypes.c_int32, [nr_packet, ctypes.POINTER(ctypes.c_float)]),
    "nr_packet_write_vec4": (ctypes.c_int32, [nr_packet, ctypes.POINTER(ctypes.c_float)]),
    "nr_packet_write_quat": (ctypes.c_int32, [nr_packet, ctypes.POINTER(ctypes.c_float)]),
    "nr_packet_write_matrix": (ctypes.c_int32, [nr_packet, ctypes.POINTER(ctypes.c_float)]),
    "nr_packet_write_color": (ctypes.c_int32, [nr_packet, ctypes.POINTER(ctypes.c_uint8)]),
    "nr_packet_write_bytes": (ctypes.c_int32, [nr_packet, ctypes.c_void_p, ctypes.c_size_t]),
    "nr_packet_write_string": (ctypes.c_int32, [nr_packet, ctypes.c_char_p, ctypes.c_size_t]),
    "nr_schema_create": (ctypes.c_int32, [ctypes.c_char_p, ctypes.c_size_t, ctypes.POINTER(nr_field), ctypes.c_size_t, ctypes.POINTER(nr_schema)]),
    "nr_schema_destroy": (ctypes.c_int32, [nr_schema]),
    "nr_schema_get_hash": (ctypes.c_int32, [nr_schema, ctypes.POINTER(ctypes.c_uint64)]),
    "nr_schema_write": (ctypes.c_int32, [nr_schema, nr_packet, ctypes.c_uint32, ctypes.c_void_p, ctypes.c_size_t]),
    "nr_schema_read": (ctypes.c_int32, [nr_schema, nr_packet, ctypes.c_uint32, ctypes.c_void_p, ctypes.c_size_t]),
    "nr_schema_quantize": (ctypes.c_int32, [nr_schema, ctypes.c_void_p, ctypes.c_size_t]),
    "nr_schema_quantize_step": (ctypes.c_int32, [nr_schema, ctypes.c_int64, ctypes.c_void_p, ctypes.c_size_t]),
    "nr_schema_blend": (ctypes.c_int32, [nr_schema, ctypes.c_void_p, ctypes.c_void_p, ctypes.c_double, ctypes.c_void_p, ctypes.c_size_t]),
    "nr_schema_compare": (ctypes.c_int32, [nr_schema, ctypes.c_void_p, ctypes.c_void_p, ctypes.c_size_t, ctypes.POINTER(ctypes.c_int32)]),
    "nr_clock_config_init": (ctypes.c_int32, [ctypes.POINTER(nr_clock_config), ctypes.c_size_t]),
    "nr_clock_create": (ctypes.c_int32, [ctypes.POINTER(nr_clock_config), ctypes.POINTER(nr_clock)]),
    "nr_clock_destroy": (ctypes.c_int32, [nr_clock]),
    "nr_clock_set_round_trip": (ctypes.c_int32, [nr_clock, ctypes.c_double]),
    "nr_clock_add_packet": (ctypes.c_int32, [nr_clock, ctypes.c_double, ctypes.c_double, ctypes.POINTER(ctypes.c_double)]),
    "nr_clock_add_exchange": (ctypes.c_int32, [nr_clock, ctypes.c_double, ctypes.c_double, ctypes.c_double, ctypes.c_double, ctypes.POINTER(ctypes.c_double)]),
    "nr_clock_get_remote_time": (ctypes.c_int32, [nr_clock, ctypes.c_double, ctypes.POINTER(ctypes.c_double)]),
    "nr_clock_get_stats": (ctypes.c_int32, [nr_clock, ctypes.POINTER(nr_clock_stats), ctypes.c_size_t]),
    "nr_link_config_init": (ctypes.c_int32, [ctypes.POINTER(nr_link_config), ctypes.c_size_t]),
    "nr_link_create": (ctypes.c_int32, [ctypes.POINTER(nr_link_config), ctypes.POINTER(nr_link)]),
    "nr_link_destroy": (ctypes.c_int32, [nr_link]),
    "nr_link_configure": (ctypes.c_int32, [nr_link, ctypes.POINTER(nr_link_config)]),
    "nr_link_set_trace": (ctypes.c_int32, [nr_link, ctypes.c_double, ctypes.POINTER(ctypes.c_double), ctypes.c_size_t, ctypes.c_double, ctypes.c_double]),
    "nr_link_set_capacity_trace": (ctypes.c_int32, [nr_link, ctypes.c_double, ctypes.POINTER(ctypes.c_double), ctypes.c_size_t, ctypes.c_double, ctypes.c_double]),
    "nr_link_send": (ctypes.c_int32, [nr_link, ctypes.c_double, ctypes.c_void_p, ctypes.c_size_t]),
    "nr_link_receive": (ctypes.c_int32, [nr_link, ctypes.c_double, ctypes.c_void_p, ctypes.c_size_t, ctypes.POINTER(ctypes.c_size_t), ctypes.POINTER(ctypes.c_double)]),
    "nr_link_get_stats": (ctypes.c_int32, [nr_link, ctypes.POINTER(nr_link_stats), ctypes.c_size_t]),
    "nr_entity_config_init": (ctypes.c_int32, [ctypes.POINTER(nr_entity_config), ctypes.c_size_t]),
    "nr_entity_create": (ctypes.c_int32, [nr_schema, ctypes.c_size_t, ctypes.c_size_t, ctypes.POINTER(nr_entity_config), ctypes.POINTER(nr_entity)]),
    "nr_entity_destroy": (ctypes.c_int32, [nr_entity]),
    "nr_entity_set_prediction": (ctypes.c_int32, [nr_entity, ctypes.c_uint32]),
    "nr_entity_set_smoothing": (ctypes.c_int32, [nr_entity, ctypes.c_double]),
    "nr_entity_set_state": (ctypes.c_int32, [nr_entity, ctypes.c_void_p, ctypes.c_size_t]),
    "nr_entity_get_state": (ctypes.c_int32, [nr_entity, ctypes.c_uint32, ctypes.c_void_p, ctypes.c_size_t]),
    "nr_entity_set_input": (ctypes.c_int32, [nr_entity, ctypes.c_void_p, ctypes.c_size_t]),
    "nr_entity_get_input": (ctypes.c_int32, [nr_entity, ctypes.c_void_p, ctypes.c_size_t]),
    "nr_entity_update_local": (ctypes.c_int32, [nr_entity, ctypes.c_double, ctypes.c_void_p, ctypes.c_size_t, nr_step_fn, nr_blend_fn, ctypes.py_object]),
    "nr_entity_update_remote": (ctypes.c_int32, [nr_entity, ctypes.c_double, nr_step_fn, nr_blend_fn, ctypes.py_object]),
    "nr_entity_update_remote_batch": (ctypes.c_int32, [ctypes.POINTER(nr_entity), ctypes.c_double, nr_step_fn, nr_blend_fn, ctypes.py_object, ctypes.c_void_p, ctypes.c_size_t, ctypes.c_size_t, ctypes.c_size_t]),
    "nr_entity_write_packet": (ctypes.c_int32, [nr_entity, nr_packet, nr_write_fn, ctypes.py_object]),
    "nr_entity_read_packet": (ctypes.c_int32, [nr_entity, ctypes.c_double, nr_packet, ctypes.c_double, ctypes.c_double, ctypes.c_void_p, ctypes.c_size_t, nr_step_fn, nr_read_fn, ctypes.py_object]),
    "nr_entity_get_stats": (ctypes.c_int32, [nr_entity, ctypes.POINTER(nr_entity_stats), ctypes.c_size_t]),
    "nr_predictor_config_init": (ctypes.c_int32, [ctypes.POINTER(nr_predictor_config), ctypes.c_size_t]),
    "nr_predictor_create": (ctypes.c_int32, [nr_schema, nr_schema, ctypes.c_size_t, ctypes.POINTER(nr_predictor_config), ctypes.POINTER(nr_predictor)]),
    "nr_predictor_destroy": (ctypes.c_int32, [nr_predictor]),
    "nr_predictor_set_easing": (ctypes.c_int32, [nr_predictor, ctypes.c_double]),
    "nr_predictor_reset": (ctypes.c_int32, [nr_predictor, ctypes.c_int64, ctypes.c_void_p, ctypes.c_size_t]),
    "nr_predictor_predict": (ctypes.c_int32, [nr_predictor, ctypes.c_int64, ctypes.c_void_p, ctypes.c_size_t, nr_step_fn, ctypes.py_object]),
    "nr_predictor_mark_teleport": (ctypes.c_int32, [nr_predictor]),
    "nr_predictor_reconcile": (ctypes.c_int32, [nr_predictor, ctypes.c_int64, ctypes.c_void_p, ctypes.c_size_t, ctypes.c_uint32, nr_step_fn, ctypes.py_object, ctypes.POINTER(ctypes.c_uint32)]),
    "nr_predictor_sample": (ctypes.c_int32, [nr_predictor, ctypes.c_double, ctypes.c_double, ctypes.c_void_p, ctypes.c_size_t]),
    "nr_predictor_get_state": (ctypes.c_int32, [nr_predictor, ctypes.c_void_p, ctypes.c_size_t]),
    "nr_predictor_next_correction": (ctypes.c_int32, [nr_predictor, ctypes.POINTER(nr_correction), ctypes.c_size_t]),
    "nr_predictor_get_stats": (ctypes.c_int32, [nr_predictor, ctypes.POINTER(nr_predictor_stats), ctypes.c_size_t]),
    "nr_interpolator_config_init": (ctypes.c_int32, [ctypes.POINTER(nr_interpolator_config), ctypes.c_size_t]),
    "nr_interpolator_create": (ctypes.c_int32, [nr_schema, ctypes.POINTER(nr_interpolator_config), ctypes.POINTER(nr_interpolator)]),
    "nr_interpolator_destroy": (ctypes.c_int32, [nr_interpolator]),
    "nr_interpolator_reset": (ctypes.c_int32, [nr_interpolator]),
    "nr_interpolator_push": (ctypes.c_int32, [nr_interpolator, ctypes.c_double, ctypes.c_int64, ctypes.c_uint32, ctypes.c_void_p, ctypes.c_size_t]),
    "nr_interpolator_push_batch": (ctypes.c_int32, [nr_interpolator, ctypes.c_double, ctypes.c_int64, ctypes.POINTER(ctypes.c_uint32), ctypes.c_void_p, ctypes.c_size_t, ctypes.c_size_t, ctypes.POINTER(ctypes.c_uint32), ctypes.POINTER(ctypes.c_uint32)]),
    "nr_interpolator_despawn": (ctypes.c_int32, [nr_interpolator, ctypes.c_int64, ctypes.c_uint32]),
    "nr_interpolator_remove": (ctypes.c_int32, [nr_interpolator, ctypes.c_uint32]),
    "nr_interpolator_advance": (ctypes.c_int32, [nr_interpolator, ctypes.c_double, ctypes.POINTER(ctypes.c_double), ctypes.POINTER(ctypes.c_size_t)]),
    "nr_interpolator_sample": (ctypes.c_int32, [nr_interpolator, ctypes.c_double, ctypes.c_uint32, ctypes.c_void_p, ctypes.c_size_t]),
    "nr_interpolator_sample_all": (ctypes.c_int32, [nr_interpolator, ctypes.c_double, ctypes.POINTER(ctypes.c_uint32), ctypes.c_void_p, ctypes.c_size_t, ctypes.c_size_t, ctypes.POINTER(ctypes.c_size_t)]),
    "nr_interpolator_get_moment": (ctypes.c_int32, [nr_interpolator, ctypes.c_uint32, ctypes.POINTER(ctypes.c_double)]),
    "nr_interpolator_get_stats": (ctypes.c_int32, [nr_interpolator, ctypes.POINTER(nr_interpolator_stats), ctypes.c_size_t]),
    "nr_input_sender_config_init": (ctypes.c_int32, [ctypes.POINTER(nr_input_sender_config), ctypes.c_size_t]),
    "nr_input_sender_create": (ctypes.c_int32, [nr_schema, ctypes.POINTER(nr_input_sender_config), ctypes.POINTER(nr_input_sender)]),
    "nr_input_sender_destroy": (ctypes.c_int32, [nr_input_sender]),
    "nr_input_sender_start": (ctypes.c_int32, [nr_input_sender, ctypes.c_double, ctypes.c_int64, ctypes.c_double]),
    "nr_input_sender_sample": (ctypes.c_int32, [nr_input_sender, ctypes.c_double, ctypes.c_void_p, ctypes.c_size_t, ctypes.c_double, ctypes.POINTER(nr_input_ticks), ctypes.c_size_t]),
    "nr_input_sender_sample_at": (ctypes.c_int32, [nr_input_sender, ctypes.c_double, ctypes.c_double, ctypes.c_void_p, ctypes.c_size_t, ctypes.c_double, ctypes.POINTER(nr_input_ticks), ctypes.c_size_t]),
    "nr_input_sender_get_input": (ctypes.c_int32, [nr_input_sender, ctypes.c_int64, ctypes.c_void_p, ctypes.c_size_t]),
    "nr_input_sender_write": (ctypes.c_int32, [nr_input_sender, nr_packet]),
    "nr_input_sender_read_report": (ctypes.c_int32, [nr_input_sender, nr_packet, ctypes.POINTER(nr_input_report), ctypes.c_size_t]),
    "nr_input_sender_get_stats": (ctypes.c_int32, [nr_input_sender, ctypes.POINTER(nr_input_sender_stats), ctypes.c_size_t]),
    "nr_input_queue_config_init": (ctypes.c_int32, [ctypes.POINTER(nr_input_queue_config), ctypes.c_size_t]),
    "nr_input_queue_create": (ctypes.c_int32, [nr_schema, ctypes.POINTER(nr_input_queue_config), ctypes.POINTER(nr_input_queue)]),
    "nr_input_queue_destroy": (ctypes.c_int32, [nr_input_queue]),
    "nr_input_queue_start": (ctypes.c_int32, [nr_input_queue, ctypes.c_double, ctypes.c_int64]),
    "nr_input_queue_set_round_trip": (ctypes.c_int32, [nr_input_queue, ctypes.c_double]),
    "nr_input_queue_read": (ctypes.c_int32, [nr_input_queue, ctypes.c_double, nr_packet]),
    "nr_input_queue_take": (ctypes.c_int32, [nr_input_queue, ctypes.c_double, ctypes.c_int64, ctypes.c_void_p, ctypes.c_size_t, ctypes.POINTER(nr_input_info), ctypes.c_size_t]),
    "nr_input_queue_take_shot": (ctypes.c_int32, [nr_input_queue, ctypes.c_void_p, ctypes.c_size_t, ctypes.POINTER(nr_input_info), ctypes.c_size_t]),
    "nr_input_queue_write_report": (ctypes.c_int32, [nr_input_queue, nr_packet]),
    "nr_input_queue_get_stats": (ctypes.c_int32, [nr_input_queue, ctypes.POINTER(nr_input_queue_stats), ctypes.c_size_t]),
    "nr_history_config_init": (ctypes.c_int32, [ctypes.POINTER(nr_history_config), ctypes.c_size_t]),
    "nr_history_create": (ctypes.c_int32, [nr_schema, ctypes.POINTER(nr_history_config), ctypes.POINTER(nr_history)]),
    "nr_history_destroy": (ctypes.c_int32, [nr_history]),
    "nr_history_set_default_shapes": (ctypes.c_int32, [nr_history, ctypes.POINTER(nr_shape), ctypes.c_size_t]),
    "nr_history_set_shapes": (ctypes.c_int32, [nr_history, ctypes.c_int64, ctypes.c_uint32, ctypes.POINTER(nr_shape), ctypes.c_size_t]),
    "nr_history_record": (ctypes.c_int32, [nr_history, ctypes.c_int64, ctypes.POINTER(ctypes.c_uint32), ctypes.c_void_p, ctypes.c_size_t, ctypes.c_size_t]),
    "nr_history_teleport": (ctypes.c_int32, [nr_history, ctypes.c_int64, ctypes.c_uint32, ctypes.c_void_p, ctypes.c_size_t]),
    "nr_history_despawn": (ctypes.c_int32, [nr_history, ctypes.c_int64, ctypes.c_uint32]),
    "nr_history_sample": (ctypes.c_int32, [nr_history, ctypes.c_double, ctypes.c_uint32, ctypes.c_void_p, ctypes.c_size_t]),
    "nr_history_sample_all": (ctypes.c_int32, [nr_history, ctypes.c_double, ctypes.POINTER(ctypes.c_uint32), ctypes.c_void_p, ctypes.c_size_t, ctypes.c_size_t, ctypes.POINTER(ctypes.c_size_t)]),
    "nr_history_raycast": (ctypes.c_int32, [nr_history, ctypes.c_double, ctypes.POINTER(nr_ray), ctypes.POINTER(nr_hit_filter), ctypes.POINTER(nr_hit), ctypes.c_size_t]),
    "nr_history_raycast_all": (ctypes.c_int32, [nr_history, ctypes.c_double, ctypes.POINTER(nr_ray), ctypes.POINTER(nr_hit_filter), ctypes.POINTER(nr_hit), ctypes.c_size_t, ctypes.c_size_t, ctypes.POINTER(ctypes.c_size_t)]),
    "nr_history_overlap": (ctypes.c_int32, [nr_history, ctypes.c_double, ctypes.POINTER(nr_shape), ctypes.POINTER(nr_hit_filter), ctypes.POINTER(nr_hit), ctypes.c_size_t, ctypes.c_size_t, ctypes.POINTER(ctypes.c_size_t)]),
    "nr_history_get_stats": (ctypes.c_int32, [nr_history, ctypes.POINTER(nr_history_stats), ctypes.c_size_t]),
    "nr_manifest_config_init": (ctypes.c_int32, [ctypes.POINTER(nr_manifest_config), ctypes.c_size_t]),
    "nr_type_config_init": (ctypes.c_int32, [ctypes.POINTER(nr_type_config), ctypes.c_size_t]),
    "nr_manifest_create": (ctypes.c_int32, [nr_schema, ctypes.POINTER(nr_manifest_config), ctypes.POINTER(nr_manifest)]),
    "nr_manifest_destroy": (ctypes.c_int32, [nr_manifest]),
    "nr_manifest_add_type": (ctypes.c_int32, [nr_manifest, nr_schema, ctypes.POINTER(nr_type_config), ctypes.POINTER(nr_shape), ctypes.c_size_t, ctypes.POINTER(ctypes.c_uint32)]),
    "nr_manifest_add_message": (ctypes.c_int32, [nr_manifest, ctypes.c_uint32, nr_schema]),
    "nr_server_config_init": (ctypes.c_int32, [ctypes.POINTER(nr_server_config), ctypes.c_size_t]),
    "nr_server_create": (ctypes.c_int32, [nr_manifest, ctypes.POINTER(nr_server_config), ctypes.POINTER(nr_server)]),
    "nr_server_destroy": (ctypes.c_int32, [nr_server]),
    "nr_server_next_tick": (ctypes.c_int32, [nr_server, ctypes.c_double, ctypes.POINTER(ctypes.c_int64)]),
    "nr_server_next_tick_time": (ctypes.c_int32, [nr_server, ctypes.c_double, ctypes.POINTER(ctypes.c_double)]),
    "nr_server_set_time_scale": (ctypes.c_int32, [nr_server, ctypes.c_double]),
    "nr_server_set_client_team": (ctypes.c_int32, [nr_server, ctypes.c_uint32, ctypes.c_uint32]),
    "nr_server_set_entity_team": (ctypes.c_int32, [nr_server, ctypes.c_uint32, ctypes.c_uint32]),
    "nr_server_spectate": (ctypes.c_int32, [nr_server, ctypes.c_uint32, ctypes.c_uint32]),
    "nr_server_take_input": (ctypes.c_int32, [nr_server, ctypes.c_uint32, ctypes.c_void_p, ctypes.c_size_t, ctypes.POINTER(nr_input_info), ctypes.c_size_t]),
    "nr_server_get_player_input": (ctypes.c_int32, [nr_server, ctypes.c_uint32, ctypes.c_uint32, ctypes.c_void_p, ctypes.c_size_t, ctypes.POINTER(nr_input_info), ctypes.c_size_t]),
    "nr_server_take_shot": (ctypes.c_int32, [nr_server, ctypes.c_uint32, ctypes.c_void_p, ctypes.c_size_t, ctypes.POINTER(nr_input_info), ctypes.c_size_t]),
    "nr_server_take_player_shot": (ctypes.c_int32, [nr_server, ctypes.c_uint32, ctypes.c_uint32, ctypes.c_void_p, ctypes.c_size_t, ctypes.POINTER(nr_input_info), ctypes.c_size_t]),
    "nr_server_despawn_all": (ctypes.c_int32, [nr_server]),
    "nr_server_begin_level": (ctypes.c_int32, [nr_server, ctypes.c_uint32]),
    "nr_server_send_message": (ctypes.c_int32, [nr_server, ctypes.c_uint32, ctypes.c_uint32, ctypes.c_uint32, ctypes.c_void_p, ctypes.c_size_t]),
    "nr_server_send_on_channel": (ctypes.c_int32, [nr_server, ctypes.c_uint32, ctypes.c_uint32, ctypes.c_uint32, ctypes.c_uint32, ctypes.c_void_p, ctypes.c_size_t]),
    "nr_server_send_to_entity": (ctypes.c_int32, [nr_server, ctypes.c_uint32, ctypes.c_uint32, ctypes.c_uint32, ctypes.c_uint32, ctypes.c_void_p, ctypes.c_size_t]),
    "nr_server_send_to_replica": (ctypes.c_int32, [nr_server, ctypes.c_uint32, ctypes.c_uint32, ctypes.c_uint32, ctypes.c_uint32, ctypes.c_uint32, ctypes.c_void_p, ctypes.c_size_t]),
    "nr_server_get_transfer": (ctypes.c_int32, [nr_server, ctypes.c_uint32, ctypes.c_uint32, ctypes.c_uint32, ctypes.POINTER(nr_transfer), ctypes.c_size_t]),
    "nr_server_cancel_transfer": (ctypes.c_int32, [nr_server, ctypes.c_uint32, ctypes.c_uint32, ctypes.c_uint32]),
    "nr_server_next_event": (ctypes.c_int32, [nr_server, ctypes.POINTER(nr_event), ctypes.c_size_t, ctypes.c_void_p, ctypes.c_size_t]),
    "nr_server_receive": (ctypes.c_int32, [nr_server, ctypes.c_double, ctypes.c_uint32, ctypes.c_void_p, ctypes.c_size_t]),
    "nr_server_write_packet": (ctypes.c_int32, [nr_server, ctypes.c_double, ctypes.c_uint32, ctypes.c_void_p, ctypes.c_size_t, ctypes.POINTER(ctypes.c_size_t)]),
    "nr_server_next_packet_time": (ctypes.c_int32, [nr_server, ctypes.c_double, ctypes.c_uint32, ctypes.POINTER(ctypes.c_double)]),
    "nr_server_accept": (ctypes.c_int32, [nr_server, ctypes.c_uint32, ctypes.c_uint32]),
    "nr_server_refuse": (ctypes.c_int32, [nr_server, ctypes.c_uint32, ctypes.c_uint32, ctypes.c_uint32, ctypes.c_char_p]),
    "nr_server_disconnect": (ctypes.c_int32, [nr_server, ctypes.c_uint32]),
    "nr_server_disconnect_with": (ctypes.c_int32, [nr_server, ctypes.c_uint32, ctypes.c_uint32, ctypes.c_char_p]),
    "nr_server_get_clients": (ctypes.c_int32, [nr_server, ctypes.POINTER(ctypes.c_uint32), ctypes.c_size_t, ctypes.POINTER(ctypes.c_size_t)]),
    "nr_server_set_bytes_per_second": (ctypes.c_int32, [nr_server, ctypes.c_uint32, ctypes.c_double]),
    "nr_server_set_send_rate": (ctypes.c_int32, [nr_server, ctypes.c_uint32, ctypes.c_double]),
    "nr_server_get_reference": (ctypes.c_int32, [nr_server, ctypes.c_uint32, ctypes.POINTER(ctypes.c_uint64)]),
    "nr_server_resolve": (ctypes.c_int32, [nr_server, ctypes.c_uint64, ctypes.POINTER(ctypes.c_uint32)]),
    "nr_server_reparent": (ctypes.c_int32, [nr_server, ctypes.c_uint32, ctypes.c_uint64, ctypes.c_void_p, ctypes.c_size_t]),
    "nr_server_raycast": (ctypes.c_int32, [nr_server, ctypes.c_uint32, ctypes.POINTER(nr_ray), ctypes.POINTER(nr_hit_filter), ctypes.POINTER(nr_hit), ctypes.c_size_t]),
    "nr_server_raycast_all": (ctypes.c_int32, [nr_server, ctypes.c_uint32, ctypes.POINTER(nr_ray), ctypes.POINTER(nr_hit_filter), ctypes.POINTER(nr_hit), ctypes.c_size_t, ctypes.c_size_t, ctypes.POINTER(ctypes.c_size_t)]),
    "nr_server_overlap": (ctypes.c_int32, [nr_server, ctypes.c_uint32, ctypes.POINTER(nr_shape), ctypes.POINTER(nr_hit_filter), ctypes.POINTER(nr_hit), ctypes.c_size_t, ctypes.c_size_t, ctypes.POINTER(ctypes.c_size_t)]),
    "nr_server_get_rewound_state": (ctypes.c_int32, [nr_server, ctypes.c_uint32, ctypes.c_uint32, ctypes.c_void_p, ctypes.c_size_t]),
    "nr_server_get_rewind_info": (ctypes.c_int32, [nr_server, ctypes.c_uint32, ctypes.c_uint32, ctypes.POINTER(nr_rewind_info), ctypes.c_size_t]),
    "nr_server_set_shapes": (ctypes.c_int32, [nr_server, ctypes.c_uint32, ctypes.POINTER(nr_shape), ctypes.c_size_t]),
    "nr_server_get_stats": (ctypes.c_int32, [nr_server, ctypes.POINTER(nr_server_stats), ctypes.c_size_t]),
    "nr_server_get_positionless_types": (ctypes.c_int32, [nr_server, ctypes.POINTER(ctypes.c_uint32), ctypes.c_size_t, ctypes.POINTER(ctypes.c_size_t)]),
    "nr_server_get_connection_stats": (ctypes.c_int32, [nr_server, ctypes.c_uint32, ctypes.POINTER(nr_connection_stats), ctypes.c_size_t]),
    "nr_server_get_field_bytes": (ctypes.c_int32, [nr_server, ctypes.c_uint32, ctypes.c_uint32, ctypes.c_uint32, ctypes.POINTER(ctypes.c_double)]),
    "nr_server_spawn": (ctypes.c_int32, [nr_server, ctypes.c_uint32, ctypes.c_uint32, ctypes.c_uint32, ctypes.c_void_p, ctypes.c_size_t]),
    "nr_server_despawn": (ctypes.c_int32, [nr_server, ctypes.c_uint32]),
    "nr_server_set_state": (ctypes.c_int32, [nr_server, ctypes.c_uint32, ctypes.c_void_p, ctypes.c_size_t]),
    "nr_server_set_state_batch": (ctypes.c_int32, [nr_server, ctypes.c_uint32, ctypes.POINTER(ctypes.c_uint32), ctypes.c_void_p, ctypes.c_size_t, ctypes.c_size_t]),
    "nr_server_commit_state": (ctypes.c_int32, [nr_server, ctypes.c_uint32, ctypes.c_void_p, ctypes.c_size_t]),
    "nr_server_commit_state_batch": (ctypes.c_int32, [nr_server, ctypes.c_uint32, ctypes.POINTER(ctypes.c_uint32), ctypes.c_void_p, ctypes.c_size_t, ctypes.c_size_t]),
    "nr_server_teleport": (ctypes.c_int32, [nr_server, ctypes.c_uint32, ctypes.c_void_p, ctypes.c_size_t]),
    "nr_server_get_state": (ctypes.c_int32, [nr_server, ctypes.c_uint32, ctypes.c_void_p, ctypes.c_size_t]),
    "nr_server_get_replica_info": (ctypes.c_int32, [nr_server, ctypes.c_uint32, ctypes.c_uint32, ctypes.POINTER(nr_replica_info), ctypes.c_size_t]),
    "nr_server_set_owner": (ctypes.c_int32, [nr_server, ctypes.c_uint32, ctypes.c_uint32]),
    "nr_server_set_view": (ctypes.c_int32, [nr_server, ctypes.c_uint32, ctypes.POINTER(ctypes.c_double), ctypes.c_double]),
    "nr_server_set_numbered_view": (ctypes.c_int32, [nr_server, ctypes.c_uint32, ctypes.c_uint32, ctypes.POINTER(ctypes.c_double), ctypes.c_double]),
    "nr_server_set_visibility": (ctypes.c_int32, [nr_server, ctypes.c_uint32, ctypes.c_uint32, ctypes.c_uint32]),
    "nr_server_set_mode": (ctypes.c_int32, [nr_server, ctypes.c_uint32, ctypes.c_uint32, ctypes.c_uint32]),
    "nr_server_set_priority": (ctypes.c_int32, [nr_server, ctypes.c_uint32, ctypes.c_uint32, ctypes.c_double]),
    "nr_client_config_init": (ctypes.c_int32, [ctypes.POINTER(nr_client_config), ctypes.c_size_t]),
    "nr_client_create": (ctypes.c_int32, [nr_manifest, ctypes.POINTER(nr_client_config), ctypes.POINTER(nr_client)]),
    "nr_client_destroy": (ctypes.c_int32, [nr_client]),
    "nr_client_set_hello": (ctypes.c_int32, [nr_client, ctypes.c_void_p, ctypes.c_size_t]),
    "nr_client_receive": (ctypes.c_int32, [nr_client, ctypes.c_double, ctypes.c_void_p, ctypes.c_size_t]),
    "nr_client_write_packet": (ctypes.c_int32, [nr_client, ctypes.c_double, ctypes.c_void_p, ctypes.c_size_t, ctypes.POINTER(ctypes.c_size_t)]),
    "nr_client_next_packet_time": (ctypes.c_int32, [nr_client, ctypes.c_double, ctypes.POINTER(ctypes.c_double)]),
    "nr_client_exchange": (ctypes.c_int32, [nr_client, ctypes.c_double, nr_server, ctypes.c_uint32]),
    "nr_client_mark_ready": (ctypes.c_int32, [nr_client]),
    "nr_client_disconnect": (ctypes.c_int32, [nr_client]),
    "nr_client_disconnect_with": (ctypes.c_int32, [nr_client, ctypes.c_uint32, ctypes.c_char_p]),
    "nr_client_advance": (ctypes.c_int32, [nr_client, ctypes.c_double, ctypes.c_void_p, ctypes.c_size_t]),
    "nr_client_next_step": (ctypes.c_int32, [nr_client, ctypes.c_void_p, ctypes.c_size_t, ctypes.POINTER(nr_client_step), ctypes.c_size_t]),
    "nr_client_get_predicted": (ctypes.c_int32, [nr_client, ctypes.c_uint32, ctypes.c_void_p, ctypes.c_size_t]),
    "nr_client_set_predicted": (ctypes.c_int32, [nr_client, ctypes.c_uint32, ctypes.c_void_p, ctypes.c_size_t]),
    "nr_client_get_predicted_all": (ctypes.c_int32, [nr_client, ctypes.c_uint32, ctypes.POINTER(ctypes.c_uint32), ctypes.c_void_p, ctypes.c_size_t, ctypes.c_size_t, ctypes.POINTER(ctypes.c_size_t)]),
    "nr_client_set_predicted_batch": (ctypes.c_int32, [nr_client, ctypes.c_uint32, ctypes.POINTER(ctypes.c_uint32), ctypes.c_void_p, ctypes.c_size_t, ctypes.c_size_t]),
    "nr_client_commit_predicted": (ctypes.c_int32, [nr_client, ctypes.c_uint32, ctypes.c_void_p, ctypes.c_size_t]),
    "nr_client_commit_predicted_batch": (ctypes.c_int32, [nr_client, ctypes.c_uint32, ctypes.POINTER(ctypes.c_uint32), ctypes.c_void_p, ctypes.c_size_t, ctypes.c_size_t]),
    "nr_client_mark_teleport": (ctypes.c_int32, [nr_client, ctypes.c_uint32]),
    "nr_client_sample": (ctypes.c_int32, [nr_client, ctypes.c_uint32, ctypes.c_uint32, ctypes.c_void_p, ctypes.c_size_t]),
    "nr_client_sample_all": (ctypes.c_int32, [nr_client, ctypes.c_uint32, ctypes.POINTER(ctypes.c_uint32), ctypes.c_void_p, ctypes.c_size_t, ctypes.c_size_t, ctypes.POINTER(ctypes.c_size_t)]),
    "nr_client_get_confirmed": (ctypes.c_int32, [nr_client, ctypes.c_uint32, ctypes.c_void_p, ctypes.c_size_t]),
    "nr_client_get_replica_info": (ctypes.c_int32, [nr_client, ctypes.c_uint32, ctypes.POINTER(nr_replica_info), ctypes.c_size_t]),
    "nr_client_get_owner_input": (ctypes.c_int32, [nr_client, ctypes.c_uint32, ctypes.c_void_p, ctypes.c_size_t, ctypes.POINTER(nr_owner_input_info), ctypes.c_size_t]),
    "nr_client_set_player_input": (ctypes.c_int32, [nr_client, ctypes.c_uint32, ctypes.c_void_p, ctypes.c_size_t]),
    "nr_client_get_player_input": (ctypes.c_int32, [nr_client, ctypes.c_uint32, ctypes.c_uint32, ctypes.c_void_p, ctypes.c_size_t, ctypes.POINTER(nr_owner_input_info), ctypes.c_size_t]),
    "nr_client_set_input_delay": (ctypes.c_int32, [nr_client, ctypes.c_uint32]),
    "nr_client_send_message": (ctypes.c_int32, [nr_client, ctypes.c_uint32, ctypes.c_uint32, ctypes.c_void_p, ctypes.c_size_t]),
    "nr_client_send_on_channel": (ctypes.c_int32, [nr_client, ctypes.c_uint32, ctypes.c_uint32, ctypes.c_uint32, ctypes.c_void_p, ctypes.c_size_t]),
    "nr_client_get_transfer": (ctypes.c_int32, [nr_client, ctypes.c_uint32, ctypes.c_uint32, ctypes.POINTER(nr_transfer), ctypes.c_size_t]),
    "nr_client_cancel_transfer": (ctypes.c_int32, [nr_client, ctypes.c_uint32, ctypes.c_uint32]),
    "nr_client_watch_field": (ctypes.c_int32, [nr_client, ctypes.c_uint32, ctypes.c_uint32]),
    "nr_client_watch_lifecycle": (ctypes.c_int32, [nr_client, ctypes.c_uint32]),
    "nr_client_next_event": (ctypes.c_int32, [nr_client, ctypes.POINTER(nr_event), ctypes.c_size_t, ctypes.c_void_p, ctypes.c_size_t]),
    "nr_client_get_reference": (ctypes.c_int32, [nr_client, ctypes.c_uint32, ctypes.POINTER(ctypes.c_uint64)]),
    "nr_client_resolve": (ctypes.c_int32, [nr_client, ctypes.c_uint64, ctypes.POINTER(ctypes.c_uint32)]),
    "nr_client_reparent": (ctypes.c_int32, [nr_client, ctypes.c_uint32, ctypes.c_uint64, ctypes.c_void_p, ctypes.c_size_t]),
    "nr_client_sample_local": (ctypes.c_int32, [nr_client, ctypes.c_uint32, ctypes.c_uint32, ctypes.c_void_p, ctypes.c_size_t]),
    "nr_client_spawn": (ctypes.c_int32, [nr_client, ctypes.c_uint32, ctypes.c_void_p, ctypes.c_size_t, ctypes.POINTER(ctypes.c_uint32)]),
    "nr_client_despawn": (ctypes.c_int32, [nr_client, ctypes.c_uint32]),
    "nr_client_get_stats": (ctypes.c_int32, [nr_client, ctypes.POINTER(nr_client_stats), ctypes.c_size_t]),
    "nr_client_get_field_bytes": (ctypes.c_int32, [nr_client, ctypes.c_uint32, ctypes.c_uint32, ctypes.POINTER(ctypes.c_double)]),
    "nr_client_next_correction": (ctypes.c_int32, [nr_client, ctypes.POINTER(nr_correction), ctypes.c_size_t]),
    "nr_transport_destroy": (ctypes.c_int32, [nr_transport]),
    "nr_transport_receive": (ctypes.c_int32, [nr_transport, ctypes.c_double]),
    "nr_transport_send": (ctypes.c_int32, [nr_transport, ctypes.c_double]),
    "nr_transport_wait": (ctypes.c_int32, [nr_transport, ctypes.c_double, ctypes.c_double]),
    "nr_transport_next_time": (ctypes.c_int32, [nr_transport, ctypes.c_double, ctypes.POINTER(ctypes.c_double)]),
    "nr_transport_set_links": (ctypes.c_int32, [nr_transport, nr_link, nr_link]),
    "nr_transport_config_init": (ctypes.c_int32, [ctypes.POINTER(nr_transport_config), ctypes.c_size_t]),
    "nr_transport_listen": (ctypes.c_int32, [nr_server, ctypes.c_char_p, ctypes.c_uint32, ctypes.c_char_p, ctypes.POINTER(nr_transport_config), ctypes.POINTER(nr_transport)]),
    "nr_transport_listen_for_tokens": (ctypes.c_int32, [nr_server, ctypes.c_char_p, ctypes.c_uint32, ctypes.c_void_p, ctypes.c_size_t, ctypes.c_char_p, ctypes.POINTER(nr_transport_config), ctypes.POINTER(nr_transport)]),
    "nr_transport_listen_open": (ctypes.c_int32, [nr_server, ctypes.c_char_p, ctypes.c_uint32, ctypes.POINTER(nr_transport_config), ctypes.POINTER(nr_transport)]),
    "nr_transport_connect": (ctypes.c_int32, [nr_client, ctypes.c_char_p, ctypes.c_uint32, ctypes.c_char_p, ctypes.POINTER(nr_transport_config), ctypes.POINTER(nr_transport)]),
    "nr_transport_connect_with_token": (ctypes.c_int32, [nr_client, ctypes.c_void_p, ctypes.c_size_t, ctypes.POINTER(nr_transport_config), ctypes.POINTER(nr_transport)]),
    "nr_transport_connect_open": (ctypes.c_int32, [nr_client, ctypes.c_char_p, ctypes.c_uint32, ctypes.POINTER(nr_transport_config), ctypes.POINTER(nr_transport)]),
    "nr_transport_get_stats": (ctypes.c_int32, [nr_transport, ctypes.POINTER(nr_transport_stats), ctypes.c_size_t]),
    "nr_transport_get_peer": (ctypes.c_int32, [nr_transport, ctypes.c_uint32, ctypes.POINTER(nr_peer_info), ctypes.c_size_t, ctypes.c_void_p, ctypes.c_size_t]),
    "nr_token_config_init": (ctypes.c_int32, [ctypes.POINTER(nr_token_config), ctypes.c_size_t]),
    "nr_token_make_key": (ctypes.c_int32, [ctypes.c_void_p, ctypes.c_size_t]),
    "nr_token_make": (ctypes.c_int32, [ctypes.c_void_p, ctypes.c_size_t, ctypes.c_char_p, ctypes.c_uint64, ctypes.c_void_p, ctypes.c_size_t, ctypes.POINTER(nr_token_config), ctypes.c_void_p, ctypes.c_size_t]),
    "nr_clip_config_init": (ctypes.c_int32, [ctypes.POINTER(nr_clip_config), ctypes.c_size_t]),
    "nr_server_keep_clips": (ctypes.c_int32, [nr_server, ctypes.c_double]),
    "nr_server_withhold_from_clips": (ctypes.c_int32, [nr_server, ctypes.c_uint32, ctypes.c_uint32]),
    "nr_server_send_clip": (ctypes.c_int32, [nr_server, ctypes.c_uint32, ctypes.c_uint32, ctypes.c_uint32, ctypes.c_uint32, ctypes.POINTER(nr_clip_config)]),
    "nr_server_write_clip": (ctypes.c_int32, [nr_server, ctypes.c_uint32, ctypes.POINTER(nr_clip_config), ctypes.c_void_p, ctypes.c_size_t, ctypes.POINTER(ctypes.c_size_t)]),
    "nr_recording_get_info": (ctypes.c_int32, [nr_recording, ctypes.POINTER(nr_recording_info), ctypes.c_size_t]),
    "nr_recording_get_marker": (ctypes.c_int32, [nr_recording, ctypes.c_uint32, ctypes.POINTER(nr_marker), ctypes.c_size_t]),
    "nr_recording_get_player": (ctypes.c_int32, [nr_recording, ctypes.c_uint32, ctypes.POINTER(nr_recorded_player), ctypes.c_size_t]),
    "nr_recording_get_type": (ctypes.c_int32, [nr_recording, ctypes.c_uint32, ctypes.POINTER(nr_recorded_type), ctypes.c_size_t]),
    "nr_recording_get_field": (ctypes.c_int32, [nr_recording, ctypes.c_uint32, ctypes.c_uint32, ctypes.POINTER(nr_recorded_field), ctypes.c_size_t]),
    "nr_recording_config_init": (ctypes.c_int32, [ctypes.POINTER(nr_recording_config), ctypes.c_size_t]),
    "nr_recording_load": (ctypes.c_int32, [ctypes.c_void_p, ctypes.c_size_t, ctypes.POINTER(nr_recording_config), ctypes.POINTER(nr_recording)]),
    "nr_recording_open": (ctypes.c_int32, [ctypes.c_uint64, ctypes.POINTER(nr_recording_config), ctypes.POINTER(nr_recording)]),
    "nr_recording_destroy": (ctypes.c_int32, [nr_recording]),
    "nr_recording_next_read": (ctypes.c_int32, [nr_recording, ctypes.POINTER(ctypes.c_uint64), ctypes.POINTER(ctypes.c_size_t)]),
    "nr_recording_give_bytes": (ctypes.c_int32, [nr_recording, ctypes.c_uint64, ctypes.c_void_p, ctypes.c_size_t]),
    "nr_recorder_config_init": (ctypes.c_int32, [ctypes.POINTER(nr_recorder_config), ctypes.c_size_t]),
    "nr_server_start_recording": (ctypes.c_int32, [nr_server, ctypes.POINTER(nr_recorder_config)]),
    "nr_server_stop_recording": (ctypes.c_int32, [nr_server]),
    "nr_server_abandon_recording": (ctypes.c_int32, [nr_server]),
    "nr_server_next_chunk": (ctypes.c_int32, [nr_server, ctypes.c_void_p, ctypes.c_size_t, ctypes.POINTER(ctypes.c_size_t)]),
    "nr_server_add_marker": (ctypes.c_int32, [nr_server, ctypes.c_uint32, ctypes.c_char_p]),
    "nr_server_get_recorder_stats": (ctypes.c_int32, [nr_server, ctypes.POINTER(nr_recorder_stats), ctypes.c_size_t]),
    "nr_client_start_recording": (ctypes.c_int32, [nr_client, ctypes.POINTER(nr_recorder_config)]),
    "nr_client_stop_recording": (ctypes.c_int32, [nr_client]),
    "nr_client_abandon_recording": (ctypes.c_int32, [nr_client]),
    "nr_client_next_chunk": (ctypes.c_int32, [nr_client, ctypes.c_void_p, ctypes.c_size_t, ctypes.POINTER(ctypes.c_size_t)]),
    "nr_client_add_marker": (ctypes.c_int32, [nr_client, ctypes.c_uint32, ctypes.c_char_p]),
    "nr_client_get_recorder_stats": (ctypes.c_int32, [nr_client, ctypes.POINTER(nr_recorder_stats), ctypes.c_size_t]),
    "nr_client_play": (ctypes.c_int32, [nr_manifest, nr_recording, ctypes.POINTER(nr_client_config), ctypes.POINTER(nr_client)]),
    "nr_client_set_speed": (ctypes.c_int32, [nr_client, ctypes.c_double]),
    "nr_client_seek": (ctypes.c_int32, [nr_client, ctypes.c_double]),
    "nr_client_step_recording": (ctypes.c_int32, [nr_client, ctypes.c_double]),
    "nr_client_follow": (ctypes.c_int32, [nr_client, ctypes.c_uint32]),
    "nr_client_set_default_state": (ctypes.c_int32, [nr_client, ctypes.c_uint32, ctypes.c_void_p, ctypes.c_size_t]),
    "nr_client_get_viewer_stats": (ctypes.c_int32, [nr_client, ctypes.POINTER(nr_viewer_stats), ctypes.c_size_t]),
}


library.load(NR_ABI_VERSION, SIGNATURES)


def nr_last_error() -> str:
    return str(library.nr_last_error(), "utf-8")


def nr_version() -> str:
    return str(library.nr_version(), "utf-8")


def nr_abi_version() -> int:
    return int(library.nr_abi_version())


def nr_check_abi(abi_version: int) -> int:
    return checked(library.nr_check_abi(integer("abi_version", abi_version, ctypes.c_uint32)))


def nr_packet_create(capacity: int, packet: object) -> int:
    return checked(library.nr_packet_create(integer("capacity", capacity, ctypes.c_size_t), packet))


def nr_packet_destroy(packet: nr_packet) -> int:
    return checked(library.nr_packet_destroy(packet))


def nr_packet_clear(packet: nr_packet) -> int:
    return checked(library.nr_packet_clear(packet))


def nr_packet_set_bytes(packet: nr_packet, bytes: object, length: int) -> int:
    return checked(library.nr_packet_set_bytes(packet, bytes, integer("length", length, ctypes.c_size_t)))


def nr_packet_get_bytes(packet: nr_packet, buffer: object, capacity: int, length: object) -> int:
    return checked(library.nr_packet_get_bytes(packet, buffer, integer("capacity", capacity, ctypes.c_size_t), length))


def nr_packet_tell(packet: nr_packet, position_bits: object, length_bits: object) -> int:
    return checked(library.nr_packet_tell(packet, position_bits, length_bits))


def nr_packet_seek(packet: nr_packet, position_bits: int) -> int:
    return checked(library.nr_packet_seek(packet, integer("position_bits", position_bits, ctypes.c_size_t)))


def nr_packet_read_bits(packet: nr_packet, count: int, value: object) -> int:
    return checked(library.nr_packet_read_bits(packet, integer("count", count, ctypes.c_uint32), value))


def nr_packet_read_align(packet: nr_packet) -> int:
    return checked(library.nr_packet_read_align(packet))


def nr_packet_read_bool(packet: nr_packet, value: object) -> int:
    return checked(library.nr_packet_read_bool(packet, value))


def nr_packet_read_u8(packet: nr_packet, value: object) -> int:
    return checked(library.nr_packet_read_u8(packet, value))


def nr_packet_read_i8(packet: nr_packet, value: object) -> int:
    return checked(library.nr_packet_read_i8(packet, value))


def nr_packet_read_u16(packet: nr_packet, value: object) -> int:
    return checked(library.nr_packet_read_u16(packet, value))


def nr_packet_read_i16(packet: nr_packet, value: object) -> int:
    return checked(library.nr_packet_read_i16(packet, value))


def nr_packet_read_u32(packet: nr_packet, value: object) -> int:
    return checked(library.nr_packet_read_u32(packet, value))


def nr_packet_read_i32(packet: nr_packet, value: object) -> int:
    return checked(library.nr_packet_read_i32(packet, value))


def nr_packet_read_u64(packet: nr_packet, value: object) -> int:
    return checked(library.nr_packet_read_u64(packet, value))


def nr_packet_read_i64(packet: nr_packet, value: object) -> int:
    return checked(library.nr_packet_read_i64(packet, value))


def nr_packet_read_f32(packet: nr_packet, value: object) -> int:
    return checked(library.nr_packet_read_f32(packet, value))


def nr_packet_read_f64(packet: nr_packet, value: object) -> int:
    return checked(library.nr_packet_read_f64(packet, value))


def nr_packet_read_vec2(packet: nr_packet, value: object) -> int:
    return checked(library.nr_packet_read_vec2(packet, value))


def nr_packet_read_vec3(packet: nr_packet, value: object) -> int:
    return checked(library.nr_packet_read_vec3(packet, value))


def nr_packet_read_vec4(packet: nr_packet, value: object) -> int:
    return checked(library.nr_packet_read_vec4(packet, value))


def nr_packet_read_quat(packet: nr_packet, value: object) -> int:
    return checked(library.nr_packet_read_quat(packet, value))


def nr_packet_read_matrix(packet: nr_packet, value: object) -> int:
    return checked(library.nr_packet_read_matrix(packet, value))


def nr_packet_read_color(packet: nr_packet, value: object) -> int:
    return checked(library.nr_packet_read_color(packet, value))


def nr_packet_read_bytes(packet: nr_packet, buffer: object, length: int) -> int:
    return checked(library.nr_packet_read_bytes(packet, buffer, integer("length", length, ctypes.c_size_t)))


def nr_packet_read_string(packet: nr_packet, buffer: object, capacity: int, length: object) -> int:
    return checked(library.nr_packet_read_string(packet, buffer, integer("capacity", capacity, ctypes.c_size_t), length))


def nr_packet_write_bits(packet: nr_packet, value: int, count: int) -> int:
    return checked(library.nr_packet_write_bits(packet, integer("value", value, ctypes.c_uint64), integer("count", count, ctypes.c_uint32)))


def nr_packet_write_align(packet: nr_packet) -> int:
    return checked(library.nr_packet_write_align(packet))


def nr_packet_write_bool(packet: nr_packet, value: int) -> int:
    return checked(library.nr_packet_write_bool(packet, integer("value", value, ctypes.c_uint32)))


def nr_packet_write_u8(packet: nr_packet, value: int) -> int:
    return checked(library.nr_packet_write_u8(packet, integer("value", value, ctypes.c_uint8)))


def nr_packet_write_i8(packet: nr_packet, value: int) -> int:
    return checked(library.nr_packet_write_i8(packet, integer("value", value, ctypes.c_int8)))


def nr_packet_write_u16(packet: nr_packet, value: int) -> int:
    return checked(library.nr_packet_write_u16(packet, integer("value", value, ctypes.c_uint16)))


def nr_packet_write_i16(packet: nr_packet, value: int) -> int:
    return checked(library.nr_packet_write_i16(packet, integer("value", value, ctypes.c_int16)))


def nr_packet_write_u32(packet: nr_packet, value: int) -> int:
    return checked(library.nr_packet_write_u32(packet, integer("value", value, ctypes.c_uint32)))


def nr_packet_write_i32(packet: nr_packet, value: int) -> int:
    return checked(library.nr_packet_write_i32(packet, integer("value", value, ctypes.c_int32)))


def nr_packet_write_u64(packet: nr_packet, value: int) -> int:
    return checked(library.nr_packet_write_u64(packet, integer("value", value, ctypes.c_uint64)))


def nr_packet_write_i64(packet: nr_packet, value: int) -> int:
    return checked(library.nr_packet_write_i64(packet, integer("value", value, ctypes.c_int64)))


def nr_packet_write_f32(packet: nr_packet, value: float) -> int:
    return checked(library.nr_packet_write_f32(packet, real("value", value)))


def nr_packet_write_f64(packet: nr_packet, value: float) -> int:
    return checked(library.nr_packet_write_f64(packet, real("value", value)))


def nr_packet_write_vec2(packet: nr_packet, value: object) -> int:
    return checked(library.nr_packet_write_vec2(packet, value))


def nr_packet_write_vec3(packet: nr_packet, value: object) -> int:
    return checked(library.nr_packet_write_vec3(packet, value))


def nr_packet_write_vec4(packet: nr_packet, value: object) -> int:
    return checked(library.nr_packet_write_vec4(packet, value))


def nr_packet_write_quat(packet: nr_packet, value: object) -> int:
    return checked(library.nr_packet_write_quat(packet, value))


def nr_packet_write_matrix(packet: nr_packet, value: object) -> int:
    return checked(library.nr_packet_write_matrix(packet, value))


def nr_packet_write_color(packet: nr_packet, value: object) -> int:
    return checked(library.nr_packet_write_color(packet, value))


def nr_packet_write_bytes(packet: nr_packet, bytes: object, length: int) -> int:
    return checked(library.nr_packet_write_bytes(packet, bytes, integer("length", length, ctypes.c_size_t)))


def nr_packet_write_string(packet: nr_packet, text: object, length: int) -> int:
    return checked(library.nr_packet_write_string(packet, text, integer("length", length, ctypes.c_size_t)))


def nr_schema_create(name: object, state_size: int, fields: object, field_count: int, schema: object) -> int:
    return checked(library.nr_schema_create(name, integer("state_size", state_size, ctypes.c_size_t), fields, integer("field_count", field_count, ctypes.c_size_t), schema))


def nr_schema_destroy(schema: nr_schema) -> int:
    return checked(library.nr_schema_destroy(schema))


def nr_schema_get_hash(schema: nr_schema, hash: object) -> int:
    return checked(library.nr_schema_get_hash(schema, hash))


def nr_schema_write(schema: nr_schema, packet: nr_packet, audience: int, state: object, state_size: int) -> int:
    return checked(library.nr_schema_write(schema, packet, integer("audience", audience, ctypes.c_uint32), state, integer("state_size", state_size, ctypes.c_size_t)))


def nr_schema_read(schema: nr_schema, packet: nr_packet, audience: int, state: object, state_size: int) -> int:
    return checked(library.nr_schema_read(schema, packet, integer("audience", audience, ctypes.c_uint32), state, integer("state_size", state_size, ctypes.c_size_t)))


def nr_schema_quantize(schema: nr_schema, state: object, state_size: int) -> int:
    return checked(library.nr_schema_quantize(schema, state, integer("state_size", state_size, ctypes.c_size_t)))


def nr_schema_quantize_step(schema: nr_schema, tick: int, state: object, state_size: int) -> int:
    return checked(library.nr_schema_quantize_step(schema, integer("tick", tick, ctypes.c_int64), state, integer("state_size", state_size, ctypes.c_size_t)))


def nr_schema_blend(schema: nr_schema, from_: object, to: object, fraction: float, result: object, state_size: int) -> int:
    return checked(library.nr_schema_blend(schema, from_, to, real("fraction", fraction), result, integer("state_size", state_size, ctypes.c_size_t)))


def nr_schema_compare(schema: nr_schema, a: object, b: object, state_size: int, field: object) -> int:
    return checked(library.nr_schema_compare(schema, a, b, integer("state_size", state_size, ctypes.c_size_t), field))


def nr_clock_config_init(config: object, config_size: int) -> int:
    return checked(library.nr_clock_config_init(config, integer("config_size", config_size, ctypes.c_size_t)))


def nr_clock_create(config: object, clock: object) -> int:
    return checked(library.nr_clock_create(config, clock))


def nr_clock_destroy(clock: nr_clock) -> int:
    return checked(library.nr_clock_destroy(clock))


def nr_clock_set_round_trip(clock: nr_clock, round_trip_s: float) -> int:
    return checked(library.nr_clock_set_round_trip(clock, real("round_trip_s", round_trip_s)))


def nr_clock_add_packet(clock: nr_clock, now: float, sent_s: float, latency_s: object) -> int:
    return checked(library.nr_clock_add_packet(clock, real("now", now), real("sent_s", sent_s), latency_s))


def nr_clock_add_exchange(clock: nr_clock, now: float, sent_s: float, asked_s: float, held_s: float, latency_s: object) -> int:
    return checked(library.nr_clock_add_exchange(clock, real("now", now), real("sent_s", sent_s), real("asked_s", asked_s), real("held_s", held_s), latency_s))


def nr_clock_get_remote_time(clock: nr_clock, now: float, remote_s: object) -> int:
    return checked(library.nr_clock_get_remote_time(clock, real("now", now), remote_s))


def nr_clock_get_stats(clock: nr_clock, stats: object, stats_size: int) -> int:
    return checked(library.nr_clock_get_stats(clock, stats, integer("stats_size", stats_size, ctypes.c_size_t)))


def nr_link_config_init(config: object, config_size: int) -> int:
    return checked(library.nr_link_config_init(config, integer("config_size", config_size, ctypes.c_size_t)))


def nr_link_create(config: object, link: object) -> int:
    return checked(library.nr_link_create(config, link))


def nr_link_destroy(link: nr_link) -> int:
    return checked(library.nr_link_destroy(link))


def nr_link_configure(link: nr_link, config: object) -> int:
    return checked(library.nr_link_configure(link, config))


def nr_link_set_trace(link: nr_link, now: float, delays_s: object, count: int, interval_s: float, offset_s: float) -> int:
    return checked(library.nr_link_set_trace(link, real("now", now), delays_s, integer("count", count, ctypes.c_size_t), real("interval_s", interval_s), real("offset_s", offset_s)))


def nr_link_set_capacity_trace(link: nr_link, now: float, bytes_per_second: object, count: int, interval_s: float, offset_s: float) -> int:
    return checked(library.nr_link_set_capacity_trace(link, real("now", now), bytes_per_second, integer("count", count, ctypes.c_size_t), real("interval_s", interval_s), real("offset_s", offset_s)))


def nr_link_send(link: nr_link, now: float, bytes: object, length: int) -> int:
    return checked(library.nr_link_send(link, real("now", now), bytes, integer("length", length, ctypes.c_size_t)))


def nr_link_receive(link: nr_link, now: float, buffer: object, capacity: int, length: object, arrived_s: object) -> int:
    return checked(library.nr_link_receive(link, real("now", now), buffer, integer("capacity", capacity, ctypes.c_size_t), length, arrived_s))


def nr_link_get_stats(link: nr_link, stats: object, stats_size: int) -> int:
    return checked(library.nr_link_get_stats(link, stats, integer("stats_size", stats_size, ctypes.c_size_t)))


def nr_entity_config_init(config: object, config_size: int) -> int:
    return checked(library.nr_entity_config_init(config, integer("config_size", config_size, ctypes.c_size_t)))


def nr_entity_create(schema: nr_schema, state_size: int, input_size: int, config: object, entity: object) -> int:
    return checked(library.nr_entity_create(schema, integer("state_size", state_size, ctypes.c_size_t), integer("input_size", input_size, ctypes.c_size_t), config, entity))


def nr_entity_destroy(entity: nr_entity) -> int:
    return checked(library.nr_entity_destroy(entity))


def nr_entity_set_prediction(entity: nr_entity, prediction: int) -> int:
    return checked(library.nr_entity_set_prediction(entity, integer("prediction", prediction, ctypes.c_uint32)))


def nr_entity_set_smoothing(entity: nr_entity, smoothing_s: float) -> int:
    return checked(library.nr_entity_set_smoothing(entity, real("smoothing_s", smoothing_s)))


def nr_entity_set_state(entity: nr_entity, state: object, state_size: int) -> int:
    return checked(library.nr_entity_set_state(entity, state, integer("state_size", state_size, ctypes.c_size_t)))


def nr_entity_get_state(entity: nr_entity, which: int, state: object, state_size: int) -> int:
    return checked(library.nr_entity_get_state(entity, integer("which", which, ctypes.c_uint32), state, integer("state_size", state_size, ctypes.c_size_t)))


def nr_entity_set_input(entity: nr_entity, input: object, input_size: int) -> int:
    return checked(library.nr_entity_set_input(entity, input, integer("input_size", input_size, ctypes.c_size_t)))


def nr_entity_get_input(entity: nr_entity, input: object, input_size: int) -> int:
    return checked(library.nr_entity_get_input(entity, input, integer("input_size", input_size, ctypes.c_size_t)))


def nr_entity_update_local(entity: nr_entity, now: float, input: object, input_size: int, step: object, blend: object, user: object) -> int:
    return checked(library.nr_entity_update_local(entity, real("now", now), input, integer("input_size", input_size, ctypes.c_size_t), step, blend, user))


def nr_entity_update_remote(entity: nr_entity, now: float, step: object, blend: object, user: object) -> int:
    return checked(library.nr_entity_update_remote(entity, real("now", now), step, blend, user))


def nr_entity_update_remote_batch(entities: object, now: float, step: object, blend: object, user: object, states: object, state_size: int, stride: int, count: int) -> int:
    return checked(library.nr_entity_update_remote_batch(entities, real("now", now), step, blend, user, states, integer("state_size", state_size, ctypes.c_size_t), integer("stride", stride, ctypes.c_size_t), integer("count", count, ctypes.c_size_t)))


def nr_entity_write_packet(entity: nr_entity, packet: nr_packet, write: object, user: object) -> int:
    return checked(library.nr_entity_write_packet(entity, packet, write, user))


def nr_entity_read_packet(entity: nr_entity, now: float, packet: nr_packet, sent_s: float, latency_s: float, input: object, input_size: int, step: object, read: object, user: object) -> int:
    return checked(library.nr_entity_read_packet(entity, real("now", now), packet, real("sent_s", sent_s), real("latency_s", latency_s), input, integer("input_size", input_size, ctypes.c_size_t), step, read, user))


def nr_entity_get_stats(entity: nr_entity, stats: object, stats_size: int) -> int:
    return checked(library.nr_entity_get_stats(entity, stats, integer("stats_size", stats_size, ctypes.c_size_t)))


def nr_predictor_config_init(config: object, config_size: int) -> int:
    return checked(library.nr_predictor_config_init(config, integer("config_size", config_size, ctypes.c_size_t)))


def nr_predictor_create(state_schema: nr_schema, input_schema: nr_schema, input_size: int, config: object, predictor: object) -> int:
    return checked(library.nr_predictor_create(state_schema, input_schema, integer("input_size", input_size, ctypes.c_size_t), config, predictor))


def nr_predictor_destroy(predictor: nr_predictor) -> int:
    return checked(library.nr_predictor_destroy(predictor))


def nr_predictor_set_easing(predictor: nr_predictor, ease_s: float) -> int:
    return checked(library.nr_predictor_set_easing(predictor, real("ease_s", ease_s)))


def nr_predictor_reset(predictor: nr_predictor, tick: int, state: object, state_size: int) -> int:
    return checked(library.nr_predictor_reset(predictor, integer("tick", tick, ctypes.c_int64), state, integer("state_size", state_size, ctypes.c_size_t)))


def nr_predictor_predict(predictor: nr_predictor, tick: int, input: object, input_size: int, step: object, user: object) -> int:
    return checked(library.nr_predictor_predict(predictor, integer("tick", tick, ctypes.c_int64), input, integer("input_size", input_size, ctypes.c_size_t), step, user))


def nr_predictor_mark_teleport(predictor: nr_predictor) -> int:
    return checked(library.nr_predictor_mark_teleport(predictor))


def nr_predictor_reconcile(predictor: nr_predictor, tick: int, state: object, state_size: int, flags: int, step: object, user: object, corrected: object) -> int:
    return checked(library.nr_predictor_reconcile(predictor, integer("tick", tick, ctypes.c_int64), state, integer("state_size", state_size, ctypes.c_size_t), integer("flags", flags, ctypes.c_uint32), step, user, corrected))


def nr_predictor_sample(predictor: nr_predictor, now: float, fraction: float, state: object, state_size: int) -> int:
    return checked(library.nr_predictor_sample(predictor, real("now", now), real("fraction", fraction), state, integer("state_size", state_size, ctypes.c_size_t)))


def nr_predictor_get_state(predictor: nr_predictor, state: object, state_size: int) -> int:
    return checked(library.nr_predictor_get_state(predictor, state, integer("state_size", state_size, ctypes.c_size_t)))


def nr_predictor_next_correction(predictor: nr_predictor, correction: object, correction_size: int) -> int:
    return checked(library.nr_predictor_next_correction(predictor, correction, integer("correction_size", correction_size, ctypes.c_size_t)))


def nr_predictor_get_stats(predictor: nr_predictor, stats: object, stats_size: int) -> int:
    return checked(library.nr_predictor_get_stats(predictor, stats, integer("stats_size", stats_size, ctypes.c_size_t)))


def nr_interpolator_config_init(config: object, config_size: int) -> int:
    return checked(library.nr_interpolator_config_init(config, integer("config_size", config_size, ctypes.c_size_t)))


def nr_interpolator_create(schema: nr_schema, config: object, interpolator: object) -> int:
    return checked(library.nr_interpolator_create(schema, config, interpolator))


def nr_interpolator_destroy(interpolator: nr_interpolator) -> int:
    return checked(library.nr_interpolator_destroy(interpolator))


def nr_interpolator_reset(interpolator: nr_interpolator) -> int:
    return checked(library.nr_interpolator_reset(interpolator))


def nr_interpolator_push(interpolator: nr_interpolator, now: float, tick: int, id: int, state: object, state_size: int) -> int:
    return checked(library.nr_interpolator_push(interpolator, real("now", now), integer("tick", tick, ctypes.c_int64), integer("id", id, ctypes.c_uint32), state, integer("state_size", state_size, ctypes.c_size_t)))


def nr_interpolator_push_batch(interpolator: nr_interpolator, now: float, tick: int, ids: object, states: object, stride: int, count: int, teleports: object, flags: object) -> int:
    return checked(library.nr_interpolator_push_batch(interpolator, real("now", now), integer("tick", tick, ctypes.c_int64), ids, states, integer("stride", stride, ctypes.c_size_t), integer("count", count, ctypes.c_size_t), teleports, flags))


def nr_interpolator_despawn(interpolator: nr_interpolator, tick: int, id: int) -> int:
    return checked(library.nr_interpolator_despawn(interpolator, integer("tick", tick, ctypes.c_int64), integer("id", id, ctypes.c_uint32)))


def nr_interpolator_remove(interpolator: nr_interpolator, id: int) -> int:
    return checked(library.nr_interpolator_remove(interpolator, integer("id", id, ctypes.c_uint32)))


def nr_interpolator_advance(interpolator: nr_interpolator, now: float, moment: object, count: object) -> int:
    return checked(library.nr_interpolator_advance(interpolator, real("now", now), moment, count))


def nr_interpolator_sample(interpolator: nr_interpolator, now: float, id: int, state: object, state_size: int) -> int:
    return checked(library.nr_interpolator_sample(interpolator, real("now", now), integer("id", id, ctypes.c_uint32), state, integer("state_size", state_size, ctypes.c_size_t)))


def nr_interpolator_sample_all(interpolator: nr_interpolator, now: float, ids: object, states: object, stride: int, capacity: int, count: object) -> int:
    return checked(library.nr_interpolator_sample_all(interpolator, real("now", now), ids, states, integer("stride", stride, ctypes.c_size_t), integer("capacity", capacity, ctypes.c_size_t), count))


def nr_interpolator_get_moment(interpolator: nr_interpolator, id: int, moment: object) -> int:
    return checked(library.nr_interpolator_get_moment(interpolator, integer("id", id, ctypes.c_uint32), moment))


def nr_interpolator_get_stats(interpolator: nr_interpolator, stats: object, stats_size: int) -> int:
    return checked(library.nr_interpolator_get_stats(interpolator, stats, integer("stats_size", stats_size, ctypes.c_size_t)))


def nr_input_sender_config_init(config: object, config_size: int) -> int:
    return checked(library.nr_input_sender_config_init(config, integer("config_size", config_size, ctypes.c_size_t)))


def nr_input_sender_create(input_schema: nr_schema, config: object, sender: object) -> int:
    return checked(library.nr_input_sender_create(input_schema, config, sender))


def nr_input_sender_destroy(sender: nr_input_sender) -> int:
    return checked(library.nr_input_sender_destroy(sender))


def nr_input_sender_start(sender: nr_input_sender, now: float, server_tick: int, round_trip_s: float) -> int:
    return checked(library.nr_input_sender_start(sender, real("now", now), integer("server_tick", server_tick, ctypes.c_int64), real("round_trip_s", round_trip_s)))


def nr_input_sender_sample(sender: nr_input_sender, now: float, input: object, input_size: int, view_moment: float, ticks: object, ticks_size: int) -> int:
    return checked(library.nr_input_sender_sample(sender, real("now", now), input, integer("input_size", input_size, ctypes.c_size_t), real("view_moment", view_moment), ticks, integer("ticks_size", ticks_size, ctypes.c_size_t)))


def nr_input_sender_sample_at(sender: nr_input_sender, now: float, moment: float, input: object, input_size: int, view_moment: float, ticks: object, ticks_size: int) -> int:
    return checked(library.nr_input_sender_sample_at(sender, real("now", now), real("moment", moment), input, integer("input_size", input_size, ctypes.c_size_t), real("view_moment", view_moment), ticks, integer("ticks_size", ticks_size, ctypes.c_size_t)))


def nr_input_sender_get_input(sender: nr_input_sender, tick: int, input: object, input_size: int) -> int:
    return checked(library.nr_input_sender_get_input(sender, integer("tick", tick, ctypes.c_int64), input, integer("input_size", input_size, ctypes.c_size_t)))


def nr_input_sender_write(sender: nr_input_sender, packet: nr_packet) -> int:
    return checked(library.nr_input_sender_write(sender, packet))


def nr_input_sender_read_report(sender: nr_input_sender, packet: nr_packet, report: object, report_size: int) -> int:
    return checked(library.nr_input_sender_read_report(sender, packet, report, integer("report_size", report_size, ctypes.c_size_t)))


def nr_input_sender_get_stats(sender: nr_input_sender, stats: object, stats_size: int) -> int:
    return checked(library.nr_input_sender_get_stats(sender, stats, integer("stats_size", stats_size, ctypes.c_size_t)))


def nr_input_queue_config_init(config: object, config_size: int) -> int:
    return checked(library.nr_input_queue_config_init(config, integer("config_size", config_size, ctypes.c_size_t)))


def nr_input_queue_create(input_schema: nr_schema, config: object, queue: object) -> int:
    return checked(library.nr_input_queue_create(input_schema, config, queue))


def nr_input_queue_destroy(queue: nr_input_queue) -> int:
    return checked(library.nr_input_queue_destroy(queue))


def nr_input_queue_start(queue: nr_input_queue, now: float, server_tick: int) -> int:
    return checked(library.nr_input_queue_start(queue, real("now", now), integer("server_tick", server_tick, ctypes.c_int64)))


def nr_input_queue_set_round_trip(queue: nr_input_queue, round_trip_s: float) -> int:
    return checked(library.nr_input_queue_set_round_trip(queue, real("round_trip_s", round_trip_s)))


def nr_input_queue_read(queue: nr_input_queue, now: float, packet: nr_packet) -> int:
    return checked(library.nr_input_queue_read(queue, real("now", now), packet))


def nr_input_queue_take(queue: nr_input_queue, now: float, server_tick: int, input: object, input_size: int, info: object, info_size: int) -> int:
    return checked(library.nr_input_queue_take(queue, real("now", now), integer("server_tick", server_tick, ctypes.c_int64), input, integer("input_size", input_size, ctypes.c_size_t), info, integer("info_size", info_size, ctypes.c_size_t)))


def nr_input_queue_take_shot(queue: nr_input_queue, input: object, input_size: int, info: object, info_size: int) -> int:
    return checked(library.nr_input_queue_take_shot(queue, input, integer("input_size", input_size, ctypes.c_size_t), info, integer("info_size", info_size, ctypes.c_size_t)))


def nr_input_queue_write_report(queue: nr_input_queue, packet: nr_packet) -> int:
    return checked(library.nr_input_queue_write_report(queue, packet))


def nr_input_queue_get_stats(queue: nr_input_queue, stats: object, stats_size: int) -> int:
    return checked(library.nr_input_queue_get_stats(queue, stats, integer("stats_size", stats_size, ctypes.c_size_t)))


def nr_history_config_init(config: object, config_size: int) -> int:
    return checked(library.nr_history_config_init(config, integer("config_size", config_size, ctypes.c_size_t)))


def nr_history_create(schema: nr_schema, config: object, history: object) -> int:
    return checked(library.nr_history_create(schema, config, history))


def nr_history_destroy(history: nr_history) -> int:
    return checked(library.nr_history_destroy(history))


def nr_history_set_default_shapes(history: nr_history, shapes: object, shape_count: int) -> int:
    return checked(library.nr_history_set_default_shapes(history, shapes, integer("shape_count", shape_count, ctypes.c_size_t)))


def nr_history_set_shapes(history: nr_history, tick: int, id: int, shapes: object, shape_count: int) -> int:
    return checked(library.nr_history_set_shapes(history, integer("tick", tick, ctypes.c_int64), integer("id", id, ctypes.c_uint32), shapes, integer("shape_count", shape_count, ctypes.c_size_t)))


def nr_history_record(history: nr_history, tick: int, ids: object, states: object, stride: int, count: int) -> int:
    return checked(library.nr_history_record(history, integer("tick", tick, ctypes.c_int64), ids, states, integer("stride", stride, ctypes.c_size_t), integer("count", count, ctypes.c_size_t)))


def nr_history_teleport(history: nr_history, tick: int, id: int, state: object, state_size: int) -> int:
    return checked(library.nr_history_teleport(history, integer("tick", tick, ctypes.c_int64), integer("id", id, ctypes.c_uint32), state, integer("state_size", state_size, ctypes.c_size_t)))


def nr_history_despawn(history: nr_history, tick: int, id: int) -> int:
    return checked(library.nr_history_despawn(history, integer("tick", tick, ctypes.c_int64), integer("id", id, ctypes.c_uint32)))


def nr_history_sample(history: nr_history, moment: float, id: int, state: object, state_size: int) -> int:
    return checked(library.nr_history_sample(history, real("moment", moment), integer("id", id, ctypes.c_uint32), state, integer("state_size", state_size, ctypes.c_size_t)))


def nr_history_sample_all(history: nr_history, moment: float, ids: object, states: object, stride: int, capacity: int, count: object) -> int:
    return checked(library.nr_history_sample_all(history, real("moment", moment), ids, states, integer("stride", stride, ctypes.c_size_t), integer("capacity", capacity, ctypes.c_size_t), count))


def nr_history_raycast(history: nr_history, moment: float, ray: object, filter: object, hit: object, hit_size: int) -> int:
    return checked(library.nr_history_raycast(history, real("moment", moment), ray, filter, hit, integer("hit_size", hit_size, ctypes.c_size_t)))


def nr_history_raycast_all(history: nr_history, moment: float, ray: object, filter: object, hits: object, hit_size: int, capacity: int, count: object) -> int:
    return checked(library.nr_history_raycast_all(history, real("moment", moment), ray, filter, hits, integer("hit_size", hit_size, ctypes.c_size_t), integer("capacity", capacity, ctypes.c_size_t), count))


def nr_history_overlap(history: nr_history, moment: float, shape: object, filter: object, hits: object, hit_size: int, capacity: int, count: object) -> int:
    return checked(library.nr_history_overlap(history, real("moment", moment), shape, filter, hits, integer("hit_size", hit_size, ctypes.c_size_t), integer("capacity", capacity, ctypes.c_size_t), count))


def nr_history_get_stats(history: nr_history, stats: object, stats_size: int) -> int:
    return checked(library.nr_history_get_stats(history, stats, integer("stats_size", stats_size, ctypes.c_size_t)))


def nr_manifest_config_init(config: object, config_size: int) -> int:
    return checked(library.nr_manifest_config_init(config, integer("config_size", config_size, ctypes.c_size_t)))


def nr_type_config_init(config: object, config_size: int) -> int:
    return checked(library.nr_type_config_init(config, integer("config_size", config_size, ctypes.c_size_t)))


def nr_manifest_create(input_schema: nr_schema, config: object, manifest: object) -> int:
    return checked(library.nr_manifest_create(input_schema, config, manifest))


def nr_manifest_destroy(manifest: nr_manifest) -> int:
    return checked(library.nr_manifest_destroy(manifest))


def nr_manifest_add_type(manifest: nr_manifest, schema: nr_schema, config: object, shapes: object, shape_count: int, entity_type: object) -> int:
    return checked(library.nr_manifest_add_type(manifest, schema, config, shapes, integer("shape_count", shape_count, ctypes.c_size_t), entity_type))


def nr_manifest_add_message(manifest: nr_manifest, message_type: int, schema: nr_schema) -> int:
    return checked(library.nr_manifest_add_message(manifest, integer("message_type", message_type, ctypes.c_uint32), schema))


def nr_server_config_init(config: object, config_size: int) -> int:
    return checked(library.nr_server_config_init(config, integer("config_size", config_size, ctypes.c_size_t)))


def nr_server_create(manifest: nr_manifest, config: object, server: object) -> int:
    return checked(library.nr_server_create(manifest, config, server))


def nr_server_destroy(server: nr_server) -> int:
    return checked(library.nr_server_destroy(server))


def nr_server_next_tick(server: nr_server, now: float, tick: object) -> int:
    return checked(library.nr_server_next_tick(server, real("now", now), tick))


def nr_server_next_tick_time(server: nr_server, now: float, due_s: object) -> int:
    return checked(library.nr_server_next_tick_time(server, real("now", now), due_s))


def nr_server_set_time_scale(server: nr_server, time_scale: float) -> int:
    return checked(library.nr_server_set_time_scale(server, real("time_scale", time_scale)))


def nr_server_set_client_team(server: nr_server, client: int, team: int) -> int:
    return checked(library.nr_server_set_client_team(server, integer("client", client, ctypes.c_uint32), integer("team", team, ctypes.c_uint32)))


def nr_server_set_entity_team(server: nr_server, id: int, team: int) -> int:
    return checked(library.nr_server_set_entity_team(server, integer("id", id, ctypes.c_uint32), integer("team", team, ctypes.c_uint32)))


def nr_server_spectate(server: nr_server, client: int, player: int) -> int:
    return checked(library.nr_server_spectate(server, integer("client", client, ctypes.c_uint32), integer("player", player, ctypes.c_uint32)))


def nr_server_take_input(server: nr_server, client: int, input: object, input_size: int, info: object, info_size: int) -> int:
    return checked(library.nr_server_take_input(server, integer("client", client, ctypes.c_uint32), input, integer("input_size", input_size, ctypes.c_size_t), info, integer("info_size", info_size, ctypes.c_size_t)))


def nr_server_get_player_input(server: nr_server, client: int, local_player: int, input: object, input_size: int, info: object, info_size: int) -> int:
    return checked(library.nr_server_get_player_input(server, integer("client", client, ctypes.c_uint32), integer("local_player", local_player, ctypes.c_uint32), input, integer("input_size", input_size, ctypes.c_size_t), info, integer("info_size", info_size, ctypes.c_size_t)))


def nr_server_take_shot(server: nr_server, client: int, input: object, input_size: int, info: object, info_size: int) -> int:
    return checked(library.nr_server_take_shot(server, integer("client", client, ctypes.c_uint32), input, integer("input_size", input_size, ctypes.c_size_t), info, integer("info_size", info_size, ctypes.c_size_t)))


def nr_server_take_player_shot(server: nr_server, client: int, local_player: int, input: object, input_size: int, info: object, info_size: int) -> int:
    return checked(library.nr_server_take_player_shot(server, integer("client", client, ctypes.c_uint32), integer("local_player", local_player, ctypes.c_uint32), input, integer("input_size", input_size, ctypes.c_size_t), info, integer("info_size", info_size, ctypes.c_size_t)))


def nr_server_despawn_all(server: nr_server) -> int:
    return checked(library.nr_server_despawn_all(server))


def nr_server_begin_level(server: nr_server, level: int) -> int:
    return checked(library.nr_server_begin_level(server, integer("level", level, ctypes.c_uint32)))


def nr_server_send_message(server: nr_server, client: int, message_type: int, delivery: int, bytes: object, length: int) -> int:
    return checked(library.nr_server_send_message(server, integer("client", client, ctypes.c_uint32), integer("message_type", message_type, ctypes.c_uint32), integer("delivery", delivery, ctypes.c_uint32), bytes, integer("length", length, ctypes.c_size_t)))


def nr_server_send_on_channel(server: nr_server, client: int, channel: int, message_type: int, delivery: int, bytes: object, length: int) -> int:
    return checked(library.nr_server_send_on_channel(server, integer("client", client, ctypes.c_uint32), integer("channel", channel, ctypes.c_uint32), integer("message_type", message_type, ctypes.c_uint32), integer("delivery", delivery, ctypes.c_uint32), bytes, integer("length", length, ctypes.c_size_t)))


def nr_server_send_to_entity(server: nr_server, id: int, channel: int, message_type: int, delivery: int, bytes: object, length: int) -> int:
    return checked(library.nr_server_send_to_entity(server, integer("id", id, ctypes.c_uint32), integer("channel", channel, ctypes.c_uint32), integer("message_type", message_type, ctypes.c_uint32), integer("delivery", delivery, ctypes.c_uint32), bytes, integer("length", length, ctypes.c_size_t)))


def nr_server_send_to_replica(server: nr_server, client: int, id: int, channel: int, message_type: int, delivery: int, bytes: object, length: int) -> int:
    return checked(library.nr_server_send_to_replica(server, integer("client", client, ctypes.c_uint32), integer("id", id, ctypes.c_uint32), integer("channel", channel, ctypes.c_uint32), integer("message_type", message_type, ctypes.c_uint32), integer("delivery", delivery, ctypes.c_uint32), bytes, integer("length", length, ctypes.c_size_t)))


def nr_server_get_transfer(server: nr_server, client: int, channel: int, direction: int, transfer: object, transfer_size: int) -> int:
    return checked(library.nr_server_get_transfer(server, integer("client", client, ctypes.c_uint32), integer("channel", channel, ctypes.c_uint32), integer("direction", direction, ctypes.c_uint32), transfer, integer("transfer_size", transfer_size, ctypes.c_size_t)))


def nr_server_cancel_transfer(server: nr_server, client: int, channel: int, message_type: int) -> int:
    return checked(library.nr_server_cancel_transfer(server, integer("client", client, ctypes.c_uint32), integer("channel", channel, ctypes.c_uint32), integer("message_type", message_type, ctypes.c_uint32)))


def nr_server_next_event(server: nr_server, event: object, event_size: int, buffer: object, capacity: int) -> int:
    return checked(library.nr_server_next_event(server, event, integer("event_size", event_size, ctypes.c_size_t), buffer, integer("capacity", capacity, ctypes.c_size_t)))


def nr_server_receive(server: nr_server, now: float, client: int, bytes: object, length: int) -> int:
    return checked(library.nr_server_receive(server, real("now", now), integer("client", client, ctypes.c_uint32), bytes, integer("length", length, ctypes.c_size_t)))


def nr_server_write_packet(server: nr_server, now: float, client: int, buffer: object, capacity: int, length: object) -> int:
    return checked(library.nr_server_write_packet(server, real("now", now), integer("client", client, ctypes.c_uint32), buffer, integer("capacity", capacity, ctypes.c_size_t), length))


def nr_server_next_packet_time(server: nr_server, now: float, client: int, due_s: object) -> int:
    return checked(library.nr_server_next_packet_time(server, real("now", now), integer("client", client, ctypes.c_uint32), due_s))


def nr_server_accept(server: nr_server, client: int, request: int) -> int:
    return checked(library.nr_server_accept(server, integer("client", client, ctypes.c_uint32), integer("request", request, ctypes.c_uint32)))


def nr_server_refuse(server: nr_server, client: int, request: int, code: int, text: object) -> int:
    return checked(library.nr_server_refuse(server, integer("client", client, ctypes.c_uint32), integer("request", request, ctypes.c_uint32), integer("code", code, ctypes.c_uint32), text))


def nr_server_disconnect(server: nr_server, client: int) -> int:
    return checked(library.nr_server_disconnect(server, integer("client", client, ctypes.c_uint32)))


def nr_server_disconnect_with(server: nr_server, client: int, code: int, text: object) -> int:
    return checked(library.nr_server_disconnect_with(server, integer("client", client, ctypes.c_uint32), integer("code", code, ctypes.c_uint32), text))


def nr_server_get_clients(server: nr_server, clients: object, capacity: int, count: object) -> int:
    return checked(library.nr_server_get_clients(server, clients, integer("capacity", capacity, ctypes.c_size_t), count))


def nr_server_set_bytes_per_second(server: nr_server, client: int, bytes_per_second: float) -> int:
    return checked(library.nr_server_set_bytes_per_second(server, integer("client", client, ctypes.c_uint32), real("bytes_per_second", bytes_per_second)))


def nr_server_set_send_rate(server: nr_server, client: int, send_rate: float) -> int:
    return checked(library.nr_server_set_send_rate(server, integer("client", client, ctypes.c_uint32), real("send_rate", send_rate)))


def nr_server_get_reference(server: nr_server, id: int, reference: object) -> int:
    return checked(library.nr_server_get_reference(server, integer("id", id, ctypes.c_uint32), reference))


def nr_server_resolve(server: nr_server, reference: int, id: object) -> int:
    return checked(library.nr_server_resolve(server, integer("reference", reference, ctypes.c_uint64), id))


def nr_server_reparent(server: nr_server, id: int, parent: int, state: object, state_size: int) -> int:
    return checked(library.nr_server_reparent(server, integer("id", id, ctypes.c_uint32), integer("parent", parent, ctypes.c_uint64), state, integer("state_size", state_size, ctypes.c_size_t)))


def nr_server_raycast(server: nr_server, client: int, ray: object, filter: object, hit: object, hit_size: int) -> int:
    return checked(library.nr_server_raycast(server, integer("client", client, ctypes.c_uint32), ray, filter, hit, integer("hit_size", hit_size, ctypes.c_size_t)))


def nr_server_raycast_all(server: nr_server, client: int, ray: object, filter: object, hits: object, hit_size: int, capacity: int, count: object) -> int:
    return checked(library.nr_server_raycast_all(server, integer("client", client, ctypes.c_uint32), ray, filter, hits, integer("hit_size", hit_size, ctypes.c_size_t), integer("capacity", capacity, ctypes.c_size_t), count))


def nr_server_overlap(server: nr_server, client: int, shape: object, filter: object, hits: object, hit_size: int, capacity: int, count: object) -> int:
    return checked(library.nr_server_overlap(server, integer("client", client, ctypes.c_uint32), shape, filter, hits, integer("hit_size", hit_size, ctypes.c_size_t), integer("capacity", capacity, ctypes.c_size_t), count))


def nr_server_get_rewound_state(server: nr_server, client: int, id: int, state: object, state_size: int) -> int:
    return checked(library.nr_server_get_rewound_state(server, integer("client", client, ctypes.c_uint32), integer("id", id, ctypes.c_uint32), state, integer("state_size", state_size, ctypes.c_size_t)))


def nr_server_get_rewind_info(server: nr_server, client: int, id: int, info: object, info_size: int) -> int:
    return checked(library.nr_server_get_rewind_info(server, integer("client", client, ctypes.c_uint32), integer("id", id, ctypes.c_uint32), info, integer("info_size", info_size, ctypes.c_size_t)))


def nr_server_set_shapes(server: nr_server, id: int, shapes: object, shape_count: int) -> int:
    return checked(library.nr_server_set_shapes(server, integer("id", id, ctypes.c_uint32), shapes, integer("shape_count", shape_count, ctypes.c_size_t)))


def nr_server_get_stats(server: nr_server, stats: object, stats_size: int) -> int:
    return checked(library.nr_server_get_stats(server, stats, integer("stats_size", stats_size, ctypes.c_size_t)))


def nr_server_get_positionless_types(server: nr_server, entity_types: object, capacity: int, count: object) -> int:
    return checked(library.nr_server_get_positionless_types(server, entity_types, integer("capacity", capacity, ctypes.c_size_t), count))


def nr_server_get_connection_stats(server: nr_server, client: int, stats: object, stats_size: int) -> int:
    return checked(library.nr_server_get_connection_stats(server, integer("client", client, ctypes.c_uint32), stats, integer("stats_size", stats_size, ctypes.c_size_t)))


def nr_server_get_field_bytes(server: nr_server, client: int, entity_type: int, field: int, bytes: object) -> int:
    return checked(library.nr_server_get_field_bytes(server, integer("client", client, ctypes.c_uint32), integer("entity_type", entity_type, ctypes.c_uint32), integer("field", field, ctypes.c_uint32), bytes))


def nr_server_spawn(server: nr_server, entity_type: int, id: int, owner: int, state: object, state_size: int) -> int:
    return checked(library.nr_server_spawn(server, integer("entity_type", entity_type, ctypes.c_uint32), integer("id", id, ctypes.c_uint32), integer("owner", owner, ctypes.c_uint32), state, integer("state_size", state_size, ctypes.c_size_t)))


def nr_server_despawn(server: nr_server, id: int) -> int:
    return checked(library.nr_server_despawn(server, integer("id", id, ctypes.c_uint32)))


def nr_server_set_state(server: nr_server, id: int, state: object, state_size: int) -> int:
    return checked(library.nr_server_set_state(server, integer("id", id, ctypes.c_uint32), state, integer("state_size", state_size, ctypes.c_size_t)))


def nr_server_set_state_batch(server: nr_server, entity_type: int, ids: object, states: object, stride: int, count: int) -> int:
    return checked(library.nr_server_set_state_batch(server, integer("entity_type", entity_type, ctypes.c_uint32), ids, states, integer("stride", stride, ctypes.c_size_t), integer("count", count, ctypes.c_size_t)))


def nr_server_commit_state(server: nr_server, id: int, state: object, state_size: int) -> int:
    return checked(library.nr_server_commit_state(server, integer("id", id, ctypes.c_uint32), state, integer("state_size", state_size, ctypes.c_size_t)))


def nr_server_commit_state_batch(server: nr_server, entity_type: int, ids: object, states: object, stride: int, count: int) -> int:
    return checked(library.nr_server_commit_state_batch(server, integer("entity_type", entity_type, ctypes.c_uint32), ids, states, integer("stride", stride, ctypes.c_size_t), integer("count", count, ctypes.c_size_t)))


def nr_server_teleport(server: nr_server, id: int, state: object, state_size: int) -> int:
    return checked(library.nr_server_teleport(server, integer("id", id, ctypes.c_uint32), state, integer("state_size", state_size, ctypes.c_size_t)))


def nr_server_get_state(server: nr_server, id: int, state: object, state_size: int) -> int:
    return checked(library.nr_server_get_state(server, integer("id", id, ctypes.c_uint32), state, integer("state_size", state_size, ctypes.c_size_t)))


def nr_server_get_replica_info(server: nr_server, client: int, id: int, info: object, info_size: int) -> int:
    return checked(library.nr_server_get_replica_info(server, integer("client", client, ctypes.c_uint32), integer("id", id, ctypes.c_uint32), info, integer("info_size", info_size, ctypes.c_size_t)))


def nr_server_set_owner(server: nr_server, id: int, owner: int) -> int:
    return checked(library.nr_server_set_owner(server, integer("id", id, ctypes.c_uint32), integer("owner", owner, ctypes.c_uint32)))


def nr_server_set_view(server: nr_server, client: int, center: object, radius: float) -> int:
    return checked(library.nr_server_set_view(server, integer("client", client, ctypes.c_uint32), center, real("radius", radius)))


def nr_server_set_numbered_view(server: nr_server, client: int, view: int, center: object, radius: float) -> int:
    return checked(library.nr_server_set_numbered_view(server, integer("client", client, ctypes.c_uint32), integer("view", view, ctypes.c_uint32), center, real("radius", radius)))


def nr_server_set_visibility(server: nr_server, client: int, id: int, visibility: int) -> int:
    return checked(library.nr_server_set_visibility(server, integer("client", client, ctypes.c_uint32), integer("id", id, ctypes.c_uint32), integer("visibility", visibility, ctypes.c_uint32)))


def nr_server_set_mode(server: nr_server, client: int, id: int, mode: int) -> int:
    return checked(library.nr_server_set_mode(server, integer("client", client, ctypes.c_uint32), integer("id", id, ctypes.c_uint32), integer("mode", mode, ctypes.c_uint32)))


def nr_server_set_priority(server: nr_server, client: int, id: int, priority: float) -> int:
    return checked(library.nr_server_set_priority(server, integer("client", client, ctypes.c_uint32), integer("id", id, ctypes.c_uint32), real("priority", priority)))


def nr_client_config_init(config: object, config_size: int) -> int:
    return checked(library.nr_client_config_init(config, integer("config_size", config_size, ctypes.c_size_t)))


def nr_client_create(manifest: nr_manifest, config: object, client: object) -> int:
    return checked(library.nr_client_create(manifest, config, client))


def nr_client_destroy(client: nr_client) -> int:
    return checked(library.nr_client_destroy(client))


def nr_client_set_hello(client: nr_client, bytes: object, length: int) -> int:
    return checked(library.nr_client_set_hello(client, bytes, integer("length", length, ctypes.c_size_t)))


def nr_client_receive(client: nr_client, now: float, bytes: object, length: int) -> int:
    return checked(library.nr_client_receive(client, real("now", now), bytes, integer("length", length, ctypes.c_size_t)))


def nr_client_write_packet(client: nr_client, now: float, buffer: object, capacity: int, length: object) -> int:
    return checked(library.nr_client_write_packet(client, real("now", now), buffer, integer("capacity", capacity, ctypes.c_size_t), length))


def nr_client_next_packet_time(client: nr_client, now: float, due_s: object) -> int:
    return checked(library.nr_client_next_packet_time(client, real("now", now), due_s))


def nr_client_exchange(client: nr_client, now: float, server: nr_server, client_id: int) -> int:
    return checked(library.nr_client_exchange(client, real("now", now), server, integer("client_id", client_id, ctypes.c_uint32)))


def nr_client_mark_ready(client: nr_client) -> int:
    return checked(library.nr_client_mark_ready(client))


def nr_client_disconnect(client: nr_client) -> int:
    return checked(library.nr_client_disconnect(client))


def nr_client_disconnect_with(client: nr_client, code: int, text: object) -> int:
    return checked(library.nr_client_disconnect_with(client, integer("code", code, ctypes.c_uint32), text))


def nr_client_advance(client: nr_client, now: float, input: object, input_size: int) -> int:
    return checked(library.nr_client_advance(client, real("now", now), input, integer("input_size", input_size, ctypes.c_size_t)))


def nr_client_next_step(client: nr_client, input: object, input_size: int, step: object, step_size: int) -> int:
    return checked(library.nr_client_next_step(client, input, integer("input_size", input_size, ctypes.c_size_t), step, integer("step_size", step_size, ctypes.c_size_t)))


def nr_client_get_predicted(client: nr_client, id: int, state: object, state_size: int) -> int:
    return checked(library.nr_client_get_predicted(client, integer("id", id, ctypes.c_uint32), state, integer("state_size", state_size, ctypes.c_size_t)))


def nr_client_set_predicted(client: nr_client, id: int, state: object, state_size: int) -> int:
    return checked(library.nr_client_set_predicted(client, integer("id", id, ctypes.c_uint32), state, integer("state_size", state_size, ctypes.c_size_t)))


def nr_client_get_predicted_all(client: nr_client, entity_type: int, ids: object, states: object, stride: int, capacity: int, count: object) -> int:
    return checked(library.nr_client_get_predicted_all(client, integer("entity_type", entity_type, ctypes.c_uint32), ids, states, integer("stride", stride, ctypes.c_size_t), integer("capacity", capacity, ctypes.c_size_t), count))


def nr_client_set_predicted_batch(client: nr_client, entity_type: int, ids: object, states: object, stride: int, count: int) -> int:
    return checked(library.nr_client_set_predicted_batch(client, integer("entity_type", entity_type, ctypes.c_uint32), ids, states, integer("stride", stride, ctypes.c_size_t), integer("count", count, ctypes.c_size_t)))


def nr_client_commit_predicted(client: nr_client, id: int, state: object, state_size: int) -> int:
    return checked(library.nr_client_commit_predicted(client, integer("id", id, ctypes.c_uint32), state, integer("state_size", state_size, ctypes.c_size_t)))


def nr_client_commit_predicted_batch(client: nr_client, entity_type: int, ids: object, states: object, stride: int, count: int) -> int:
    return checked(library.nr_client_commit_predicted_batch(client, integer("entity_type", entity_type, ctypes.c_uint32), ids, states, integer("stride", stride, ctypes.c_size_t), integer("count", count, ctypes.c_size_t)))


def nr_client_mark_teleport(client: nr_client, id: int) -> int:
    return checked(library.nr_client_mark_teleport(client, integer("id", id, ctypes.c_uint32)))


def nr_client_sample(client: nr_client, entity_type: int, id: int, state: object, state_size: int) -> int:
    return checked(library.nr_client_sample(client, integer("entity_type", entity_type, ctypes.c_uint32), integer("id", id, ctypes.c_uint32), state, integer("state_size", state_size, ctypes.c_size_t)))


def nr_client_sample_all(client: nr_client, entity_type: int, ids: object, states: object, stride: int, capacity: int, count: object) -> int:
    return checked(library.nr_client_sample_all(client, integer("entity_type", entity_type, ctypes.c_uint32), ids, states, integer("stride", stride, ctypes.c_size_t), integer("capacity", capacity, ctypes.c_size_t), count))


def nr_client_get_confirmed(client: nr_client, id: int, state: object, state_size: int) -> int:
    return checked(library.nr_client_get_confirmed(client, integer("id", id, ctypes.c_uint32), state, integer("state_size", state_size, ctypes.c_size_t)))


def nr_client_get_replica_info(client: nr_client, id: int, info: object, info_size: int) -> int:
    return checked(library.nr_client_get_replica_info(client, integer("id", id, ctypes.c_uint32), info, integer("info_size", info_size, ctypes.c_size_t)))


def nr_client_get_owner_input(client: nr_client, id: int, input: object, input_size: int, info: object, info_size: int) -> int:
    return checked(library.nr_client_get_owner_input(client, integer("id", id, ctypes.c_uint32), input, integer("input_size", input_size, ctypes.c_size_t), info, integer("info_size", info_size, ctypes.c_size_t)))


def nr_client_set_player_input(client: nr_client, local_player: int, input: object, input_size: int) -> int:
    return checked(library.nr_client_set_player_input(client, integer("local_player", local_player, ctypes.c_uint32), input, integer("input_size", input_size, ctypes.c_size_t)))


def nr_client_get_player_input(client: nr_client, id: int, local_player: int, input: object, input_size: int, info: object, info_size: int) -> int:
    return checked(library.nr_client_get_player_input(client, integer("id", id, ctypes.c_uint32), integer("local_player", local_player, ctypes.c_uint32), input, integer("input_size", input_size, ctypes.c_size_t), info, integer("info_size", info_size, ctypes.c_size_t)))


def nr_client_set_input_delay(client: nr_client, ticks: int) -> int:
    return checked(library.nr_client_set_input_delay(client, integer("ticks", ticks, ctypes.c_uint32)))


def nr_client_send_message(client: nr_client, message_type: int, delivery: int, bytes: object, length: int) -> int:
    return checked(library.nr_client_send_message(client, integer("message_type", message_type, ctypes.c_uint32), integer("delivery", delivery, ctypes.c_uint32), bytes, integer("length", length, ctypes.c_size_t)))


def nr_client_send_on_channel(client: nr_client, channel: int, message_type: int, delivery: int, bytes: object, length: int) -> int:
    return checked(library.nr_client_send_on_channel(client, integer("channel", channel, ctypes.c_uint32), integer("message_type", message_type, ctypes.c_uint32), integer("delivery", delivery, ctypes.c_uint32), bytes, integer("length", length, ctypes.c_size_t)))


def nr_client_get_transfer(client: nr_client, channel: int, direction: int, transfer: object, transfer_size: int) -> int:
    return checked(library.nr_client_get_transfer(client, integer("channel", channel, ctypes.c_uint32), integer("direction", direction, ctypes.c_uint32), transfer, integer("transfer_size", transfer_size, ctypes.c_size_t)))


def nr_client_cancel_transfer(client: nr_client, channel: int, message_type: int) -> int:
    return checked(library.nr_client_cancel_transfer(client, integer("channel", channel, ctypes.c_uint32), integer("message_type", message_type, ctypes.c_uint32)))


def nr_client_watch_field(client: nr_client, entity_type: int, field: int) -> int:
    return checked(library.nr_client_watch_field(client, integer("entity_type", entity_type, ctypes.c_uint32), integer("field", field, ctypes.c_uint32)))


def nr_client_watch_lifecycle(client: nr_client, entity_type: int) -> int:
    return checked(library.nr_client_watch_lifecycle(client, integer("entity_type", entity_type, ctypes.c_uint32)))


def nr_client_next_event(client: nr_client, event: object, event_size: int, buffer: object, capacity: int) -> int:
    return checked(library.nr_client_next_event(client, event, integer("event_size", event_size, ctypes.c_size_t), buffer, integer("capacity", capacity, ctypes.c_size_t)))


def nr_client_get_reference(client: nr_client, id: int, reference: object) -> int:
    return checked(library.nr_client_get_reference(client, integer("id", id, ctypes.c_uint32), reference))


def nr_client_resolve(client: nr_client, reference: int, id: object) -> int:
    return checked(library.nr_client_resolve(client, integer("reference", reference, ctypes.c_uint64), id))


def nr_client_reparent(client: nr_client, id: int, parent: int, state: object, state_size: int) -> int:
    return checked(library.nr_client_reparent(client, integer("id", id, ctypes.c_uint32), integer("parent", parent, ctypes.c_uint64), state, integer("state_size", state_size, ctypes.c_size_t)))


def nr_client_sample_local(client: nr_client, entity_type: int, id: int, state: object, state_size: int) -> int:
    return checked(library.nr_client_sample_local(client, integer("entity_type", entity_type, ctypes.c_uint32), integer("id", id, ctypes.c_uint32), state, integer("state_size", state_size, ctypes.c_size_t)))


def nr_client_spawn(client: nr_client, entity_type: int, state: object, state_size: int, id: object) -> int:
    return checked(library.nr_client_spawn(client, integer("entity_type", entity_type, ctypes.c_uint32), state, integer("state_size", state_size, ctypes.c_size_t), id))


def nr_client_despawn(client: nr_client, id: int) -> int:
    return checked(library.nr_client_despawn(client, integer("id", id, ctypes.c_uint32)))


def nr_client_get_stats(client: nr_client, stats: object, stats_size: int) -> int:
    return checked(library.nr_client_get_stats(client, stats, integer("stats_size", stats_size, ctypes.c_size_t)))


def nr_client_get_field_bytes(client: nr_client, entity_type: int, field: int, bytes: object) -> int:
    return checked(library.nr_client_get_field_bytes(client, integer("entity_type", entity_type, ctypes.c_uint32), integer("field", field, ctypes.c_uint32), bytes))


def nr_client_next_correction(client: nr_client, correction: object, correction_size: int) -> int:
    return checked(library.nr_client_next_correction(client, correction, integer("correction_size", correction_size, ctypes.c_size_t)))


def nr_transport_destroy(transport: nr_transport) -> int:
    return checked(library.nr_transport_destroy(transport))


def nr_transport_receive(transport: nr_transport, now: float) -> int:
    return checked(library.nr_transport_receive(transport, real("now", now)))


def nr_transport_send(transport: nr_transport, now: float) -> int:
    return checked(library.nr_transport_send(transport, real("now", now)))


def nr_transport_wait(transport: nr_transport, now: float, max_wait_s: float) -> int:
    return checked(library.nr_transport_wait(transport, real("now", now), real("max_wait_s", max_wait_s)))


def nr_transport_next_time(transport: nr_transport, now: float, due_s: object) -> int:
    return checked(library.nr_transport_next_time(transport, real("now", now), due_s))


def nr_transport_set_links(transport: nr_transport, outgoing: nr_link, incoming: nr_link) -> int:
    return checked(library.nr_transport_set_links(transport, outgoing, incoming))


def nr_transport_config_init(config: object, config_size: int) -> int:
    return checked(library.nr_transport_config_init(config, integer("config_size", config_size, ctypes.c_size_t)))


def nr_transport_listen(server: nr_server, address: object, port: int, passphrase: object, config: object, transport: object) -> int:
    return checked(library.nr_transport_listen(server, address, integer("port", port, ctypes.c_uint32), passphrase, config, transport))


def nr_transport_listen_for_tokens(server: nr_server, address: object, port: int, key: object, key_length: int, public_addresses: object, config: object, transport: object) -> int:
    return checked(library.nr_transport_listen_for_tokens(server, address, integer("port", port, ctypes.c_uint32), key, integer("key_length", key_length, ctypes.c_size_t), public_addresses, config, transport))


def nr_transport_listen_open(server: nr_server, address: object, port: int, config: object, transport: object) -> int:
    return checked(library.nr_transport_listen_open(server, address, integer("port", port, ctypes.c_uint32), config, transport))


def nr_transport_connect(client: nr_client, address: object, port: int, passphrase: object, config: object, transport: object) -> int:
    return checked(library.nr_transport_connect(client, address, integer("port", port, ctypes.c_uint32), passphrase, config, transport))


def nr_transport_connect_with_token(client: nr_client, token: object, length: int, config: object, transport: object) -> int:
    return checked(library.nr_transport_connect_with_token(client, token, integer("length", length, ctypes.c_size_t), config, transport))


def nr_transport_connect_open(client: nr_client, address: object, port: int, config: object, transport: object) -> int:
    return checked(library.nr_transport_connect_open(client, address, integer("port", port, ctypes.c_uint32), config, transport))


def nr_transport_get_stats(transport: nr_transport, stats: object, stats_size: int) -> int:
    return checked(library.nr_transport_get_stats(transport, stats, integer("stats_size", stats_size, ctypes.c_size_t)))


def nr_transport_get_peer(transport: nr_transport, client: int, info: object, info_size: int, user_data: object, capacity: int) -> int:
    return checked(library.nr_transport_get_peer(transport, integer("client", client, ctypes.c_uint32), info, integer("info_size", info_size, ctypes.c_size_t), user_data, integer("capacity", capacity, ctypes.c_size_t)))


def nr_token_config_init(config: object, config_size: int) -> int:
    return checked(library.nr_token_config_init(config, integer("config_size", config_size, ctypes.c_size_t)))


def nr_token_make_key(buffer: object, capacity: int) -> int:
    return checked(library.nr_token_make_key(buffer, integer("capacity", capacity, ctypes.c_size_t)))


def nr_token_make(key: object, key_length: int, addresses: object, user_id: int, user_data: object, user_data_length: int, config: object, buffer: object, capacity: int) -> int:
    return checked(library.nr_token_make(key, integer("key_length", key_length, ctypes.c_size_t), addresses, integer("user_id", user_id, ctypes.c_uint64), user_data, integer("user_data_length", user_data_length, ctypes.c_size_t), config, buffer, integer("capacity", capacity, ctypes.c_size_t)))


def nr_clip_config_init(config: object, config_size: int) -> int:
    return checked(library.nr_clip_config_init(config, integer("config_size", config_size, ctypes.c_size_t)))


def nr_server_keep_clips(server: nr_server, kept_s: float) -> int:
    return checked(library.nr_server_keep_clips(server, real("kept_s", kept_s)))


def nr_server_withhold_from_clips(server: nr_server, entity_type: int, withheld: int) -> int:
    return checked(library.nr_server_withhold_from_clips(server, integer("entity_type", entity_type, ctypes.c_uint32), integer("withheld", withheld, ctypes.c_uint32)))


def nr_server_send_clip(server: nr_server, client: int, player: int, channel: int, message_type: int, config: object) -> int:
    return checked(library.nr_server_send_clip(server, integer("client", client, ctypes.c_uint32), integer("player", player, ctypes.c_uint32), integer("channel", channel, ctypes.c_uint32), integer("message_type", message_type, ctypes.c_uint32), config))


def nr_server_write_clip(server: nr_server, player: int, config: object, buffer: object, capacity: int, length: object) -> int:
    return checked(library.nr_server_write_clip(server, integer("player", player, ctypes.c_uint32), config, buffer, integer("capacity", capacity, ctypes.c_size_t), length))


def nr_recording_get_info(recording: nr_recording, info: object, info_size: int) -> int:
    return checked(library.nr_recording_get_info(recording, info, integer("info_size", info_size, ctypes.c_size_t)))


def nr_recording_get_marker(recording: nr_recording, index: int, marker: object, marker_size: int) -> int:
    return checked(library.nr_recording_get_marker(recording, integer("index", index, ctypes.c_uint32), marker, integer("marker_size", marker_size, ctypes.c_size_t)))


def nr_recording_get_player(recording: nr_recording, index: int, player: object, player_size: int) -> int:
    return checked(library.nr_recording_get_player(recording, integer("index", index, ctypes.c_uint32), player, integer("player_size", player_size, ctypes.c_size_t)))


def nr_recording_get_type(recording: nr_recording, entity_type: int, info: object, info_size: int) -> int:
    return checked(library.nr_recording_get_type(recording, integer("entity_type", entity_type, ctypes.c_uint32), info, integer("info_size", info_size, ctypes.c_size_t)))


def nr_recording_get_field(recording: nr_recording, entity_type: int, index: int, field: object, field_size: int) -> int:
    return checked(library.nr_recording_get_field(recording, integer("entity_type", entity_type, ctypes.c_uint32), integer("index", index, ctypes.c_uint32), field, integer("field_size", field_size, ctypes.c_size_t)))


def nr_recording_config_init(config: object, config_size: int) -> int:
    return checked(library.nr_recording_config_init(config, integer("config_size", config_size, ctypes.c_size_t)))


def nr_recording_load(bytes: object, length: int, config: object, recording: object) -> int:
    return checked(library.nr_recording_load(bytes, integer("length", length, ctypes.c_size_t), config, recording))


def nr_recording_open(length: int, config: object, recording: object) -> int:
    return checked(library.nr_recording_open(integer("length", length, ctypes.c_uint64), config, recording))


def nr_recording_destroy(recording: nr_recording) -> int:
    return checked(library.nr_recording_destroy(recording))


def nr_recording_next_read(recording: nr_recording, offset: object, length: object) -> int:
    return checked(library.nr_recording_next_read(recording, offset, length))


def nr_recording_give_bytes(recording: nr_recording, offset: int, bytes: object, length: int) -> int:
    return checked(library.nr_recording_give_bytes(recording, integer("offset", offset, ctypes.c_uint64), bytes, integer("length", length, ctypes.c_size_t)))


def nr_recorder_config_init(config: object, config_size: int) -> int:
    return checked(library.nr_recorder_config_init(config, integer("config_size", config_size, ctypes.c_size_t)))


def nr_server_start_recording(server: nr_server, config: object) -> int:
    return checked(library.nr_server_start_recording(server, config))


def nr_server_stop_recording(server: nr_server) -> int:
    return checked(library.nr_server_stop_recording(server))


def nr_server_abandon_recording(server: nr_server) -> int:
    return checked(library.nr_server_abandon_recording(server))


def nr_server_next_chunk(server: nr_server, buffer: object, capacity: int, length: object) -> int:
    return checked(library.nr_server_next_chunk(server, buffer, integer("capacity", capacity, ctypes.c_size_t), length))


def nr_server_add_marker(server: nr_server, code: int, text: object) -> int:
    return checked(library.nr_server_add_marker(server, integer("code", code, ctypes.c_uint32), text))


def nr_server_get_recorder_stats(server: nr_server, stats: object, stats_size: int) -> int:
    return checked(library.nr_server_get_recorder_stats(server, stats, integer("stats_size", stats_size, ctypes.c_size_t)))


def nr_client_start_recording(client: nr_client, config: object) -> int:
    return checked(library.nr_client_start_recording(client, config))


def nr_client_stop_recording(client: nr_client) -> int:
    return checked(library.nr_client_stop_recording(client))


def nr_client_abandon_recording(client: nr_client) -> int:
    return checked(library.nr_client_abandon_recording(client))


def nr_client_next_chunk(client: nr_client, buffer: object, capacity: int, length: object) -> int:
    return checked(library.nr_client_next_chunk(client, buffer, integer("capacity", capacity, ctypes.c_size_t), length))


def nr_client_add_marker(client: nr_client, code: int, text: object) -> int:
    return checked(library.nr_client_add_marker(client, integer("code", code, ctypes.c_uint32), text))


def nr_client_get_recorder_stats(client: nr_client, stats: object, stats_size: int) -> int:
    return checked(library.nr_client_get_recorder_stats(client, stats, integer("stats_size", stats_size, ctypes.c_size_t)))


def nr_client_play(manifest: nr_manifest, recording: nr_recording, config: object, client: object) -> int:
    return checked(library.nr_client_play(manifest, recording, config, client))


def nr_client_set_speed(client: nr_client, speed: float) -> int:
    return checked(library.nr_client_set_speed(client, real("speed", speed)))


def nr_client_seek(client: nr_client, moment: float) -> int:
    return checked(library.nr_client_seek(client, real("moment", moment)))


def nr_client_step_recording(client: nr_client, ticks: float) -> int:
    return checked(library.nr_client_step_recording(client, real("ticks", ticks)))


def nr_client_follow(client: nr_client, player: int) -> int:
    return checked(library.nr_client_follow(client, integer("player", player, ctypes.c_uint32)))


def nr_client_set_default_state(client: nr_client, entity_type: int, state: object, state_size: int) -> int:
    return checked(library.nr_client_set_default_state(client, integer("entity_type", entity_type, ctypes.c_uint32), state, integer("state_size", state_size, ctypes.c_size_t)))


def nr_client_get_viewer_stats(client: nr_client, stats: object, stats_size: int) -> int:
    return checked(library.nr_client_get_viewer_stats(client, stats, integer("stats_size", stats_size, ctypes.c_size_t)))

// The C constants by family. These are plain enums, so that they also go into, and compare with, the integer members
// of configs, events and stats: `config.other_mode = Mode::predicted`.
#pragma once

#include "result.hpp"

NETRECKON_BEGIN

inline constexpr uint32_t no_client = NR_NO_CLIENT, all_clients = NR_ALL_CLIENTS, all_fields = NR_ALL_FIELDS;
inline constexpr uint32_t no_team = NR_NO_TEAM;
inline constexpr uint32_t channel_count = NR_CHANNEL_COUNT;
inline constexpr uint32_t first_provisional_id = NR_FIRST_PROVISIONAL_ID;

struct Blend {
    enum Value : uint32_t { by_kind = NR_BLEND_DEFAULT, smooth = NR_BLEND_SMOOTH, step = NR_BLEND_STEP };
};

struct Scope {
    enum Value : uint32_t { everyone = NR_SCOPE_EVERYONE, owner = NR_SCOPE_OWNER, local = NR_SCOPE_LOCAL, team = NR_SCOPE_TEAM };
};

struct InputRole {
    enum Value : uint32_t {
        by_kind = NR_INPUT_DEFAULT,
        value = NR_INPUT_VALUE,
        buttons = NR_INPUT_BUTTONS,
        one_shot = NR_INPUT_ONE_SHOT,
        shot = NR_INPUT_SHOT,
        sum = NR_INPUT_SUM,
    };
};

struct CorrectionSource {
    enum Value : uint32_t { server = NR_CORRECTION_SERVER, self_test = NR_CORRECTION_SELF_TEST };
};

/// Flags, to be or-ed together.
struct Reconcile {
    enum Value : uint32_t { teleport = NR_RECONCILE_TELEPORT, input_missed = NR_RECONCILE_INPUT_MISSED };
};

/// Flags, to be or-ed together.
struct Sample {
    enum Value : uint32_t { resting = NR_SAMPLE_RESTING };
};

struct Missing {
    enum Value : uint32_t { repeat = NR_MISSING_REPEAT, neutral = NR_MISSING_NEUTRAL, wait = NR_MISSING_WAIT };
};

struct Mode {
    enum Value : uint32_t {
        by_type = NR_MODE_DEFAULT,
        interpolated = NR_MODE_INTERPOLATED,
        predicted = NR_MODE_PREDICTED,
        reckoned = NR_MODE_RECKONED,
        authoritative = NR_MODE_AUTHORITATIVE,
    };
};

struct Visibility {
    enum Value : uint32_t {
        by_type = NR_VISIBILITY_DEFAULT,
        by_distance = NR_VISIBILITY_BY_DISTANCE,
        always = NR_VISIBILITY_ALWAYS,
        never = NR_VISIBILITY_NEVER,
    };
};

struct EventKind {
    enum Value : uint32_t {
        message = NR_EVENT_MESSAGE,
        connected = NR_EVENT_CONNECTED,
        disconnected = NR_EVENT_DISCONNECTED,
        spawned = NR_EVENT_SPAWNED,
        despawned = NR_EVENT_DESPAWNED,
        join_request = NR_EVENT_JOIN_REQUEST,
        message_cancelled = NR_EVENT_MESSAGE_CANCELLED,
        level = NR_EVENT_LEVEL,
        ready = NR_EVENT_READY,
        field_changed = NR_EVENT_FIELD_CHANGED,
        owner_changed = NR_EVENT_OWNER_CHANGED,
        mode_changed = NR_EVENT_MODE_CHANGED,
        spawn_confirmed = NR_EVENT_SPAWN_CONFIRMED,
        spawn_refused = NR_EVENT_SPAWN_REFUSED,
    };
};

struct Reason {
    enum Value : uint32_t {
        none = NR_REASON_NONE,
        timed_out = NR_REASON_TIMED_OUT,
        closed = NR_REASON_CLOSED,
        reconnected = NR_REASON_RECONNECTED,
        backlog = NR_REASON_BACKLOG,
        server_full = NR_REASON_SERVER_FULL,
        mismatch = NR_REASON_MISMATCH,
        refused = NR_REASON_REFUSED,
        denied = NR_REASON_DENIED,
    };
};

struct Departure {
    enum Value : uint32_t {
        unknown = NR_DEPARTURE_UNKNOWN,
        despawned = NR_DEPARTURE_DESPAWNED,
        out_of_view = NR_DEPARTURE_OUT_OF_VIEW,
        predicted = NR_DEPARTURE_PREDICTED,
        refused = NR_DEPARTURE_REFUSED,
        cleared = NR_DEPARTURE_CLEARED,
    };
};

struct Delivery {
    enum Value : uint32_t {
        reliable = NR_DELIVERY_RELIABLE,
        unreliable = NR_DELIVERY_UNRELIABLE,
        caught_up = NR_DELIVERY_CAUGHT_UP,
    };
};

struct Reveal {
    enum Value : uint32_t {
        by_team = NR_REVEAL_DEFAULT,
        public_only = NR_REVEAL_PUBLIC,
        team = NR_REVEAL_TEAM,
        owner = NR_REVEAL_OWNER,
    };
};

struct ClientState {
    enum Value : uint32_t {
        connecting = NR_CLIENT_CONNECTING,
        connected = NR_CLIENT_CONNECTED,
        disconnected = NR_CLIENT_DISCONNECTED,
    };
};

NETRECKON_END

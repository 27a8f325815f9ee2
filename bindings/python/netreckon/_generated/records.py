"""What the library reports. Generated from include/netreckon.h by `make generate`."""

# fmt: off
# ruff: noqa

from dataclasses import dataclass
from typing import ClassVar

from . import c, enums

__all__ = [
    "ClientStats",
    "ClientStep",
    "ClockStats",
    "ConnectionStats",
    "EntityStats",
    "HistoryStats",
    "Hit",
    "InputInfo",
    "InputQueueStats",
    "InputReport",
    "InputSenderStats",
    "InputTicks",
    "InterpolatorStats",
    "LinkStats",
    "Marker",
    "OwnerInputInfo",
    "PeerInfo",
    "PredictorStats",
    "RecordedField",
    "RecordedPlayer",
    "RecordedType",
    "RecorderStats",
    "RecordingInfo",
    "RewindInfo",
    "ServerStats",
    "StepInfo",
    "Transfer",
    "TransportStats",
    "ViewerStats",
]


@dataclass(frozen=True, slots=True)
class ClockStats:
    """What a Clock knows, as of the latest `now` that it was given."""

    offset_s: float
    """The peer's time less ours."""
    round_trip_s: float
    """The smoothed round trip."""
    jitter_s: float
    """The mean change in latency from one packet to the next."""
    drift: float
    """The seconds that the peer's clock gains in one of ours. 0 for the first 30 s."""
    packets: int
    """One-way stamps taken."""
    exchanges: int
    """Exchanges taken."""
    outliers: int
    """Stamps that were further than `rebase_s` from anything that the round trip explains."""
    rebases: int
    """Times that the offset jumped."""

    _raw: ClassVar[type[c.nr_clock_stats]] = c.nr_clock_stats

    @classmethod
    def _read(cls, raw: c.nr_clock_stats) -> "ClockStats":
        return cls(
            raw.offset_s,
            raw.round_trip_s,
            raw.jitter_s,
            raw.drift,
            raw.packets,
            raw.exchanges,
            raw.outliers,
            raw.rebases,
        )


@dataclass(frozen=True, slots=True)
class LinkStats:
    """Counts of datagrams since the link was created."""

    in_flight: int
    """Sent and not yet received, right now."""
    sent: int
    delivered: int
    """Repeats included."""
    lost: int
    """Dropped by `loss`, by the trace of delays or by `max_datagram_bytes`."""
    duplicated: int
    reordered: int
    """Held back by `reorder`."""
    overflowed: int
    """Dropped because a queue was full, or because a capacity trace would hold them for over an hour."""
    bytes_sent: int
    bytes_delivered: int

    _raw: ClassVar[type[c.nr_link_stats]] = c.nr_link_stats

    @classmethod
    def _read(cls, raw: c.nr_link_stats) -> "LinkStats":
        return cls(
            raw.in_flight,
            raw.sent,
            raw.delivered,
            raw.lost,
            raw.duplicated,
            raw.reordered,
            raw.overflowed,
            raw.bytes_sent,
            raw.bytes_delivered,
        )


@dataclass(frozen=True, slots=True)
class StepInfo:
    """What one call of a step covers."""

    ticks: int
    """The ticks to advance by. Always 1 for an Entity, and for a Predictor that gets an input every tick."""
    tick: int
    """The tick that the state is at after the step. For a remote Entity it is by the sender's clock."""
    duration_s: float
    """`ticks` in seconds."""
    replay: bool
    """True if this stretch of time has been simulated before. Play sounds and spawn effects only when it is False."""

    _raw: ClassVar[type[c.nr_step_info]] = c.nr_step_info

    @classmethod
    def _read(cls, raw: c.nr_step_info) -> "StepInfo":
        return cls(
            raw.ticks,
            raw.tick,
            raw.duration_s,
            bool(raw.replay),
        )


@dataclass(frozen=True, slots=True)
class EntityStats:
    """An Entity's progress and counters."""

    silent: bool
    """True while the entity stands still because `max_silence_s` has passed."""
    simulation_time_s: float
    """The local time that the simulation state is for: less than a tick after the latest update. It is the exact send
    time for a packet, and is the same for all local entities with one tick rate."""
    smoothing: float
    """The share of the previous state in the display, from 1 down to 0."""
    packets: int
    """Packets taken."""
    late_packets: int
    """Packets dropped because a newer one had been taken."""
    duplicate_packets: int
    """Packets dropped because they had the newest one's send time."""
    sender_restarts: int
    """Times that the sender's clock was found to have been set back."""
    catch_ups_cut: int
    """Packets and local updates that reached `max_catch_up_s`."""
    silences: int
    """Times that `max_silence_s` was reached."""

    _raw: ClassVar[type[c.nr_entity_stats]] = c.nr_entity_stats

    @classmethod
    def _read(cls, raw: c.nr_entity_stats) -> "EntityStats":
        return cls(
            bool(raw.silent),
            raw.simulation_time_s,
            raw.smoothing,
            raw.packets,
            raw.late_packets,
            raw.duplicate_packets,
            raw.sender_restarts,
            raw.catch_ups_cut,
            raw.silences,
        )


@dataclass(frozen=True, slots=True)
class PredictorStats:
    """A Predictor's progress and counters."""

    pending_inputs: int
    """Inputs that the server has not confirmed."""
    tick: int
    """The tick of the predicted state."""
    confirmed_tick: int
    """The tick of the newest server state taken. Before the first, that of the oldest state held."""
    server_states: int
    """Server states taken."""
    corrections: int
    """Those that differed from the prediction."""
    replayed_inputs: int
    """Steps run again for them."""
    snaps: int
    """Teleports, and corrections past a field's snap distance."""
    late_states: int
    """Server states dropped as too old."""
    duplicate_states: int
    """Server states dropped as repeats."""
    dropped_inputs: int
    """Unconfirmed inputs dropped at `max_inputs`."""
    self_test_failures: int
    """Ticks that the self-test found to come out differently."""
    dropped_corrections: int
    """Entries that found the correction log full."""
    easing: bool
    """True while a correction is easing out."""

    _raw: ClassVar[type[c.nr_predictor_stats]] = c.nr_predictor_stats

    @classmethod
    def _read(cls, raw: c.nr_predictor_stats) -> "PredictorStats":
        return cls(
            raw.pending_inputs,
            raw.tick,
            raw.confirmed_tick,
            raw.server_states,
            raw.corrections,
            raw.replayed_inputs,
            raw.snaps,
            raw.late_states,
            raw.duplicate_states,
            raw.dropped_inputs,
            raw.self_test_failures,
            raw.dropped_corrections,
            bool(raw.easing),
        )


@dataclass(frozen=True, slots=True)
class InterpolatorStats:
    """The state of playback at the latest frame, and counts since the interpolator was created."""

    entities: int
    """Entities held, drawn yet or not."""
    delay_s: float
    """How far playback is behind a snapshot that is just arriving. The link's own delay comes on top."""
    target_delay_s: float
    """The delay that playback is steering toward."""
    jitter_s: float
    """The mean distance of recent arrivals from their usual time."""
    send_interval_s: float
    """The usual time between snapshots, as measured."""
    buffered_s: float
    """How far the newest snapshot is ahead of playback. Negative while extrapolating."""
    pace: float
    """The speed of playback; 1 is real time."""
    snapshots: int
    """Snapshots that were newer than all before them."""
    late_samples: int
    """Samples dropped because playback had passed them, or their entity had despawned."""
    duplicate_samples: int
    thinned_samples: int
    """Samples dropped at `max_samples`."""
    corrections: int
    """Times that new data changed what an entity was drawn as."""
    extrapolated_frames: int
    """Frames drawn past the newest snapshot."""
    stalled_frames: int
    """Frames held at `max_extrapolation_s`."""
    rebases: int
    """Times that playback jumped: it was over 1.5 s behind, or the sender's clock jumped."""

    _raw: ClassVar[type[c.nr_interpolator_stats]] = c.nr_interpolator_stats

    @classmethod
    def _read(cls, raw: c.nr_interpolator_stats) -> "InterpolatorStats":
        return cls(
            raw.entities,
            raw.delay_s,
            raw.target_delay_s,
            raw.jitter_s,
            raw.send_interval_s,
            raw.buffered_s,
            raw.pace,
            raw.snapshots,
            raw.late_samples,
            raw.duplicate_samples,
            raw.thinned_samples,
            raw.corrections,
            raw.extrapolated_frames,
            raw.stalled_frames,
            raw.rebases,
        )


@dataclass(frozen=True, slots=True)
class InputTicks:
    """The ticks that one sample made due."""

    count: int
    """How many there are: often 0 or 1, and never more than are kept."""
    first_tick: int
    """The first of them. It follows the last sample's ticks, unless the clock has jumped by more than is kept."""
    moment: float
    """The clock, in ticks. Its whole part is the newest tick made; draw by its fraction. 0 before the start."""

    _raw: ClassVar[type[c.nr_input_ticks]] = c.nr_input_ticks

    @classmethod
    def _read(cls, raw: c.nr_input_ticks) -> "InputTicks":
        return cls(
            raw.count,
            raw.first_tick,
            raw.moment,
        )


@dataclass(frozen=True, slots=True)
class InputReport:
    """What the server said about the inputs."""

    real: bool
    """True if the server used the input of `input_tick` just as it was sent."""
    server_tick: int
    """The last tick that the server had run."""
    input_tick: int
    """The last input tick that the state of `server_tick` includes: reconcile at this tick. The two are equal except
    under `Missing.WAIT`."""
    has_input_tick: bool
    """False while a server that waits has taken no input yet. There is then nothing to reconcile."""

    _raw: ClassVar[type[c.nr_input_report]] = c.nr_input_report

    @classmethod
    def _read(cls, raw: c.nr_input_report) -> "InputReport":
        return cls(
            bool(raw.real),
            raw.server_tick,
            raw.input_tick,
            bool(raw.has_input_tick),
        )


@dataclass(frozen=True, slots=True)
class InputSenderStats:
    """An input sender's state and counters."""

    unacknowledged: int
    """Inputs that are still being sent."""
    input_lead_s: float
    """How long before it was due the last acknowledged input arrived. Negative if it was late."""
    headroom_s: float
    """The lead that is kept for jitter, on top of the link's least delay."""
    ahead_s: float
    """How far the clock was ahead of the last report when that arrived: the span that the game predicts."""
    held_s: float
    """The total time for which the clock has stood still at `max_ahead_s`."""
    clock_jumps: int
    """Times that the clock jumped forward, because it was too far behind to steer."""
    skipped_ticks: int
    """Ticks that the clock jumped over, and that got no input."""
    truncated_writes: int
    """Writes that had room for only some of the unacknowledged inputs."""
    server_restarts: int
    """Times that the server's ticks went back, and the sender started again from them. Reset the prediction then."""
    dropped_shots: int
    """Shots that found no tick, because they came faster than ticks or the clock stood still."""

    _raw: ClassVar[type[c.nr_input_sender_stats]] = c.nr_input_sender_stats

    @classmethod
    def _read(cls, raw: c.nr_input_sender_stats) -> "InputSenderStats":
        return cls(
            raw.unacknowledged,
            raw.input_lead_s,
            raw.headroom_s,
            raw.ahead_s,
            raw.held_s,
            raw.clock_jumps,
            raw.skipped_ticks,
            raw.truncated_writes,
            raw.server_restarts,
            raw.dropped_shots,
        )


@dataclass(frozen=True, slots=True)
class InputInfo:
    """About an input or a shot that was taken."""

    real: bool
    """True if the client sent it, and False if it was filled in."""
    tick: int
    """The client's tick for it. It is the server's tick except under `Missing.WAIT`, and for a late shot."""
    view_moment: float
    """The moment that the player was looking at, in server ticks and within the limits: rewind to this. For a client
    that sends no views, it is the server's tick."""
    view_clamped: bool
    """True if the client claimed a view outside the limits."""
    carried: bool
    """True if it also holds a press or motion from an earlier input that came too late, or if it is a late shot."""

    _raw: ClassVar[type[c.nr_input_info]] = c.nr_input_info

    @classmethod
    def _read(cls, raw: c.nr_input_info) -> "InputInfo":
        return cls(
            bool(raw.real),
            raw.tick,
            raw.view_moment,
            bool(raw.view_clamped),
            bool(raw.carried),
        )


@dataclass(frozen=True, slots=True)
class InputQueueStats:
    """An input queue's state, and its counters since the start."""

    fast_clock: bool
    """True while the client's clock is judged to run fast. Lag does not set it. The client gains nothing either way."""
    clock_gain_s: float
    """What the client's clock has gained beyond the tolerance, up to 3 s. Above 1.5 s it is judged fast."""
    input_lead_s: float
    """How long before it was due the newest input arrived. Negative if it was late."""
    buffered: int
    """Inputs that wait to be taken."""
    taken: int
    """The client's own inputs that were taken."""
    missing: int
    """Ticks whose input was not there when it was due, from the client's first input on."""
    late: int
    """Inputs that arrived after their tick had been filled in."""
    carried: int
    """Ticks that were given a press or motion from a late input."""
    too_early: int
    """Packets with inputs beyond `max_ahead_s`. Those inputs were dropped, and not acknowledged."""
    refused: int
    """Packets that did not decode, or held a NaN or a value out of range."""
    clamped_views: int
    """Inputs and shots whose view was outside the limits."""
    forfeited_ticks: int
    """Ticks that a waited-for client did not get to make up."""
    dropped_shots: int
    """Shots that came over `max_carry_s` late, or that the game did not take in their tick."""

    _raw: ClassVar[type[c.nr_input_queue_stats]] = c.nr_input_queue_stats

    @classmethod
    def _read(cls, raw: c.nr_input_queue_stats) -> "InputQueueStats":
        return cls(
            bool(raw.fast_clock),
            raw.clock_gain_s,
            raw.input_lead_s,
            raw.buffered,
            raw.taken,
            raw.missing,
            raw.late,
            raw.carried,
            raw.too_early,
            raw.refused,
            raw.clamped_views,
            raw.forfeited_ticks,
            raw.dropped_shots,
        )


@dataclass(frozen=True, slots=True)
class Hit:
    """One shape that a ray or an overlap met."""

    entity: int
    """The entity's id."""
    shape: int
    """The index of the shape among the entity's."""
    layers: int
    """That shape's layers."""
    distance: float
    """From the ray's origin, or the overlap's center, to `point`. It is 0 if that lies inside the shape."""
    point: tuple[float, float, float]
    """Where the ray enters the shape, or the point of the shape nearest to the overlap's center."""
    normal: tuple[float, float, float]
    """Of length one, out of the shape. From inside, it faces the ray, or leads away from the shape's center."""
    has_teleported: bool
    """True if a server has teleported the entity since the client saw it there, as at a respawn. A History gives
    False."""

    _raw: ClassVar[type[c.nr_hit]] = c.nr_hit

    @classmethod
    def _read(cls, raw: c.nr_hit) -> "Hit":
        return cls(
            raw.entity,
            raw.shape,
            raw.layers,
            raw.distance,
            tuple(raw.point),
            tuple(raw.normal),
            bool(raw.has_teleported),
        )


@dataclass(frozen=True, slots=True)
class HistoryStats:
    """What a history holds."""

    entities: int
    """Entities that are alive, or were within the duration. At most 4,194,304."""
    records: int
    """States held. An entity at rest has one."""
    oldest_tick: int
    """The oldest tick that can be asked for, and the last that was recorded. Both are 0 before the first record."""
    newest_tick: int

    _raw: ClassVar[type[c.nr_history_stats]] = c.nr_history_stats

    @classmethod
    def _read(cls, raw: c.nr_history_stats) -> "HistoryStats":
        return cls(
            raw.entities,
            raw.records,
            raw.oldest_tick,
            raw.newest_tick,
        )


@dataclass(frozen=True, slots=True)
class Transfer:
    """How far a large message has got."""

    message_type: int
    length: int
    """Its whole length."""
    delivered_bytes: int
    """How many of its bytes the receiver has, with none missing before them."""

    _raw: ClassVar[type[c.nr_transfer]] = c.nr_transfer

    @classmethod
    def _read(cls, raw: c.nr_transfer) -> "Transfer":
        return cls(
            raw.message_type,
            raw.length,
            raw.delivered_bytes,
        )


@dataclass(frozen=True, slots=True)
class RewindInfo:
    """When a client saw an entity, and what has become of the entity since."""

    has_teleported: bool
    """True if it has been teleported since, as at a respawn."""
    has_despawned: bool
    """True if it has despawned since."""
    entity_type: int
    """Its type, which says what struct its rewound state is."""
    moment: float
    """The moment that it was drawn at, in server ticks."""

    _raw: ClassVar[type[c.nr_rewind_info]] = c.nr_rewind_info

    @classmethod
    def _read(cls, raw: c.nr_rewind_info) -> "RewindInfo":
        return cls(
            bool(raw.has_teleported),
            bool(raw.has_despawned),
            raw.entity_type,
            raw.moment,
        )


@dataclass(frozen=True, slots=True)
class ServerStats:
    """The whole server's state, and its counters since the start."""

    clients: int
    tick: int
    """The tick that is running, or that ran last."""
    entities: int
    dropped_ticks: int
    """Ticks' worth of time that was dropped at `max_catch_up_s`."""
    dropped_events: int
    """Connects and disconnects that were dropped because the game did not ask for events."""
    refused_packets: int
    """Datagrams that gave an error."""
    time_scale: float
    """As it was last set, and rounded. It is 0 in a pause."""
    positionless_types: int
    """Types that are sent at any distance because no position field was found. It is 0 until a view has been set.
    `nr_server_get_positionless_types` says which they are."""

    _raw: ClassVar[type[c.nr_server_stats]] = c.nr_server_stats

    @classmethod
    def _read(cls, raw: c.nr_server_stats) -> "ServerStats":
        return cls(
            raw.clients,
            raw.tick,
            raw.entities,
            raw.dropped_ticks,
            raw.dropped_events,
            raw.refused_packets,
            raw.time_scale,
            raw.positionless_types,
        )


@dataclass(frozen=True, slots=True)
class ConnectionStats:
    """One client as the server sees it, with counters since it connected."""

    fast_clock: bool
    """True while its clock is judged to run fast. Lag does not set it, and the client gains nothing either way."""
    round_trip_s: float
    loss_out: float
    """The recent share of packets that were lost or came too late, from 0 to 1: to the client, and from it."""
    loss_in: float
    input_lead_s: float
    """How long before it was due the newest input arrived. Negative if it was late."""
    delay_s: float
    """Its playback delay, and the times its prediction was corrected, both by its own account."""
    corrections: int
    visible_entities: int
    """Entities in its view, and those that wait for a place at `max_visible_entities`."""
    shut_out_entities: int
    packets_sent: int
    bytes_sent: int
    packets_received: int
    bytes_received: int
    late_packets: int
    """Its packets that were repeats, or came after a newer one."""
    deferred_updates: int
    """Changes that had to wait for a later snapshot, for want of bytes."""
    missing_inputs: int
    """Ticks whose input was not there when it was due."""
    refused_inputs: int
    """Input packets from too far ahead, or with a NaN or a value out of range."""
    clamped_views: int
    """Inputs that claimed a view outside the limits of lag compensation."""
    refused_states: int
    """States for entities that it has no authority over. A few are normal just after a handover or a teleport."""
    waiting_messages: int
    """Reliable messages that it has yet to acknowledge."""
    dropped_messages: int
    """Unreliable messages, either way, that found no room."""
    budget_bytes_per_second: float
    """What may be sent a second just now: the ceiling, or less while the link is congested."""
    queue_delay_s: float
    """How long packets to the client are waiting in a queue on their way."""
    peer_max_message_bytes: int
    """The longest reliable message that the client takes."""
    path_mtu: int
    """The largest datagram that gets through to the client: the `mtu`, unless the path has been dropping those."""
    revision: int
    """The revision of the protocol: 2, or 1 with a client of release 1.0.0."""
    send_rate: float
    """The snapshots a second that it is being sent."""
    dropped_shots: int
    """Shots that came over 0.5 s late, or that the game did not take in their tick."""
    loading: bool
    """True while the server waits for it to be ready for a level."""
    local_players: int
    """The players at the client."""
    withheld_inputs: int
    """The times that a snapshot had no room for another player's forwarded inputs."""
    input_bytes_sent: int
    """The four parts of `bytes_sent`: other players' forwarded inputs, entities, messages, and headers with their
    acknowledgements."""
    state_bytes_sent: int
    message_bytes_sent: int
    header_bytes_sent: int
    input_bytes_received: int
    """The four parts of `bytes_received`: inputs and shots, states that the client has authority over, messages, and
    headers with their acknowledgements."""
    state_bytes_received: int
    message_bytes_received: int
    header_bytes_received: int

    _raw: ClassVar[type[c.nr_connection_stats]] = c.nr_connection_stats

    @classmethod
    def _read(cls, raw: c.nr_connection_stats) -> "ConnectionStats":
        return cls(
            bool(raw.fast_clock),
            raw.round_trip_s,
            raw.loss_out,
            raw.loss_in,
            raw.input_lead_s,
            raw.delay_s,
            raw.corrections,
            raw.visible_entities,
            raw.shut_out_entities,
            raw.packets_sent,
            raw.bytes_sent,
            raw.packets_received,
            raw.bytes_received,
            raw.late_packets,
            raw.deferred_updates,
            raw.missing_inputs,
            raw.refused_inputs,
            raw.clamped_views,
            raw.refused_states,
            raw.waiting_messages,
            raw.dropped_messages,
            raw.budget_bytes_per_second,
            raw.queue_delay_s,
            raw.peer_max_message_bytes,
            raw.path_mtu,
            raw.revision,
            raw.send_rate,
            raw.dropped_shots,
            bool(raw.loading),
            raw.local_players,
            raw.withheld_inputs,
            raw.input_bytes_sent,
            raw.state_bytes_sent,
            raw.message_bytes_sent,
            raw.header_bytes_sent,
            raw.input_bytes_received,
            raw.state_bytes_received,
            raw.message_bytes_received,
            raw.header_bytes_received,
        )


@dataclass(frozen=True, slots=True)
class ClientStep:
    """One tick for the client's game to simulate."""

    replay: bool
    """True if this tick has been simulated before. Play sounds and spawn effects only when it is False."""
    tick: int
    """The tick that the states are at after the step."""
    duration_s: float
    """One tick, in seconds."""
    restored: bool
    """True if the states are not those that the game last set. A physics engine needs to load them only then."""
    oldest_tick: int
    """The oldest tick that a rollback can still reach: neither this step nor a later one begins from an earlier tick's
    states. It never goes back. A game that keeps snapshots of its physics engine can drop those before it."""

    _raw: ClassVar[type[c.nr_client_step]] = c.nr_client_step

    @classmethod
    def _read(cls, raw: c.nr_client_step) -> "ClientStep":
        return cls(
            bool(raw.replay),
            raw.tick,
            raw.duration_s,
            bool(raw.restored),
            raw.oldest_tick,
        )


@dataclass(frozen=True, slots=True)
class OwnerInputInfo:
    """Whose input an entity has for a step, and how sure that is."""

    owner: int
    """The client that owns the entity."""
    guessed_ticks: int
    """How many ticks the step is past the owner's newest known input, or 0 if this is the input itself. A guess keeps
    that input's values and buttons, and has no one-shots, shots or sums. After a second it is neutral."""

    _raw: ClassVar[type[c.nr_owner_input_info]] = c.nr_owner_input_info

    @classmethod
    def _read(cls, raw: c.nr_owner_input_info) -> "OwnerInputInfo":
        return cls(
            raw.owner,
            raw.guessed_ticks,
        )


@dataclass(frozen=True, slots=True)
class ClientStats:
    """A client's state, and its counters since the start."""

    state: enums.ClientState
    """A `ClientState`."""
    reason: enums.Reason
    """Why it is disconnected: a `Reason`."""
    client_id: int | None
    """What the server's game calls this client, or None until the server has answered."""
    confirmed_tick: int
    """The tick of the newest snapshot. It never goes back."""
    playback_moment: float
    """Where the interpolated and the predicted entities are drawn, in server ticks. Each is 0 until it is known. Under
    `Missing.WAIT`, the second falls behind by any ticks that a stalled client did not get to make up."""
    predicted_moment: float
    round_trip_s: float
    jitter_s: float
    loss_in: float
    """The recent share of packets that were lost or came too late, from 0 to 1: from the server, and to it."""
    loss_out: float
    delay_s: float
    """How far playback is behind the snapshots that are arriving."""
    input_lead_s: float
    """How long before it was due the last acknowledged input arrived. Negative if it was late."""
    visible_entities: int
    """Entities in the newest view, and those of them that the game steps."""
    predicted_entities: int
    corrections: int
    """Rollbacks because a prediction was wrong, the ticks that all rollbacks replayed, and the corrections that were
    past a snap distance."""
    replayed_ticks: int
    snaps: int
    extrapolated_frames: int
    """Frames drawn past the newest snapshot."""
    packets_sent: int
    bytes_sent: int
    packets_received: int
    bytes_received: int
    late_packets: int
    """Packets that were repeats, or came after a newer one."""
    refused_packets: int
    """Datagrams that gave an error."""
    waiting_messages: int
    """Reliable messages that the server has yet to acknowledge."""
    dropped_events: int
    """Unreliable messages that found no room, and spawns and despawns that the game never asked for."""
    dropped_corrections: int
    """Entries that found the correction log full."""
    dropped_samples: int
    """States that there was no room to draw, because the game has stopped advancing or memory has run out."""
    budget_bytes_per_second: float
    """What may be sent a second just now: the ceiling, or less while the link is congested."""
    queue_delay_s: float
    """How long packets to the server are waiting in a queue on their way."""
    peer_max_message_bytes: int
    """The longest reliable message that the server takes."""
    path_mtu: int
    """The largest datagram that gets through to the server: the `mtu`, unless the path has been dropping those."""
    revision: int
    """The revision of the protocol: 2, or 1 with a server of release 1.0.0. It is 0 until the server has answered."""
    dropped_shots: int
    """Shots that found no tick, because they came faster than ticks or the clock stood still."""
    input_delay_s: float
    """The input delay that is in effect, which may be less than `nr_client_set_input_delay` asked for."""
    time_scale: float
    """The server's time scale, as last heard, for the game's own animations and sounds. It is 0 in a pause."""
    input_bytes_sent: int
    """The four parts of `bytes_sent`: inputs and shots, states that the client has authority over, messages, and
    headers with their acknowledgements."""
    state_bytes_sent: int
    message_bytes_sent: int
    header_bytes_sent: int
    input_bytes_received: int
    """The four parts of `bytes_received`: other players' forwarded inputs, entities, messages, and headers with their
    acknowledgements."""
    state_bytes_received: int
    message_bytes_received: int
    header_bytes_received: int

    _raw: ClassVar[type[c.nr_client_stats]] = c.nr_client_stats

    @classmethod
    def _read(cls, raw: c.nr_client_stats) -> "ClientStats":
        return cls(
            enums.ClientState(raw.state),
            enums.Reason(raw.reason),
            None if raw.client_id == c.NR_NO_CLIENT else raw.client_id,
            raw.confirmed_tick,
            raw.playback_moment,
            raw.predicted_moment,
            raw.round_trip_s,
            raw.jitter_s,
            raw.loss_in,
            raw.loss_out,
            raw.delay_s,
            raw.input_lead_s,
            raw.visible_entities,
            raw.predicted_entities,
            raw.corrections,
            raw.replayed_ticks,
            raw.snaps,
            raw.extrapolated_frames,
            raw.packets_sent,
            raw.bytes_sent,
            raw.packets_received,
            raw.bytes_received,
            raw.late_packets,
            raw.refused_packets,
            raw.waiting_messages,
            raw.dropped_events,
            raw.dropped_corrections,
            raw.dropped_samples,
            raw.budget_bytes_per_second,
            raw.queue_delay_s,
            raw.peer_max_message_bytes,
            raw.path_mtu,
            raw.revision,
            raw.dropped_shots,
            raw.input_delay_s,
            raw.time_scale,
            raw.input_bytes_sent,
            raw.state_bytes_sent,
            raw.message_bytes_sent,
            raw.header_bytes_sent,
            raw.input_bytes_received,
            raw.state_bytes_received,
            raw.message_bytes_received,
            raw.header_bytes_received,
        )


@dataclass(frozen=True, slots=True)
class TransportStats:
    """A transport's counts since it was made. Bytes leave out the headers of UDP and IP."""

    port: int
    """Its own port."""
    peers: int
    """The peers that have finished the transport's handshake and are still there. A client has at most one."""
    datagrams_sent: int
    bytes_sent: int
    datagrams_received: int
    bytes_received: int
    ignored_datagrams: int
    """Noise, forgeries and repeats."""
    denied_requests: int
    """On a server: requests to connect with a wrong passphrase, or with a token that is no good."""
    socket_errors: int
    """The times that the system would not send or receive a datagram, which is then lost."""

    _raw: ClassVar[type[c.nr_transport_stats]] = c.nr_transport_stats

    @classmethod
    def _read(cls, raw: c.nr_transport_stats) -> "TransportStats":
        return cls(
            raw.port,
            raw.peers,
            raw.datagrams_sent,
            raw.bytes_sent,
            raw.datagrams_received,
            raw.bytes_received,
            raw.ignored_datagrams,
            raw.denied_requests,
            raw.socket_errors,
        )


@dataclass(frozen=True, slots=True)
class PeerInfo:
    """Who a client is."""

    port: int
    user_id: int
    """The user that its token was made for. It is 0 on a server that takes no tokens."""
    address: str
    """Its IP address, as text."""

    _raw: ClassVar[type[c.nr_peer_info]] = c.nr_peer_info

    @classmethod
    def _read(cls, raw: c.nr_peer_info) -> "PeerInfo":
        return cls(
            raw.port,
            raw.user_id,
            raw.address.decode(),
        )


@dataclass(frozen=True, slots=True)
class RecordingInfo:
    """A recording as a whole."""

    version: int
    """The version of the format."""
    recorded_by: enums.RecordedBy
    """What made it: a `RecordedBy`."""
    game_version: int
    """That of the manifest that it was made with, as are the two rates."""
    tick_rate: float
    send_rate: float
    first_tick: int
    """The ticks that can be sought."""
    last_tick: int
    bytes: int
    """The bytes of its whole chunks."""
    unread_bytes: int
    """The other bytes: a chunk that was cut short, and those that salvaging passed over."""
    chunks: int
    damaged_chunks: int
    """The chunks that have been found damaged so far."""
    markers: int
    players: int
    types: int
    mtu: int
    """The least room for events that a client needs, if it plays with no manifest."""
    gaps: int
    """The places where chunks are missing, or where recording stopped and began again."""

    _raw: ClassVar[type[c.nr_recording_info]] = c.nr_recording_info

    @classmethod
    def _read(cls, raw: c.nr_recording_info) -> "RecordingInfo":
        return cls(
            raw.version,
            enums.RecordedBy(raw.recorded_by),
            raw.game_version,
            raw.tick_rate,
            raw.send_rate,
            raw.first_tick,
            raw.last_tick,
            raw.bytes,
            raw.unread_bytes,
            raw.chunks,
            raw.damaged_chunks,
            raw.markers,
            raw.players,
            raw.types,
            raw.mtu,
            raw.gaps,
        )


@dataclass(frozen=True, slots=True)
class Marker:
    """A moment that the game marked while it recorded."""

    code: int
    """The game's own."""
    tick: int
    text: str
    """As terminated UTF-8."""

    _raw: ClassVar[type[c.nr_marker]] = c.nr_marker

    @classmethod
    def _read(cls, raw: c.nr_marker) -> "Marker":
        return cls(
            raw.code,
            raw.tick,
            raw.text.decode(),
        )


@dataclass(frozen=True, slots=True)
class RecordedPlayer:
    """A player that can be followed."""

    client: int
    """Its client's id."""
    first_tick: int
    """The first and the last tick that it was there for."""
    last_tick: int

    _raw: ClassVar[type[c.nr_recorded_player]] = c.nr_recorded_player

    @classmethod
    def _read(cls, raw: c.nr_recorded_player) -> "RecordedPlayer":
        return cls(
            raw.client,
            raw.first_tick,
            raw.last_tick,
        )


@dataclass(frozen=True, slots=True)
class RecordedType:
    """An entity type, as a client that plays with no manifest gives it."""

    state_size: int
    """The bytes of a state. Its fields are packed, with no padding."""
    fields: int
    """How many `nr_recording_get_field` gives, with the members of lists' items."""
    position_field: int
    """The index among those of its position, or -1 if it has none."""
    rotation_field: int
    """The same for its rotation."""
    name: str
    """As terminated UTF-8."""

    _raw: ClassVar[type[c.nr_recorded_type]] = c.nr_recorded_type

    @classmethod
    def _read(cls, raw: c.nr_recorded_type) -> "RecordedType":
        return cls(
            raw.state_size,
            raw.fields,
            raw.position_field,
            raw.rotation_field,
            raw.name.decode(),
        )


@dataclass(frozen=True, slots=True)
class RecordedField:
    """A field of such a type. A list is of `Kind.STRUCT`, and the members of its items follow it. A list of plain
    values has one, with its own name."""

    kind: enums.Kind
    """A `Kind`."""
    scope: enums.Scope
    """A `Scope`."""
    in_list: bool
    """True for a member of a list's items."""
    offset: int
    """Bytes from the start of the state, or of the item."""
    count: int
    """The length of an array, the size of bytes or a string, or the capacity of a list. It is 1 for one value."""
    length_offset: int
    """For a list: where the state has its length, as a `uint32_t`, and the bytes of one item."""
    item_size: int
    precision: float
    """The step between its values, or 0 if they are exact."""
    name: str
    """As terminated UTF-8."""

    _raw: ClassVar[type[c.nr_recorded_field]] = c.nr_recorded_field

    @classmethod
    def _read(cls, raw: c.nr_recorded_field) -> "RecordedField":
        return cls(
            enums.Kind(raw.kind),
            enums.Scope(raw.scope),
            bool(raw.in_list),
            raw.offset,
            raw.count,
            raw.length_offset,
            raw.item_size,
            raw.precision,
            raw.name.decode(),
        )


@dataclass(frozen=True, slots=True)
class RecorderStats:
    """What a server or a client has recorded since it was created."""

    recording: bool
    """True between the start and the stop, unless memory has run out."""
    waiting_chunks: int
    """The chunks that the game has yet to take."""
    bytes: int
    """The bytes of all the chunks that have been finished."""
    dropped_chunks: int
    """The chunks that made way for later ones, by `max_waiting_bytes`, or that there was no memory for."""
    dropped_messages: int
    """The messages that were too long to record."""

    _raw: ClassVar[type[c.nr_recorder_stats]] = c.nr_recorder_stats

    @classmethod
    def _read(cls, raw: c.nr_recorder_stats) -> "RecorderStats":
        return cls(
            bool(raw.recording),
            raw.waiting_chunks,
            raw.bytes,
            raw.dropped_chunks,
            raw.dropped_messages,
        )


@dataclass(frozen=True, slots=True)
class ViewerStats:
    """Where a client is in the recording that it plays."""

    followed: int | None
    """The player that it follows, or None."""
    position: float
    """In the recording's ticks."""
    speed: float
    waiting: bool
    """True while the drawing has yet to get there, since it needs bytes that `nr_recording_next_read` asks for."""
    ended: bool
    """True at the last tick, where it stays until it seeks."""
    snapshot_tick: int
    """With no player followed, the first snapshot at or after the position. If none comes before a gap or the end, it
    is the last one."""

    _raw: ClassVar[type[c.nr_viewer_stats]] = c.nr_viewer_stats

    @classmethod
    def _read(cls, raw: c.nr_viewer_stats) -> "ViewerStats":
        return cls(
            None if raw.followed == c.NR_NO_CLIENT else raw.followed,
            raw.position,
            raw.speed,
            bool(raw.waiting),
            bool(raw.ended),
            raw.snapshot_tick,
        )

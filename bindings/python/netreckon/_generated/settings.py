"""Each object's keyword arguments. Generated from include/netreckon.h by `make generate`."""

# fmt: off
# ruff: noqa

from collections.abc import Sequence
from typing import TypedDict

from . import enums

__all__ = [
    "ClientConfig",
    "ClipConfig",
    "ClockConfig",
    "EntityConfig",
    "HistoryConfig",
    "InputQueueConfig",
    "InputSenderConfig",
    "InterpolatorConfig",
    "LinkConfig",
    "ManifestConfig",
    "PredictorConfig",
    "RecorderConfig",
    "RecordingConfig",
    "ServerConfig",
    "TokenConfig",
    "TransportConfig",
    "TypeConfig",
]


class ClockConfig(TypedDict, total=False):
    """A Clock's settings."""

    max_slew: float
    """The most seconds that the offset is corrected by in a second, from 0.001 to 0.5. The default is 0.05."""
    rebase_s: float
    """An error larger than this is not slewed: once it has held for a second, the peer's timeline is re-based in one
    jump. From 0.01 to 3600; the default is 0.25."""


class LinkConfig(TypedDict, total=False):
    """The defaults are a perfect link. Chances are from 0 to 1, and delays are at most an hour."""

    queue_bytes: int
    """The most bytes in flight, with each datagram rounded up to a multiple of 128. Default 1 MiB, at most 1 GiB."""
    seed: int
    """Decides every random choice. Give each direction its own."""
    delay_s: float
    """The least one-way delay."""
    jitter_s: float
    """Each datagram takes up to this much longer, evenly spread. It waits for those sent before it."""
    loss: float
    """The share of datagrams that are lost."""
    loss_burst: float
    """The mean number lost in a row. At 1 (the default) or less, each is lost independently."""
    duplicate: float
    """The chance that a datagram arrives a second time, up to `jitter_s` later."""
    reorder: float
    """The chance that a datagram is held back while later ones pass it."""
    reorder_delay_s: float
    """How long it is held back. Default 0.1."""
    bytes_per_second: float
    """Datagrams queue to leave at this rate. 0, the default, is no limit."""
    max_datagram_bytes: int
    """A longer datagram vanishes, as on a path with a small MTU. 0, the default, is no limit."""
    overhead_bytes: int
    """Added to each datagram's length at the bottleneck, up to 65,535. UDP over IPv4 has 28. Default 0."""
    bottleneck_queue_bytes: int
    """The most bytes that wait at the bottleneck, which is `bytes_per_second` or a capacity trace. A datagram that does
    not fit is dropped, unless it is alone. At most 1 GiB. The default is 0, which leaves only `queue_bytes`."""


class EntityConfig(TypedDict, total=False):
    """An Entity's settings. Each time is from 0 to 60 s."""

    prediction: bool
    """True (the default) steps a remote entity on from each packet, and False leaves it where the packet says."""
    tick_rate: float
    """Steps a second, from 1 to 1000. The default is 60."""
    smoothing_s: float
    """How long the display takes to fade to a new packet's path. 0 turns smoothing off. The default is 0.1."""
    max_catch_up_s: float
    """The most of a packet's latency that is made up, and the most that one local update runs. The default is 0.5."""
    max_silence_s: float
    """A remote entity stops this long after its newest packet arrived. The default is 1."""


class PredictorConfig(TypedDict, total=False):
    """A Predictor's settings."""

    max_inputs: int
    """The most unconfirmed inputs that are kept, and so the longest replay: from 1 to 65,536; the default is 512. Past
    it the oldest is dropped, and a server state from before that one is late."""
    tick_rate: float
    """Ticks a second, from 1 to 1000. The default is 60. A game with a variable step uses 1000."""
    ease_s: float
    """How long a correction takes to leave the drawing, from 0 (at once) to 60. The default is 0.3, which removes over
    90% of it in 0.25 s, however many more follow."""
    max_corrections: int
    """The room in the correction log, up to 65,536. The default is 0, which turns it off."""
    self_test_inputs: int
    """If not 0, every input is followed by a trial rollback and replay of this many, and the first field that comes out
    differently is logged. The prediction itself is not affected. It needs `max_corrections`."""


class InterpolatorConfig(TypedDict, total=False):
    """Most games set only `tick_rate` and `send_rate`. Times are at most 60 s."""

    max_entities: int
    """Default 65,536, at most 4,194,304. Memory grows with the number in use. A despawned entity counts until it has
    been drawn to its end."""
    tick_rate: float
    """The sender's ticks a second, from 1 to 1,000. Default 60. With 1,000, a tick is a time in milliseconds."""
    send_rate: float
    """Snapshots a second. Default 20. It sets the delay at the start; after that the rate is measured."""
    min_delay_s: float
    """The least delay to aim at, behind a snapshot that is just arriving. Default 0."""
    max_delay_s: float
    """The most delay to aim at. Default 2. Set both bounds to one value for a fixed delay."""
    max_extrapolation_s: float
    """How far past its newest sample an entity is guessed. It then stands still. Default 0.25."""
    ease_s: float
    """How long it takes to ease out a wrong guess. Default 0.3. With 0, it jumps."""
    max_entity_delay_s: float
    """An entity that is left out of snapshots waits at its newest sample, and is then drawn further behind than the
    rest, by up to this much. Left out for longer, it counts as resting. Default 1.5."""
    max_samples: int
    """Samples kept for each entity, from 8 to 250. When more are waiting, those closest together are thinned out. 0,
    the default, keeps 16 and enough more for `min_delay_s`."""


class InputSenderConfig(TypedDict, total=False):
    """The settings of an input sender."""

    send_views: bool
    """True (the default) sends each input's view moment. A game without lag compensation saves those bits with
    False."""
    tick_rate: float
    """The server's ticks a second, 1 to 1,000. Default 60."""
    max_ahead_s: float
    """The clock stops this far past the last input that the server is known to have used, 0.1 to 10. Inputs are kept
    for half as long again. Default 2."""
    margin_s: float
    """The least lead that is kept for jitter, on top of the link's least delay, 0 to 1. Default 0.005."""
    lead_per_percent_s: float
    """The lead that is worth adding to make 1% fewer inputs late, 0 to 1. Default 0.017."""


class InputQueueConfig(TypedDict, total=False):
    """The settings of an input queue."""

    missing_input: enums.Missing
    """A `Missing`. Default `Missing.REPEAT`."""
    tick_rate: float
    """Ticks a second, 1 to 1,000. Default 60."""
    max_ahead_s: float
    """Inputs further than this past the next one to be taken are refused, 0.1 to 10. Default 2."""
    max_catch_up_s: float
    """The tick budget under `Missing.WAIT`: how much missed time a client may make up, 0 to 10. Default 1."""
    max_repeat_s: float
    """An input is repeated for at most this long, and then the neutral one is used. Default 1."""
    max_carry_s: float
    """A shot, a one-shot or a press in an input that is at most this late moves to the next tick, 0 to 10. Default
    0.5."""
    max_rewind_s: float
    """A view is never further than this behind the server's tick, 0 to 60. Default 1."""
    max_playback_delay_s: float
    """Nor was it, on arrival, further behind than the round trip plus this, 0 to 60. Default 0.5."""
    clock_tolerance: float
    """The share by which a client's clock may run fast and never be flagged, 0 to 1. Default 0.01."""


class HistoryConfig(TypedDict, total=False):
    """The settings of a history."""

    position_field: str | None
    """The field that shapes are fixed to: a scalar, or a vector of 2 or 3. None, the default, means the one named
    "position" in any letter case, if it is of such a kind. With none, or with "", the history holds only states."""
    rotation_field: str | None
    """The field that shapes turn with: a quaternion or an angle. None, the default, means the one named "rotation" in
    any letter case. With no such field, or with "", shapes do not turn. If a field of that name cannot serve, shapes
    that would have to turn are refused until this is set."""
    rotation_axis: Sequence[float]
    """The axis that an angle turns about, by the right-hand rule. In 3D it must be set. In 2D, zero means z."""
    tick_rate: float
    """Ticks a second, 1 to 1,000. Default 60."""
    duration_s: float
    """How far back from the last recorded tick the past is kept, 0.001 to 60. Default 1."""


class ManifestConfig(TypedDict, total=False):
    """The settings of a manifest."""

    game_version: int
    """The game's own. Raise it when the simulation or the messages change, to keep older builds out. Default 0."""
    tick_rate: float
    """Ticks a second, 1 to 1,000. Default 60."""
    send_rate: float
    """Snapshots a second, 0.5 to 240, rounded to a whole number of ticks apart. Default 20."""
    mtu: int
    """The largest datagram in either direction, 256 to 65,000 bytes. Default 1,200."""
    max_visible_entities: int
    """The most entities in one client's view, up to 1,048,576. Others wait for a place. Default 65,536."""


class TypeConfig(TypedDict, total=False):
    """The settings of an entity type. Both ends must agree on `predict_spawns`, and on the position and the rotation in
    a game that has parents. The rest matters only on the server."""

    owner_mode: enums.Mode
    """How an entity's owner shows it: a `Mode`."""
    other_mode: enums.Mode
    """How the other clients do. It cannot be `Mode.AUTHORITATIVE`."""
    visibility: enums.Visibility
    """Whether clients other than the owner see it: a `Visibility`."""
    position_field: str | None
    """The field that views and shapes go by: a scalar, or a vector of 2 or 3. None, the default, means the one named
    "position" in any letter case, if there is one that is sent and is of such a kind; "" means none."""
    rotation_field: str | None
    """The field that shapes turn with: a quaternion or an angle. None, the default, means the one named "rotation"; ""
    means none. If a field of that name cannot serve, parents and shapes that turn are refused until this is set."""
    rotation_axis: Sequence[float]
    """The axis that an angle turns about, by the right-hand rule. In 3D it must be set. In 2D, zero means z."""
    priority: float
    """Its share of the bytes when they are short, 0.001 to 1,000. Default 1."""
    keep_history: bool
    """True keeps its past for `nr_server_get_rewound_state` even if it has no shapes. Default False."""
    forward_inputs: bool
    """True sends the inputs of an entity's owner to the other clients that predict it, for `nr_client_get_owner_input`.
    They get only the input's fields of `Scope.EVERYONE`. Default False."""
    team_visibility: enums.Visibility
    """Whether the clients of its team see it: a `Visibility`. The default is as `visibility` says."""
    predict_spawns: bool
    """True lets a client's steps call `nr_client_spawn` and `nr_client_despawn` for it. What the server spawns for an
    owner is then matched with what that owner predicted. Default False. See docs/predicted-spawns.md."""


class ServerConfig(TypedDict, total=False):
    """The settings of a server."""

    max_clients: int
    """From 1 to 4,096. Default 256."""
    max_entities: int
    """From 1 to 1,048,576, the default. Memory is taken only as entities spawn."""
    max_messages: int
    """The backlog of messages, for each client, direction, channel and kind of delivery: 1 to 16,384. Default 1,024."""
    missing_input: enums.Missing
    """What a tick gets when its input has not arrived: a `Missing`. Default `Missing.REPEAT`."""
    first_tick: int
    """The number of the first tick. Default 0."""
    bytes_per_second: float
    """The ceiling of each client's budget, counting our datagrams and not the transport's headers: at least 500.
    Default 64,000."""
    timeout_s: float
    """A client that is silent for this long is disconnected, 0.1 to 300. Default 15."""
    max_catch_up_s: float
    """After a stall, at most this much time is made up in ticks, and the rest is dropped: 0 to 10. Default 0.25."""
    view_hysteresis: float
    """An entity leaves a view at this share beyond the radius that it enters at, 0 to 10. Default 0.1."""
    max_rewind_s: float
    """Lag compensation never goes further back than this, 0 to 60. Default 1."""
    max_playback_delay_s: float
    """Nor further than a client's round trip plus this, 0 to 60. Default 0.5."""
    max_message_bytes: int
    """The longest message that a client may send, up to 64 MiB. The default is 0, for no more than fits a datagram."""
    fixed_budget: bool
    """True turns congestion control off, so that each budget stays at its ceiling. Default False."""
    approve_clients: bool
    """True has each client wait for the game's answer to an `NR_EVENT_JOIN_REQUEST`. Default False."""
    max_loading_s: float
    """A client that is not ready this long after a level began, or after it joined, is disconnected: 1 to 300. Until
    then `timeout_s` does not apply to it. Default 120."""
    max_message_rate: float
    """The most messages a second that the game is given from one client, after a burst of one second's. The rest wait.
    Set it if the game passes messages on, so that one client cannot fill the others' backlogs. The default is 0, for no
    limit."""
    stagger_snapshots: bool
    """True spreads the clients' snapshots over the ticks of a send interval, so that no one tick writes them all. A
    recording that follows a player then shows that player's view less exactly. Default False."""
    compact_snapshots: bool
    """True codes snapshots in fewer bytes, and takes more time at both ends to do it. Clients need no setting. Default
    False."""


class ClientConfig(TypedDict, total=False):
    """The settings of a client."""

    max_messages: int
    """The backlog of messages, for each direction, channel and kind of delivery: 1 to 16,384. Default 1,024."""
    max_corrections: int
    """The room in the correction log, up to 65,536. The default is 0, which turns it off."""
    self_test_ticks: int
    """If not 0, every new tick is followed by a trial replay of this many, and the first field that comes out
    differently is logged. It needs `max_corrections`. Default 0."""
    timeout_s: float
    """The connection ends when the server has been silent for this long, 0.1 to 300. Default 15."""
    send_rate: float
    """Packets a second to the server, 1 to 240, rounded to a whole number of ticks apart. Default 60."""
    ease_s: float
    """How long a correction takes to leave the drawing, and the least that a change of mode does, 0 (at once) to 60.
    Default 0.3."""
    min_delay_s: float
    """Bounds on the playback delay that is picked from the link. Equal bounds fix it. Defaults 0 and 2."""
    max_delay_s: float
    max_extrapolation_s: float
    """How far interpolated entities are carried past the newest snapshot, 0 to 60. Default 0.25. One that the server
    leaves out of its snapshots may be carried 1.5 s further. With 0, it is drawn later than the rest instead."""
    max_reckoning_s: float
    """How far a dead-reckoned entity is carried past its newest state, 0 to 60. Default 1."""
    max_prediction_s: float
    """Prediction stops this far ahead of the server's last word, which bounds a replay: 0.1 to 10. Default 2."""
    input_margin_s: float
    """The least lead that inputs keep for jitter, on top of the link's least delay, 0 to 1. Default 0.005."""
    bytes_per_second: float
    """The ceiling of the budget for what it sends: at least 500. Default 360,000."""
    snapshot_rate: float
    """Asks for fewer snapshots a second than the manifest's, 0.5 to 240. The default is 0, for all of them."""
    max_message_bytes: int
    """The longest message that the server may send, up to 64 MiB. The default is 0, for no more than fits a
    datagram."""
    fixed_budget: bool
    """True turns congestion control off, so that the budget stays at its ceiling. Default False."""
    loads_levels: bool
    """True has the client get `NR_EVENT_LEVEL`, and has the server wait until it is ready for that level. Default
    False."""
    local_players: int
    """The players at this client, 1 to 8, each with its own inputs and shots. Default 1. See docs/split-screen.md."""


class TransportConfig(TypedDict, total=False):
    """The settings of a transport."""

    first_client: int
    """A server's clients are numbered from this up, and no number is used again. The default is 1, which leaves 0 for a
    host's own player."""
    game_id: int
    """Any number that tells this game from others, the same at both ends and in a token. Default 0."""


class TokenConfig(TypedDict, total=False):
    """What a token says."""

    game_id: int
    """As in the server's transport. Default 0."""
    lifetime_s: float
    """How long the client has to use it, 1 to 86,400. The connection lasts beyond that. Default 30."""


class ClipConfig(TypedDict, total=False):
    """Which seconds a clip has, and what it reveals. See docs/kill-cam.md."""

    reveal: enums.Reveal
    """Which fields it has: a `Reveal`."""
    length_s: float
    """Its length in game time, from 0.1. It is shorter if less has been kept. Default 4."""
    ago_s: float
    """How long ago it ends. The default is 0, for the player's last snapshot."""
    all_entities: bool
    """True adds the entities that the player could not see, with the fields that everyone receives. Default False."""
    messages: bool
    """True has the messages to everyone and to the clip's entities, for their sounds and effects. Default True."""


class RecordingConfig(TypedDict, total=False):
    """How a recording is opened for reading. `nr_recorder_config` is for making one."""

    salvage: bool
    """True opens a damaged recording with the chunks that can be found, where it would be refused. One that has only
    been cut short needs no such setting. Default False."""
    max_memory_bytes: int
    """About the most memory that its index, its types, or the entities of a client that plays it may take, from 1 MiB.
    One that asks for more gives `NR_ERROR_LIMIT`. Default 1 GiB."""


class RecorderConfig(TypedDict, total=False):
    """How a server or a client records. See docs/recordings.md."""

    chunk_s: float
    """The game time in a chunk, 0.1 to 600. It is the most that a crash loses, and what a seek has to decode. Each
    chunk repeats the manifest and every entity, so shorter ones make a larger file. Default 5."""
    max_message_bytes: int
    """The longest message that is recorded, up to 64 MiB. The default is 0, for no more than fits a datagram."""
    max_waiting_bytes: int
    """If the chunks that wait for the game come to more than this, the oldest are dropped. Default 64 MiB."""

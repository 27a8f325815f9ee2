"""The library's choices. Generated from include/netreckon.h by `make generate`."""

# fmt: off
# ruff: noqa

from enum import IntEnum

__all__ = [
    "Blend",
    "ClientState",
    "CorrectionSource",
    "Delivery",
    "Departure",
    "InputRole",
    "Kind",
    "Missing",
    "Mode",
    "Reason",
    "RecordedBy",
    "Reveal",
    "Scope",
    "Visibility",
]


class Blend(IntEnum):
    DEFAULT = 0
    """Smooth for the floating-point kinds, and step for the others."""
    SMOOTH = 1
    """Passes through the values in between."""
    STEP = 2
    """Keeps the earlier value until the later one is due."""


class ClientState(IntEnum):
    CONNECTING = 0
    """No snapshot has come yet."""
    CONNECTED = 1
    """Snapshots have come, and the connection has not ended."""
    DISCONNECTED = 2
    """The connection has ended, or never began."""


class CorrectionSource(IntEnum):
    SERVER = 0
    """The server's state differed from the prediction by more than the field's tolerance."""
    SELF_TEST = 1
    """The self-test replayed a tick and got another result: the step depends on something outside the schema."""


class Delivery(IntEnum):
    RELIABLE = 0
    """A message arrives exactly once, and after every reliable one that was sent before it on its channel."""
    UNRELIABLE = 1
    """A message is sent once, and arrives at most once. It is dropped if a later one on its channel has overtaken it,
    unless both were in one snapshot."""
    CAUGHT_UP = 2
    """From a server: as reliable, and held back until the client has everything in its view as of this tick. Later
    messages on its channel wait for it."""


class Departure(IntEnum):
    UNKNOWN = 0
    """It is not known why an entity went, or its type is not watched."""
    DESPAWNED = 1
    """The server despawned the entity while the client could see it."""
    OUT_OF_VIEW = 2
    """The entity has left the client's view, or has been hidden from it."""
    PREDICTED = 3
    """The client's own step has despawned it. The server's despawn then gives no event."""
    REFUSED = 4
    """The client's step spawned it, and the server or a replay did not."""
    CLEARED = 5
    """The level has changed, or the connection ended while a predicted spawn waited for the server."""


class Reveal(IntEnum):
    DEFAULT = 0
    """As `Reveal.TEAM` for the entities that were on the team of the client that the clip is sent to, and otherwise as
    `Reveal.PUBLIC`."""
    PUBLIC = 1
    """The fields that everyone receives."""
    TEAM = 2
    """Those, and the fields and entities that the player received for being on a team."""
    OWNER = 3
    """All that the player received: its owner-only fields too, and the messages that were sent to it alone."""


class RecordedBy(IntEnum):
    SERVER = 0
    """A server's recording of the whole match."""
    CLIENT = 1
    """A client's, of what it was sent."""
    CLIP = 2
    """A clip of one player's view."""


class InputRole(IntEnum):
    DEFAULT = 0
    """`InputRole.BUTTONS` for a bool, and `InputRole.VALUE` for the other kinds."""
    VALUE = 1
    """A tick gets the latest sample, or the first that had a one-shot set."""
    BUTTONS = 2
    """A bool, or an integer of flags. A tick gets every bit that any of its samples had, so no tap is lost."""
    ONE_SHOT = 3
    """As `InputRole.BUTTONS`, and never repeated: not over several ticks of a frame, nor for a missing input."""
    SHOT = 4
    """As `InputRole.ONE_SHOT`, but the sample that has it set also travels whole, with its own view, and does not fix
    the tick's values. The server takes it with `nr_server_take_shot`, even if it comes late. A tick has at most one."""
    SUM = 5
    """A change since the last frame, such as mouse motion. The samples add up, and what rounding, the range or a late
    packet keeps out of one tick goes into the next. For scalars, vectors, angles, and integers of up to 32 bits."""


class Kind(IntEnum):
    F32 = 1
    """A `float`."""
    VEC2 = 2
    """Two floats."""
    VEC3 = 3
    """Three floats."""
    VEC4 = 4
    """Four floats."""
    QUAT = 5
    """A unit quaternion of four floats: x, y, z, w. With a precision it may come back negated: the same rotation."""
    DIRECTION = 6
    """Three floats of length one, or all zero for no direction."""
    ANGLE = 7
    """A float that wraps at `period`, and blends the short way. With a precision and no range, it comes back within
    half a turn of zero."""
    F64 = 8
    """A `double`."""
    DVEC2 = 9
    """Two doubles."""
    DVEC3 = 10
    """Three doubles."""
    DVEC4 = 11
    """Four doubles."""
    DQUAT = 12
    """`Kind.QUAT` in doubles."""
    DDIRECTION = 13
    """`Kind.DIRECTION` in doubles."""
    DANGLE = 14
    """`Kind.ANGLE` as a double."""
    I8 = 15
    """An `int8_t`."""
    U8 = 16
    """A `uint8_t`."""
    I16 = 17
    """An `int16_t`."""
    U16 = 18
    """A `uint16_t`."""
    I32 = 19
    """An `int32_t`."""
    U32 = 20
    """A `uint32_t`."""
    I64 = 21
    """An `int64_t`."""
    U64 = 22
    """A `uint64_t`."""
    BOOL = 23
    """One byte that is zero or not. One bit on the wire."""
    BYTES = 24
    """`count` bytes, sent and compared as they are."""
    STRING = 25
    """An array of `count` chars that holds UTF-8 and then a zero. Only the text is sent and compared."""
    STRUCT = 26
    """The items of a list of structs, which `item` describes."""
    REFERENCE = 27
    """A `uint64_t` that names one life of an entity, or is 0 for none. `nr_server_get_reference` and
    `nr_client_get_reference` make one. Each end has its own numbers, and the library translates. See
    docs/references.md."""
    PARENT = 28
    """A reference to the entity that this one's position and rotation are relative to. A state has at most one, which
    everyone receives. See docs/parents.md."""


class Missing(IntEnum):
    REPEAT = 0
    """A tick whose input has not arrived gets the newest one before it, without its one-shots, shots and sums."""
    NEUTRAL = 1
    """It gets the neutral input: zeros, as far as each field's range allows, and no rotation."""
    WAIT = 2
    """It gets none. Every input is taken when it comes, and the client catches up within the tick budget."""


class Mode(IntEnum):
    DEFAULT = 0
    """As the type declares it. In a type's own config: predicted for the owner, and interpolated for the others."""
    INTERPOLATED = 1
    """Drawn a little in the past, between snapshots."""
    PREDICTED = 2
    """Stepped by the client's game, ahead of the server, and corrected by it."""
    RECKONED = 3
    """Drawn at the server's present, by extrapolating its rates."""
    AUTHORITATIVE = 4
    """Stepped by its owner's game. The server takes the owner's word for its state, and passes that on."""


class Reason(IntEnum):
    NONE = 0
    """The connection has not ended."""
    TIMED_OUT = 1
    """Nothing was heard for the time-out, or a level took longer to load than `max_loading_s`."""
    CLOSED = 2
    """One end chose to disconnect."""
    RECONNECTED = 3
    """The same client id began a new connection, which the next event announces."""
    BACKLOG = 4
    """The client's backlog had no room for a reliable message to everyone, or the server had no memory for its view."""
    SERVER_FULL = 5
    """The server has `max_clients`."""
    MISMATCH = 6
    """The protocol version or the manifest differs. The receive call that found it gave the details. Over a transport,
    the event's text has them."""
    REFUSED = 7
    """The server's game refused the hello. A client that never called `nr_client_set_hello` gets `Reason.CLOSED`."""
    DENIED = 8
    """The server's transport did not accept the passphrase or the token. The event's text says why."""


class Scope(IntEnum):
    EVERYONE = 0
    """Sent to everyone."""
    OWNER = 1
    """Sent only to the entity's owner."""
    LOCAL = 2
    """Rolled back with the rest, but never sent or compared."""
    TEAM = 3
    """Sent only to the entity's team and its owner."""


class Visibility(IntEnum):
    DEFAULT = 0
    """As the type declares it, and always for the owner. In a type's own config: by distance."""
    BY_DISTANCE = 1
    """While it is within the client's view. With no view, or no position field, that is always."""
    ALWAYS = 2
    """At any distance."""
    NEVER = 3
    """Nothing of it reaches the client."""

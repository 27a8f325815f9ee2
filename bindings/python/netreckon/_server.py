from __future__ import annotations

import ctypes
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Generic

from ._arguments import point
from ._arguments import text as encoded
from ._buffers import as_bytes, batch, batch_in_place
from ._events import Event, events
from ._generated import c
from ._generated.enums import Delivery, Mode, Visibility
from ._generated.errors import InvalidStateError, NotFoundError
from ._generated.records import ConnectionStats, Hit, InputInfo, RewindInfo, ServerStats, Transfer
from ._generated.settings import ClipConfig, ServerConfig
from ._inputs import taken
from ._layout import Input, Layout, State
from ._manifest import Manifest, ReplicaInfo, Types, client_number
from ._object import Outcome, configured, created, datagrams, fetch, number, poll, with_room
from ._recorder import Recordable, RecorderCalls
from ._reference import Reference, made_reference, reference_value, resolved
from ._shapes import Ray, Shape, hits, raw_filter, raw_ray, raw_shape, raw_shapes

if TYPE_CHECKING:
    from typing_extensions import Unpack

    from ._buffers import Buffer
    from ._manifest import Payload

__all__ = ["Server"]


class Server(Recordable[c.nr_server], Generic[Input]):
    """The authority over a replicated world. It owns no socket.

    The game numbers its clients and entities as it likes; a call about one that does not exist raises
    `NotFoundError`. A query sees the world as `client` saw it, or that of the last snapshot for None. It tests the
    shapes that are in any of `layers`, or all for 0, and leaves out the entity `ignored_entity`.
    """

    _recorder_calls = RecorderCalls(
        c.nr_server_start_recording,
        c.nr_server_stop_recording,
        c.nr_server_abandon_recording,
        c.nr_server_next_chunk,
        c.nr_server_add_marker,
        c.nr_server_get_recorder_stats,
    )

    def __init__(self, manifest: Manifest[Input], **settings: Unpack[ServerConfig]) -> None:
        self._inputs, self._types, self._mtu = manifest._inputs, Types.of(manifest), manifest._mtu
        config = configured(c.nr_server_config, c.nr_server_config_init, settings)
        super().__init__(created(c.nr_server, c.nr_server_create, manifest._handle, config), c.nr_server_destroy)

    def receive(self, now: float, client: int, datagram: Buffer) -> Outcome:
        """Takes a datagram; a new number joins by itself. A peer can make this raise `Error`: log it and go on."""
        data = as_bytes(datagram)
        return Outcome(c.nr_server_receive(self._handle, now, client, data, len(data)))

    def ticks(self, now: float) -> Iterator[int]:
        """Starts each tick that is due, for the body of the loop to simulate."""
        tick = ctypes.c_int64()
        while c.nr_server_next_tick(self._handle, now, tick) == c.NR_OK:
            if self._writer:
                self._writer._write_chunks()
            yield tick.value

    def next_tick_time(self, now: float) -> float | None:
        """For a server that sleeps: when the next tick is due, or None in a pause and before the first."""
        return number(c.nr_server_next_tick_time, self._handle, now)

    def set_time_scale(self, time_scale: float) -> None:
        """Has ticks come this many times as often, from 0.05 to 4. 0 pauses. Clients follow by themselves."""
        c.nr_server_set_time_scale(self._handle, time_scale)

    def inputs(self, client: int) -> Iterator[tuple[Input, InputInfo]]:
        """Takes a client's inputs for the running tick: one, or under `Missing.WAIT` any number."""
        return taken(self._inputs, InputInfo, lambda *room: c.nr_server_take_input(self._handle, client, *room))

    def shots(self, client: int) -> Iterator[tuple[Input, InputInfo]]:
        """Takes a client's shots, after its inputs. Queries in the loop's body see the world as that shot did."""
        return taken(self._inputs, InputInfo, lambda *room: c.nr_server_take_shot(self._handle, client, *room))

    def player_input(self, client: int, local_player: int) -> tuple[Input, InputInfo]:
        """In the loop over `inputs`: the input of one of the client's `local_players`. The loop's own is player 0's."""
        get = c.nr_server_get_player_input
        for found in taken(self._inputs, InputInfo, lambda *room: get(self._handle, client, local_player, *room)):
            return found
        raise InvalidStateError(f"client {client} has no input in hand: call player_input in the loop over inputs")

    def player_shots(self, client: int, local_player: int) -> Iterator[tuple[Input, InputInfo]]:
        """As `shots`, for any one of a client's `local_players`."""
        take = c.nr_server_take_player_shot
        return taken(self._inputs, InputInfo, lambda *room: take(self._handle, client, local_player, *room))

    def events(self) -> Iterator[Event]:
        return events(self._types, self._mtu, lambda *room: c.nr_server_next_event(self._handle, *room))

    def packets(self, now: float, client: int) -> Iterator[bytes]:
        """The datagrams for a peer, connected or not. Threads may write for different clients at once."""
        return datagrams(self._mtu, lambda *room: c.nr_server_write_packet(self._handle, now, client, *room))

    def next_packet_time(self, now: float, client: int) -> float | None:
        """When a datagram that waits for a peer is due, or None if none will be before the next tick."""
        return number(c.nr_server_next_packet_time, self._handle, now, client)

    def clients(self) -> list[int]:
        """The clients that are connected, in rising order."""
        found, count = with_room(
            lambda capacity: (ctypes.c_uint32 * capacity)(), lambda *room: c.nr_server_get_clients(self._handle, *room)
        )
        return found[:count]

    def accept(self, client: int, request: int) -> Outcome:
        """Lets in the client of a `JoinRequest`, now or later. `LATE` means that the request no longer waits."""
        return Outcome(c.nr_server_accept(self._handle, client, request))

    def refuse(self, client: int, request: int, *, code: int = 0, text: str = "") -> Outcome:
        """As `accept`, but turns the client away, with a `code` and `text` as for `disconnect`."""
        return Outcome(c.nr_server_refuse(self._handle, client, request, code, encoded("text", text)))

    def disconnect(self, client: int, *, code: int = 0, text: str = "") -> None:
        """Ends a connection, and has a goodbye written. The client's entities stay.

        The client is told the game's own `code`, and `text`, which may have 200 bytes as UTF-8.
        """
        c.nr_server_disconnect_with(self._handle, client, code, encoded("text", text))

    def despawn_all(self) -> None:
        c.nr_server_despawn_all(self._handle)

    def begin_level(self, level: int) -> None:
        """Despawns every entity, and sends a client with `loads_levels` no others until it is `Ready`."""
        c.nr_server_begin_level(self._handle, level)

    def set_bytes_per_second(self, client: int, bytes_per_second: float) -> None:
        c.nr_server_set_bytes_per_second(self._handle, client, bytes_per_second)

    def set_send_rate(self, client: int, send_rate: float) -> None:
        """Sets one client's snapshots a second. It gets every so many of the manifest's, as near as can be."""
        c.nr_server_set_send_rate(self._handle, client, send_rate)

    def send_message(
        self,
        client: int,
        message_type: int,
        data: Payload = b"",
        delivery: Delivery = Delivery.RELIABLE,
        *,
        channel: int = 0,
    ) -> None:
        """Sends a message, which the client's game gets when its drawing reaches this tick.

        A reliable message waits only for those before it on its own channel. One that fits no datagram must be
        reliable, and within the client's `max_message_bytes`. `data` is bytes, or an instance of the declared class.
        """
        if client is None:
            raise TypeError("client must be an integer; broadcast sends to everyone")
        self._send(client_number("client", client), channel, message_type, data, delivery)

    def broadcast(
        self, message_type: int, data: Payload = b"", delivery: Delivery = Delivery.RELIABLE, *, channel: int = 0
    ) -> None:
        """As `send_message`, to everyone, for a message that fits a datagram.

        A client whose reliable backlog is full is disconnected at the next tick.
        """
        self._send(c.NR_ALL_CLIENTS, channel, message_type, data, delivery)

    def send_to_entity(
        self,
        id: int,
        message_type: int,
        data: Payload = b"",
        delivery: Delivery = Delivery.RELIABLE,
        *,
        channel: int = 0,
    ) -> None:
        """Sends a message to every client that sees an entity. Each gets it between that entity's spawn and despawn.

        It must fit a datagram, and may not be `Delivery.CAUGHT_UP`.
        """
        payload = self._types.pack_message(message_type, data)
        c.nr_server_send_to_entity(self._handle, id, channel, message_type, delivery, payload, len(payload))

    def send_to_replica(
        self,
        client: int,
        id: int,
        message_type: int,
        data: Payload = b"",
        delivery: Delivery = Delivery.RELIABLE,
        *,
        channel: int = 0,
    ) -> None:
        """As `send_to_entity`, to one client alone."""
        payload = self._types.pack_message(message_type, data)
        c.nr_server_send_to_replica(self._handle, client, id, channel, message_type, delivery, payload, len(payload))

    def _send(self, client: int, channel: int, message_type: int, data: Payload, delivery: Delivery) -> None:
        payload = self._types.pack_message(message_type, data)
        c.nr_server_send_on_channel(self._handle, client, channel, message_type, delivery, payload, len(payload))

    def outgoing_transfer(self, client: int, *, channel: int = 0) -> Transfer | None:
        """The progress of the large message that is going to a client, if there is one."""
        return poll(Transfer, c.nr_server_get_transfer, self._handle, client, channel, c.NR_DIRECTION_OUTGOING)

    def incoming_transfer(self, client: int, *, channel: int = 0) -> Transfer | None:
        """The progress of the large message that is coming from a client, if there is one."""
        return poll(Transfer, c.nr_server_get_transfer, self._handle, client, channel, c.NR_DIRECTION_INCOMING)

    def cancel_transfer(self, client: int, message_type: int, *, channel: int = 0) -> Outcome:
        """Gives up a channel's large messages of one type. `LATE` means that none was left to stop."""
        return Outcome(c.nr_server_cancel_transfer(self._handle, client, channel, message_type))

    def spawn(self, id: int, state: object, owner: int | None = None) -> None:
        """Adds an entity, whose type is the class of `state`."""
        entity_type, layout = self._types.find(type(state))
        c.nr_server_spawn(self._handle, entity_type, id, client_number("owner", owner), layout.pack(state), layout.size)

    def despawn(self, id: int) -> None:
        c.nr_server_despawn(self._handle, id)

    def set_state(self, id: int, state: object) -> None:
        """Sets an entity's state for this tick. One that is not set keeps its state."""
        layout = self._layout(type(state), id)
        c.nr_server_set_state(self._handle, id, layout.pack(state), layout.size)

    def set_state_batch(self, entity_type: type[State], ids: Iterable[int], states: Iterable[State] | Buffer) -> None:
        """As `set_state`, for many entities of one type."""
        number, layout = self._types.find(entity_type)
        c.nr_server_set_state_batch(self._handle, number, *batch(layout, ids, states))

    def commit_state(self, id: int, state: State) -> State:
        """As `set_state`, for an entity that clients predict. Gives the state rounded, to simulate on from."""
        return self._layout(type(state), id).changed(state, c.nr_server_commit_state, self._handle, id)

    def commit_state_batch(self, entity_type: type[State], ids: Iterable[int], states: Buffer) -> None:
        """As `commit_state`, for a buffer of many entities of one type, which is rounded in place."""
        number, layout = self._types.find(entity_type)
        c.nr_server_commit_state_batch(self._handle, number, *batch_in_place(layout, ids, states))

    def teleport(self, id: int, state: object) -> None:
        """Sets a state that the entity jumps to. It overrules a client that has authority."""
        layout = self._layout(type(state), id)
        c.nr_server_teleport(self._handle, id, layout.pack(state), layout.size)

    def state(self, entity_type: type[State], id: int) -> State:
        """An entity as it is sent. This is how the game reads one that a client has authority over."""
        return self._layout(entity_type, id).fetch(c.nr_server_get_state, self._handle, id)

    def _layout(self, entity_type: type[State], id: int) -> Layout[State]:
        """The library sees only bytes, so it cannot tell two types of one size apart."""
        actual = self.replica_info(id).entity_type
        if actual is not entity_type:
            raise TypeError(f"entity {id} is a {actual.__name__}, not a {entity_type.__name__}")
        return self._types.find(entity_type)[1]

    def replica_info(self, id: int, *, client: int | None = None) -> ReplicaInfo:
        """An entity's type and owner, and how `client` sees it."""
        info = self._types.replica_info(c.nr_server_get_replica_info, self._handle, client_number("client", client), id)
        assert info is not None
        return info

    def reference(self, id: int) -> Reference:
        """A reference to this life of an entity. It never comes to mean another that takes the id."""
        return made_reference(c.nr_server_get_reference, self._handle, id)

    def resolve(self, reference: Reference) -> int | None:
        """The id of the entity that a reference names, or None if it names none or that entity has despawned."""
        return resolved(c.nr_server_resolve, self._handle, reference)

    def reparent(self, id: int, parent: Reference, state: State) -> State:
        """Gives an entity's state with this parent, or `NO_REFERENCE`, at the same place in the world. Set it next."""
        value = reference_value("parent", parent)
        return self._layout(type(state), id).changed(state, c.nr_server_reparent, self._handle, id, value)

    def set_owner(self, id: int, owner: int | None) -> None:
        """Hands an entity to a client, or with None back to the server."""
        c.nr_server_set_owner(self._handle, id, client_number("owner", owner))

    def set_view(self, client: int, center: Iterable[float], radius: float, *, view: int = 0) -> None:
        """Limits what a client sees to its views, 0 to 7. Call it again as the player moves."""
        at = (ctypes.c_double * 3)(*point("center", center))
        c.nr_server_set_numbered_view(self._handle, client, view, at, radius)

    def clear_view(self, client: int, *, view: int = 0) -> None:
        """Takes a view away. A client with none sees everything, which is how it starts."""
        c.nr_server_set_numbered_view(self._handle, client, view, None, 0.0)

    def set_client_team(self, client: int, team: int | None) -> None:
        """Puts a client on a team, with all that it owns or is later given."""
        c.nr_server_set_client_team(self._handle, client, c.NR_NO_TEAM if team is None else team)

    def set_entity_team(self, id: int, team: int | None) -> None:
        """Puts an entity on a team, until it is given to a client or its owner changes team."""
        c.nr_server_set_entity_team(self._handle, id, c.NR_NO_TEAM if team is None else team)

    def spectate(self, client: int, player: int | None) -> None:
        """Has a client see just what `player` sees, or with None by its own settings again."""
        c.nr_server_spectate(self._handle, client, client_number("player", player))

    def set_visibility(self, client: int, id: int, visibility: Visibility) -> None:
        c.nr_server_set_visibility(self._handle, client, id, visibility)

    def set_mode(self, client: int, id: int, mode: Mode) -> None:
        """Says how one client shows one entity. The drawing eases from one mode to the next."""
        c.nr_server_set_mode(self._handle, client, id, mode)

    def set_priority(self, client: int, id: int, priority: float) -> None:
        """Sets one entity's share of one client's bytes. 0 goes back to the type's."""
        c.nr_server_set_priority(self._handle, client, id, priority)

    def set_shapes(self, id: int, shapes: Iterable[Shape]) -> None:
        """Gives one entity its own shapes from this tick on, as when it crouches."""
        c.nr_server_set_shapes(self._handle, id, *raw_shapes(shapes))

    def raycast(
        self, client: int | None, ray: Ray, *, layers: int = 0, ignored_entity: int | None = None
    ) -> Hit | None:
        """The first shape that a ray meets."""
        viewer = client_number("client", client)
        return poll(Hit, c.nr_server_raycast, self._handle, viewer, raw_ray(ray), raw_filter(layers, ignored_entity))

    def raycast_all(
        self, client: int | None, ray: Ray, *, layers: int = 0, ignored_entity: int | None = None
    ) -> list[Hit]:
        """Every shape that a ray meets, nearest first."""
        viewer = client_number("client", client)
        return hits(c.nr_server_raycast_all, self._handle, viewer, raw_ray(ray), raw_filter(layers, ignored_entity))

    def overlap(
        self, client: int | None, shape: Shape, *, layers: int = 0, ignored_entity: int | None = None
    ) -> list[Hit]:
        """Every shape that overlaps one in the world, nearest first."""
        viewer = client_number("client", client)
        return hits(c.nr_server_overlap, self._handle, viewer, raw_shape(shape), raw_filter(layers, ignored_entity))

    def rewound_state(self, client: int | None, entity_type: type[State], id: int) -> State | None:
        """An entity as `client` saw it, or None if it was not there then. A shot starts from the shooter's own."""
        viewer = client_number("client", client)
        try:
            layout = self._layout(entity_type, id)
        except NotFoundError:
            # It has despawned, so only its size can be checked against the type.
            _, layout = self._types.find(entity_type)
        return layout.poll(c.nr_server_get_rewound_state, self._handle, viewer, id)

    def rewind_info(self, client: int | None, id: int) -> RewindInfo | None:
        """When `client` saw an entity and what has become of it since, or None if it was not there then."""
        return poll(RewindInfo, c.nr_server_get_rewind_info, self._handle, client_number("client", client), id)

    def keep_clips(self, kept_s: float) -> None:
        """From now on, keeps this much of the match to cut clips from, up to 120 seconds. 0 keeps nothing."""
        c.nr_server_keep_clips(self._handle, kept_s)

    def withhold_from_clips(self, entity_type: type, withheld: bool = True) -> None:
        """Keeps a type's entities out of every clip. It is for what only an owner sees, such as an inventory."""
        c.nr_server_withhold_from_clips(self._handle, self._types.find(entity_type)[0], withheld)

    def send_clip(
        self, client: int, player: int, message_type: int, *, channel: int = 0, **settings: Unpack[ClipConfig]
    ) -> None:
        """Sends `client` the last seconds as `player` drew them, in an undeclared message that a `Viewer` can play.

        It usually needs the client's `max_message_bytes`. Raises `NotFoundError` if none of that view has been kept.
        """
        config = configured(c.nr_clip_config, c.nr_clip_config_init, settings)
        c.nr_server_send_clip(self._handle, client, player, channel, message_type, config)

    def clip(self, player: int, **settings: Unpack[ClipConfig]) -> bytes:
        """As `send_clip`, but gives the bytes, to be stored or sent in another way."""
        config = configured(c.nr_clip_config, c.nr_clip_config_init, settings)
        buffer, length = with_room(
            ctypes.create_string_buffer, lambda *room: c.nr_server_write_clip(self._handle, player, config, *room)
        )
        return ctypes.string_at(buffer, length)

    def stats(self) -> ServerStats:
        return fetch(ServerStats, c.nr_server_get_stats, self._handle)

    def positionless_types(self) -> list[type]:
        """The types that no view can hide, because no position field was found. It is empty until a view is set."""
        found, count = with_room(
            lambda capacity: (ctypes.c_uint32 * capacity)(),
            lambda *room: c.nr_server_get_positionless_types(self._handle, *room),
        )
        return [self._types.classes[index] for index in found[:count]]

    def connection_stats(self, client: int) -> ConnectionStats:
        return fetch(ConnectionStats, c.nr_server_get_connection_stats, self._handle, client)

    def field_bytes(self, client: int, entity_type: type, field: str | None = None) -> float:
        """The bytes sent to a client so far for one field, or for the type's whole records."""
        return self._types.field_bytes(entity_type, field, c.nr_server_get_field_bytes, self._handle, client)

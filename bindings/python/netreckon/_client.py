from __future__ import annotations

import ctypes
from collections.abc import Callable, Iterable, Iterator
from typing import TYPE_CHECKING, Generic

from ._arguments import text as encoded
from ._buffers import as_bytes, batch, batch_in_place, collect, fill
from ._corrections import Correction, corrections
from ._events import Event, events
from ._generated import c
from ._generated.enums import Delivery
from ._generated.records import ClientStats, ClientStep, OwnerInputInfo, Transfer
from ._generated.settings import ClientConfig
from ._inputs import taken
from ._layout import Input, Layout, State
from ._manifest import Manifest, ReplicaInfo, Types
from ._object import Outcome, configured, created, datagrams, fetch, number, poll
from ._recorder import Recordable, RecorderCalls
from ._reference import Reference, made_reference, reference_value, resolved
from ._server import Server

if TYPE_CHECKING:
    from typing_extensions import Unpack

    from ._buffers import Buffer
    from ._manifest import Payload

__all__ = ["Client"]


class Client(Recordable[c.nr_client], Generic[Input]):
    """A player's view of a server's world. It starts to connect at once, and serves one connection.

    A frame is `receive`, `advance`, `steps`, `packets`, `events`, and then sampling what to draw.
    """

    _recorder_calls = RecorderCalls(
        c.nr_client_start_recording,
        c.nr_client_stop_recording,
        c.nr_client_abandon_recording,
        c.nr_client_next_chunk,
        c.nr_client_add_marker,
        c.nr_client_get_recorder_stats,
    )

    def __init__(self, manifest: Manifest[Input], **settings: Unpack[ClientConfig]) -> None:
        self._inputs, self._types, self._mtu = manifest._inputs, Types.of(manifest), manifest._mtu
        config = configured(c.nr_client_config, c.nr_client_config_init, settings)
        self._max_message_bytes: int = config.max_message_bytes
        super().__init__(created(c.nr_client, c.nr_client_create, manifest._handle, config), c.nr_client_destroy)

    def set_hello(self, data: Buffer) -> None:
        """Has the hello carry the game's own bytes, for a server with `approve_clients`. Call it before `packets`."""
        data = as_bytes(data)
        c.nr_client_set_hello(self._handle, data, len(data))

    def receive(self, now: float, datagram: Buffer) -> Outcome:
        """Takes a datagram. Raises `BadPacketError` for noise, and the cause if the server turns the client away."""
        data = as_bytes(datagram)
        return Outcome(c.nr_client_receive(self._handle, now, data, len(data)))

    def advance(self, now: float, input: Input) -> None:
        """Begins a frame with the controls as they are, whether or not the client is connected."""
        c.nr_client_advance(self._handle, now, self._inputs.pack(input), self._inputs.size)
        if self._writer:
            self._writer._write_chunks()

    def set_player_input(self, local_player: int, input: Input) -> None:
        """Sets the input of a local player from 1 up, for the next `advance`, which takes player 0's."""
        c.nr_client_set_player_input(self._handle, local_player, self._inputs.pack(input), self._inputs.size)

    def steps(self) -> Iterator[tuple[Input, ClientStep]]:
        """The ticks to simulate, replays first. For each, get the predicted entities, step them, and set them."""
        return taken(self._inputs, ClientStep, lambda *room: c.nr_client_next_step(self._handle, *room))

    def packets(self, now: float) -> Iterator[bytes]:
        """The datagrams for the server."""
        return datagrams(self._mtu, lambda *room: c.nr_client_write_packet(self._handle, now, *room))

    def next_packet_time(self, now: float) -> float | None:
        """For a game that sleeps: when the next datagram is due if it does nothing more, or None if none will be."""
        return number(c.nr_client_next_packet_time, self._handle, now)

    def exchange(self, now: float, server: Server[Input], client_id: int) -> None:
        """Host mode, in place of `receive` and `packets`. Call it after the steps, and after the server's ticks."""
        c.nr_client_exchange(self._handle, now, server._handle, client_id)

    def mark_ready(self) -> Outcome:
        """Says that the game has loaded the level of the last `Level`. `LATE` means that another is on its way."""
        return Outcome(c.nr_client_mark_ready(self._handle))

    def events(self) -> Iterator[Event]:
        """The events that this frame's drawing has reached."""
        return events(self._types, self._mtu, lambda *room: c.nr_client_next_event(self._handle, *room))

    def watch_field(self, entity_type: type, field: str | None = None) -> None:
        """From now on, `events` has a `FieldChanged` when one field of a type changes, or with None when any does."""
        c.nr_client_watch_field(self._handle, *self._types.find_field(entity_type, field))

    def watch_lifecycle(self, entity_type: type) -> None:
        """From now on, `events` has a type's `OwnerChanged` and `ModeChanged`, and its `Despawned` say why."""
        c.nr_client_watch_lifecycle(self._handle, self._types.find(entity_type)[0])

    def send_message(
        self, message_type: int, data: Payload = b"", delivery: Delivery = Delivery.RELIABLE, *, channel: int = 0
    ) -> None:
        """Sends a message, which the server's game gets at the tick that is being predicted now, or once connected.

        A reliable message waits only for those before it on its own channel. One that fits no datagram must be
        reliable, sent once connected, and within the server's `max_message_bytes`. `data` is bytes, or an instance of
        the declared class.
        """
        payload = self._types.pack_message(message_type, data)
        c.nr_client_send_on_channel(self._handle, channel, message_type, delivery, payload, len(payload))

    def outgoing_transfer(self, *, channel: int = 0) -> Transfer | None:
        """The progress of the large message that is going to the server, if there is one."""
        return poll(Transfer, c.nr_client_get_transfer, self._handle, channel, c.NR_DIRECTION_OUTGOING)

    def incoming_transfer(self, *, channel: int = 0) -> Transfer | None:
        """The progress of the large message that is coming from the server, if there is one."""
        return poll(Transfer, c.nr_client_get_transfer, self._handle, channel, c.NR_DIRECTION_INCOMING)

    def cancel_transfer(self, message_type: int, *, channel: int = 0) -> Outcome:
        """Gives up a channel's large messages of one type. `LATE` means that none was left to stop."""
        return Outcome(c.nr_client_cancel_transfer(self._handle, channel, message_type))

    def disconnect(self, *, code: int = 0, text: str = "") -> None:
        """Ends the connection. Send the goodbye that `packets` then gives. `text` may have 200 bytes as UTF-8."""
        c.nr_client_disconnect_with(self._handle, code, encoded("text", text))

    def predicted(self, entity_type: type[State], id: int) -> State | None:
        """An entity's simulation state, if the client predicts it or has authority over it."""
        return self._state(c.nr_client_get_predicted, entity_type, id)

    def predicted_all(self, entity_type: type[State]) -> dict[int, State]:
        """As `predicted`, for all such entities of one type, in rising order of id."""
        number, layout = self._types.find(entity_type)
        return collect(layout, c.nr_client_get_predicted_all, self._handle, number)

    def predicted_into(self, entity_type: type[State], ids: Buffer | None, states: Buffer) -> int:
        """As `predicted_all`, straight into buffers. Gives the count, or raises `BufferTooSmallError`."""
        number, layout = self._types.find(entity_type)
        return fill(layout, ids, states, c.nr_client_get_predicted_all, self._handle, number)

    def set_predicted(self, id: int, state: object) -> None:
        """Sets an entity's simulation state, as the result of the running step."""
        layout = self._stepped_layout(type(state), id)
        c.nr_client_set_predicted(self._handle, id, layout.pack(state), layout.size)

    def set_predicted_batch(
        self, entity_type: type[State], ids: Iterable[int], states: Iterable[State] | Buffer
    ) -> None:
        """As `set_predicted`, for many entities of one type."""
        number, layout = self._types.find(entity_type)
        c.nr_client_set_predicted_batch(self._handle, number, *batch(layout, ids, states))

    def commit_predicted(self, id: int, state: State) -> State:
        """As `set_predicted`, for a game whose server calls `commit_state`. Gives the state, rounded as that does."""
        return self._stepped_layout(type(state), id).changed(state, c.nr_client_commit_predicted, self._handle, id)

    def commit_predicted_batch(self, entity_type: type[State], ids: Iterable[int], states: Buffer) -> None:
        """As `commit_predicted`, for a buffer of many entities of one type, which is rounded in place."""
        number, layout = self._types.find(entity_type)
        c.nr_client_commit_predicted_batch(self._handle, number, *batch_in_place(layout, ids, states))

    def mark_teleport(self, id: int) -> None:
        """Says that an entity jumps in the running step, so that it is not drawn along the way."""
        c.nr_client_mark_teleport(self._handle, id)

    def owner_input(self, id: int) -> tuple[Input, OwnerInputInfo] | None:
        """The input that a predicted entity's owner has for the running step, or None if there is none.

        Another player's needs a type with `forward_inputs`, and has only the fields that are for everyone.
        """
        found = taken(self._inputs, OwnerInputInfo, lambda *room: c.nr_client_get_owner_input(self._handle, id, *room))
        return next(found, None)

    def player_input(self, id: int, local_player: int) -> tuple[Input, OwnerInputInfo] | None:
        """As `owner_input`, for any one of the owner's local players."""
        get = c.nr_client_get_player_input
        return next(taken(self._inputs, OwnerInputInfo, lambda *room: get(self._handle, id, local_player, *room)), None)

    def set_input_delay(self, ticks: int) -> None:
        """Has each input take effect this many ticks after it is sampled, so that less is predicted and corrected."""
        c.nr_client_set_input_delay(self._handle, ticks)

    def spawn(self, state: object) -> int | None:
        """Spawns an entity of the client's own in the running step. The class of `state` needs `predict_spawns`.

        Gives its provisional id. A replay gets the same id, or None once the server has made or refused the entity.
        """
        entity_type, layout = self._types.find(type(state))
        id = ctypes.c_uint32()
        status = c.nr_client_spawn(self._handle, entity_type, layout.pack(state), layout.size, id)
        return None if status == c.NR_EMPTY else id.value

    def despawn(self, id: int) -> None:
        """Despawns a predicted entity in the running step. It comes back if the server keeps it."""
        c.nr_client_despawn(self._handle, id)

    def reference(self, id: int) -> Reference:
        """A reference to an entity that is drawn, or in a step to one that the step is among, or `NO_REFERENCE`."""
        return made_reference(c.nr_client_get_reference, self._handle, id)

    def resolve(self, reference: Reference) -> int | None:
        """The id of the entity that a reference names, if that is drawn, or in a step if the step is among it."""
        return resolved(c.nr_client_resolve, self._handle, reference)

    def reparent(self, id: int, parent: Reference, state: State) -> State | None:
        """As `Server.reparent`, in a step. Gives None if the old or the new parent is not in view."""
        layout, value = self._stepped_layout(type(state), id), reference_value("parent", parent)
        buffer = layout.buffer.from_buffer_copy(layout.pack(state))
        status = c.nr_client_reparent(self._handle, id, value, buffer, layout.size)
        return layout.unpack(buffer) if status == c.NR_OK else None

    def _stepped_layout(self, entity_type: type[State], id: int) -> Layout[State]:
        layout = self._types.find(entity_type)[1]
        if self._has_other_type(entity_type, id):
            raise TypeError(f"entity {id} is not a {entity_type.__name__}")
        return layout

    def sample(self, entity_type: type[State], id: int) -> State | None:
        """An entity as it is to be drawn in this frame, whatever its mode, or None if it is not drawn."""
        number, layout = self._types.find(entity_type)
        return layout.poll(c.nr_client_sample, self._handle, number, id)

    def sample_local(self, entity_type: type[State], id: int) -> State | None:
        """As `sample`, whose pose is in the world, but with the pose relative to the entity's parent."""
        number, layout = self._types.find(entity_type)
        return layout.poll(c.nr_client_sample_local, self._handle, number, id)

    def sample_all(self, entity_type: type[State]) -> dict[int, State]:
        """Every entity of one type that is drawn in this frame, by id."""
        number, layout = self._types.find(entity_type)
        return collect(layout, c.nr_client_sample_all, self._handle, number)

    def sample_into(self, entity_type: type[State], ids: Buffer | None, states: Buffer) -> int:
        """As `sample_all`, straight into buffers. Gives the count, or raises `BufferTooSmallError`."""
        number, layout = self._types.find(entity_type)
        return fill(layout, ids, states, c.nr_client_sample_all, self._handle, number)

    def confirmed(self, entity_type: type[State], id: int) -> State | None:
        """The newest state that has come from the server, or None if the entity is not in the newest view."""
        return self._state(c.nr_client_get_confirmed, entity_type, id)

    def _state(self, get: Callable[..., int], entity_type: type[State], id: int) -> State | None:
        layout = self._types.find(entity_type)[1]
        return None if self._has_other_type(entity_type, id) else layout.poll(get, self._handle, id)

    def _has_other_type(self, entity_type: type, id: int) -> bool:
        """The server can give an id to an entity of another type at any time."""
        info = self.replica_info(id)
        return info is not None and info.entity_type is not entity_type

    def replica_info(self, id: int) -> ReplicaInfo | None:
        """An entity's type, owner and mode, or None if it is not in the newest view."""
        return self._types.replica_info(c.nr_client_get_replica_info, self._handle, id)

    def corrections(self) -> Iterator[Correction]:
        """Takes the entries of the correction log, which is off unless `max_corrections` is set."""
        return corrections(self._types.classes, lambda *room: c.nr_client_next_correction(self._handle, *room))

    def stats(self) -> ClientStats:
        return fetch(ClientStats, c.nr_client_get_stats, self._handle)

    def field_bytes(self, entity_type: type, field: str | None = None) -> float:
        """The bytes received so far for one field, or for the type's whole records."""
        return self._types.field_bytes(entity_type, field, c.nr_client_get_field_bytes, self._handle)

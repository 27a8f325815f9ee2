from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Generic

from ._buffers import states_out
from ._callbacks import (
    STEP,
    BlendFunction,
    Call,
    ReadFunction,
    StepFunction,
    WriteFunction,
    blend_callback,
    read_callback,
    write_callback,
)
from ._generated import c
from ._generated.errors import BufferTooSmallError
from ._generated.records import EntityStats
from ._generated.settings import EntityConfig
from ._layout import Input, State, layout_of
from ._object import Object, Outcome, configured, created, fetch
from ._packet import Packet
from ._schema import SharedSchema

if TYPE_CHECKING:
    from typing_extensions import Unpack

    from ._buffers import Buffer

__all__ = ["Entity"]


class Entity(Object[c.nr_entity], Generic[State, Input]):
    """Dead reckoning for one object. Its owner updates it locally and writes packets; the other peers read them.

    `step(state, input, info)` and `read(state, packet)` change the state in place, or return a new one. `blend`,
    `write` and `read` default to the schema's. If one of them raises, the entity is as it was.
    """

    def __init__(
        self, state_type: type[State], input_type: type[Input] | None = None, **settings: Unpack[EntityConfig]
    ) -> None:
        self._states, self._inputs = layout_of(state_type), layout_of(input_type)
        config = configured(c.nr_entity_config, c.nr_entity_config_init, settings)
        arguments = (SharedSchema(state_type), self._states.size, self._inputs.size, config)
        super().__init__(created(c.nr_entity, c.nr_entity_create, *arguments), c.nr_entity_destroy)

    @property
    def display(self) -> State:
        """A copy of the state to draw, as of the latest update."""
        return self._states.fetch(c.nr_entity_get_state, self._handle, c.NR_ENTITY_DISPLAY)

    @property
    def simulation(self) -> State:
        """A copy of the best guess at the true state. Smoothing never touches it."""
        return self._states.fetch(c.nr_entity_get_state, self._handle, c.NR_ENTITY_SIMULATION)

    @property
    def previous(self) -> State:
        """A copy of what was drawn when the newest packet came, carried forward while smoothing lasts."""
        return self._states.fetch(c.nr_entity_get_state, self._handle, c.NR_ENTITY_PREVIOUS)

    @property
    def input(self) -> Input:
        """The kept input, which a remote entity is predicted with until its next packet."""
        return self._inputs.fetch(c.nr_entity_get_input, self._handle)

    @input.setter
    def input(self, input: Input) -> None:
        c.nr_entity_set_input(self._handle, self._inputs.pack(input), self._inputs.size)

    def set_state(self, state: State) -> None:
        """Places or teleports the entity, and ends any smoothing."""
        c.nr_entity_set_state(self._handle, self._states.pack(state), self._states.size)

    def set_prediction(self, prediction: bool) -> None:
        """Turns prediction off at once, or on from the next packet."""
        c.nr_entity_set_prediction(self._handle, bool(prediction))

    def set_smoothing(self, smoothing_s: float) -> None:
        """Changes the smoothing time. 0 turns smoothing off."""
        c.nr_entity_set_smoothing(self._handle, smoothing_s)

    def update_local(
        self, now: float, input: Input, step: StepFunction[State, Input], *, blend: BlendFunction[State] | None = None
    ) -> None:
        """The owner's update, once a frame."""
        packed = self._inputs.pack(input)
        with Call(self._states, self._inputs, step, blend) as call:
            c.nr_entity_update_local(self._handle, now, packed, len(packed), STEP, blend_callback(blend), call)

    def update_remote(
        self, now: float, step: StepFunction[State, Input], *, blend: BlendFunction[State] | None = None
    ) -> None:
        """Every other peer's update, once a frame after reading packets."""
        with Call(self._states, self._inputs, step, blend) as call:
            c.nr_entity_update_remote(self._handle, now, STEP, blend_callback(blend), call)

    @staticmethod
    def update_remote_batch(
        entities: Sequence[Entity[State, Input]],
        now: float,
        step: StepFunction[State, Input],
        states: Buffer,
        *,
        blend: BlendFunction[State] | None = None,
    ) -> None:
        """`update_remote` for entities of one kind, which also writes their display states to `states`.

        An entity that fails is unchanged. The others are still updated, unless `step` or `blend` raised.
        """
        # This list keeps every entity alive, even if a step empties the caller's.
        entities = list(entities)
        if not entities:
            return
        layout, inputs = entities[0]._states, entities[0]._inputs
        if any(entity._states.cls is not layout.cls or entity._inputs.cls is not inputs.cls for entity in entities):
            raise TypeError("the entities of a batch must have one class of state, and one of input")
        span, count = states_out(layout, states), len(entities)
        if span.count < count:
            error = BufferTooSmallError(f"states has room for {span.count}, but there are {count} entities")
            error.needed = count
            raise error
        handles = (c.nr_entity * count)(*(entity._handle for entity in entities))
        with Call(layout, inputs, step, blend) as call:
            c.nr_entity_update_remote_batch(
                handles, now, STEP, blend_callback(blend), call, span, layout.size, span.stride, count
            )

    def write_packet(self, packet: Packet, *, write: WriteFunction[State] | None = None) -> None:
        """Appends the simulation state. The game writes the send time and the input itself."""
        with Call(self._states, self._inputs, serialize=write, packet=packet) as call:
            c.nr_entity_write_packet(self._handle, packet._handle, write_callback(write), call)

    def read_packet(
        self,
        now: float,
        packet: Packet,
        sent_s: float,
        latency_s: float,
        input: Input,
        step: StepFunction[State, Input],
        *,
        read: ReadFunction[State] | None = None,
    ) -> Outcome:
        """Reads the state, and steps to make up for `latency_s`. `sent_s` only puts packets in order."""
        packed = self._inputs.pack(input)
        with Call(self._states, self._inputs, step, serialize=read, packet=packet) as call:
            status = c.nr_entity_read_packet(
                self._handle,
                now,
                packet._handle,
                sent_s,
                latency_s,
                packed,
                len(packed),
                STEP,
                read_callback(read),
                call,
            )
        return Outcome(status)

    def stats(self) -> EntityStats:
        return fetch(EntityStats, c.nr_entity_get_stats, self._handle)

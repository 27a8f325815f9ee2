"""The client's side of the game layer."""

from __future__ import annotations

import contextlib
import dataclasses
import time
from collections.abc import Callable, Mapping
from typing import Any, Generic, TypeVar, cast

from .._client import Client
from .._events import (
    Connected,
    Despawned,
    Disconnected,
    Event,
    FieldChanged,
    Message,
    OwnerChanged,
    SpawnConfirmed,
    Spawned,
)
from .._generated.enums import Reason
from .._generated.errors import DisconnectedError, InvalidHandleError, InvalidStateError, NotFoundError
from .._layout import Input
from .._reference import NO_REFERENCE, Reference
from .carriers import ClientOverCarrier
from .declarations import CLIP_MESSAGE_TYPE, UNDECLARED_CLIPS, EntityType, MessageType, declared
from .end import End, Network
from .prediction import Prediction
from .scene import Layer, Replica

_Object = TypeVar("_Object")
_TakesNone = TypeVar("_TakesNone", bound=Callable[[], object])
_TakesOne = TypeVar("_TakesOne", bound=Callable[[Any], object])
_TakesTwo = TypeVar("_TakesTwo", bound=Callable[[Any, Any], object])
_TakesThree = TypeVar("_TakesThree", bound=Callable[[Any, Any, Any], object])

_CAUSES = {
    Reason.TIMED_OUT: "the connection timed out",
    Reason.BACKLOG: "this client fell too far behind the server's messages",
    Reason.SERVER_FULL: "the server is full",
    Reason.REFUSED: "the server refused this client",
}


class GameClient(End, Generic[Input]):
    """Keeps an object for each entity that the player sees, and predicts the player's own. `Game.join` makes one.

    Each `on_` method is a decorator. In an event loop, a handler may be a coroutine function, and then runs as a task.
    """

    def __init__(
        self,
        core: Client[Input],
        network: Network,
        types: Mapping[type, EntityType],
        messages: Mapping[type, MessageType],
    ) -> None:
        """Not public. `Game.join` makes one."""
        super().__init__(network, messages)
        self.core: Client[Input] = core
        """The Client, for stats, levels and the rest."""
        self.is_connected = False
        self._id: int | None = None
        self._layers = {cls: Layer(kind) for cls, kind in types.items()}
        # A dataclass compares by value, and so cannot be a key itself.
        self._by_identity: dict[int, Replica] = {}
        self._prediction, self._is_stepping = Prediction(core), False
        self._unheard_end: Disconnected | None = None
        for cls in types:
            core.watch_lifecycle(cls)

    # ---- Objects.

    def all(self, entity_type: type[_Object]) -> list[_Object]:
        """The objects of one type, as they are to be drawn. Each is the same object from its spawn to its despawn."""
        return [replica.object for replica in self._layer(entity_type).replicas.values()]

    def mine(self, entity_type: type[_Object]) -> list[_Object]:
        """As `all`, for those that this client owns."""
        return [replica.object for replica in self._layer(entity_type).replicas.values() if self._owns(replica)]

    def is_mine(self, entity: object) -> bool:
        return self._owns(self._replica(entity))

    def __contains__(self, entity: object) -> bool:
        return id(entity) in self._by_identity or self._prediction.id_of(entity) is not None

    def set_factory(self, entity_type: type[_Object], make: Callable[[_Object], _Object]) -> None:
        """Has each new entity drawn into the object that `make(first_state)` gives, such as a sprite of the game's."""
        self._layer(entity_type).make = make

    def id_of(self, entity: object) -> int:
        """What `core` calls an object. It changes when a predicted spawn is confirmed."""
        return self._replica(entity).id

    def find(self, id: int | None) -> Any:
        """The object that `core` calls `id`, or None."""
        return next((layer.replicas[id].object for layer in self._layers.values() if id in layer.replicas), None)

    def reference(self, entity: object) -> Reference:
        """Names an object in an input or a message. One that has despawned, or None, gives `NO_REFERENCE`."""
        return self.core.reference(self.id_of(entity)) if entity in self else NO_REFERENCE

    def resolve(self, reference: Reference) -> Any:
        """The object that a reference names, or None."""
        return self.find(self.core.resolve(reference))

    # ---- For an `on_step` handler.

    def predicted(self, entity_type: type[_Object]) -> list[_Object]:
        """The predicted states of one type, as this step left them. Changes to them are kept, until a correction."""
        if not self._is_stepping:
            raise InvalidStateError("predicted is for an on_step handler; draw what all gives")
        return list(self._prediction.states(self._layer(entity_type)).values())

    def spawn(self, state: object) -> None:
        """Predicts a spawn that the server makes in its `on_input`. The type needs `predict_spawns`."""
        self.core.spawn(state)

    def despawn(self, entity: object) -> None:
        """Predicts that the server removes an object in this tick. The type needs `predict_spawns`."""
        self._prediction.despawn(self.id_of(entity))

    # ---- Messages.

    def send(self, message: Any) -> None:
        """It may be called before the connection is made, and does nothing once that has ended."""
        kind = self._message_type(type(message))
        with contextlib.suppress(DisconnectedError, InvalidHandleError):
            self.core.send_message(kind.number, message, kind.delivery, channel=kind.channel)

    # ---- Handlers.

    def on_connect(self, handler: _TakesNone) -> _TakesNone:
        """`handler()`."""
        return self._handlers.add("connect", handler, "")

    def on_disconnect(self, handler: _TakesOne) -> _TakesOne:
        """`handler(disconnected)`, also if the attempt fails. Without one, `update` raises `DisconnectedError`."""
        return self._handlers.add("disconnect", handler, "disconnected")

    def on_step(self, handler: _TakesTwo) -> _TakesTwo:
        """`handler(input, step)` after each predicted tick. Play sounds only if `step.replay` is false."""
        return self._handlers.add_immediate("step", handler, "input, step")

    def on_spawn(self, entity_type: type) -> Callable[[_TakesTwo], _TakesTwo]:
        """`handler(entity, spawned)` when one has spawned or come into view. Play no effect if it is `repeated`."""
        key = "spawn", self._layer(entity_type)
        return lambda handler: self._handlers.add(key, handler, "entity, spawned")

    def on_despawn(self, entity_type: type) -> Callable[[_TakesTwo], _TakesTwo]:
        """`handler(entity, despawned)`. The object has its last state, and the event says why it went."""
        key = "despawn", self._layer(entity_type)
        return lambda handler: self._handlers.add(key, handler, "entity, despawned")

    def on_change(self, entity_type: type, field: str) -> Callable[[_TakesThree], _TakesThree]:
        """`handler(entity, before, after)` when a field has changed. The last two are whole states."""
        layer = self._layer(entity_type)
        self.core.watch_field(layer.kind.layout.cls, field)
        return lambda handler: self._handlers.add(("change", layer, field), handler, "entity, before, after")

    def on_message(self, message_type: type) -> Callable[[_TakesOne], _TakesOne]:
        """`handler(message)` for each message of one class."""
        key = "message", self._message_type(message_type).number
        return lambda handler: self._handlers.add(key, handler, "message")

    def on_message_to(self, message_type: type) -> Callable[[_TakesTwo], _TakesTwo]:
        """`handler(entity, message)` for each message of one class that the server sent with `send_to`."""
        key = "message to", self._message_type(message_type).number
        return lambda handler: self._handlers.add(key, handler, "entity, message")

    def on_clip(self, handler: _TakesOne) -> _TakesOne:
        """`handler(clip)` with the bytes from each `Peer.send_clip`, for `Game.play`. It needs `Game.add_clips`."""
        self._check_takes_clips()
        return self._handlers.add("clip", handler, "clip")

    def _check_takes_clips(self) -> None:
        if not self.core._max_message_bytes:
            raise InvalidStateError(UNDECLARED_CLIPS)

    # ---- The loop.

    def update(self, input: Input = None, now: float | None = None) -> None:  # type: ignore[assignment]
        """Plays one frame with the controls as they are now, and leaves every object ready to draw."""
        now = time.monotonic() if now is None else now
        with self._updating(now):
            # Each part runs whatever the one before raises, so that a slip in every frame cuts no connection.
            try:
                self._exchange(input, now)
            finally:
                self._show()
            if self._unheard_end and not self.closed:
                cause = self._unheard_end.text or _CAUSES.get(self._unheard_end.reason)
                raise DisconnectedError(cause or "the server closed the connection")

    def _exchange(self, input: Input, now: float) -> None:
        self._network.receive(now)
        try:
            self._predict(input, now)
        finally:
            self._network.send(now)

    def _show(self) -> None:
        try:
            for event in self.core.events():
                self._take(event)
        finally:
            for layer in self._layers.values():
                layer.draw(self.core)

    def _predict(self, input: Input, now: float) -> None:
        self.core.advance(now, input)
        for own_input, step in self.core.steps():
            self._is_stepping = True
            try:
                for layer in self._layers.values():
                    if layer.kind.step:
                        self._prediction.step(layer)
                self._handlers.call("step", own_input, step)
                self._prediction.finish()
            finally:
                self._is_stepping = False
                self._prediction.clear()

    def _take(self, event: Event) -> None:
        if kind := self._declared_type(event):
            self._take_message(kind, cast(Message, event))
            return
        match event:
            case Connected():
                self._id, self.is_connected = event.client, True
                self._handlers.call("connect")
            case Message() if event.message_type == CLIP_MESSAGE_TYPE:
                self._handlers.call("clip", event.data)
            case Disconnected():
                event = self._take_end(event)
            case Spawned() | Despawned() | SpawnConfirmed() | OwnerChanged() | FieldChanged():
                self._take_change(self._layers[event.entity_type], event)
        self._handlers.call("event", event)

    def _take_message(self, kind: MessageType, message: Message) -> None:
        if kind.layout.is_sound(message.data):
            self._handlers.call(("message", kind.number), message.value)
            if (entity := self.find(message.entity)) is not None:
                self._handlers.call(("message to", kind.number), entity, message.value)

    def _take_end(self, event: Disconnected) -> Disconnected:
        self.is_connected = False
        if event.reason is Reason.MISMATCH and isinstance(self._network, ClientOverCarrier):
            event = dataclasses.replace(event, text=self._network.mismatch)
        self._unheard_end = None if "disconnect" in self._handlers else event
        self._handlers.call("disconnect", event)
        return event

    def _take_change(
        self, layer: Layer, event: Spawned | Despawned | SpawnConfirmed | OwnerChanged | FieldChanged
    ) -> None:
        match event:
            case Spawned():
                self._take_spawn(layer, event)
            case Despawned() if replica := layer.remove(event.entity):
                del self._by_identity[id(replica.object)]
                if event.state is not None:
                    layer.kind.layout.unpack_into((replica.object,), layer.kind.layout.pack(event.state))
                self._handlers.call(("despawn", layer), replica.object, event)
            case SpawnConfirmed() if replica := layer.remove(event.provisional_id):
                replica.id = event.entity
                layer.add(replica)
            case OwnerChanged() if replica := layer.replicas.get(event.entity):
                replica.owner = event.after
            case FieldChanged() if replica := layer.replicas.get(event.entity):
                self._handlers.call(("change", layer, event.field), replica.object, event.before, event.after)

    def _take_spawn(self, layer: Layer, event: Spawned) -> None:
        state = layer.first_state(self.core, event)
        made = layer.kind.layout.unpack(state)
        try:
            made = layer.own_object(made, state)
        finally:
            # If the factory raises, the plain state serves.
            self._by_identity[id(made)] = Replica(event.entity, made, event.owner)
            layer.add(self._by_identity[id(made)])
        self._handlers.call(("spawn", layer), made, event)

    def _layer(self, cls: type) -> Layer:
        return declared(self._layers, cls, "add_type")

    def _replica(self, entity: object) -> Replica:
        if replica := self._by_identity.get(id(entity)):
            return replica
        predicted = self._prediction.id_of(entity)
        if predicted is None:
            raise NotFoundError(f"this {type(entity).__name__} is not one of the client's objects, or has despawned")
        # One that is not in view is one that this client's own step has spawned.
        info = self.core.replica_info(predicted)
        return Replica(predicted, entity, self._id if info is None else info.owner)

    def _owns(self, replica: Replica) -> bool:
        return replica.owner is not None and replica.owner == self._id

    def _release(self) -> None:
        self.is_connected = False
        with self.core:
            self._network.close()

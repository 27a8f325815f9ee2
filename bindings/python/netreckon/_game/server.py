"""The server's side of the game layer."""

from __future__ import annotations

import time
from collections.abc import Callable, Iterator, Mapping
from typing import Any, Generic, TypeVar, cast

from .._events import Connected, Disconnected, Event, Message
from .._generated.enums import InputRole
from .._generated.errors import InvalidStateError, NotFoundError
from .._generated.records import InputInfo
from .._layout import Input
from .._reference import NO_REFERENCE, Reference
from .._server import Server
from .carriers import ServerOverCarrier
from .declarations import Clips, EntityType, MessageType
from .end import End, Network
from .peer import Peer
from .world import Entry, World

_Object = TypeVar("_Object")
_OnTick = TypeVar("_OnTick", bound=Callable[[], object])
_OnPeer = TypeVar("_OnPeer", bound=Callable[[Peer[Any]], object])
_OnPeerWith = TypeVar("_OnPeerWith", bound=Callable[[Peer[Any], Any], object])


class GameServer(End, Generic[Input]):
    """Keeps the game's objects in step with every client. `Game.serve` makes one.

    Each `on_` method is a decorator. In an event loop, a coroutine that a handler gives runs as a task, after the
    update. So the handlers of inputs, shots and leaves cannot be async themselves.
    """

    def __init__(
        self,
        core: Server[Input],
        network: Network,
        types: Mapping[type, EntityType],
        messages: Mapping[type, MessageType],
        clips: Clips | None,
    ) -> None:
        """Not public. `Game.serve` makes one."""
        super().__init__(network, messages)
        self.core: Server[Input] = core
        """The Server, for views, teams, queries and the rest."""
        self._world = World(core, types)
        self._peers: dict[int, Peer[Input]] = {}
        self._leavers: list[Peer[Input]] = []
        self._clips = clips
        self._host: End | None = None
        if clips:
            core.keep_clips(clips.kept_s)

    @property
    def port(self) -> int | None:
        """None over a carrier."""
        return self.transport.stats().port if self.transport else None

    @property
    def peers(self) -> list[Peer[Input]]:
        """Those that are connected, in the order in which they joined."""
        return [peer for peer in self._peers.values() if peer.is_connected]

    # ---- Objects.

    def add(self, entity: _Object, owner: Peer[Input] | None = None) -> _Object:
        """Sends an object to the clients from now on, as it is at the end of each tick. Gives it back."""
        self._world.add(entity, owner)
        self._check_presence(owner)
        return entity

    def remove(self, entity: object) -> None:
        self._world.remove(self._world.entry(entity))

    def begin_level(self, level: int) -> None:
        """Removes every object, and sends a client with `loads_levels` no others until it is ready."""
        self.core.begin_level(level)
        for entry in list(self._world.by_id.values()):
            self._world.forget(entry)

    def __contains__(self, entity: object) -> bool:
        return entity in self._world

    def all(self, entity_type: type[_Object]) -> list[_Object]:
        """The objects of one type, the oldest first."""
        entries = self._world.group(entity_type).entries.values()
        return [entry.object for entry in entries if isinstance(entry.object, entity_type)]

    def teleport(self, entity: object) -> None:
        """Says that an object has jumped to where it is now, so that it is not drawn on the way."""
        self._world.teleport(self._world.entry(entity))

    def owner_of(self, entity: object) -> Peer[Input] | None:
        return self._world.entry(entity).owner

    def set_owner(self, entity: object, owner: Peer[Input] | None) -> None:
        self._world.set_owner(self._world.entry(entity), owner)
        self._check_presence(owner)

    def id_of(self, entity: object) -> int:
        """What `core` calls an object."""
        return self._world.entry(entity).id

    def find(self, id: int | None) -> Any:
        """The object that `core` calls `id`, or None."""
        return self._world.by_id[id].object if id in self._world.by_id else None

    def reference(self, entity: object) -> Reference:
        """Names an object in a state or a message. One that has been removed, or None, gives `NO_REFERENCE`."""
        return self.core.reference(self.id_of(entity)) if entity in self._world else NO_REFERENCE

    def resolve(self, reference: Reference) -> Any:
        """The object that a reference names, or None."""
        return self.find(self.core.resolve(reference))

    # ---- Messages. `Peer.send` is for one client.

    def broadcast(self, message: Any) -> None:
        kind = self._message_type(type(message))
        self.core.broadcast(kind.number, message, kind.delivery, channel=kind.channel)

    def send_to(self, entity: object, message: Any) -> None:
        """Sends a message to every client that sees an object. Each gets it between the spawn and the despawn."""
        kind = self._message_type(type(message))
        self.core.send_to_entity(self.id_of(entity), kind.number, message, kind.delivery, channel=kind.channel)

    # ---- Handlers.

    def on_join(self, handler: _OnPeer) -> _OnPeer:
        """`handler(peer)`."""
        return self._handlers.add("join", handler, "peer")

    def on_leave(self, handler: _OnPeerWith) -> _OnPeerWith:
        """`handler(peer, disconnected)`. What the peer still owns after it is removed."""
        return self._handlers.add_immediate("leave", handler, "peer, disconnected")

    def on_input(self, handler: _OnPeerWith) -> _OnPeerWith:
        """`handler(peer, input)`, after the peer's objects have been stepped. Queries see the world as it did."""
        return self._handlers.add_immediate("input", handler, "peer, input")

    def on_shot(self, handler: _OnPeerWith) -> _OnPeerWith:
        """`handler(peer, input)` for each shot. Queries see the world as that shot did."""
        if not any(member.options.input_role == InputRole.SHOT for member in self.core._inputs.members):
            raise InvalidStateError("no field of the input has InputRole.SHOT")
        return self._handlers.add_immediate("shot", handler, "peer, input")

    def on_tick(self, handler: _OnTick) -> _OnTick:
        """`handler()`, after the steps and before the objects are synced."""
        return self._handlers.add("tick", handler, "")

    def on_message(self, message_type: type) -> Callable[[_OnPeerWith], _OnPeerWith]:
        """`handler(peer, message)` for each message of one class."""
        kind = self._message_type(message_type)
        return lambda handler: self._handlers.add(("message", kind.number), handler, "peer, message")

    # ---- The loop.

    def update(self, now: float | None = None) -> None:
        """Receives, runs the ticks that are due, and sends. `now` is by default `time.monotonic()`."""
        now = time.monotonic() if now is None else now
        with self._updating(now):
            self._network.receive(now)
            try:
                self._run_ticks(now)
            finally:
                self._network.send(now)

    def run(self) -> None:
        """Updates and sleeps until `close` is called. An exception closes it too."""
        with self:
            while not self.closed:
                self.update()
                self.wait()

    async def run_async(self) -> None:
        """As `run`, as a task of an event loop. Cancelling that closes the server."""
        with self:
            while not self.closed:
                self.update()
                await self.wait_async()

    def _run_ticks(self, now: float) -> None:
        is_idle = True
        for _ in self.core.ticks(now):
            is_idle = False
            self._world.read_claims()
            self._take_events()
            self._run_steps()
            self._handlers.call("tick")
            for group in self._world.groups.values():
                group.sync(self.core)
            if (self._host or self).closed:
                return
        # A pause has no ticks, and the message that ends it must still be heard.
        if is_idle and self.core.next_tick_time(now) is None:
            self._take_events()

    def _run_steps(self) -> None:
        # What a handler adds or hands over from here on counts from the next tick, as on a client that predicts.
        stepped: dict[Peer[Input] | None, list[Entry]] = {}
        for group in self._world.groups.values():
            for entry in group.entries.values() if group.kind.step else ():
                if not entry.is_claimed:
                    stepped.setdefault(entry.owner, []).append(entry)
        for peer in self.peers:
            self._take_inputs(peer, stepped.get(peer, []))
        self._step(stepped.get(None, []), self._no_input())

    def _take_inputs(self, peer: Peer[Input], entries: list[Entry]) -> None:
        has_stepped = False
        for input in _while_connected(peer, self.core.inputs(peer.id)):
            # Under `Missing.WAIT` a tick may have several inputs, and each is a whole step to the client.
            if has_stepped:
                entries = self._world.stepped_for(peer)
                self._world.commit(entries)
            peer.input, has_stepped = input, True
            self._step(entries, peer.input)
            self._handlers.call("input", peer, peer.input)
            self._take_shots(peer)

    def _take_shots(self, peer: Peer[Input]) -> None:
        if "shot" in self._handlers:
            for shot in _while_connected(peer, self.core.shots(peer.id)):
                self._handlers.call("shot", peer, shot)

    def _step(self, entries: list[Entry], input: Input) -> None:
        for entry in entries:
            if entry.id in self._world.by_id and not entry.is_claimed:
                entry.group.kind.run_step(entry.object, input)

    def _no_input(self) -> Input:
        return self.core._inputs.unpack(bytes(self.core._inputs.size))

    def _take_events(self) -> None:
        for peer in self._peers.values():
            peer._disconnect_if_overrun()
        for place, event in enumerate(self.core.events()):
            # Departures come before any message.
            if place == 0 and not isinstance(event, Message):
                self._note_departures()
            self._take(event)
            self._clear_up_after_leavers()
        self._clear_up_after_leavers()

    def _note_departures(self) -> None:
        """Several may have gone at once, and the first one's handlers must not find the others among `peers`."""
        for client in self._peers.keys() - self.core.clients():
            self._peers[client].is_connected = False

    def _take(self, event: Event) -> None:
        if kind := self._declared_type(event):
            message = cast(Message, event)
            if message.client in self._peers and kind.layout.is_sound(message.data):
                self._handlers.call(("message", kind.number), self._peers[message.client], message.value)
            return
        if isinstance(event, Connected):
            self._handlers.call("join", self._admit(event.client))
        elif isinstance(event, Disconnected) and event.client in self._peers:
            peer = self._peers.pop(event.client)
            peer.is_connected = False
            self._leavers.append(peer)
            self._handlers.call("leave", peer, event)
        self._handlers.call("event", event)

    def _admit(self, client: int) -> Peer[Input]:
        peer = self._peers[client] = Peer(self.core, client, self._no_input(), self._message_type, self._clips)
        if self.transport:
            peer.info, peer.user_data = self.transport.peer(client), self.transport.user_data(client) or b""
        elif isinstance(self._network, ServerOverCarrier):
            peer.key = self._network.key_of(client)
        return peer

    def _check_presence(self, owner: Peer[Input] | None) -> None:
        """A task may give an object to a peer that left while it waited."""
        if owner is not None and self._peers.get(owner.id) is not owner:
            self._leavers.append(owner)

    def _clear_up_after_leavers(self) -> None:
        while self._leavers:
            for id in list(self._leavers.pop()._owned):
                self._world.remove(self._world.by_id[id])

    def _release(self) -> None:
        for peer in self._peers.values():
            peer.is_connected = False
        with self.core:
            self._network.close()
        if self._host:
            self._host.close()


def _while_connected(peer: Peer[Input], taken: Iterator[tuple[Input, InputInfo]]) -> Iterator[Input]:
    """Any handler may disconnect the peer, also through the core, which then has no more of its inputs."""
    try:
        while peer.is_connected and (found := next(taken, None)):
            yield found[0]
    except NotFoundError:
        peer.is_connected = False

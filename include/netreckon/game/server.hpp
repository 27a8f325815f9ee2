// The server's side of the game layer.
#pragma once

#include "carrier_routes.hpp"
#include "definition.hpp"
#include "end.hpp"
#include "peer.hpp"

NETRECKON_BEGIN

/// Steps the game's objects, and keeps every client up to date with them.
template <class Input = NoInput>
class GameServer final : public GameEnd {
public:
    using Peer = netreckon::Peer<Input>;

    GameServer(const Game<Input> &game, uint32_t port, const Access &access, const char *address = nullptr,
               const ServerConfig &config = {})
        : GameServer(game, config) {
        if (core_) route_ = detail::TransportRoute::over(access.listen(core_, address, port, game.transport_config()));
    }

    GameServer(const Game<Input> &game, Carrier &carrier, const ServerConfig &config = {}) : GameServer(game, config) {
        if (!core_) return;
        route_ = std::make_unique<detail::ServerOverCarrier>(core_.handle(), carrier, game.manifest().mtu(),
                                                             config.max_clients);
    }

    ~GameServer() override { close(); }

    /// For views, teams, queries and the rest. Spawn, despawn and change owners only through the layer.
    Server<Input> &core() { return core_; }
    /// It is 0 over a carrier.
    uint32_t port() const { return transport() ? transport()->stats().port : 0; }
    /// Those that have joined, and are not known to have gone.
    Peers<Input> peers() const { return Peers<Input>(peers_); }

    // Objects. Each is named by its state, whose address never changes.

    /// Keeps a copy of `start`, and gives that. Once it is removed, it can be read until the next update begins.
    template <class State>
    State *add(const State &start, const Peer &owner = {}) {
        return static_cast<State *>(*add(declared_->type<State>(), &start, nullptr, owner));
    }

    /// As `add`, for a state inside the game's own object. Remove it before it moves or is destroyed.
    template <class State>
    Result<> attach(State &own, const Peer &owner = {}) {
        return add(declared_->type<State>(), &own, &own, owner);
    }

    /// Gives `Code::empty` if it has gone already, as with its owner.
    template <class State>
    Result<> remove(const State &object) {
        return with_entry(object, [&](detail::Entry &entry) { return world_.remove(entry); });
    }

    /// Removes every object, and sends a client with `loads_levels` no others until it is ready.
    Result<> begin_level(uint32_t level) {
        const Result<> begun = core_.begin_level(level);
        if (begun) world_.forget_all();
        return begun;
    }

    /// Says that an object has jumped to where it is now, so that it is not drawn on the way.
    template <class State>
    Result<> teleport(const State &object) {
        return with_entry(object, [&](detail::Entry &entry) { return core_.teleport(entry.id, object); });
    }

    /// With `{}` the server takes it back. What is given to a peer that has left is removed.
    template <class State>
    Result<> set_owner(const State &object, const Peer &owner) {
        if (is_foreign(owner)) return foreign_peer();
        return with_entry(object, [&](detail::Entry &entry) { return world_.set_owner(entry, owner.record_.get()); });
    }

    template <class State>
    Peer owner_of(const State &object) const {
        const detail::Entry *entry = world_.table().entry_of(object);
        return entry && entry->owner ? Peer(static_cast<Record *>(entry->owner)->shared_from_this()) : Peer();
    }

    template <class State>
    Objects<State> all() const {
        return world_.table().template all<State>();
    }

    /// What the core calls an object, or `Code::empty` if it is not one of this server's.
    template <class State>
    Result<uint32_t> id_of(const State &object) const {
        return detail::id_in(world_.table().entry_of(object));
    }

    /// Null unless there is an object of this type with that id.
    template <class State>
    State *find(uint32_t id) const {
        return world_.table().template state_with<State>(id);
    }

    /// Names an object in a state or a message. One that has been removed gives none.
    template <class State>
    Reference reference(const State &object) const {
        const Result<uint32_t> id = id_of(object);
        return id ? *core_.reference(*id) : Reference{};
    }

    template <class State>
    State *resolve(Reference target) const {
        const Result<uint32_t> id = core_.resolve(target);
        return id ? find<State>(*id) : nullptr;
    }

    // Messages. `Peer::send` is for one client.

    template <class Message>
    Result<> broadcast(const Message &message) {
        return declared_->with_message<Message>([&](const detail::DeclaredMessage &type) {
            return core_.send_on_channel(all_clients, type.channel, type.number, type.delivery,
                                         Bytes(&message, type.size));
        });
    }

    /// To every client that sees an object, between its spawn and its despawn.
    template <class State, class Message>
    Result<> send_to(const State &object, const Message &message) {
        return declared_->with_message<Message>([&](const detail::DeclaredMessage &type) {
            return with_entry(object, [&](detail::Entry &entry) {
                return core_.send_to_entity(entry.id, type.channel, type.number, type.delivery,
                                            Bytes(&message, type.size));
            });
        });
    }

    // Handlers. Each kind may have several, which are called in the order in which they were set.

    Result<> on_join(std::function<void(const Peer &)> handler) { return on_join_.add(std::move(handler)); }

    /// What the peer still owns afterwards is removed, and its states are not read again.
    Result<> on_leave(std::function<void(const Peer &, const Event &)> handler) {
        return on_leave_.add(std::move(handler));
    }

    /// After the peer's objects have been stepped. Queries see the world as the peer did.
    Result<> on_input(std::function<void(const Peer &, const Input &)> handler) {
        return on_input_.add(std::move(handler));
    }

    Result<> on_shot(std::function<void(const Peer &, const Input &)> handler) {
        if (!declared_->has_shots) {
            return detail::fail(Code::invalid_state, "no field of the input has InputRole::shot");
        }
        return on_shot_.add(std::move(handler));
    }

    /// After the steps, and before the objects are synced.
    Result<> on_tick(std::function<void()> handler) { return on_tick_.add(std::move(handler)); }

    /// `handler(const Peer &, const Message &)`.
    template <class Message, class Handler>
    Result<> on_message(Handler handler) {
        return declared_->with_message<Message>([&](const detail::DeclaredMessage &type) {
            return on_message_[type.number].add([handler](const Peer &peer, const void *bytes) mutable {
                handler(peer, detail::read_message<Message>(bytes));
            });
        });
    }

    // The loop.

    /// Receives, runs the ticks that are due, and sends. Gives `Code::empty` once the server is closed.
    Result<> update(double now = monotonic_now()) {
        return run_frame(now, [&] {
            world_.sweep();
            for (const Peer &peer : peers_) peer.record_->sweep();
            const Result<> done = route_->receive(now);
            return done ? whatever_fails([&] { return run_ticks(now); }, [&] { return route_->send(now); }) : done;
        });
    }

    /// Updates and sleeps until `close` is called, or a call fails.
    Result<> run() {
        Result<> done = update();
        while (done) {
            done = wait();
            if (done) done = update();
        }
        return done.failed() ? done : Result<>(Code::ok);
    }

private:
    using Record = detail::PeerRecord<Input>;

    GameServer(const Game<Input> &game, const ServerConfig &config)
        : GameEnd(game.declared_), core_(game.manifest(), config), world_(core_.handle(), *declared_),
          on_message_(declared_->messages.size()), waits_for_inputs_(config.missing_input == Missing::wait) {
        if (core_ && declared_->clips) core_.keep_clips(declared_->clips->kept_s);
    }

    detail::RecordedEnd recorded_end() const override { return detail::RecordedEnd(core_.handle()); }

    void release() override {
        GameEnd::release();
        for (const Peer &peer : peers_) {
            peer.record_->is_connected = false;
            world_.clear_up_after(*peer.record_);
        }
    }

    bool is_foreign(const Peer &peer) const { return peer && peer.record_->server.id != core_.handle().id; }
    static Result<> foreign_peer() {
        return detail::fail(Code::invalid_argument, "the owner is another server's peer");
    }

    Result<void *> add(const detail::DeclaredType *type, const void *start, void *own, const Peer &owner) {
        if (!type) return {Result<>(Code::not_found, detail::undeclared_type), nullptr};
        if (is_foreign(owner)) return {foreign_peer(), nullptr};
        return world_.add(*type, start, own, owner.record_.get());
    }

    /// A peer that leaves takes its objects along, so one that is missing is no error.
    template <class State, class Call>
    Result<> with_entry(const State &object, Call call) {
        return declared_->with_type<State>([&](const detail::DeclaredType &type) {
            detail::Entry *entry = world_.table().find(type, &object);
            return entry ? call(*entry) : Result<>(Code::empty);
        });
    }

    Result<> run_ticks(double now) {
        bool has_ticked = false;
        Result<int64_t> tick = core_.next_tick(now);
        for (; tick; tick = core_.next_tick(now)) {
            has_ticked = true;
            if (!*this) continue;
            if (const Result<> ran = run_tick(); ran.failed()) return ran;
        }
        if (tick.failed()) return tick;
        // A pause has no ticks, and the message that ends it must still be heard.
        return has_ticked || core_.next_tick_time(now) ? Result<>(Code::ok) : take_events();
    }

    Result<> run_tick() {
        world_.read_claims();
        if (const Result<> taken = take_events(); taken.failed()) return taken;
        for (const Peer &peer : peers_) peer.record_->due.clear();
        world_.begin_steps();
        for (const Peer &peer : peers_) {
            if (const Result<> taken = take_inputs(peer); taken.failed()) return taken;
        }
        const Input none = detail::zeroed_input<Input>();
        world_.step_unowned(&none);
        on_tick_.call();
        return world_.sync();
    }

    /// Any handler may disconnect the peer, and the core then has no more of its inputs.
    Result<> take_inputs(const Peer &peer) {
        Record &record = *peer.record_;
        const auto take = [&](auto function, Input &input) {
            return record.is_connected &&
                   function(core_.handle(), record.id, &input, detail::size_of<Input>(), nullptr, 0) == NR_OK;
        };
        for (bool is_first = true; take(nr_server_take_input, record.input); is_first = false) {
            world_.step_owned(record, &record.input, is_first);
            on_input_.call(peer, record.input);
            Input shot = detail::zeroed_input<Input>();
            while (!on_shot_.empty() && take(nr_server_take_shot, shot)) on_shot_.call(peer, shot);
            // A tick may then have several inputs, and the client rounds after each.
            if (waits_for_inputs_) {
                if (const Result<> committed = world_.commit_owned(record); committed.failed()) return committed;
            }
        }
        return Result<>(Code::ok);
    }

    Result<> take_events() {
        for (const Peer &peer : peers_) peer.disconnect_if_overrun();
        for (bool is_first = true; *this; is_first = false) {
            const Result<Event> event = core_.next_event();
            if (event.failed()) return event;
            if (!event) break;
            // Departures come before any message.
            if (is_first && event->kind != EventKind::message) note_departures();
            take(*event);
        }
        return Result<>(Code::ok);
    }

    /// Several may have gone at once, and the first one's handlers must not find the others among `peers`.
    void note_departures() {
        for (const Peer &peer : peers_) {
            if (!detail::has_client(core_.handle(), peer.id())) peer.record_->is_connected = false;
        }
    }

    void take(const Event &event) {
        const auto place = std::lower_bound(peers_.begin(), peers_.end(), event.client,
                                            [](const Peer &peer, uint32_t id) { return peer.id() < id; });
        const bool is_known = place != peers_.end() && place->id() == event.client;
        if (const detail::DeclaredMessage *type = declared_->message_of(event)) {
            if (is_known) on_message_[type->number].call(*place, event.bytes.data());
            return;
        }
        if (event.kind == EventKind::connected) {
            on_join_.call(*peers_.insert(place, admit(event.client)));
        } else if (event.kind == EventKind::disconnected && is_known) {
            const Peer peer = *place;
            peers_.erase(place);
            peer.record_->is_connected = false;
            const detail::ScopeExit clear_up([&] { world_.clear_up_after(*peer.record_); });
            on_leave_.call(peer, event);
        }
        on_event_.call(event);
    }

    Peer admit(uint32_t client) {
        const auto record = std::make_shared<Record>();
        record->id = client;
        record->server = core_.handle();
        record->declared = declared_;
        record->is_connected = true;
        record->key = route_->key_of(client);
        if (transport()) {
            if (const Result<PeerInfo> info = transport()->peer(client)) record->info = *info;
        }
        return Peer(record);
    }

    Server<Input> core_;
    detail::World world_;
    /// From each one's `on_join` to its `on_leave`. Only an event changes it, so a handler's loop over it is safe.
    std::vector<Peer> peers_;
    detail::Handlers<const Peer &> on_join_;
    detail::Handlers<const Peer &, const Event &> on_leave_;
    detail::Handlers<const Peer &, const Input &> on_input_, on_shot_;
    detail::Handlers<> on_tick_;
    std::vector<detail::Handlers<const Peer &, const void *>> on_message_;
    bool waits_for_inputs_;
};

NETRECKON_END

// The client's side of the game layer.
#pragma once

#include "carrier_routes.hpp"
#include "definition.hpp"
#include "end.hpp"
#include "prediction.hpp"
#include "scene.hpp"

NETRECKON_BEGIN

namespace detail {

/// Why a connection ended, for when the other end has not said.
inline const char *cause_of(uint32_t reason) {
    switch (reason) {
    case Reason::timed_out: return "the connection timed out";
    case Reason::backlog: return "this client fell too far behind the server's messages";
    case Reason::server_full: return "the server is full";
    case Reason::refused: return "the server refused this client";
    default: return "the server closed the connection";
    }
}

}

/// Keeps an object for each entity that the player sees, and predicts the player's own.
template <class Input = NoInput>
class GameClient : public GameEnd {
public:
    GameClient(const Game<Input> &game, const char *address, uint32_t port, const Access &access, Bytes hello = {},
               const ClientConfig &config = {})
        : GameClient(game, config) {
        if (!greet(hello)) return;
        route_ = detail::TransportRoute::over(access.connect(core_, address, port, game.transport_config()));
    }

    GameClient(const Game<Input> &game, Bytes token, Bytes hello = {}, const ClientConfig &config = {})
        : GameClient(game, config) {
        if (!greet(hello)) return;
        route_ = detail::TransportRoute::over(Transport::connect_with_token(core_, token, game.transport_config()));
    }

    GameClient(const Game<Input> &game, Carrier &carrier, Bytes hello = {}, const ClientConfig &config = {})
        : GameClient(game, config) {
        if (greet(hello)) {
            route_ = std::make_unique<detail::ClientOverCarrier>(core_.handle(), carrier, game.manifest().mtu());
        }
    }

    ~GameClient() override { close(); }

    /// For stats, levels and the rest. Leave its steps and events to the layer.
    Client<Input> &core() { return core_; }
    bool is_connected() const { return *this && has_connected_ && end_cause_.empty(); }

    // Objects. Each is named by its state, whose address is the same from its spawn to its despawn.

    template <class State>
    Objects<State> all() const {
        return scene_.table().template all<State>();
    }

    template <class State>
    Objects<State> mine() const {
        return scene_.table().template all<State>(/* is_mine_only */ true);
    }

    /// This and the next two also take a state of `predicted`.
    template <class State>
    bool is_mine(const State &object) const {
        if (const detail::Entry *drawn = scene_.table().entry_of(object)) return drawn->is_mine;
        const detail::Entry *stepped = predicted_entry(object);
        if (!stepped) return false;
        // The server has yet to tell of what this client has spawned.
        const Result<ReplicaInfo> info = core_.replica_info(stepped->id);
        return !info || info->owner == core_.stats().client_id;
    }

    /// What the core calls an object, or `Code::empty` if it has gone. It changes when a predicted spawn is confirmed.
    template <class State>
    Result<uint32_t> id_of(const State &object) const {
        const detail::Entry *drawn = scene_.table().entry_of(object);
        return detail::id_in(drawn ? drawn : predicted_entry(object));
    }

    /// Names an object in an input or a message. One that has gone gives none.
    template <class State>
    Reference reference(const State &object) const {
        const Result<uint32_t> id = id_of(object);
        return id ? *core_.reference(*id) : Reference{};
    }

    /// Null unless there is an object of this type with that id.
    template <class State>
    State *find(uint32_t id) const {
        return scene_.table().template state_with<State>(id);
    }

    template <class State>
    State *resolve(Reference target) const {
        const Result<uint32_t> id = core_.resolve(target);
        return id ? find<State>(*id) : nullptr;
    }

    /// Has each new entity drawn into the game's own object. `State &make(const State &first)` gives the state inside
    /// that, which must stay where it is until its `on_despawn`, or until the client is closed.
    template <class State, class Make>
    Result<> set_factory(Make make) {
        return declared_->with_type<State>([&](const detail::DeclaredType &type) {
            scene_.listeners(type).factory = std::make_shared<std::function<void *(const void *)>>(
                [make](const void *first) mutable -> void * {
                    State &own = make(*static_cast<const State *>(first));
                    return &own;
                });
            return Result<>(Code::ok);
        });
    }

    // For an `on_step` handler.

    /// The simulation states, as this step has left them. What the handler changes in them is kept.
    template <class State>
    Objects<State> predicted() {
        const detail::DeclaredType *type = declared_->type<State>();
        if (!type) return {};
        if (!is_stepping_) {
            detail::fail(Code::invalid_state, "predicted states are there only during on_step");
            return {};
        }
        batches_[type->number].fetch();
        return Objects<State>(batches_[type->number].entries(), *type);
    }

    /// Predicts an `add` that the server makes in its `on_input`. The result is that of `Client::spawn`.
    template <class State>
    Result<uint32_t> spawn(const State &start) {
        const detail::DeclaredType *type = declared_->type<State>();
        if (!type) return {Result<>(Code::not_found, detail::undeclared_type), 0};
        return core_.spawn(EntityType<State>{type->number}, start);
    }

    /// Predicts that the server removes an object in this tick.
    template <class State>
    Result<> despawn(const State &object) {
        return declared_->with_type<State>([&](const detail::DeclaredType &type) {
            const Result<uint32_t> id = id_of(object);
            return id ? batches_[type.number].despawn(*id) : Result<>(Code::empty);
        });
    }

    // Messages.

    /// It may be called before the connection is made. Once that has ended, and on a viewer, it gives `Code::empty`.
    template <class Message>
    Result<> send(const Message &message) {
        return declared_->with_message<Message>([&](const detail::DeclaredMessage &type) {
            if (is_viewer_) return Result<>(Code::empty);
            const int32_t status = nr_client_send_on_channel(core_.handle(), type.channel, type.number, type.delivery,
                                                             &message, type.size);
            return detail::outcome(status == NR_ERROR_DISCONNECTED ? NR_EMPTY : status);
        });
    }

    // Handlers. Each kind may have several, which are called in the order in which they were set.

    Result<> on_connect(std::function<void()> handler) { return on_connect_.add(std::move(handler)); }

    /// Also if the attempt fails. With no such handler, `update` fails with `Code::disconnected` and the cause.
    Result<> on_disconnect(std::function<void(const Event &)> handler) {
        return on_disconnect_.add(std::move(handler));
    }

    /// After each predicted tick's steps. Play sounds only if the step is no `replay`.
    Result<> on_step(std::function<void(const Input &, const ClientStep<Input> &)> handler) {
        return on_step_.add(std::move(handler));
    }

    /// `handler(State &, const Event &)`, when an entity has spawned or come into view. Play no effect if it is `repeated`.
    template <class State, class Handler>
    Result<> on_spawn(Handler handler) {
        return declared_->with_type<State>([&](const detail::DeclaredType &type) {
            return scene_.listeners(type).on_spawn.add(with_state<State>(std::move(handler)));
        });
    }

    /// `handler(State &, const Event &)`. The object has its last state, and the layer does not touch it again.
    template <class State, class Handler>
    Result<> on_despawn(Handler handler) {
        return declared_->with_type<State>([&](const detail::DeclaredType &type) {
            return scene_.listeners(type).on_despawn.add(with_state<State>(std::move(handler)));
        });
    }

    /// `handler(State &, const State &before, const State &after)`.
    template <class State, class Handler>
    Result<> on_change(const std::string &field_name, Handler handler) {
        return declared_->with_type<State>([&](const detail::DeclaredType &type) -> Result<> {
            const Result<uint32_t> index = watch(type, field_name);
            if (!index) return index;
            return scene_.listeners(type).on_change.add(
                [handler, watched = *index](void *object, const Event &event) mutable {
                    if (event.field != watched) return;
                    const State before = *event.before<State>(), after = *event.after<State>();
                    handler(*static_cast<State *>(object), before, after);
                });
        });
    }

    /// `handler(const Message &)`.
    template <class Message, class Handler>
    Result<> on_message(Handler handler) {
        return declared_->with_message<Message>([&](const detail::DeclaredMessage &type) {
            return on_message_[type.number].add(
                [handler](const void *bytes) mutable { handler(detail::read_message<Message>(bytes)); });
        });
    }

    /// `handler(State &, const Message &)`, for a message that the server's `send_to` addressed to a `State`.
    template <class State, class Message, class Handler>
    Result<> on_message_to(Handler handler) {
        return declared_->with_type<State>([&](const detail::DeclaredType &type) {
            return declared_->with_message<Message>([&](const detail::DeclaredMessage &message) {
                return scene_.on_message_to(message).add(
                    [handler, wanted = &type](const detail::Entry &entry, const void *bytes) mutable {
                        State *object = detail::state_of<State>(&entry, wanted);
                        if (object) handler(*object, detail::read_message<Message>(bytes));
                    });
            });
        });
    }

    /// For a clip of `Peer::send_clip`, to give to `Game::play`. One that does not load reaches only `on_event`.
    Result<> on_clip(std::function<void(const Recording &)> handler) {
        if (!declared_->clips) return detail::fail(Code::invalid_state, detail::undeclared_clips);
        return on_clip_.add(std::move(handler));
    }

    // The loop.

    /// Plays one frame with the controls as they are now, and leaves every object ready to draw. Gives `Code::empty`
    /// once the client is closed, or `on_disconnect` has been called.
    Result<> update(const Input &controls = {}, double now = monotonic_now()) {
        return run_frame(now, [&] {
            scene_.sweep();
            Result<> done = route_->receive(now);
            const auto exchange = [&] {
                return whatever_fails([&] { return predict(controls, now); }, [&] { return send_frame(now); });
            };
            if (done) done = whatever_fails(exchange, [&] { return show_frame(); });
            if (!done || !*this || end_cause_.empty()) return done;
            return on_disconnect_.empty() ? detail::fail_with(Code::disconnected, end_cause_.c_str(), "")
                                          : Result<>(Code::empty);
        });
    }

protected:
    GameClient(const Game<Input> &game, const ClientConfig &config)
        : GameClient(game, Client<Input>(game.manifest(), game.with_room_for_clips(config)), /* is_viewer */ false) {}

    GameClient(const Game<Input> &game, Client<Input> made, bool is_viewer)
        : GameEnd(game.declared_), core_(std::move(made)), scene_(core_.handle(), *declared_), is_viewer_(is_viewer),
          on_message_(declared_->messages.size()) {
        for (const detail::DeclaredType &type : declared_->types) {
            batches_.emplace_back(core_.handle(), type);
            // That tells of changes of owner, and gives spawns and despawns their states.
            if (core_) detail::outcome(nr_client_watch_lifecycle(core_.handle(), type.number));
        }
    }

    /// Even an empty hello is set, so that a refusal is told as one.
    bool greet(Bytes hello) { return core_ && core_.set_hello(hello); }

private:
    detail::RecordedEnd recorded_end() const override { return detail::RecordedEnd(core_.handle()); }

    template <class State>
    const detail::Entry *predicted_entry(const State &state) const {
        const detail::DeclaredType *type = detail::find_declared(declared_->types, &detail::type_tag<State>);
        return type ? batches_[type->number].find(&state) : nullptr;
    }

    Result<uint32_t> watch(const detail::DeclaredType &type, const std::string &field_name) {
        const auto found = std::find(type.field_names.begin(), type.field_names.end(), field_name);
        if (found == type.field_names.end()) {
            return {detail::fail_with(Code::not_found, "the type has no field named ", field_name.c_str()), 0};
        }
        const auto index = static_cast<uint32_t>(found - type.field_names.begin());
        return {detail::outcome(nr_client_watch_field(core_.handle(), type.number, index)), index};
    }

    Result<> predict(const Input &controls, double now) {
        Result<> done = core_.advance(now, controls);
        while (done) {
            const Result<ClientStep<Input>> step = core_.next_step();
            if (!step) return step.failed() ? Result<>(step) : done;
            done = run_step(*step);
        }
        return done;
    }

    /// The states are rounded after `on_step`, as the server's are after `on_input`. Both ends then get the same bits.
    Result<> run_step(const ClientStep<Input> &step) {
        is_stepping_ = true;
        const detail::ScopeExit finish([this] {
            is_stepping_ = false;
            for (detail::PredictedBatch &batch : batches_) batch.clear();
        });
        for (detail::PredictedBatch &batch : batches_) {
            if (!batch.type().step) continue;
            if (const Result<> fetched = batch.fetch(); fetched.failed()) return fetched;
            for (const detail::Entry *entry : batch.entries()) {
                // It stays zeroed if there is no owner, or if that one's inputs do not come here.
                Input input = detail::zeroed_input<Input>();
                if constexpr (!std::is_empty_v<Input>) {
                    nr_client_get_owner_input(core_.handle(), entry->id, &input, sizeof input, nullptr, 0);
                }
                batch.type().step(entry->state, &input);
            }
        }
        on_step_.call(step.input, step);
        for (detail::PredictedBatch &batch : batches_) {
            if (const Result<> stored = batch.store(); stored.failed()) return stored;
        }
        return Result<>(Code::ok);
    }

    /// A host's route gives `Code::empty` once its server is closed.
    Result<> send_frame(double now) {
        const Result<> sent = route_->send(now);
        if (sent.code() == Code::empty) close();
        return sent;
    }

    Result<> show_frame() {
        return whatever_fails([&] { return take_events(); }, [&] { return *this ? scene_.draw() : Result<>(Code::ok); });
    }

    Result<> take_events() {
        while (*this) {
            const Result<Event> event = core_.next_event();
            if (event.failed()) return event;
            if (!event) break;
            take(*event);
        }
        return Result<>(Code::ok);
    }

    void take(Event event) {
        if (const detail::DeclaredMessage *type = declared_->message_of(event)) {
            on_message_[type->number].call(event.bytes.data());
            if (event.has_entity) scene_.take_message(event);
            return;
        }
        if (event.kind == EventKind::connected) {
            me_ = event.client;
            has_connected_ = true;
            on_connect_.call();
        } else if (event.kind == EventKind::disconnected) {
            if (event.reason == Reason::mismatch && event.bytes.empty()) {
                event.length = static_cast<uint32_t>(std::strlen(route_->refusal()));
                event.bytes = Bytes(route_->refusal(), event.length);
            }
            end_cause_ = event.bytes.empty() ? detail::cause_of(event.reason) : event.text();
            on_disconnect_.call(event);
        } else if (event.kind == EventKind::message) {
            if (event.message_type == clip_message_type && !on_clip_.empty()) take_clip(event.bytes);
        } else {
            scene_.take(event, is_viewer_ ? core_.viewer_stats().followed : me_);
        }
        on_event_.call(event);
    }

    template <class State, class Handler>
    static auto with_state(Handler handler) {
        return [handler](void *object, const Event &event) mutable { handler(*static_cast<State *>(object), event); };
    }

    void take_clip(Bytes bytes) {
        if (const Result<Recording> clip = Recording::try_load(bytes)) on_clip_.call(*clip);
    }

    Client<Input> core_;
    detail::Scene scene_;
    std::vector<detail::PredictedBatch> batches_;
    uint32_t me_ = no_client;
    const bool is_viewer_;
    bool has_connected_ = false, is_stepping_ = false;
    /// It is empty until the connection has ended.
    std::string end_cause_;
    detail::Handlers<> on_connect_;
    detail::Handlers<const Event &> on_disconnect_;
    detail::Handlers<const Input &, const ClientStep<Input> &> on_step_;
    detail::Handlers<const Recording &> on_clip_;
    std::vector<detail::Handlers<const void *>> on_message_;
};

NETRECKON_END

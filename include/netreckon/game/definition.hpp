// What both ends of a game declare, and the calls that start them.
#pragma once

#include "../recording/reading.hpp"
#include "access.hpp"
#include "carrier.hpp"
#include "declarations.hpp"

#include <new>

NETRECKON_BEGIN

template <class Input>
class GameServer;
template <class Input>
class GameClient;
template <class Input>
class GameHost;
template <class Input>
class GameViewer;

/// A game's input, entity types and messages, each known by its struct. An end copies them, and may outlive this.
template <class Input = NoInput>
class Game {
public:
    /// `game_id` is any number that tells this game from others.
    Game(const char *input_name, const std::vector<Field<Input>> &input_fields, uint64_t game_id = 0,
         const ManifestConfig &config = {})
        : manifest_(Schema<Input>(input_name, input_fields), config), game_id_(game_id) {
        for (const auto &member : input_fields) {
            if (member.descriptor().input_role == InputRole::shot) declared_.has_shots = true;
        }
    }

    /// For a game whose clients send no input.
    explicit Game(uint64_t game_id = 0, const ManifestConfig &config = {}) : manifest_(config), game_id_(game_id) {}

    /// `step` changes a state in place by one tick. With none, the owner interpolates unless `config` says otherwise.
    template <class State>
    EntityType<State> add_type(const char *name, const std::vector<Field<State>> &fields,
                               detail::Given<std::function<void(State &, const Input &)>> step = nullptr,
                               TypeConfig config = {}, const std::vector<Shape> &shapes = {}) {
        if (detail::find_declared(declared_.types, &detail::type_tag<State>)) {
            detail::fail_with(Code::already_exists, "another type has the struct of ", name ? name : "");
            return {};
        }
        const auto schema = std::make_shared<const Schema<State>>(name, fields);
        if (!*schema) return {};
        if (!step && config.owner_mode == Mode::by_type) config.owner_mode = Mode::interpolated;
        const EntityType<State> added = manifest_.add_type(*schema, config, shapes);
        if (added.index == EntityType<State>().index) return added;

        detail::DeclaredType &type = declared_.types.emplace_back();
        type.tag = &detail::type_tag<State>;
        type.number = added.index;
        type.size = sizeof(State);
        type.schema = schema->handle();
        type.schema_owner = schema;
        for (const auto &member : fields) type.field_names.emplace_back(member.descriptor().name);
        type.construct = [](void *state) { ::new (state) State{}; };
        type.is_owner_authoritative = config.owner_mode == Mode::authoritative;
        if (step) {
            type.step = [step](void *state, const void *input) {
                step(*static_cast<State *>(state), *static_cast<const Input *>(input));
            };
        }
        return added;
    }

    /// Messages are numbered from 0, in this order. A struct with no members has no `fields`.
    template <class Message>
    Result<> add_message(const char *name, const std::vector<Field<Message>> &fields = {},
                         Delivery::Value delivery = Delivery::reliable, uint32_t channel = 0) {
        if (detail::find_declared(declared_.messages, &detail::type_tag<Message>)) {
            return detail::fail_with(Code::already_exists, "another message has the struct of ", name ? name : "");
        }
        if (channel >= channel_count) return detail::fail(Code::invalid_argument, "channel must be from 0 to 3");
        const auto number = static_cast<uint32_t>(declared_.messages.size());
        Schema<Message> schema;
        if constexpr (!std::is_empty_v<Message>) {
            schema = Schema<Message>(name, fields);
            if (!schema) return Result<>(Code::invalid_argument, nr_last_error());
        }
        const Result<> added = detail::outcome(nr_manifest_add_message(manifest_.handle(), number, schema.handle()));
        if (added.failed()) return added;
        declared_.messages.push_back(
            {&detail::type_tag<Message>, number, detail::size_of<Message>(), delivery, channel});
        return Result<>(Code::ok);
    }

    /// Has a server keep the last `kept_s` for `Peer::send_clip`, and a client take messages of up to `max_bytes`. Other
    /// messages on the `channel` wait behind a clip.
    Result<> add_clips(double kept_s = 10, uint64_t max_bytes = 4 << 20, uint32_t channel = channel_count - 1) {
        if (!(kept_s > 0 && kept_s <= 120)) {
            return detail::fail(Code::invalid_argument, "kept_s must be above 0, and at most 120");
        }
        if (max_bytes > 64 << 20) return detail::fail(Code::invalid_argument, "max_bytes must be at most 64 MiB");
        if (channel >= channel_count) return detail::fail(Code::invalid_argument, "channel must be from 0 to 3");
        declared_.clips = detail::DeclaredClips{kept_s, max_bytes, channel};
        return Result<>(Code::ok);
    }

    /// What `add_type` gave, for calls on an end's `core()`.
    template <class State>
    EntityType<State> entity_type() const {
        const detail::DeclaredType *type = declared_.type<State>();
        return type ? EntityType<State>{type->number} : EntityType<State>{};
    }

    const Manifest<Input> &manifest() const { return manifest_; }

    // Each of these is a constructor of the end that it gives, which also takes the game.

    /// A null `address` means all of this machine's. With a `port` of 0 the system picks one.
    GameServer<Input> serve(uint32_t port, const Access &access, const char *address = nullptr,
                            const ServerConfig &config = {}) const {
        return GameServer<Input>(*this, port, access, address, config);
    }

    GameClient<Input> join(const char *address, uint32_t port, const Access &access, Bytes hello = {},
                           const ClientConfig &config = {}) const {
        return GameClient<Input>(*this, address, port, access, hello, config);
    }

    GameClient<Input> join_with_token(Bytes token, Bytes hello = {}, const ClientConfig &config = {}) const {
        return GameClient<Input>(*this, token, hello, config);
    }

    GameHost<Input> host(uint32_t port, const Access &access, const char *address = nullptr,
                         const ServerConfig &server_config = {}, Bytes hello = {},
                         const ClientConfig &client_config = {}) const {
        return GameHost<Input>(*this, port, access, address, server_config, hello, client_config);
    }

    GameServer<Input> serve_over(Carrier &carrier, const ServerConfig &config = {}) const {
        return GameServer<Input>(*this, carrier, config);
    }

    GameClient<Input> join_over(Carrier &carrier, Bytes hello = {}, const ClientConfig &config = {}) const {
        return GameClient<Input>(*this, carrier, hello, config);
    }

    GameHost<Input> host_over(Carrier &carrier, const ServerConfig &server_config = {}, Bytes hello = {},
                              const ClientConfig &client_config = {}) const {
        return GameHost<Input>(*this, carrier, server_config, hello, client_config);
    }

    GameViewer<Input> play(const Recording &recording, const ClientConfig &config = {}) const {
        return GameViewer<Input>(*this, recording, config);
    }

private:
    friend class GameServer<Input>;
    friend class GameClient<Input>;

    TransportConfig transport_config() const {
        TransportConfig config;
        config.game_id = game_id_;
        return config;
    }

    ClientConfig with_room_for_clips(ClientConfig config) const {
        if (declared_.clips && config.max_message_bytes < declared_.clips->max_bytes) {
            config.max_message_bytes = declared_.clips->max_bytes;
        }
        return config;
    }

    Manifest<Input> manifest_;
    detail::Declarations declared_;
    uint64_t game_id_;
};

NETRECKON_END

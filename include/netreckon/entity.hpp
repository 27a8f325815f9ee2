#pragma once

#include "callback.hpp"
#include "schema.hpp"

NETRECKON_BEGIN

using EntityConfig = detail::Config<nr_entity_config, nr_entity_config_init>;
using EntityStats = nr_entity_stats;

/// Dead reckoning for one object. callback.hpp gives the lambdas' signatures. A blend, write or read that is left out
/// is the schema's.
template <class State, class Input = NoInput>
class Entity : public detail::Object<nr_entity, nr_entity_destroy> {
    template <class Step, class Other>
    using Callbacks = detail::Callbacks<State, Input, Step, Other>;

    static constexpr size_t input_size = detail::size_of<Input>();

public:
    explicit Entity(const Schema<State> &schema, const EntityConfig &config = {}) {
        create(nr_entity_create, schema.handle(), detail::size_of<State>(), input_size, &config);
    }

    /// With no schema, each call needs the game's own blend, write or read.
    explicit Entity(const EntityConfig &config = {}) : Entity(Schema<State>(), config) {}

    Result<> set_prediction(bool on) { return detail::outcome(nr_entity_set_prediction(handle(), on)); }
    Result<> set_smoothing(double smoothing_s) {
        return detail::outcome(nr_entity_set_smoothing(handle(), smoothing_s));
    }
    Result<> set_state(const State &to) { return detail::outcome(nr_entity_set_state(handle(), &to, sizeof to)); }
    Result<> set_input(const Input &to) { return detail::outcome(nr_entity_set_input(handle(), &to, input_size)); }

    State display_state() const { return state(NR_ENTITY_DISPLAY); }
    State simulation_state() const { return state(NR_ENTITY_SIMULATION); }
    State previous_state() const { return state(NR_ENTITY_PREVIOUS); }

    Input input() const {
        return *detail::fetch<Input>([&](Input *kept) { return nr_entity_get_input(handle(), kept, input_size); });
    }

    template <class Step, class Blender = std::nullptr_t>
    Result<> update_local(double now, const Input &controls, Step &&step, Blender &&blend = nullptr) {
        Callbacks<Step, Blender> user(step, blend);
        return detail::outcome(
            user.finish(nr_entity_update_local(handle(), now, &controls, input_size, user.step, user.blend(), &user)));
    }

    template <class Step, class Blender = std::nullptr_t>
    Result<> update_remote(double now, Step &&step, Blender &&blend = nullptr) {
        Callbacks<Step, Blender> user(step, blend);
        return detail::outcome(user.finish(nr_entity_update_remote(handle(), now, user.step, user.blend(), &user)));
    }

    /// Updates an array of entities in one call, and writes their display states to `states`, which is as long.
    template <class Step, class Blender = std::nullptr_t>
    static Result<> update_remote_batch(Span<Entity> entities, double now, Span<State> states, Step &&step,
                                        Blender &&blend = nullptr) {
        static_assert(sizeof(Entity) == sizeof(nr_entity) && std::is_standard_layout_v<Entity>);
        if (entities.size() != states.size()) return detail::unequal_lengths();
        Callbacks<Step, Blender> user(step, blend);
        return detail::outcome(user.finish(nr_entity_update_remote_batch(
            reinterpret_cast<const nr_entity *>(entities.data()), now, user.step, user.blend(), &user, states.data(),
            sizeof(State), sizeof(State), states.size())));
    }

    template <class Write = std::nullptr_t>
    Result<> write_packet(Packet &packet, Write &&write = nullptr) const {
        std::nullptr_t no_step = nullptr;
        Callbacks<std::nullptr_t, Write> user(no_step, write, &packet);
        return detail::outcome(user.finish(nr_entity_write_packet(handle(), packet.handle(), user.write(), &user)));
    }

    template <class Step, class Read = std::nullptr_t>
    Result<> read_packet(double now, Packet &packet, double sent_s, double latency_s, const Input &controls,
                         Step &&step, Read &&read = nullptr) {
        Callbacks<Step, Read> user(step, read, &packet);
        return detail::outcome(user.finish(nr_entity_read_packet(
            handle(), now, packet.handle(), sent_s, latency_s, &controls, input_size, user.step, user.read(), &user)));
    }

    EntityStats stats() const { return *detail::fetch_struct<EntityStats>(nr_entity_get_stats, handle()); }

private:
    State state(uint32_t which) const { return *detail::fetch_struct<State>(nr_entity_get_state, handle(), which); }
};

NETRECKON_END

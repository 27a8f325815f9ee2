#pragma once

#include "event.hpp"
#include "inputs.hpp"
#include "manifest.hpp"
#include "recorder.hpp"

NETRECKON_BEGIN

using ServerConfig = detail::Config<nr_server_config, nr_server_config_init>;
using ServerStats = nr_server_stats;
using ConnectionStats = nr_connection_stats;
using RewindInfo = nr_rewind_info;

/// The authority over a replicated world.
template <class Input = NoInput>
class Server : public detail::Object<nr_server, nr_server_destroy> {
public:
    explicit Server(const Manifest<Input> &manifest, const ServerConfig &config = {}) {
        create(nr_server_create, manifest.handle(), &config);
        if (*this) events_.reserve(manifest.mtu());
    }

    // The frame.

    /// The errors that a peer can cause are returned, never thrown.
    Result<> receive(double now, uint32_t client, Bytes datagram) {
        return detail::received(nr_server_receive(handle(), now, client, datagram.data(), datagram.size()));
    }

    Result<int64_t> next_tick(double now) {
        return detail::fetch<int64_t>([&](int64_t *tick) { return nr_server_next_tick(handle(), now, tick); });
    }

    Result<double> next_tick_time(double now) {
        return detail::fetch<double>([&](double *due) { return nr_server_next_tick_time(handle(), now, due); });
    }

    /// Has ticks come this many times as often. 0 pauses. Clients follow by themselves.
    Result<> set_time_scale(double time_scale) {
        return detail::outcome(nr_server_set_time_scale(handle(), time_scale));
    }

    Result<Event> next_event() { return events_.fetch(nr_server_next_event, handle()); }

    Result<TakenInput<Input>> take_input(uint32_t client) {
        return detail::fetch_with_input<TakenInput<Input>, nr_input_info>(nr_server_take_input, handle(), client);
    }

    /// Call it in a loop after `take_input`. Later queries for this client are in the world as it saw it at the shot.
    Result<TakenInput<Input>> take_shot(uint32_t client) {
        return detail::fetch_with_input<TakenInput<Input>, nr_input_info>(nr_server_take_shot, handle(), client);
    }

    /// The input of one of a client's `local_players`, which goes with the one that `take_input` last gave.
    Result<TakenInput<Input>> player_input(uint32_t client, uint32_t local_player) {
        return detail::fetch_with_input<TakenInput<Input>, nr_input_info>(nr_server_get_player_input, handle(), client,
                                                                          local_player);
    }

    Result<TakenInput<Input>> take_player_shot(uint32_t client, uint32_t local_player) {
        return detail::fetch_with_input<TakenInput<Input>, nr_input_info>(nr_server_take_player_shot, handle(), client,
                                                                          local_player);
    }

    /// Gives the part of `buffer` to send. Threads that write for different clients each need their own buffer.
    Result<Bytes> write_packet(double now, uint32_t client, Buffer buffer) {
        return detail::fetch_bytes(buffer, [&](size_t *length) {
            return nr_server_write_packet(handle(), now, client, buffer.data(), buffer.size(), length);
        });
    }

    Result<double> next_packet_time(double now, uint32_t client) {
        return detail::fetch<double>(
            [&](double *due) { return nr_server_next_packet_time(handle(), now, client, due); });
    }

    // Clients.

    Result<> clients(std::vector<uint32_t> &connected) const {
        return detail::fetch_all(connected, [&](uint32_t *found, size_t capacity, size_t *count) {
            return nr_server_get_clients(handle(), found, capacity, count);
        });
    }

    Result<> accept(uint32_t client, uint32_t request) {
        return detail::outcome(nr_server_accept(handle(), client, request));
    }

    Result<> refuse(uint32_t client, uint32_t request, uint32_t code = 0, const std::string &text = {}) {
        return detail::with_text(
            text, [&](const char *said) { return nr_server_refuse(handle(), client, request, code, said); });
    }

    Result<> disconnect(uint32_t client) { return detail::outcome(nr_server_disconnect(handle(), client)); }

    Result<> disconnect_with(uint32_t client, uint32_t code, const std::string &text = {}) {
        return detail::with_text(
            text, [&](const char *said) { return nr_server_disconnect_with(handle(), client, code, said); });
    }

    Result<> set_bytes_per_second(uint32_t client, double bytes_per_second) {
        return detail::outcome(nr_server_set_bytes_per_second(handle(), client, bytes_per_second));
    }

    Result<> set_send_rate(uint32_t client, double send_rate) {
        return detail::outcome(nr_server_set_send_rate(handle(), client, send_rate));
    }

    // Messages.

    Result<> send_message(uint32_t client, uint32_t message_type, Delivery::Value delivery, Bytes bytes = {}) {
        return detail::outcome(
            nr_server_send_message(handle(), client, message_type, delivery, bytes.data(), bytes.size()));
    }

    Result<> send_on_channel(uint32_t client, uint32_t channel, uint32_t message_type, Delivery::Value delivery,
                             Bytes bytes = {}) {
        return detail::outcome(
            nr_server_send_on_channel(handle(), client, channel, message_type, delivery, bytes.data(), bytes.size()));
    }

    /// To every client that sees an entity, between its spawn and its despawn. See `Event::message_entity`.
    Result<> send_to_entity(uint32_t id, uint32_t channel, uint32_t message_type, Delivery::Value delivery,
                            Bytes bytes = {}) {
        return detail::outcome(
            nr_server_send_to_entity(handle(), id, channel, message_type, delivery, bytes.data(), bytes.size()));
    }

    /// As `send_to_entity`, to one client alone.
    Result<> send_to_replica(uint32_t client, uint32_t id, uint32_t channel, uint32_t message_type,
                             Delivery::Value delivery, Bytes bytes = {}) {
        return detail::outcome(nr_server_send_to_replica(handle(), client, id, channel, message_type, delivery,
                                                         bytes.data(), bytes.size()));
    }

    /// The same four, for a declared message.
    template <class Message>
    Result<> send_message(uint32_t client, MessageType<Message> type, Delivery::Value delivery,
                          const detail::Given<Message> &message) {
        return detail::send_declared(
            type, message, [&](Bytes whole) { return send_message(client, type.number, delivery, whole); });
    }

    template <class Message>
    Result<> send_on_channel(uint32_t client, uint32_t channel, MessageType<Message> type, Delivery::Value delivery,
                             const detail::Given<Message> &message) {
        return detail::send_declared(
            type, message, [&](Bytes whole) { return send_on_channel(client, channel, type.number, delivery, whole); });
    }

    template <class Message>
    Result<> send_to_entity(uint32_t id, uint32_t channel, MessageType<Message> type, Delivery::Value delivery,
                            const detail::Given<Message> &message) {
        return detail::send_declared(
            type, message, [&](Bytes whole) { return send_to_entity(id, channel, type.number, delivery, whole); });
    }

    template <class Message>
    Result<> send_to_replica(uint32_t client, uint32_t id, uint32_t channel, MessageType<Message> type,
                             Delivery::Value delivery, const detail::Given<Message> &message) {
        return detail::send_declared(type, message, [&](Bytes whole) {
            return send_to_replica(client, id, channel, type.number, delivery, whole);
        });
    }

    /// `nr_server_get_transfer`, for the large message that is going to a client.
    Result<Transfer> outgoing_transfer(uint32_t client, uint32_t channel) const {
        return detail::fetch_struct<Transfer>(nr_server_get_transfer, handle(), client, channel, detail::outgoing);
    }

    /// The same, for the one that is coming from it.
    Result<Transfer> incoming_transfer(uint32_t client, uint32_t channel) const {
        return detail::fetch_struct<Transfer>(nr_server_get_transfer, handle(), client, channel, detail::incoming);
    }

    Result<> cancel_transfer(uint32_t client, uint32_t channel, uint32_t message_type) {
        return detail::outcome(nr_server_cancel_transfer(handle(), client, channel, message_type));
    }

    // Entities.

    template <class State>
    Result<> spawn(EntityType<State> type, uint32_t id, uint32_t owner, const detail::Given<State> &start) {
        return detail::outcome(nr_server_spawn(handle(), type, id, owner, &start, sizeof start));
    }

    Result<> despawn(uint32_t id) { return detail::outcome(nr_server_despawn(handle(), id)); }

    Result<> despawn_all() { return detail::outcome(nr_server_despawn_all(handle())); }

    /// Despawns every entity, and sends a client with `loads_levels` no others until it is ready.
    Result<> begin_level(uint32_t level) { return detail::outcome(nr_server_begin_level(handle(), level)); }

    template <class State>
    Result<> set_state(uint32_t id, const State &to) {
        return detail::outcome(nr_server_set_state(handle(), id, &to, detail::size_of<State>()));
    }

    template <class State>
    Result<> set_state_batch(EntityType<State> type, Span<const uint32_t> ids,
                             detail::Given<Span<const State>> states) {
        if (ids.size() != states.size()) return detail::unequal_lengths();
        return detail::outcome(
            nr_server_set_state_batch(handle(), type, ids.data(), states.data(), sizeof(State), ids.size()));
    }

    /// As `set_state`, for an entity that clients predict. It rounds `stepped` in place, to simulate on from.
    template <class State>
    Result<> commit_state(uint32_t id, State &stepped) {
        return detail::outcome(nr_server_commit_state(handle(), id, &stepped, detail::size_of<State>()));
    }

    template <class State>
    Result<> commit_state_batch(EntityType<State> type, Span<const uint32_t> ids, detail::Given<Span<State>> states) {
        if (ids.size() != states.size()) return detail::unequal_lengths();
        return detail::outcome(
            nr_server_commit_state_batch(handle(), type, ids.data(), states.data(), sizeof(State), ids.size()));
    }

    template <class State>
    Result<> teleport(uint32_t id, const State &to) {
        return detail::outcome(nr_server_teleport(handle(), id, &to, detail::size_of<State>()));
    }

    template <class State>
    Result<State> state(uint32_t id) const {
        return detail::fetch_struct<State>(nr_server_get_state, handle(), id);
    }

    Result<ReplicaInfo> replica_info(uint32_t client, uint32_t id) const {
        return detail::fetch_struct<ReplicaInfo>(nr_server_get_replica_info, handle(), client, id);
    }

    Result<> set_owner(uint32_t id, uint32_t owner) {
        return detail::outcome(nr_server_set_owner(handle(), id, owner));
    }

    // References and parents.

    Result<Reference> reference(uint32_t id) const {
        return detail::fetch<Reference>(
            [&](Reference *made) { return nr_server_get_reference(handle(), id, &made->value); });
    }

    Result<uint32_t> resolve(Reference target) const {
        return detail::fetch<uint32_t>([&](uint32_t *id) { return nr_server_resolve(handle(), target.value, id); });
    }

    /// Rewrites `moved` in place, and stores nothing. With `Reference{}` it gives the pose in the world.
    template <class State>
    Result<> reparent(uint32_t id, Reference new_parent, State &moved) {
        return detail::outcome(nr_server_reparent(handle(), id, new_parent.value, &moved, detail::size_of<State>()));
    }

    // What each client sees.

    Result<> set_view(uint32_t client, Point center, double radius) {
        double at[3];
        detail::store(center, at);
        return detail::outcome(nr_server_set_view(handle(), client, at, radius));
    }

    /// Lifts the limit of `set_view`.
    Result<> clear_view(uint32_t client) { return detail::outcome(nr_server_set_view(handle(), client, nullptr, 0)); }

    /// The same for a `view` from 0 to 7, of which those two use 0. The client sees what is in any of them.
    Result<> set_numbered_view(uint32_t client, uint32_t view, Point center, double radius) {
        double at[3];
        detail::store(center, at);
        return detail::outcome(nr_server_set_numbered_view(handle(), client, view, at, radius));
    }

    Result<> clear_numbered_view(uint32_t client, uint32_t view) {
        return detail::outcome(nr_server_set_numbered_view(handle(), client, view, nullptr, 0));
    }

    /// What the client owns or is later given joins the team too.
    Result<> set_client_team(uint32_t client, uint32_t team) {
        return detail::outcome(nr_server_set_client_team(handle(), client, team));
    }

    Result<> set_entity_team(uint32_t id, uint32_t team) {
        return detail::outcome(nr_server_set_entity_team(handle(), id, team));
    }

    /// Has a client see just what `player` sees, or with `no_client` by its own settings again.
    Result<> spectate(uint32_t client, uint32_t player) {
        return detail::outcome(nr_server_spectate(handle(), client, player));
    }

    Result<> set_visibility(uint32_t client, uint32_t id, Visibility::Value visibility) {
        return detail::outcome(nr_server_set_visibility(handle(), client, id, visibility));
    }

    Result<> set_mode(uint32_t client, uint32_t id, Mode::Value mode) {
        return detail::outcome(nr_server_set_mode(handle(), client, id, mode));
    }

    Result<> set_priority(uint32_t client, uint32_t id, double priority) {
        return detail::outcome(nr_server_set_priority(handle(), client, id, priority));
    }

    // Lag compensation.

    Result<> set_shapes(uint32_t id, const std::vector<Shape> &shapes) {
        return detail::outcome(nr_server_set_shapes(handle(), id, shapes.data(), shapes.size()));
    }

    Result<Hit> raycast(uint32_t client, const Ray &ray, const HitFilter &filter = {}) const {
        return detail::fetch_struct<Hit>(nr_server_raycast, handle(), client, &ray, &filter);
    }

    Result<> raycast_all(uint32_t client, const Ray &ray, std::vector<Hit> &hits, const HitFilter &filter = {}) const {
        return detail::fetch_hits(hits, nr_server_raycast_all, handle(), client, &ray, &filter);
    }

    Result<> overlap(uint32_t client, const Shape &shape, std::vector<Hit> &hits, const HitFilter &filter = {}) const {
        return detail::fetch_hits(hits, nr_server_overlap, handle(), client, &shape, &filter);
    }

    template <class State>
    Result<State> rewound_state(uint32_t client, uint32_t id) const {
        return detail::fetch_struct<State>(nr_server_get_rewound_state, handle(), client, id);
    }

    Result<RewindInfo> rewind_info(uint32_t client, uint32_t id) const {
        return detail::fetch_struct<RewindInfo>(nr_server_get_rewind_info, handle(), client, id);
    }

    // Recordings and clips. A `FileRecorder` makes the first three calls for a file.

    Result<> start_recording(const RecorderConfig &config = {}) {
        return detail::outcome(nr_server_start_recording(handle(), &config));
    }

    Result<> stop_recording() { return detail::outcome(nr_server_stop_recording(handle())); }

    /// Ends any recording, and drops the chunks that have not been taken.
    Result<> abandon_recording() { return detail::outcome(nr_server_abandon_recording(handle())); }

    /// Gives the part of `room` that has the chunk. Keep that between calls, and it allocates only when it grows.
    Result<Bytes> next_chunk(std::vector<uint8_t> &room) {
        return detail::fetch_chunk(nr_server_next_chunk, handle(), room);
    }

    Result<> add_marker(uint32_t code, const std::string &text = {}) {
        return detail::with_text(text, [&](const char *said) { return nr_server_add_marker(handle(), code, said); });
    }

    RecorderStats recorder_stats() const {
        return *detail::fetch_struct<RecorderStats>(nr_server_get_recorder_stats, handle());
    }

    Result<> keep_clips(double kept_s) { return detail::outcome(nr_server_keep_clips(handle(), kept_s)); }

    Result<> withhold_from_clips(uint32_t entity_type, bool withheld = true) {
        return detail::outcome(nr_server_withhold_from_clips(handle(), entity_type, withheld));
    }

    Result<> send_clip(uint32_t client, uint32_t player, uint32_t channel, uint32_t message_type,
                       const ClipConfig &config = {}) {
        return detail::outcome(nr_server_send_clip(handle(), client, player, channel, message_type, &config));
    }

    /// Replaces `clip`. If that has too little capacity, the clip is cut twice.
    Result<> write_clip(uint32_t player, std::vector<uint8_t> &clip, const ClipConfig &config = {}) {
        return detail::fetch_all(clip, [&](uint8_t *bytes, size_t capacity, size_t *length) {
            return nr_server_write_clip(handle(), player, &config, bytes, capacity, length);
        });
    }

    // Figures.

    ServerStats stats() const { return *detail::fetch_struct<ServerStats>(nr_server_get_stats, handle()); }

    /// The types that no view can hide, because no position field was found. There are none until a view is set.
    Result<> positionless_types(std::vector<uint32_t> &entity_types) const {
        return detail::fetch_all(entity_types, [&](uint32_t *found, size_t capacity, size_t *count) {
            return nr_server_get_positionless_types(handle(), found, capacity, count);
        });
    }

    Result<ConnectionStats> connection_stats(uint32_t client) const {
        return detail::fetch_struct<ConnectionStats>(nr_server_get_connection_stats, handle(), client);
    }

    Result<double> field_bytes(uint32_t client, uint32_t entity_type, uint32_t field_index = all_fields) const {
        return detail::fetch<double>(
            [&](double *sent) { return nr_server_get_field_bytes(handle(), client, entity_type, field_index, sent); });
    }

private:
    detail::EventBuffer events_;
};

NETRECKON_END

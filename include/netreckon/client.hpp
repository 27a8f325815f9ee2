#pragma once

#include "predictor.hpp"
#include "server.hpp"

#include <memory>

NETRECKON_BEGIN

using ClientConfig = detail::Config<nr_client_config, nr_client_config_init>;
using ClientStats = nr_client_stats;

/// One tick to simulate and its input, with the members of `nr_client_step`.
template <class Input>
struct ClientStep : nr_client_step {
    Input input;
};

/// The input of an entity's owner, with the members of `nr_owner_input_info`.
template <class Input>
struct OwnerInput : nr_owner_input_info {
    Input input;
};

/// A player's view of a server's world.
template <class Input = NoInput>
class Client : public detail::Object<nr_client, nr_client_destroy> {
public:
    explicit Client(const Manifest<Input> &manifest, const ClientConfig &config = {}) {
        create(nr_client_create, manifest.handle(), &config);
        if (*this) events_.reserve(manifest.mtu());
    }

    // The connection.

    Result<> set_hello(Bytes bytes) {
        return detail::outcome(nr_client_set_hello(handle(), bytes.data(), bytes.size()));
    }

    /// The errors that a peer can cause are returned, never thrown.
    Result<> receive(double now, Bytes datagram) {
        return detail::received(nr_client_receive(handle(), now, datagram.data(), datagram.size()));
    }

    /// Gives the part of `buffer` to send.
    Result<Bytes> write_packet(double now, Buffer buffer) {
        return detail::fetch_bytes(buffer, [&](size_t *length) {
            return nr_client_write_packet(handle(), now, buffer.data(), buffer.size(), length);
        });
    }

    Result<double> next_packet_time(double now) {
        return detail::fetch<double>([&](double *due) { return nr_client_next_packet_time(handle(), now, due); });
    }

    Result<> exchange(double now, Server<Input> &server, uint32_t client_id) {
        return detail::outcome(nr_client_exchange(handle(), now, server.handle(), client_id));
    }

    /// Says that the game has loaded the level of the last `EventKind::level`.
    Result<> mark_ready() { return detail::outcome(nr_client_mark_ready(handle())); }

    Result<> disconnect() { return detail::outcome(nr_client_disconnect(handle())); }

    Result<> disconnect_with(uint32_t code, const std::string &text = {}) {
        return detail::with_text(text,
                                 [&](const char *said) { return nr_client_disconnect_with(handle(), code, said); });
    }

    // Messages and events.

    Result<> send_message(uint32_t message_type, Delivery::Value delivery, Bytes bytes = {}) {
        return detail::outcome(nr_client_send_message(handle(), message_type, delivery, bytes.data(), bytes.size()));
    }

    Result<> send_on_channel(uint32_t channel, uint32_t message_type, Delivery::Value delivery, Bytes bytes = {}) {
        return detail::outcome(
            nr_client_send_on_channel(handle(), channel, message_type, delivery, bytes.data(), bytes.size()));
    }

    /// The same two, for a declared message.
    template <class Message>
    Result<> send_message(MessageType<Message> type, Delivery::Value delivery,
                          const detail::Given<Message> &message) {
        return detail::send_declared(
            type, message, [&](Bytes whole) { return send_message(type.number, delivery, whole); });
    }

    template <class Message>
    Result<> send_on_channel(uint32_t channel, MessageType<Message> type, Delivery::Value delivery,
                             const detail::Given<Message> &message) {
        return detail::send_declared(
            type, message, [&](Bytes whole) { return send_on_channel(channel, type.number, delivery, whole); });
    }

    /// `nr_client_get_transfer`, for the large message that is going to the server.
    Result<Transfer> outgoing_transfer(uint32_t channel) const {
        return detail::fetch_struct<Transfer>(nr_client_get_transfer, handle(), channel, detail::outgoing);
    }

    /// The same, for the one that is coming from it.
    Result<Transfer> incoming_transfer(uint32_t channel) const {
        return detail::fetch_struct<Transfer>(nr_client_get_transfer, handle(), channel, detail::incoming);
    }

    Result<> cancel_transfer(uint32_t channel, uint32_t message_type) {
        return detail::outcome(nr_client_cancel_transfer(handle(), channel, message_type));
    }

    /// From now on, gives `EventKind::field_changed` when that field of a type changes.
    template <class State>
    Result<> watch_field(EntityType<State> type, uint32_t field_index = all_fields) {
        return detail::outcome(nr_client_watch_field(handle(), type.index, field_index));
    }

    /// From now on, tells of a type's changes of owner and mode, and gives a reason and the last state with its despawns.
    template <class State>
    Result<> watch_lifecycle(EntityType<State> type) {
        return detail::outcome(nr_client_watch_lifecycle(handle(), type.index));
    }

    Result<Event> next_event() { return events_.fetch(nr_client_next_event, handle()); }

    // Prediction.

    Result<> advance(double now, const Input &controls) {
        return after_reading(nr_client_advance(handle(), now, &controls, detail::size_of<Input>()));
    }

    /// For a game whose clients send no input.
    template <class I = Input, class = std::enable_if_t<std::is_empty_v<I>>>
    Result<> advance(double now) {
        return advance(now, {});
    }

    /// For a local player from 1 up. Call it before `advance`, which takes player 0's.
    Result<> set_player_input(uint32_t local_player, const Input &controls) {
        return detail::outcome(nr_client_set_player_input(handle(), local_player, &controls, detail::size_of<Input>()));
    }

    Result<ClientStep<Input>> next_step() {
        return detail::fetch_with_input<ClientStep<Input>, nr_client_step>(nr_client_next_step, handle());
    }

    template <class State>
    Result<State> predicted(uint32_t id) const {
        return detail::fetch_struct<State>(nr_client_get_predicted, handle(), id);
    }

    template <class State>
    Result<> set_predicted(uint32_t id, const State &stepped) {
        return detail::outcome(nr_client_set_predicted(handle(), id, &stepped, detail::size_of<State>()));
    }

    template <class State>
    Result<> predicted_all(EntityType<State> type, Batch<State> &entities) const {
        return detail::BatchFiller::fill(entities, nr_client_get_predicted_all, handle(), type.index);
    }

    template <class State>
    Result<> set_predicted_batch(EntityType<State> type, Span<const uint32_t> ids,
                                 detail::Given<Span<const State>> states) {
        if (ids.size() != states.size()) return detail::unequal_lengths();
        return detail::outcome(
            nr_client_set_predicted_batch(handle(), type, ids.data(), states.data(), sizeof(State), ids.size()));
    }

    /// As `set_predicted`, for a game whose server calls `commit_state`. It rounds `stepped` in place just as that does.
    template <class State>
    Result<> commit_predicted(uint32_t id, State &stepped) {
        return detail::outcome(nr_client_commit_predicted(handle(), id, &stepped, detail::size_of<State>()));
    }

    template <class State>
    Result<> commit_predicted_batch(EntityType<State> type, Span<const uint32_t> ids,
                                    detail::Given<Span<State>> states) {
        if (ids.size() != states.size()) return detail::unequal_lengths();
        return detail::outcome(
            nr_client_commit_predicted_batch(handle(), type, ids.data(), states.data(), sizeof(State), ids.size()));
    }

    /// Says that an entity jumps in the step that is running.
    Result<> mark_teleport(uint32_t id) { return detail::outcome(nr_client_mark_teleport(handle(), id)); }

    /// The input that a predicted entity's owner has for the step that is running.
    Result<OwnerInput<Input>> owner_input(uint32_t id) {
        return detail::fetch_with_input<OwnerInput<Input>, nr_owner_input_info>(nr_client_get_owner_input, handle(),
                                                                                id);
    }

    /// The same, for any one of that owner's local players.
    Result<OwnerInput<Input>> player_input(uint32_t id, uint32_t local_player) {
        return detail::fetch_with_input<OwnerInput<Input>, nr_owner_input_info>(nr_client_get_player_input, handle(),
                                                                                id, local_player);
    }

    Result<> set_input_delay(uint32_t ticks) { return detail::outcome(nr_client_set_input_delay(handle(), ticks)); }

    /// Gives the provisional id. The result is true only the first time: a replay gets `Code::duplicate` and the same id,
    /// or `Code::empty` and none once the server has made or refused the entity.
    template <class State>
    Result<uint32_t> spawn(EntityType<State> type, const detail::Given<State> &start) {
        uint32_t id = 0;
        Result<> result = detail::outcome(nr_client_spawn(handle(), type, &start, sizeof start, &id));
        return {result, result || result.code() == Code::duplicate ? id : 0};
    }

    Result<> despawn(uint32_t id) { return detail::outcome(nr_client_despawn(handle(), id)); }

    // References and parents.

    Result<Reference> reference(uint32_t id) const {
        return detail::fetch<Reference>(
            [&](Reference *made) { return nr_client_get_reference(handle(), id, &made->value); });
    }

    Result<uint32_t> resolve(Reference target) const {
        return detail::fetch<uint32_t>([&](uint32_t *id) { return nr_client_resolve(handle(), target.value, id); });
    }

    /// Rewrites `moved` in place, and stores nothing. With `Reference{}` it gives the pose in the world.
    template <class State>
    Result<> reparent(uint32_t id, Reference new_parent, State &moved) {
        return detail::outcome(nr_client_reparent(handle(), id, new_parent.value, &moved, detail::size_of<State>()));
    }

    // Drawing.

    template <class State>
    Result<State> sample(EntityType<State> type, uint32_t id) {
        return detail::fetch_struct<State>(nr_client_sample, handle(), type.index, id);
    }

    template <class State>
    Result<State> sample_local(EntityType<State> type, uint32_t id) {
        return detail::fetch_struct<State>(nr_client_sample_local, handle(), type.index, id);
    }

    template <class State>
    Result<> sample_all(EntityType<State> type, Batch<State> &drawn) {
        return detail::BatchFiller::fill(drawn, nr_client_sample_all, handle(), type.index);
    }

    // Recording. A `FileRecorder` makes the first three calls for a file.

    Result<> start_recording(const RecorderConfig &config = {}) {
        return detail::outcome(nr_client_start_recording(handle(), &config));
    }

    Result<> stop_recording() { return detail::outcome(nr_client_stop_recording(handle())); }

    /// Ends any recording, and drops the chunks that have not been taken.
    Result<> abandon_recording() { return detail::outcome(nr_client_abandon_recording(handle())); }

    /// Gives the part of `room` that has the chunk. Keep that between calls, and it allocates only when it grows.
    Result<Bytes> next_chunk(std::vector<uint8_t> &room) {
        return detail::fetch_chunk(nr_client_next_chunk, handle(), room);
    }

    Result<> add_marker(uint32_t code, const std::string &text = {}) {
        return detail::with_text(text, [&](const char *said) { return nr_client_add_marker(handle(), code, said); });
    }

    RecorderStats recorder_stats() const {
        return *detail::fetch_struct<RecorderStats>(nr_client_get_recorder_stats, handle());
    }

    // Playing, for a client of `Recording::play`. From a file, these and `advance` read what they need before they return.

    Result<> set_speed(double speed) { return after_reading(nr_client_set_speed(handle(), speed)); }
    Result<> seek(double moment) { return after_reading(nr_client_seek(handle(), moment)); }
    Result<> step_recording(double ticks) { return after_reading(nr_client_step_recording(handle(), ticks)); }
    Result<> follow(uint32_t player) { return after_reading(nr_client_follow(handle(), player)); }

    template <class State>
    Result<> set_default_state(EntityType<State> type, const detail::Given<State> &state) {
        return after_reading(nr_client_set_default_state(handle(), type, &state, sizeof state));
    }

    ViewerStats viewer_stats() const {
        return *detail::fetch_struct<ViewerStats>(nr_client_get_viewer_stats, handle());
    }

    // The server's word, and figures.

    template <class State>
    Result<State> confirmed(uint32_t id) const {
        return detail::fetch_struct<State>(nr_client_get_confirmed, handle(), id);
    }

    Result<ReplicaInfo> replica_info(uint32_t id) const {
        return detail::fetch_struct<ReplicaInfo>(nr_client_get_replica_info, handle(), id);
    }

    ClientStats stats() const { return *detail::fetch_struct<ClientStats>(nr_client_get_stats, handle()); }

    Result<double> field_bytes(uint32_t entity_type, uint32_t field_index = all_fields) const {
        return detail::fetch<double>(
            [&](double *taken) { return nr_client_get_field_bytes(handle(), entity_type, field_index, taken); });
    }

    Result<Correction> next_correction() {
        return detail::fetch_struct<Correction>(nr_client_next_correction, handle());
    }

private:
    friend class Recording;

    Client(std::shared_ptr<detail::RecordingSource> source, const Manifest<Input> *manifest, const ClientConfig &config)
        : source_(std::move(source)) {
        // The library would take the null handle to mean the recording's own types.
        if (manifest && !*manifest) {
            detail::fail(Code::invalid_handle, "the manifest was never created, or was moved from");
            return;
        }
        create(nr_client_play, manifest ? manifest->handle() : nr_manifest{},
               source_ ? source_->handle() : nr_recording{}, &config);
        if (*this) events_.reserve(manifest ? manifest->mtu() : source_->mtu());
    }

    Result<> after_reading(int32_t status) {
        return source_ ? source_->catch_up(handle(), status) : detail::outcome(status);
    }

    detail::EventBuffer events_;
    /// What it plays, if anything.
    std::shared_ptr<detail::RecordingSource> source_;
};

NETRECKON_END

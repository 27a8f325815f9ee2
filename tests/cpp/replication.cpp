// Manifest, Server and Client.
#include "support.hpp"

namespace {

constexpr uint32_t player = 3, avatar = 1, target = 2;

nr::ClientConfig logging() {
    nr::ClientConfig config;
    config.max_corrections = 64;
    return config;
}

/// A host's game, one second in. The player's dot slides, and another stands at x = 500.
struct Match {
    nr::Manifest<Push> manifest{push_schema()};
    nr::EntityType<Dot> dots = manifest.add_type(dot_schema(), {}, {nr::Shape::sphere(1)});
    nr::Server<Push> server{manifest};
    nr::Client<Push> client{manifest, logging()};
    nr::Batch<Dot> batch;
    std::vector<uint32_t> clients;
    int frame = 0;

    Match() {
        server.spawn(dots, avatar, player, {}), server.spawn(dots, target, nr::no_client, {{500, 0}});
        play(60);
    }

    void play(int frames) {
        while (frames-- > 0) {
            double now = ++frame / 60.0;
            client.advance(now, {1});
            while (auto step = client.next_step()) {
                client.predicted_all(dots, batch);
                for (auto [id, dot] : batch) slide(dot, step->input);
                client.set_predicted_batch(dots, batch.ids(), batch.states());
            }
            client.exchange(now, server, player);
            while (server.next_tick(now)) serve();
            client.exchange(now, server, player);
        }
    }

    void serve() {
        server.clients(clients);
        for (uint32_t id : clients) {
            Dot dot = *server.state<Dot>(avatar);
            slide(dot, server.take_input(id)->input);
            server.set_state_batch(dots, {&avatar, 1}, {&dot, 1});
        }
    }
};

void a_client_predicts_and_is_told_why_it_was_corrected() {
    Match match;
    CHECK(match.client.confirmed<Dot>(avatar)->position.x > 30 && !match.client.predicted<Dot>(target));
    CHECK(match.client.replica_info(avatar)->mode == nr::Mode::predicted);
    CHECK(match.client.stats().state == nr::ClientState::connected);
    CHECK(*match.client.field_bytes(match.dots) > 0 && *match.server.field_bytes(player, match.dots, 0) > 0);
    while (match.client.next_correction()) {}
    match.server.set_state(avatar, Dot{{0, 9}});
    match.play(10);
    CHECK(match.client.next_correction()->server[1] == 9);
    CHECK_FAILS(match.server.set_state(avatar, Push{}), invalid_argument, "state");
    CHECK_FAILS(match.server.spawn(nr::EntityType<Dot>(), 9, player, {}), not_found, "type");
}

template <class End>
std::string next_message(End &end) {
    while (auto event = end.next_event()) {
        if (event->kind == nr::EventKind::message) return std::string(event->bytes.begin(), event->bytes.end());
    }
    return "none";
}

void messages_of_any_length_arrive() {
    Match match;
    const std::string speech(900, 'a');
    match.client.send_message(1, nr::Delivery::reliable, speech);
    match.server.send_message(nr::all_clients, 2, nr::Delivery::reliable);
    match.server.send_message(player, 2, nr::Delivery::reliable, speech);
    match.play(10);
    CHECK(next_message(match.server) == speech && next_message(match.server) == "none");
    CHECK(next_message(match.client).empty() && next_message(match.client) == speech);
    CHECK(match.client.disconnect() && match.server.disconnect(player) && match.server.stats().clients == 0);
}

void the_server_decides_what_a_client_sees() {
    Match match;
    auto &server = match.server;
    auto sees_target = [&] { return match.play(30), bool(match.client.sample(match.dots, target)); };
    CHECK(server.set_view(player, {0, 0}, 10) && !sees_target());
    CHECK(server.clear_view(player) && sees_target());
    CHECK(server.set_visibility(player, target, nr::Visibility::never) && !sees_target());
    CHECK(server.set_owner(target, player) && server.set_mode(player, target, nr::Mode::reckoned));
    CHECK(server.set_priority(player, target, 2) && server.set_bytes_per_second(player, 9000));
    CHECK(server.set_visibility(player, target, nr::Visibility::by_type) && sees_target());
    CHECK(server.replica_info(player, target)->mode == nr::Mode::reckoned);
    CHECK(server.despawn(target) && !sees_target() && server.connection_stats(player)->visible_entities == 1);
}

void shots_meet_rewound_shapes() {
    Match match;
    std::vector<nr::Hit> hits;
    match.server.set_shapes(target, {nr::Shape::sphere(5)}), match.server.teleport(target, Dot{{400, 0}});
    match.play(30);
    CHECK(match.server.rewound_state<Dot>(player, target)->position.x == 400);
    CHECK(match.server.raycast_all(player, {{-5, 0}, {1, 0}, 900}, hits) && hits.size() == 2 &&
          hits[1].distance == 400);
    CHECK(match.server.overlap(player, nr::Shape::sphere(1, {405, 0}), hits) && hits.size() == 1);
}

template <class Client, class = void>
constexpr bool advances_with_no_input = false;
template <class Client>
constexpr bool advances_with_no_input<Client, std::void_t<decltype(std::declval<Client>().advance(0))>> = true;
static_assert(advances_with_no_input<nr::Client<>> && !advances_with_no_input<nr::Client<Push>>);

void what_a_peer_can_cause_is_returned_and_never_thrown() {
    nr::ManifestConfig newer;
    newer.game_version = 2;
    nr::Server server{nr::Manifest<>()};
    nr::Client client{nr::Manifest<>(newer)};
    std::array<uint8_t, 1200> buffer;
    client.advance(0);
    auto refusal = server.receive(0, player, *client.write_packet(0, buffer));
    CHECK(refusal.failed() && *refusal.message());
    CHECK(server.receive(0, 4, {}).code() == nr::Code::bad_packet && client.receive(0, {}).failed());
    CHECK_FAILS(server.receive(0, nr::no_client, buffer), invalid_argument, "client");
}

}

void run_replication_tests() {
    RUN(a_client_predicts_and_is_told_why_it_was_corrected);
    RUN(messages_of_any_length_arrive);
    RUN(the_server_decides_what_a_client_sees);
    RUN(shots_meet_rewound_shapes);
    RUN(what_a_peer_can_cause_is_returned_and_never_thrown);
}

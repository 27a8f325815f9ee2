// The game layer over loopback sockets and over carriers, and a host.
#include "heap.hpp"
#include "layer_rig.hpp"

namespace layer {
namespace {

constexpr const char *loopback = "127.0.0.1";

/// Two ends, either of which may be a host. It stops early if the client's update fails.
template <class Update>
void play(double &now, Client &client, Update update_server, int frames = 60) {
    while (frames-- > 0 && !client.update({}, now += 1 / 60.0).failed()) update_server();
}

void play(double &now, Client &client, Server &server, int frames = 60) {
    play(now, client, [&] { server.update(now); }, frames);
}

void a_passphrase_is_needed() {
    const Game game = make_game();
    Server server = game.serve(0, "sesame", loopback);
    Client client = game.join(loopback, server.port(), std::string("sesame"));
    server.add(Hero{4});
    double now = 0;
    play(now, client, server);
    CHECK(client.is_connected() && client.all<Hero>().first()->position == 4);
    const Peer peer = server.peers()[0];
    CHECK(peer.info()->port == client.transport()->stats().port && !peer.key() && server.wait(0));
    const size_t allocations = allocations_so_far();
    play(now, client, server);
    CHECK_EQ(allocations_so_far(), allocations);

    client.close();
    Client stranger = game.join(loopback, server.port(), nr::Access::open());
    CHECK_FAILS(play(now, stranger, server), disconnected, "the server needs a passphrase");
    CHECK(!client.transport() && std::string(peer.info()->address) == loopback);
}

void a_token_names_the_user_and_the_game() {
    const nr::TokenKey key = *nr::make_key();
    const Game game = make_game(12);
    Server server = game.serve(0, nr::Access::tokens(key), loopback);
    nr::TokenConfig config;
    config.game_id = 12;
    const std::string address = "127.0.0.1:" + std::to_string(server.port());
    Client client = game.join_with_token(*nr::make_token(key, address.c_str(), 77, {}, config));
    double now = 0;
    play(now, client, server);
    CHECK(server.peers().size() == 1 && server.peers()[0].info()->user_id == 77);
    server.close();
    CHECK_FAILS(play(now, client, server), disconnected, "closed");
}

void an_end_that_cannot_start_says_why() {
    const Game game = make_game();
    const Server server = game.serve(0, nr::Access::open(), loopback);
    const char *unset = nullptr;
    CHECK_FAILS(CHECK(!game.host(server.port(), nr::Access::open(), loopback)), network, loopback);
    CHECK_FAILS(CHECK(!game.serve(0, unset, loopback)), invalid_argument, "passphrase");
    CHECK_FAILS(CHECK(!game.serve(0, std::string("a\0b", 3), loopback)), invalid_argument, "null character");
    CHECK_FAILS(CHECK(!game.join(loopback, server.port(), nr::Access::tokens({}))), invalid_argument,
                "join_with_token");
#if !NETRECKON_THROWS
    CHECK_FAILS(game.serve(0, unset, loopback).run(), invalid_state, "could not be started");
#endif
}

void a_link_slows_both_directions() {
    const Game game = make_game();
    Server server = game.serve(0, nr::Access::open(), loopback);
    Client client = game.join(loopback, server.port(), nr::Access::open());
    nr::LinkConfig slow;
    slow.delay_s = 0.2;
    server.simulate_link(slow);
    slow.delay_s = 0.1;
    server.simulate_link(slow);
    double now = 0;
    play(now, client, server, 240);
    CHECK_NEAR(client.core().stats().round_trip_s, 0.22, 0.04);

    Rig rig;
    rig.server.simulate_link(slow);
    rig.play(240);
    CHECK_NEAR(rig.bob.core().stats().round_trip_s, 0.22, 0.04);
    CHECK(!rig.server.transport() && rig.server.port() == 0);
    slow.loss = 2;
    CHECK_FAILS(rig.ann.simulate_link(slow), invalid_argument, "loss");
    rig.server.close();
    CHECK_FAILS(rig.play(1), disconnected, "closed");
}

void a_host_plays_with_a_guest() {
    const Game game = make_game();
    auto host = game.host(0, nr::Access::open(), loopback);
    Server &server = host.server();
    server.on_join([&](const Peer &peer) { server.add(Hero{}, peer); });
    Client guest = game.join(loopback, server.port(), nr::Access::open());
    double now = 0;
    const auto update_host = [&] { host.update({1, false}, now); };
    play(now, guest, update_host, 120);
    CHECK(server.peers().size() == 2 && server.peers()[0].id() == 0 && !server.peers()[0].info());
    CHECK(guest.all<Hero>().count() == 2 && guest.mine<Hero>().first()->position == 0);
    CHECK_NEAR(host.mine<Hero>().first()->position, server.peers()[0].owned<Hero>().first()->position, 1.01);
    CHECK(host.mine<Hero>().first()->position > 100);

    server.on_tick([&] { server.close(); });
    CHECK_FAILS(play(now, guest, update_host), disconnected, "closed");
    CHECK(!host);
}

void a_hosts_own_player_is_approved_by_its_hello() {
    nr::ServerConfig config;
    config.approve_clients = true;
    auto host = make_game().host(0, nr::Access::open(), loopback, config, std::string("ticket"));
    host.server().on_event([&](const nr::Event &event) {
        if (event.kind != nr::EventKind::join_request || event.bytes.size() != 6) return;
        host.server().core().accept(event.client, event.request);
    });
    for (int frame = 0; frame < 60; frame++) host.update({}, frame / 60.0);
    CHECK(host.is_connected());
}

void destroying_a_host_says_goodbye() {
    const Game game = make_game();
    Mailbox host_box, guest_box;
    host_box.connect(guest_box, 0, 5);
    std::unique_ptr<Client> host(new auto(game.host_over(host_box)));
    Client guest = game.join_over(guest_box);
    double now = 0;
    play(now, guest, [&] { host->update({}, now); });
    CHECK(host->is_connected() && guest.is_connected());
    host.reset();
    CHECK_FAILS(guest.update({}, now), disconnected, "closed");
}

void a_mismatch_is_explained_over_a_carrier() {
    Rig rig;
    Game other = make_game();
    other.add_type<Dot>("Dot", {nr::field("position", &Dot::position)});
    Mailbox mailbox;
    rig.server_box.connect(mailbox, 0, 9);
    Client client = other.join_over(mailbox);
    std::string told;
    client.on_disconnect(
        [&](const nr::Event &event) { told = event.reason == nr::Reason::mismatch ? event.text() : "?"; });
    play(rig.now, client, rig.server);
    CHECK(told.find("Dot") != told.npos && client.update({}, rig.now).code() == nr::Code::empty);
}

void strangers_are_bounded_and_forgotten() {
    nr::ServerConfig config;
    config.max_clients = 2;
    Rig rig(config);
    // Bob joins, and is then silent for longer than a stranger may be.
    play(rig.now, rig.bob, rig.server, 30);
    for (uint64_t key = 100; key < 1200; key++) rig.server_box.post(key, std::string("noise"));
    play(rig.now, rig.ann, rig.server, 4 * 60);
    CHECK(!rig.ann.is_connected() && rig.server.core().stats().refused_packets == 1025);
    play(rig.now, rig.ann, rig.server, 2 * 60);
    rig.play(10);
    CHECK(rig.ann.is_connected() && rig.bob.is_connected() && rig.peer(0).id() == 1 && rig.peer(1).id() == 1027);
}

/// A busy machine can only make the sleep longer.
void waiting_goes_by_the_games_own_clock() {
    Server server = make_game().serve(0, nr::Access::open(), loopback);
    CHECK_FAILS(server.wait(-1), invalid_argument, "max_wait_s");
    const double began = nr::monotonic_now();
    CHECK(server.update(0) && server.wait());
    CHECK(nr::monotonic_now() - began > 0.01);
}

void a_game_needs_no_input() {
    nr::Game<> game;
    game.add_type<Rocket>("Rocket", {nr::field("position", &Rocket::position)},
                          [](Rocket &rocket, nr::NoInput) { rocket.position += 1; });
    Mailbox mailbox;
    auto host = game.host_over(mailbox);
    host.server().on_join([&](const nr::Peer<> &peer) { host.server().add(Rocket{}, peer); });
    CHECK_FAILS(host.server().on_shot([](const nr::Peer<> &, nr::NoInput) {}), invalid_state, "shot");
    for (int frame = 0; frame < 60; frame++) host.update({}, frame / 60.0);
    CHECK(host.mine<Rocket>().first()->position > 50 && host.core().stats().corrections == 0);
}

}
}

void run_layer_network_tests() {
    using namespace layer;
    RUN(a_passphrase_is_needed);
    RUN(a_token_names_the_user_and_the_game);
    RUN(an_end_that_cannot_start_says_why);
    RUN(a_link_slows_both_directions);
    RUN(a_host_plays_with_a_guest);
    RUN(a_hosts_own_player_is_approved_by_its_hello);
    RUN(destroying_a_host_says_goodbye);
    RUN(a_mismatch_is_explained_over_a_carrier);
    RUN(strangers_are_bounded_and_forgotten);
    RUN(waiting_goes_by_the_games_own_clock);
    RUN(a_game_needs_no_input);
}

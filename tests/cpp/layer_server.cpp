// The game layer's declarations and its server.
#include "layer_rig.hpp"

#include <random>

namespace layer {
namespace {

static_assert(!std::is_move_constructible_v<Server> && !std::is_move_constructible_v<Client>);

void bad_declarations_change_nothing() {
    Game game = make_game();
    const nr::Field<Dot> position = nr::field("position", &Dot::position);
    CHECK_FAILS(game.add_type<Cart>("Wagon", {nr::field("position", &Cart::position)}), already_exists, "Wagon");
    CHECK_FAILS(game.add_message<Ping>("Pong"), already_exists, "Pong");
    CHECK_FAILS(game.add_type<Dot>("Dot", {position.precision(-1)}), invalid_argument, "precision");
    CHECK_FAILS(game.add_message<Dot>("Dot", {position}, nr::Delivery::reliable, 4), invalid_argument, "channel");
    CHECK_FAILS(game.add_message<Dot>("Dot"), invalid_argument, "no fields");
    CHECK_EQ(game.entity_type<Rocket>().index, 2);

    Rig rig({}, game);
    CHECK_FAILS(CHECK(!rig.server.add(Dot{})), not_found, "add_type");
    CHECK_FAILS(CHECK(rig.server.all<Dot>().empty()), not_found, "add_type");
    CHECK_FAILS(rig.server.broadcast(Dot{}), not_found, "add_message");
    CHECK_FAILS(CHECK(!rig.server.add(Hero{NAN})), invalid_argument, "position");
    CHECK_FAILS(rig.server.on_tick(nullptr), invalid_argument, "null");
    CHECK(rig.server.all<Hero>().empty() && *rig.server.id_of(*rig.server.add(Hero{})) == 1);
}

void a_tick_has_its_order() {
    Rig rig;
    rig.start();
    const Hero &hero = rig.hero(0);
    const Rocket &stray = *rig.server.add(Rocket{});
    rig.play(1);
    std::string log;
    float hero_was = hero.position, stray_was = stray.position;
    rig.server.on_input([&](const Peer &peer, const Controls &controls) {
        if (peer != rig.peer(0)) return;
        CHECK(hero.position == hero_was + controls.move && stray.position == stray_was &&
              peer.input().move == controls.move);
        log += 'i';
    });
    rig.server.on_shot([&](const Peer &, const Controls &controls) { log += controls.fire ? 's' : '?'; });
    rig.server.on_message<Say>([&](const Peer &, const Say &) { log += 'm'; });
    rig.server.on_tick([&] {
        // The stray has a zeroed input, whatever the players do.
        CHECK(stray.position == stray_was + 1);
        hero_was = hero.position;
        stray_was = stray.position;
        log += 't';
    });
    rig.server.on_tick([&] { log += ' '; });
    rig.controls.move = 2;
    rig.ann.send(Say{});
    rig.fire();
    rig.play(20);
    CHECK(log.find(" ist ") != log.npos || log.find(" mist ") != log.npos);
    CHECK(log.find(" mi") != log.npos && log.substr(log.size() - 6) == "it it " && hero.position > 20);
}

void only_states_with_a_step_are_rounded_in_place() {
    Rig rig;
    const Hero &hero = *rig.server.add(Hero{1.1f, 7});
    const Crate &crate = *rig.server.add(Crate{1.1f, {}});
    rig.play(2);
    CHECK((hero.position == 1 || hero.position == 1.25f) && hero.note == 7 && crate.position == 1.1f);
}

void the_games_own_object_is_synced() {
    struct Actor {
        std::string name = "not a plain struct";
        Hero state;
    } actor;
    Rig rig;
    rig.play(30);
    rig.server.attach(actor.state, rig.peer(0));
    CHECK_FAILS(rig.server.attach(actor.state), already_exists, "added already");
    CHECK(rig.server.all<Hero>().first() == &actor.state && rig.server.owner_of(actor.state) == rig.peer(0));
    actor.state.health = 40;
    rig.controls.move = 1;
    rig.play();
    CHECK(actor.state.position > 40 && rig.bob.all<Hero>().first()->health == 40);

    CHECK(rig.server.remove(actor.state).code() == nr::Code::ok);
    CHECK(rig.server.remove(actor.state).code() == nr::Code::empty);
    const float left_at = actor.state.position;
    rig.play();
    CHECK(actor.state.position == left_at && rig.bob.all<Hero>().empty());
}

void a_loop_may_add_and_remove() {
    Rig rig;
    std::vector<Crate *> crates;
    for (int index = 0; index < 4; index++) crates.push_back(rig.server.add(Crate{static_cast<float>(index), {}}));
    std::string visited;
    for (Crate &crate : rig.server.all<Crate>()) {
        rig.server.remove(*crates[1]);
        if (&crate == crates[2]) rig.server.remove(crate);
        for (int count = 0; count < 50; count++) rig.server.add(Crate{9, {}});
        visited += std::to_string(static_cast<int>(crate.position));
    }
    CHECK(visited == "023");
    rig.play();
    CHECK(rig.server.all<Crate>().count() == 152 && rig.ann.all<Crate>().count() == 152);
    CHECK(rig.server.find<Crate>(4) == crates[3] && crates[3]->position == 3);
    CHECK(!rig.server.find<Crate>(2) && !rig.server.find<Hero>(4));
    CHECK_EQ(*rig.server.id_of(*rig.server.add(Crate{})), 155);
}

void a_handler_may_set_handlers_and_close() {
    Rig rig;
    rig.start();
    const Peer peer = rig.peer(0);
    int ticks = 0, added_calls = 0;
    rig.server.on_tick([&] {
        for (int count = 0; count < 20; count++) rig.server.on_tick([&] { added_calls++; });
        CHECK_FAILS(rig.server.update(rig.now), busy, "own handlers");
        if (++ticks == 2) rig.server.close();
    });
    rig.now += 0.1;
    CHECK(rig.server.update(rig.now).code() == nr::Code::empty && ticks == 2 && added_calls == 20);
    CHECK(!rig.server && rig.server.peers().empty() && !peer.is_connected() && rig.server.run());
    CHECK_FAILS(rig.play(10), disconnected, "the server closed the connection");
}

void run_ends_when_a_handler_closes() {
    Mailbox mailbox;
    Server server = make_game().serve_over(mailbox);
    int ticks = 0;
    server.on_tick([&] {
        if (++ticks == 2) server.close();
    });
    CHECK(server.run() && ticks == 2);
}

void a_leaver_takes_along_what_it_still_owns() {
    Peer kept;
    {
        Rig rig;
        rig.start();
        kept = rig.peer(0);
        CHECK(kept.id() == 1 && kept.key() == Rig::ann_key && !kept.info() && rig.peer(1).id() == 2);
        Crate &gift = *rig.server.add(Crate{}, kept);
        auto own = std::make_unique<Crate>();
        rig.server.attach(*own, kept);
        rig.server.on_leave([&](const Peer &peer, const nr::Event &event) {
            CHECK(peer == kept && event.reason == nr::Reason::closed && peer.owned<Crate>().count() == 2);
            rig.server.set_owner(gift, rig.peer(0));
            own.reset();
        });
        rig.ann.close();
        rig.play();
        CHECK(!own && rig.server.all<Hero>().count() == 1 && rig.server.all<Crate>().count() == 1);
        CHECK(rig.bob.mine<Crate>().count() == 1 && kept.owned<Hero>().empty());
        CHECK(rig.server.add(Hero{}, kept) && rig.server.all<Hero>().count() == 1);
    }
    CHECK(kept.send(Say{}).code() == nr::Code::empty && kept.disconnect().code() == nr::Code::empty);
    CHECK(!Peer() && Peer().send(Say{}).code() == nr::Code::empty && Peer().owned<Hero>().empty());
    Rig other;
    CHECK_FAILS(other.server.add(Hero{}, kept), invalid_argument, "another server");
}

void a_peer_can_be_sent_away_in_mid_tick() {
    Rig rig;
    rig.start();
    std::string told;
    rig.ann.on_disconnect([&](const nr::Event &event) { told = std::to_string(event.code) + event.text(); });
    rig.bob.on_disconnect([](const nr::Event &) {});
    rig.server.on_shot([](const Peer &, const Controls &) {});
    rig.server.on_input([&](const Peer &peer, const Controls &) {
        peer.disconnect(7, "cheat");
        CHECK(peer.send(Say{}).code() == nr::Code::empty);
        // The layer learns of this one from the send.
        rig.server.core().disconnect(2);
        CHECK(rig.server.peers().size() == 1 && rig.peer(0).id() == 2 && !rig.peer(1));
        CHECK(rig.peer(0).send(Say{}).code() == nr::Code::empty && rig.server.peers().empty());
    });
    rig.play(10);
    CHECK(told == "7cheat" && rig.server.peers().empty() && rig.server.all<Hero>().empty());
}

void a_peer_that_is_sent_away_leaves_peers_at_once() {
    Rig rig;
    rig.start();
    const Peer bob = rig.peer(1);
    std::string log;
    rig.bob.on_disconnect([](const nr::Event &) {});
    rig.server.on_leave([&](const Peer &peer, const nr::Event &) {
        log += peer == bob && peer.owned<Hero>().first() ? "left " : "? ";
    });
    rig.server.on_tick([&] {
        for (const Peer &peer : rig.server.peers()) {
            bob.disconnect();
            CHECK(rig.server.core().clear_view(peer.id()).code() == nr::Code::ok);
            log += std::to_string(peer.id()) + " ";
        }
    });
    rig.play(10);
    CHECK(log.rfind("1 left 1 1 ", 0) == 0 && rig.server.all<Hero>().count() == 1);
}

void peers_that_leave_together_are_all_gone_from_peers() {
    Rig rig;
    rig.start();
    std::string left;
    rig.server.on_leave([&](const Peer &, const nr::Event &) { left += std::to_string(rig.server.peers().size()); });
    rig.ann.close();
    rig.bob.close();
    rig.play(10);
    CHECK(left == "00");
}

void a_message_with_no_members_is_part_of_the_handshake() {
    struct Ready {};
    Game longer = make_game();
    longer.add_message<Ready>("Ready");
    Mailbox server_box, client_box;
    server_box.connect(client_box, 0, 1);
    Server server = make_game().serve_over(server_box);
    Client client = longer.join_over(client_box);
    uint32_t reason = 0;
    client.on_disconnect([&](const nr::Event &event) { reason = event.reason; });
    for (int frame = 0; frame < 30; frame++) {
        client.update({}, frame / 60.0);
        server.update(frame / 60.0);
    }
    CHECK(reason == nr::Reason::mismatch);
}

void a_full_backlog_costs_only_that_peer() {
    nr::ServerConfig config;
    config.max_messages = 4;
    Rig rig(config);
    rig.start();
    std::string told;
    rig.ann.on_disconnect([&](const nr::Event &event) { told = event.text(); });
    const Peer ann = rig.peer(0);
    for (int count = 0; count < 10; count++) CHECK(!ann.send(Say{}).failed());
    // The code that sent those can still ask the core about it.
    CHECK(rig.server.peers().size() == 1 && rig.server.core().clear_view(ann.id()).code() == nr::Code::ok);
    rig.play(10);
    CHECK(told.find("backlog") != told.npos && rig.server.peers().size() == 1 && rig.bob.is_connected());
    CHECK_EQ(nr::detail::fit_goodbye(std::string(199, 'x') + "\xC3\xA9").size(), 199);
}

void an_owner_with_authority_is_read_back() {
    Rig rig;
    rig.start();
    Cart &cart = *rig.server.add(Cart{});
    rig.play(30);
    cart.position = 500;
    rig.server.set_owner(cart, rig.peer(0));
    rig.play(30);
    rig.ann.on_step([&](const Controls &, const Step &) {
        for (Cart &own : rig.ann.predicted<Cart>()) own.position = own.position < 520 ? own.position + 1 : 520;
    });
    rig.server.on_tick([&] { CHECK(cart.position >= 500); });
    rig.play();
    CHECK(cart.position == 520 && rig.bob.all<Cart>().first()->position == 520);
    cart.position = 0;
    rig.play(2);
    CHECK(cart.position == 520);
}

void an_object_that_changes_hands_takes_that_ticks_step_as_if_it_had_not() {
    Rig rig;
    rig.start();
    rig.controls.move = 2;
    rig.play();
    const Rocket &ball = *rig.server.add(Rocket{});
    std::minstd_rand chance(2);
    float expected = 1;
    rig.server.on_input([&](const Peer &, const Controls &) { rig.server.set_owner(ball, rig.peer(chance() % 3)); });
    rig.server.on_tick([&] {
        CHECK(ball.position == expected);
        expected += 1 + rig.server.owner_of(ball).input().move;
    });
    rig.play();
    CHECK(ball.position > 70);
}

void a_ticks_events_see_what_an_owner_with_authority_last_said() {
    Rig rig;
    rig.start();
    const Cart &cart = *rig.server.add(Cart{}, rig.peer(0));
    std::optional<float> heard_at;
    int compared = 0;
    rig.server.on_message<Say>([&](const Peer &, const Say &) { heard_at = cart.position; });
    rig.server.on_tick([&] {
        if (const std::optional<float> heard = std::exchange(heard_at, {})) {
            CHECK(*heard == cart.position);
            compared++;
        }
    });
    rig.controls.move = 1;
    for (int frame = 0; frame < 60; frame++) {
        rig.ann.send(Say{});
        rig.play(1);
    }
    CHECK(compared > 20 && cart.position > 20);
}

void a_teleport_is_not_drawn_on_the_way() {
    Rig rig;
    rig.start();
    rig.hero(0).position = 100;
    rig.server.teleport(rig.hero(0));
    const Hero &drawn = *rig.bob.find<Hero>(*rig.server.id_of(rig.hero(0)));
    for (int frame = 0; frame < 30; frame++) {
        rig.play(1);
        CHECK(drawn.position == 0 || drawn.position == 100);
    }
    CHECK(drawn.position == 100);
}

void a_pause_can_be_ended_by_a_message() {
    Rig rig;
    rig.start();
    int ticks = 0;
    rig.server.on_tick([&] { ticks++; });
    rig.server.on_message<Ping>([&](const Peer &, const Ping &) { rig.server.core().set_time_scale(1); });
    rig.server.core().set_time_scale(0);
    rig.play(30);
    CHECK_EQ(ticks, 0);
    rig.ann.send(Ping{});
    rig.play(30);
    CHECK(ticks > 20);
}

void other_events_reach_on_event() {
    nr::ServerConfig config;
    config.approve_clients = true;
    Rig rig(config);
    std::string log;
    uint32_t refusal = 0;
    rig.bob.on_disconnect([&](const nr::Event &event) { refusal = event.reason; });
    rig.server.on_message<Ping>([&](const Peer &, const Ping &) { log += "ping "; });
    rig.server.on_event([&](const nr::Event &event) {
        if (event.kind == nr::EventKind::message) log += "plain" + std::to_string(event.message_type) + " ";
        if (event.kind != nr::EventKind::join_request) return;
        if (event.bytes.size() == 3) rig.server.core().accept(event.client, event.request);
        else rig.server.core().refuse(event.client, event.request);
    });
    CHECK_FAILS(rig.ann.core().send_on_channel(2, 1, nr::Delivery::reliable, std::string("too long for a Ping")),
                invalid_argument, "no fields");
    rig.ann.send(Ping{});
    rig.ann.core().send_on_channel(2, 50, nr::Delivery::reliable);
    rig.play();
    CHECK(log == "ping plain50 " && refusal == nr::Reason::refused);
}

void a_level_clears_the_objects() {
    Rig rig;
    rig.start();
    rig.server.begin_level(3);
    CHECK(rig.server.all<Hero>().empty() && rig.peer(0).owned<Hero>().empty());
    rig.server.add(Hero{5});
    rig.play();
    CHECK(rig.ann.all<Hero>().count() == 1 && rig.ann.all<Hero>().first()->position == 5);
}

#if NETRECKON_HAS_EXCEPTIONS
void a_handler_that_throws_leaves_the_server_sound() {
    Rig rig;
    rig.start();
    rig.server.on_leave([](const Peer &, const nr::Event &) { throw 7; });
    rig.ann.close();
    int caught = 0;
    try {
        rig.play();
    } catch (int thrown) {
        caught = thrown;
    }
    rig.play();
    CHECK(caught == 7 && rig.server.all<Hero>().count() == 1 && rig.bob.all<Hero>().count() == 1);
}

void handlers_that_throw_in_every_frame_cut_no_connection() {
    Rig rig;
    rig.start();
    rig.server.add(Crate{});
    rig.play();
    int heard = 0, caught = 0;
    rig.ann.on_message<Say>([&](const Say &) { heard++; });
    rig.ann.on_step([](const Controls &, const Step &) { throw 7; });
    rig.server.on_tick([&] {
        rig.server.broadcast(Say{});
        throw 7;
    });
    for (int frame = 0; frame < 20 * 60; frame++) {
        rig.now += 1.0 / 60;
        try {
            rig.server.update(rig.now);
        } catch (int) {
            caught++;
        }
        try {
            rig.ann.update({}, rig.now);
        } catch (int) {
            caught++;
        }
    }
    CHECK(caught > 30 * 60 && heard > 19 * 60 && rig.peer(0).is_connected() && rig.ann.is_connected());
}
#endif

}
}

void run_layer_server_tests() {
    using namespace layer;
    RUN(bad_declarations_change_nothing);
    RUN(a_tick_has_its_order);
    RUN(only_states_with_a_step_are_rounded_in_place);
    RUN(the_games_own_object_is_synced);
    RUN(a_loop_may_add_and_remove);
    RUN(a_handler_may_set_handlers_and_close);
    RUN(run_ends_when_a_handler_closes);
    RUN(a_leaver_takes_along_what_it_still_owns);
    RUN(a_peer_can_be_sent_away_in_mid_tick);
    RUN(a_peer_that_is_sent_away_leaves_peers_at_once);
    RUN(peers_that_leave_together_are_all_gone_from_peers);
    RUN(a_message_with_no_members_is_part_of_the_handshake);
    RUN(a_full_backlog_costs_only_that_peer);
    RUN(an_owner_with_authority_is_read_back);
    RUN(an_object_that_changes_hands_takes_that_ticks_step_as_if_it_had_not);
    RUN(a_ticks_events_see_what_an_owner_with_authority_last_said);
    RUN(a_teleport_is_not_drawn_on_the_way);
    RUN(a_pause_can_be_ended_by_a_message);
    RUN(other_events_reach_on_event);
    RUN(a_level_clears_the_objects);
#if NETRECKON_HAS_EXCEPTIONS
    RUN(a_handler_that_throws_leaves_the_server_sound);
    RUN(handlers_that_throw_in_every_frame_cut_no_connection);
#endif
}

// The game layer's client.
#include "heap.hpp"
#include "layer_rig.hpp"

namespace layer {
namespace {

/// A shot makes a rocket, which ends at 30. Both ends do the same.
void arm(Rig &rig) {
    rig.server.on_input([&rig](const Peer &peer, const Controls &controls) {
        for (Rocket &rocket : peer.owned<Rocket>()) {
            if (rocket.position >= 30) rig.server.remove(rocket);
        }
        if (controls.fire) rig.server.add(Rocket{}, peer);
    });
    rig.ann.on_step([&rig](const Controls &controls, const Step &) {
        for (Rocket &rocket : rig.ann.predicted<Rocket>()) {
            if (rocket.position >= 30 && rig.ann.is_mine(rocket)) rig.ann.despawn(rocket);
        }
        if (controls.fire) rig.ann.spawn(Rocket{});
    });
}

/// Motion of less than the precision shows up any difference in where the two ends round.
void predict_with(const nr::ServerConfig &config, int frames_between_updates) {
    Rig rig(config);
    rig.start();
    rig.slow_down();
    rig.server.on_input([](const Peer &peer, const Controls &controls) {
        peer.owned<Hero>().first()->position += controls.move / 3;
    });
    rig.ann.on_step([&](const Controls &controls, const Step &) {
        for (Hero &hero : rig.ann.predicted<Hero>()) hero.position += controls.move / 3;
    });
    const Hero &own = *rig.ann.mine<Hero>().first();
    const uint64_t corrections = rig.ann.core().stats().corrections;
    rig.controls.move = 0.3f;
    rig.play(3);
    CHECK(own.position > 0 && rig.hero(0).position == 0);
    for (int frame = 1; frame <= 120; frame++) {
        rig.now += 1 / 60.0;
        if (frame % frames_between_updates == 0) rig.ann.update(rig.controls, rig.now);
        rig.server.update(rig.now);
    }
    rig.controls.move = 0;
    rig.play();
    CHECK(own.position > 40 && own.position == rig.hero(0).position && rig.hero(1).position == 0);
    CHECK_EQ(rig.ann.core().stats().corrections, corrections);
    CHECK_FAILS(rig.ann.predicted<Hero>(), invalid_state, "on_step");
}

void the_own_object_is_predicted_exactly() { predict_with({}, 1); }

void so_it_is_with_several_inputs_in_a_tick() {
    nr::ServerConfig config;
    config.missing_input = nr::Missing::wait;
    predict_with(config, 12);
}

void an_object_lasts_from_spawn_to_despawn() {
    Rig rig;
    std::string log;
    Crate *seen = nullptr;
    rig.ann.on_connect([&] { log += "connect "; });
    rig.ann.on_spawn<Crate>([&](Crate &crate, const nr::Event &) {
        CHECK(crate.position == 5 && rig.ann.all<Crate>().first() == &crate);
        seen = &crate;
    });
    rig.ann.on_despawn<Crate>([&](Crate &crate, const nr::Event &event) {
        CHECK(&crate == seen && crate.position == 9 && event.departure == nr::Departure::despawned);
        CHECK(*rig.ann.id_of(crate) == event.entity && rig.ann.all<Crate>().empty());
        log += "despawn";
    });
    CHECK(!rig.ann.is_connected());
    rig.start();
    Crate &crate = *rig.server.add(Crate{5, {}}, rig.peer(0));
    rig.play(30);
    CHECK(seen && rig.ann.is_mine(*seen) && rig.bob.mine<Crate>().empty() && rig.ann.is_connected());
    // With no step there is nothing to predict.
    CHECK(rig.ann.core().replica_info(*rig.ann.id_of(*seen))->mode == nr::Mode::interpolated);

    crate.position = 7;
    rig.server.set_owner(crate, {});
    rig.play(30);
    CHECK(seen->position == 7 && !rig.ann.is_mine(*seen) && !rig.server.owner_of(crate));
    crate.position = 9;
    rig.server.remove(crate);
    rig.play(30);
    CHECK(log == "connect despawn");
}

void a_life_too_short_to_draw_is_told_with_its_state() {
    Rig rig;
    rig.start();
    std::string log;
    const auto note = [&](const char *what, const Crate &crate) {
        log += what + std::to_string(static_cast<int>(crate.position));
    };
    rig.ann.on_spawn<Crate>([&](Crate &crate, const nr::Event &) { note("spawn", crate); });
    rig.ann.on_message_to<Crate, Say>(
        [&](Crate &crate, const Say &say) { note(say.number == 3 ? " say" : " ?", crate); });
    rig.ann.on_despawn<Crate>([&](Crate &crate, const nr::Event &) { note(" despawn", crate); });
    Crate &crate = *rig.server.add(Crate{8, {}});
    rig.server.send_to(crate, Say{3});
    rig.play(4);
    crate.position = 9;
    rig.server.remove(crate);
    // Ann's frame takes a quarter of a second.
    for (int frame = 0; frame < 15; frame++) rig.server.update(rig.now += 1 / 60.0);
    rig.play();
    CHECK(log == "spawn8 say8 despawn9");
}

void a_factory_has_the_games_own_objects_drawn_into() {
    struct Sprite : Hero {
        uint8_t layer = 9;
        std::string name = "not a plain struct";
    };
    Rig rig;
    std::vector<Sprite *> sprites;
    rig.bob.set_factory<Hero>([&](const Hero &first) -> Hero & {
        CHECK_EQ(first.health, 100);
        Sprite &sprite = *sprites.emplace_back(new Sprite);
        sprite.note = 77;
        sprite.health = 0;
        return sprite;
    });
    rig.bob.on_spawn<Hero>([&](Hero &hero, const nr::Event &) { CHECK(&hero == sprites.back() && hero.health == 100); });
    rig.bob.on_despawn<Hero>([&](Hero &hero, const nr::Event &) {
        auto *sprite = static_cast<Sprite *>(&hero);
        CHECK(sprite->note == 77 && sprite->layer == 9);
        sprites.erase(std::find(sprites.begin(), sprites.end(), sprite));
        delete sprite;
    });
    rig.start();
    rig.controls.move = 1;
    rig.play();
    CHECK(sprites.size() == 2 && sprites[0]->position + sprites[1]->position > 40);
    rig.server.begin_level(1);
    rig.play();
    CHECK(sprites.empty());

    Crate only;
    rig.bob.set_factory<Crate>([&](const Crate &) -> Crate & { return only; });
    rig.server.add(Crate{});
    rig.server.add(Crate{});
    CHECK_FAILS(rig.play(), already_exists, "factory");
    CHECK_EQ(rig.bob.all<Crate>().count(), 2);
}

void other_members_stay_with_their_object() {
    Rig rig;
    rig.bob.on_spawn<Hero>([](Hero &hero, const nr::Event &) { hero.note = hero.health; });
    rig.start();
    uint64_t seed = 1;
    for (uint8_t health = 0; health < 100; health++) {
        rig.server.add(Hero{0, 0, health});
        for (const Hero &hero : rig.server.all<Hero>()) {
            if (random_unit(&seed) < 0.05) rig.server.remove(hero);
        }
        rig.play(2);
        for (const Hero &hero : rig.bob.all<Hero>()) CHECK_EQ(hero.note, hero.health);
    }
    CHECK(rig.bob.all<Hero>().count() > 10);
}

void a_confirmed_spawn_keeps_its_object() {
    Rig rig;
    rig.start();
    rig.slow_down();
    arm(rig);
    std::string log;
    rig.ann.on_spawn<Rocket>([&](Rocket &, const nr::Event &) { log += "spawn "; });
    rig.ann.on_despawn<Rocket>([&](Rocket &rocket, const nr::Event &event) {
        log += rocket.position == 30 && event.departure == nr::Departure::predicted ? "despawn" : "?";
    });
    const uint64_t corrections = rig.ann.core().stats().corrections;
    rig.fire();
    rig.play(2);
    const Rocket *rocket = rig.ann.mine<Rocket>().first();
    CHECK(rocket && *rig.ann.id_of(*rocket) >= nr::first_provisional_id && rig.server.all<Rocket>().empty());
    rig.play(20);
    CHECK(rig.ann.find<Rocket>(*rig.server.id_of(*rig.server.all<Rocket>().first())) == rocket &&
          rocket->position > 15);
    rig.play();
    CHECK(log == "spawn despawn" && rig.server.all<Rocket>().empty());
    CHECK_EQ(rig.ann.core().stats().corrections, corrections);
}

void a_spawn_is_stepped_by_the_later_inputs_of_its_tick() {
    nr::ServerConfig config;
    config.missing_input = nr::Missing::wait;
    Rig rig(config);
    rig.start();
    const Rocket *rocket = nullptr;
    int inputs_since = 0, ticks_since = 0;
    rig.server.on_input([&](const Peer &peer, const Controls &controls) {
        if (peer != rig.peer(0)) return;
        if (rocket) inputs_since++;
        else if (controls.move > 0) rocket = rig.server.add(Rocket{}, peer);
    });
    rig.server.on_tick([&] { ticks_since += rocket != nullptr; });
    // Ann stalls, and the server then catches up on her inputs.
    for (int frame = 0; frame < 20; frame++) rig.server.update(rig.now += 1 / 60.0);
    rig.controls.move = 1;
    rig.play();
    CHECK(inputs_since > ticks_since);
    CHECK_EQ(rocket->position, 2 * inputs_since);
}

void an_object_of_nobodys_is_stepped_with_a_zeroed_input() {
    Rig rig;
    rig.start();
    const uint32_t id = *rig.server.id_of(*rig.server.add(Hero{3}));
    rig.server.core().set_mode(rig.peer(0).id(), id, nr::Mode::predicted);
    int checks = 0;
    rig.ann.on_step([&](const Controls &, const Step &) {
        for (const Hero &hero : rig.ann.predicted<Hero>()) {
            if (*rig.ann.id_of(hero) != id) continue;
            CHECK(hero.position == 3 && !rig.ann.is_mine(hero));
            checks++;
        }
    });
    rig.controls.move = 1;
    rig.play();
    CHECK(checks > 30);
}

void a_change_has_both_states() {
    Rig rig;
    rig.start();
    int damage = 0;
    const Hero *victim = nullptr;
    rig.bob.on_change<Hero>("position", [](Hero &, const Hero &, const Hero &) {});
    rig.bob.on_change<Hero>("health", [&](Hero &hero, const Hero &before, const Hero &after) {
        damage += before.health - after.health;
        victim = &hero;
    });
    CHECK_FAILS(rig.bob.on_change<Hero>("note", [](Hero &, const Hero &, const Hero &) {}), not_found, "note");
    rig.hero(0).health = 70;
    rig.hero(0).position = 4;
    rig.play();
    CHECK(damage == 30 && victim == rig.bob.find<Hero>(*rig.server.id_of(rig.hero(0))));
}

void messages_and_references_find_their_objects() {
    Rig rig;
    int heard = 0, addressed = 0, plain = 0;
    rig.server.on_message<Say>([&](const Peer &peer, const Say &say) {
        peer.send(Say{say.number});
        rig.server.broadcast(Say{10 * say.number});
    });
    rig.ann.on_message<Say>([&](const Say &say) { heard += say.number; });
    rig.ann.on_message_to<Hero, Say>(
        [&](Hero &hero, const Say &say) { addressed += rig.ann.is_mine(hero) ? say.number : -1; });
    rig.ann.on_event([&](const nr::Event &event) { plain += event.kind == nr::EventKind::message; });
    rig.ann.send(Say{1});
    rig.start();
    const Crate &crate = *rig.server.add(Crate{0, rig.server.reference(rig.hero(0))});
    rig.server.send_to(rig.hero(0), Say{100});
    rig.server.send_to(crate, Say{1000});
    rig.server.core().send_message(nr::all_clients, 50, nr::Delivery::reliable);
    rig.play();
    CHECK(heard == 1111 && addressed == 100 && plain == 1);

    const nr::Reference holder = rig.ann.all<Crate>().first()->holder;
    Hero *own = rig.ann.mine<Hero>().first();
    CHECK(rig.ann.resolve<Hero>(holder) == own && rig.ann.reference(*own) == holder && !rig.ann.resolve<Crate>(holder));
    CHECK(rig.server.resolve<Hero>(crate.holder) == &rig.hero(0) && !rig.server.reference(Hero{}));
}

void a_handler_may_close_the_client() {
    Rig rig;
    rig.start();
    int heard = 0;
    rig.ann.on_message<Say>([&](const Say &) {
        heard++;
        rig.ann.close();
    });
    rig.server.broadcast(Say{});
    rig.server.broadcast(Say{});
    rig.play();
    CHECK(heard == 1 && !rig.ann && !rig.ann.is_connected() && rig.server.peers().size() == 1);
    CHECK(rig.ann.send(Say{}).code() == nr::Code::empty && rig.ann.update({}, rig.now).code() == nr::Code::empty);
}

void a_warmed_up_frame_allocates_nothing() {
    Rig rig;
    rig.start();
    rig.slow_down();
    arm(rig);
    int spawns = 0, heard = 0;
    rig.bob.on_spawn<Rocket>([&](Rocket &, const nr::Event &) { spawns++; });
    rig.bob.on_change<Hero>("health", [&](Hero &, const Hero &, const Hero &) { heard++; });
    rig.bob.on_message<Say>([&](const Say &) { heard++; });
    rig.server.on_message<Say>([&](const Peer &peer, const Say &say) {
        peer.owned<Hero>().first()->health++;
        rig.server.broadcast(say);
    });
    const auto play_rounds = [&](int rounds, int frames_apart) {
        while (rounds-- > 0) {
            rig.ann.send(Say{});
            rig.fire();
            rig.play(frames_apart);
        }
    };
    play_rounds(20, 2);
    const size_t before = allocations_so_far();
    play_rounds(40, 6);
    CHECK_EQ(allocations_so_far() - before, 0);
    CHECK(spawns > 50 && heard > 100);
}

}
}

void run_layer_client_tests() {
    using namespace layer;
    RUN(the_own_object_is_predicted_exactly);
    RUN(so_it_is_with_several_inputs_in_a_tick);
    RUN(an_object_lasts_from_spawn_to_despawn);
    RUN(a_life_too_short_to_draw_is_told_with_its_state);
    RUN(a_factory_has_the_games_own_objects_drawn_into);
    RUN(other_members_stay_with_their_object);
    RUN(a_confirmed_spawn_keeps_its_object);
    RUN(a_spawn_is_stepped_by_the_later_inputs_of_its_tick);
    RUN(an_object_of_nobodys_is_stepped_with_a_zeroed_input);
    RUN(a_change_has_both_states);
    RUN(messages_and_references_find_their_objects);
    RUN(a_handler_may_close_the_client);
    RUN(a_warmed_up_frame_allocates_nothing);
}

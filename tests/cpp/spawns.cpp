// Spawns and despawns that a client predicts.
#include "game.hpp"

#include <vector>

namespace {

struct Trigger {
    bool pulled;
};

nr::TypeConfig predicting() {
    nr::TypeConfig config;
    config.predict_spawns = true;
    return config;
}

/// A rocket flies a unit a tick, and bursts at 40.
struct Range {
    nr::Manifest<Trigger> manifest{
        nr::Schema<Trigger>("Trigger", {nr::field("pulled", &Trigger::pulled).input_role(nr::InputRole::one_shot)})};
    nr::EntityType<Dot> rockets = manifest.add_type(dot_schema(), predicting());
    nr::EntityType<Push> gunners = manifest.add_type(push_schema());
    Game<Trigger> game{manifest};
    nr::Batch<Dot> flying;
    std::vector<nr_event> events;
    std::vector<nr::Result<uint32_t>> spawns;
    Dot last{};
    bool is_jammed = false, is_flying = false;

    Range() {
        game.server.spawn(gunners, 1, game.me, {});
        game.on_tick = [this] { tick(); };
        game.on_step = [this](const nr::ClientStep<Trigger> &next) { step(next.input); };
        game.play();
        game.on_client_event = [this](const nr::Event &event) {
            events.push_back(event);
            last = event.last_state<Dot>().value_or(last);
        };
    }

    void tick() {
        if (is_flying) {
            Dot rocket = *game.server.state<Dot>(100);
            is_flying = ++rocket.position.x < 40;
            game.server.set_state(100, rocket);
            if (!is_flying) game.server.despawn(100);
        }
        if (game.server.take_input(game.me)->input.pulled && !is_jammed) {
            game.server.spawn(rockets, 100, game.me, {});
            is_flying = true;
        }
    }

    void step(const Trigger &trigger) {
        game.client.predicted_all(rockets, flying);
        for (auto [id, rocket] : flying) {
            rocket.position.x++;
            game.client.set_predicted(id, rocket);
            if (rocket.position.x >= 40) game.client.despawn(id);
        }
        if (trigger.pulled) spawns.push_back(game.client.spawn(rockets, {}));
    }
};

void a_rocket_is_drawn_at_once_and_then_confirmed() {
    Range range;
    range.game.press({true});
    range.game.play(2);
    const uint32_t provisional = *range.spawns.at(0);
    CHECK(provisional >= nr::first_provisional_id && range.game.client.sample(range.rockets, provisional));
    range.game.play(90);
    CHECK_EQ(range.events.size(), 3);
    const nr_event spawned = range.events.at(0), confirmed = range.events.at(1), burst = range.events.at(2);
    CHECK(spawned.kind == nr::EventKind::spawned && spawned.entity == provisional && !spawned.repeated);
    CHECK(confirmed.kind == nr::EventKind::spawn_confirmed && confirmed.provisional_id == provisional);
    CHECK(confirmed.entity == 100 && burst.departure == nr::Departure::predicted && range.last.position.x == 40);
}

void a_replay_gets_the_same_id() {
    Range range;
    range.game.server.set_state(1, Push{5});
    range.game.press({true});
    range.game.play();
    CHECK(range.spawns.at(0) && range.spawns.at(1).code() == nr::Code::duplicate && *range.spawns[1] == *range.spawns[0]);
}

void a_rocket_that_the_server_does_not_fire_is_refused() {
    Range range;
    range.is_jammed = true;
    range.game.press({true});
    range.game.play(90);
    int refusals = 0, removals = 0;
    for (const nr_event &event : range.events) {
        refusals += event.kind == nr::EventKind::spawn_refused && event.provisional_id == *range.spawns.at(0);
        removals += event.departure == nr::Departure::refused;
    }
    CHECK(refusals == 1 && removals == 1);
}

void bad_spawns_are_refused() {
    Range range;
    auto &game = range.game;
    CHECK_FAILS(game.client.spawn(range.rockets, {}), invalid_state, "step");
    CHECK_FAILS(game.server.spawn(range.rockets, nr::first_provisional_id, game.me, {}), invalid_argument, "id");
    game.client.advance(game.now + 0.05, {});
    CHECK(static_cast<bool>(game.client.next_step()));
    CHECK_FAILS(game.client.spawn(range.gunners, {}), invalid_state, "predict_spawns");
    CHECK_FAILS(game.client.despawn(77), not_found, "77");
}

}

void run_spawn_tests() {
    RUN(a_rocket_is_drawn_at_once_and_then_confirmed);
    RUN(a_replay_gets_the_same_id);
    RUN(a_rocket_that_the_server_does_not_fire_is_refused);
    RUN(bad_spawns_are_refused);
}

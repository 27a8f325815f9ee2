#include "client.hpp"

#include "step.hpp"

#include <cstdio>

GameClient::GameClient(const Game &game, const Name &player_name) : net(game.manifest), name(player_name), game_(game) {
    // The message waits for the connection.
    net.send_message(game.join, nr::Delivery::reliable, Join{name});
}

void GameClient::frame(double now, const Controls &controls) {
    // Predict each tick that is due. After a correction, the ticks to replay come first.
    net.advance(now, controls);
    while (const auto due = net.next_step()) {
        step(due->input);
    }

    // Events come after the steps, since they tell of what those spawned and despawned.
    while (const auto event = net.next_event()) {
        if (const auto kill = event->message(game_.kill)) {
            hear_of_kill(now, *kill);
        } else if (event->entity_type == game_.rocket) {
            hear_of_rocket(now, *event);
        }
    }
}

/// One tick of whatever this client predicts, in the server's order.
void GameClient::step(const Controls &controls) {
    // The car is predicted only while this player drives it.
    if (auto car = net.predicted<Carrier>(car_id)) {
        drive(*car, controls);
        net.commit_predicted(car_id, *car);
    }

    net.predicted_all(game_.rocket, rockets_);
    for (auto [id, rocket] : rockets_) {
        const bool flies_on = fly(rocket);
        net.commit_predicted(id, rocket);
        if (!flies_on) net.despawn(id);
    }

    const uint32_t id = me();
    auto player = net.predicted<Player>(id);
    if (!player) return;

    // A replay spawns it again, and the library knows it for the same rocket.
    if (const auto rocket = step_player(net, id, *player, controls)) {
        net.spawn(game_.rocket, *rocket);
    }

    // If another player gets there first, the server's state takes the items back.
    net.predicted_all(game_.pickup, pickups_);
    for (const auto [pickup_id, pickup] : pickups_) {
        if (!collect(net, id, *player, pickup)) continue;
        net.despawn(pickup_id);
        break;
    }
    net.commit_predicted(id, *player);
}

void GameClient::hear_of_rocket(double now, const nr::Event &event) {
    if (event.kind == nr::EventKind::spawned) {
        // A game makes the rocket's model here.
        if (event.entity >= nr::first_provisional_id && !event.repeated) launched++;
    } else if (event.kind == nr::EventKind::spawn_confirmed) {
        // It moves that model from the id `event.provisional_id` to `event.entity` here.
        confirmed++;
    } else if (event.kind == nr::EventKind::spawn_refused) {
        std::printf("%5.1f s  %s's rocket is refused\n", now, name.c_str());
        refused++;
    } else if (event.kind == nr::EventKind::despawned) {
        // It removes the model here. The blast plays once, whichever end saw it first, at the rocket's `last_state`.
        const bool burst = event.departure == nr::Departure::predicted || event.departure == nr::Departure::despawned;
        if (burst && !event.repeated) explosions++;
    }
}

void GameClient::hear_of_kill(double now, const Kill &kill) {
    // A reference gives no id if its player has left, or is hidden from this client.
    const auto killer_id = net.resolve(kill.killer);
    const auto victim_id = net.resolve(kill.victim);
    if (!killer_id || !victim_id) return;
    const auto killer = net.sample(game_.player, *killer_id);
    const auto victim = net.sample(game_.player, *victim_id);
    if (!killer || !victim) return;
    kills_named++;

    // All the clients share one terminal, so only the killer's tells of it.
    if (*killer_id == me()) std::printf("%5.1f s  %s kills %s\n", now, killer->name.c_str(), victim->name.c_str());
}

// The C++ port of scenario.c, which explains it.
#include <netreckon.hpp>

#include <cinttypes>
#include <cstring>

namespace nr = netreckon;

namespace {

constexpr int frames = 360, frames_per_tick = 2, tick_rate = 30;
constexpr uint32_t drone_count = 12, player = 7, ship_id = 100;
constexpr uint32_t racers = 2;

struct Input { std::array<double, 2> move; bool fire; };
struct Ship { std::array<double, 2> position, velocity; double heading; int32_t shots; };
struct Drone { std::array<float, 3> position; std::array<float, 4> rotation; };

const nr::Schema<Input> input_schema("Input", {
    nr::field("move", &Input::move).precision(0.015625).range(-1, 1),
    nr::field("fire", &Input::fire).input_role(nr::InputRole::one_shot),
});
const nr::Schema<Ship> ship_schema("Ship", {
    nr::field("position", &Ship::position).precision(0.001),
    nr::field("velocity", &Ship::velocity).precision(0.001).rate_of("position"),
    nr::angle("heading", &Ship::heading).precision(0.001),
    nr::field("shots", &Ship::shots),
});
const nr::Schema<Drone> drone_schema("Drone", {
    nr::field("position", &Drone::position).precision(0.01),
    nr::quaternion("rotation", &Drone::rotation).precision(0.002),
});
const nr::Shape hull = nr::Shape::sphere(3);
const nr::Ray ray({-50, 0.5, 0}, {1, 0, 0}, 500);

uint64_t hash = 14695981039346656037u;

void hash_byte(uint8_t byte) { hash = (hash ^ byte) * 1099511628211u; }

void hash_numbers(std::initializer_list<double> numbers) {
    for (double number : numbers) {
        uint64_t bits;
        std::memcpy(&bits, &number, sizeof bits);
        for (int shift = 0; shift < 64; shift += 8) hash_byte(uint8_t(bits >> shift));
    }
}

void hash_ship(const Ship &ship) {
    hash_numbers(
        {ship.position[0], ship.position[1], ship.velocity[0], ship.velocity[1], ship.heading, double(ship.shots)});
}

void hash_drones(const nr::Batch<Drone> &drones) {
    for (auto [id, drone] : drones) {
        auto [at, turn] = drone;
        hash_numbers({double(id), at[0], at[1], at[2], turn[0], turn[1], turn[2], turn[3]});
    }
}

void hash_hit(const nr::Hit &hit) { hash_numbers({double(hit.entity), hit.distance}); }

void steer(Input &input, int frame) {
    static uint32_t seed = 1;
    for (double &axis : input.move) {
        if (frame % 20 != 0) break;
        seed = seed * 1664525u + 1013904223u;
        axis = (seed >> 16) / 32768.0 - 1;
    }
    input.fire = frame % 25 == 0;
}

void fly(Ship &ship, const Input &input) {
    for (size_t i = 0; i < 2; i++) {
        ship.velocity[i] = ship.velocity[i] * 0.9 + input.move[i];
        ship.position[i] += ship.velocity[i] / tick_rate;
    }
    ship.heading += input.move[0] / 8;
    ship.shots += input.fire;
}

void fly_on_server(Ship &ship, const Input &input, int64_t tick) {
    fly(ship, input);
    if (tick % 40 == 0) ship.velocity[1] += 3;
}

nr::Batch<Drone> drones_at(int64_t tick) {
    nr::Batch<Drone> drones;
    for (uint32_t id = 0; id < drone_count; id++) {
        double t = double(tick) / 60 - id / 4.0, c = (1 - t * t) / (1 + t * t), s = 2 * t / (1 + t * t);
        drones.push_back(
            id, {{float(id * 8.0 + c), float(s * 4), float(t)}, {0, float(s * 0.6), float(s * 0.8), float(c)}});
    }
    return drones;
}

template <class Config>
Config at_tick_rate() {
    Config config;
    config.tick_rate = tick_rate;
    return config;
}

nr::Packet packet;
std::array<uint8_t, 1200> buffer;

nr::Link bad_link(uint64_t seed) {
    nr::LinkConfig config;
    config.seed = seed, config.delay_s = 0.04, config.jitter_s = 0.02;
    config.loss = 0.1, config.duplicate = 0.05, config.reorder = 0.05;
    return nr::Link(config);
}

void send_datagram(nr::Link &link, double now, nr::Bytes datagram) {
    for (uint8_t byte : datagram) hash_byte(byte);
    link.send(now, datagram);
}

template <class Write>
void send_packet(nr::Link &link, double now, Write write) {
    packet.clear();
    write();
    send_datagram(link, now, *packet.bytes(buffer));
}

bool receive_packet(nr::Link &link, double now) {
    auto datagram = link.receive(now, buffer);
    return datagram && packet.set_bytes(*datagram);
}

void reckon() {
    nr::Link link = bad_link(1);
    const auto config = at_tick_rate<nr::EntityConfig>();
    nr::Entity<Ship, Input> mine(ship_schema, config), theirs(ship_schema, config);
    nr::Clock clock;
    Input input{};
    clock.set_round_trip(0.1);
    for (int frame = 0; frame < frames; frame++) {
        double now = frame / 60.0;
        steer(input, frame);
        mine.update_local(now, input, fly);
        if (frame % 6 == 0) {
            send_packet(link, now,
                        [&] { packet.write(now), input_schema.write(packet, input), mine.write_packet(packet); });
        }
        while (receive_packet(link, now)) {
            double sent_s = *packet.read<double>();
            Input heard = *input_schema.read(packet);
            theirs.read_packet(now, packet, sent_s, *clock.add_packet(now, sent_s), heard, fly);
        }
        theirs.update_remote(now, fly);
        hash_ship(theirs.display_state());
    }
}

void predict() {
    nr::Link up = bad_link(2), down = bad_link(3);
    nr::InputSender sender(input_schema, at_tick_rate<nr::InputSenderConfig>());
    nr::InputQueue queue(input_schema, at_tick_rate<nr::InputQueueConfig>());
    nr::Predictor predictor(ship_schema, input_schema, at_tick_rate<nr::PredictorConfig>());
    Input input{};
    Ship truth{};
    sender.start(0, 0, 0.1);
    queue.start(0, 0);
    for (int frame = 1; frame < frames; frame++) {
        double now = frame / 60.0;
        int64_t tick = frame / frames_per_tick;
        while (receive_packet(up, now)) queue.read(now, packet);
        if (frame % frames_per_tick == 0) {
            fly_on_server(truth, queue.take(now, tick)->input, tick);
            send_packet(down, now,
                        [&] { queue.write_report(packet), ship_schema.write(packet, truth, nr::Scope::owner); });
        }
        while (receive_packet(down, now)) {
            if (auto report = sender.read_report(packet)) {
                predictor.reconcile(report->input_tick, *ship_schema.read(packet, nr::Scope::owner), fly);
            }
        }
        steer(input, frame);
        nr::InputTicks due = *sender.sample(now, input, 0);
        for (int64_t made = due.first_tick; made < due.first_tick + due.count; made++) {
            predictor.predict(made, *sender.input(made), fly);
        }
        send_packet(up, now, [&] { sender.write(packet); });
        hash_ship(*predictor.sample(now, due.moment - double(int64_t(due.moment))));
    }
}

void play_back() {
    nr::Link link = bad_link(4);
    nr::Interpolator interpolator(drone_schema, at_tick_rate<nr::InterpolatorConfig>());
    nr::History history(drone_schema, at_tick_rate<nr::HistoryConfig>());
    nr::Batch<Drone> drones;
    history.set_default_shapes({hull});
    for (int frame = 0; frame < frames; frame++) {
        double now = frame / 60.0;
        if (frame % 4 == 0) {
            int64_t tick = frame / frames_per_tick;
            drones = drones_at(tick);
            history.record(tick, drones.ids(), drones.states());
            send_packet(link, now, [&] {
                packet.write(tick);
                for (const Drone &drone : drones.states()) drone_schema.write(packet, drone);
            });
        }
        while (receive_packet(link, now)) {
            int64_t tick = *packet.read<int64_t>();
            drones.clear();
            for (uint32_t id = 0; id < drone_count; id++) drones.push_back(id, *drone_schema.read(packet));
            interpolator.push_batch(now, tick, drones.ids(), drones.states());
        }
        if (auto playback = interpolator.advance(now)) {
            interpolator.sample_all(now, drones);
            hash_drones(drones);
            if (auto hit = history.raycast(playback->moment, ray)) hash_hit(*hit);
        }
    }
}

struct Crate { uint16_t kind; nr::FixedString<8> label; };
struct Hold {
    nr::FixedString<16> name;
    nr::FixedList<Crate, 16> crates;
    nr::FixedList<std::array<double, 2>, 4> route;
};

Hold hold_at(int64_t tick) {
    Hold hold{"Al", {}, {}};
    if (tick / 50 % 2) hold.name = "Zo\xc3\xab";
    for (int i = 0; i < (16 + tick / 50) % 17; i++) {
        hold.crates.push_back({uint16_t((tick / 40 + i) * 37), i % 8 ? nr::FixedString<8>("tungsten") : "ore"});
    }
    for (int i = 0; i < tick / 20 % 5; i++) hold.route.push_back({double(tick) / 8, double(i)});
    return hold;
}

void haul() {
    const nr::Schema<Crate> crate_schema("Crate", {nr::field("kind", &Crate::kind), nr::field("label", &Crate::label)});
    const nr::Schema<Hold> hold_schema("Hold", {
        nr::field("name", &Hold::name),
        nr::list("crates", crate_schema, &Hold::crates),
        nr::field("route", &Hold::route).precision(0.01),
    });
    nr::Link up = bad_link(21), down = bad_link(22);
    nr::ManifestConfig config;
    config.mtu = 256;
    nr::Manifest<> manifest(config);
    auto type = manifest.add_type(hold_schema);
    nr::Server server(manifest);
    nr::Client client(manifest);
    server.spawn(type, 1, nr::no_client, hold_at(0));
    for (int frame = 0; frame < frames; frame++) {
        double now = frame / 60.0;
        while (auto datagram = up.receive(now, buffer)) server.receive(now, player, *datagram);
        while (auto tick = server.next_tick(now)) server.set_state(1, hold_at(*tick));
        while (auto datagram = server.write_packet(now, player, buffer)) send_datagram(down, now, *datagram);
        while (auto datagram = down.receive(now, buffer)) client.receive(now, *datagram);
        client.advance(now);
        while (auto datagram = client.write_packet(now, buffer)) send_datagram(up, now, *datagram);
        if (auto hold = client.sample(type, 1)) {
            for (char letter : hold->name.view()) hash_byte(uint8_t(letter));
            for (const Crate &crate : hold->crates) hash_numbers({double(crate.kind), double(crate.label.size())});
            for (auto [x, y] : hold->route) hash_numbers({x, y});
        }
    }
}

void serve_tick(nr::Server<Input> &server, int64_t tick, Ship &ship) {
    for (auto [id, drone] : drones_at(tick)) server.set_state(id, drone);
    if (server.stats().clients == 0) return;
    if (tick == 100) {
        server.set_view(player, {0, 0, 0}, 20);
        server.set_numbered_view(player, 1, {60, 0, 0}, 10);
        server.set_client_team(player, 1);
        server.set_entity_team(11, 1);
    }
    auto taken = server.take_input(player);
    if (!taken) return;
    fly_on_server(ship, taken->input, tick);
    server.set_state(ship_id, ship);
    if (!taken->input.fire) return;
    if (auto hit = server.raycast(player, ray)) {
        hash_hit(*hit);
        server.send_message(player, hit->entity, nr::Delivery::reliable, std::string_view("hit"));
    }
}

constexpr int level = 3, level_frame = 240;

double time_scale_at(int frame) { return frame < 100 || frame >= 190 ? 1 : frame < 130 ? 0.25 : frame < 160 ? 0 : 2; }

void replicate() {
    nr::Link up = bad_link(5), down = bad_link(6);
    auto config = at_tick_rate<nr::ManifestConfig>();
    config.send_rate = 15;
    nr::Manifest manifest(input_schema, config);
    auto ship_type = manifest.add_type(ship_schema);
    nr::TypeConfig drone_config;
    drone_config.team_visibility = nr::Visibility::always;
    auto drone_type = manifest.add_type(drone_schema, drone_config, {hull});
    nr::Server server(manifest);
    nr::ClientConfig client_config;
    client_config.loads_levels = 1;
    nr::Client client(manifest, client_config);
    nr::Batch<Drone> drones;
    Input input{};
    Ship truth{};
    client.watch_field(ship_type, 3);
    auto populate = [&] {
        server.spawn(ship_type, ship_id, player, truth);
        for (auto [id, drone] : drones_at(0)) server.spawn(drone_type, id, nr::no_client, drone);
    };
    populate();
    for (int frame = 0; frame < frames; frame++) {
        double now = frame / 60.0;
        server.set_time_scale(time_scale_at(frame));
        if (frame == level_frame) {
            server.begin_level(level);
            populate();
        }
        while (auto datagram = up.receive(now, buffer)) server.receive(now, player, *datagram);
        while (auto tick = server.next_tick(now)) serve_tick(server, *tick, truth);
        while (auto datagram = server.write_packet(now, player, buffer)) send_datagram(down, now, *datagram);

        while (auto datagram = down.receive(now, buffer)) client.receive(now, *datagram);
        steer(input, frame);
        client.advance(now, input);
        while (auto step = client.next_step()) {
            hash_numbers({double(step->oldest_tick)});
            if (auto ship = client.predicted<Ship>(ship_id))
                fly(*ship, step->input), client.set_predicted(ship_id, *ship);
        }
        while (auto datagram = client.write_packet(now, buffer)) send_datagram(up, now, *datagram);
        while (auto event = client.next_event()) {
            hash_numbers({double(event->kind), double(event->tick)});
            if (event->kind == nr::EventKind::level) client.mark_ready();
        }
        if (auto ship = client.sample(ship_type, ship_id)) hash_ship(*ship);
        client.sample_all(drone_type, drones);
        hash_drones(drones);
    }
}

void race_frame(nr::Client<Input> &client, nr::EntityType<Ship> ship_type, uint32_t id, double now, const Input &input) {
    client.advance(now, input);
    while (client.next_step()) {
        for (uint32_t owner = 0; owner < racers; owner++) {
            auto ship = client.predicted<Ship>(owner);
            if (!ship) continue;
            auto used = client.owner_input(owner);
            if (!used) continue;
            hash_numbers({double(used->guessed_ticks)});
            fly(*ship, used->input);
            client.set_predicted(owner, *ship);
        }
    }
    if (auto ship = client.sample(ship_type, 1 - id)) hash_ship(*ship);
}

void race() {
    nr::Link ups[] = {bad_link(20), bad_link(21)}, downs[] = {bad_link(30), bad_link(31)};
    nr::TypeConfig type;
    type.other_mode = nr::Mode::predicted;
    type.forward_inputs = true;
    nr::Manifest manifest(input_schema, at_tick_rate<nr::ManifestConfig>());
    auto ship_type = manifest.add_type(ship_schema, type);
    nr::Server server(manifest);
    nr::Client<Input> clients[] = {nr::Client(manifest), nr::Client(manifest)};
    Input inputs[racers]{};
    Ship ships[racers]{};
    std::vector<uint32_t> ids;
    for (uint32_t id = 0; id < racers; id++) {
        clients[id].set_input_delay(1 + id);
        server.spawn(ship_type, id, id, ships[id]);
    }
    for (int frame = 0; frame < frames; frame++) {
        double now = frame / 60.0;
        while (server.next_tick(now)) {
            server.clients(ids);
            for (uint32_t id : ids) {
                auto taken = server.take_input(id);
                if (!taken) continue;
                fly(ships[id], taken->input);
                server.set_state(id, ships[id]);
            }
        }
        for (uint32_t id = 0; id < racers; id++) {
            while (auto datagram = server.write_packet(now, id, buffer)) send_datagram(downs[id], now, *datagram);
            while (auto datagram = downs[id].receive(now, buffer)) clients[id].receive(now, *datagram);
            steer(inputs[id], frame);
            race_frame(clients[id], ship_type, id, now, inputs[id]);
            while (auto datagram = clients[id].write_packet(now, buffer)) send_datagram(ups[id], now, *datagram);
            while (auto datagram = ups[id].receive(now, buffer)) server.receive(now, id, *datagram);
        }
    }
}

constexpr uint32_t gunner = 0, sailor_count = 2, first_rocket = 200;
constexpr int32_t fuse = 20;

struct Sailor { nr::Reference deck, mate; std::array<double, 2> position; };
struct Rocket { std::array<double, 2> position; int32_t fuse; };
struct Hail { nr::Reference rocket; int32_t tick; };

void walk(Sailor &sailor, const Input &input) {
    for (size_t i = 0; i < 2; i++) sailor.position[i] += input.move[i] / 8;
}

bool burns_out(Rocket &rocket) {
    rocket.position[0] += 0.5;
    return --rocket.fuse <= 0;
}

/// The manifest, and what the server's game keeps.
struct Crossing {
    nr::Manifest<Input> manifest{input_schema, at_tick_rate<nr::ManifestConfig>()};
    nr::EntityType<Ship> ship_type;
    nr::EntityType<Sailor> sailor_type;
    nr::EntityType<Rocket> rocket_type;
    nr::MessageType<Hail> hail_type;
    Ship ferry{};
    uint32_t oldest = first_rocket, next = first_rocket;

    Crossing() {
        nr::TypeConfig turning, predicted;
        turning.rotation_field = "heading";
        predicted.predict_spawns = true;
        ship_type = manifest.add_type(ship_schema, turning);
        sailor_type = manifest.add_type(nr::Schema<Sailor>("Sailor", {
            nr::parent("deck", &Sailor::deck),
            nr::field("mate", &Sailor::mate),
            nr::field("position", &Sailor::position).precision(0.001),
        }));
        rocket_type = manifest.add_type(nr::Schema<Rocket>("Rocket", {
            nr::field("position", &Rocket::position).precision(0.001),
            nr::field("fuse", &Rocket::fuse),
        }), predicted);
        hail_type = manifest.add_message(5, nr::Schema<Hail>("Hail", {
            nr::field("rocket", &Hail::rocket),
            nr::field("tick", &Hail::tick),
        }));
    }
};

void serve_crossing(nr::Server<Input> &server, int64_t tick, Crossing &game) {
    fly(game.ferry, {{0.25, 0.5}, false});
    server.set_state(ship_id, game.ferry);
    for (uint32_t id = game.oldest; id < game.next; id++) {
        Rocket rocket = *server.state<Rocket>(id);
        const bool is_spent = burns_out(rocket);
        server.commit_state(id, rocket);
        if (is_spent) server.despawn(game.oldest++);
    }
    if (server.stats().clients == 0 || !server.take_input(player)) return;
    for (uint32_t id = 0; id < sailor_count; id++) {
        const Input input = server.player_input(player, id)->input;
        Sailor sailor = *server.state<Sailor>(id);
        walk(sailor, input);
        if (input.fire && id == gunner) {
            server.spawn(game.rocket_type, game.next, player, {sailor.position, fuse});
            const Hail hail{*server.reference(game.next++), int32_t(tick)};
            server.send_message(player, game.hail_type, nr::Delivery::reliable, hail);
        } else if (input.fire) {
            server.reparent(id, sailor.deck ? nr::Reference{} : *server.reference(ship_id), sailor);
        }
        server.commit_state(id, sailor);
    }
}

void predict_crossing(nr::Client<Input> &client, const Crossing &game) {
    nr::Batch<Rocket> rockets;
    client.predicted_all(game.rocket_type, rockets);
    for (auto [id, rocket] : rockets) {
        const bool is_spent = burns_out(rocket);
        client.commit_predicted(id, rocket);
        if (is_spent) client.despawn(id);
    }
    for (uint32_t id = 0; id < sailor_count; id++) {
        auto sailor = client.predicted<Sailor>(id);
        if (!sailor) continue;
        const auto used = client.player_input(id, id);
        if (!used) continue;
        walk(*sailor, used->input);
        if (used->input.fire && id == gunner) {
            client.spawn(game.rocket_type, {sailor->position, fuse});
        } else if (used->input.fire) {
            client.reparent(id, sailor->deck ? nr::Reference{} : *client.reference(ship_id), *sailor);
        }
        client.commit_predicted(id, *sailor);
    }
}

void hash_reference(const nr::Client<Input> &client, nr::Reference reference) {
    if (auto id = client.resolve(reference)) hash_numbers({double(*id)});
}

void watch_crossing(nr::Client<Input> &client, const Crossing &game) {
    while (auto event = client.next_event()) {
        if (auto hail = event->message(game.hail_type)) {
            hash_numbers({double(hail->tick)});
            hash_reference(client, hail->rocket);
        } else if (event->kind == nr::EventKind::spawn_confirmed) {
            hash_numbers({double(event->provisional_id), double(event->entity)});
        } else if (event->kind == nr::EventKind::despawned) {
            hash_numbers({double(event->departure), double(event->repeated)});
        }
    }
    for (uint32_t id = 0; id < sailor_count; id++) {
        const auto drawn = client.sample(game.sailor_type, id);
        if (!drawn) continue;
        const Sailor local = *client.sample_local(game.sailor_type, id);
        hash_numbers({drawn->position[0], drawn->position[1], local.position[0], local.position[1]});
        hash_reference(client, drawn->deck);
        hash_reference(client, drawn->mate);
    }
    nr::Batch<Rocket> rockets;
    client.sample_all(game.rocket_type, rockets);
    for (auto [id, rocket] : rockets) hash_numbers({double(id), rocket.position[0], rocket.position[1]});
}

void cross() {
    nr::Link up = bad_link(40), down = bad_link(41);
    Crossing game;
    nr::ClientConfig config;
    config.local_players = sailor_count;
    nr::Server server(game.manifest);
    nr::Client client(game.manifest, config);
    Input inputs[sailor_count]{};
    server.spawn(game.ship_type, ship_id, nr::no_client, game.ferry);
    server.spawn(game.sailor_type, gunner, player, {});
    server.spawn(game.sailor_type, 1, player, {{}, *server.reference(gunner), {}});
    for (int frame = 0; frame < frames; frame++) {
        double now = frame / 60.0;
        while (auto datagram = up.receive(now, buffer)) server.receive(now, player, *datagram);
        while (auto tick = server.next_tick(now)) serve_crossing(server, *tick, game);
        while (auto datagram = server.write_packet(now, player, buffer)) send_datagram(down, now, *datagram);

        while (auto datagram = down.receive(now, buffer)) client.receive(now, *datagram);
        for (Input &input : inputs) steer(input, frame);
        client.set_player_input(1, inputs[1]);
        client.advance(now, inputs[0]);
        while (client.next_step()) predict_crossing(client, game);
        while (auto datagram = client.write_packet(now, buffer)) send_datagram(up, now, *datagram);
        watch_crossing(client, game);
    }
}

}

int main(int argc, char **) {
    for (auto part : {reckon, predict, play_back, haul, race, cross, replicate}) {
        part();
        if (argc > 1 || part == replicate) std::printf("%016" PRIx64 "\n", hash);
    }
}

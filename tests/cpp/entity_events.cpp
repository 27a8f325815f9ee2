// Messages that follow entities, and what has become of an entity since a client saw it.
#include "support.hpp"

#include <array>
#include <vector>

namespace {

constexpr uint32_t me = 7;

/// What a test needs of an event, after the next one has replaced it.
struct Noted {
    uint32_t kind, channel;
    std::optional<uint32_t> message_entity;
    std::string bytes;
};

/// A server and one client, with a type that can be hit.
struct Range {
    nr::Manifest<Push> manifest{push_schema()};
    nr::EntityType<Dot> dot = manifest.add_type(dot_schema(), {}, {nr::Shape::sphere(1)});
    nr::Server<Push> server{manifest};
    nr::Client<Push> client{manifest};
    double now = 0;

    Range() { play(60); }

    /// Gives the client's events.
    std::vector<Noted> play(int frames) {
        std::array<uint8_t, 1200> buffer;
        std::vector<Noted> noted;
        while (frames-- > 0) {
            now += 1 / 60.0;
            client.advance(now, {});
            while (auto datagram = client.write_packet(now, buffer)) server.receive(now, me, *datagram);
            while (server.next_tick(now)) {
                if (server.stats().clients > 0) server.take_input(me);
            }
            while (auto datagram = server.write_packet(now, me, buffer)) client.receive(now, *datagram);
            while (auto event = client.next_event()) {
                const std::string bytes(event->bytes.begin(), event->bytes.end());
                noted.push_back({event->kind, event->channel, event->message_entity(), bytes});
            }
        }
        return noted;
    }
};

void a_message_names_its_entity_and_follows_its_spawn() {
    Range range;
    const std::string ouch = "ouch";
    range.server.spawn(range.dot, 0, nr::no_client, {});
    range.server.send_to_entity(0, 2, 5, nr::Delivery::reliable, ouch);
    const auto noted = range.play(60);
    CHECK(noted.size() == 2 && noted[0].kind == nr::EventKind::spawned && !noted[0].message_entity);
    CHECK(noted[1].message_entity == 0u && noted[1].channel == 2 && noted[1].bytes == ouch);
    range.server.send_to_replica(me, 0, 1, 6, nr::Delivery::reliable, ouch);
    const auto told = range.play(60);
    CHECK(told.size() == 1 && told[0].message_entity == 0u && told[0].channel == 1 && told[0].bytes == ouch);
    CHECK_FAILS(range.server.send_to_replica(me + 1, 0, 0, 5, nr::Delivery::reliable), not_found, "");
    CHECK_FAILS(range.server.send_to_entity(1, 0, 5, nr::Delivery::reliable), not_found, "");
    CHECK_FAILS(range.server.send_to_entity(0, 0, 5, nr::Delivery::caught_up), invalid_argument, "");
}

void a_caught_up_message_follows_the_whole_view_and_names_no_entity() {
    Range range;
    for (uint32_t id = 0; id < 500; id++) range.server.spawn(range.dot, id, nr::no_client, {{float(id), 1}});
    range.server.send_message(me, 6, nr::Delivery::caught_up);
    const auto noted = range.play(240);
    CHECK(noted.size() == 501 && noted.back().kind == nr::EventKind::message && !noted.back().message_entity);
}

void a_hit_and_the_rewind_info_tell_what_has_become_of_the_target() {
    Range range;
    const nr::Ray ray({}, {1, 0, 0}, 100);
    range.server.spawn(range.dot, 3, nr::no_client, {{10, 0}});
    range.play(60);
    const nr::RewindInfo before = *range.server.rewind_info(me, 3);
    CHECK(!before.has_teleported && !range.server.raycast(me, ray)->has_teleported);

    range.server.teleport(3, Dot{{0, 50}});
    range.play(2);
    const nr::RewindInfo after = *range.server.rewind_info(me, 3);
    CHECK(after.has_teleported && !after.has_despawned && after.moment > before.moment);
    CHECK(range.server.raycast(me, ray)->has_teleported);

    range.server.despawn(3);
    range.play(2);
    CHECK(range.server.rewind_info(me, 3)->has_despawned);
    range.play(60);
    CHECK(!range.server.rewind_info(me, 3));
}

}

void run_entity_event_tests() {
    RUN(a_message_names_its_entity_and_follows_its_spawn);
    RUN(a_caught_up_message_follows_the_whole_view_and_names_no_entity);
    RUN(a_hit_and_the_rewind_info_tell_what_has_become_of_the_target);
}

// The events for the fields and lives that a client watches.
#include "support.hpp"

#include <array>
#include <vector>

namespace {

constexpr uint32_t me = 7;

void a_watched_entity_tells_of_its_field_its_owner_and_its_end() {
    nr::Manifest<Push> manifest{push_schema()};
    const nr::EntityType<Dot> dot = manifest.add_type(dot_schema());
    nr::Server<Push> server{manifest};
    nr::Client<Push> client{manifest};
    std::array<uint8_t, 1200> buffer;
    std::vector<uint32_t> kinds;
    client.watch_field(dot, 0);
    client.watch_lifecycle(dot);
    CHECK_FAILS(client.watch_field(dot, 1), invalid_argument, "field");
    server.spawn(dot, 1, nr::no_client, {{1, 0}});
    for (int frame = 0; frame < 240; frame++) {
        const double now = frame / 60.0;
        client.advance(now, {});
        while (auto datagram = client.write_packet(now, buffer)) server.receive(now, me, *datagram);
        while (server.next_tick(now)) {}
        if (frame == 60) server.set_state(1, Dot{{2, 0}});
        if (frame == 120) server.set_owner(1, 3);
        if (frame == 180) server.despawn(1);
        while (auto datagram = server.write_packet(now, me, buffer)) client.receive(now, *datagram);
        while (auto event = client.next_event()) {
            kinds.push_back(event->kind);
            CHECK(event->before<Dot>().has_value() == (event->kind == nr::EventKind::field_changed));
            CHECK(event->last_state<Dot>().has_value() == (event->departure == nr::Departure::despawned));
            CHECK(event->first_state<Dot>().has_value() == (event->kind == nr::EventKind::spawned));
            CHECK(!event->after<Push>());
            if (auto first = event->first_state<Dot>()) CHECK(first->position.x == 1);
            if (auto before = event->before<Dot>()) CHECK(before->position.x == 1 && event->after<Dot>()->position.x == 2);
            if (auto last = event->last_state<Dot>()) CHECK(last->position.x == 2);
        }
    }
    using Kind = nr::EventKind;
    const std::vector<uint32_t> expected{Kind::connected, Kind::spawned, Kind::field_changed, Kind::owner_changed, Kind::despawned};
    CHECK(kinds == expected);
}

}

void run_change_tests() { RUN(a_watched_entity_tells_of_its_field_its_owner_and_its_end); }

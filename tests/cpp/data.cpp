// Schema, Packet, Link and Clock.
#include "support.hpp"

namespace {
struct Rgb { float red, green, blue; };
}
template <>
struct netreckon::Components<Rgb> : netreckon::ComponentsOf<float, 3> {};

namespace {

struct UnrealVector { double X, Y, Z; };
struct Quaternion { float x, y, z, w; };
enum class Team : int16_t { red, blue };
struct Spacer { int64_t unused; };
struct Tagged { uint32_t tag; };

struct Everything : Spacer, Tagged {
    bool alive;
    Team team;
    Dot dot;
    UnrealVector far;
    Quaternion rotation;
    float aim[3], wheels[4], heading, samples[6];
    std::array<Vec2, 3> trail;
    Rgb tint;
    char name[5];
    Spacer blob;
};

void members_become_the_fields_that_c_would_declare() {
    Everything state{};
    auto is = [&](nr::Field<Everything> field, const void *member, uint32_t kind, uint32_t count) {
        const nr_field &made = field.descriptor();
        return made.kind == kind && made.count == count && reinterpret_cast<char *>(&state) + made.offset == member;
    };
    CHECK(is(nr::field("", &Everything::tag), &state.tag, NR_KIND_U32, 1));
    CHECK(is(nr::field("", &Everything::unused), &state.unused, NR_KIND_I64, 1));
    CHECK(is(nr::field("", &Everything::alive), &state.alive, NR_KIND_BOOL, 1));
    CHECK(is(nr::field("", &Everything::team), &state.team, NR_KIND_I16, 1));
    CHECK(is(nr::field("", &Everything::dot, &Dot::position), &state.dot, NR_KIND_VEC2, 1));
    CHECK(is(nr::field("", &Everything::dot, &Dot::position, &Vec2::y), &state.dot.position.y, NR_KIND_F32, 1));
    CHECK(is(nr::field("", &Everything::far), &state.far, NR_KIND_DVEC3, 1));
    CHECK(is(nr::quaternion("", &Everything::rotation), &state.rotation, NR_KIND_QUAT, 1));
    CHECK(is(nr::direction("", &Everything::aim), state.aim, NR_KIND_DIRECTION, 1));
    CHECK(is(nr::field("", &Everything::wheels), state.wheels, NR_KIND_VEC4, 1));
    CHECK(is(nr::scalars("", &Everything::wheels), state.wheels, NR_KIND_F32, 4));
    CHECK(is(nr::angle("", &Everything::heading), &state.heading, NR_KIND_ANGLE, 1));
    CHECK(is(nr::field("", &Everything::samples), state.samples, NR_KIND_F32, 6));
    CHECK(is(nr::field("", &Everything::trail), &state.trail, NR_KIND_VEC2, 3));
    CHECK(is(nr::field("", &Everything::tint), &state.tint, NR_KIND_VEC3, 1));
    CHECK(is(nr::field("", &Everything::name), state.name, NR_KIND_BYTES, 5));
    CHECK(is(nr::bytes("", &Everything::blob), &state.blob, NR_KIND_BYTES, 8));

    auto options = nr::field("", &Push::x).tolerance(1).snap_distance(2).rate_period_s(3).blend(nr::Blend::step);
    const nr_field &made = options.descriptor();
    CHECK(made.tolerance == 1 && made.snap_distance == 2 && made.rate_period_s == 3 && made.blend == NR_BLEND_STEP);
}

void a_scope_survives_nesting_inheritance_and_other_options() {
    struct Purse { float gold; };
    struct Carrier { Purse purse; };
    struct Trader : Spacer, Carrier {};
    const auto gold = nr::field("gold", &Carrier::purse, &Purse::gold).scope(nr::Scope::owner).precision(0.5);
    nr::Schema<Trader> schema("Trader", {nr::field("unused", &Trader::unused), gold});
    Trader trader{};
    trader.purse.gold = 7.4f;
    nr::Packet packet;
    schema.write(packet, trader);
    schema.write(packet, trader, nr::Scope::owner);
    CHECK(schema.read(packet)->purse.gold == 0);
    CHECK(schema.read(packet, nr::Scope::owner)->purse.gold == 7.5f);
}

void a_schema_blends_rounds_compares_and_sends() {
    struct Head { float yaw; int32_t ammo; };
    nr::Schema<Head> schema("Head", {nr::angle("yaw", &Head::yaw).degrees().precision(1),
                                     nr::field("ammo", &Head::ammo).scope(nr::Scope::owner)});
    CHECK_NEAR(remainder(schema.blend({350, 0}, {10, 0}, 0.5)->yaw, 360), 0, 1e-4);
    CHECK_NEAR(schema.quantize({20.3f, 0})->yaw, 20, 1e-4);
    CHECK_EQ(*schema.compare({0, 1}, {0, 2}), 1);
    CHECK(schema.compare({0, 1}, {0, 1}).code() == nr::Code::empty && schema.hash() != dot_schema().hash());
    nr::Packet packet;
    Head head{0, 9};
    schema.write(packet, {30, 5});
    CHECK(schema.read(packet, head) && head.yaw == 30 && head.ammo == 9);
    CHECK_FAILS(nr::Schema<Head>("Head", {nr::field("yaw", &Head::yaw).rate_of("pitch")}), invalid_argument, "pitch");
}

template <class T>
bool survives(T value, size_t bytes) {
    nr::Packet packet;
    packet.write(value);
    T read = *packet.read<T>();
    return packet.length_bits() == 8 * bytes && packet.position_bits() == 8 * bytes &&
           memcmp(&read, &value, sizeof read) == 0;
}

void a_packet_gives_each_type_its_own_width() {
    CHECK(survives(true, 1) && survives(int8_t{-2}, 1) && survives(uint8_t{200}, 1) && survives(Team::blue, 2));
    CHECK(survives(uint16_t{60000}, 2) && survives(-3, 4) && survives(~0u, 4) && survives(-4LL, 8) &&
          survives(~0ULL, 8));
    CHECK(survives(0.5f, 4) && survives(0.1, 8) && survives(Vec2{1, 2}, 8) && survives(Rgb{1, 2, 3}, 12));
    CHECK(survives(Quaternion{1, 2, 3, 4}, 16) && survives(std::array<float, 16>{1, 2}, 64));
    CHECK(survives(std::array<uint8_t, 4>{1, 2, 3, 4}, 4));

    nr::Packet packet;
    std::string text(100, 'x'), raw = "ab";
    packet.write_bits(5, 3), packet.write_align(), packet.write_string(text),
        packet.write_bytes(std::string_view("yz"));
    packet.write_quaternion(Quaternion{0, 0, 0, 1});
    CHECK(*packet.read_bits(3) == 5 && packet.read_align() && *packet.read_string() == text);
    CHECK(packet.read_bytes(raw) && raw == "yz" && packet.read_quaternion<Quaternion>()->w == 1);
    CHECK(packet.seek(1) && *packet.read_bits(1) == 0);
    CHECK_FAILS(packet.bytes(raw), buffer_too_small, "");
}

void a_link_delays_and_a_clock_measures_it() {
    nr::Link link;
    nr::LinkConfig config;
    const double delays_s[] = {0.25};
    char buffer[8];
    config.delay_s = 0.25;
    link.configure(config), link.set_trace(0, delays_s, 1), link.send(0, std::string_view("hi"));
    CHECK(link.receive(0.4, buffer).code() == nr::Code::empty);
    auto arrival = link.receive(1, buffer);
    CHECK(arrival->size() == 2 && arrival->arrived_s == 0.5 && link.stats().delivered == 1);

    nr::Clock clock;
    CHECK(!clock.remote_time(0));
    CHECK_NEAR(*clock.add_exchange(1, 100.5, 0, 0), 0.5, 1e-9);
    CHECK_NEAR(*clock.remote_time(1), 101, 1e-9);
    CHECK_EQ(clock.stats().exchanges, 1);
}

void a_link_plays_a_capacity_trace() {
    nr::LinkConfig config;
    config.max_datagram_bytes = 4, config.overhead_bytes = 6, config.bottleneck_queue_bytes = 10;
    nr::Link link(config);
    const double rates[] = {0, 16}, negative[] = {-1};
    char buffer[8];
    CHECK(link.set_capacity_trace(0, rates, 1).code() == nr::Code::ok);
    CHECK_FAILS(link.set_capacity_trace(0, negative, 1), invalid_argument, "bytes_per_second[0]");
    for (std::string_view text : {"too long", "hi", "full"}) link.send(0, text);
    CHECK_NEAR(link.receive(9, buffer)->arrived_s, 1.5, 1e-9);
    CHECK(link.stats().lost == 1 && link.stats().overflowed == 1);
}

void a_link_refuses_another_seed_or_queue() {
    nr::LinkConfig own, larger;
    own.seed = 7, own.queue_bytes = 4096, larger.queue_bytes = 8192;
    nr::Link link(own);
    CHECK(link.configure(own) && link.configure({}));
    own.seed = 8, own.loss = 1;
    CHECK_FAILS(link.configure(own), invalid_argument, "seed");
    CHECK_FAILS(link.configure(larger), invalid_argument, "queue_bytes");
    CHECK(link.send(0, std::string_view("hi")) && link.stats().lost == 0);
}

}

void run_data_tests() {
    RUN(members_become_the_fields_that_c_would_declare);
    RUN(a_scope_survives_nesting_inheritance_and_other_options);
    RUN(a_schema_blends_rounds_compares_and_sends);
    RUN(a_packet_gives_each_type_its_own_width);
    RUN(a_link_delays_and_a_clock_measures_it);
    RUN(a_link_plays_a_capacity_trace);
    RUN(a_link_refuses_another_seed_or_queue);
}

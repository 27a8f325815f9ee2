// Entity, Predictor, Interpolator, the inputs and History.
#include "support.hpp"

#include <algorithm>

namespace {

void an_entity_needs_no_schema_with_the_games_own_lambdas() {
    nr::Entity<Dot, Push> mine, theirs;
    nr::Packet packet;
    auto blend = [](const Dot &, const Dot &to, double, Dot &result) { result = to, result.position.y = 7; };
    mine.set_state({{10, 0}}), theirs.set_prediction(false), theirs.set_smoothing(0);
    mine.update_local(0.001, {2}, slide, blend);
    mine.write_packet(packet, [](const Dot &dot, nr::Packet &to) { return to.write(dot.position.x); });
    auto read = [](Dot &dot, nr::Packet &from) { dot.position.x = *from.read<float>(); };
    CHECK(!!theirs.read_packet(0, packet, 0, 0, {3}, slide, read));
    CHECK(theirs.simulation_state().position.x == 12 && theirs.input().x == 3 && mine.display_state().position.y == 7);
    packet.seek(0);
    CHECK(theirs.read_packet(0, packet, 0, 0, {3}, slide, read).code() == nr::Code::duplicate);
    CHECK(theirs.set_input({4}) && theirs.input().x == 4 && theirs.stats().duplicate_packets == 1);
}

void entities_without_input_update_as_a_batch() {
    using Rock = nr::Entity<Dot>;
    std::vector<Rock> rocks;
    std::array<Dot, 3> drawn{};
    auto drift = [](Dot &dot, nr::NoInput, const nr::StepInfo &info) { dot.position.y += float(info.duration_s); };
    for (float x : {1.f, 2.f, 3.f}) {
        nr::Packet packet;
        dot_schema().write(packet, {{x, 0}});
        rocks.emplace_back(dot_schema()).read_packet(0, packet, 0, 0, {}, drift);
    }
    Rock::update_remote_batch(rocks, 0.25, drawn, drift);
    CHECK(drawn[2].position.x == 3 && rocks[2].previous_state().position.x == 3);
    CHECK_NEAR(drawn[2].position.y, 0.25, 1e-4);
    CHECK_FAILS(Rock::update_remote_batch(rocks, 1, {drawn.data(), 2}, drift), invalid_argument, "length");
}

nr::Predictor<Dot, Push> predictor_at_five() {
    nr::PredictorConfig config;
    config.max_corrections = 4;
    nr::Predictor<Dot, Push> predictor(dot_schema(), config);
    predictor.reset(0, {}), predictor.set_easing(0);
    for (int tick = 1; tick <= 5; tick++) predictor.predict(tick, {1}, slide);
    return predictor;
}

void a_predictor_replays_and_explains_a_correction() {
    auto predictor = predictor_at_five();
    CHECK_FAILS(predictor.predict(6, {1}, [](Dot &dot, Push) { return dot = {}, false; }), callback, "step");
    auto matched = predictor.reconcile(2, {{2, 0}}, slide);
    CHECK(matched && !matched->corrected);
    CHECK(predictor.reconcile(3, {{13, 0}}, slide, nr::Reconcile::input_missed)->corrected);
    CHECK(predictor.state().position.x == 15 && predictor.stats().replayed_inputs == 2);
    auto correction = predictor.next_correction();
    CHECK(correction->server[0] == 13 && !correction->had_input && !predictor.next_correction());
}

#if NETRECKON_HAS_EXCEPTIONS
struct Stuck { int where; };

template <class Action>
bool throws_stuck(Action action) {
    try {
        action();
    } catch (const Stuck &stuck) {
        return stuck.where == 42;
    }
    return false;
}

void an_exception_in_a_lambda_reaches_the_caller_and_changes_nothing() {
    auto step = [](Dot &dot, Push) { dot.position.x = -1, throw Stuck{42}; };
    auto predictor = predictor_at_five();
    CHECK(throws_stuck([&] { predictor.predict(6, {1}, step); }));
    CHECK(throws_stuck([&] { predictor.reconcile(3, {{13, 0}}, step); }));
    CHECK(predictor.state().position.x == 5 && predictor.stats().tick == 5);

    nr::Entity<Dot, Push> entity(dot_schema());
    nr::Packet packet;
    entity.set_state({{5, 0}}), entity.write_packet(packet);
    CHECK(throws_stuck([&] { entity.update_local(0, {1}, step); }));
    CHECK(throws_stuck([&] { entity.update_local(0.01, {1}, slide, [](auto &&...) { throw Stuck{42}; }); }));
    CHECK(throws_stuck([&] { entity.read_packet(0, packet, 0, 0.1, {1}, step); }));
    CHECK(
        throws_stuck([&] { entity.write_packet(packet, [](Dot, nr::Packet &to) { to.write(1), throw Stuck{42}; }); }));
    CHECK(entity.simulation_state().position.x == 5 && packet.position_bits() == 0 && packet.length_bits() == 64);
}
#endif

void a_batch_follows_the_number_of_entities_drawn() {
    nr::Interpolator interpolator(dot_schema());
    nr::Batch<Dot> drawn;
    for (uint32_t id = 0; id < 50; id++) interpolator.push(0, 0, id, {{float(id), 0}});
    for (int frame = 0; frame < 60; frame++)
        interpolator.push_batch(frame / 60.0, frame, {}, {}), interpolator.advance(frame / 60.0);
    interpolator.sample_all(1, drawn);
    CHECK(drawn.size() == 50 && interpolator.sample(1, 7)->position.x == 7 && interpolator.moment(7));
    for (auto [id, dot] : drawn) CHECK(dot.position.x == float(id));
    CHECK_EQ(std::count_if(drawn.begin(), drawn.end(), [](auto entry) { return entry.state.position.x < 10; }), 10);
    CHECK(interpolator.remove(7) && !interpolator.sample(1, 7) && interpolator.despawn(90, 8));
    CHECK_FAILS(interpolator.push_batch(1, 61, drawn.ids(), {}), invalid_argument, "length");
    interpolator.reset(), interpolator.sample_all(2, drawn);
    CHECK(drawn.empty() && interpolator.stats().entities == 0);
}

void an_input_arrives_with_its_view() {
    nr::InputSender sender(push_schema());
    nr::InputQueue queue(push_schema());
    nr::Packet packet;
    queue.start(0, 9), queue.set_round_trip(0.1);
    CHECK(queue.read(0, packet).code() == nr::Code::bad_packet);
    CHECK(sender.read_report(packet).code() == nr::Code::bad_packet);
    CHECK_EQ(sender.sample_at(0, 10.5, {3}, 8)->first_tick, 10);
    sender.write(packet), queue.read(0, packet);
    auto taken = queue.take(0, 10);
    CHECK(taken->real && taken->input.x == 3 && taken->view_moment == 8 && !queue.take(0, 10));
    CHECK(queue.stats().taken == 1 && sender.stats().unacknowledged == 1);
}

void ticks_cross_with_no_input() {
    nr::InputSender<> sender;
    nr::InputQueue<> queue;
    nr::Packet packet;
    queue.start(0, 9), sender.sample_at(0, 10, {}, 8), sender.write(packet), queue.read(0, packet);
    CHECK(queue.take(0, 10)->view_moment == 8);
}

void history_gives_past_states_and_hits() {
    nr::History history(dot_schema());
    const uint32_t ids[] = {1, 2};
    const Dot before[] = {{{10, 0}}, {{20, 0}}}, after[] = {{{12, 0}}, {{20, 0}}};
    const nr::Ray ray({}, {1, 0}, 100);
    std::vector<nr::Hit> hits;
    nr::Batch<Dot> rewound;
    history.set_default_shapes({nr::Shape::capsule(1, {0, 3})}), history.set_shapes(0, 2, {nr::Shape::box({2, 2, 2})});
    history.record(0, ids, before), history.record(1, ids, after), history.teleport(2, 1, {{50, 0}}),
        history.despawn(2, 2);
    CHECK(history.sample(0.5, 1)->position.x == 11 && !history.sample(2, 2) && history.stats().newest_tick == 1);
    CHECK(history.sample_all(0, rewound) && rewound.size() == 2);
    CHECK(history.raycast_all(0, ray, hits) && hits.size() == 2 && hits[0].distance == 9 && hits[1].distance == 18);
    CHECK(history.raycast(0, ray, nr::HitFilter().ignoring(1))->entity == 2 &&
          !history.raycast(0, ray, nr::HitFilter().in_layers(2)));
    CHECK(history.overlap(0, nr::Shape::sphere(1, {10, 4}), hits) && hits.size() == 1);
}

}

void run_motion_tests() {
    RUN(an_entity_needs_no_schema_with_the_games_own_lambdas);
    RUN(entities_without_input_update_as_a_batch);
    RUN(a_predictor_replays_and_explains_a_correction);
#if NETRECKON_HAS_EXCEPTIONS
    RUN(an_exception_in_a_lambda_reaches_the_caller_and_changes_nothing);
#endif
    RUN(a_batch_follows_the_number_of_entities_drawn);
    RUN(an_input_arrives_with_its_view);
    RUN(ticks_cross_with_no_input);
    RUN(history_gives_past_states_and_hits);
}

// Channels and large messages.
#include "heap.hpp"
#include "pair.hpp"

namespace {

constexpr uint32_t me = Pair::me, level_bytes = 300000;
constexpr auto reliable = nr::Delivery::reliable;

std::string noise(size_t length) {
    uint64_t seed = 1;
    std::string bytes(length, 0);
    for (char &byte : bytes) byte = static_cast<char>(random_bits(&seed));
    return bytes;
}

template <class Config>
Config roomy() {
    Config config;
    config.max_message_bytes = level_bytes, config.bytes_per_second = 400000, config.fixed_budget = true;
    return config;
}

Pair connected() {
    Pair pair(roomy<nr::ServerConfig>(), roomy<nr::ClientConfig>());
    pair.play();
    return pair;
}

bool is_message(const Heard &heard, uint32_t channel, uint32_t message_type, const std::string &bytes) {
    return heard.kind == nr::EventKind::message && heard.channel == channel && heard.message_type == message_type &&
           heard.bytes == bytes && heard.text.empty();
}

void a_large_message_arrives_whole_and_holds_up_only_its_own_channel() {
    Pair pair = connected();
    const std::string level = noise(level_bytes), after = noise(5000), beside = "beside";
    auto send = [&](uint32_t channel, uint32_t message_type, const std::string &bytes) {
        pair.server.send_on_channel(me, channel, message_type, reliable, bytes);
        pair.client.send_on_channel(channel, message_type, reliable, bytes);
    };
    send(1, 10, level), send(1, 11, after), send(2, 12, beside);
    pair.play(240);
    for (const auto &heard : {pair.server_heard, pair.client_heard}) {
        CHECK(heard.size() == 3 && is_message(heard[0], 2, 12, beside));
        CHECK(is_message(heard[1], 1, 10, level) && is_message(heard[2], 1, 11, after));
    }
    CHECK_FAILS(pair.client.send_on_channel(nr::channel_count, 1, reliable), invalid_argument, "channel");
    CHECK_FAILS(pair.server.send_message(me, 1, reliable, level + "!"), limit, "");
}

void check_under_way(const nr::Result<nr::Transfer> &sent, const nr::Result<nr::Transfer> &received) {
    CHECK(sent && sent->message_type == 10 && sent->length == level_bytes);
    CHECK(received && received->message_type == 10 && received->length == level_bytes);
    CHECK(0 < sent->delivered_bytes && sent->delivered_bytes <= received->delivered_bytes && received->delivered_bytes < level_bytes);
}

void check_cancelled(const std::vector<Heard> &heard) {
    CHECK(heard.size() == 1 && heard[0].kind == nr::EventKind::message_cancelled);
    CHECK(heard[0].channel == 1 && heard[0].message_type == 10 && heard[0].bytes.empty());
}

void a_download_shows_its_progress_until_it_is_cancelled() {
    Pair pair = connected();
    pair.server.send_on_channel(me, 1, 10, reliable, noise(level_bytes));
    pair.play(10);
    check_under_way(pair.server.outgoing_transfer(me, 1), pair.client.incoming_transfer(1));
    CHECK(!pair.server.incoming_transfer(me, 1) && !pair.client.outgoing_transfer(1));
    CHECK(pair.server.cancel_transfer(me, 1, 10).code() == nr::Code::ok);
    pair.play();
    check_cancelled(pair.client_heard);
    CHECK(pair.server.cancel_transfer(me, 1, 10).code() == nr::Code::late);
}

void so_does_an_upload() {
    Pair pair = connected();
    pair.client.send_on_channel(1, 10, reliable, noise(level_bytes));
    pair.play(10);
    check_under_way(pair.client.outgoing_transfer(1), pair.server.incoming_transfer(me, 1));
    CHECK(pair.client.cancel_transfer(1, 10).code() == nr::Code::ok);
    pair.play();
    check_cancelled(pair.server_heard);
    CHECK(pair.client.cancel_transfer(1, 10).code() == nr::Code::late);
}

void the_room_for_a_large_message_lasts_until_the_next_event() {
    Pair pair = connected();
    pair.server.send_message(me, 10, reliable, noise(level_bytes));
    for (int frame = 0; frame < 240; frame++) pair.carry();
    CHECK_EQ(pair.client.next_event()->bytes.size(), level_bytes);
    CHECK_EQ(large_block_bytes(), allocations_so_far() > 0 ? level_bytes : 0);
    CHECK(!pair.client.next_event() && large_block_bytes() == 0);
}

void steady_messages_of_several_datagrams_allocate_nothing() {
    Pair pair = connected();
    const std::string bytes = noise(3000);
    size_t before = 0, arrived = 0;
    for (size_t frame = 0; frame < 120; frame++) {
        if (frame == 60) before = allocations_so_far(), arrived = 0;
        pair.server.send_message(me, 1, reliable, {bytes.data(), 2000 + frame});
        pair.client.send_message(1, reliable, {bytes.data(), 2000 + frame});
        pair.carry();
        while (auto event = pair.server.next_event()) arrived += event->bytes.size() >= 2000 && event->text().empty();
        while (auto event = pair.client.next_event()) arrived += event->bytes.size() >= 2000;
    }
    CHECK(allocations_so_far() == before && arrived > 100);
}

}

void run_message_tests() {
    RUN(a_large_message_arrives_whole_and_holds_up_only_its_own_channel);
    RUN(a_download_shows_its_progress_until_it_is_cancelled);
    RUN(so_does_an_upload);
    RUN(the_room_for_a_large_message_lasts_until_the_next_event);
    RUN(steady_messages_of_several_datagrams_allocate_nothing);
}

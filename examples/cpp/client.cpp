// A bot's client, behind a simulated bad link. On a terminal it draws the pitch.
#include "arguments.hpp"
#include "match.hpp"
#include "transport.hpp"

#include <algorithm>
#include <unistd.h>

static void draw(const Scene &scene) {
    constexpr int columns = 72, rows = 21;
    std::vector<std::string> lines(rows, '|' + std::string(columns, ' ') + '|');
    auto plot = [&](const Disc &disc, char mark) {
        auto cell = [](float at, float half, int count) {
            return std::clamp(int((at / half + 1) / 2 * count), 0, count - 1);
        };
        lines[cell(disc.position.y, half_width, rows)][1 + cell(disc.position.x, half_length, columns)] = mark;
    };
    plot(scene.players[0], 'A'), plot(scene.players[1], 'B'), plot(scene.ball, 'o');
    std::printf("\033[H\033[JA %d : %d B\n", scene.ball.goals[0], scene.ball.goals[1]);
    for (const std::string &line : lines) std::puts(line.c_str());
}

int main(int argc, char **argv) try {
    if (argc != 4) throw std::runtime_error("usage: ball_client PORT ROUND_TRIP_MS LOSS_PERCENT");
    const Protocol protocol;
    Seat seat(protocol);
    Transport transport(0, 1);
    transport.connect(uint16_t(number("PORT", argv[1], 1, 65535)));

    nr::LinkConfig conditions;
    conditions.delay_s = number("ROUND_TRIP_MS", argv[2], 0, 1000) / 2000;
    conditions.loss = number("LOSS_PERCENT", argv[3], 0, 50) / 100;
    conditions.seed = transport.port();
    nr::Link up(conditions);
    conditions.seed += 1 << 16;
    nr::Link down(conditions);

    uint8_t buffer[1200];
    // Two seconds of frames after full time let the last corrections arrive and ease out.
    int frames_left = 120;
    for (double next_frame = clock_now(); frames_left > 0;) {
        transport.poll([&](uint32_t, nr::Bytes datagram) { down.send(clock_now(), datagram); });
        const double now = clock_now();
        while (auto datagram = up.receive(now, buffer)) transport.send(0, *datagram);
        while (auto datagram = down.receive(now, buffer)) {
            auto result = seat.client.receive(now, *datagram);
            if (result.failed()) std::fprintf(stderr, "%s\n", result.message());
        }
        if (now < next_frame) continue;
        next_frame = std::max(next_frame + 1 / 60.0, now);

        seat.update(now, seat.autopilot());
        while (auto datagram = seat.client.write_packet(now, buffer)) up.send(now, *datagram);
        if (auto scene = seat.drawn(); scene && isatty(STDOUT_FILENO)) draw(*scene);
        if (seat.client.stats().state == nr::ClientState::disconnected)
            throw std::runtime_error("the server does not answer");
        frames_left -= seat.is_over;
    }
    const nr::ClientStats stats = seat.client.stats();
    std::printf("round_trip_ms %.0f\nloss_percent %.1f\ncorrections %.0f\n", stats.round_trip_s * 1000,
                100.0 * double(down.stats().lost) / double(down.stats().sent), double(stats.corrections));
    print("final", seat.confirmed().value());
    print("drawn", seat.drawn().value());
} catch (const std::exception &error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
}

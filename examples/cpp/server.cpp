// The dedicated server. It plays one match, and ends when both players have left.
#include "arguments.hpp"
#include "match.hpp"
#include "transport.hpp"

int main(int argc, char **argv) try {
    if (argc != 3) throw std::runtime_error("usage: ball_server PORT SECONDS");
    const Protocol protocol;
    Referee referee(protocol, number("SECONDS", argv[2], 1, 3600));
    Transport transport(uint16_t(number("PORT", argv[1], 0, 65535)), teams);
    std::printf("port %d\n", transport.port());
    std::fflush(stdout);

    uint8_t buffer[1200];
    while (!referee.is_over() || transport.is_connected(0) || transport.is_connected(1)) {
        transport.poll([&](uint32_t peer, nr::Bytes datagram) {
            auto result = referee.server.receive(clock_now(), peer, datagram);
            if (result.failed()) std::fprintf(stderr, "peer %u: %s\n", peer, result.message());
        });
        const double now = clock_now();
        referee.update(now);
        for (uint32_t peer = 0; peer < teams; peer++) {
            while (auto datagram = referee.server.write_packet(now, peer, buffer)) transport.send(peer, *datagram);
        }
    }
    print("final", referee.sent());
} catch (const std::exception &error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
}

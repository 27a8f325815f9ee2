// How corrections to the ball look, in examples/cpp's game at 100 ms round trip and 10% loss. Each match is played
// twice in simulated time, with easing on and off. The bots never see the drawing, so the two simulations are the same.
#include "match.hpp"

#include <algorithm>
#include <cmath>
#include <map>

namespace {

constexpr int matches = 10, frame_rate = 60, match_s = 20;
/// In meters. A smaller correction is lost in the rounding of floats.
constexpr float least = 1e-4f;

struct Frame {
    b2Vec2 drawn;
    /// The drawn ball's move since the last frame, less the move along its path as that is now predicted.
    b2Vec2 jump;
};

struct Watcher {
    Seat seat;
    nr::Link up, down;
    std::map<int64_t, b2Vec2> path{};
    std::vector<Frame> frames{};
    double last_moment = 0;

    b2Vec2 on_path(double moment) const {
        const auto tick = int64_t(moment);
        return path.at(tick) + float(moment - double(tick)) * (path.at(tick + 1) - path.at(tick));
    }

    void play(double now) {
        seat.update(now, seat.autopilot(), [&](int64_t tick, const Scene &scene) { path[tick] = scene.ball.position; });
        const double moment = seat.client.stats().predicted_moment;
        if (!path.count(int64_t(moment))) return;
        const b2Vec2 drawn = seat.drawn().value().ball.position;
        const b2Vec2 jump =
            frames.empty() ? b2Vec2_zero : drawn - frames.back().drawn - (on_path(moment) - on_path(last_moment));
        frames.push_back({drawn, jump});
        last_moment = moment;
    }
};

nr::Link bad_link(uint64_t seed) {
    nr::LinkConfig config;
    config.seed = seed, config.delay_s = 0.05, config.loss = 0.1;
    return nr::Link(config);
}

std::array<std::vector<Frame>, teams> play_match(uint64_t seed, const nr::ClientConfig &config) {
    const Protocol protocol;
    Referee referee(protocol, match_s);
    Watcher watchers[] = {{Seat(protocol, config), bad_link(4 * seed), bad_link(4 * seed + 1)},
                          {Seat(protocol, config), bad_link(4 * seed + 2), bad_link(4 * seed + 3)}};
    uint8_t buffer[1200];
    for (int frame = 0; frame < (match_s + 2) * frame_rate; frame++) {
        const double now = double(frame) / frame_rate;
        for (uint32_t team = 0; team < teams; team++) {
            while (auto datagram = watchers[team].up.receive(now, buffer)) referee.server.receive(now, team, *datagram);
        }
        referee.update(now);
        for (uint32_t team = 0; team < teams; team++) {
            Watcher &watcher = watchers[team];
            while (auto datagram = referee.server.write_packet(now, team, buffer)) watcher.down.send(now, *datagram);
            while (auto datagram = watcher.down.receive(now, buffer)) watcher.seat.client.receive(now, *datagram);
            watcher.play(now);
            while (auto datagram = watcher.seat.client.write_packet(now, buffer)) watcher.up.send(now, *datagram);
        }
    }
    return {watchers[0].frames, watchers[1].frames};
}

float largest_jump(const std::vector<Frame> &frames) {
    float largest = 0;
    for (const Frame &frame : frames) largest = std::max(largest, frame.jump.Length());
    return largest;
}

/// The most that is left of any correction after 250 ms. Corrections overlap, so each one's share of the drawing's
/// offset is followed by how much the whole offset shrinks in each frame. In a frame that brings a new correction that
/// cannot be seen, and the last rate is used.
float most_left(const std::vector<Frame> &eased, const std::vector<Frame> &plain, int &corrections) {
    auto offset = [&](size_t at) { return b2Distance(eased[at].drawn, plain.at(at).drawn); };
    std::vector<float> kept(eased.size(), 1);
    float rate = 1, most = 0;
    for (size_t at = 1; at < eased.size(); at++) {
        if (offset(at - 1) > least && plain[at].jump.Length() < least / 10) rate = offset(at) / offset(at - 1);
        kept[at] = offset(at - 1) > least ? rate : 0;
    }
    for (size_t at = 0; at + frame_rate / 4 < eased.size(); at++) {
        if (plain[at].jump.Length() < 0.01f) continue;
        float left = 1;
        for (size_t later = 1; later <= frame_rate / 4; later++) left *= kept[at + later];
        most = std::max(most, left), corrections++;
    }
    return most;
}

}

int main() {
    nr::ClientConfig no_easing;
    no_easing.ease_s = 0;
    float ratio = 0, left = 0, largest = 0;
    int corrections = 0;
    for (int seed = 0; seed < matches; seed++) {
        const auto eased = play_match(seed, {}), plain = play_match(seed, no_easing);
        for (uint32_t team = 0; team < teams; team++) {
            largest = std::max(largest, largest_jump(plain[team]));
            ratio = std::max(ratio, largest_jump(eased[team]) / largest_jump(plain[team]));
            left = std::max(left, most_left(eased[team], plain[team], corrections));
        }
    }
    std::printf("jump_ratio %g\nleft_pct %g\ncorrections %d\nlargest_m %g\n", ratio, 100 * left, corrections, largest);
    return corrections == 0;
}

// A client that plays a recording or a clip.
#pragma once

#include "client.hpp"

#include <thread>

NETRECKON_BEGIN

namespace detail {

/// A viewer has no datagrams.
class ViewerRoute final : public Route {
public:
    Result<> receive(double) override { return Result<>(Code::ok); }
    Result<> send(double) override { return Result<>(Code::ok); }

    /// Its drawing moves all the time, so there is soon more to do.
    Result<> wait(double, double max_wait_s) override {
        std::this_thread::sleep_for(std::chrono::duration<double>(max_wait_s < longest_wait_s ? max_wait_s : longest_wait_s));
        return Result<>(Code::ok);
    }

    Result<> simulate_link(const LinkConfig &) override {
        return fail(Code::invalid_state, "a viewer plays a recording, and has no link");
    }

private:
    static constexpr double longest_wait_s = 0.01;
};

}

/// A client whose objects and messages come from a recording. It has no steps, and what it sends goes nowhere. The
/// objects that are `mine` are those of the player that it follows.
template <class Input = NoInput>
class GameViewer final : public GameClient<Input> {
public:
    GameViewer(const Game<Input> &game, const Recording &recording, const ClientConfig &config = {})
        : GameClient<Input>(game, recording.play(game.manifest(), config), /* is_viewer */ true) {
        if (this->core()) this->route_ = std::make_unique<detail::ViewerRoute>();
    }

    // The client's controls. The objects follow in the next update, and a jump despawns them all and spawns those
    // that are there.

    Result<> set_speed(double speed) { return this->core().set_speed(speed); }
    Result<> seek(double moment) { return this->core().seek(moment); }
    Result<> step_recording(double ticks) { return this->core().step_recording(ticks); }
    Result<> follow(uint32_t player) { return this->core().follow(player); }
    ViewerStats viewer_stats() { return this->core().viewer_stats(); }
};

NETRECKON_END

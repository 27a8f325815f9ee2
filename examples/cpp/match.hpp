// The two sides of a match. Neither knows how datagrams travel.
#pragma once

#include "game.hpp"

#include <functional>
#include <optional>

/// The server's one message.
constexpr uint32_t full_time = 1;

/// The server's side. Play starts when both players have joined.
class Referee {
public:
    Referee(const Protocol &protocol, double seconds);

    void update(double now);
    bool is_over() const { return ticks_left_ == 0; }
    /// The scene, rounded as it is sent.
    Scene sent() const;

    nr::Server<Controls> server;

private:
    void tick();

    Pitch pitch_;
    Scene scene_ = kick_off();
    int64_t ticks_left_;
    std::vector<uint32_t> clients_;
};

/// A client's side.
class Seat {
public:
    explicit Seat(const Protocol &protocol, const nr::ClientConfig &config = {});

    /// One frame. `on_step` sees the result of each tick that is simulated, replays included.
    void update(double now, const Controls &controls, const std::function<void(int64_t, const Scene &)> &on_step = {});
    /// The simulation, for the game's logic. Each of these three is empty until all its entities have arrived.
    std::optional<Scene> predicted() const;
    /// The simulation between two ticks, with corrections eased.
    std::optional<Scene> drawn();
    /// The server's latest word.
    std::optional<Scene> confirmed() const;
    /// What the bot would do now.
    Controls autopilot() const;

    nr::Client<Controls> client;
    bool is_over = false;

private:
    const Protocol &protocol_;
    Pitch pitch_;
    uint32_t team_ = nr::no_client;
};

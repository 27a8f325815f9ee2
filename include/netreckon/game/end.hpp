// What a GameServer and a GameClient share: the route, recording, sleeping, and closing.
#pragma once

#include "../recording/file_recorder.hpp"
#include "declarations.hpp"
#include "handlers.hpp"
#include "route.hpp"

#include <chrono>

NETRECKON_BEGIN

/// The clock that an end goes by, unless it is given the time.
inline double monotonic_now() {
    return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

/// The base of both ends. An end can be neither copied nor moved, because its handlers hold references to it.
class GameEnd {
public:
    GameEnd(const GameEnd &) = delete;
    GameEnd &operator=(const GameEnd &) = delete;
    /// It closes the end. A handler must not destroy its own end, and calls `close` instead.
    virtual ~GameEnd() = default;

    /// False once it is closed, or if it could not be started with exceptions off.
    explicit operator bool() const { return route_ && !is_closed_; }

    /// Null over a carrier, and once it is closed.
    Transport *transport() const { return route_ ? route_->transport() : nullptr; }

    /// For each of the core's events, apart from declared messages.
    Result<> on_event(std::function<void(const Event &)> handler) { return on_event_.add(std::move(handler)); }

    /// Puts a bad network in each direction, or changes its conditions.
    Result<> simulate_link(const LinkConfig &config) { return *this ? route_->simulate_link(config) : unusable(); }

    /// Records to a file, which it replaces: on a server the whole match, and on a client or a host that player's view.
    /// Each update writes the chunks that are finished.
    Result<> start_recording(const std::filesystem::path &path, const RecorderConfig &config = {}) {
        return *this ? detail::reported(recording_.start(recorded_end(), path, config)) : unusable();
    }

    /// Gives `Code::empty` if it is not recording. Closing the end also stops it, but with no word of a failure.
    Result<> stop_recording() { return detail::reported(recording_.stop()); }

    bool is_recording() const { return recording_.is_open(); }

    /// Marks this moment in the recording. It gives `Code::empty` while there is none, so a game can always call it.
    Result<> add_marker(uint32_t code = 0, const std::string &text = {}) {
        if (!route_) return unusable();
        return detail::with_text(text, [&](const char *said) { return recorded_end().add_marker(code, said); });
    }

    /// For when an update could not write, and has stopped the recording. With no such handler, that update fails.
    Result<> on_recording_failed(std::function<void(const std::string &cause)> handler) {
        return on_recording_failed_.add(std::move(handler));
    }

    /// Sleeps until there may be something for `update` to do, or for `max_wait_s`. Before the first there always is.
    Result<> wait(double max_wait_s = 0.1) {
        if (!*this) return unusable();
        if (!(max_wait_s >= 0)) return detail::fail(Code::invalid_argument, "max_wait_s must be 0 or more");
        if (!updated_at_) return Result<>(Code::ok);
        return route_->wait(updated_at_->now + (monotonic_now() - updated_at_->clock), max_wait_s);
    }

    /// Says goodbye. From a handler, that happens as the update ends.
    void close() {
        is_closed_ = true;
        if (!is_updating_) release();
    }

protected:
    explicit GameEnd(const detail::Declarations &declared)
        : declared_(std::make_shared<const detail::Declarations>(declared)) {}

    virtual detail::RecordedEnd recorded_end() const = 0;

    virtual void release() {
        recording_.stop();
        route_.reset();
    }

    /// Runs `frame()`, if this is a time for one.
    template <class Frame>
    Result<> run_frame(double now, Frame frame) {
        if (is_updating_) return detail::fail(Code::busy, "update was called from one of its own handlers");
        if (!*this) return unusable();
        is_updating_ = true;
        updated_at_ = Moment{now, monotonic_now()};
        const detail::ScopeExit finish([this] {
            is_updating_ = false;
            if (is_closed_) release();
        });
        Result<> played(Code::ok);
        const Result<> written = whatever_fails([&] { return played = frame(); }, [&] { return write_recording(); });
        if (written.failed()) played = written;
        return is_closed_ && !played.failed() ? Result<>(Code::empty) : played;
    }

    /// Runs `rest()` even if `part()` throws or fails, so that a slip which comes in every frame cuts no connection.
    template <class Part, class Rest>
    Result<> whatever_fails(Part part, Rest rest) {
        Result<> done(Code::ok);
#if NETRECKON_HAS_EXCEPTIONS
        try {
            done = part();
        } catch (...) {
            rest();
            throw;
        }
#else
        done = part();
#endif
        if (!done.failed()) return rest();
        failure_ = done.message();
        const Result<> later = rest();
        return later.failed() ? later : Result<>(done.code(), failure_.c_str());
    }

    Result<> unusable() const {
        return is_closed_ ? Result<>(Code::empty) : detail::fail(Code::invalid_state, "this end could not be started");
    }

    const std::shared_ptr<const detail::Declarations> declared_;
    std::unique_ptr<detail::Route> route_;
    detail::Handlers<const Event &> on_event_;

private:
    /// The game's time, and the monotonic clock's. The game may go by a clock of its own.
    struct Moment {
        double now, clock;
    };

    Result<> write_recording() {
        const Result<> written = recording_.update();
        if (written.failed() && on_recording_failed_.empty()) return detail::reported(written);
        if (written.failed()) on_recording_failed_.call(written.message());
        return Result<>(Code::ok);
    }

    detail::ChunkFile recording_;
    detail::Handlers<const std::string &> on_recording_failed_;
    std::optional<Moment> updated_at_;
    /// The message of a part that failed, which later calls would overwrite.
    std::string failure_;
    bool is_updating_ = false, is_closed_ = false;
};

NETRECKON_END

// How an end's datagrams travel: over the transport, over a carrier, or straight to a host's own server.
#pragma once

#include "../transport.hpp"

#include <memory>

NETRECKON_BEGIN

namespace detail {

inline bool has_client(nr_server server, uint32_t client) {
    nr_connection_stats stats;
    return nr_server_get_connection_stats(server, client, &stats, sizeof stats) == NR_OK;
}

/// As `outcome`, except that whatever a peer can cause counts as success.
inline Result<> forgive(int32_t status) { return outcome(status >= 0 || is_from_peer(status) ? NR_OK : status); }

/// Destroying one says the goodbyes.
class Route {
public:
    Route() = default;
    Route(const Route &) = delete;
    Route &operator=(const Route &) = delete;
    virtual ~Route() = default;

    virtual Result<> receive(double now) = 0;
    /// Gives `Code::empty` if the game has closed what lies beyond.
    virtual Result<> send(double now) = 0;
    virtual Result<> wait(double now, double max_wait_s) = 0;
    virtual Result<> simulate_link(const LinkConfig &config) = 0;

    virtual Transport *transport() { return nullptr; }
    /// On a server: what a carrier calls a client.
    virtual std::optional<uint64_t> key_of(uint32_t) const { return std::nullopt; }
    /// On a client: why it was turned away, if the event does not say.
    virtual const char *refusal() const { return ""; }
};

/// A link for each direction, once a game has asked for them.
struct LinkPair {
    std::optional<Link> outgoing, incoming;

    /// Later calls change the conditions, and keep what is in flight.
    Result<> configure(LinkConfig config) {
        if (incoming) {
            const Result<> changed = outcome(nr_link_configure(outgoing->handle(), &config));
            return changed ? outcome(nr_link_configure(incoming->handle(), &config)) : changed;
        }
        Link first(config);
        if (!first) return Result<>(Code::invalid_argument, nr_last_error());
        // With one seed, both directions would lose the same datagrams.
        config.seed ^= 1;
        Link second(config);
        if (!second) return Result<>(Code::out_of_memory, nr_last_error());
        outgoing = std::move(first);
        incoming = std::move(second);
        return Result<>(Code::ok);
    }
};

class TransportRoute final : public Route {
public:
    /// Null if the transport could not be made.
    static std::unique_ptr<Route> over(Transport made) {
        return made ? std::make_unique<TransportRoute>(std::move(made)) : nullptr;
    }

    explicit TransportRoute(Transport made) : transport_(std::move(made)) {}

    Result<> receive(double now) override { return transport_.receive(now); }
    Result<> send(double now) override { return transport_.send(now); }
    Result<> wait(double now, double max_wait_s) override { return transport_.wait(now, max_wait_s); }
    Transport *transport() override { return &transport_; }

    Result<> simulate_link(const LinkConfig &config) override {
        const Result<> configured = links_.configure(config);
        return configured ? transport_.set_links(&*links_.outgoing, &*links_.incoming) : configured;
    }

private:
    // The links must outlive the transport.
    LinkPair links_;
    Transport transport_;
};

}

NETRECKON_END

// ENet on the loopback address, as a plain carrier of datagrams.
#pragma once

#include <enet/enet.h>
#include <netreckon.hpp>

#include <functional>

/// Seconds on a monotonic clock.
double clock_now();

class Transport {
public:
    /// Port 0 takes any free one.
    Transport(uint16_t port, size_t max_peers);
    Transport(const Transport &) = delete;
    Transport &operator=(const Transport &) = delete;
    ~Transport();

    uint16_t port() const { return host_->address.port; }
    /// The other end becomes peer 0.
    void connect(uint16_t port);
    bool is_connected(uint32_t peer) const { return host_->peers[peer].state == ENET_PEER_STATE_CONNECTED; }
    void send(uint32_t peer, netreckon::Bytes datagram);
    /// Sends what is queued, and passes on what arrives, waiting up to a millisecond for it.
    void poll(const std::function<void(uint32_t peer, netreckon::Bytes datagram)> &on_datagram);

private:
    ENetHost *host_;
};

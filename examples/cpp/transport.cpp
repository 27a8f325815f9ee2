#include "transport.hpp"

#include <chrono>
#include <memory>

static ENetAddress loopback(uint16_t port) { return {ENET_HOST_TO_NET_32(0x7f000001), port}; }

double clock_now() {
    return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

Transport::Transport(uint16_t port, size_t max_peers) {
    const ENetAddress address = loopback(port);
    host_ = enet_initialize() == 0 ? enet_host_create(&address, max_peers, 1, 0, 0) : nullptr;
    if (!host_) throw std::runtime_error("cannot open UDP port " + std::to_string(port));
}

Transport::~Transport() {
    for (size_t peer = 0; peer < host_->peerCount; peer++) enet_peer_disconnect_now(&host_->peers[peer], 0);
    enet_host_destroy(host_);
    enet_deinitialize();
}

void Transport::connect(uint16_t port) {
    const ENetAddress address = loopback(port);
    if (!enet_host_connect(host_, &address, 1, 0)) throw std::runtime_error("cannot start a connection");
}

void Transport::send(uint32_t peer, netreckon::Bytes datagram) {
    // netreckon orders and resends what needs it, so ENet must do neither.
    ENetPacket *packet = enet_packet_create(datagram.data(), datagram.size(), ENET_PACKET_FLAG_UNSEQUENCED);
    if (packet && enet_peer_send(&host_->peers[peer], 0, packet) != 0) enet_packet_destroy(packet);
}

void Transport::poll(const std::function<void(uint32_t, netreckon::Bytes)> &on_datagram) {
    ENetEvent event;
    for (uint32_t wait_ms = 1; enet_host_service(host_, &event, wait_ms) > 0; wait_ms = 0) {
        // Left alone, ENet drops unreliable packets whenever its round trip wavers.
        if (event.type == ENET_EVENT_TYPE_CONNECT) {
            enet_peer_throttle_configure(event.peer, ENET_PEER_PACKET_THROTTLE_INTERVAL,
                                         ENET_PEER_PACKET_THROTTLE_SCALE, 0);
        }
        if (event.type != ENET_EVENT_TYPE_RECEIVE) continue;
        std::unique_ptr<ENetPacket, void (*)(ENetPacket *)> packet(event.packet, enet_packet_destroy);
        on_datagram(event.peer->incomingPeerID, {packet->data, packet->dataLength});
    }
}

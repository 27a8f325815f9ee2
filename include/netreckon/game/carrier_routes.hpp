// A server's and a client's way over a carrier.
#pragma once

#include "carrier.hpp"
#include "route.hpp"

#include <chrono>
#include <map>
#include <thread>

NETRECKON_BEGIN

namespace detail {

/// What the two have in common: the carrier, any links in its way, and sleeping.
class CarrierRoute : public Route {
public:
    Result<> receive(double now) final {
        for (size_t count = 0; count < most_per_frame; count++) {
            const std::optional<Carrier::Datagram> datagram = carrier_.receive();
            if (!datagram) break;
            const Result<> taken = links_.incoming ? enter(*links_.incoming, now, *datagram) : take(now, *datagram);
            if (taken.failed()) return taken;
        }
        while (const auto datagram = leave(links_.incoming, now)) {
            if (const Result<> taken = take(now, *datagram); taken.failed()) return taken;
        }
        return Result<>(Code::ok);
    }

    Result<> send(double now) final {
        sent_at_ = now;
        const Result<> written = outcome(write_all(now));
        while (const auto datagram = leave(links_.outgoing, now)) carrier_.send(datagram->peer, datagram->bytes);
        return written;
    }

    Result<> wait(double, double max_wait_s) final {
        std::this_thread::sleep_for(std::chrono::duration<double>(max_wait_s < poll_s ? max_wait_s : poll_s));
        return Result<>(Code::ok);
    }

    Result<> simulate_link(const LinkConfig &config) final {
        LinkConfig labelled = config;
        if (labelled.max_datagram_bytes > 0) labelled.max_datagram_bytes += label_bytes;
        return links_.configure(labelled);
    }

protected:
    CarrierRoute(Carrier &carrier, size_t mtu) : carrier_(carrier), packet_(mtu), labelled_(label_bytes + mtu) {}

    /// Fails only for what no peer can cause.
    virtual Result<> take(double now, const Carrier::Datagram &datagram) = 0;
    virtual int32_t write_all(double now) = 0;

    /// Sends what `write(buffer, capacity, length)` gives, until that has no more.
    template <class Write>
    int32_t write_to(uint64_t peer, double now, Write write) {
        size_t length = 0;
        int32_t status;
        while ((status = write(packet_.data(), packet_.size(), &length)) == NR_OK) {
            const Bytes datagram(packet_.data(), length);
            if (links_.outgoing) enter(*links_.outgoing, now, {peer, datagram});
            else carrier_.send(peer, datagram);
        }
        return status < 0 ? status : NR_OK;
    }

    /// No later frame will take the goodbyes out of a link, so they go round it.
    void write_goodbyes() {
        links_.outgoing.reset();
        if (sent_at_) write_all(*sent_at_);
    }

private:
    /// A flood cannot hold a frame up for longer than it takes to read this many.
    static constexpr size_t most_per_frame = 16384;
    /// A carrier cannot wake a sleeper, so it is asked this often.
    static constexpr double poll_s = 0.002;
    /// In a link, a datagram follows its peer's key.
    static constexpr uint32_t label_bytes = sizeof(uint64_t);

    Result<> enter(Link &link, double now, const Carrier::Datagram &datagram) {
        // The core would refuse these anyway.
        if (datagram.bytes.empty() || datagram.bytes.size() > packet_.size()) return Result<>(Code::ok);
        std::memcpy(labelled_.data(), &datagram.peer, label_bytes);
        std::memcpy(labelled_.data() + label_bytes, datagram.bytes.data(), datagram.bytes.size());
        return forgive(nr_link_send(link.handle(), now, labelled_.data(), label_bytes + datagram.bytes.size()));
    }

    std::optional<Carrier::Datagram> leave(std::optional<Link> &link, double now) {
        if (!link) return std::nullopt;
        const Result<Arrival> arrival = link->receive(now, labelled_);
        if (!arrival) return std::nullopt;
        Carrier::Datagram datagram{0, Bytes(arrival->data() + label_bytes, arrival->size() - label_bytes)};
        std::memcpy(&datagram.peer, arrival->data(), label_bytes);
        return datagram;
    }

    Carrier &carrier_;
    LinkPair links_;
    std::vector<uint8_t> packet_, labelled_;
    std::optional<double> sent_at_;
};

class ServerOverCarrier final : public CarrierRoute {
public:
    ServerOverCarrier(nr_server server, Carrier &carrier, size_t mtu, size_t max_clients)
        : CarrierRoute(carrier, mtu), server_(server), most_keys_(max_clients + spare_keys) {}

    ~ServerOverCarrier() override {
        // A key that has not joined is not found, which is no fault.
        for (const auto &[client, sender] : senders_) nr_server_disconnect(server_, client);
        write_goodbyes();
    }

    std::optional<uint64_t> key_of(uint32_t client) const override {
        const auto found = senders_.find(client);
        return found == senders_.end() ? std::nullopt : std::optional<uint64_t>(found->second.key);
    }

private:
    static constexpr size_t spare_keys = 1024;
    static constexpr double forget_s = 5;

    struct Sender {
        uint64_t key;
        double heard_at;
    };

    Result<> take(double now, const Carrier::Datagram &datagram) override {
        auto known = clients_.find(datagram.peer);
        if (known == clients_.end()) {
            if (clients_.size() == most_keys_) return Result<>(Code::ok);
            known = clients_.emplace(datagram.peer, next_client()).first;
        }
        senders_[known->second] = {datagram.peer, now};
        return forgive(nr_server_receive(server_, now, known->second, datagram.bytes.data(), datagram.bytes.size()));
    }

    /// A number is not used again until they wrap, and 0 is left for a host's own player.
    uint32_t next_client() {
        do last_client_ = last_client_ % (all_clients - 1) + 1;
        while (senders_.count(last_client_) > 0);
        return last_client_;
    }

    int32_t write_all(double now) override {
        for (auto next = senders_.begin(); next != senders_.end();) {
            const uint32_t client = next->first;
            const Sender sender = next++->second;
            const int32_t status = write_to(sender.key, now, [&](void *buffer, size_t capacity, size_t *length) {
                return nr_server_write_packet(server_, now, client, buffer, capacity, length);
            });
            if (status < 0) return status;
            if (now - sender.heard_at > forget_s && !has_client(server_, client)) {
                clients_.erase(sender.key);
                senders_.erase(client);
            }
        }
        return NR_OK;
    }

    nr_server server_;
    size_t most_keys_;
    uint32_t last_client_ = 0;
    // A tree, since strangers may be able to pick keys that collide in a hash.
    std::map<uint64_t, uint32_t> clients_;
    std::map<uint32_t, Sender> senders_;
};

class ClientOverCarrier final : public CarrierRoute {
public:
    ClientOverCarrier(nr_client client, Carrier &carrier, size_t mtu) : CarrierRoute(carrier, mtu), client_(client) {}

    ~ClientOverCarrier() override {
        nr_client_disconnect(client_);
        write_goodbyes();
    }

    const char *refusal() const override { return refusal_.c_str(); }

private:
    Result<> take(double now, const Carrier::Datagram &datagram) override {
        const int32_t status = nr_client_receive(client_, now, datagram.bytes.data(), datagram.bytes.size());
        if (status == NR_ERROR_VERSION_MISMATCH || status == NR_ERROR_SCHEMA_MISMATCH) refusal_ = nr_last_error();
        return forgive(status);
    }

    int32_t write_all(double now) override {
        return write_to(0, now, [&](void *buffer, size_t capacity, size_t *length) {
            return nr_client_write_packet(client_, now, buffer, capacity, length);
        });
    }

    nr_client client_;
    std::string refusal_;
};

}

NETRECKON_END

// A player and the server in one process.
#pragma once

#include "client.hpp"
#include "server.hpp"

NETRECKON_BEGIN

namespace detail {

/// Runs the server's whole frame where a client would send.
template <class Input>
class HostRoute final : public Route {
public:
    HostRoute(Client<Input> &client, GameServer<Input> &server) : client_(client), server_(server) {}

    ~HostRoute() override {
        nr_client_disconnect(client_.handle());
        server_.close();
    }

    Result<> receive(double) override { return Result<>(Code::ok); }

    Result<> send(double now) override {
        Result<> done = server_ ? exchange(now) : Result<>(Code::empty);
        if (done) done = server_.update(now);
        return done ? exchange(now) : done;
    }

    Result<> wait(double, double max_wait_s) override { return server_.wait(max_wait_s); }
    Result<> simulate_link(const LinkConfig &config) override { return server_.simulate_link(config); }
    Transport *transport() override { return server_.transport(); }

private:
    /// The transport and carriers number their clients from 1.
    static constexpr uint32_t host_id = 0;

    /// A refusal reaches the game as the client's event.
    Result<> exchange(double now) {
        return forgive(nr_client_exchange(client_.handle(), now, server_.core().handle(), host_id));
    }

    Client<Input> &client_;
    GameServer<Input> &server_;
};

}

/// A client whose `update` also runs `server()`. They share the transport and links, and close together.
template <class Input = NoInput>
class GameHost final : public GameClient<Input> {
public:
    GameHost(const Game<Input> &game, uint32_t port, const Access &access, const char *address = nullptr,
             const ServerConfig &server_config = {}, Bytes hello = {}, const ClientConfig &client_config = {})
        : GameClient<Input>(game, client_config), server_(game, port, access, address, server_config) {
        join(hello);
    }

    GameHost(const Game<Input> &game, Carrier &carrier, const ServerConfig &server_config = {}, Bytes hello = {},
             const ClientConfig &client_config = {})
        : GameClient<Input>(game, client_config), server_(game, carrier, server_config) {
        join(hello);
    }

    ~GameHost() override { this->close(); }

    GameServer<Input> &server() { return server_; }

private:
    void join(Bytes hello) {
        if (!server_ || !this->greet(hello)) return;
        this->route_ = std::make_unique<detail::HostRoute<Input>>(this->core(), server_);
    }

    GameServer<Input> server_;
};

NETRECKON_END

// Encrypted UDP for a server or a client, and the tokens that a backend makes for it.
//
// netreckon.hpp leaves it out, since games have a `Transport` of their own.
#pragma once

#include "../netreckon.hpp"
#include "namespace.hpp"

#include <array>

NETRECKON_BEGIN

using TransportConfig = detail::Config<nr_transport_config, nr_transport_config_init>;
using TokenConfig = detail::Config<nr_token_config, nr_token_config_init>;
using TransportStats = nr_transport_stats;
using TokenKey = std::array<uint8_t, NR_KEY_BYTES>;
using ConnectToken = std::array<uint8_t, NR_TOKEN_BYTES>;

/// Who a client is, with the members of `nr_peer_info`.
struct PeerInfo : nr_peer_info {
    std::array<uint8_t, NR_USER_DATA_BYTES> user_data;
};

/// Carries one server's or one client's datagrams. Destroying it says the goodbyes. With exceptions off, one that could
/// not be made is false.
class Transport : public detail::Object<nr_transport, nr_transport_destroy> {
public:
    /// No transport. Assigning it to another closes that one. With `= default`, C++17 would refuse `{}`.
    Transport() {}

    /// A null `address` means all of this machine's.
    template <class Input>
    static Transport listen(Server<Input> &server, const char *address, uint32_t port, const char *passphrase,
                            const TransportConfig &config = {}) {
        return made_by(nr_transport_listen, server.handle(), address, port, passphrase, &config);
    }

    template <class Input>
    static Transport listen_open(Server<Input> &server, const char *address, uint32_t port,
                                 const TransportConfig &config = {}) {
        return made_by(nr_transport_listen_open, server.handle(), address, port, &config);
    }

    template <class Input>
    static Transport listen_for_tokens(Server<Input> &server, const char *address, uint32_t port, Bytes key,
                                       const char *public_addresses = nullptr, const TransportConfig &config = {}) {
        return made_by(nr_transport_listen_for_tokens, server.handle(), address, port, key.data(), key.size(),
                       public_addresses, &config);
    }

    template <class Input>
    static Transport connect(Client<Input> &client, const char *address, uint32_t port, const char *passphrase,
                             const TransportConfig &config = {}) {
        return made_by(nr_transport_connect, client.handle(), address, port, passphrase, &config);
    }

    template <class Input>
    static Transport connect_open(Client<Input> &client, const char *address, uint32_t port,
                                  const TransportConfig &config = {}) {
        return made_by(nr_transport_connect_open, client.handle(), address, port, &config);
    }

    template <class Input>
    static Transport connect_with_token(Client<Input> &client, Bytes token, const TransportConfig &config = {}) {
        return made_by(nr_transport_connect_with_token, client.handle(), token.data(), token.size(), &config);
    }

    Result<> receive(double now) { return detail::outcome(nr_transport_receive(handle(), now)); }

    Result<> send(double now) { return detail::outcome(nr_transport_send(handle(), now)); }

    Result<> wait(double now, double max_wait_s) { return detail::outcome(nr_transport_wait(handle(), now, max_wait_s)); }

    Result<double> next_time(double now) {
        return detail::fetch<double>([&](double *due) { return nr_transport_next_time(handle(), now, due); });
    }

    /// Null means none. The links must outlive their use here, so declare them before the transport.
    Result<> set_links(Link *outgoing, Link *incoming) {
        if ((outgoing && !*outgoing) || (incoming && !*incoming)) {
            return detail::fail(Code::invalid_handle, "the link was never created, or has been moved from");
        }
        return detail::outcome(nr_transport_set_links(handle(), outgoing ? outgoing->handle() : nr_link{},
                                                      incoming ? incoming->handle() : nr_link{}));
    }

    TransportStats stats() const { return *detail::fetch_struct<TransportStats>(nr_transport_get_stats, handle()); }

    /// It also answers for the last 1,024 clients to leave.
    Result<PeerInfo> peer(uint32_t client) const {
        return detail::fetch<PeerInfo>([&](PeerInfo *info) {
            return nr_transport_get_peer(handle(), client, info, sizeof(nr_peer_info), info->user_data.data(),
                                         info->user_data.size());
        });
    }

private:
    template <class Function, class... Arguments>
    static Transport made_by(Function function, Arguments... arguments) {
        Transport made;
        made.create(function, arguments...);
        return made;
    }
};

/// `nr_token_make_key`.
inline Result<TokenKey> make_key() {
    return detail::fetch<TokenKey>([](TokenKey *key) { return nr_token_make_key(key->data(), key->size()); });
}

/// `nr_token_make`.
inline Result<ConnectToken> make_token(Bytes key, const char *addresses, uint64_t user_id, Bytes user_data = {},
                                       const TokenConfig &config = {}) {
    return detail::fetch<ConnectToken>([&](ConnectToken *token) {
        return nr_token_make(key.data(), key.size(), addresses, user_id, user_data.data(), user_data.size(), &config,
                             token->data(), token->size());
    });
}

NETRECKON_END

#undef NETRECKON_BEGIN
#undef NETRECKON_END
#undef NETRECKON_NAMESPACE

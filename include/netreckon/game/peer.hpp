// A client, as the server's game sees it.
#pragma once

#include "../transport.hpp"
#include "world.hpp"

NETRECKON_BEGIN

namespace detail {

template <class Input>
struct PeerRecord : Owner, std::enable_shared_from_this<PeerRecord<Input>> {
    nr_server server{};
    std::shared_ptr<const Declarations> declared;
    bool is_connected = false;
    /// Why it is to be sent away, once it could not take a message.
    std::string overrun;
    Input input = zeroed_input<Input>();
    std::optional<PeerInfo> info;
    std::optional<uint64_t> key;
};

/// As much of a UTF-8 text as a goodbye holds, in whole characters.
inline std::string fit_goodbye(const std::string &text) {
    constexpr size_t most_bytes = 200;
    if (text.size() <= most_bytes) return text;
    size_t length = most_bytes;
    while (length > 0 && (text[length] & 0xC0) == 0x80) length--;
    return text.substr(0, length);
}

}

/// A handle to one connection. It is cheap to copy, and safe to keep after the peer or the server has gone. The default
/// is nobody, which is false.
template <class Input = NoInput>
class Peer {
public:
    Peer() = default;

    explicit operator bool() const { return record_ != nullptr; }
    /// What the core calls it.
    uint32_t id() const { return record().id; }
    bool is_connected() const { return record().is_connected; }
    /// Its latest input.
    const Input &input() const { return record().input; }
    /// What the transport said as it joined. It is empty for a host's own player, and over a carrier.
    const std::optional<PeerInfo> &info() const { return record().info; }
    /// What a carrier calls it.
    std::optional<uint64_t> key() const { return record().key; }

    template <class State>
    Objects<State> owned() const {
        const detail::DeclaredType *type = record_ ? record_->declared->template type<State>() : nullptr;
        return type ? Objects<State>(record_->owned, *type) : Objects<State>();
    }

    /// Gives `Code::empty` once the peer has gone. One that cannot take the message is disconnected, and told why.
    template <class Message>
    Result<> send(const Message &message) const {
        if (!record_) return Result<>(Code::empty);
        return record_->declared->template with_message<Message>(
            [&](const detail::DeclaredMessage &type) { return send(type, &message); });
    }

    /// Sends the last seconds as `player` drew them, for this peer's `on_clip`. Gives `Code::empty` if this peer has gone,
    /// or nothing of that player's view is kept. If the peer cannot take the clip, that is returned, never thrown.
    Result<> send_clip(const Peer &player, const ClipConfig &config = {}) const {
        if (!is_connected() || !player) return Result<>(Code::empty);
        const std::optional<detail::DeclaredClips> &clips = record_->declared->clips;
        if (!clips) return detail::fail(Code::invalid_state, detail::undeclared_clips);
        if (player.record_->server.id != record_->server.id) {
            return detail::fail(Code::invalid_argument, "the player is another server's peer");
        }
        const int32_t status =
            nr_server_send_clip(record_->server, id(), player.id(), clips->channel, clip_message_type, &config);
        return detail::received(status == NR_ERROR_NOT_FOUND || status == NR_ERROR_DISCONNECTED ? NR_EMPTY : status);
    }

    /// With the game's own `code`, and up to 200 bytes of `text`. It leaves `peers` at once, and `on_leave` follows.
    Result<> disconnect(uint32_t code = 0, const std::string &text = {}) const {
        if (!is_connected()) return Result<>(Code::empty);
        const Result<> done = detail::with_text(text, [&](const char *said) {
            const int32_t status = nr_server_disconnect_with(record_->server, id(), code, said);
            return status == NR_ERROR_NOT_FOUND ? NR_EMPTY : status;
        });
        if (!done.failed()) record_->is_connected = false;
        return done;
    }

    friend bool operator==(const Peer &a, const Peer &b) { return a.record_ == b.record_; }
    friend bool operator!=(const Peer &a, const Peer &b) { return a.record_ != b.record_; }

private:
    template <class>
    friend class GameServer;

    using Record = detail::PeerRecord<Input>;

    explicit Peer(std::shared_ptr<Record> shared) : record_(std::move(shared)) {}

    const Record &record() const {
        static const Record nobody = Record();
        return record_ ? *record_ : nobody;
    }

    Result<> send(const detail::DeclaredMessage &type, const void *message) const {
        if (!is_connected()) return Result<>(Code::empty);
        const int32_t status = nr_server_send_on_channel(record_->server, id(), type.channel, type.number,
                                                         type.delivery, message, type.size);
        if (status == NR_ERROR_LIMIT) {
            // The core keeps it until the next events, since the handler that is running may still ask about it.
            record_->overrun = detail::fit_goodbye(nr_last_error());
        } else if (status != NR_ERROR_NOT_FOUND && status != NR_ERROR_DISCONNECTED) {
            return detail::outcome(status);
        }
        record_->is_connected = false;
        return Result<>(Code::empty);
    }

    void disconnect_if_overrun() const {
        if (record_->overrun.empty()) return;
        // It fails only if the peer has left meanwhile.
        nr_server_disconnect_with(record_->server, id(), 0, record_->overrun.c_str());
        record_->overrun.clear();
    }

    std::shared_ptr<Record> record_;
};

/// A server's peers that are connected, by rising id. A loop over them skips one that is disconnected meanwhile.
template <class Input = NoInput>
class Peers {
public:
    class iterator {
    public:
        using value_type = Peer<Input>;
        using reference = const value_type &;
        using pointer = const value_type *;
        using difference_type = std::ptrdiff_t;
        using iterator_category = std::forward_iterator_tag;

        iterator() = default;

        reference operator*() const { return *place_; }
        pointer operator->() const { return place_; }
        bool operator==(const iterator &other) const { return place_ == other.place_; }
        bool operator!=(const iterator &other) const { return place_ != other.place_; }
        iterator &operator++() { return *this = iterator(place_ + 1, end_); }
        iterator operator++(int) { return std::exchange(*this, iterator(place_ + 1, end_)); }

    private:
        friend class Peers;

        iterator(pointer from, pointer to) : place_(from), end_(to) {
            while (place_ != end_ && !place_->is_connected()) place_++;
        }

        pointer place_ = nullptr, end_ = nullptr;
    };

    iterator begin() const { return iterator(known_->data(), known_->data() + known_->size()); }
    iterator end() const { return iterator(known_->data() + known_->size(), known_->data() + known_->size()); }
    bool empty() const { return begin() == end(); }
    /// This and the next go through them.
    size_t size() const { return static_cast<size_t>(std::distance(begin(), end())); }

    /// Past the last, it gives nobody.
    Peer<Input> operator[](size_t index) const {
        for (const Peer<Input> &peer : *this) {
            if (index-- == 0) return peer;
        }
        return {};
    }

private:
    template <class>
    friend class GameServer;

    explicit Peers(const std::vector<Peer<Input>> &known) : known_(&known) {}

    const std::vector<Peer<Input>> *known_;
};

NETRECKON_END

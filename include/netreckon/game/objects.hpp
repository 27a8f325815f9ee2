// What the layer knows of one object, and the ranges that a game loops over.
#pragma once

#include "declarations.hpp"

NETRECKON_BEGIN

namespace detail {

/// Room for states of any type, one after another.
class StateBuffer {
public:
    /// It never shrinks, and keeps its bytes when it grows.
    void make_room(size_t size) {
        const size_t needed = (size + sizeof(Block) - 1) / sizeof(Block);
        if (needed > blocks_.size()) blocks_.resize(needed);
    }

    uint8_t *at(size_t offset) { return reinterpret_cast<uint8_t *>(blocks_.data()) + offset; }

private:
    struct alignas(16) Block {
        uint8_t bytes[16];
    };

    std::vector<Block> blocks_;
};

struct Owner;
class Table;

struct Entry {
    const DeclaredType *type = nullptr;
    /// It is in `storage`, or in the game's own object.
    void *state = nullptr;
    StateBuffer storage;
    uint32_t id = 0;
    /// Whether the game's loops and look-ups give it.
    bool is_listed = false;
    /// On a client.
    bool is_mine = false;
    /// On a server.
    Owner *owner = nullptr;
};

/// Nothing is taken out of such a list while a handler may be looping over it. An entry is unlisted, or made null.
using EntryList = std::vector<Entry *>;

/// The state of an entry, if that is a listed one of this type.
template <class State>
State *state_of(const Entry *entry, const DeclaredType *type) {
    return entry && entry->is_listed && entry->type == type ? static_cast<State *>(entry->state) : nullptr;
}

}

/// Some of an end's objects, the oldest first. A loop over them may add and remove: it skips those that have been
/// removed, and does not reach those that were added after it began.
template <class State>
class Objects {
    struct Filter {
        const detail::EntryList *list = nullptr;
        const detail::DeclaredType *type = nullptr;
        bool is_mine_only = false;

        State *at(size_t index) const {
            const detail::Entry *entry = index < list->size() ? (*list)[index] : nullptr;
            return entry && (entry->is_mine || !is_mine_only) ? detail::state_of<State>(entry, type) : nullptr;
        }
    };

public:
    class iterator {
    public:
        using value_type = State;
        using reference = State &;
        using pointer = State *;
        using difference_type = std::ptrdiff_t;
        using iterator_category = std::forward_iterator_tag;

        iterator() = default;

        State &operator*() const { return *state_; }
        State *operator->() const { return state_; }
        bool operator==(const iterator &other) const { return state_ == other.state_; }
        bool operator!=(const iterator &other) const { return state_ != other.state_; }

        iterator &operator++() {
            state_ = nullptr;
            while (!state_ && next_ < count_) state_ = filter_.at(next_++);
            return *this;
        }

        iterator operator++(int) {
            const iterator before = *this;
            ++*this;
            return before;
        }

    private:
        friend class Objects;

        explicit iterator(Filter filter) : filter_(filter), count_(filter.list ? filter.list->size() : 0) { ++*this; }

        Filter filter_;
        size_t count_ = 0, next_ = 0;
        State *state_ = nullptr;
    };

    Objects() = default;

    iterator begin() const { return iterator(filter_); }
    iterator end() const { return {}; }
    /// Null if there is none.
    State *first() const { return begin().state_; }
    bool empty() const { return !first(); }
    /// It goes through them all.
    size_t count() const { return static_cast<size_t>(std::distance(begin(), end())); }

private:
    friend class detail::Table;
    template <class>
    friend class GameClient;
    template <class>
    friend class Peer;

    Objects(const detail::EntryList &list, const detail::DeclaredType &type, bool is_mine_only = false)
        : filter_{&list, &type, is_mine_only} {}

    Filter filter_;
};

NETRECKON_END

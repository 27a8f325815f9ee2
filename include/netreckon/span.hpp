// Runs of values: views of the game's own containers, and a reusable batch of entities.
#pragma once

#include "object.hpp"

#include <iterator>
#include <vector>

NETRECKON_BEGIN

/// A view of an array, or of any container with `data()` and `size()`. A view of bytes takes any one-byte elements.
template <class T>
class Span {
    template <class U>
    static constexpr bool can_view =
        (std::is_const_v<T> || !std::is_const_v<U>) &&
        (std::is_same_v<const U, const T> || (std::is_same_v<const T, const uint8_t> && sizeof(U) == 1));

    template <class Container>
    using ElementOf = std::remove_pointer_t<decltype(std::data(std::declval<Container &>()))>;

    using Start = std::conditional_t<std::is_same_v<const T, const uint8_t>,
                                     std::conditional_t<std::is_const_v<T>, const void, void>, T>;

public:
    Span() = default;
    Span(Start *data, size_t size) : data_(static_cast<T *>(data)), size_(size) {}

    template <class Container, class = std::enable_if_t<can_view<ElementOf<Container>>>>
    Span(Container &&container) : Span(std::data(container), std::size(container)) {}

    T *data() const { return data_; }
    size_t size() const { return size_; }
    bool empty() const { return size_ == 0; }
    T *begin() const { return data_; }
    T *end() const { return data_ + size_; }
    T &operator[](size_t index) const { return data_[index]; }

private:
    T *data_ = nullptr;
    size_t size_ = 0;
};

using Bytes = Span<const uint8_t>;
using Buffer = Span<uint8_t>;

namespace detail {

/// Runs `call(size_t *count)`, and once more after `grow(count)` if there was too little room.
template <class Call, class Grow>
Result<size_t> fetch_growing(Call call, Grow grow) {
    return fetch<size_t>([&](size_t *count) {
        int32_t status = call(count);
        if (status != NR_ERROR_BUFFER_TOO_SMALL) return status;
        grow(*count);
        return call(count);
    });
}

/// Replaces `items` with what `call(T *, size_t capacity, size_t *count)` writes.
template <class T, class Call>
Result<> fetch_all(std::vector<T> &items, Call call) {
    items.resize(items.capacity());
    auto count = fetch_growing([&](size_t *found) { return call(items.data(), items.size(), found); },
                               [&](size_t needed) { items.resize(needed); });
    items.resize(*count);
    return count;
}

/// Gives the part of `buffer` that `call(size_t *length)` filled.
template <class Call>
Result<Bytes> fetch_bytes(Buffer buffer, Call call) {
    auto length = fetch<size_t>(call);
    return {length, Bytes(buffer.data(), *length)};
}

inline Result<> unequal_lengths() { return fail(NR_ERROR_INVALID_ARGUMENT, "the arrays of a batch differ in length"); }

}

/// Entities' ids and states, side by side. Keep one from frame to frame: it allocates only when it grows.
/// `for (auto [id, state] : batch)` gives each id, and a reference to its state.
template <class State>
class Batch {
public:
    template <class S>
    struct Entry {
        uint32_t id;
        S &state;
    };

    template <class S>
    struct Iterator {
        const uint32_t *id;
        S *state;

        Entry<S> operator*() const { return {*id, *state}; }
        Iterator &operator++() { return ++id, ++state, *this; }
        bool operator==(const Iterator &other) const { return id == other.id; }
        bool operator!=(const Iterator &other) const { return id != other.id; }
    };

    size_t size() const { return size_; }
    bool empty() const { return size_ == 0; }
    Span<const uint32_t> ids() const { return {ids_.data(), size_}; }
    Span<State> states() { return {states_.data(), size_}; }
    Span<const State> states() const { return {states_.data(), size_}; }
    Iterator<State> begin() { return {ids_.data(), states_.data()}; }
    Iterator<State> end() { return {ids_.data() + size_, states_.data() + size_}; }
    Iterator<const State> begin() const { return {ids_.data(), states_.data()}; }
    Iterator<const State> end() const { return {ids_.data() + size_, states_.data() + size_}; }

    Batch() = default;
    Batch(const Batch &) = default;
    Batch(Batch &&other) noexcept { *this = std::move(other); }
    Batch &operator=(const Batch &) = default;
    Batch &operator=(Batch &&other) noexcept {
        ids_.swap(other.ids_), states_.swap(other.states_), std::swap(size_, other.size_);
        return *this;
    }

    void clear() { size_ = 0; }

    void push_back(uint32_t id, State state) {
        make_room(size_ + 1);
        ids_[size_] = id, states_[size_] = state;
        size_++;
    }

    /// Replaces the contents with what a C function writes to its last arguments: ids, states, stride, capacity, count.
    template <class Function, class... Arguments>
    Result<> fill(Function function, Arguments... arguments) {
        clear();
        auto count = detail::fetch_growing(
            [&](size_t *found) {
                return function(arguments..., ids_.data(), states_.data(), sizeof(State), ids_.size(), found);
            },
            [&](size_t needed) { make_room(needed); });
        size_ = *count;
        return count;
    }

private:
    void make_room(size_t needed) {
        if (needed <= ids_.size()) return;
        states_.resize(needed + needed / 2);
        ids_.resize(states_.size());
    }

    std::vector<uint32_t> ids_;
    std::vector<State> states_;
    size_t size_ = 0;
};

NETRECKON_END

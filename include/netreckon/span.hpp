// Runs of values: views of the game's own containers, and a reusable batch of entities.
#pragma once

#include "object.hpp"

#include <cstddef>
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

inline Result<> unequal_lengths() { return fail(Code::invalid_argument, "the arrays of a batch differ in length"); }

struct BatchFiller {
    /// Replaces a batch with what a C function writes to its last arguments: ids, states, stride, capacity, count.
    template <class Batch, class Function, class... Arguments>
    static Result<> fill(Batch &batch, Function function, Arguments... arguments) {
        batch.clear();
        auto count = fetch_growing(
            [&](size_t *found) {
                return function(arguments..., batch.ids_.data(), batch.states_.data(), sizeof batch.states_[0],
                                batch.ids_.size(), found);
            },
            [&](size_t needed) { batch.make_room(needed); });
        batch.size_ = *count;
        return count;
    }
};

template <class State>
class BatchIterator {
public:
    struct value_type {
        uint32_t id;
        State &state;
    };
    using reference = value_type;
    using pointer = void;
    using difference_type = std::ptrdiff_t;
    using iterator_category = std::input_iterator_tag;

    BatchIterator(const uint32_t *id, State *state) : id_(id), state_(state) {}

    reference operator*() const { return {*id_, *state_}; }
    BatchIterator &operator++() { return ++id_, ++state_, *this; }
    BatchIterator operator++(int) { return {id_++, state_++}; }
    bool operator==(const BatchIterator &other) const { return id_ == other.id_; }
    bool operator!=(const BatchIterator &other) const { return id_ != other.id_; }

private:
    const uint32_t *id_;
    State *state_;
};

}

/// Entities' ids and states, side by side. Keep one from frame to frame: it allocates only when it grows.
/// `for (auto [id, state] : batch)` gives each id, and a reference to its state.
template <class State>
class Batch {
public:
    using iterator = detail::BatchIterator<State>;
    using const_iterator = detail::BatchIterator<const State>;

    size_t size() const { return size_; }
    bool empty() const { return size_ == 0; }
    Span<const uint32_t> ids() const { return {ids_.data(), size_}; }
    Span<State> states() { return {states_.data(), size_}; }
    Span<const State> states() const { return {states_.data(), size_}; }
    iterator begin() { return {ids_.data(), states_.data()}; }
    iterator end() { return {ids_.data() + size_, states_.data() + size_}; }
    const_iterator begin() const { return {ids_.data(), states_.data()}; }
    const_iterator end() const { return {ids_.data() + size_, states_.data() + size_}; }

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

private:
    friend struct detail::BatchFiller;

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

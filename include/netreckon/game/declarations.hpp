// What a Game has declared, with the C++ types erased, so that most of the layer is compiled once for all of them.
#pragma once

#include "../manifest.hpp"

#include <functional>
#include <memory>
#include <optional>
#include <string>

NETRECKON_BEGIN

/// The message number of the game layer's clips, in every language.
inline constexpr uint32_t clip_message_type = NR_CLIP_MESSAGE_TYPE;

namespace detail {

/// Its address stands for `T`, with no RTTI. It is not const, or a linker might fold them all into one.
template <class T>
inline char type_tag = 0;

struct DeclaredType {
    const void *tag = nullptr;
    uint32_t number = 0;
    size_t size = 0;
    nr_schema schema{};
    std::shared_ptr<const void> schema_owner;
    std::vector<std::string> field_names;
    /// Makes a `State{}` at an address.
    void (*construct)(void *state) = nullptr;
    std::function<void(void *state, const void *input)> step;
    bool is_owner_authoritative = false;
};

struct DeclaredMessage {
    const void *tag = nullptr;
    uint32_t number = 0;
    size_t size = 0;
    Delivery::Value delivery = Delivery::reliable;
    uint32_t channel = 0;
};

struct DeclaredClips {
    double kept_s = 0;
    uint64_t max_bytes = 0;
    uint32_t channel = 0;
};

template <class Declared>
const Declared *find_declared(const std::vector<Declared> &list, const void *tag) {
    for (const Declared &declared : list) {
        if (declared.tag == tag) return &declared;
    }
    return nullptr;
}

inline constexpr const char *undeclared_type = "the struct was not declared by Game::add_type before this end was made";
inline constexpr const char *undeclared_message =
    "the struct was not declared by Game::add_message before this end was made";
inline constexpr const char *undeclared_clips = "Game::add_clips was not called before this end was made";

struct Declarations {
    std::vector<DeclaredType> types;
    std::vector<DeclaredMessage> messages;
    std::optional<DeclaredClips> clips;
    bool has_shots = false;

    /// Runs `call(const DeclaredType &)`, or fails if `State` is not a type.
    template <class State, class Call>
    Result<> with_type(Call call) const {
        const DeclaredType *found = find_declared(types, &type_tag<State>);
        return found ? call(*found) : fail(Code::not_found, undeclared_type);
    }

    /// Runs `call(const DeclaredMessage &)`, or fails if `Message` is not a message.
    template <class Message, class Call>
    Result<> with_message(Call call) const {
        const DeclaredMessage *found = find_declared(messages, &type_tag<Message>);
        return found ? call(*found) : fail(Code::not_found, undeclared_message);
    }

    /// Fails if `State` is not a type, and then gives null.
    template <class State>
    const DeclaredType *type() const {
        static_assert(size_of<State>() > 0, "a state needs a member");
        const DeclaredType *found = find_declared(types, &type_tag<State>);
        if (!found) fail(Code::not_found, undeclared_type);
        return found;
    }

    /// The declared message that an event brings, or null.
    const DeclaredMessage *message_of(const nr_event &event) const {
        const bool is_declared = event.kind == EventKind::message && event.message_type < messages.size();
        return is_declared ? &messages[event.message_type] : nullptr;
    }
};

/// Copies a message out of bytes that may be unaligned.
template <class Message>
Message read_message(const void *bytes) {
    Message message{};
    if constexpr (size_of<Message>() > 0) std::memcpy(static_cast<void *>(&message), bytes, sizeof message);
    return message;
}

/// The input of an object that nobody controls. `Input{}` would not do: its defaults are unknown to other languages.
template <class Input>
Input zeroed_input() {
    Input input{};
    std::memset(static_cast<void *>(&input), 0, sizeof input);
    return input;
}

/// As `fail`, with a message that is made of two parts.
inline Result<> fail_with(Code code, const char *start, const char *end) {
    static thread_local char message[512];
    std::snprintf(message, sizeof message, "%s%s", start, end);
    return fail(code, message);
}

}

NETRECKON_END

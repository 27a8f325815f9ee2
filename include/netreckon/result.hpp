// What a call gives back, and what becomes of an error.
#pragma once

#include "../netreckon.h"
#include "namespace.hpp"

#include <atomic>
#include <cstdio>
#include <utility>

#if NETRECKON_HAS_EXCEPTIONS
#include <exception>
#include <stdexcept>
#endif

NETRECKON_BEGIN

/// A call's status: zero, a positive normal outcome, or a negative error.
enum class Code : int32_t {
    ok = NR_OK,
    empty = NR_EMPTY,
    duplicate = NR_DUPLICATE,
    late = NR_LATE,
    invalid_argument = NR_ERROR_INVALID_ARGUMENT,
    invalid_handle = NR_ERROR_INVALID_HANDLE,
    busy = NR_ERROR_BUSY,
    buffer_too_small = NR_ERROR_BUFFER_TOO_SMALL,
    bad_packet = NR_ERROR_BAD_PACKET,
    callback = NR_ERROR_CALLBACK,
    limit = NR_ERROR_LIMIT,
    not_found = NR_ERROR_NOT_FOUND,
    already_exists = NR_ERROR_ALREADY_EXISTS,
    invalid_state = NR_ERROR_INVALID_STATE,
    version_mismatch = NR_ERROR_VERSION_MISMATCH,
    schema_mismatch = NR_ERROR_SCHEMA_MISMATCH,
    disconnected = NR_ERROR_DISCONNECTED,
    out_of_memory = NR_ERROR_OUT_OF_MEMORY,
    internal = NR_ERROR_INTERNAL,
    network = NR_ERROR_NETWORK,
    unsupported = NR_ERROR_UNSUPPORTED,
    /// A file could not be opened, read or written. The C API has no files, and so no such status.
    file = -1000,
};

template <class T = void>
class Result;

/// How a call went. It is true only for `Code::ok`.
template <>
class Result<void> {
public:
    explicit Result(Code code, const char *message = "") : code_(code), message_(message) {}

    explicit operator bool() const { return code_ == Code::ok; }
    Code code() const { return code_; }
    bool failed() const { return code_ < Code::ok; }
    /// The cause of a failure, and otherwise empty. It is valid until this thread's next failing call.
    const char *message() const { return message_; }

private:
    Code code_;
    const char *message_;
};

/// How a call went, and its value, read as from a `std::optional`. With no value, reading is safe and gives `T{}`.
template <class T>
class Result : public Result<> {
public:
    Result(Result<> outcome, T value) : Result<>(outcome), value_(std::move(value)) {}

    T &operator*() & { return value_; }
    const T &operator*() const & { return value_; }
    T operator*() && { return std::move(value_); }
    T *operator->() { return &value_; }
    const T *operator->() const { return &value_; }
    T value_or(T fallback) const { return *this ? value_ : fallback; }

private:
    T value_;
};

#if NETRECKON_THROWS
/// A failed call. `what()` is the library's message.
class Error : public std::runtime_error {
public:
    Error(Code code, const char *message) : std::runtime_error(message), code_(code) {}
    Code code() const noexcept { return code_; }

private:
    Code code_;
};
#else
using ErrorHandler = void (*)(Code code, const char *message);

namespace detail {
inline void print_error(Code, const char *message) { std::fprintf(stderr, "netreckon: %s\n", message); }
inline std::atomic<ErrorHandler> error_handler{print_error};
}

/// Sets what is called in place of a throw, before the call returns its failure, and gives the handler that it
/// replaces. The first one prints to stderr, and null is silent.
inline ErrorHandler set_error_handler(ErrorHandler handler) { return detail::error_handler.exchange(handler); }
#endif

/// The release of the library that is loaded, such as "1.1.0".
inline const char *version() { return nr_version(); }
/// The `NR_ABI_VERSION` of the library that is loaded. Every constructor checks it.
inline uint32_t abi_version() { return nr_abi_version(); }

namespace detail {

inline Result<> fail(Code code, const char *message) {
#if NETRECKON_THROWS
    throw Error(code, message);
#else
    if (ErrorHandler handler = error_handler.load()) handler(code, message);
    return Result<>(code, message);
#endif
}

inline Result<> outcome(int32_t status) {
    return status < 0 ? fail(Code{status}, nr_last_error()) : Result<>(Code{status});
}

/// As `outcome`, but a failure is only returned.
inline Result<> returned(int32_t status) { return Result<>(Code{status}, status < 0 ? nr_last_error() : ""); }

/// Fails with a failure that has only been returned so far.
inline Result<> reported(Result<> result) { return result.failed() ? fail(result.code(), result.message()) : result; }

inline bool is_from_peer(int32_t status) {
    return status == NR_ERROR_BAD_PACKET || status == NR_ERROR_DISCONNECTED || status == NR_ERROR_LIMIT ||
           status == NR_ERROR_VERSION_MISMATCH || status == NR_ERROR_SCHEMA_MISMATCH;
}

/// As `outcome`, for a datagram from outside. What a peer can cause is only returned, or any stranger could make a
/// server throw.
inline Result<> received(int32_t status) {
    return is_from_peer(status) ? returned(status) : outcome(status);
}

/// Runs `call(T *)`, and gives what it wrote.
template <class T, class Call>
Result<T> fetch(Call call) {
    T value{};
    Result<> result = outcome(call(&value));
    return {result, result ? std::move(value) : T{}};
}

/// As `fetch`, for a C function whose last arguments are a struct and its size.
template <class T, class Function, class... Arguments>
Result<T> fetch_struct(Function function, Arguments... arguments) {
    return fetch<T>([&](T *value) { return function(arguments..., value, sizeof *value); });
}

}

/// Call it before any object is made, and so before any static one.
inline Result<> set_allocator(nr_allocate_fn allocate, nr_free_fn free, void *user = nullptr) {
    return detail::outcome(nr_set_allocator(allocate, free, user));
}

NETRECKON_END

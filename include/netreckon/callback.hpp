// Carries the game's lambdas through a C call, and their exceptions back.
//
//   step   (State &, const Input &), with a `const StepInfo &` after them if it wants one
//   blend  (const State &from, const State &to, double fraction, State &result)
//   write  (const State &, Packet &)
//   read   (State &, Packet &)
//
// Each returns nothing, or a bool or a Result that is false to abandon the call with `Code::callback`.
#pragma once

#include "packet.hpp"

NETRECKON_BEGIN

using StepInfo = nr_step_info;

namespace detail {

/// The `user` of one C call. `Other` is its blend, write or read. `std::nullptr_t` stands for none.
template <class State, class Input, class Step, class Other>
class Callbacks {
public:
    Callbacks(Step &step, Other &other, Packet *packet = nullptr) : step_(step), other_(other), packet_(packet) {}

    static int32_t step(void *state, const void *input, const StepInfo *info, void *user) noexcept {
        auto &self = *static_cast<Callbacks *>(user);
        static const NoInput no_input;
        State &stepped = *static_cast<State *>(state);
        const Input &used = *static_cast<const Input *>(std::is_empty_v<Input> ? &no_input : input);
        if constexpr (std::is_invocable_v<Step &, State &, const Input &, const StepInfo &>) {
            return self.run(self.step_, stepped, used, *info);
        } else {
            static_assert(std::is_invocable_v<Step &, State &, const Input &>,
                          "a step takes (State &, const Input &) or (State &, const Input &, const StepInfo &)");
            return self.run(self.step_, stepped, used);
        }
    }

    static nr_blend_fn blend() {
        if constexpr (std::is_null_pointer_v<Other>) return nullptr;
        else return [](const void *from, const void *to, double fraction, void *result, void *user) noexcept {
            auto &self = *static_cast<Callbacks *>(user);
            return self.run(self.other_, *static_cast<const State *>(from), *static_cast<const State *>(to), fraction,
                            *static_cast<State *>(result));
        };
    }

    static nr_write_fn write() {
        if constexpr (std::is_null_pointer_v<Other>) return nullptr;
        else return [](const void *state, nr_packet, void *user) noexcept {
            auto &self = *static_cast<Callbacks *>(user);
            return self.run(self.other_, *static_cast<const State *>(state), *self.packet_);
        };
    }

    static nr_read_fn read() {
        if constexpr (std::is_null_pointer_v<Other>) return nullptr;
        else return [](void *state, nr_packet, void *user) noexcept {
            auto &self = *static_cast<Callbacks *>(user);
            return self.run(self.other_, *static_cast<State *>(state), *self.packet_);
        };
    }

    /// Passes the C call's status on, unless a callback threw: that is thrown again, now that no C frame is in the way.
    int32_t finish(int32_t status) const {
#if NETRECKON_HAS_EXCEPTIONS
        if (thrown_) std::rethrow_exception(thrown_);
#endif
        return status;
    }

private:
    template <class Function, class... Arguments>
    static int32_t call(Function &function, Arguments &...arguments) {
        using Returned = std::invoke_result_t<Function &, Arguments &...>;
        if constexpr (std::is_void_v<Returned>) {
            return function(arguments...), 0;
        } else {
            static_assert(std::is_same_v<Returned, bool> || std::is_base_of_v<Result<>, Returned>,
                          "a callback changes the state in place, and returns nothing, a bool or a Result");
            return function(arguments...) ? 0 : 1;
        }
    }

    template <class Function, class... Arguments>
    int32_t run(Function &function, Arguments &...arguments) noexcept {
#if NETRECKON_HAS_EXCEPTIONS
        try {
            return call(function, arguments...);
        } catch (...) {
            thrown_ = std::current_exception();
            return 1;
        }
#else
        return call(function, arguments...);
#endif
    }

    Step &step_;
    Other &other_;
    Packet *packet_;
#if NETRECKON_HAS_EXCEPTIONS
    std::exception_ptr thrown_;
#endif
};

}

NETRECKON_END

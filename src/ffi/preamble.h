/*
 * netreckon: hides network latency in games. C99 and C++11.
 * Generated from src/ffi by `make generate`; edit the source, not this file.
 *
 * These rules hold for every function, and are not repeated below.
 *
 * Status   A call returns NR_OK, a positive normal outcome, or a negative error. A call that fails
 *          changes nothing unless it says so, and nr_last_error() names the cause. Any call can give
 *          NR_ERROR_INVALID_ARGUMENT, NR_ERROR_INVALID_HANDLE, NR_ERROR_BUSY or NR_ERROR_INTERNAL.
 * Handles  Zero is the null handle. A null, destroyed or wrong-kind handle is an error, never a crash.
 *          Destroying null succeeds. An object keeps alive what it was made from, so destroy in any order.
 * Time     Seconds as a double, from any monotonic clock with any origin. `now` is the caller's clock,
 *          and other times end in _s. The library owns no file or thread, and only its optional
 *          transport has sockets or reads a clock.
 * Ticks    A tick is a whole step of the simulation, as an int64_t. A moment is a time in ticks, with a
 *          fraction, as a double.
 * States   A state or an input is the game's own struct, passed with its sizeof. A call that "writes the
 *          fields" leaves the bytes outside the schema alone. A batch is `count` states that start
 *          `stride` bytes apart. To "sample" is to get a state between ticks, as it is drawn.
 * Players  A `player` is the id of a client whose view is meant. A `local_player` counts from 0 among those
 *          who share one client.
 * Memory   The caller owns it all. Buffers may be unaligned. No pointer or callback is kept after a
 *          call returns, but for an allocator. NaN and infinity are refused.
 * Floats   Floating-point traps must be masked during a call, as they are by default.
 * Structs  A struct that starts with struct_size only ever grows at its end. Fill a config with its
 *          init function, then change what you need. A struct that the library fills is passed with
 *          its sizeof.
 * Threads  Any thread may call. Calls that overlap on one object, or re-enter it from a callback, get
 *          NR_ERROR_BUSY. Functions that may overlap say so.
 */

#ifndef NETRECKON_H
#define NETRECKON_H

#include <stddef.h>
#include <stdint.h>

/* Starts a C initialiser of nr_field: {NR_FIELD(Tank, position, NR_KIND_VEC2), .precision = 0.01} */
#define NR_FIELD(type, member, field_kind) \
    .struct_size = sizeof(nr_field), .kind = (field_kind), .name = #member, .offset = offsetof(type, member)

/* The same for a string in an array of char: {NR_STRING(Player, name)} */
#define NR_STRING(type, member) NR_FIELD(type, member, NR_KIND_STRING), .count = sizeof(((type *)0)->member)

/* The same for a list in an array, with a uint32_t for its length: {NR_LIST(Player, path, path_length, NR_KIND_VEC3)} */
#define NR_LIST(type, member, length, item_kind) \
    NR_FIELD(type, member, item_kind), .capacity = sizeof(((type *)0)->member) / sizeof(((type *)0)->member[0]), \
    .length_offset = offsetof(type, length)

#ifdef __cplusplus
extern "C" {
#endif

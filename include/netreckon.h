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

/* ===== Status and version ===== */

/**
 * The ABI that this header declares. It rises when functions or struct members are added; nothing is ever
 * changed or removed.
 */
#define NR_ABI_VERSION 2

/** The call did what was asked. */
#define NR_OK 0

/** Not an error: there is nothing to give right now. */
#define NR_EMPTY 1

/** Not an error: this was seen before, and was dropped. */
#define NR_DUPLICATE 2

/** Not an error: something newer was already taken, so this was dropped. */
#define NR_LATE 3

/** A null pointer, a wrong size, a NaN, or a value out of range. */
#define NR_ERROR_INVALID_ARGUMENT -1
/** The handle is null, destroyed, made up, or of another kind. */
#define NR_ERROR_INVALID_HANDLE -2
/** Another call is using the object: from another thread, or further up this thread's stack. */
#define NR_ERROR_BUSY -3

/**
 * The result does not fit. Nothing was consumed, and the length or count given back is the one needed,
 * apart from a string's terminator.
 */
#define NR_ERROR_BUFFER_TOO_SMALL -4
/** The bytes are short or do not decode. */
#define NR_ERROR_BAD_PACKET -5
/** One of the game's callbacks returned non-zero. */
#define NR_ERROR_CALLBACK -6
/** A stated bound was reached; see docs/limits.md. */
#define NR_ERROR_LIMIT -7
/** There is no such entity, client, type or field. */
#define NR_ERROR_NOT_FOUND -8
/** The id or name is in use. */
#define NR_ERROR_ALREADY_EXISTS -9
/** The call is not allowed at this point, or not on this object as it was configured. */
#define NR_ERROR_INVALID_STATE -10
/** The library is older than the header or binding, or the peer speaks another protocol version. */
#define NR_ERROR_VERSION_MISMATCH -11
/** The peer declares a type, an input or a rate differently. The message names it. */
#define NR_ERROR_SCHEMA_MISMATCH -12
/** The connection has ended. */
#define NR_ERROR_DISCONNECTED -13
/** The system refused the memory. */
#define NR_ERROR_OUT_OF_MEMORY -14
/** A bug in netreckon. The object refuses every later call except destroy; other objects are unharmed. */
#define NR_ERROR_INTERNAL -15
/** The system refused: a port is in use, a name does not resolve, or there is no such network. */
#define NR_ERROR_NETWORK -16
/** The library was built without this part. */
#define NR_ERROR_UNSUPPORTED -17

/**
 * The message of this thread's latest error, as UTF-8; empty if there has been none. It is never null, and is
 * valid until this thread's next failing call.
 */
const char *nr_last_error(void);

/** The library's release, such as "1.1.0". The text is static. */
const char *nr_version(void);

/** The `NR_ABI_VERSION` of the library that is loaded. */
uint32_t nr_abi_version(void);

/**
 * Call once at start-up with `NR_ABI_VERSION`. Gives `NR_ERROR_VERSION_MISMATCH` if the library that is loaded is
 * older than the header that the program was built with.
 */
int32_t nr_check_abi(uint32_t abi_version);

/* ===== Allocator ===== */

/**
 * Returns a block of `size` bytes at a multiple of `alignment`, or null if there is no memory. `size` is never 0, and
 * need not be a multiple of `alignment`, which is a power of two from 1 to 64.
 */
typedef void *(*nr_allocate_fn)(size_t size, size_t alignment, void *user);

/** Takes back a block, with the size and the alignment that it was asked for with. `block` is never null. */
typedef void (*nr_free_fn)(void *block, size_t size, size_t alignment, void *user);

/**
 * Has the library take its memory from the game, for as long as it is loaded. Call it once, before any other function
 * but `nr_check_abi`. Gives `NR_ERROR_INVALID_STATE` if an allocator is set, or the library has already allocated.
 *
 * Both functions and `user` are kept. They are called on each thread that calls the library, perhaps on several at
 * once, and must not call the library, throw or jump out. See docs/platforms.md.
 */
int32_t nr_set_allocator(nr_allocate_fn allocate, nr_free_fn free, void *user);

/* ===== Packet ===== */

/**
 * A buffer that is written at its end and read from a cursor, by bit or by byte. As long as only whole bytes are
 * written, the contents are those of XNA's `PacketWriter`.
 *
 * A write that does not fit gives `NR_ERROR_BUFFER_TOO_SMALL`. A read past the end, or of a NaN or an infinity,
 * gives `NR_ERROR_BAD_PACKET`. Neither moves the packet's positions.
 */
typedef struct {
  uint64_t id;
} nr_packet;

/** Creates an empty packet with room for `capacity` bytes, at most 16 MiB. It never allocates again. */
int32_t nr_packet_create(size_t capacity, nr_packet *packet);

/** Destroys a packet. */
int32_t nr_packet_destroy(nr_packet packet);

/** Empties the packet, to write it afresh. */
int32_t nr_packet_clear(nr_packet packet);

/** Replaces the contents with bytes that have arrived, to read them from the start. */
int32_t nr_packet_set_bytes(nr_packet packet, const void *bytes, size_t length);

/** Copies the contents out, to send them. The last byte is padded with zero bits. */
int32_t nr_packet_get_bytes(nr_packet packet, void *buffer, size_t capacity, size_t *length);

/** Gives the read cursor and the length of the contents, in bits. Either pointer may be null. */
int32_t nr_packet_tell(nr_packet packet, size_t *position_bits, size_t *length_bits);

/** Moves the read cursor, to a bit counted from the start. */
int32_t nr_packet_seek(nr_packet packet, size_t position_bits);

/** Reads `count` bits, from 1 to 64. */
int32_t nr_packet_read_bits(nr_packet packet, uint32_t count, uint64_t *value);

/** Skips to the next whole byte. */
int32_t nr_packet_read_align(nr_packet packet);

/** Reads a byte, and gives 1 if it is non-zero. */
int32_t nr_packet_read_bool(nr_packet packet, uint32_t *value);

/** Reads an unsigned 8-bit integer. */
int32_t nr_packet_read_u8(nr_packet packet, uint8_t *value);

/** Reads a signed 8-bit integer. */
int32_t nr_packet_read_i8(nr_packet packet, int8_t *value);

/** Reads an unsigned 16-bit integer. */
int32_t nr_packet_read_u16(nr_packet packet, uint16_t *value);

/** Reads a signed 16-bit integer. */
int32_t nr_packet_read_i16(nr_packet packet, int16_t *value);

/** Reads an unsigned 32-bit integer. */
int32_t nr_packet_read_u32(nr_packet packet, uint32_t *value);

/** Reads a signed 32-bit integer. */
int32_t nr_packet_read_i32(nr_packet packet, int32_t *value);

/** Reads an unsigned 64-bit integer. */
int32_t nr_packet_read_u64(nr_packet packet, uint64_t *value);

/** Reads a signed 64-bit integer. */
int32_t nr_packet_read_i64(nr_packet packet, int64_t *value);

/** Reads a float. */
int32_t nr_packet_read_f32(nr_packet packet, float *value);

/** Reads a double. */
int32_t nr_packet_read_f64(nr_packet packet, double *value);

/** Reads 2 floats: x and y. */
int32_t nr_packet_read_vec2(nr_packet packet, float *value);

/** Reads 3 floats: x, y and z. */
int32_t nr_packet_read_vec3(nr_packet packet, float *value);

/** Reads 4 floats: x, y, z and w. */
int32_t nr_packet_read_vec4(nr_packet packet, float *value);

/** Reads 4 floats: a quaternion's x, y, z and w. */
int32_t nr_packet_read_quat(nr_packet packet, float *value);

/** Reads 16 floats: a matrix by rows. */
int32_t nr_packet_read_matrix(nr_packet packet, float *value);

/** Reads 4 bytes: red, green, blue and alpha. */
int32_t nr_packet_read_color(nr_packet packet, uint8_t *value);

/** Reads exactly `length` bytes. */
int32_t nr_packet_read_bytes(nr_packet packet, void *buffer, size_t length);

/**
 * Reads a string as UTF-8, and terminates it. `length` gets its bytes without the terminator, so `capacity` must
 * be at least one more.
 */
int32_t nr_packet_read_string(nr_packet packet, char *buffer, size_t capacity, size_t *length);

/** Writes `value` in `count` bits, from 1 to 64. A value that needs more is refused. */
int32_t nr_packet_write_bits(nr_packet packet, uint64_t value, uint32_t count);

/** Writes zero bits up to the next whole byte. */
int32_t nr_packet_write_align(nr_packet packet);

/** Writes a byte: 1 if `value` is non-zero, and otherwise 0. */
int32_t nr_packet_write_bool(nr_packet packet, uint32_t value);

/** Writes an unsigned 8-bit integer. */
int32_t nr_packet_write_u8(nr_packet packet, uint8_t value);

/** Writes a signed 8-bit integer. */
int32_t nr_packet_write_i8(nr_packet packet, int8_t value);

/** Writes an unsigned 16-bit integer. */
int32_t nr_packet_write_u16(nr_packet packet, uint16_t value);

/** Writes a signed 16-bit integer. */
int32_t nr_packet_write_i16(nr_packet packet, int16_t value);

/** Writes an unsigned 32-bit integer. */
int32_t nr_packet_write_u32(nr_packet packet, uint32_t value);

/** Writes a signed 32-bit integer. */
int32_t nr_packet_write_i32(nr_packet packet, int32_t value);

/** Writes an unsigned 64-bit integer. */
int32_t nr_packet_write_u64(nr_packet packet, uint64_t value);

/** Writes a signed 64-bit integer. */
int32_t nr_packet_write_i64(nr_packet packet, int64_t value);

/** Writes a float. */
int32_t nr_packet_write_f32(nr_packet packet, float value);

/** Writes a double. */
int32_t nr_packet_write_f64(nr_packet packet, double value);

/** Writes 2 floats: x and y. */
int32_t nr_packet_write_vec2(nr_packet packet, const float *value);

/** Writes 3 floats: x, y and z. */
int32_t nr_packet_write_vec3(nr_packet packet, const float *value);

/** Writes 4 floats: x, y, z and w. */
int32_t nr_packet_write_vec4(nr_packet packet, const float *value);

/** Writes 4 floats: a quaternion's x, y, z and w. */
int32_t nr_packet_write_quat(nr_packet packet, const float *value);

/** Writes 16 floats: a matrix by rows. */
int32_t nr_packet_write_matrix(nr_packet packet, const float *value);

/** Writes 4 bytes: red, green, blue and alpha. */
int32_t nr_packet_write_color(nr_packet packet, const uint8_t *value);

/** Writes `length` bytes as they are. */
int32_t nr_packet_write_bytes(nr_packet packet, const void *bytes, size_t length);

/** Writes `length` bytes of UTF-8 as .NET's `BinaryWriter` does: the length in groups of 7 bits, then the bytes. */
int32_t nr_packet_write_string(nr_packet packet, const char *text, size_t length);

/* ===== Schema ===== */

/** A `float`. */
#define NR_KIND_F32 1
/** Two floats. */
#define NR_KIND_VEC2 2
/** Three floats. */
#define NR_KIND_VEC3 3
/** Four floats. */
#define NR_KIND_VEC4 4
/** A unit quaternion of four floats: x, y, z, w. With a precision it may come back negated: the same rotation. */
#define NR_KIND_QUAT 5
/** Three floats of length one, or all zero for no direction. */
#define NR_KIND_DIRECTION 6

/**
 * A float that wraps at `period`, and blends the short way. With a precision and no range, it comes back within
 * half a turn of zero.
 */
#define NR_KIND_ANGLE 7
/** A `double`. */
#define NR_KIND_F64 8
/** Two doubles. */
#define NR_KIND_DVEC2 9
/** Three doubles. */
#define NR_KIND_DVEC3 10
/** Four doubles. */
#define NR_KIND_DVEC4 11
/** `NR_KIND_QUAT` in doubles. */
#define NR_KIND_DQUAT 12
/** `NR_KIND_DIRECTION` in doubles. */
#define NR_KIND_DDIRECTION 13
/** `NR_KIND_ANGLE` as a double. */
#define NR_KIND_DANGLE 14
/** An `int8_t`. */
#define NR_KIND_I8 15
/** A `uint8_t`. */
#define NR_KIND_U8 16
/** An `int16_t`. */
#define NR_KIND_I16 17
/** A `uint16_t`. */
#define NR_KIND_U16 18
/** An `int32_t`. */
#define NR_KIND_I32 19
/** A `uint32_t`. */
#define NR_KIND_U32 20
/** An `int64_t`. */
#define NR_KIND_I64 21
/** A `uint64_t`. */
#define NR_KIND_U64 22
/** One byte that is zero or not. One bit on the wire. */
#define NR_KIND_BOOL 23
/** `count` bytes, sent and compared as they are. */
#define NR_KIND_BYTES 24
/** An array of `count` chars that holds UTF-8 and then a zero. Only the text is sent and compared. */
#define NR_KIND_STRING 25
/** The items of a list of structs, which `item` describes. */
#define NR_KIND_STRUCT 26

/**
 * A `uint64_t` that names one life of an entity, or is 0 for none. `nr_server_get_reference` and
 * `nr_client_get_reference` make one. Each end has its own numbers, and the library translates. See docs/references.md.
 */
#define NR_KIND_REFERENCE 27

/**
 * A reference to the entity that this one's position and rotation are relative to. A state has at most one, which
 * everyone receives. See docs/parents.md.
 */
#define NR_KIND_PARENT 28

/** Smooth for the floating-point kinds, and step for the others. */
#define NR_BLEND_DEFAULT 0
/** Passes through the values in between. */
#define NR_BLEND_SMOOTH 1
/** Keeps the earlier value until the later one is due. */
#define NR_BLEND_STEP 2

/** Sent to everyone. */
#define NR_SCOPE_EVERYONE 0
/** Sent only to the entity's owner. */
#define NR_SCOPE_OWNER 1
/** Rolled back with the rest, but never sent or compared. */
#define NR_SCOPE_LOCAL 2
/** Sent only to the entity's team and its owner. */
#define NR_SCOPE_TEAM 3

/** `NR_INPUT_BUTTONS` for a bool, and `NR_INPUT_VALUE` for the other kinds. */
#define NR_INPUT_DEFAULT 0
/** A tick gets the latest sample, or the first that had a one-shot set. */
#define NR_INPUT_VALUE 1
/** A bool, or an integer of flags. A tick gets every bit that any of its samples had, so no tap is lost. */
#define NR_INPUT_BUTTONS 2
/** As `NR_INPUT_BUTTONS`, and never repeated: not over several ticks of a frame, nor for a missing input. */
#define NR_INPUT_ONE_SHOT 3

/**
 * As `NR_INPUT_ONE_SHOT`, but the sample that has it set also travels whole, with its own view, and does not fix the
 * tick's values. The server takes it with `nr_server_take_shot`, even if it comes late. A tick has at most one.
 */
#define NR_INPUT_SHOT 4

/**
 * A change since the last frame, such as mouse motion. The samples add up, and what rounding, the range or a late
 * packet keeps out of one tick goes into the next. For scalars, vectors, angles, and integers of up to 32 bits.
 */
#define NR_INPUT_SUM 5

/** The description of one of the game's structs. It is immutable, so calls on it may overlap. */
typedef struct {
  uint64_t id;
} nr_schema;

/**
 * One member of the game's struct. Set `struct_size`, `kind`, `name` and `offset`, as `NR_FIELD` does; zero is the
 * default for all the rest. Distances are in the field's own units, and in radians for a quaternion or direction.
 */
typedef struct {
  uint32_t struct_size;
  /** An `NR_KIND_` constant. */
  uint32_t kind;
  /** Up to 63 bytes of UTF-8. Peers compare names without case or underscores. */
  const char *name;
  /**
   * Null, or the name of the field that this one is the rate of change of. It gives that field Hermite curves and
   * better extrapolation. A quaternion's or direction's rate is a world-space axis times radians.
   */
  const char *rate_of;
  /** Bytes from the start of the struct. */
  uint32_t offset;
  /** The length of an array, or the size of `NR_KIND_BYTES` or `NR_KIND_STRING`. 0 means one value. */
  uint32_t count;
  /** The step between values on the wire. 0 sends them exactly. */
  double precision;
  /** The least value of each component. Values are clamped to the range on the wire; zero and both ends are exact. */
  double min;
  /** The greatest value of each component. With `min` and `max` both 0 there is no range. */
  double max;
  /** How far two values may differ, on top of the precision, and still count as the same. */
  double tolerance;
  /** A change larger than this jumps, rather than being blended or eased. 0 never jumps. */
  double snap_distance;
  /** An angle's full turn: 360 for degrees. 0 means radians. */
  double period;
  /** The time that a rate is measured over: 1.0 / 60 for units a tick at 60 Hz. 0 means a second. */
  double rate_period_s;
  /** An `NR_BLEND_` constant. */
  uint32_t blend;
  /** An `NR_SCOPE_` constant. */
  uint32_t scope;
  /** An `NR_INPUT_` constant, for a field of an input. */
  uint32_t input_role;
  /** Must be 0. */
  uint32_t reserved;
  /**
   * The most items of a list, or 0 for a field that is not one. The items start at `offset`, and the other members
   * describe each of them. Only those in use are sent, blended and compared. `NR_LIST` sets this and the next.
   */
  uint32_t capacity;
  /** Where the struct has a list's number of items, as a `uint32_t`. */
  uint32_t length_offset;
  /** For `NR_KIND_STRUCT`: the schema of one item, whose size is the item's. It may hold strings, but no list or scope. */
  nr_schema item;
  /**
   * Bytes from one value to the next in an array or a list, where they are padded: 16 for an aligned vector of 3.
   * 0 means that they have no padding. The padding is never read or sent, and the hash does not cover it.
   */
  uint32_t stride;
  /** Must be 0. */
  uint32_t reserved_2;
} nr_field;

/**
 * Describes a struct of `state_size` bytes (at most 16,384) by its fields (at most 256). `name` appears in
 * messages. Bytes that no field covers are never compared or sent.
 */
int32_t nr_schema_create(const char *name,
                         size_t state_size,
                         const nr_field *fields,
                         size_t field_count,
                         nr_schema *schema);

/** Destroys the handle. Objects made from the schema keep working. */
int32_t nr_schema_destroy(nr_schema schema);

/**
 * Gives a hash of what decides the bytes on the wire and their meaning. It does not depend on offsets, platform or
 * language.
 */
int32_t nr_schema_get_hash(nr_schema schema, uint64_t *hash);

/**
 * Appends a state to a packet. `audience` is `NR_SCOPE_EVERYONE`, `NR_SCOPE_TEAM` to add the team's fields, or
 * `NR_SCOPE_OWNER` to add those and the owner's.
 */
int32_t nr_schema_write(nr_schema schema, nr_packet packet, uint32_t audience, const void *state, size_t state_size);

/**
 * Reads a state that was written for the same `audience`, and leaves the other bytes of `state` alone. Gives
 * `NR_ERROR_BAD_PACKET` if the packet is short or does not decode. Whatever the bytes, a state that is read is finite
 * and within its ranges.
 */
int32_t nr_schema_read(nr_schema schema, nr_packet packet, uint32_t audience, void *state, size_t state_size);

/** Rounds a state, in place, to what a receiver would read. */
int32_t nr_schema_quantize(nr_schema schema, void *state, size_t state_size);

/**
 * Rounds the result of the step to `tick`, in place, as `nr_server_commit_state` does. It is for a game with its own
 * packets: call it at the end of the step, on the server and in the Predictor. Unlike `nr_schema_quantize`, it lets
 * motion of less than the precision in a tick add up.
 */
int32_t nr_schema_quantize_step(nr_schema schema, int64_t tick, void *state, size_t state_size);

/** Writes the fields of the state a `fraction` (0 to 1) of the way from `from` to `to`. `result` may be either. */
int32_t nr_schema_blend(nr_schema schema,
                        const void *from,
                        const void *to,
                        double fraction,
                        void *result,
                        size_t state_size);

/**
 * Sets `field` to the index of the first field that differs by more than its tolerance and precision, or to -1 if
 * none does. Local fields are left out.
 */
int32_t nr_schema_compare(nr_schema schema, const void *a, const void *b, size_t state_size, int32_t *field);

/* ===== Clock ===== */

/** A Clock's settings. */
typedef struct {
  uint32_t struct_size;
  /** Must be 0. */
  uint32_t reserved;
  /** The most seconds that the offset is corrected by in a second, from 0.001 to 0.5. The default is 0.05. */
  double max_slew;
  /**
   * An error larger than this is not slewed: once it has held for a second, the peer's timeline is re-based in
   * one jump. From 0.01 to 3600; the default is 0.25.
   */
  double rebase_s;
} nr_clock_config;

/**
 * One peer's clock, worked out from timestamps: its offset and drift, the round trip, the jitter, and each packet's
 * own latency. Feed it exchanges, or else send times and the transport's round trip. `now` must never decrease.
 */
typedef struct {
  uint64_t id;
} nr_clock;

/** What a Clock knows, as of the latest `now` that it was given. */
typedef struct {
  uint32_t struct_size;
  /** Always 0. */
  uint32_t reserved;
  /** The peer's time less ours. */
  double offset_s;
  /** The smoothed round trip. */
  double round_trip_s;
  /** The mean change in latency from one packet to the next. */
  double jitter_s;
  /** The seconds that the peer's clock gains in one of ours. 0 for the first 30 s. */
  double drift;
  /** One-way stamps taken. */
  uint64_t packets;
  /** Exchanges taken. */
  uint64_t exchanges;
  /** Stamps that were further than `rebase_s` from anything that the round trip explains. */
  uint64_t outliers;
  /** Times that the offset jumped. */
  uint64_t rebases;
} nr_clock_stats;

/** Fills a config with the defaults. */
int32_t nr_clock_config_init(nr_clock_config *config, size_t config_size);

/** Creates a clock for one peer. A null `config` means the defaults. */
int32_t nr_clock_create(const nr_clock_config *config, nr_clock *clock);

/** Destroys a clock. */
int32_t nr_clock_destroy(nr_clock clock);

/**
 * Gives the clock the round trip that the transport has measured, from 0 to 60 s. Without this or an exchange, a
 * typical packet is taken to have no latency.
 */
int32_t nr_clock_set_round_trip(nr_clock clock, double round_trip_s);

/**
 * Takes a packet that arrived at `now`, and was sent at `sent_s` by the peer's clock. `latency_s`, which may be null,
 * gets how long this packet took. It is never negative.
 */
int32_t nr_clock_add_packet(nr_clock clock, double now, double sent_s, double *latency_s);

/**
 * As `nr_clock_add_packet`, for a packet that answers one of ours, and so measures the round trip too. Ours left at
 * `asked_s` by our clock, at most 60 s ago, and the peer held it for `held_s` before answering.
 */
int32_t nr_clock_add_exchange(nr_clock clock,
                              double now,
                              double sent_s,
                              double asked_s,
                              double held_s,
                              double *latency_s);

/**
 * Gives what the peer's clock reads at `now`, or `NR_EMPTY` before the first stamp. The result is continuous and
 * never decreases, except when the timeline is re-based.
 */
int32_t nr_clock_get_remote_time(nr_clock clock, double now, double *remote_s);

/** Gives the clock's estimates and counters. */
int32_t nr_clock_get_stats(nr_clock clock, nr_clock_stats *stats, size_t stats_size);

/* ===== Link ===== */

/** The defaults are a perfect link. Chances are from 0 to 1, and delays are at most an hour. */
typedef struct {
  uint32_t struct_size;
  /** The most bytes in flight, with each datagram rounded up to a multiple of 128. Default 1 MiB, at most 1 GiB. */
  uint32_t queue_bytes;
  /** Decides every random choice. Give each direction its own. */
  uint64_t seed;
  /** The least one-way delay. */
  double delay_s;
  /** Each datagram takes up to this much longer, evenly spread. It waits for those sent before it. */
  double jitter_s;
  /** The share of datagrams that are lost. */
  double loss;
  /** The mean number lost in a row. At 1 (the default) or less, each is lost independently. */
  double loss_burst;
  /** The chance that a datagram arrives a second time, up to `jitter_s` later. */
  double duplicate;
  /** The chance that a datagram is held back while later ones pass it. */
  double reorder;
  /** How long it is held back. Default 0.1. */
  double reorder_delay_s;
  /** Datagrams queue to leave at this rate. 0, the default, is no limit. */
  double bytes_per_second;
  /** A longer datagram vanishes, as on a path with a small MTU. 0, the default, is no limit. */
  uint32_t max_datagram_bytes;
  /** Added to each datagram's length at the bottleneck, up to 65,535. UDP over IPv4 has 28. Default 0. */
  uint32_t overhead_bytes;
  /**
   * The most bytes that wait at the bottleneck, which is `bytes_per_second` or a capacity trace. A datagram that
   * does not fit is dropped, unless it is alone. At most 1 GiB. The default is 0, which leaves only `queue_bytes`.
   */
  uint32_t bottleneck_queue_bytes;
  /** Must be 0. */
  uint32_t reserved;
} nr_link_config;

/** One direction of a simulated network, for tests and demos. The same seed and calls give the same deliveries. */
typedef struct {
  uint64_t id;
} nr_link;

/** Counts of datagrams since the link was created. */
typedef struct {
  uint32_t struct_size;
  /** Sent and not yet received, right now. */
  uint32_t in_flight;
  uint64_t sent;
  /** Repeats included. */
  uint64_t delivered;
  /** Dropped by `loss`, by the trace of delays or by `max_datagram_bytes`. */
  uint64_t lost;
  uint64_t duplicated;
  /** Held back by `reorder`. */
  uint64_t reordered;
  /** Dropped because a queue was full, or because a capacity trace would hold them for over an hour. */
  uint64_t overflowed;
  uint64_t bytes_sent;
  uint64_t bytes_delivered;
} nr_link_stats;

/** Fills a config with the defaults. */
int32_t nr_link_config_init(nr_link_config *config, size_t config_size);

/** Creates a link. A null `config` means the defaults. Sending and receiving never allocate. */
int32_t nr_link_create(const nr_link_config *config, nr_link *link);

/** Destroys a link, and the datagrams in flight. */
int32_t nr_link_destroy(nr_link link);

/** Changes the conditions for datagrams sent from here on. `seed` and `queue_bytes` stay as they were created. */
int32_t nr_link_configure(nr_link link, const nr_link_config *config);

/**
 * Plays a recorded link: a one-way delay for each `interval_s` of sending time, negative where a datagram is lost.
 * At `now` the recording is `offset_s` in, and it wraps at its end. Datagrams may overtake each other, as they did
 * when it was made, and the config's conditions apply on top. A `count` of 0 removes the recording; more than
 * 16,777,216 gives `NR_ERROR_LIMIT`.
 */
int32_t nr_link_set_trace(nr_link link,
                          double now,
                          const double *delays_s,
                          size_t count,
                          double interval_s,
                          double offset_s);

/**
 * Plays a recorded bottleneck: its rate in each `interval_s`, which is 0 for an outage or from 1 to 1e15. Datagrams
 * that are sent from here on queue to leave at those rates, and no faster than the config's `bytes_per_second`. At
 * `now` the recording is `offset_s` in, and it wraps at its end. A datagram that would wait for over an hour is
 * dropped. A `count` of 0 removes the recording; more than 16,777,216 gives `NR_ERROR_LIMIT`.
 */
int32_t nr_link_set_capacity_trace(nr_link link,
                                   double now,
                                   const double *bytes_per_second,
                                   size_t count,
                                   double interval_s,
                                   double offset_s);

/**
 * Sends a datagram. As on a real network, one that is lost or meets a full queue still gives `NR_OK`. One larger
 * than the whole queue gives `NR_ERROR_LIMIT`. `now` must not be before that of an earlier send.
 */
int32_t nr_link_send(nr_link link, double now, const void *bytes, size_t length);

/**
 * Takes the next datagram that has arrived by `now`, or gives `NR_EMPTY` and a `length` of 0. `arrived_s`, which
 * may be null, gets the time at which it did. `now` must not be before that of an earlier receive.
 */
int32_t nr_link_receive(nr_link link, double now, void *buffer, size_t capacity, size_t *length, double *arrived_s);

/** Gives the link's counts. */
int32_t nr_link_get_stats(nr_link link, nr_link_stats *stats, size_t stats_size);

/* ===== Callbacks ===== */

/** What one call of a step covers. */
typedef struct {
  uint32_t struct_size;
  /** The ticks to advance by. Always 1 for an Entity, and for a Predictor that gets an input every tick. */
  uint32_t ticks;
  /** The tick that the state is at after the step. For a remote Entity it is by the sender's clock. */
  int64_t tick;
  /** `ticks` in seconds. */
  double duration_s;
  /** 1 if this stretch of time has been simulated before. Play sounds and spawn effects only when it is 0. */
  uint32_t replay;
  /** Always 0. */
  uint32_t reserved;
} nr_step_info;

/**
 * Advances `state` in place. Like every callback, it is used only during the call that it is passed to, with that
 * call's `user`; its states and inputs are aligned to 16 bytes; and it must not throw or jump out. It returns 0, or
 * anything else to abandon the call with `NR_ERROR_CALLBACK`.
 */
typedef int32_t (*nr_step_fn)(void *state, const void *input, const nr_step_info *info, void *user);

/**
 * Writes to `result` the state a `fraction` of the way from `from` to `to`. `result` starts as a copy of the newer
 * of the two, and overlaps neither.
 */
typedef int32_t (*nr_blend_fn)(const void *from, const void *to, double fraction, void *result, void *user);

/** Appends `state` to `packet`, with the `nr_packet_write_` functions. */
typedef int32_t (*nr_write_fn)(const void *state, nr_packet packet, void *user);

/** Reads what the matching write wrote. `state` starts as a copy of the simulation state. */
typedef int32_t (*nr_read_fn)(void *state, nr_packet packet, void *user);

/* ===== Entity ===== */

/** The state to draw, as of the latest update. */
#define NR_ENTITY_DISPLAY 0
/** The best guess at the true state, at `simulation_time_s` of the stats. Smoothing never touches it. */
#define NR_ENTITY_SIMULATION 1
/** What was drawn when the newest packet came, carried forward while smoothing lasts. */
#define NR_ENTITY_PREVIOUS 2

/** An Entity's settings. Each time is from 0 to 60 s. */
typedef struct {
  uint32_t struct_size;
  /** 1 (the default) steps a remote entity on from each packet, and 0 leaves it where the packet says. */
  uint32_t prediction;
  /** Steps a second, from 1 to 1000. The default is 60. */
  double tick_rate;
  /** How long the display takes to fade to a new packet's path. 0 turns smoothing off. The default is 0.1. */
  double smoothing_s;
  /** The most of a packet's latency that is made up, and the most that one local update runs. The default is 0.5. */
  double max_catch_up_s;
  /** A remote entity stops this long after its newest packet arrived. The default is 1. */
  double max_silence_s;
} nr_entity_config;

/**
 * Dead reckoning for one object. Its owner updates it locally and writes packets; every other peer reads them, runs
 * the same step with the owner's last input, and smooths over the error. `now` must never decrease.
 */
typedef struct {
  uint64_t id;
} nr_entity;

/** An Entity's progress and counters. */
typedef struct {
  uint32_t struct_size;
  /** 1 while the entity stands still because `max_silence_s` has passed. */
  uint32_t silent;
  /**
   * The local time that the simulation state is for: less than a tick after the latest update. It is the exact
   * send time for a packet, and is the same for all local entities with one tick rate.
   */
  double simulation_time_s;
  /** The share of the previous state in the display, from 1 down to 0. */
  double smoothing;
  /** Packets taken. */
  uint64_t packets;
  /** Packets dropped because a newer one had been taken. */
  uint64_t late_packets;
  /** Packets dropped because they had the newest one's send time. */
  uint64_t duplicate_packets;
  /** Times that the sender's clock was found to have been set back. */
  uint64_t sender_restarts;
  /** Packets and local updates that reached `max_catch_up_s`. */
  uint64_t catch_ups_cut;
  /** Times that `max_silence_s` was reached. */
  uint64_t silences;
} nr_entity_stats;

/** Fills a config with the defaults. */
int32_t nr_entity_config_init(nr_entity_config *config, size_t config_size);

/**
 * Creates an entity whose state has 1 to 16,384 bytes, and whose input has 0 to 16,384. Both start as zeros, with no
 * rotation in a schema's quaternions. `schema` may be the null handle, and then each call needs the game's own write,
 * read or blend. A null `config` means the defaults.
 */
int32_t nr_entity_create(nr_schema schema,
                         size_t state_size,
                         size_t input_size,
                         const nr_entity_config *config,
                         nr_entity *entity);

/** Destroys an entity. */
int32_t nr_entity_destroy(nr_entity entity);

/** Turns prediction off (0) at once, or on (1) from the next packet. */
int32_t nr_entity_set_prediction(nr_entity entity, uint32_t prediction);

/** Changes the smoothing time. 0 turns smoothing off. */
int32_t nr_entity_set_smoothing(nr_entity entity, double smoothing_s);

/**
 * Places or teleports the entity: all three states become `state`, and smoothing ends. An entity that has never been
 * placed jumps to its first packet; one that has is smoothed to it.
 */
int32_t nr_entity_set_state(nr_entity entity, const void *state, size_t state_size);

/** Copies out the state that `which`, an `NR_ENTITY_` constant, names. */
int32_t nr_entity_get_state(nr_entity entity, uint32_t which, void *state, size_t state_size);

/** Replaces the kept input, which a remote entity is predicted with until its next packet. */
int32_t nr_entity_set_input(nr_entity entity, const void *input, size_t input_size);

/** Copies out the kept input: that of the latest local update, or of the newest packet. */
int32_t nr_entity_get_input(nr_entity entity, void *input, size_t input_size);

/**
 * The owner's update, once a frame. It keeps `input`, runs the ticks up to the first one at or after `now`, and sets
 * the display to the state at `now`. Ticks fall on whole multiples of 1 / `tick_rate`, so a `now` of
 * frame / `tick_rate` runs exactly one. The first update runs one. A null `blend` uses the schema's.
 */
int32_t nr_entity_update_local(nr_entity entity,
                               double now,
                               const void *input,
                               size_t input_size,
                               nr_step_fn step,
                               nr_blend_fn blend,
                               void *user);

/**
 * Every other peer's update, once a frame after reading packets. It steps with the kept input as far as `now`, and
 * sets the display. Nothing moves before the first packet. A null `blend` uses the schema's.
 */
int32_t nr_entity_update_remote(nr_entity entity, double now, nr_step_fn step, nr_blend_fn blend, void *user);

/**
 * `nr_entity_update_remote` for `count` entities of one kind, which also copies their display states to `states`,
 * `stride` bytes apart. An entity that fails is unchanged, and its state is not copied; the others are still updated,
 * unless a callback returned non-zero, which ends the call. The status and the message are those of the last failure.
 */
int32_t nr_entity_update_remote_batch(const nr_entity *entities,
                                      double now,
                                      nr_step_fn step,
                                      nr_blend_fn blend,
                                      void *user,
                                      void *states,
                                      size_t state_size,
                                      size_t stride,
                                      size_t count);

/**
 * Appends the simulation state to a packet. The game writes the send time and the input itself, so that several
 * entities can share them. A null `write` sends the schema's `NR_SCOPE_EVERYONE` fields.
 */
int32_t nr_entity_write_packet(nr_entity entity, nr_packet packet, nr_write_fn write, void *user);

/**
 * Reads the entity's state from a packet, keeps `input`, and steps to make up for `latency_s`, the packet's age at
 * `now`; the steps since the latest update are left to the next. `sent_s` is the send time by the sender's clock, and
 * only puts packets in order. A null `read` uses the schema, and gives `NR_ERROR_BAD_PACKET` for bytes that do not
 * decode.
 *
 * An old or repeated packet gives `NR_LATE` or `NR_DUPLICATE`. The cursor still moves past the state, so the next
 * entity in the packet can be read. After an error the cursor is where it was.
 */
int32_t nr_entity_read_packet(nr_entity entity,
                              double now,
                              nr_packet packet,
                              double sent_s,
                              double latency_s,
                              const void *input,
                              size_t input_size,
                              nr_step_fn step,
                              nr_read_fn read,
                              void *user);

/** Gives the entity's progress and counters. */
int32_t nr_entity_get_stats(nr_entity entity, nr_entity_stats *stats, size_t stats_size);

/* ===== Corrections ===== */

/** The server's state differed from the prediction by more than the field's tolerance. */
#define NR_CORRECTION_SERVER 0
/** The self-test replayed a tick and got another result: the step depends on something outside the schema. */
#define NR_CORRECTION_SELF_TEST 1

/** One field of a predicted state that came out differently. */
typedef struct {
  uint32_t struct_size;
  /** An `NR_CORRECTION_` constant. */
  uint32_t source;
  /** The tick of the states that were compared. */
  int64_t tick;
  /** The entity's id. 0 from a Predictor. */
  uint32_t entity;
  /** The entity's type. 0 from a Predictor. */
  uint32_t entity_type;
  /** The field's index in its schema. */
  uint32_t field;
  /**
   * The position in an array or a list, or of the first differing byte in `NR_KIND_BYTES` or `NR_KIND_STRING`. For a
   * list's length, it is the list's capacity.
   */
  uint32_t array_index;
  /** How many numbers of `predicted` and `server` are used, from 1 to 4. */
  uint32_t components;
  /**
   * 0 if the server ran this tick without the player's input, and otherwise 1. From a Client it is also 0 if
   * that was so for any tick since the snapshot before.
   */
  uint32_t had_input;
  /** The value that was predicted. */
  double predicted[4];
  /** The server's value, or the replay's in a self-test. */
  double server[4];
  /** The field's name, as terminated UTF-8. */
  char field_name[64];
} nr_correction;

/* ===== Predictor ===== */

/** The server moved the player on purpose: jump there, with no easing. */
#define NR_RECONCILE_TELEPORT 1
/** The server ran this tick without the player's input. It is only noted in the correction log. */
#define NR_RECONCILE_INPUT_MISSED 2

/** A Predictor's settings. */
typedef struct {
  uint32_t struct_size;
  /**
   * The most unconfirmed inputs that are kept, and so the longest replay: from 1 to 65,536; the default is 512.
   * Past it the oldest is dropped, and a server state from before that one is late.
   */
  uint32_t max_inputs;
  /** Ticks a second, from 1 to 1000. The default is 60. A game with a variable step uses 1000. */
  double tick_rate;
  /**
   * How long a correction takes to leave the drawing, from 0 (at once) to 60. The default is 0.3, which removes
   * over 90% of it in 0.25 s, however many more follow.
   */
  double ease_s;
  /** The room in the correction log, up to 65,536. The default is 0, which turns it off. */
  uint32_t max_corrections;
  /**
   * If not 0, every input is followed by a trial rollback and replay of this many, and the first field that comes
   * out differently is logged. The prediction itself is not affected. It needs `max_corrections`.
   */
  uint32_t self_test_inputs;
} nr_predictor_config;

/**
 * The local player. Inputs apply at once; a server state that differs from the prediction rewinds and replays the
 * later inputs, and the error eases out of what is drawn.
 */
typedef struct {
  uint64_t id;
} nr_predictor;

/** A Predictor's progress and counters. */
typedef struct {
  uint32_t struct_size;
  /** Inputs that the server has not confirmed. */
  uint32_t pending_inputs;
  /** The tick of the predicted state. */
  int64_t tick;
  /** The tick of the newest server state taken. Before the first, that of the oldest state held. */
  int64_t confirmed_tick;
  /** Server states taken. */
  uint64_t server_states;
  /** Those that differed from the prediction. */
  uint64_t corrections;
  /** Steps run again for them. */
  uint64_t replayed_inputs;
  /** Teleports, and corrections past a field's snap distance. */
  uint64_t snaps;
  /** Server states dropped as too old. */
  uint64_t late_states;
  /** Server states dropped as repeats. */
  uint64_t duplicate_states;
  /** Unconfirmed inputs dropped at `max_inputs`. */
  uint64_t dropped_inputs;
  /** Ticks that the self-test found to come out differently. */
  uint64_t self_test_failures;
  /** Entries that found the correction log full. */
  uint64_t dropped_corrections;
  /** 1 while a correction is easing out. */
  uint32_t easing;
  /** Always 0. */
  uint32_t reserved;
} nr_predictor_stats;

/** Fills a config with the defaults. */
int32_t nr_predictor_config_init(nr_predictor_config *config, size_t config_size);

/**
 * Creates a predictor at tick 0, with a state of zeros and no rotation. An input has 0 to 16,384 bytes. With an
 * `input_schema`, which may be the null handle, inputs are checked and rounded to what the server will read. A null
 * `config` means the defaults.
 */
int32_t nr_predictor_create(nr_schema state_schema,
                            nr_schema input_schema,
                            size_t input_size,
                            const nr_predictor_config *config,
                            nr_predictor *predictor);

/** Destroys a predictor. */
int32_t nr_predictor_destroy(nr_predictor predictor);

/** Changes how long a correction takes to leave the drawing. 0 turns easing off. */
int32_t nr_predictor_set_easing(nr_predictor predictor, double ease_s);

/** Starts afresh from `state` at `tick`, as at a spawn. Every input, and any easing, is forgotten. */
int32_t nr_predictor_reset(nr_predictor predictor, int64_t tick, const void *state, size_t state_size);

/**
 * Applies the input for `tick`, in one step that covers the ticks since the latest state (at most 60 s), and keeps
 * it for replays. Gives `NR_DUPLICATE` or `NR_LATE` if the state is already at or past that tick.
 */
int32_t nr_predictor_predict(nr_predictor predictor,
                             int64_t tick,
                             const void *input,
                             size_t input_size,
                             nr_step_fn step,
                             void *user);

/**
 * Says that the player jumps in the step that is running, so that it is not drawn along the way. Call it from within
 * this predictor's step callback, in replays too. Anywhere else it gives `NR_ERROR_INVALID_STATE`.
 */
int32_t nr_predictor_mark_teleport(nr_predictor predictor);

/**
 * Takes the server's state after the input for `tick`. If a field differs past its tolerance, the schema's fields
 * are rolled back and the later inputs are replayed; members outside the schema are not rolled back. A state ahead
 * of the prediction is jumped to, and eased. `flags` is 0, or `NR_RECONCILE_` constants or-ed together. `corrected`,
 * which may be null, gets 1 if the state differed. An old or repeated tick gives `NR_LATE` or `NR_DUPLICATE`,
 * unless the newest comes again with a teleport to another state.
 */
int32_t nr_predictor_reconcile(nr_predictor predictor,
                               int64_t tick,
                               const void *state,
                               size_t state_size,
                               uint32_t flags,
                               nr_step_fn step,
                               void *user,
                               uint32_t *corrected);

/**
 * Gives the state to draw at `now`, which must never decrease. `fraction` runs from the state before the latest input
 * (0) to the state after it (1): a fixed-step game passes the part of a tick left in its accumulator, and a
 * variable-step game passes 1.
 */
int32_t nr_predictor_sample(nr_predictor predictor, double now, double fraction, void *state, size_t state_size);

/** Copies out the predicted state after the latest input, for the game's logic. Easing never touches it. */
int32_t nr_predictor_get_state(nr_predictor predictor, void *state, size_t state_size);

/**
 * Takes the oldest entry of the correction log, or gives `NR_EMPTY`. A server state adds one for each field that
 * differed, unless it was ahead of the prediction. A full log keeps its oldest entries.
 */
int32_t nr_predictor_next_correction(nr_predictor predictor, nr_correction *correction, size_t correction_size);

/** Gives the predictor's progress and counters. */
int32_t nr_predictor_get_stats(nr_predictor predictor, nr_predictor_stats *stats, size_t stats_size);

/* ===== Interpolator ===== */

/** The entity stays exactly so until its next sample: it is not extrapolated, and need not be sent again. */
#define NR_SAMPLE_RESTING 1

/** Most games set only `tick_rate` and `send_rate`. Times are at most 60 s. */
typedef struct {
  uint32_t struct_size;
  /**
   * Default 65,536, at most 4,194,304. Memory grows with the number in use. A despawned entity counts until it
   * has been drawn to its end.
   */
  uint32_t max_entities;
  /** The sender's ticks a second, from 1 to 1,000. Default 60. With 1,000, a tick is a time in milliseconds. */
  double tick_rate;
  /** Snapshots a second. Default 20. It sets the delay at the start; after that the rate is measured. */
  double send_rate;
  /** The least delay to aim at, behind a snapshot that is just arriving. Default 0. */
  double min_delay_s;
  /** The most delay to aim at. Default 2. Set both bounds to one value for a fixed delay. */
  double max_delay_s;
  /** How far past its newest sample an entity is guessed. It then stands still. Default 0.25. */
  double max_extrapolation_s;
  /** How long it takes to ease out a wrong guess. Default 0.3. With 0, it jumps. */
  double ease_s;
  /**
   * An entity that is left out of snapshots waits at its newest sample, and is then drawn further behind than the
   * rest, by up to this much. Left out for longer, it counts as resting. Default 1.5.
   */
  double max_entity_delay_s;
  /**
   * Samples kept for each entity, from 8 to 250. When more are waiting, those closest together are thinned out.
   * 0, the default, keeps 16 and enough more for `min_delay_s`.
   */
  uint32_t max_samples;
  /** Must be 0. */
  uint32_t reserved;
} nr_interpolator_config;

/**
 * Plays one sender's entities of one schema back a little late, so that they move smoothly between snapshots. It
 * picks the delay from the link, extrapolates a bounded way through a gap, and eases back when data returns.
 *
 * Each frame, push what has arrived, then sample. The `now` of pushes must not go back, and nor must that of
 * frames; a push may carry the time at which its packet really arrived. Give every call of a frame the same `now`.
 */
typedef struct {
  uint64_t id;
} nr_interpolator;

/** The state of playback at the latest frame, and counts since the interpolator was created. */
typedef struct {
  uint32_t struct_size;
  /** Entities held, drawn yet or not. */
  uint32_t entities;
  /** How far playback is behind a snapshot that is just arriving. The link's own delay comes on top. */
  double delay_s;
  /** The delay that playback is steering toward. */
  double target_delay_s;
  /** The mean distance of recent arrivals from their usual time. */
  double jitter_s;
  /** The usual time between snapshots, as measured. */
  double send_interval_s;
  /** How far the newest snapshot is ahead of playback. Negative while extrapolating. */
  double buffered_s;
  /** The speed of playback; 1 is real time. */
  double pace;
  /** Snapshots that were newer than all before them. */
  uint64_t snapshots;
  /** Samples dropped because playback had passed them, or their entity had despawned. */
  uint64_t late_samples;
  uint64_t duplicate_samples;
  /** Samples dropped at `max_samples`. */
  uint64_t thinned_samples;
  /** Times that new data changed what an entity was drawn as. */
  uint64_t corrections;
  /** Frames drawn past the newest snapshot. */
  uint64_t extrapolated_frames;
  /** Frames held at `max_extrapolation_s`. */
  uint64_t stalled_frames;
  /** Times that playback jumped: it was over 1.5 s behind, or the sender's clock jumped. */
  uint64_t rebases;
} nr_interpolator_stats;

/** Fills a config with the defaults. */
int32_t nr_interpolator_config_init(nr_interpolator_config *config, size_t config_size);

/** Creates an interpolator. A null `config` means the defaults. */
int32_t nr_interpolator_create(nr_schema schema, const nr_interpolator_config *config, nr_interpolator *interpolator);

/** Destroys an interpolator. */
int32_t nr_interpolator_destroy(nr_interpolator interpolator);

/** Drops every entity and forgets the sender and the time, as for a new match. */
int32_t nr_interpolator_reset(nr_interpolator interpolator);

/**
 * Takes an entity's state at one of the sender's ticks, which arrived at `now`. Any order will do. An id's first
 * sample spawns it, when playback gets there. Gives `NR_DUPLICATE` or `NR_LATE` for a sample that is dropped, and
 * `NR_ERROR_LIMIT` for a new id at `max_entities`, where the snapshot's arrival still counts.
 */
int32_t nr_interpolator_push(nr_interpolator interpolator,
                             double now,
                             int64_t tick,
                             uint32_t id,
                             const void *state,
                             size_t state_size);

/**
 * As `nr_interpolator_push` for `count` entities, whose states are `stride` bytes apart. A snapshot may come in
 * several batches; push one with a `count` of 0 if it is empty. Gives `NR_OK` unless every sample was dropped. With
 * `NR_ERROR_LIMIT`, only the new ids that found no place were left out.
 *
 * `teleports` and `flags` are null for all zeros, or have `count` values. `teleports` is a number that the sender
 * changes whenever the entity teleports, and sends with every sample, so that no teleport is lost with its packet:
 * samples whose numbers differ are never blended. `flags` are `NR_SAMPLE_` constants.
 */
int32_t nr_interpolator_push_batch(nr_interpolator interpolator,
                                   double now,
                                   int64_t tick,
                                   const uint32_t *ids,
                                   const void *states,
                                   size_t stride,
                                   size_t count,
                                   const uint32_t *teleports,
                                   const uint32_t *flags);

/**
 * Ends an entity when its drawing reaches `tick`. Samples up to and including that tick never bring it back. A
 * later sample spawns a new entity with the same id. Gives `NR_DUPLICATE` if this was already known.
 */
int32_t nr_interpolator_despawn(nr_interpolator interpolator, int64_t tick, uint32_t id);

/** Drops an entity at once; its next sample spawns it again. Gives `NR_EMPTY` if there is none with this id. */
int32_t nr_interpolator_remove(nr_interpolator interpolator, uint32_t id);

/**
 * Moves playback on to the frame at `now`, as sampling also does. `moment` gets the moment that is drawn, in
 * the sender's ticks: use it to time effects, and send it with a shot as its view time. `count` gets the number of
 * entities drawn. Either may be null. Gives `NR_EMPTY`, and no `moment`, before the first snapshot.
 */
int32_t nr_interpolator_advance(nr_interpolator interpolator, double now, double *moment, size_t *count);

/**
 * Writes the fields of one entity as it is drawn at `now`. Gives `NR_EMPTY`, and leaves `state` alone, if the
 * entity is not drawn then.
 */
int32_t nr_interpolator_sample(nr_interpolator interpolator, double now, uint32_t id, void *state, size_t state_size);

/**
 * Writes the ids and fields of every entity that is drawn at `now`, with the states `stride` bytes apart. `ids`
 * may be null. An entity's place in the order can change from frame to frame. If there are more than `capacity`,
 * it gives `NR_ERROR_BUFFER_TOO_SMALL` and the `count` needed: playback has moved on, so call again with that `now`.
 */
int32_t nr_interpolator_sample_all(nr_interpolator interpolator,
                                   double now,
                                   uint32_t *ids,
                                   void *states,
                                   size_t stride,
                                   size_t capacity,
                                   size_t *count);

/**
 * Gives the moment that one entity's drawing stood for in the latest frame, or `NR_EMPTY` if it was not drawn. This
 * is earlier than the frame's own for an entity that is left out of snapshots.
 */
int32_t nr_interpolator_get_moment(nr_interpolator interpolator, uint32_t id, double *moment);

/** Gives the interpolator's stats. */
int32_t nr_interpolator_get_stats(nr_interpolator interpolator, nr_interpolator_stats *stats, size_t stats_size);

/* ===== InputSender ===== */

/** The settings of an input sender. */
typedef struct {
  uint32_t struct_size;
  /** 1 (the default) sends each input's view moment. A game without lag compensation saves those bits with 0. */
  uint32_t send_views;
  /** The server's ticks a second, 1 to 1,000. Default 60. */
  double tick_rate;
  /**
   * The clock stops this far past the last input that the server is known to have used, 0.1 to 10. Inputs are kept
   * for half as long again. Default 2.
   */
  double max_ahead_s;
  /** The least lead that is kept for jitter, on top of the link's least delay, 0 to 1. Default 0.005. */
  double margin_s;
  /** The lead that is worth adding to make 1% fewer inputs late, 0 to 1. Default 0.017. */
  double lead_per_percent_s;
} nr_input_sender_config;

/**
 * The client's side of its inputs. It turns each frame's sample into ticks, on a clock that runs just far enough
 * ahead of the server, and sends every input again until the server's `nr_input_queue` has acknowledged it. The
 * input of a tick is the one that makes that tick's state. See docs/inputs.md.
 */
typedef struct {
  uint64_t id;
} nr_input_sender;

/** The ticks that one sample made due. */
typedef struct {
  uint32_t struct_size;
  /** How many there are: often 0 or 1, and never more than are kept. */
  uint32_t count;
  /** The first of them. It follows the last sample's ticks, unless the clock has jumped by more than is kept. */
  int64_t first_tick;
  /** The clock, in ticks. Its whole part is the newest tick made; draw by its fraction. 0 before the start. */
  double moment;
} nr_input_ticks;

/** What the server said about the inputs. */
typedef struct {
  uint32_t struct_size;
  /** 1 if the server used the input of `input_tick` just as it was sent. */
  uint32_t real;
  /** The last tick that the server had run. */
  int64_t server_tick;
  /**
   * The last input tick that the state of `server_tick` includes: reconcile at this tick. The two are equal except
   * under `NR_MISSING_WAIT`.
   */
  int64_t input_tick;
  /** 0 while a server that waits has taken no input yet. There is then nothing to reconcile. */
  uint32_t has_input_tick;
  /** Always 0. */
  uint32_t reserved;
} nr_input_report;

/** An input sender's state and counters. */
typedef struct {
  uint32_t struct_size;
  /** Inputs that are still being sent. */
  uint32_t unacknowledged;
  /** How long before it was due the last acknowledged input arrived. Negative if it was late. */
  double input_lead_s;
  /** The lead that is kept for jitter, on top of the link's least delay. */
  double headroom_s;
  /** How far the clock was ahead of the last report when that arrived: the span that the game predicts. */
  double ahead_s;
  /** The total time for which the clock has stood still at `max_ahead_s`. */
  double held_s;
  /** Times that the clock jumped forward, because it was too far behind to steer. */
  uint64_t clock_jumps;
  /** Ticks that the clock jumped over, and that got no input. */
  uint64_t skipped_ticks;
  /** Writes that had room for only some of the unacknowledged inputs. */
  uint64_t truncated_writes;
  /** Times that the server's ticks went back, and the sender started again from them. Reset the prediction then. */
  uint64_t server_restarts;
  /** Shots that found no tick, because they came faster than ticks or the clock stood still. */
  uint64_t dropped_shots;
} nr_input_sender_stats;

/** Fills a config with the defaults. */
int32_t nr_input_sender_config_init(nr_input_sender_config *config, size_t config_size);

/** Creates a sender. With the null schema, inputs have no bytes, and it is only a paced clock. `config` may be null. */
int32_t nr_input_sender_create(nr_schema input_schema, const nr_input_sender_config *config, nr_input_sender *sender);

/** Destroys a sender. */
int32_t nr_input_sender_destroy(nr_input_sender sender);

/**
 * Begins a connection, from a server tick that has just arrived and an estimate of the round trip (0 to 60 s). It
 * forgets the inputs of any earlier connection. Without this call, the first report starts the sender, which then
 * assumes a round trip of 100 ms until it knows better.
 */
int32_t nr_input_sender_start(nr_input_sender sender, double now, int64_t server_tick, double round_trip_s);

/**
 * Call once a frame with the controls as they are, and the moment that the frame shows other entities at, in server
 * ticks. `ticks` gets the ticks that became due: predict each with `nr_input_sender_get_input`. It may be null. A
 * sample with a one-shot set also fixes its tick's values and view, so a shot goes where it was aimed. Gives
 * `NR_EMPTY`, no ticks, and drops the sample, until the sender has started. `now` may not go backward.
 */
int32_t nr_input_sender_sample(nr_input_sender sender,
                               double now,
                               const void *input,
                               size_t input_size,
                               double view_moment,
                               nr_input_ticks *ticks,
                               size_t ticks_size);

/**
 * As `nr_input_sender_sample`, for a game that keeps its own tick clock: the clock is set to `moment`, in ticks, and
 * is not paced. It needs no start; the first call makes the tick that `moment` lies in. The clock never goes
 * backward.
 */
int32_t nr_input_sender_sample_at(nr_input_sender sender,
                                  double now,
                                  double moment,
                                  const void *input,
                                  size_t input_size,
                                  double view_moment,
                                  nr_input_ticks *ticks,
                                  size_t ticks_size);

/**
 * Writes the fields of a tick's input, quantized as the server will read them. Gives `NR_ERROR_NOT_FOUND` for a tick
 * that has not been made or is no longer kept.
 */
int32_t nr_input_sender_get_input(nr_input_sender sender, int64_t tick, void *input, size_t input_size);

/**
 * Appends the unacknowledged inputs to a packet, for `nr_input_queue_read`. If the packet has no room for them all,
 * a server that waits gets the oldest, and any other the newest. Gives `NR_ERROR_BUFFER_TOO_SMALL` if not one fits.
 */
int32_t nr_input_sender_write(nr_input_sender sender, nr_packet packet);

/**
 * Reads what `nr_input_queue_write_report` wrote. It acknowledges inputs and paces the clock. `report` may be null.
 * Gives `NR_DUPLICATE` or `NR_LATE` for a report that is read but says nothing new, and `NR_ERROR_BAD_PACKET`.
 *
 * A report over 5 s from where the server's ticks should be is taken for another match's, and is late. If only such
 * reports come for 0.5 s, the sender follows them, so its ticks can go back; `server_restarts` then rises.
 */
int32_t nr_input_sender_read_report(nr_input_sender sender,
                                    nr_packet packet,
                                    nr_input_report *report,
                                    size_t report_size);

/** Gives the sender's state and counters. */
int32_t nr_input_sender_get_stats(nr_input_sender sender, nr_input_sender_stats *stats, size_t stats_size);

/* ===== InputQueue ===== */

/** A tick whose input has not arrived gets the newest one before it, without its one-shots, shots and sums. */
#define NR_MISSING_REPEAT 0
/** It gets the neutral input: zeros, as far as each field's range allows, and no rotation. */
#define NR_MISSING_NEUTRAL 1
/** It gets none. Every input is taken when it comes, and the client catches up within the tick budget. */
#define NR_MISSING_WAIT 2

/** The settings of an input queue. */
typedef struct {
  uint32_t struct_size;
  /** An `NR_MISSING_` constant. Default `NR_MISSING_REPEAT`. */
  uint32_t missing_input;
  /** Ticks a second, 1 to 1,000. Default 60. */
  double tick_rate;
  /** Inputs further than this past the next one to be taken are refused, 0.1 to 10. Default 2. */
  double max_ahead_s;
  /** The tick budget under `NR_MISSING_WAIT`: how much missed time a client may make up, 0 to 10. Default 1. */
  double max_catch_up_s;
  /** An input is repeated for at most this long, and then the neutral one is used. Default 1. */
  double max_repeat_s;
  /** A shot, a one-shot or a press in an input that is at most this late moves to the next tick, 0 to 10. Default 0.5. */
  double max_carry_s;
  /** A view is never further than this behind the server's tick, 0 to 60. Default 1. */
  double max_rewind_s;
  /** Nor was it, on arrival, further behind than the round trip plus this, 0 to 60. Default 0.5. */
  double max_playback_delay_s;
  /** The share by which a client's clock may run fast and never be flagged, 0 to 1. Default 0.01. */
  double clock_tolerance;
} nr_input_queue_config;

/**
 * The server's side of one client's inputs. It gives each input once and in order, whatever is lost, repeated or
 * reordered, and never more inputs than the server has run ticks. See docs/inputs.md.
 */
typedef struct {
  uint64_t id;
} nr_input_queue;

/** About an input or a shot that was taken. */
typedef struct {
  uint32_t struct_size;
  /** 1 if the client sent it, and 0 if it was filled in. */
  uint32_t real;
  /** The client's tick for it. It is the server's tick except under `NR_MISSING_WAIT`, and for a late shot. */
  int64_t tick;
  /**
   * The moment that the player was looking at, in server ticks and within the limits: rewind to this. For a client
   * that sends no views, it is the server's tick.
   */
  double view_moment;
  /** 1 if the client claimed a view outside the limits. */
  uint32_t view_clamped;
  /** 1 if it also holds a press or motion from an earlier input that came too late, or if it is a late shot. */
  uint32_t carried;
} nr_input_info;

/** An input queue's state, and its counters since the start. */
typedef struct {
  uint32_t struct_size;
  /** 1 while the client's clock is judged to run fast. Lag does not set it. The client gains nothing either way. */
  uint32_t fast_clock;
  /** What the client's clock has gained beyond the tolerance, up to 3 s. Above 1.5 s it is judged fast. */
  double clock_gain_s;
  /** How long before it was due the newest input arrived. Negative if it was late. */
  double input_lead_s;
  /** Inputs that wait to be taken. */
  uint64_t buffered;
  /** The client's own inputs that were taken. */
  uint64_t taken;
  /** Ticks whose input was not there when it was due, from the client's first input on. */
  uint64_t missing;
  /** Inputs that arrived after their tick had been filled in. */
  uint64_t late;
  /** Ticks that were given a press or motion from a late input. */
  uint64_t carried;
  /** Packets with inputs beyond `max_ahead_s`. Those inputs were dropped, and not acknowledged. */
  uint64_t too_early;
  /** Packets that did not decode, or held a NaN or a value out of range. */
  uint64_t refused;
  /** Inputs and shots whose view was outside the limits. */
  uint64_t clamped_views;
  /** Ticks that a waited-for client did not get to make up. */
  uint64_t forfeited_ticks;
  /** Shots that came over `max_carry_s` late, or that the game did not take in their tick. */
  uint64_t dropped_shots;
} nr_input_queue_stats;

/** Fills a config with the defaults. */
int32_t nr_input_queue_config_init(nr_input_queue_config *config, size_t config_size);

/** Creates a queue for one client. With the null schema, inputs have no bytes. `config` may be null. */
int32_t nr_input_queue_create(nr_schema input_schema, const nr_input_queue_config *config, nr_input_queue *queue);

/** Destroys a queue. */
int32_t nr_input_queue_destroy(nr_input_queue queue);

/**
 * Begins a connection, and forgets any earlier one. `server_tick` is the last tick that the server has run. Until
 * this call, the others except `nr_input_queue_get_stats` give `NR_ERROR_INVALID_STATE`.
 */
int32_t nr_input_queue_start(nr_input_queue queue, double now, int64_t server_tick);

/**
 * Gives the queue the round trip that the server has measured to this client, 0 to 60 s. From then on, a view is
 * also limited to what that explains.
 */
int32_t nr_input_queue_set_round_trip(nr_input_queue queue, double round_trip_s);

/**
 * Reads what `nr_input_sender_write` wrote, from a packet that arrived at `now`. Gives `NR_DUPLICATE` if it was read
 * but held nothing new to keep. Gives `NR_ERROR_BAD_PACKET`, and only counts that, if it does not decode or holds a
 * NaN or a value out of range. A float with no precision is clamped to its range instead.
 */
int32_t nr_input_queue_read(nr_input_queue queue, double now, nr_packet packet);

/**
 * Writes the fields of the next input to apply in `server_tick`, which the server is running at `now`, or gives
 * `NR_EMPTY`. `info` may be null. Ticks may not go backward. Each tick has exactly one input, except under
 * `NR_MISSING_WAIT`: there, call until `NR_EMPTY` to let a client catch up, or once a tick to have it slow down
 * instead.
 */
int32_t nr_input_queue_take(nr_input_queue queue,
                            double now,
                            int64_t server_tick,
                            void *input,
                            size_t input_size,
                            nr_input_info *info,
                            size_t info_size);

/**
 * Writes the fields of the next shot, or gives `NR_EMPTY`. A shot is the whole sample of a frame that had an
 * `NR_INPUT_SHOT` set. Call it in a loop after `nr_input_queue_take`: late shots come first, and any that is left is
 * dropped at the next tick. `info` may be null. Gives `NR_ERROR_INVALID_STATE` if the input has no such field.
 */
int32_t nr_input_queue_take_shot(nr_input_queue queue,
                                 void *input,
                                 size_t input_size,
                                 nr_input_info *info,
                                 size_t info_size);

/**
 * Appends a report for `nr_input_sender_read_report`, of about 5 bytes. Send it with the state that the inputs taken
 * so far have made, at least a few times a second.
 */
int32_t nr_input_queue_write_report(nr_input_queue queue, nr_packet packet);

/** Gives the queue's state and counters. */
int32_t nr_input_queue_get_stats(nr_input_queue queue, nr_input_queue_stats *stats, size_t stats_size);

/* ===== History ===== */

/** Uses `center` and `radius`. */
#define NR_SHAPE_SPHERE 0
/** Uses `center`, `radius` and `half_segment`. */
#define NR_SHAPE_CAPSULE 1
/** Uses `center`, `half_extents` and `rotation`. */
#define NR_SHAPE_BOX 2

/** The settings of a history. */
typedef struct {
  uint32_t struct_size;
  /** Must be 0. */
  uint32_t reserved;
  /**
   * The field that shapes are fixed to: a scalar, or a vector of 2 or 3. Null, the default, means the one named
   * "position" in any letter case, if it is of such a kind. With none, or with "", the history holds only states.
   */
  const char *position_field;
  /**
   * The field that shapes turn with: a quaternion or an angle. Null, the default, means the one named "rotation"
   * in any letter case. With no such field, or with "", shapes do not turn. If a field of that name cannot serve,
   * shapes that would have to turn are refused until this is set.
   */
  const char *rotation_field;
  /** The axis that an angle turns about, by the right-hand rule. In 3D it must be set. In 2D, zero means z. */
  double rotation_axis[3];
  /** Ticks a second, 1 to 1,000. Default 60. */
  double tick_rate;
  /** How far back from the last recorded tick the past is kept, 0.001 to 60. Default 1. */
  double duration_s;
} nr_history_config;

/**
 * A bounded past of the entities of one schema, for judging a shot in the world as its shooter saw it. A moment is
 * in ticks, with a fraction; one outside what is kept stands for the oldest or the newest that is. The calls that
 * only read may overlap each other. See docs/lag-compensation.md.
 */
typedef struct {
  uint64_t id;
} nr_history;

/**
 * A hit shape, relative to its entity's position and rotation; or, for an overlap, a shape in the world. Set
 * `struct_size`; zero is the default for the rest. In 2D, leave every z at 0. No number may exceed 1e30 in size.
 */
typedef struct {
  uint32_t struct_size;
  /** An `NR_SHAPE_` constant. */
  uint32_t kind;
  /** A bit for each layer that the shape is in. 0 means 1, the first layer. */
  uint32_t layers;
  /** Must be 0. */
  uint32_t reserved;
  double center[3];
  double radius;
  /** From a capsule's center to the center of one of its round ends. */
  double half_segment[3];
  /** Half of a box's size along each of its own axes. */
  double half_extents[3];
  /** A box's rotation as a quaternion: x, y, z, w. All zero means none. */
  double rotation[4];
} nr_shape;

/** A ray in the world. Set every member. */
typedef struct {
  uint32_t struct_size;
  /** Must be 0. */
  uint32_t reserved;
  double origin[3];
  /** Of any length but zero. */
  double direction[3];
  /** How far the ray reaches, in the world's units. Above 0. */
  double max_distance;
} nr_ray;

/** What a ray cast or an overlap may hit. Set `struct_size`; zero is the default for the rest. */
typedef struct {
  uint32_t struct_size;
  /** A shape is tested if it is in any of these layers. 0 means all of them. */
  uint32_t layers;
  /** 1 to leave out the entity whose id is `ignored_entity`, such as the shooter. */
  uint32_t ignore;
  uint32_t ignored_entity;
} nr_hit_filter;

/** One shape that a ray or an overlap met. */
typedef struct {
  uint32_t struct_size;
  /** The entity's id. */
  uint32_t entity;
  /** The index of the shape among the entity's. */
  uint32_t shape;
  /** That shape's layers. */
  uint32_t layers;
  /** From the ray's origin, or the overlap's center, to `point`. It is 0 if that lies inside the shape. */
  double distance;
  /** Where the ray enters the shape, or the point of the shape nearest to the overlap's center. */
  double point[3];
  /** Of length one, out of the shape. From inside, it faces the ray, or leads away from the shape's center. */
  double normal[3];
  /** 1 if a server has teleported the entity since the client saw it there, as at a respawn. A History gives 0. */
  uint32_t has_teleported;
  /** Always 0. */
  uint32_t reserved;
} nr_hit;

/** What a history holds. */
typedef struct {
  uint32_t struct_size;
  /** Entities that are alive, or were within the duration. At most 4,194,304. */
  uint32_t entities;
  /** States held. An entity at rest has one. */
  uint64_t records;
  /** The oldest tick that can be asked for, and the last that was recorded. Both are 0 before the first record. */
  int64_t oldest_tick;
  int64_t newest_tick;
} nr_history_stats;

/** Fills a config with the defaults. */
int32_t nr_history_config_init(nr_history_config *config, size_t config_size);

/**
 * Creates an empty history. `config` may be null. Gives `NR_ERROR_NOT_FOUND` if it names a field that the schema
 * lacks.
 */
int32_t nr_history_create(nr_schema schema, const nr_history_config *config, nr_history *history);

/** Destroys a history. */
int32_t nr_history_destroy(nr_history history);

/**
 * Sets the shapes (at most 64) of every entity that has none of its own, for the past too. Gives
 * `NR_ERROR_INVALID_STATE` if the history has no position field.
 */
int32_t nr_history_set_default_shapes(nr_history history, const nr_shape *shapes, size_t shape_count);

/**
 * Gives one entity its own shapes (at most 64), from `tick` until they are set again or it despawns. Earlier moments
 * keep the earlier shapes. With none, it cannot be hit. It may be called just ahead of the entity's first record.
 */
int32_t nr_history_set_shapes(nr_history history,
                              int64_t tick,
                              uint32_t id,
                              const nr_shape *shapes,
                              size_t shape_count);

/**
 * Records `count` entities at `tick`, which may not go backward. Record what clients draw from: the quantized
 * states, at each tick that is sent, and call it then even with a `count` of 0. An id that is not alive spawns. An
 * entity that is left out keeps its state, and one whose state is unchanged takes no memory.
 */
int32_t nr_history_record(nr_history history,
                          int64_t tick,
                          const uint32_t *ids,
                          const void *states,
                          size_t stride,
                          size_t count);

/**
 * Records one entity that has jumped to `state`. It keeps its earlier state until `tick`, so nothing is hit along
 * the way. It may also be in that tick's `nr_history_record`, before or after this call. The tick need not be one
 * that is recorded.
 */
int32_t nr_history_teleport(nr_history history, int64_t tick, uint32_t id, const void *state, size_t state_size);

/**
 * Ends an entity at `tick`. It can still be hit at earlier moments, and its id can be used again from `tick` on.
 * Gives `NR_ERROR_NOT_FOUND` if it is not alive.
 */
int32_t nr_history_despawn(nr_history history, int64_t tick, uint32_t id);

/**
 * Writes the fields of an entity at a moment, on the curve that an interpolator draws between the recorded ticks.
 * Gives `NR_EMPTY` if it did not exist then.
 */
int32_t nr_history_sample(nr_history history, double moment, uint32_t id, void *state, size_t state_size);

/**
 * Gives every entity that existed at a moment, for a game that tests hits with its own physics. `ids` may be null.
 * `count` gets their number, also with `NR_ERROR_BUFFER_TOO_SMALL`.
 */
int32_t nr_history_sample_all(nr_history history,
                              double moment,
                              uint32_t *ids,
                              void *states,
                              size_t stride,
                              size_t capacity,
                              size_t *count);

/** Gives the first shape that a ray meets at a moment, or `NR_EMPTY`. `filter` may be null. */
int32_t nr_history_raycast(nr_history history,
                           double moment,
                           const nr_ray *ray,
                           const nr_hit_filter *filter,
                           nr_hit *hit,
                           size_t hit_size);

/**
 * Gives every shape that a ray meets at a moment, nearest first. `filter` may be null. `count` gets their number,
 * also with `NR_ERROR_BUFFER_TOO_SMALL`. Sorting more than 128 allocates.
 */
int32_t nr_history_raycast_all(nr_history history,
                               double moment,
                               const nr_ray *ray,
                               const nr_hit_filter *filter,
                               nr_hit *hits,
                               size_t hit_size,
                               size_t capacity,
                               size_t *count);

/**
 * As `nr_history_raycast_all`, for every shape that overlaps `shape`, which is in the world. Its `layers` are not
 * used.
 */
int32_t nr_history_overlap(nr_history history,
                           double moment,
                           const nr_shape *shape,
                           const nr_hit_filter *filter,
                           nr_hit *hits,
                           size_t hit_size,
                           size_t capacity,
                           size_t *count);

/** Gives what the history holds. */
int32_t nr_history_get_stats(nr_history history, nr_history_stats *stats, size_t stats_size);

/* ===== Manifest ===== */

/** The first byte of every datagram between a server and a client. */
#define NR_PROTOCOL_VERSION 1

/** As an owner, the server itself. As the client of a query, no rewinding: the world of the last snapshot. */
#define NR_NO_CLIENT 4294967295
/** The team of a client or an entity that is on none. */
#define NR_NO_TEAM 4294967295

/** As the receiver of a message, everyone who is connected. It is no client's id, and no owner. */
#define NR_ALL_CLIENTS 4294967294

/**
 * An entity that a client's step has spawned has an id from here up, until the server's entity has come. A server whose
 * manifest has `predict_spawns` refuses these ids.
 */
#define NR_FIRST_PROVISIONAL_ID 4278190080

/** As the type declares it. In a type's own config: predicted for the owner, and interpolated for the others. */
#define NR_MODE_DEFAULT 0
/** Drawn a little in the past, between snapshots. */
#define NR_MODE_INTERPOLATED 1
/** Stepped by the client's game, ahead of the server, and corrected by it. */
#define NR_MODE_PREDICTED 2
/** Drawn at the server's present, by extrapolating its rates. */
#define NR_MODE_RECKONED 3
/** Stepped by its owner's game. The server takes the owner's word for its state, and passes that on. */
#define NR_MODE_AUTHORITATIVE 4

/** As the type declares it, and always for the owner. In a type's own config: by distance. */
#define NR_VISIBILITY_DEFAULT 0
/** While it is within the client's view. With no view, or no position field, that is always. */
#define NR_VISIBILITY_BY_DISTANCE 1
/** At any distance. */
#define NR_VISIBILITY_ALWAYS 2
/** Nothing of it reaches the client. */
#define NR_VISIBILITY_NEVER 3

/** The settings of a manifest. */
typedef struct {
  uint32_t struct_size;
  /** The game's own. Raise it when the simulation or the messages change, to keep older builds out. Default 0. */
  uint32_t game_version;
  /** Ticks a second, 1 to 1,000. Default 60. */
  double tick_rate;
  /** Snapshots a second, 0.5 to 240, rounded to a whole number of ticks apart. Default 20. */
  double send_rate;
  /** The largest datagram in either direction, 256 to 65,000 bytes. Default 1,200. */
  uint32_t mtu;
  /** The most entities in one client's view, up to 1,048,576. Others wait for a place. Default 65,536. */
  uint32_t max_visible_entities;
} nr_manifest_config;

/**
 * The settings of an entity type. Both ends must agree on `predict_spawns`, and on the position and the rotation
 * in a game that has parents. The rest matters only on the server.
 */
typedef struct {
  uint32_t struct_size;
  /** How an entity's owner shows it: an `NR_MODE_` constant. */
  uint32_t owner_mode;
  /** How the other clients do. It cannot be `NR_MODE_AUTHORITATIVE`. */
  uint32_t other_mode;
  /** Whether clients other than the owner see it: an `NR_VISIBILITY_` constant. */
  uint32_t visibility;
  /**
   * The field that views and shapes go by: a scalar, or a vector of 2 or 3. Null, the default, means the one named
   * "position" in any letter case, if there is one that is sent and is of such a kind; "" means none.
   */
  const char *position_field;
  /**
   * The field that shapes turn with: a quaternion or an angle. Null, the default, means the one named "rotation";
   * "" means none. If a field of that name cannot serve, parents and shapes that turn are refused until this is set.
   */
  const char *rotation_field;
  /** The axis that an angle turns about, by the right-hand rule. In 3D it must be set. In 2D, zero means z. */
  double rotation_axis[3];
  /** Its share of the bytes when they are short, 0.001 to 1,000. Default 1. */
  double priority;
  /** 1 keeps its past for `nr_server_get_rewound_state` even if it has no shapes. Default 0. */
  uint32_t keep_history;
  /** Must be 0. */
  uint32_t reserved;
  /**
   * 1 sends the inputs of an entity's owner to the other clients that predict it, for `nr_client_get_owner_input`.
   * They get only the input's fields of `NR_SCOPE_EVERYONE`. Default 0.
   */
  uint32_t forward_inputs;
  /** Whether the clients of its team see it: an `NR_VISIBILITY_` constant. The default is as `visibility` says. */
  uint32_t team_visibility;
  /**
   * 1 lets a client's steps call `nr_client_spawn` and `nr_client_despawn` for it. What the server spawns for an owner
   * is then matched with what that owner predicted. Default 0. See docs/predicted-spawns.md.
   */
  uint32_t predict_spawns;
  /** Must be 0. */
  uint32_t reserved_2;
} nr_type_config;

/**
 * What a server and its clients must agree on: the rates, the input, and the entity types in order. Declare it in
 * code that both share. Each takes a copy when it is created, and they compare digests on first contact.
 */
typedef struct {
  uint64_t id;
} nr_manifest;

/** Fills a config with the defaults. */
int32_t nr_manifest_config_init(nr_manifest_config *config, size_t config_size);

/** Fills a config with the defaults. */
int32_t nr_type_config_init(nr_type_config *config, size_t config_size);

/**
 * Creates a manifest with no types yet. `input_schema` describes a player's input, and is the null handle if clients
 * send none. `config` may be null.
 */
int32_t nr_manifest_create(nr_schema input_schema, const nr_manifest_config *config, nr_manifest *manifest);

/** Destroys a manifest. Servers and clients made from it keep working. */
int32_t nr_manifest_destroy(nr_manifest manifest);

/**
 * Declares an entity type, which has its schema's name. Types are numbered from 0 in the order they are added, up to
 * 255 of them. `shapes` (at most 64) make it a target for lag-compensated queries. `config` and `entity_type` may be
 * null. Gives `NR_ERROR_LIMIT` if one state might not fit a datagram, or if a hello would have no room for the type.
 */
int32_t nr_manifest_add_type(nr_manifest manifest,
                             nr_schema schema,
                             const nr_type_config *config,
                             const nr_shape *shapes,
                             size_t shape_count,
                             uint32_t *entity_type);

/**
 * Declares that the messages with this number are a struct. The game then sends and gets that struct, with its `sizeof`.
 * It travels as its schema says, with its references translated, and one that does not decode is dropped. A null
 * `schema` declares a message with no fields, whose length is 0. Messages and types together can be 255, or
 * (`mtu` - 58) / 4 if that is less. Gives `NR_ERROR_ALREADY_EXISTS` if the number is declared.
 */
int32_t nr_manifest_add_message(nr_manifest manifest,
                                uint32_t message_type,
                                nr_schema schema);

/* ===== Events ===== */

/** The other end sent a message. Its bytes are in the buffer. */
#define NR_EVENT_MESSAGE 0
/** A connection has begun. */
#define NR_EVENT_CONNECTED 1

/**
 * A connection has ended, or an attempt at one has failed. Any text that the game or the transport gave for that is in the
 * buffer, as UTF-8 with a zero after it.
 */
#define NR_EVENT_DISCONNECTED 2

/**
 * On a client: an entity is drawn from now on, because it has spawned or come into view, or a step has spawned it.
 * For a type given to `nr_client_watch_lifecycle` or with `predict_spawns`, its first state is in the buffer.
 */
#define NR_EVENT_SPAWNED 3

/**
 * On a client: an entity is no longer drawn. For a type given to `nr_client_watch_lifecycle` or with `predict_spawns`,
 * `departure` says why, and the last state is in the buffer.
 */
#define NR_EVENT_DESPAWNED 4

/**
 * On a server with `approve_clients`: a client asks to join. The bytes of its hello are in the buffer. Answer with
 * `nr_server_accept` or `nr_server_refuse`.
 */
#define NR_EVENT_JOIN_REQUEST 5
/** The other end gave up the large message that was next in its channel. Only an end with `max_message_bytes` gets this. */
#define NR_EVENT_MESSAGE_CANCELLED 6

/**
 * On a client with `loads_levels`: every entity has gone, and the game is to load the level whose number is in `code`.
 * Answer with `nr_client_mark_ready`.
 */
#define NR_EVENT_LEVEL 7
/** On a server that has begun a level: a client is ready for the level whose number is in `code`. */
#define NR_EVENT_READY 8
/** On a client that watches it: `field` of an entity has changed. The buffer has the whole state before, and then after. */
#define NR_EVENT_FIELD_CHANGED 9
/** On a client that watches the type's lifecycle: an entity has passed from `previous_owner` to `client`. */
#define NR_EVENT_OWNER_CHANGED 10
/** On a client that watches the type's lifecycle: an entity is now shown in `mode`, and was in `previous_mode`. */
#define NR_EVENT_MODE_CHANGED 11

/**
 * On a client: the server has made a spawn that the client predicted as `provisional_id`, and its id is `entity` from now
 * on. It may have despawned already.
 */
#define NR_EVENT_SPAWN_CONFIRMED 12
/** On a client: the server has not made the spawn that the client predicted as `provisional_id`, and never will. */
#define NR_EVENT_SPAWN_REFUSED 13

/** The connection has not ended. */
#define NR_REASON_NONE 0
/** Nothing was heard for the time-out, or a level took longer to load than `max_loading_s`. */
#define NR_REASON_TIMED_OUT 1
/** One end chose to disconnect. */
#define NR_REASON_CLOSED 2
/** The same client id began a new connection, which the next event announces. */
#define NR_REASON_RECONNECTED 3
/** The client's backlog had no room for a reliable message to everyone, or the server had no memory for its view. */
#define NR_REASON_BACKLOG 4
/** The server has `max_clients`. */
#define NR_REASON_SERVER_FULL 5

/**
 * The protocol version or the manifest differs. The receive call that found it gave the details. Over a transport, the
 * event's text has them.
 */
#define NR_REASON_MISMATCH 6
/** The server's game refused the hello. A client that never called `nr_client_set_hello` gets `NR_REASON_CLOSED`. */
#define NR_REASON_REFUSED 7
/** The server's transport did not accept the passphrase or the token. The event's text says why. */
#define NR_REASON_DENIED 8

/** It is not known why an entity went, or its type is not watched. */
#define NR_DEPARTURE_UNKNOWN 0
/** The server despawned the entity while the client could see it. */
#define NR_DEPARTURE_DESPAWNED 1
/** The entity has left the client's view, or has been hidden from it. */
#define NR_DEPARTURE_OUT_OF_VIEW 2
/** The client's own step has despawned it. The server's despawn then gives no event. */
#define NR_DEPARTURE_PREDICTED 3
/** The client's step spawned it, and the server or a replay did not. */
#define NR_DEPARTURE_REFUSED 4
/** The level has changed, or the connection ended while a predicted spawn waited for the server. */
#define NR_DEPARTURE_CLEARED 5

/** A message arrives exactly once, and after every reliable one that was sent before it on its channel. */
#define NR_DELIVERY_RELIABLE 0

/**
 * A message is sent once, and arrives at most once. It is dropped if a later one on its channel has overtaken it,
 * unless both were in one snapshot.
 */
#define NR_DELIVERY_UNRELIABLE 1

/**
 * From a server: as reliable, and held back until the client has everything in its view as of this tick. Later
 * messages on its channel wait for it.
 */
#define NR_DELIVERY_CAUGHT_UP 2

/** Channels are numbered from 0 up to, and not including, this. */
#define NR_CHANNEL_COUNT 4

/** The large message that this end is sending. */
#define NR_DIRECTION_OUTGOING 0
/** The one that it is receiving. */
#define NR_DIRECTION_INCOMING 1

/** Every field of a type. As the field whose bytes are asked for, it is the type's whole records, with their ids and flags. */
#define NR_ALL_FIELDS 4294967295

/** Something that has happened. Members that do not apply to its kind are 0. */
typedef struct {
  uint32_t struct_size;
  /** An `NR_EVENT_` constant. */
  uint32_t kind;
  /** The server tick that it belongs to. */
  int64_t tick;
  /**
   * On a server, the client concerned. On a client: its own id when it connects, disconnects or is to load a level,
   * the owner of an entity, and `NR_NO_CLIENT` for a message.
   */
  uint32_t client;
  /** The entity that spawned, despawned or changed, or that a message is addressed to. */
  uint32_t entity;
  /** The type of one that spawned, despawned or changed. */
  uint32_t entity_type;
  /** Why a connection ended: an `NR_REASON_` constant. */
  uint32_t reason;
  /** The game's own number for a message. */
  uint32_t message_type;
  /** The length of the bytes in the buffer: a message, a hello's, the text of a goodbye, or states. */
  uint32_t length;
  /** The channel that a message came on. */
  uint32_t channel;
  /** The game's own number for why a connection ended, or for a level. */
  uint32_t code;
  /** Names a request to join, for the answer. */
  uint32_t request;
  /** 1 for a message that is addressed to `entity`. */
  uint32_t has_entity;
  /** The index of the field that changed. */
  uint32_t field;
  /** The owner that an entity had, or `NR_NO_CLIENT`. */
  uint32_t previous_owner;
  /** The mode that an entity has changed to: an `NR_MODE_` constant. */
  uint32_t mode;
  /** The mode that it had: an `NR_MODE_` constant. */
  uint32_t previous_mode;
  /** Why an entity went: an `NR_DEPARTURE_` constant. */
  uint32_t departure;
  /** The id that `nr_client_spawn` gave, for a spawn that is confirmed or refused. */
  uint32_t provisional_id;
  /**
   * 1 if the game has been told of this spawn or despawn before, because of a wrong prediction, or if it comes of a
   * seek in a recording. Play sounds and effects only when it is 0.
   */
  uint32_t repeated;
  /** Always 0. */
  uint32_t reserved;
} nr_event;

/** How far a large message has got. */
typedef struct {
  uint32_t struct_size;
  uint32_t message_type;
  /** Its whole length. */
  uint64_t length;
  /** How many of its bytes the receiver has, with none missing before them. */
  uint64_t delivered_bytes;
} nr_transfer;

/* ===== Server ===== */

/** The settings of a server. */
typedef struct {
  uint32_t struct_size;
  /** From 1 to 4,096. Default 256. */
  uint32_t max_clients;
  /** From 1 to 1,048,576, the default. Memory is taken only as entities spawn. */
  uint32_t max_entities;
  /** The backlog of messages, for each client, direction, channel and kind of delivery: 1 to 16,384. Default 1,024. */
  uint32_t max_messages;
  /** What a tick gets when its input has not arrived: an `NR_MISSING_` constant. Default `NR_MISSING_REPEAT`. */
  uint32_t missing_input;
  /** Must be 0. */
  uint32_t reserved;
  /** The number of the first tick. Default 0. */
  int64_t first_tick;
  /**
   * The ceiling of each client's budget, counting our datagrams and not the transport's headers: at least 500.
   * Default 64,000.
   */
  double bytes_per_second;
  /** A client that is silent for this long is disconnected, 0.1 to 300. Default 15. */
  double timeout_s;
  /** After a stall, at most this much time is made up in ticks, and the rest is dropped: 0 to 10. Default 0.25. */
  double max_catch_up_s;
  /** An entity leaves a view at this share beyond the radius that it enters at, 0 to 10. Default 0.1. */
  double view_hysteresis;
  /** Lag compensation never goes further back than this, 0 to 60. Default 1. */
  double max_rewind_s;
  /** Nor further than a client's round trip plus this, 0 to 60. Default 0.5. */
  double max_playback_delay_s;
  /** The longest message that a client may send, up to 64 MiB. The default is 0, for no more than fits a datagram. */
  uint64_t max_message_bytes;
  /** 1 turns congestion control off, so that each budget stays at its ceiling. Default 0. */
  uint32_t fixed_budget;
  /** 1 has each client wait for the game's answer to an `NR_EVENT_JOIN_REQUEST`. Default 0. */
  uint32_t approve_clients;
  /**
   * A client that is not ready this long after a level began, or after it joined, is disconnected: 1 to 300. Until
   * then `timeout_s` does not apply to it. Default 120.
   */
  double max_loading_s;
  /**
   * The most messages a second that the game is given from one client, after a burst of one second's. The rest wait.
   * Set it if the game passes messages on, so that one client cannot fill the others' backlogs. The default is 0, for no limit.
   */
  double max_message_rate;
  /**
   * 1 spreads the clients' snapshots over the ticks of a send interval, so that no one tick writes them all. A recording
   * that follows a player then shows that player's view less exactly. Default 0.
   */
  uint32_t stagger_snapshots;
  /** 1 codes snapshots in fewer bytes, and takes more time at both ends to do it. Clients need no setting. Default 0. */
  uint32_t compact_snapshots;
} nr_server_config;

/**
 * The authority over a replicated world. The game gives it datagrams, the time and its entities' states, and gets
 * back inputs, events and datagrams. It owns no socket. The game numbers its clients and entities as it likes; a
 * call about one that does not exist gives `NR_ERROR_NOT_FOUND`. See docs/replication.md.
 */
typedef struct {
  uint64_t id;
} nr_server;

/** When a client saw an entity, and what has become of the entity since. */
typedef struct {
  uint32_t struct_size;
  /** 1 if it has been teleported since, as at a respawn. */
  uint32_t has_teleported;
  /** 1 if it has despawned since. */
  uint32_t has_despawned;
  /** Its type, which says what struct its rewound state is. */
  uint32_t entity_type;
  /** The moment that it was drawn at, in server ticks. */
  double moment;
} nr_rewind_info;

/** The whole server's state, and its counters since the start. */
typedef struct {
  uint32_t struct_size;
  uint32_t clients;
  /** The tick that is running, or that ran last. */
  int64_t tick;
  uint64_t entities;
  /** Ticks' worth of time that was dropped at `max_catch_up_s`. */
  uint64_t dropped_ticks;
  /** Connects and disconnects that were dropped because the game did not ask for events. */
  uint64_t dropped_events;
  /** Datagrams that gave an error. */
  uint64_t refused_packets;
  /** As it was last set, and rounded. It is 0 in a pause. */
  double time_scale;
  /**
   * Types that are sent at any distance because no position field was found. It is 0 until a view has been set.
   * `nr_server_get_positionless_types` says which they are.
   */
  uint64_t positionless_types;
} nr_server_stats;

/** One client as the server sees it, with counters since it connected. */
typedef struct {
  uint32_t struct_size;
  /** 1 while its clock is judged to run fast. Lag does not set it, and the client gains nothing either way. */
  uint32_t fast_clock;
  double round_trip_s;
  /** The recent share of packets that were lost or came too late, from 0 to 1: to the client, and from it. */
  double loss_out;
  double loss_in;
  /** How long before it was due the newest input arrived. Negative if it was late. */
  double input_lead_s;
  /** Its playback delay, and the times its prediction was corrected, both by its own account. */
  double delay_s;
  uint64_t corrections;
  /** Entities in its view, and those that wait for a place at `max_visible_entities`. */
  uint32_t visible_entities;
  uint32_t shut_out_entities;
  uint64_t packets_sent;
  uint64_t bytes_sent;
  uint64_t packets_received;
  uint64_t bytes_received;
  /** Its packets that were repeats, or came after a newer one. */
  uint64_t late_packets;
  /** Changes that had to wait for a later snapshot, for want of bytes. */
  uint64_t deferred_updates;
  /** Ticks whose input was not there when it was due. */
  uint64_t missing_inputs;
  /** Input packets from too far ahead, or with a NaN or a value out of range. */
  uint64_t refused_inputs;
  /** Inputs that claimed a view outside the limits of lag compensation. */
  uint64_t clamped_views;
  /** States for entities that it has no authority over. A few are normal just after a handover or a teleport. */
  uint64_t refused_states;
  /** Reliable messages that it has yet to acknowledge. */
  uint64_t waiting_messages;
  /** Unreliable messages, either way, that found no room. */
  uint64_t dropped_messages;
  /** What may be sent a second just now: the ceiling, or less while the link is congested. */
  double budget_bytes_per_second;
  /** How long packets to the client are waiting in a queue on their way. */
  double queue_delay_s;
  /** The longest reliable message that the client takes. */
  uint64_t peer_max_message_bytes;
  /** The largest datagram that gets through to the client: the `mtu`, unless the path has been dropping those. */
  uint32_t path_mtu;
  /** The revision of the protocol: 2, or 1 with a client of release 1.0.0. */
  uint32_t revision;
  /** The snapshots a second that it is being sent. */
  double send_rate;
  /** Shots that came over 0.5 s late, or that the game did not take in their tick. */
  uint64_t dropped_shots;
  /** 1 while the server waits for it to be ready for a level. */
  uint32_t loading;
  /** The players at the client. */
  uint32_t local_players;
  /** The times that a snapshot had no room for another player's forwarded inputs. */
  uint64_t withheld_inputs;
  /**
   * The four parts of `bytes_sent`: other players' forwarded inputs, entities, messages, and
   * headers with their acknowledgements.
   */
  uint64_t input_bytes_sent;
  uint64_t state_bytes_sent;
  uint64_t message_bytes_sent;
  uint64_t header_bytes_sent;
  /**
   * The four parts of `bytes_received`: inputs and shots, states that the client has authority over,
   * messages, and headers with their acknowledgements.
   */
  uint64_t input_bytes_received;
  uint64_t state_bytes_received;
  uint64_t message_bytes_received;
  uint64_t header_bytes_received;
} nr_connection_stats;

/** An entity of a replicated world, from one client's side. */
typedef struct {
  uint32_t struct_size;
  uint32_t entity_type;
  /** A client, or `NR_NO_CLIENT`. */
  uint32_t owner;
  /** How that client shows it: an `NR_MODE_` constant. */
  uint32_t mode;
  /** 1 if it is in that client's view. */
  uint32_t visible;
  /** Always 0. */
  uint32_t reserved;
  /** The server tick of its newest state. */
  int64_t tick;
} nr_replica_info;

/** Fills a config with the defaults. */
int32_t nr_server_config_init(nr_server_config *config, size_t config_size);

/** Creates a server with an empty world. `config` may be null. */
int32_t nr_server_create(nr_manifest manifest, const nr_server_config *config, nr_server *server);

/** Destroys a server. Its clients are not told, and time out. */
int32_t nr_server_destroy(nr_server server);

/**
 * Ends the tick that is running and starts the next, or gives `NR_EMPTY` if that is not due yet. Call it in a loop,
 * and simulate one tick for each `NR_OK`. The first call starts the first tick. Changes made between ticks belong to
 * the next one, so write the packets before making them. `now` may not go backward. `tick` may be null.
 */
int32_t nr_server_next_tick(nr_server server, double now, int64_t *tick);

/**
 * Gives the time at which the next tick is due, for a server that sleeps until then. It is never before `now`. Gives
 * `NR_EMPTY` in a pause, and before the first call of `nr_server_next_tick`.
 */
int32_t nr_server_next_tick_time(nr_server server, double now, double *due_s);

/**
 * Has ticks come `time_scale` times as often, from the next `nr_server_next_tick` on: 0.05 to 4, rounded to thousandths. Each
 * still simulates the same time. 0 pauses, and that call then gives `NR_EMPTY`: go on making it, and take events outside
 * the ticks. Clients follow by themselves. While one of release 1.0.0 is connected, any scale but 0 and 1 gives
 * `NR_ERROR_VERSION_MISMATCH`. See docs/pause.md.
 */
int32_t nr_server_set_time_scale(nr_server server,
                                 double time_scale);

/**
 * Puts a client on a team, with all that it owns or is later given. The numbers are the game's own. A client starts on
 * `NR_NO_TEAM`. See docs/visibility.md.
 */
int32_t nr_server_set_client_team(nr_server server, uint32_t client, uint32_t team);

/**
 * Puts an entity on a team, until it is given to a client or its owner changes team. The team's clients get its
 * `NR_SCOPE_TEAM` fields, and see it by its type's `team_visibility`.
 */
int32_t nr_server_set_entity_team(nr_server server, uint32_t id, uint32_t team);

/**
 * Has a client see just what `player` sees, with the fields of that player's team and entities, and besides that only
 * what it owns. With `NR_NO_CLIENT` it sees by its own settings again. Gives `NR_ERROR_NOT_FOUND` unless both are connected.
 */
int32_t nr_server_spectate(nr_server server,
                           uint32_t client,
                           uint32_t player);

/**
 * Writes the fields of a client's input for the tick that is running, or gives `NR_EMPTY` if it has been taken. There
 * is one for each tick; under `NR_MISSING_WAIT` there may be none or several. Later queries for this client are in
 * the world as it saw it then. `info` may be null. Gives `NR_ERROR_INVALID_STATE` between ticks.
 */
int32_t nr_server_take_input(nr_server server,
                             uint32_t client,
                             void *input,
                             size_t input_size,
                             nr_input_info *info,
                             size_t info_size);

/**
 * Writes the fields of the input of one of a client's `local_players`, which goes with the one that `nr_server_take_input`
 * last gave. That is player 0's. Later queries for this client are in the world as this player saw it. `info` may be null.
 * Gives `NR_EMPTY` if that call did, and `NR_ERROR_NOT_FOUND` if the client has no such player.
 */
int32_t nr_server_get_player_input(nr_server server,
                                   uint32_t client,
                                   uint32_t local_player,
                                   void *input,
                                   size_t input_size,
                                   nr_input_info *info,
                                   size_t info_size);

/**
 * Writes the fields of a client's next shot, or gives `NR_EMPTY`. A shot is the whole sample of a frame that had an
 * `NR_INPUT_SHOT` set. Call it in a loop after `nr_server_take_input`: late shots come first, and any that is left is
 * dropped at the next tick. Later queries for this client are in the world as it saw it at that shot. `info` may be
 * null. Gives `NR_ERROR_INVALID_STATE` before the tick's input has been taken, or if the input has no such field.
 */
int32_t nr_server_take_shot(nr_server server,
                            uint32_t client,
                            void *input,
                            size_t input_size,
                            nr_input_info *info,
                            size_t info_size);

/** As `nr_server_take_shot`, for any one of a client's `local_players`. Each has its own shots. */
int32_t nr_server_take_player_shot(nr_server server,
                                   uint32_t client,
                                   uint32_t local_player,
                                   void *input,
                                   size_t input_size,
                                   nr_input_info *info,
                                   size_t info_size);

/** As `nr_server_despawn`, for every entity. */
int32_t nr_server_despawn_all(nr_server server);

/**
 * Despawns every entity, and has the clients load a level. `level` is the game's own number, and may be the same as
 * before. Each client with `loads_levels`, connected now or later, gets `NR_EVENT_LEVEL`. It is then sent messages but no
 * entities until it is ready, and may be silent for `max_loading_s`. `NR_EVENT_READY` tells of each client that is
 * ready. Any other client, such as one of release 1.0.0, is ready at once. See docs/levels.md.
 */
int32_t nr_server_begin_level(nr_server server,
                              uint32_t level);

/**
 * Sends a message on channel 0, to one client or to `NR_ALL_CLIENTS`. It is given to the client's game when the
 * drawing reaches this tick. `message_type` is the game's own, and `delivery` an `NR_DELIVERY_` constant.
 *
 * A message longer than the `mtu` less 88 bytes is large. It must be reliable, for one client, and within that
 * client's `max_message_bytes`; otherwise it gives `NR_ERROR_LIMIT`. So does a full reliable backlog. A message to
 * everyone disconnects such a client at the next tick instead, so that it cannot hold up the others.
 */
int32_t nr_server_send_message(nr_server server,
                               uint32_t client,
                               uint32_t message_type,
                               uint32_t delivery,
                               const void *bytes,
                               size_t length);

/**
 * As `nr_server_send_message`, on a channel below `NR_CHANNEL_COUNT`. A reliable message waits only for those before it on
 * its own channel.
 */
int32_t nr_server_send_on_channel(nr_server server,
                                  uint32_t client,
                                  uint32_t channel,
                                  uint32_t message_type,
                                  uint32_t delivery,
                                  const void *bytes,
                                  size_t length);

/**
 * As `nr_server_send_on_channel`, to every client that sees an entity. Each gets it after that entity's spawn and before
 * its despawn, or not at all if it never had the entity. It may not be large, or `NR_DELIVERY_CAUGHT_UP`.
 */
int32_t nr_server_send_to_entity(nr_server server,
                                 uint32_t id,
                                 uint32_t channel,
                                 uint32_t message_type,
                                 uint32_t delivery,
                                 const void *bytes,
                                 size_t length);

/**
 * As `nr_server_send_to_entity`, to one client alone, and not to its spectators. Nothing is sent if that client does not
 * see the entity. With `NR_ALL_CLIENTS`, the two are the same.
 */
int32_t nr_server_send_to_replica(nr_server server,
                                  uint32_t client,
                                  uint32_t id,
                                  uint32_t channel,
                                  uint32_t message_type,
                                  uint32_t delivery,
                                  const void *bytes,
                                  size_t length);

/**
 * Gives the progress of the large message that a channel is carrying, or `NR_EMPTY` if there is none. `direction` is
 * an `NR_DIRECTION_` constant.
 */
int32_t nr_server_get_transfer(nr_server server,
                               uint32_t client,
                               uint32_t channel,
                               uint32_t direction,
                               nr_transfer *transfer,
                               size_t transfer_size);

/**
 * Gives up the large messages of one type that are being sent on a channel, or wait to be. Gives `NR_LATE` if there is
 * none, or if the last of it is already on its way.
 */
int32_t nr_server_cancel_transfer(nr_server server, uint32_t client, uint32_t channel, uint32_t message_type);

/**
 * Gives the next event, or `NR_EMPTY`. A client's message comes at the tick that the client had predicted to, or at
 * once while no ticks are being run. Its bytes go to `buffer`.
 *
 * `capacity` must be at least the manifest's `mtu`. A longer message, which needs `max_message_bytes`, gives
 * `NR_ERROR_BUFFER_TOO_SMALL` with its `event` filled in, and waits for a call with room for its `length`.
 */
int32_t nr_server_next_event(nr_server server, nr_event *event, size_t event_size, void *buffer, size_t capacity);

/**
 * Takes a datagram from the peer that the game calls `client`: any number below `NR_ALL_CLIENTS`, such as the
 * transport's peer index. A new number joins by itself, and `NR_EVENT_CONNECTED` follows.
 *
 * Gives `NR_DUPLICATE` for a repeat, and `NR_LATE` for a packet that was overtaken, of which only the messages are
 * taken. The errors that a peer can cause leave the server sound, and a game just logs them: `NR_ERROR_BAD_PACKET`, `NR_ERROR_DISCONNECTED`, and for a peer that is turned
 * away, and will be told so, `NR_ERROR_VERSION_MISMATCH`, `NR_ERROR_SCHEMA_MISMATCH` or `NR_ERROR_LIMIT`.
 */
int32_t nr_server_receive(nr_server server,
                          double now,
                          uint32_t client,
                          const void *bytes,
                          size_t length);

/**
 * Gives the next datagram for a peer, or `NR_EMPTY`. After the ticks, call it in a loop for every peer that the
 * transport has, connected or not. `capacity` must be at least the manifest's `mtu`. Calls for different clients may
 * overlap each other, though no other call on the server.
 */
int32_t nr_server_write_packet(nr_server server,
                               double now,
                               uint32_t client,
                               void *buffer,
                               size_t capacity,
                               size_t *length);

/**
 * Gives the time at which a datagram that is waiting for a peer is due, or `NR_EMPTY` if none will be before the next
 * tick. The packets of a large snapshot are spread out, and a game that writes again at this time sends them most
 * evenly. One that never asks gets them as early as its calls need.
 */
int32_t nr_server_next_packet_time(nr_server server, double now, uint32_t client, double *due_s);

/**
 * Lets in the client of an `NR_EVENT_JOIN_REQUEST`, now or later. `NR_EVENT_CONNECTED` follows. Gives `NR_LATE` if that
 * `request` has been answered, has timed out, or has been replaced by another.
 */
int32_t nr_server_accept(nr_server server, uint32_t client, uint32_t request);

/** As `nr_server_accept`, but turns the client away, with a `code` and `text` as for `nr_server_disconnect_with`. */
int32_t nr_server_refuse(nr_server server, uint32_t client, uint32_t request, uint32_t code, const char *text);

/**
 * Ends a client's connection, and has a goodbye written for it. Its entities stay, for the game to deal with.
 * Messages that it has not acknowledged may be lost.
 */
int32_t nr_server_disconnect(nr_server server, uint32_t client);

/**
 * As `nr_server_disconnect`, and tells the client why: the game's own `code`, and up to 200 bytes of UTF-8 `text`,
 * which may be null.
 */
int32_t nr_server_disconnect_with(nr_server server, uint32_t client, uint32_t code, const char *text);

/**
 * Gives the clients that are connected, in rising order. `count` gets their number, also with
 * `NR_ERROR_BUFFER_TOO_SMALL`.
 */
int32_t nr_server_get_clients(nr_server server, uint32_t *clients, size_t capacity, size_t *count);

/** Changes the ceiling of one client's budget. */
int32_t nr_server_set_bytes_per_second(nr_server server, uint32_t client, double bytes_per_second);

/**
 * Sets one client's snapshots a second, from 0.5 to 240. It is rounded to the manifest's `send_rate` divided by a
 * whole number, and is never more than the client's own `snapshot_rate`.
 */
int32_t nr_server_set_send_rate(nr_server server, uint32_t client, double send_rate);

/**
 * Gives a reference to an entity, for a field of `NR_KIND_REFERENCE` or `NR_KIND_PARENT`. It names this life only, so it
 * never comes to mean another entity that takes the id.
 */
int32_t nr_server_get_reference(nr_server server,
                                uint32_t id,
                                uint64_t *reference);

/** Gives the id of the entity that a reference names, or `NR_EMPTY` if it is 0 or that entity has despawned. `id` may be null. */
int32_t nr_server_resolve(nr_server server,
                          uint64_t reference,
                          uint32_t *id);

/**
 * Rewrites `state`, a state of the entity `id`, so that it has this `parent` and stays where it is in the world. That
 * changes its position, its rotation and their rates. A `parent` of 0 gives the pose in the world. It stores nothing:
 * set the state afterwards. Gives `NR_ERROR_NOT_FOUND` if the parent has despawned.
 */
int32_t nr_server_reparent(nr_server server, uint32_t id, uint64_t parent, void *state, size_t state_size);

/**
 * Gives the first shape that a ray meets, or `NR_EMPTY`, in the world as `client` saw it when it made the input or the
 * shot that was last taken. For `NR_NO_CLIENT`, entities are where the last snapshot had them. One that has despawned
 * since can be hit, unless another has taken its id. `filter` may be null.
 */
int32_t nr_server_raycast(nr_server server,
                          uint32_t client,
                          const nr_ray *ray,
                          const nr_hit_filter *filter,
                          nr_hit *hit,
                          size_t hit_size);

/**
 * As `nr_server_raycast`, for every shape that the ray meets, nearest first. `count` gets their number, also with
 * `NR_ERROR_BUFFER_TOO_SMALL`.
 */
int32_t nr_server_raycast_all(nr_server server,
                              uint32_t client,
                              const nr_ray *ray,
                              const nr_hit_filter *filter,
                              nr_hit *hits,
                              size_t hit_size,
                              size_t capacity,
                              size_t *count);

/** As `nr_server_raycast_all`, for every shape that overlaps `shape`, which is in the world. */
int32_t nr_server_overlap(nr_server server,
                          uint32_t client,
                          const nr_shape *shape,
                          const nr_hit_filter *filter,
                          nr_hit *hits,
                          size_t hit_size,
                          size_t capacity,
                          size_t *count);

/**
 * Writes an entity's fields as `client` saw them. For the shooter's own entity, that is the place to shoot from. For
 * others, it serves a game that tests hits with its own physics. Like a ray, it finds an entity that has despawned since
 * the moment that it was drawn at.
 *
 * Gives `NR_EMPTY` if the entity was not there then, or has never existed. Gives `NR_ERROR_INVALID_STATE` if its type
 * has neither shapes nor `keep_history`, unless the client owns and predicts it.
 */
int32_t nr_server_get_rewound_state(nr_server server,
                                    uint32_t client,
                                    uint32_t id,
                                    void *state,
                                    size_t state_size);

/**
 * Says when `client` saw an entity, and what has become of it since. Its statuses are those of
 * `nr_server_get_rewound_state`.
 */
int32_t nr_server_get_rewind_info(nr_server server,
                                  uint32_t client,
                                  uint32_t id,
                                  nr_rewind_info *info,
                                  size_t info_size);

/**
 * Gives one entity its own shapes (at most 64), as when it crouches. A client's shots meet them once it draws the
 * entity as of this tick. With none, it cannot be hit.
 * Gives `NR_ERROR_INVALID_STATE` if its type has neither shapes nor `keep_history`.
 */
int32_t nr_server_set_shapes(nr_server server, uint32_t id, const nr_shape *shapes, size_t shape_count);

/** Gives the whole server's figures. */
int32_t nr_server_get_stats(nr_server server, nr_server_stats *stats, size_t stats_size);

/**
 * Gives the types that are to be seen by distance, and are sent at any distance because no position field was found.
 * There are none until a view has been set, and one whose `position_field` is "" is never among them. `count` gets
 * their number, also with `NR_ERROR_BUFFER_TOO_SMALL`.
 */
int32_t nr_server_get_positionless_types(nr_server server, uint32_t *entity_types, size_t capacity, size_t *count);

/** Gives one client's figures. */
int32_t nr_server_get_connection_stats(nr_server server,
                                       uint32_t client,
                                       nr_connection_stats *stats,
                                       size_t stats_size);

/**
 * Gives the bytes sent to a client so far for one field of one type, by its index in the schema, or for
 * `NR_ALL_FIELDS`.
 */
int32_t nr_server_get_field_bytes(nr_server server,
                                  uint32_t client,
                                  uint32_t entity_type,
                                  uint32_t field,
                                  double *bytes);

/**
 * Adds an entity. `id` is any number that no living entity has; it may be used again as soon as this one despawns.
 * `owner` is a client, connected yet or not, or `NR_NO_CLIENT`.
 */
int32_t nr_server_spawn(nr_server server,
                        uint32_t entity_type,
                        uint32_t id,
                        uint32_t owner,
                        const void *state,
                        size_t state_size);

/** Removes an entity. Clients that interpolate it draw it up to its last state and this tick. */
int32_t nr_server_despawn(nr_server server, uint32_t id);

/**
 * Sets an entity's state for this tick. An entity that is not set keeps its state, and one that has not changed costs
 * no bytes. A client with authority over it overwrites this with its next state.
 */
int32_t nr_server_set_state(nr_server server, uint32_t id, const void *state, size_t state_size);

/** As `nr_server_set_state`, for `count` entities of one type, with their states `stride` bytes apart. */
int32_t nr_server_set_state_batch(nr_server server,
                                  uint32_t entity_type,
                                  const uint32_t *ids,
                                  const void *states,
                                  size_t stride,
                                  size_t count);

/**
 * As `nr_server_set_state`, for an entity that clients predict. It first rounds `state` in place to the schema's
 * precision, just as `nr_client_commit_predicted` does, so that both ends take the next step from the same state. Call
 * it after each step, and simulate on from the result. Motion of less than the precision in a tick still adds up.
 */
int32_t nr_server_commit_state(nr_server server, uint32_t id, void *state, size_t state_size);

/** As `nr_server_commit_state`, for `count` entities of one type, with their states `stride` bytes apart. */
int32_t nr_server_commit_state_batch(nr_server server,
                                     uint32_t entity_type,
                                     const uint32_t *ids,
                                     void *states,
                                     size_t stride,
                                     size_t count);

/**
 * Sets a state that the entity jumps to. Nothing is drawn or hit along the way, and it overrules a client that has
 * authority.
 */
int32_t nr_server_teleport(nr_server server, uint32_t id, const void *state, size_t state_size);

/**
 * Writes the fields that are sent, rounded as they are sent. This is how the game reads an entity that a client has
 * authority over.
 */
int32_t nr_server_get_state(nr_server server, uint32_t id, void *state, size_t state_size);

/** Gives an entity's type and owner, and how `client` sees it. With `NR_NO_CLIENT`, `mode` and `visible` are 0. */
int32_t nr_server_get_replica_info(nr_server server,
                                   uint32_t client,
                                   uint32_t id,
                                   nr_replica_info *info,
                                   size_t info_size);

/**
 * Hands an entity to a client, or back to the server with `NR_NO_CLIENT`. The owner always sees it, gets its
 * owner-only fields, and shows it in the type's `owner_mode`. If that gives it authority, a moving entity is
 * extrapolated until the owner's first state is due.
 */
int32_t nr_server_set_owner(nr_server server, uint32_t id, uint32_t owner);

/**
 * Limits what a client sees by distance, to `radius` around `center` (three doubles; z is 0 in 2D). Call it again as
 * the player moves. A null `center` lifts the limit, which is how a client starts: set it on `NR_EVENT_CONNECTED`.
 */
int32_t nr_server_set_view(nr_server server, uint32_t client, const double *center, double radius);

/**
 * As `nr_server_set_view`, which sets view 0, for a `view` from 0 to 7. The client sees what is in any of them. A null
 * `center` takes that one away, and a client with none sees everything.
 */
int32_t nr_server_set_numbered_view(nr_server server,
                                    uint32_t client,
                                    uint32_t view,
                                    const double *center,
                                    double radius);

/**
 * Says whether one client sees one entity, whatever its type and owner say: an `NR_VISIBILITY_` constant. Like the
 * next two, it lasts until it is set again, the entity despawns or the connection ends.
 */
int32_t nr_server_set_visibility(nr_server server, uint32_t client, uint32_t id, uint32_t visibility);

/**
 * Says how one client shows one entity: an `NR_MODE_` constant. The drawing slows or hastens to that mode's moment.
 * `NR_MODE_AUTHORITATIVE` holds only while the client is the owner, and gives `NR_ERROR_INVALID_STATE` if it is not.
 */
int32_t nr_server_set_mode(nr_server server, uint32_t client, uint32_t id, uint32_t mode);

/** Sets one entity's share of one client's bytes, 0.001 to 1,000. 0 goes back to the type's. */
int32_t nr_server_set_priority(nr_server server, uint32_t client, uint32_t id, double priority);

/* ===== Client ===== */

/** No snapshot has come yet. */
#define NR_CLIENT_CONNECTING 0
/** Snapshots have come, and the connection has not ended. */
#define NR_CLIENT_CONNECTED 1
/** The connection has ended, or never began. */
#define NR_CLIENT_DISCONNECTED 2

/** The settings of a client. */
typedef struct {
  uint32_t struct_size;
  /** The backlog of messages, for each direction, channel and kind of delivery: 1 to 16,384. Default 1,024. */
  uint32_t max_messages;
  /** The room in the correction log, up to 65,536. The default is 0, which turns it off. */
  uint32_t max_corrections;
  /**
   * If not 0, every new tick is followed by a trial replay of this many, and the first field that comes out
   * differently is logged. It needs `max_corrections`. Default 0.
   */
  uint32_t self_test_ticks;
  /** The connection ends when the server has been silent for this long, 0.1 to 300. Default 15. */
  double timeout_s;
  /** Packets a second to the server, 1 to 240, rounded to a whole number of ticks apart. Default 60. */
  double send_rate;
  /**
   * How long a correction takes to leave the drawing, and the least that a change of mode does, 0 (at once) to 60.
   * Default 0.3.
   */
  double ease_s;
  /** Bounds on the playback delay that is picked from the link. Equal bounds fix it. Defaults 0 and 2. */
  double min_delay_s;
  double max_delay_s;
  /**
   * How far interpolated entities are carried past the newest snapshot, 0 to 60. Default 0.25. One that the server
   * leaves out of its snapshots may be carried 1.5 s further. With 0, it is drawn later than the rest instead.
   */
  double max_extrapolation_s;
  /** How far a dead-reckoned entity is carried past its newest state, 0 to 60. Default 1. */
  double max_reckoning_s;
  /** Prediction stops this far ahead of the server's last word, which bounds a replay: 0.1 to 10. Default 2. */
  double max_prediction_s;
  /** The least lead that inputs keep for jitter, on top of the link's least delay, 0 to 1. Default 0.005. */
  double input_margin_s;
  /** The ceiling of the budget for what it sends: at least 500. Default 360,000. */
  double bytes_per_second;
  /** Asks for fewer snapshots a second than the manifest's, 0.5 to 240. The default is 0, for all of them. */
  double snapshot_rate;
  /** The longest message that the server may send, up to 64 MiB. The default is 0, for no more than fits a datagram. */
  uint64_t max_message_bytes;
  /** 1 turns congestion control off, so that the budget stays at its ceiling. Default 0. */
  uint32_t fixed_budget;
  /** 1 has the client get `NR_EVENT_LEVEL`, and has the server wait until it is ready for that level. Default 0. */
  uint32_t loads_levels;
  /** The players at this client, 1 to 8, each with its own inputs and shots. Default 1. See docs/split-screen.md. */
  uint32_t local_players;
  /** Must be 0. */
  uint32_t reserved;
} nr_client_config;

/**
 * A player's view of a server's world. The game gives it datagrams, the time and the input, and gets back ticks to
 * simulate, states to draw, events and datagrams. It starts to connect at once, and serves one connection: to
 * reconnect, create another. See docs/replication.md.
 */
typedef struct {
  uint64_t id;
} nr_client;

/** One tick for the client's game to simulate. */
typedef struct {
  uint32_t struct_size;
  /** 1 if this tick has been simulated before. Play sounds and spawn effects only when it is 0. */
  uint32_t replay;
  /** The tick that the states are at after the step. */
  int64_t tick;
  /** One tick, in seconds. */
  double duration_s;
  /** 1 if the states are not those that the game last set. A physics engine needs to load them only then. */
  uint32_t restored;
  /** Always 0. */
  uint32_t reserved;
  /**
   * The oldest tick that a rollback can still reach: neither this step nor a later one begins from an earlier tick's
   * states. It never goes back. A game that keeps snapshots of its physics engine can drop those before it.
   */
  int64_t oldest_tick;
} nr_client_step;

/** Whose input an entity has for a step, and how sure that is. */
typedef struct {
  uint32_t struct_size;
  /** The client that owns the entity. */
  uint32_t owner;
  /**
   * How many ticks the step is past the owner's newest known input, or 0 if this is the input itself. A guess keeps
   * that input's values and buttons, and has no one-shots, shots or sums. After a second it is neutral.
   */
  uint32_t guessed_ticks;
} nr_owner_input_info;

/** A client's state, and its counters since the start. */
typedef struct {
  uint32_t struct_size;
  /** An `NR_CLIENT_` constant. */
  uint32_t state;
  /** Why it is disconnected: an `NR_REASON_` constant. */
  uint32_t reason;
  /** What the server's game calls this client, or `NR_NO_CLIENT` until the server has answered. */
  uint32_t client_id;
  /** The tick of the newest snapshot. It never goes back. */
  int64_t confirmed_tick;
  /**
   * Where the interpolated and the predicted entities are drawn, in server ticks. Each is 0 until it is known.
   * Under `NR_MISSING_WAIT`, the second falls behind by any ticks that a stalled client did not get to make up.
   */
  double playback_moment;
  double predicted_moment;
  double round_trip_s;
  double jitter_s;
  /** The recent share of packets that were lost or came too late, from 0 to 1: from the server, and to it. */
  double loss_in;
  double loss_out;
  /** How far playback is behind the snapshots that are arriving. */
  double delay_s;
  /** How long before it was due the last acknowledged input arrived. Negative if it was late. */
  double input_lead_s;
  /** Entities in the newest view, and those of them that the game steps. */
  uint32_t visible_entities;
  uint32_t predicted_entities;
  /**
   * Rollbacks because a prediction was wrong, the ticks that all rollbacks replayed, and the corrections that were
   * past a snap distance.
   */
  uint64_t corrections;
  uint64_t replayed_ticks;
  uint64_t snaps;
  /** Frames drawn past the newest snapshot. */
  uint64_t extrapolated_frames;
  uint64_t packets_sent;
  uint64_t bytes_sent;
  uint64_t packets_received;
  uint64_t bytes_received;
  /** Packets that were repeats, or came after a newer one. */
  uint64_t late_packets;
  /** Datagrams that gave an error. */
  uint64_t refused_packets;
  /** Reliable messages that the server has yet to acknowledge. */
  uint64_t waiting_messages;
  /** Unreliable messages that found no room, and spawns and despawns that the game never asked for. */
  uint64_t dropped_events;
  /** Entries that found the correction log full. */
  uint64_t dropped_corrections;
  /** States that there was no room to draw, because the game has stopped advancing or memory has run out. */
  uint64_t dropped_samples;
  /** What may be sent a second just now: the ceiling, or less while the link is congested. */
  double budget_bytes_per_second;
  /** How long packets to the server are waiting in a queue on their way. */
  double queue_delay_s;
  /** The longest reliable message that the server takes. */
  uint64_t peer_max_message_bytes;
  /** The largest datagram that gets through to the server: the `mtu`, unless the path has been dropping those. */
  uint32_t path_mtu;
  /** The revision of the protocol: 2, or 1 with a server of release 1.0.0. It is 0 until the server has answered. */
  uint32_t revision;
  /** Shots that found no tick, because they came faster than ticks or the clock stood still. */
  uint64_t dropped_shots;
  /** The input delay that is in effect, which may be less than `nr_client_set_input_delay` asked for. */
  double input_delay_s;
  /** The server's time scale, as last heard, for the game's own animations and sounds. It is 0 in a pause. */
  double time_scale;
  /**
   * The four parts of `bytes_sent`: inputs and shots, states that the client has authority over,
   * messages, and headers with their acknowledgements.
   */
  uint64_t input_bytes_sent;
  uint64_t state_bytes_sent;
  uint64_t message_bytes_sent;
  uint64_t header_bytes_sent;
  /**
   * The four parts of `bytes_received`: other players' forwarded inputs, entities, messages, and
   * headers with their acknowledgements.
   */
  uint64_t input_bytes_received;
  uint64_t state_bytes_received;
  uint64_t message_bytes_received;
  uint64_t header_bytes_received;
} nr_client_stats;

/** Fills a config with the defaults. */
int32_t nr_client_config_init(nr_client_config *config, size_t config_size);

/** Creates a client. `config` may be null. */
int32_t nr_client_create(nr_manifest manifest, const nr_client_config *config, nr_client *client);

/** Destroys a client. A remote server is not told, unless `nr_client_disconnect` and its packets came first. */
int32_t nr_client_destroy(nr_client client);

/**
 * Has the client's hello carry the game's own bytes, such as a name or a ticket, for a server with `approve_clients`.
 * Call it before the first packet is written. There is room for the `mtu` less 58 bytes, and less 4 for each type
 * and each declared message.
 */
int32_t nr_client_set_hello(nr_client client, const void *bytes, size_t length);

/**
 * Takes a datagram from the server. `now` is when it arrived, which may be before the latest frame.
 *
 * Gives `NR_DUPLICATE` for a repeat, `NR_LATE` for a packet that was overtaken, of which only the messages are taken,
 * and `NR_ERROR_BAD_PACKET` for one that is refused whole.
 *
 * If the server turns the client away, it gives `NR_ERROR_VERSION_MISMATCH`, `NR_ERROR_SCHEMA_MISMATCH` or
 * `NR_ERROR_LIMIT` with the cause, and `NR_EVENT_DISCONNECTED` follows.
 */
int32_t nr_client_receive(nr_client client, double now, const void *bytes, size_t length);

/**
 * Gives the next datagram for the server, or `NR_EMPTY`. Call it in a loop every frame, after the steps. `capacity`
 * must be at least the manifest's `mtu`.
 */
int32_t nr_client_write_packet(nr_client client, double now, void *buffer, size_t capacity, size_t *length);

/**
 * Gives the time at which the next datagram is due if the game does nothing more, or `NR_EMPTY` if there will be none.
 * It is for a game that sleeps. One that writes its packets every frame has no need of it.
 */
int32_t nr_client_next_packet_time(nr_client client, double now, double *due_s);

/**
 * Host mode: in place of receiving and writing packets, passes them straight between this client and a server in the
 * same process, which knows it as `client_id`. Call it twice a frame with the frame's `now`: after the client's steps,
 * and after the server's ticks. The client then has no input lead and no playback delay.
 */
int32_t nr_client_exchange(nr_client client, double now, nr_server server, uint32_t client_id);

/**
 * Says that the game has loaded the level of the last `NR_EVENT_LEVEL` that it took, so that the server sends it the world.
 * Gives `NR_LATE` if another such event is on its way, and `NR_DUPLICATE` if it has said so already. Gives
 * `NR_ERROR_INVALID_STATE` before the first such event, and `NR_ERROR_VERSION_MISMATCH` with a server of release 1.0.0.
 */
int32_t nr_client_mark_ready(nr_client client);

/**
 * Ends the connection, and has a goodbye written. Messages that have not been acknowledged may be lost; those that
 * have arrived reach the server's game before the goodbye does.
 */
int32_t nr_client_disconnect(nr_client client);

/**
 * As `nr_client_disconnect`, and tells the server why: the game's own `code`, and up to 200 bytes of UTF-8 `text`,
 * which may be null.
 */
int32_t nr_client_disconnect_with(nr_client client, uint32_t code, const char *text);

/**
 * Begins a frame, with the player's input as it is now. Call it once a frame, after receiving and before the steps,
 * whether or not the client is connected. `now` may not go backward. With no input schema, pass null and 0.
 * The input answers the frame before, which is on the screen, so a shot in it is judged by that frame.
 *
 * A client that plays a recording ignores the input, which may be null. If it comes to a chunk that does not decode, it
 * gives `NR_ERROR_BAD_PACKET` once, and then goes on after that chunk.
 */
int32_t nr_client_advance(nr_client client, double now, const void *input, size_t input_size);

/**
 * Gives the next tick to simulate and writes the fields of its input, or gives `NR_EMPTY`. Call it in a loop: get the
 * predicted entities' states, step them all by one tick, and set them. After a correction it first gives the ticks to
 * replay. `step` may be null.
 */
int32_t nr_client_next_step(nr_client client, void *input, size_t input_size, nr_client_step *step, size_t step_size);

/**
 * Writes the fields of an entity's simulation state. Gives `NR_EMPTY` unless the client predicts it or has authority
 * over it, which the server can change at any time.
 */
int32_t nr_client_get_predicted(nr_client client, uint32_t id, void *state, size_t state_size);

/**
 * Sets an entity's simulation state, as the result of the step that is running. Gives `NR_ERROR_NOT_FOUND` unless the
 * client predicts it or has authority over it, and `NR_ERROR_INVALID_STATE` between steps.
 */
int32_t nr_client_set_predicted(nr_client client, uint32_t id, const void *state, size_t state_size);

/**
 * As `nr_client_get_predicted`, for all such entities of one type, in rising order of id. `count` gets their number,
 * also with `NR_ERROR_BUFFER_TOO_SMALL`. `ids` may be null.
 */
int32_t nr_client_get_predicted_all(nr_client client,
                                    uint32_t entity_type,
                                    uint32_t *ids,
                                    void *states,
                                    size_t stride,
                                    size_t capacity,
                                    size_t *count);

/** As `nr_client_set_predicted`, for `count` entities of one type. */
int32_t nr_client_set_predicted_batch(nr_client client,
                                      uint32_t entity_type,
                                      const uint32_t *ids,
                                      const void *states,
                                      size_t stride,
                                      size_t count);

/**
 * As `nr_client_set_predicted`, for a game whose server calls `nr_server_commit_state`. It rounds `state` in place just
 * as that does, so a step that both ends run alike is never corrected.
 */
int32_t nr_client_commit_predicted(nr_client client, uint32_t id, void *state, size_t state_size);

/** As `nr_client_commit_predicted`, for `count` entities of one type. */
int32_t nr_client_commit_predicted_batch(nr_client client,
                                         uint32_t entity_type,
                                         const uint32_t *ids,
                                         void *states,
                                         size_t stride,
                                         size_t count);

/**
 * Says that an entity jumps in the step that is running, so that it is not drawn along the way. Call it in replays too,
 * and have the server call `nr_server_teleport` for the same step. If the client has authority, the others see a jump
 * with no call on the server. It fails as `nr_client_set_predicted` does.
 */
int32_t nr_client_mark_teleport(nr_client client, uint32_t id);

/**
 * Writes the fields of one entity as it is to be drawn in this frame, whatever its mode. The pose of one with a parent
 * is in the world. Gives `NR_EMPTY` if it is not being drawn.
 */
int32_t nr_client_sample(nr_client client, uint32_t entity_type, uint32_t id, void *state, size_t state_size);

/**
 * As `nr_client_sample`, for every entity of one type that is being drawn, in no set order. `count` gets their number,
 * also with `NR_ERROR_BUFFER_TOO_SMALL`. `ids` may be null.
 */
int32_t nr_client_sample_all(nr_client client,
                             uint32_t entity_type,
                             uint32_t *ids,
                             void *states,
                             size_t stride,
                             size_t capacity,
                             size_t *count);

/**
 * Writes the fields of the newest state that has come from the server, exactly as it was sent. Gives `NR_EMPTY` if the
 * entity is not in the newest view, though it may still be drawn for a moment.
 */
int32_t nr_client_get_confirmed(nr_client client, uint32_t id, void *state, size_t state_size);

/** Gives an entity's type, owner and mode, or `NR_EMPTY` if it is not in the newest view. */
int32_t nr_client_get_replica_info(nr_client client, uint32_t id, nr_replica_info *info, size_t info_size);

/**
 * Writes the fields of the input that a predicted entity's owner has for the running step. That is the step's own input
 * for the client's own entities. For another player's it needs a type with `forward_inputs`, and the fields that are
 * not of `NR_SCOPE_EVERYONE` are neutral. A step that was given a wrong guess is replayed. `info` may be null.
 *
 * Gives `NR_EMPTY` if the entity has no connected owner, or the server has forwarded none of its inputs. It fails as
 * `nr_client_set_predicted` does, and with `NR_ERROR_VERSION_MISMATCH` for another player on a server of release 1.0.0.
 */
int32_t nr_client_get_owner_input(nr_client client,
                                  uint32_t id,
                                  void *input,
                                  size_t input_size,
                                  nr_owner_input_info *info,
                                  size_t info_size);

/**
 * Sets the input of a local player from 1 up, for the next `nr_client_advance`, which takes player 0's. One that is not set
 * again keeps its values and buttons, and has no one-shots, shots or sums. Gives `NR_ERROR_NOT_FOUND` unless `local_player` is
 * below `local_players`, and `NR_ERROR_VERSION_MISMATCH` on a server of release 1.0.0.
 */
int32_t nr_client_set_player_input(nr_client client,
                                   uint32_t local_player,
                                   const void *input,
                                   size_t input_size);

/** As `nr_client_get_owner_input`, for any one of the owner's local players. Gives `NR_EMPTY` if it has no such player. */
int32_t nr_client_get_player_input(nr_client client,
                                   uint32_t id,
                                   uint32_t local_player,
                                   void *input,
                                   size_t input_size,
                                   nr_owner_input_info *info,
                                   size_t info_size);

/**
 * Has each input take effect this many ticks after it is sampled, up to a second's worth. The default is 0. The client
 * predicts that much less far, so its corrections are smaller, and its inputs reach the server as early as ever.
 *
 * It may be called at any time: the prediction slows or hurries by a tenth until it is there. The delay is never more
 * than the client would otherwise predict, and there is none while it has authority over an entity.
 */
int32_t nr_client_set_input_delay(nr_client client, uint32_t ticks);

/**
 * Sends a message on channel 0, which the server's game gets at the tick that is being predicted now. One that is sent
 * while connecting goes as soon as it can. `message_type` is the game's own, and `delivery` an `NR_DELIVERY_` constant.
 *
 * A message longer than the `mtu` less 88 bytes is large. It must be reliable, sent once connected, and within the
 * server's `max_message_bytes`; otherwise it gives `NR_ERROR_LIMIT`. So does a full reliable backlog. Gives
 * `NR_ERROR_DISCONNECTED` once the connection has ended.
 */
int32_t nr_client_send_message(nr_client client,
                               uint32_t message_type,
                               uint32_t delivery,
                               const void *bytes,
                               size_t length);

/**
 * As `nr_client_send_message`, on a channel below `NR_CHANNEL_COUNT`. A reliable message waits only for those before it on
 * its own channel.
 */
int32_t nr_client_send_on_channel(nr_client client,
                                  uint32_t channel,
                                  uint32_t message_type,
                                  uint32_t delivery,
                                  const void *bytes,
                                  size_t length);

/**
 * Gives the progress of the large message that a channel is carrying, or `NR_EMPTY` if there is none. `direction` is
 * an `NR_DIRECTION_` constant. Once the connection has ended, this and the next give `NR_ERROR_DISCONNECTED`.
 */
int32_t nr_client_get_transfer(nr_client client,
                               uint32_t channel,
                               uint32_t direction,
                               nr_transfer *transfer,
                               size_t transfer_size);

/**
 * Gives up the large messages of one type that are being sent on a channel, or wait to be. Gives `NR_LATE` if there is
 * none, or if the last of it is already on its way.
 */
int32_t nr_client_cancel_transfer(nr_client client, uint32_t channel, uint32_t message_type);

/**
 * From now on, gives `NR_EVENT_FIELD_CHANGED` when a field of a type's entities changes. `field` is its index in the
 * schema, or `NR_ALL_FIELDS`. See docs/changes.md.
 */
int32_t nr_client_watch_field(nr_client client, uint32_t entity_type, uint32_t field);

/**
 * From now on, gives `NR_EVENT_OWNER_CHANGED` and `NR_EVENT_MODE_CHANGED` for a type's entities. Their
 * `NR_EVENT_SPAWNED` then has the first state, and their `NR_EVENT_DESPAWNED` has a `departure` and the last state.
 */
int32_t nr_client_watch_lifecycle(nr_client client, uint32_t entity_type);

/**
 * Gives the next event that this frame's drawing has reached, or `NR_EMPTY`. A message's bytes go to `buffer`.
 *
 * `capacity` must be at least the manifest's `mtu`. A longer message, which needs `max_message_bytes`, or a watched
 * type's states that do not fit, give `NR_ERROR_BUFFER_TOO_SMALL` with its `event` filled in. That waits for a call with room for its `length`.
 */
int32_t nr_client_next_event(nr_client client,
                             nr_event *event,
                             size_t event_size,
                             void *buffer,
                             size_t capacity);

/**
 * Gives a reference to an entity that is being drawn, for an input or a message, or `NR_EMPTY` and 0. In a step, `id`
 * is instead looked up among the newest entities that have come from the server, and those that steps have spawned.
 * Gives `NR_ERROR_INVALID_STATE` if nothing in the manifest has a reference.
 */
int32_t nr_client_get_reference(nr_client client, uint32_t id, uint64_t *reference);

/**
 * Gives the id of the entity that a reference names, or `NR_EMPTY` if it is 0 or that entity is not being drawn. In a
 * step it looks where `nr_client_get_reference` does. Just after a message's event it also finds an entity whose
 * despawn event is still to come. `id` may be null.
 */
int32_t nr_client_resolve(nr_client client, uint64_t reference, uint32_t *id);

/**
 * As `nr_server_reparent`, in a step. A parent that the client does not predict is taken to be where its motion will have
 * it at the step's tick. Gives `NR_EMPTY`, and changes nothing, if the old or the new parent is not in view. The entity may be
 * any in view. Gives `NR_ERROR_INVALID_STATE` between steps.
 */
int32_t nr_client_reparent(nr_client client,
                           uint32_t id,
                           uint64_t parent,
                           void *state,
                           size_t state_size);

/**
 * As `nr_client_sample`, with the position, the rotation and their rates relative to the state's parent. It is for an
 * engine that puts the child under that parent in its own scene.
 */
int32_t nr_client_sample_local(nr_client client, uint32_t entity_type, uint32_t id, void *state, size_t state_size);

/**
 * Spawns an entity of the client's own in the step that is running, where the server's step calls `nr_server_spawn`. It is
 * stepped and drawn from now on, under a provisional `id`, until `NR_EVENT_SPAWN_CONFIRMED` gives it the server's. Call it
 * in replays too, which get `NR_DUPLICATE` and the same entity. Gives `NR_EMPTY` and no id if the server has already made
 * or refused it, and `NR_ERROR_INVALID_STATE` between steps or unless the type has `predict_spawns`. `id` may be null.
 */
int32_t nr_client_spawn(nr_client client,
                        uint32_t entity_type,
                        const void *state,
                        size_t state_size,
                        uint32_t *id);

/**
 * Despawns a predicted entity in the step that is running, where the server's step calls `nr_server_despawn`. It is no
 * longer stepped or drawn, and comes back if the server keeps it. Call it in replays too. Gives `NR_ERROR_NOT_FOUND` unless
 * the client predicts it, and `NR_ERROR_INVALID_STATE` between steps or unless its type has `predict_spawns`.
 */
int32_t nr_client_despawn(nr_client client,
                          uint32_t id);

/** Gives the client's figures. */
int32_t nr_client_get_stats(nr_client client, nr_client_stats *stats, size_t stats_size);

/** Gives the bytes received so far for one field of one type, by its index in the schema, or for `NR_ALL_FIELDS`. */
int32_t nr_client_get_field_bytes(nr_client client, uint32_t entity_type, uint32_t field, double *bytes);

/** Gives the oldest entry of the correction log, or `NR_EMPTY`. The log is off unless `max_corrections` is set. */
int32_t nr_client_next_correction(nr_client client, nr_correction *correction, size_t correction_size);

/* ===== Transport ===== */

/** The length of the key that a backend shares with its servers. */
#define NR_KEY_BYTES 32

/** The length of a token. */
#define NR_TOKEN_BYTES 2048

/** The most of the game's own bytes that a token carries to the server. */
#define NR_USER_DATA_BYTES 256

/**
 * Carries one server's or one client's datagrams over UDP, encrypted, by the netcode 1.02 standard. It has no thread.
 * It numbers the clients, says the goodbyes, and deals with every error that a peer can cause, so the game calls no
 * `receive` or `write_packet` of its own. In a library that was built without it, its functions give
 * `NR_ERROR_UNSUPPORTED`. See docs/transport.md.
 */
typedef struct {
  uint64_t id;
} nr_transport;

/** The settings of a transport. */
typedef struct {
  uint32_t struct_size;
  /**
   * A server's clients are numbered from this up, and no number is used again. The default is 1, which leaves 0 for
   * a host's own player.
   */
  uint32_t first_client;
  /** Any number that tells this game from others, the same at both ends and in a token. Default 0. */
  uint64_t game_id;
} nr_transport_config;

/** A transport's counts since it was made. Bytes leave out the headers of UDP and IP. */
typedef struct {
  uint32_t struct_size;
  /** Its own port. */
  uint32_t port;
  /** The peers that have finished the transport's handshake and are still there. A client has at most one. */
  uint64_t peers;
  uint64_t datagrams_sent;
  uint64_t bytes_sent;
  uint64_t datagrams_received;
  uint64_t bytes_received;
  /** Noise, forgeries and repeats. */
  uint64_t ignored_datagrams;
  /** On a server: requests to connect with a wrong passphrase, or with a token that is no good. */
  uint64_t denied_requests;
  /** The times that the system would not send or receive a datagram, which is then lost. */
  uint64_t socket_errors;
} nr_transport_stats;

/** Who a client is. */
typedef struct {
  uint32_t struct_size;
  uint32_t port;
  /** The user that its token was made for. It is 0 on a server that takes no tokens. */
  uint64_t user_id;
  /** Its IP address, as text. */
  char address[48];
} nr_peer_info;

/** What a token says. */
typedef struct {
  uint32_t struct_size;
  /** Must be 0. */
  uint32_t reserved;
  /** As in the server's transport. Default 0. */
  uint64_t game_id;
  /** How long the client has to use it, 1 to 86,400. The connection lasts beyond that. Default 30. */
  double lifetime_s;
} nr_token_config;

/**
 * Destroys a transport. It disconnects its client, or all of its server's clients, tells the other ends, and closes
 * the sockets. To give a reason, call `nr_client_disconnect_with` or `nr_server_disconnect_with` first. The server or
 * client may have been destroyed already.
 */
int32_t nr_transport_destroy(nr_transport transport);

/**
 * Passes the datagrams that have arrived to the server or client. Call it at the start of each frame. It does not wait.
 * `now` is the time that the server or client is given, and may not go backward.
 */
int32_t nr_transport_receive(nr_transport transport, double now);

/** Sends the datagrams that are due. Call it after the server's ticks, or the client's steps. */
int32_t nr_transport_send(nr_transport transport, double now);

/**
 * Sleeps until a datagram arrives, until the time that `nr_transport_next_time` gives, or for `max_wait_s`, whichever is
 * first. Read the clock afresh for `now`. Other threads may use the server or client meanwhile.
 */
int32_t nr_transport_wait(nr_transport transport,
                          double now,
                          double max_wait_s);

/**
 * Gives the time of the next tick, or of the next datagram that is due if that is sooner, for a game that
 * sleeps in its own way. It is from `now` to 0.1 s later.
 */
int32_t nr_transport_next_time(nr_transport transport, double now, double *due_s);

/**
 * Puts a link in the way of the datagrams that go out, and another in the way of those that come in. The null handle
 * means none. A link counts 28 bytes of headers with each datagram, and a server's is shared by all its clients. The
 * game may configure them, but must not send or receive on them, nor destroy them while the transport uses them.
 */
int32_t nr_transport_set_links(nr_transport transport, nr_link outgoing, nr_link incoming);

/** Fills a config with the defaults. */
int32_t nr_transport_config_init(nr_transport_config *config, size_t config_size);

/**
 * Listens for the clients that know a passphrase, which is UTF-8. `address` is a name or an address of this machine, or
 * null for all of them, in IPv4 and IPv6. With a `port` of 0 the system picks one, which is then in the stats. `config` may
 * be null. Gives `NR_ERROR_NETWORK` if the port is in use. Stretching the passphrase takes some tens of milliseconds.
 */
int32_t nr_transport_listen(nr_server server,
                            const char *address,
                            uint32_t port,
                            const char *passphrase,
                            const nr_transport_config *config,
                            nr_transport *transport);

/**
 * As `nr_transport_listen`, for the clients that have a token which was made with this `key`. A token must name one of
 * the `public_addresses`, a list such as "203.0.113.7:7777, [2001:db8::7]:7777". That may be null if clients reach the
 * server at its own `address`.
 */
int32_t nr_transport_listen_for_tokens(nr_server server,
                                       const char *address,
                                       uint32_t port,
                                       const void *key,
                                       size_t key_length,
                                       const char *public_addresses,
                                       const nr_transport_config *config,
                                       nr_transport *transport);

/** As `nr_transport_listen`, for anyone at all. Anyone on the path can then read and forge the datagrams. */
int32_t nr_transport_listen_open(nr_server server,
                                 const char *address,
                                 uint32_t port,
                                 const nr_transport_config *config,
                                 nr_transport *transport);

/**
 * Begins to connect a new client to a server with a passphrase. `address` is a name, or an IPv4 or IPv6 address. The call
 * blocks while a name is looked up, and gives `NR_ERROR_NETWORK` if it is not found. The outcome is the client's
 * `NR_EVENT_CONNECTED`, or its `NR_EVENT_DISCONNECTED` with the cause in words. `config` may be null.
 */
int32_t nr_transport_connect(nr_client client,
                             const char *address,
                             uint32_t port,
                             const char *passphrase,
                             const nr_transport_config *config,
                             nr_transport *transport);

/** As `nr_transport_connect`, with a token from the game's backend. That has the server's address and the `game_id`. */
int32_t nr_transport_connect_with_token(nr_client client,
                                        const void *token,
                                        size_t length,
                                        const nr_transport_config *config,
                                        nr_transport *transport);

/** As `nr_transport_connect`, to an open server. */
int32_t nr_transport_connect_open(nr_client client,
                                  const char *address,
                                  uint32_t port,
                                  const nr_transport_config *config,
                                  nr_transport *transport);

/** Gives the transport's counts. */
int32_t nr_transport_get_stats(nr_transport transport, nr_transport_stats *stats, size_t stats_size);

/**
 * On a server: says who a client is, also one of the last 1,024 to leave. Gives `NR_EMPTY` for any other. `user_data`, which
 * may be null, gets as much as fits of the `NR_USER_DATA_BYTES` in its token. Those are zeros where there are no tokens.
 */
int32_t nr_transport_get_peer(nr_transport transport,
                              uint32_t client,
                              nr_peer_info *info,
                              size_t info_size,
                              void *user_data,
                              size_t capacity);

/** Fills a config with the defaults. */
int32_t nr_token_config_init(nr_token_config *config, size_t config_size);

/** Writes a random key of `NR_KEY_BYTES`. The backend and its servers share it, and no client may have it. */
int32_t nr_token_make_key(void *buffer, size_t capacity);

/**
 * Writes a token of `NR_TOKEN_BYTES`, which lets one user connect once. Give it to the client over HTTPS, since it holds
 * that connection's keys. `addresses` is a list of one server's, such as "203.0.113.7:7777, [2001:db8::7]:7777", which
 * the client tries in order. A server takes one connection at a time for each `user_id`. It can read the `user_data`, and the client
 * cannot. `config` may be null. The call reads the system's calendar.
 */
int32_t nr_token_make(const void *key,
                      size_t key_length,
                      const char *addresses,
                      uint64_t user_id,
                      const void *user_data,
                      size_t user_data_length,
                      const nr_token_config *config,
                      void *buffer,
                      size_t capacity);

/* ===== Recording ===== */

/**
 * As `NR_REVEAL_TEAM` for the entities that were on the team of the client that the clip is sent to, and otherwise as
 * `NR_REVEAL_PUBLIC`.
 */
#define NR_REVEAL_DEFAULT 0
/** The fields that everyone receives. */
#define NR_REVEAL_PUBLIC 1
/** Those, and the fields and entities that the player received for being on a team. */
#define NR_REVEAL_TEAM 2
/** All that the player received: its owner-only fields too, and the messages that were sent to it alone. */
#define NR_REVEAL_OWNER 3

/** The type of message that the bindings' game layers send a clip in. A game of its own may use any. */
#define NR_CLIP_MESSAGE_TYPE 1129072976

/** A server's recording of the whole match. */
#define NR_RECORDED_BY_SERVER 0
/** A client's, of what it was sent. */
#define NR_RECORDED_BY_CLIENT 1
/** A clip of one player's view. */
#define NR_RECORDED_BY_CLIP 2

/** Which seconds a clip has, and what it reveals. See docs/kill-cam.md. */
typedef struct {
  uint32_t struct_size;
  /** Which fields it has: an `NR_REVEAL_` constant. */
  uint32_t reveal;
  /** Its length in game time, from 0.1. It is shorter if less has been kept. Default 4. */
  double length_s;
  /** How long ago it ends. The default is 0, for the player's last snapshot. */
  double ago_s;
  /** 1 adds the entities that the player could not see, with the fields that everyone receives. Default 0. */
  uint32_t all_entities;
  /** 1 has the messages to everyone and to the clip's entities, for their sounds and effects. Default 1. */
  uint32_t messages;
} nr_clip_config;

/** A recording or a clip, opened for reading. `nr_client_play` plays it. See docs/recordings.md. */
typedef struct {
  uint64_t id;
} nr_recording;

/** A recording as a whole. */
typedef struct {
  uint32_t struct_size;
  /** The version of the format. */
  uint32_t version;
  /** What made it: an `NR_RECORDED_BY_` constant. */
  uint32_t recorded_by;
  /** That of the manifest that it was made with, as are the two rates. */
  uint32_t game_version;
  double tick_rate;
  double send_rate;
  /** The ticks that can be sought. */
  int64_t first_tick;
  int64_t last_tick;
  /** The bytes of its whole chunks. */
  uint64_t bytes;
  /** The other bytes: a chunk that was cut short, and those that salvaging passed over. */
  uint64_t unread_bytes;
  uint32_t chunks;
  /** The chunks that have been found damaged so far. */
  uint32_t damaged_chunks;
  uint32_t markers;
  uint32_t players;
  uint32_t types;
  /** The least room for events that a client needs, if it plays with no manifest. */
  uint32_t mtu;
  /** The places where chunks are missing, or where recording stopped and began again. */
  uint32_t gaps;
  /** Always 0. */
  uint32_t reserved;
} nr_recording_info;

/** A moment that the game marked while it recorded. */
typedef struct {
  uint32_t struct_size;
  /** The game's own. */
  uint32_t code;
  int64_t tick;
  /** As terminated UTF-8. */
  char text[256];
} nr_marker;

/** A player that can be followed. */
typedef struct {
  uint32_t struct_size;
  /** Its client's id. */
  uint32_t client;
  /** The first and the last tick that it was there for. */
  int64_t first_tick;
  int64_t last_tick;
} nr_recorded_player;

/** An entity type, as a client that plays with no manifest gives it. */
typedef struct {
  uint32_t struct_size;
  /** The bytes of a state. Its fields are packed, with no padding. */
  uint32_t state_size;
  /** How many `nr_recording_get_field` gives, with the members of lists' items. */
  uint32_t fields;
  /** The index among those of its position, or -1 if it has none. */
  int32_t position_field;
  /** The same for its rotation. */
  int32_t rotation_field;
  /** Always 0. */
  uint32_t reserved;
  /** As terminated UTF-8. */
  char name[64];
} nr_recorded_type;

/**
 * A field of such a type. A list is of `NR_KIND_STRUCT`, and the members of its items follow it. A list of plain values has
 * one, with its own name.
 */
typedef struct {
  uint32_t struct_size;
  /** An `NR_KIND_` constant. */
  uint32_t kind;
  /** An `NR_SCOPE_` constant. */
  uint32_t scope;
  /** 1 for a member of a list's items. */
  uint32_t in_list;
  /** Bytes from the start of the state, or of the item. */
  uint32_t offset;
  /** The length of an array, the size of bytes or a string, or the capacity of a list. It is 1 for one value. */
  uint32_t count;
  /** For a list: where the state has its length, as a `uint32_t`, and the bytes of one item. */
  uint32_t length_offset;
  uint32_t item_size;
  /** The step between its values, or 0 if they are exact. */
  double precision;
  /** As terminated UTF-8. */
  char name[64];
} nr_recorded_field;

/** How a recording is opened for reading. `nr_recorder_config` is for making one. */
typedef struct {
  uint32_t struct_size;
  /**
   * 1 opens a damaged recording with the chunks that can be found, where it would be refused. One that has only been
   * cut short needs no such setting. Default 0.
   */
  uint32_t salvage;
  /**
   * About the most memory that its index, its types, or the entities of a client that plays it may take, from 1 MiB.
   * One that asks for more gives `NR_ERROR_LIMIT`. Default 1 GiB.
   */
  uint64_t max_memory_bytes;
} nr_recording_config;

/** How a server or a client records. See docs/recordings.md. */
typedef struct {
  uint32_t struct_size;
  /** Must be 0. */
  uint32_t reserved;
  /**
   * The game time in a chunk, 0.1 to 600. It is the most that a crash loses, and what a seek has to decode. Each chunk
   * repeats the manifest and every entity, so shorter ones make a larger file. Default 5.
   */
  double chunk_s;
  /** The longest message that is recorded, up to 64 MiB. The default is 0, for no more than fits a datagram. */
  uint64_t max_message_bytes;
  /** If the chunks that wait for the game come to more than this, the oldest are dropped. Default 64 MiB. */
  uint64_t max_waiting_bytes;
} nr_recorder_config;

/** What a server or a client has recorded since it was created. */
typedef struct {
  uint32_t struct_size;
  /** 1 between the start and the stop, unless memory has run out. */
  uint32_t recording;
  /** The chunks that the game has yet to take. */
  uint64_t waiting_chunks;
  /** The bytes of all the chunks that have been finished. */
  uint64_t bytes;
  /** The chunks that made way for later ones, by `max_waiting_bytes`, or that there was no memory for. */
  uint64_t dropped_chunks;
  /** The messages that were too long to record. */
  uint64_t dropped_messages;
} nr_recorder_stats;

/** Where a client is in the recording that it plays. */
typedef struct {
  uint32_t struct_size;
  /** The player that it follows, or `NR_NO_CLIENT`. */
  uint32_t followed;
  /** In the recording's ticks. */
  double position;
  double speed;
  /** 1 while the drawing has yet to get there, since it needs bytes that `nr_recording_next_read` asks for. */
  uint32_t waiting;
  /** 1 at the last tick, where it stays until it seeks. */
  uint32_t ended;
  /**
   * With no player followed, the first snapshot at or after the position. If none comes before a gap or the end, it is the
   * last one.
   */
  int64_t snapshot_tick;
} nr_viewer_stats;

/** Fills a config with the defaults. */
int32_t nr_clip_config_init(nr_clip_config *config, size_t config_size);

/**
 * From now on, keeps this much of the match to cut clips from, up to 120 seconds. 0, the default, keeps nothing. A change
 * of level drops what has been kept. So does a lack of memory, and clips then give `NR_ERROR_OUT_OF_MEMORY` until this is called
 * again or the level changes.
 */
int32_t nr_server_keep_clips(nr_server server,
                             double kept_s);

/**
 * With `withheld` 1, no clip has a type's entities or their children, whatever its config. It is for what only an
 * owner sees, such as an inventory.
 */
int32_t nr_server_withhold_from_clips(nr_server server, uint32_t entity_type, uint32_t withheld);

/**
 * Sends `client` the last seconds as `player` drew them, in a reliable message whose bytes are a recording. That is
 * usually large, so it needs the client's `max_message_bytes`, and is best sent on a channel of its own. `player` may have
 * left since. `config` may be null.
 *
 * Gives `NR_ERROR_NOT_FOUND` if nothing of that player's view has been kept, and fails as `nr_server_send_on_channel` does.
 */
int32_t nr_server_send_clip(nr_server server,
                            uint32_t client,
                            uint32_t player,
                            uint32_t channel,
                            uint32_t message_type,
                            const nr_clip_config *config);

/**
 * As `nr_server_send_clip`, but the bytes go to `buffer`, to be stored or sent in another way. `length` gets their number,
 * also with `NR_ERROR_BUFFER_TOO_SMALL`.
 */
int32_t nr_server_write_clip(nr_server server,
                             uint32_t player,
                             const nr_clip_config *config,
                             void *buffer,
                             size_t capacity,
                             size_t *length);

/** Gives what a recording holds. This and the next four give `NR_ERROR_INVALID_STATE` until it is open. */
int32_t nr_recording_get_info(nr_recording recording, nr_recording_info *info, size_t info_size);

/** Gives a marker, in the order that they were added. An `index` past the last gives `NR_ERROR_NOT_FOUND`, here and below. */
int32_t nr_recording_get_marker(nr_recording recording,
                                uint32_t index,
                                nr_marker *marker,
                                size_t marker_size);

/** Gives a player, in rising order of id. */
int32_t nr_recording_get_player(nr_recording recording, uint32_t index, nr_recorded_player *player, size_t player_size);

/** Gives one of the types that the recording was made with. */
int32_t nr_recording_get_type(nr_recording recording, uint32_t entity_type, nr_recorded_type *info, size_t info_size);

/** Gives one of such a type's fields. */
int32_t nr_recording_get_field(nr_recording recording,
                               uint32_t entity_type,
                               uint32_t index,
                               nr_recorded_field *field,
                               size_t field_size);

/** Fills a config with the defaults. */
int32_t nr_recording_config_init(nr_recording_config *config, size_t config_size);

/**
 * Opens a recording that is all in memory, such as a clip, and copies it. `config` may be null. Gives `NR_ERROR_BAD_PACKET`
 * with the chunk and the byte if it is damaged or is no recording, and `NR_ERROR_VERSION_MISMATCH` if it is of a later version.
 */
int32_t nr_recording_load(const void *bytes,
                          size_t length,
                          const nr_recording_config *config,
                          nr_recording *recording);

/**
 * Begins to open a file of `length` bytes, which stays with the game. It is open once `nr_recording_next_read` has nothing
 * more to ask for. `config` may be null.
 */
int32_t nr_recording_open(uint64_t length,
                          const nr_recording_config *config,
                          nr_recording *recording);

/** Destroys the handle. A client that plays the recording keeps working if that was loaded, and otherwise gets no more chunks. */
int32_t nr_recording_destroy(nr_recording recording);

/**
 * Gives the part of the file that the recording needs next, or `NR_EMPTY`. It gives the same part until
 * `nr_recording_give_bytes` has been given it. Call the two in a loop: after opening, and then before each frame of a
 * client that plays it.
 */
int32_t nr_recording_next_read(nr_recording recording, uint64_t *offset, size_t *length);

/**
 * Takes the bytes of a read. Gives `NR_LATE` if no client needs them any more, and fails as `nr_recording_load` does. An error
 * in opening refuses the recording. After a later one, that chunk is a gap which playing passes over.
 */
int32_t nr_recording_give_bytes(nr_recording recording,
                                uint64_t offset,
                                const void *bytes,
                                size_t length);

/** Fills a config with the defaults. */
int32_t nr_recorder_config_init(nr_recorder_config *config, size_t config_size);

/**
 * Begins to record the match: every entity with all of its fields, the messages, and what each player saw and when.
 * `config` may be null. Gives `NR_ERROR_INVALID_STATE` if the server is recording already.
 */
int32_t nr_server_start_recording(nr_server server, const nr_recorder_config *config);

/** Ends the recording with the world as it stands. Its last chunk can then be taken. */
int32_t nr_server_stop_recording(nr_server server);

/**
 * Ends the recording, if there is one, and drops its open chunk and all that wait. It is for a file that can no longer be
 * written, whose chunks would otherwise begin the next one.
 */
int32_t nr_server_abandon_recording(nr_server server);

/**
 * Gives the next finished chunk, or `NR_EMPTY`. A recording is its chunks end to end. If it gives
 * `NR_ERROR_BUFFER_TOO_SMALL`, `length` has the size needed, and the chunk waits.
 *
 * A recording that finds no memory stops. This then gives the chunks that were finished, and `NR_ERROR_OUT_OF_MEMORY` once.
 * Its stop and its markers still succeed, and do nothing.
 */
int32_t nr_server_next_chunk(nr_server server,
                             void *buffer,
                             size_t capacity,
                             size_t *length);

/**
 * Marks this tick in the recording, with the game's own `code` and up to 255 bytes of UTF-8 `text`, which may be null.
 * A chunk holds up to 1,024 markers.
 */
int32_t nr_server_add_marker(nr_server server, uint32_t code, const char *text);

/** Gives the figures of the server's recording. */
int32_t nr_server_get_recorder_stats(nr_server server, nr_recorder_stats *stats, size_t stats_size);

/**
 * Begins to record, from the server's next packet: the states that the client is sent, the messages that the game takes,
 * and each frame's moments and predictions. `config` may be null.
 */
int32_t nr_client_start_recording(nr_client client,
                                  const nr_recorder_config *config);

/** Ends the recording. Its last chunk can then be taken, unless no packet came while it ran. */
int32_t nr_client_stop_recording(nr_client client);

/** As `nr_server_abandon_recording`. */
int32_t nr_client_abandon_recording(nr_client client);

/** As `nr_server_next_chunk`. */
int32_t nr_client_next_chunk(nr_client client, void *buffer, size_t capacity, size_t *length);

/** As `nr_server_add_marker`, for this frame. */
int32_t nr_client_add_marker(nr_client client, uint32_t code, const char *text);

/** Gives the figures of the client's recording. */
int32_t nr_client_get_recorder_stats(nr_client client, nr_recorder_stats *stats, size_t stats_size);

/**
 * Creates a client that plays a recording from its start. It draws and gives events as any client does, but has no steps and no
 * packets. It follows the player of a clip or of a client's recording, and no player of a server's. `config` may be null.
 *
 * The manifest's types, messages and fields are matched with the recording's by name, so it may be of a later patch. With the
 * null handle, the states are as `nr_recording_get_type` describes them. Gives `NR_ERROR_SCHEMA_MISMATCH` if no type matches.
 */
int32_t nr_client_play(nr_manifest manifest,
                       nr_recording recording,
                       const nr_client_config *config,
                       nr_client *client);

/**
 * Sets how fast the recording plays: 0 pauses it, 1 is the default, and the most is 1,000. This and the next five give
 * `NR_ERROR_INVALID_STATE` for a client that plays none.
 */
int32_t nr_client_set_speed(nr_client client, double speed);

/**
 * Goes to a `moment` in the recording's ticks, or to the nearest that it has. No event of the time between is given. Instead
 * every entity despawns, and those that are there spawn, with `repeated` set.
 */
int32_t nr_client_seek(nr_client client,
                       double moment);

/**
 * Moves by some ticks, whatever the speed. A step forward, of up to ten minutes, plays what it passes with its events. A step
 * back is a seek.
 */
int32_t nr_client_step_recording(nr_client client,
                                 double ticks);

/**
 * Shows the world as a player drew it: only what it could see, in its modes and at its moments, with its messages. With
 * `NR_NO_CLIENT`, it shows all that the recording has, at one moment. A change gives the events of a seek.
 */
int32_t nr_client_follow(nr_client client, uint32_t player);

/** Sets the values of a type's fields that the recording lacks, in place of zeros. It gives the events of a seek, so call it first. */
int32_t nr_client_set_default_state(nr_client client,
                                    uint32_t entity_type,
                                    const void *state,
                                    size_t state_size);

/** Gives where the client is in its recording. */
int32_t nr_client_get_viewer_stats(nr_client client, nr_viewer_stats *stats, size_t stats_size);

#ifdef __cplusplus
}
#endif

#endif /* NETRECKON_H */

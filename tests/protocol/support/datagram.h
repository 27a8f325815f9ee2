/* A datagram's bits and its checksum, as docs/protocol.md has them. Nothing here calls the library. */
#ifndef DATAGRAM_H
#define DATAGRAM_H

#include "../../c/support/check.h"

/* No game has a larger mtu than this. */
enum { MOST_BYTES = 384, CHECKSUM_BYTES = 3 };
enum { FROM_CLIENT, FROM_SERVER };
enum { HANDSHAKE, DATA, GOODBYE };
/* Where the parts of a hello, a welcome and a data packet begin. */
enum { CONTENTS_BIT = 10, NONCE_BITS = 32, SEQUENCE_BITS = 18, TICK_BITS = 20 };
enum { REVISION_BIT = 58, RESERVED_BIT = 162, DIGEST_BIT = 178 };
enum { SESSION_BIT = 58, SESSION_BITS = 24 };

typedef struct {
    uint8_t bytes[MOST_BYTES];
    size_t length;
    /* The frame in which it arrives. */
    int frame;
} Datagram;

typedef struct {
    const Datagram *datagram;
    int at;
} Reader;

uint32_t get_bits(const Datagram *datagram, int first, int count);
void set_bits(Datagram *datagram, int first, int count, uint32_t value);
uint32_t kind_of(const Datagram *datagram);
/* The bit at which the checksum begins. */
int end_of(const Datagram *datagram);
/* Rewrites the checksum. A handshake's does not cover the session. */
void seal(Datagram *datagram, int sender, uint32_t session);

uint32_t read_bits(Reader *reader, int count);
int read_golomb(Reader *reader, int low_bits);
int read_gamma(Reader *reader);
int read_signed(Reader *reader, int low_bits);

#endif

#include "datagram.h"

uint32_t get_bits(const Datagram *datagram, int first, int count) {
    uint32_t value = 0;
    CHECK(first + count <= 8 * (int)datagram->length);
    for (int i = 0, at = first; i < count; i++, at++) value |= (uint32_t)(datagram->bytes[at / 8] >> at % 8 & 1) << i;
    return value;
}

void set_bits(Datagram *datagram, int first, int count, uint32_t value) {
    for (int i = 0, at = first; i < count; i++, at++) {
        datagram->bytes[at / 8] = (uint8_t)((datagram->bytes[at / 8] & ~(1 << at % 8)) | (value >> i & 1) << at % 8);
    }
}

uint32_t kind_of(const Datagram *datagram) { return get_bits(datagram, 8, 2); }

int end_of(const Datagram *datagram) { return (int)(datagram->length - CHECKSUM_BYTES) * 8; }

/* It is OpenPGP's CRC-24 of the session, the sender and the contents. */
void seal(Datagram *datagram, int sender, uint32_t session) {
    size_t length = datagram->length - CHECKSUM_BYTES;
    uint32_t prefix = (kind_of(datagram) == HANDSHAKE ? 0 : session) | (uint32_t)sender << SESSION_BITS;
    uint32_t crc = 0xb704ce;
    for (size_t i = 0; i < 4 + length; i++) {
        crc ^= (i < 4 ? prefix >> 8 * i & 0xff : datagram->bytes[i - 4]) << 16;
        for (int bit = 0; bit < 8; bit++) crc = crc << 1 ^ (crc & 0x800000 ? 0x1864cfb : 0);
    }
    set_bits(datagram, end_of(datagram), 24, crc);
}

uint32_t read_bits(Reader *reader, int count) {
    reader->at += count;
    return get_bits(reader->datagram, reader->at - count, count);
}

int read_golomb(Reader *reader, int low_bits) {
    int zeros = 0;
    while (!read_bits(reader, 1)) zeros++;
    CHECK(zeros + low_bits < 30);
    uint32_t high = (1u << zeros) + read_bits(reader, zeros) - 1;
    return (int)(high << low_bits | read_bits(reader, low_bits));
}

int read_gamma(Reader *reader) { return read_golomb(reader, 0); }

int read_signed(Reader *reader, int low_bits) {
    int zigzag = read_golomb(reader, low_bits);
    return zigzag % 2 ? -(zigzag + 1) / 2 : zigzag / 2;
}

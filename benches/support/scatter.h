#ifndef SCATTER_H
#define SCATTER_H

#include <stdint.h>

/* From 0 to 1, with no pattern from one id to the next. An id has four salts. */
static inline double scatter(uint32_t id, uint32_t salt) {
    uint64_t bits = (id * 4 + salt + 1) * 0x9e3779b97f4a7c15u;
    bits = (bits ^ bits >> 31) * 0xbf58476d1ce4e5b9u;
    return (double)((bits ^ bits >> 29) >> 11) / 9007199254740992.0;
}

#endif

#ifndef REFUSED_H
#define REFUSED_H

#include "check.h"

/* The call is refused for a bad argument, and its message holds these words. */
#define REFUSED(call, words) CHECK_ERROR(call, NR_ERROR_INVALID_ARGUMENT, words)

#endif

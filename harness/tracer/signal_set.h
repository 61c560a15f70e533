/* A set of signals, as the kernel keeps it. */
#ifndef WAKECHECK_SIGNAL_SET_H
#define WAKECHECK_SIGNAL_SET_H

#include <stdint.h>

static inline uint64_t signal_bit(int signal_number)
{
    return UINT64_C(1) << (signal_number - 1);
}

#endif

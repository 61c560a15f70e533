/* Signals: their names, and sets of them as the kernel keeps them. */
#ifndef WAKECHECK_SIGNALS_H
#define WAKECHECK_SIGNALS_H

#include "base/error.h"

#include <signal.h>
#include <stdint.h>

static inline uint64_t signal_bit(int signal_number)
{
    return UINT64_C(1) << (signal_number - 1);
}

/* Such as "SIGUSR1" or "SIGRTMIN+2". Never freed. */
const char *signal_name(int signal_number);
/* Reads TERM, sigterm, 15 or RTMIN+1. Refuses a signal that no program can take charge of. */
bool parse_signal(const char *text, int *signal_number, GError **error);

#endif

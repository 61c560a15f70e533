/* The kinds of finding. */
#ifndef WAKECHECK_KIND_H
#define WAKECHECK_KIND_H

enum kind {
    KIND_LOST_WAKEUP,
    KIND_LATE_WAKEUP,
    KIND_STARVED,
    KIND_REENTERED,
    KIND_SPURIOUS,
    KIND_ERRNO_CLOBBERED,
    KIND_UNSAFE_CALL,
    KIND_DEADLOCK,
    KIND_BUSY_LOOP,
    KIND_STATE_LEAK,
    KIND_CRASH,
    KIND_CONTRACT,
    KIND_COUNT,
};

extern const char *const kind_names[KIND_COUNT + 1]; /* ends with NULL */

#endif

#include "base/kind.h"

const char *const kind_names[KIND_COUNT + 1] = {
    [KIND_LOST_WAKEUP] = "lost-wakeup",
    [KIND_LATE_WAKEUP] = "late-wakeup",
    [KIND_STARVED] = "starved",
    [KIND_REENTERED] = "reentered",
    [KIND_SPURIOUS] = "spurious",
    [KIND_ERRNO_CLOBBERED] = "errno-clobbered",
    [KIND_UNSAFE_CALL] = "unsafe-call",
    [KIND_DEADLOCK] = "deadlock",
    [KIND_BUSY_LOOP] = "busy-loop",
    [KIND_STATE_LEAK] = "state-leak",
    [KIND_CRASH] = "crash",
    [KIND_CONTRACT] = "contract",
};

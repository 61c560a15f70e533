/* Tables and masks go wrong at their ends, and at the numbers that nobody tries. */
#include "scenario.h"

static bool can_be_watched(int signal)
{
    bool kept_by_libc = signal > SIGSYS && signal < SIGRTMIN;

    return signal != SIGKILL && signal != SIGSTOP && !kept_by_libc &&
           signal != operations->reserved_signal;
}

SCENARIO("Every catchable signal reaches its own watcher", .promises = WAKELOOP_ANY_SIGNAL,
         .depth = UNTIMED)
{
    struct loop *loop = create_loop();

    for (int signal = 1; signal <= SIGRTMAX; signal++) {
        if (can_be_watched(signal)) {
            watch_signal(loop, signal, NULL);
            signal_at_rest(signal, 0);
        }
    }
    run(loop);
}

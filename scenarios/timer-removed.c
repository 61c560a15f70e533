/*
 * The last timer of a heap fills the place of a removed one, and may have to move up or down from
 * there. The deadlines are shuffled so that both happen, in a heap with two or four branches.
 */
#include "scenario.h"

enum {
    TIMERS = 101,
    STRIDE = 37 /* has no factor in common with TIMERS, so its multiples are a shuffle */
};

SCENARIO("Timers stay in order when some are removed from the middle of many",
         .uses = USES_TIMERS | USES_CANCEL_TIMER | USES_UNWATCH | USES_NO_SIGNALS, .depth = UNTIMED)
{
    struct loop *loop = create_loop();
    struct watcher *timers[TIMERS];

    keep_loop_alive(loop);
    for (int i = 0; i < TIMERS; i++) {
        timers[i] = watch_timer(loop, NULL);
        arm_timer(timers[i], (1 + i * STRIDE % TIMERS) * (2 * TOLERANCE), 0);
    }
    for (int i = 1; i < TIMERS; i += 3)
        unwatch(timers[i]);
    for (int i = 2; i < TIMERS; i += 6)
        cancel_timer(timers[i]);
    run(loop);
}

/* Unwatch cancels the timer a second time, when its neighbours in the loop's list have changed. */
#include "scenario.h"

enum {
    TIMERS = 4
};

static struct watcher *timers[TIMERS];

static void cancel_two_and_free_one(struct watcher *self)
{
    static bool done;
    int index = 0;

    if (done)
        return;
    done = true;
    while (timers[index] != self)
        index++;
    cancel_timer(timers[(index + 1) % TIMERS]);
    cancel_timer(timers[(index + 2) % TIMERS]);
    unwatch(timers[(index + 1) % TIMERS]);
}

SCENARIO("A timer's callback cancels two that expired with it, and frees one of them",
         .uses = USES_TIMERS | USES_CANCEL_TIMER | USES_UNWATCH | USES_NO_SIGNALS, .depth = UNTIMED)
{
    struct loop *loop = create_loop();

    for (int i = 0; i < TIMERS; i++) {
        timers[i] = watch_timer(loop, cancel_two_and_free_one);
        arm_timer(timers[i], 10 * MILLISECONDS, 0);
    }
    pass_time(20 * MILLISECONDS);
    run(loop);
}

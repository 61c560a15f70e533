/* Three timers expire in one pass, and whichever is called first changes its mind about the rest.
 */
#include "scenario.h"

enum {
    TIMERS = 3
};

static struct watcher *timers[TIMERS];

static void cancel_one_and_postpone_one(struct watcher *self)
{
    static bool done;
    int index = 0;

    if (done)
        return;
    done = true;
    while (timers[index] != self)
        index++;
    cancel_timer(timers[(index + 1) % TIMERS]);
    arm_timer(timers[(index + 2) % TIMERS], 100 * MILLISECONDS, 0);
}

SCENARIO("Cancelling or arming a timer drops an expiry that is already fetched",
         .uses = USES_TIMERS | USES_CANCEL_TIMER | USES_NO_SIGNALS)
{
    struct loop *loop = create_loop();

    keep_loop_alive(loop);
    for (int i = 0; i < TIMERS; i++)
        timers[i] = watch_timer(loop, cancel_one_and_postpone_one);

    sweep(true);
    for (int i = 0; i < TIMERS; i++)
        arm_timer(timers[i], 10 * MILLISECONDS, 0);
    pass_time(20 * MILLISECONDS);
    run(loop);
}

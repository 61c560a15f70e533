/* The answer follows the clock, not the last pass of the loop. */
#include "scenario.h"

#define DELAY (200 * MILLISECONDS)

SCENARIO("A timer tells how long it has left",
         .uses = USES_TIMERS | USES_CANCEL_TIMER | USES_TIMER_REMAINING | USES_NO_SIGNALS)
{
    struct loop *loop = create_loop();
    struct watcher *timer = watch_timer(loop, NULL);

    keep_loop_alive(loop);
    expect(timer_remaining(timer) == WAKELOOP_FOREVER, "a new timer has time remaining");

    sweep(true);
    int64_t start = now();
    arm_timer(timer, DELAY, 0);
    pass_time(DELAY / 2);
    int64_t left = timer_remaining(timer);
    int64_t least = start + DELAY - now(); /* half the delay, less any stall */
    expect_always(least - TOLERANCE < left && left < DELAY / 2 + TOLERANCE,
                  "halfway, a timer has not half its time left");
    expect_always(left >= 0, "an armed timer has a negative time remaining");

    pass_time(DELAY / 2 + 10 * MILLISECONDS);
    expect_always(timer_remaining(timer) == 0, "an overdue timer does not have 0 remaining");

    cancel_timer(timer);
    expect_always(timer_remaining(timer) == WAKELOOP_FOREVER,
                  "a cancelled timer has time remaining");

    /* This sleep gives the readings of the clock above a deadline to stall for. */
    arm_timer(timer, DELAY, 0);
    run(loop);
}

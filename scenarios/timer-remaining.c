/* The answer follows the clock, not the last pass of the loop. */
#include "scenario.h"

SCENARIO("A timer tells how long it has left",
         .uses = USES_TIMERS | USES_CANCEL_TIMER | USES_TIMER_REMAINING)
{
    struct watcher *timer = watch_timer(create_loop(), NULL);

    expect(timer_remaining(timer) == WAKELOOP_FOREVER, "a new timer has time remaining");

    arm_timer(timer, 200 * MILLISECONDS, 0);
    pass_time(100 * MILLISECONDS);
    int64_t error = timer_remaining(timer) - 100 * MILLISECONDS;
    expect(-TOLERANCE < error && error < TOLERANCE, "halfway, a timer has not half its time left");

    pass_time(110 * MILLISECONDS);
    expect(timer_remaining(timer) == 0, "an overdue timer does not have 0 remaining");

    cancel_timer(timer);
    expect(timer_remaining(timer) == WAKELOOP_FOREVER, "a cancelled timer has time remaining");
}

/* Neither watcher has been fetched yet, so the loop holds them somewhere other than its queue. */
#include "scenario.h"

SCENARIO("An armed timer and a wake that was sent are freed before the loop runs",
         .uses = USES_UNWATCH | USES_TIMERS | USES_WAKES | USES_NO_SIGNALS, .depth = UNTIMED)
{
    struct loop *loop = create_loop();
    struct watcher *timer = watch_timer(loop, NULL);
    struct watcher *inbox = watch_wake(loop, NULL);

    keep_loop_alive(loop);
    arm_timer(timer, 10 * MILLISECONDS, 0);
    arm_timer(watch_timer(loop, NULL), 50 * MILLISECONDS, 0);
    wake(inbox);
    unwatch(timer);
    unwatch(inbox);
    run(loop);
}

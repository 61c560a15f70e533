/* The wait ends at the pass's timeout or at the next timer, whichever is sooner, if there is one.
 */
#include "scenario.h"

SCENARIO("A pass keeps its timeout with no timer and with a later one, and calls one that is due",
         .uses = USES_RUN_ONCE | USES_TIMERS | USES_NO_SIGNALS, .depth = UNTIMED)
{
    struct loop *loop = create_loop();
    struct watcher *timer = watch_timer(loop, NULL);

    run_once(loop, 50 * MILLISECONDS);
    arm_timer(timer, 300 * MILLISECONDS, 0);
    run_once(loop, 50 * MILLISECONDS);
    pass_time(310 * MILLISECONDS);
    while (timer->calls == 0)
        run_once(loop, SECONDS);
}

/* A loop that calls its timers just before it waits has to read the clock again in between. */
#include "scenario.h"

static void work(struct watcher *self)
{
    (void)self;
    pass_time(100 * MILLISECONDS);
}

SCENARIO("A slow timer callback does not delay a later timer",
         .uses = USES_TIMERS | USES_NO_SIGNALS, .depth = UNTIMED)
{
    struct loop *loop = create_loop();

    arm_timer(watch_timer(loop, work), 0, 0);
    arm_timer(watch_timer(loop, NULL), 300 * MILLISECONDS, 0);
    run(loop);
}

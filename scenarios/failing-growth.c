/* A table that cannot grow must keep what it holds. */
#include "scenario.h"

enum {
    TIMERS = 16
};

SCENARIO("An allocation fails while the loop makes room for more timers",
         .uses = USES_TIMERS | USES_NO_SIGNALS, .promises = WAKELOOP_SURVIVES_FAILURE)
{
    rehearse();
    struct loop *loop = create_loop();
    offer_failures();

    sweep(true);
    for (int i = 1; i < TIMERS; i++)
        arm_timer(watch_timer(loop, NULL), 10 * MILLISECONDS, 0);
    arm_timer(watch_timer(loop, stop_its_loop), 50 * MILLISECONDS, 0);
    sweep(false);

    run(loop);
    destroy_loop(loop);
    expect_nothing_left();
}

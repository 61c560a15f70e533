/* A loop that calls its timers just before it waits has to look for a stop in between. */
#include "scenario.h"

SCENARIO("A timer's callback stops the loop", .uses = USES_TIMERS | USES_NO_SIGNALS,
         .depth = UNTIMED)
{
    struct loop *loop = create_loop();

    arm_timer(watch_timer(loop, NULL), 10 * SECONDS, 0);
    arm_timer(watch_timer(loop, stop_its_loop), 0, 0);
    run(loop);
}

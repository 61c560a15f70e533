/* Armed out of order, and with parts of a millisecond that a timeout must round up. */
#include "scenario.h"

SCENARIO("Several timers each expire on time, and never early",
         .uses = USES_TIMERS | USES_NO_SIGNALS)
{
    static const int64_t steps[] = {5, 2, 7, 0, 4, 1, 6, 3};
    struct loop *loop = create_loop();

    keep_loop_alive(loop);

    sweep(true);
    for (size_t i = 0; i < sizeof steps / sizeof steps[0]; i++)
        arm_timer(watch_timer(loop, NULL), steps[i] * (2 * TOLERANCE + MILLISECONDS / 3), 0);
    run(loop);
}

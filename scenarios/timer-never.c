/* Adding the present to this delay overflows, and gives a deadline that passed long ago. */
#include "scenario.h"

SCENARIO("A timer that is centuries away neither expires nor holds up a near one",
         .uses = USES_TIMERS | USES_SIGNALS_OR_DESCRIPTORS, .depth = UNTIMED)
{
    struct loop *loop = create_loop();

    watch_signal(loop, signal_a, stop_its_loop);
    arm_timer(watch_timer(loop, NULL), INT64_MAX - SECONDS, 0);
    arm_timer(watch_timer(loop, NULL), 100 * MILLISECONDS, 0);
    signal_at_rest(signal_a, SECONDS);
    run(loop);
}

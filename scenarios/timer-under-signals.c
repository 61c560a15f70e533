/* A wait that restarts with its full timeout after each EINTR is late by the sum of them. */
#include "scenario.h"

SCENARIO("A timer is on time under a stream of signals",
         .uses = USES_TIMERS | USES_SIGNALS_OR_DESCRIPTORS, .depth = UNTIMED)
{
    handle_signal(signal_b, NULL);

    struct loop *loop = create_loop();
    watch_signal(loop, signal_a, NULL);
    arm_timer(watch_timer(loop, NULL), 200 * MILLISECONDS, 0);

    signal_at_rest(signal_a, 45 * MILLISECONDS);
    for (int i = 0; i < 3; i++)
        signal_at_rest(signal_b, 45 * MILLISECONDS);
    run(loop);
}

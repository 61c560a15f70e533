/*
 * A signal that comes before the watch is complete may be dropped. But a handler installed before
 * its table or its channel must not crash, or leave the loop deaf to the next signal.
 */
#include "scenario.h"

SCENARIO("A signal arrives while the loop is created and the watch is set up")
{
    offer(quiet_signal);
    sweep(true);
    struct loop *loop = create_loop();
    watch_signal(loop, quiet_signal, NULL);
    sweep(false);

    signal_at_rest(quiet_signal, 0);
    run(loop);
}

/* What one pass leaves undone, the next must find before it sleeps. */
#include "scenario.h"

SCENARIO("The application drives the loop one pass at a time",
         .uses = USES_RUN_ONCE | USES_SIGNALS_OR_DESCRIPTORS)
{
    struct loop *loop = create_loop();

    watch_signal(loop, signal_a, NULL);
    signal_at_rest(signal_a, 0);

    offer(signal_a);
    sweep(true);
    for (;;)
        run_once(loop, WAKELOOP_FOREVER);
}

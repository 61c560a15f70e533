/* A run that begins by clearing the stop flag forgets these stops. */
#include "scenario.h"

SCENARIO("Stops that come before run end that run, and no other",
         .uses = USES_SIGNALS_OR_DESCRIPTORS, .promises = WAKELOOP_EARLY_STOP, .depth = UNTIMED)
{
    struct loop *loop = create_loop();

    watch_signal(loop, signal_a, NULL);
    stop(loop);
    stop(loop);
    run(loop);

    signal_at_rest(signal_a, 0);
    run(loop);
    expect(false, "two stops that came before one run also ended the next");
}

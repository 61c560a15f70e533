/* Run may report the failure, and is then called again. Either way the signal is still owed. */
#include "scenario.h"

SCENARIO("A call fails while the loop waits for a signal and handles it",
         .promises = WAKELOOP_SURVIVES_FAILURE)
{
    struct loop *loop = create_loop();

    watch_signal(loop, signal_a, NULL);
    signal_at_rest(signal_a, 0);
    signal_at_rest(signal_a, 0);

    offer_failures();
    sweep(true);
    run(loop);
}

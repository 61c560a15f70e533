/* What a library sets up once for the process can fail too, and only a first loop meets that. */
#include "scenario.h"

SCENARIO("A call fails while the process makes its first loop",
         .promises = WAKELOOP_SURVIVES_FAILURE)
{
    offer_failures();
    sweep(true);
    struct loop *loop = create_loop();
    sweep(false);

    watch_signal(loop, signal_a, NULL);
    signal_at_rest(signal_a, 0);
    run(loop);
}

/* Realtime signals queue, so the counts must add up, wherever one more arrives. */
#include "scenario.h"

SCENARIO("Each queued realtime signal is counted",
         .promises = WAKELOOP_ANY_SIGNAL | WAKELOOP_COUNTS_REALTIME)
{
    struct loop *loop = create_loop();

    watch_signal(loop, realtime_signal, NULL);
    for (int i = 0; i < 3; i++)
        send_signal(realtime_signal);

    offer(realtime_signal);
    sweep(true);
    run(loop);
}

/* More signals than one read takes, and than one byte can count. */
#include "scenario.h"

enum {
    BURST = 300
};

SCENARIO("A burst of realtime signals is counted in full",
         .promises = WAKELOOP_ANY_SIGNAL | WAKELOOP_COUNTS_REALTIME, .depth = UNTIMED)
{
    struct loop *loop = create_loop();

    watch_signal(loop, realtime_signal, NULL);
    for (int i = 0; i < BURST; i++)
        send_signal(realtime_signal);
    run(loop);
}

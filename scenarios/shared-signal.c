/* A second signal may come after one watcher has been called and before the other has. */
#include "scenario.h"

SCENARIO("Two watchers on one signal are each called", .promises = WAKELOOP_SHARES_SIGNALS)
{
    struct loop *loop = create_loop();

    watch_signal(loop, signal_a, NULL);
    watch_signal(loop, signal_a, NULL);
    signal_at_rest(signal_a, 0);

    offer(signal_a);
    sweep(true);
    run(loop);
}

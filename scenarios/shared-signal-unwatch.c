/* Only the last watcher to go may give the signal back. */
#include "scenario.h"

SCENARIO("The first of two watchers on a signal goes, and the second is still called",
         .uses = USES_UNWATCH, .promises = WAKELOOP_SHARES_SIGNALS)
{
    struct loop *loop = create_loop();
    struct watcher *first = watch_signal(loop, signal_a, NULL);

    watch_signal(loop, signal_a, NULL);

    offer(signal_a);
    sweep(true);
    unwatch(first);

    signal_at_rest(signal_a, 0);
    run(loop); /* a library may put the change off until now */
}

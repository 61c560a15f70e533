/* A pending flag that outlives its watcher would make the next signal skip its wake. */
#include "scenario.h"

SCENARIO("A signal is unwatched while pending, and then watched again", .uses = USES_UNWATCH)
{
    struct loop *loop = create_loop();
    struct watcher *first = watch_signal(loop, quiet_signal, NULL);

    send_signal(quiet_signal);

    offer(quiet_signal);
    sweep(true);
    unwatch(first);
    watch_signal(loop, quiet_signal, NULL);

    signal_at_rest(quiet_signal, 0);
    run(loop); /* a library may put the change off until now */
}

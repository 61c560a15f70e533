/* The loop must not touch the watcher once the callback has returned. */
#include "scenario.h"

SCENARIO("A callback frees its own watcher while the signal keeps coming", .uses = USES_UNWATCH)
{
    struct loop *loop = create_loop();

    watch_signal(loop, quiet_signal, unwatch);
    watch_signal(loop, signal_a, NULL);
    signal_at_rest(quiet_signal, 0);
    signal_at_rest(signal_a, 0);

    offer(quiet_signal);
    sweep(true);
    run(loop);
}

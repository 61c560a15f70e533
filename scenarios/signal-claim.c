/* The refused claim must change nothing, and the signal is free again once its owner has gone. */
#include "scenario.h"

SCENARIO("A signal belongs to one loop at a time",
         .promises = WAKELOOP_SEVERAL_LOOPS | WAKELOOP_EXCLUSIVE_SIGNALS, .depth = UNTIMED)
{
    struct loop *owner = create_loop();
    struct loop *rival = create_loop();
    struct wakeloop_watcher *refused;

    watch_signal(owner, signal_a, stop_its_loop);
    expect_error(operations->watch_signal(rival->handle, signal_a, never_called, NULL, &refused),
                 EBUSY, "watching another loop's signal");
    signal_at_rest(signal_a, 0);
    run(owner);

    destroy_loop(owner);
    watch_signal(rival, signal_a, NULL);
    signal_at_rest(signal_a, 0);
    run(rival);
}

/* If the default action came back before the mask did, a signal in between would be fatal. */
#include "scenario.h"

SCENARIO("A signal that the application had blocked arrives as its last watcher goes",
         .uses = USES_UNWATCH, .promises = WAKELOOP_RESTORES_STATE)
{
    block_signal(signal_a);
    struct watcher *watcher = watch_signal(create_loop(), signal_a, NULL);

    offer(signal_a);
    sweep(true);
    unwatch(watcher);
    sweep(false);
    expect_signal_restored(signal_a);
}

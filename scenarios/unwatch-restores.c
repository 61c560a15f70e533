/* The signal goes back to the application when its last watcher goes, and not only at destroy. */
#include "scenario.h"

SCENARIO("Unwatch gives the signal back as it was", .uses = USES_UNWATCH,
         .promises = WAKELOOP_RESTORES_STATE)
{
    handle_signal(signal_a, NULL);

    struct loop *loop = create_loop();
    struct watcher *watcher = watch_signal(loop, signal_a, NULL);

    offer(signal_a);
    sweep(true);
    unwatch(watcher);
    sweep(false);
    expect_signal_restored(signal_a);
}

/* The signal goes back to the application when its last watcher goes, and not only at destroy. */
#include "scenario.h"

SCENARIO("Unwatch gives the signal back as it was", .uses = USES_UNWATCH,
         .promises = WAKELOOP_RESTORES_ACTIONS)
{
    handle_signal(signal_a, NULL);

    struct loop *loop = create_loop();

    unwatch(watch_signal(loop, signal_a, NULL));
    expect_signal_released(signal_a);

    struct watcher *watcher = watch_signal(loop, signal_a, NULL);
    run_until_called(watcher);

    offer(signal_a);
    sweep(true);
    unwatch(watcher);
    sweep(false);
    expect_signal_released(signal_a);
}

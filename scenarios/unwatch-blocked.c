/* If the default action came back before the mask did, a signal in between would be fatal. */
#include "scenario.h"

SCENARIO("A signal that the application had blocked arrives as its last watcher goes",
         .uses = USES_UNWATCH, .promises = WAKELOOP_RESTORES_MASK)
{
    block_signal(signal_a);
    struct loop *loop = create_loop();
    struct watcher *watcher = watch_signal(loop, signal_a, NULL);

    run_until_called(watch_signal(loop, signal_b, NULL));

    offer(signal_a);
    sweep(true);
    unwatch(watcher);
    sweep(false);
    expect_signal_released(signal_a);
}

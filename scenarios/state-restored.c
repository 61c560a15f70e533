/* Putting back the defaults is not the same as putting back what was there. */
#include "scenario.h"

SCENARIO("Destroy puts back the application's handler, ignored signal and mask",
         .promises = ANY_PROMISE_OF(WAKELOOP_RESTORES_MASK | WAKELOOP_RESTORES_ACTIONS),
         .depth = UNTIMED)
{
    rehearse();
    handle_signal(signal_a, NULL);
    handle_signal(signal_b, SIG_IGN);
    block_signal(quiet_signal);

    struct loop *loop = create_loop();
    struct watcher *watcher = watch_signal(loop, signal_a, NULL);
    watch_signal(loop, signal_b, NULL);
    watch_signal(loop, quiet_signal, NULL);
    run_until_called(watcher);
    block_signal(SIGPIPE);

    destroy_loop(loop);
    expect_nothing_left();
}

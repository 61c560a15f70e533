/* The nested run drains the channel, so only the loop can remember the wake. */
#include "scenario.h"

static void run_nested(struct watcher *self)
{
    if (self->calls == 1) {
        wake(self);
        signal_at_rest(signal_a, 0);
        sweep(true);
        run(self->loop);
    }
}

SCENARIO("A wake arrives during a run nested in its own callback",
         .uses = USES_WAKES | USES_SIGNALS_OR_DESCRIPTORS,
         .promises = WAKELOOP_NESTED_RUN | WAKELOOP_HOLDS_WAKES)
{
    struct loop *loop = create_loop();

    watch_signal(loop, signal_a, stop_its_loop_once);
    wake(watch_wake(loop, run_nested));

    offer(signal_a);
    run(loop);
}

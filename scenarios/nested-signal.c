/* The signal is held while its callback is on the stack, and delivered once that returns. */
#include "scenario.h"

static void run_nested(struct watcher *self)
{
    if (self->calls > 1)
        return;
    send_signal(signal_a);
    signal_at_rest(signal_b, 0);

    offer(signal_a);
    sweep(true);
    run(self->loop);
}

SCENARIO("A callback runs the loop again, and its own signal arrives meanwhile",
         .promises = WAKELOOP_NESTED_RUN)
{
    struct loop *loop = create_loop();

    watch_signal(loop, signal_a, run_nested);
    watch_signal(loop, signal_b, stop_its_loop);
    signal_at_rest(signal_a, 0);
    run(loop);
}

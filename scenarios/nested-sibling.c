/* The outer pass has fetched both events. The nested run must not sleep on the second. */
#include "scenario.h"

static bool nested;

static void nest_or_stop(struct watcher *self)
{
    nested = !nested;
    if (nested)
        run(self->loop);
    else
        stop(self->loop);
}

SCENARIO("A nested run delivers what the outer pass had already fetched",
         .uses = USES_SIGNALS_OR_DESCRIPTORS,
         .promises = WAKELOOP_NESTED_RUN | WAKELOOP_NESTS_FETCHED, .depth = UNTIMED)
{
    struct loop *loop = create_loop();

    watch_signal(loop, signal_a, nest_or_stop);
    watch_signal(loop, signal_b, nest_or_stop);
    send_signal(signal_a);
    send_signal(signal_b);
    run(loop);
}

/* Adding a watcher changes the mask or the tables that the first signal depends on. */
#include "scenario.h"

static void watch_another(struct watcher *self)
{
    if (self->calls > 1)
        return;
    sweep(true);
    watch_signal(self->loop, signal_b, NULL);
    signal_at_rest(signal_b, 0);
}

SCENARIO("A signal arrives while a callback starts to watch another")
{
    struct loop *loop = create_loop();

    watch_signal(loop, signal_a, watch_another);
    signal_at_rest(signal_a, 0);

    offer(signal_a);
    run(loop);
}

/* The callback that is running does not count for a signal that it sends itself. */
#include "scenario.h"

static void send_again(struct watcher *self)
{
    if (self->calls == 1)
        send_signal(signal_a);
}

SCENARIO("A callback sends its own signal again")
{
    struct loop *loop = create_loop();

    watch_signal(loop, signal_a, send_again);
    signal_at_rest(signal_a, 0);

    offer(signal_a);
    sweep(true);
    run(loop);
}

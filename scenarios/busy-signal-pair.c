#include "scenario.h"

static struct watcher *rare;

static void signal_again(struct watcher *self)
{
    if (self->calls == 1)
        send_signal(signal_b);
    if (rare->calls == 0)
        send_signal(signal_a);
}

SCENARIO("A stream of one signal does not starve another", .depth = UNTIMED)
{
    struct loop *loop = create_loop();

    watch_signal(loop, signal_a, signal_again);
    rare = watch_signal(loop, signal_b, NULL);
    send_signal(signal_a);
    run(loop);
}

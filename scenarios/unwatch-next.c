/* The loop must not follow its pointer to the next watcher, nor deliver the event it fetched. */
#include "scenario.h"

static struct watcher *first;
static struct watcher *second;

static void unwatch_the_other(struct watcher *self)
{
    if (self->calls == 1)
        unwatch(self == first ? second : first);
}

SCENARIO("A callback frees another watcher whose signal is already fetched", .uses = USES_UNWATCH,
         .depth = UNTIMED)
{
    struct loop *loop = create_loop();

    handle_signal(signal_a, NULL);
    handle_signal(signal_b, NULL);
    first = watch_signal(loop, signal_a, unwatch_the_other);
    second = watch_signal(loop, signal_b, unwatch_the_other);
    send_signal(signal_a);
    send_signal(signal_b);
    run(loop);
}

/* Both sockets come back from one wait, and stay readable after their watchers have gone. */
#include "scenario.h"

static struct watcher *first;
static struct watcher *second;

static void unwatch_both(struct watcher *self)
{
    (void)self;
    unwatch(first);
    unwatch(second);
}

SCENARIO("A callback frees descriptor watchers whose events are already fetched",
         .uses = USES_DESCRIPTORS | USES_UNWATCH | USES_SIGNALS_OR_DESCRIPTORS, .depth = UNTIMED)
{
    struct loop *loop = create_loop();

    watch_signal(loop, signal_a, NULL);
    first = watch_socket(loop, WAKELOOP_READ, unwatch_both);
    second = watch_socket(loop, WAKELOOP_READ, unwatch_both);
    send_byte(first);
    send_byte(second);
    signal_at_rest(signal_a, 0);
    run(loop);
}

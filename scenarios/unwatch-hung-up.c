/* A loop may itself stop polling what has hung up. Unwatch must still drop the fetched event. */
#include "scenario.h"

static struct watcher *first;
static struct watcher *second;

static void unwatch_both(struct watcher *self)
{
    (void)self;
    unwatch(first);
    unwatch(second);
}

SCENARIO("A callback frees descriptor watchers whose hang-ups are already fetched",
         .uses = USES_DESCRIPTORS | USES_UNWATCH | USES_NO_SIGNALS, .depth = UNTIMED)
{
    struct loop *loop = create_loop();

    first = watch_socket(loop, WAKELOOP_READ, unwatch_both);
    second = watch_socket(loop, WAKELOOP_READ, unwatch_both);
    close_peer(first);
    close_peer(second);
    run(loop);
}

/* Both sockets are fetched as writable, and the first callback makes that old news. */
#include "scenario.h"

static struct watcher *first;
static struct watcher *second;

static void lose_interest(struct watcher *self)
{
    (void)self;
    set_interest(first, WAKELOOP_READ);
    set_interest(second, WAKELOOP_READ);
}

SCENARIO("Readiness that was fetched is dropped when the interest changes",
         .uses = USES_DESCRIPTORS | USES_SET_INTEREST | USES_NO_SIGNALS, .depth = UNTIMED)
{
    struct loop *loop = create_loop();

    first = watch_socket(loop, WAKELOOP_WRITE, lose_interest);
    second = watch_socket(loop, WAKELOOP_WRITE, lose_interest);
    run(loop);
}

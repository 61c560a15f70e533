/* A handler may take another path on another thread, and must not block there either. */
#include "scenario.h"

static void flood(void)
{
    await_rest(0);  /* once the callback waits for this thread */
    errno = EAGAIN; /* so that the fault which flood-errno looks for cannot hide this one */
    flood_with_signal(signal_a);
}

static void wait_for_flood(struct watcher *self)
{
    if (self->calls > 1)
        return;
    join_threads();
    signal_at_rest(signal_a, 0);
}

SCENARIO("A flood of signals lands on another thread during a callback", .depth = UNTIMED)
{
    struct loop *loop = create_loop();

    start_thread(flood); /* before the watch, which may block the signal in this thread */
    watch_signal(loop, signal_a, wait_for_flood);
    signal_at_rest(signal_a, 0);
    run(loop);
}

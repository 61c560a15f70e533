/* The sender is held at each of its instructions, and the loop runs on what it has done so far. */
#include "scenario.h"

static struct watcher *inbox;

static void wake_at_rest(void)
{
    await_rest(0);
    sweep(true);
    wake(inbox);
    await_rest(0);
    sweep(false);
    wake(inbox);
}

SCENARIO("Another thread wakes the sleeping loop", .uses = USES_WAKES | USES_NO_SIGNALS)
{
    struct loop *loop = create_loop();

    inbox = watch_wake(loop, NULL);
    start_thread(wake_at_rest);
    run(loop);
}

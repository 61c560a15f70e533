/* A sender that skips its write while the loop is awake races with the loop falling asleep. */
#include "scenario.h"

static struct watcher *inbox;

static void wake_once(void)
{
    wake(inbox);
}

SCENARIO("Another thread wakes the loop on its way to sleep", .uses = USES_WAKES | USES_NO_SIGNALS)
{
    struct loop *loop = create_loop();

    inbox = watch_wake(loop, NULL);
    start_thread(wake_once);

    sweep(true);
    run(loop);
}

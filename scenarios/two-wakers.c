/* One sender may find the channel already claimed by the other, which is held before its write. */
#include "scenario.h"

static struct watcher *first;
static struct watcher *second;

static void wake_second(void)
{
    wake(second);
}

static void wake_first(void)
{
    await_rest(0);
    start_thread(wake_second);
    sweep(true);
    wake(first);
}

SCENARIO("Two threads wake two watchers of one loop", .uses = USES_WAKES | USES_NO_SIGNALS)
{
    struct loop *loop = create_loop();

    first = watch_wake(loop, NULL);
    second = watch_wake(loop, NULL);
    start_thread(wake_first);
    run(loop);
}

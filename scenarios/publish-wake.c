/*
 * The second wake may find the first still pending and do nothing. That is only safe if its work is
 * visible by then, and a release store can still be in the store buffer.
 */
#include "scenario.h"

static struct watcher *inbox;

static void publish_twice(void)
{
    await_rest(0);
    sweep(true);
    wake(inbox);
    wake(inbox);
}

SCENARIO("A thread publishes with a release store and wakes, twice",
         .uses = USES_WAKES | USES_NO_SIGNALS, .depth = 2)
{
    struct loop *loop = create_loop();

    inbox = watch_wake(loop, NULL);
    start_thread(publish_twice);
    run(loop);
}

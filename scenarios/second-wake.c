/*
 * The loop is held at each instruction of its reaction while the sender runs. Its store that clears
 * the pending flag may still be buffered when it has already looked at the work.
 */
#include "scenario.h"

static struct watcher *inbox;

static void wake_twice(void)
{
    await_rest(0);
    wake(inbox);
    sweep(true);
    let_others_run();
    wake(inbox);
    await_rest(0);
    sweep(false);
    wake(inbox);
}

SCENARIO("A second wake arrives during the reaction to the first",
         .uses = USES_WAKES | USES_NO_SIGNALS)
{
    struct loop *loop = create_loop();

    inbox = watch_wake(loop, NULL);
    start_thread(wake_twice);
    run(loop);
}

/* The parent's pending wake is dropped in the child, so the child's must not merge into it. */
#include "scenario.h"

static struct loop *loop;
static struct watcher *inbox;

static void wake_and_take_over(void)
{
    wake(inbox);
    after_fork(loop);
    run(loop);
}

SCENARIO("A process forks with a wake pending, and the child wakes before after_fork",
         .uses = USES_AFTER_FORK | USES_WAKES | USES_NO_SIGNALS, .promises = WAKELOOP_FORK_ISOLATED,
         .depth = UNTIMED)
{
    loop = create_loop();
    keep_loop_alive(loop);
    inbox = watch_wake(loop, NULL);

    wake(inbox);
    fork_with(loop, wake_and_take_over);
    run(loop);
}

/* A wake that was pending at the fork must not make the child skip its own as already sent. */
#include "scenario.h"

static struct loop *loop;
static struct watcher *inbox;

static void wake_at_rest(void)
{
    await_rest(0);
    wake(inbox);
}

static void take_over(void)
{
    after_fork(loop);
    start_thread(wake_at_rest);
    run(loop);
}

SCENARIO("A process forks with a wake pending, and the child is woken later",
         .uses = USES_AFTER_FORK | USES_WAKES | USES_NO_SIGNALS, .depth = UNTIMED)
{
    loop = create_loop();
    inbox = watch_wake(loop, NULL);

    run_until_called(inbox);
    wake(inbox);
    fork_with(loop, take_over);
    run(loop);
}

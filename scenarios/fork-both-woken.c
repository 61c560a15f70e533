/* A loop may keep its wakes apart from its signals, and that channel needs rebuilding too. */
#include "scenario.h"

static struct loop *loop;
static struct watcher *inbox;

static void send_at_rest(void)
{
    await_rest(0);
    sweep(true);
    wake(inbox);
}

static void serve(void)
{
    start_thread(send_at_rest);
    run(loop);
}

static void take_over(void)
{
    after_fork(loop);
    serve();
}

SCENARIO("Parent and child both sleep in the loop, and each is woken",
         .uses = USES_AFTER_FORK | USES_WAKES | USES_NO_SIGNALS)
{
    loop = create_loop();
    inbox = watch_wake(loop, NULL);
    fork_with(loop, take_over);
    serve();
}

/* The sender does not come along to the child, which must not wait for it to finish. */
#include "scenario.h"

static struct loop *loop;
static struct watcher *inbox;

static void send_wake(void)
{
    sweep(true);
    wake(inbox);
    sweep(false);
}

static void take_over_and_destroy(void)
{
    after_fork(loop);
    destroy_loop(loop);
}

SCENARIO("A process forks while another thread is midway through a wake",
         .uses = USES_AFTER_FORK | USES_WAKES | USES_NO_SIGNALS,
         .promises = WAKELOOP_FORK_DURING_WAKE)
{
    loop = create_loop();
    keep_loop_alive(loop);
    inbox = watch_wake(loop, NULL);
    start_thread(send_wake);
    let_others_run();

    sweep(false);
    fork_with(loop, take_over_and_destroy);
    join_threads();
    run(loop);
}

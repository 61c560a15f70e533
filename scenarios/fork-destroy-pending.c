/* The child inherits the count of a signal that it will never get, and must not wait for it. */
#include "scenario.h"

static struct loop *loop;

static void take_over_and_destroy(void)
{
    after_fork(loop);
    send_signal(quiet_signal);
    destroy_loop(loop);
}

SCENARIO("A process forks with a signal pending, and the child takes the loop over and destroys it",
         .uses = USES_AFTER_FORK, .depth = UNTIMED)
{
    loop = create_loop();
    run_until_called(watch_signal(loop, quiet_signal, NULL));
    send_signal(quiet_signal);
    await_exit(fork_with(loop, take_over_and_destroy));
    signal_at_rest(quiet_signal, 0);
    run(loop);
}

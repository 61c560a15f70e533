/* The child has the mask of the thread that forked, which need not be the loop's. */
#include "scenario.h"

static struct loop *loop;

static void take_over(void)
{
    after_fork(loop);
    signal_at_rest(signal_a, 0);
    run(loop);
}

static void fork_with_signal_blocked(void)
{
    block_signal(signal_a);
    fork_with(loop, take_over);
}

SCENARIO("A thread that blocks a watched signal forks, and the child takes the loop over",
         .uses = USES_AFTER_FORK, .promises = WAKELOOP_FORK_ISOLATED, .depth = UNTIMED)
{
    loop = create_loop();
    watch_signal(loop, signal_a, NULL);
    start_thread(fork_with_signal_blocked);
    join_threads();
    stand_by();
}

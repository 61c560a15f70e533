/* The child must not be deaf afterwards, nor drop a signal while it swaps its descriptors. */
#include "scenario.h"

static struct loop *loop;

static void take_over(void)
{
    offer(signal_a);
    sweep(true);
    after_fork(loop);
    sweep(false);

    signal_at_rest(signal_a, 0);
    run(loop);
}

SCENARIO("A signal arrives while a forked child makes the loop its own", .uses = USES_AFTER_FORK)
{
    loop = create_loop();
    watch_signal(loop, signal_a, NULL);
    fork_with(loop, take_over);
    stand_by();
}

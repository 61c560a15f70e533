/* The child inherits the flags of a pending signal, but the signal is the parent's alone. */
#include "scenario.h"

static struct loop *loop;

static void take_over(void)
{
    after_fork(loop);
    signal_at_rest(signal_b, 0);
    signal_at_rest(signal_a, 0);
    run(loop);
}

SCENARIO("A process forks with a signal pending, and both go on", .uses = USES_AFTER_FORK,
         .depth = UNTIMED)
{
    loop = create_loop();
    run_until_called(watch_signal(loop, signal_a, NULL));
    watch_signal(loop, signal_b, NULL);

    send_signal(signal_a);
    fork_with(loop, take_over);
    signal_at_rest(signal_a, 0);
    run(loop);
}

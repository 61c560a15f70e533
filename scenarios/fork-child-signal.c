/* The child inherits the handler and the channel that it writes to, and the parent reads that. */
#include "scenario.h"

static void take_a_signal(void)
{
    send_signal(signal_a);
}

SCENARIO("A signal sent to a forked child does not fire in the parent", .depth = UNTIMED)
{
    struct loop *loop = create_loop();

    run_until_called(watch_signal(loop, signal_a, NULL));
    watch_signal(loop, signal_b, NULL);
    await_exit(fork_child(take_a_signal, 0));

    signal_at_rest(signal_b, 0);
    run(loop);
}

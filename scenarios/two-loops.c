/* Handlers are global, so each signal has to find its way to the right loop. */
#include "scenario.h"

static void serve_b(void)
{
    struct loop *loop = create_loop();

    watch_signal(loop, signal_b, NULL);
    signal_at_rest(signal_a, 0);
    signal_at_rest(signal_b, 0);

    offer(signal_a);
    sweep(true);
    run(loop);
}

SCENARIO("Two threads run two loops, each with its own signal", .promises = WAKELOOP_SEVERAL_LOOPS)
{
    leave_signals_to_loop();

    struct loop *loop = create_loop();
    watch_signal(loop, signal_a, NULL);
    start_thread(serve_b);
    run(loop);
}

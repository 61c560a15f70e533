/* The kernel prefers the first thread for a signal, and here that is not the one to wake. */
#include "scenario.h"

static void serve(void)
{
    struct loop *loop = create_loop();

    watch_signal(loop, signal_a, NULL);
    signal_at_rest(signal_a, 0);
    signal_at_rest(signal_a, 0);

    offer(signal_a);
    sweep(true);
    run(loop);
}

SCENARIO("The loop runs on a second thread, while the first one sleeps")
{
    leave_signals_to_loop();
    start_thread(serve);
    stand_by();
}

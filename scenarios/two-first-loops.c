/* What a library sets up once for the process, both threads find missing at the same time. */
#include "scenario.h"

static void serve(int signal)
{
    struct loop *loop = create_loop();

    watch_signal(loop, signal, NULL);
    sweep(false);
    signal_at_rest(signal, 0);
    run(loop);
}

static void serve_b(void)
{
    serve(signal_b);
}

SCENARIO("Two threads make the first two loops of the process at once",
         .promises = WAKELOOP_SEVERAL_LOOPS)
{
    leave_signals_to_loop();
    start_thread(serve_b);
    sweep(true);
    serve(signal_a);
}

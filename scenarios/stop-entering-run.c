/* However the entry to run orders its loads and stores, a stop between them must count. */
#include "scenario.h"

static struct loop *loop;

static void stop_in_handler(int signal)
{
    (void)signal;
    stop(loop);
}

SCENARIO("A handler stops the loop as run is entered", .uses = USES_NO_SIGNALS,
         .promises = WAKELOOP_STOP_IN_HANDLER | WAKELOOP_EARLY_STOP)
{
    loop = create_loop();
    handle_signal(signal_b, stop_in_handler);
    keep_loop_alive(loop);

    offer(signal_b);
    sweep(true);
    for (;;)
        run(loop);
}

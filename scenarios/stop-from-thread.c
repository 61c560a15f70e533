/* A call that is safe from any thread must also wake the loop. */
#include "scenario.h"

static struct loop *loop;

static void stop_at_rest(void)
{
    await_rest(0);
    sweep(true);
    stop(loop);
}

SCENARIO("Another thread stops the sleeping loop", .uses = USES_NO_SIGNALS,
         .promises = WAKELOOP_STOP_IN_THREAD)
{
    loop = create_loop();
    keep_loop_alive(loop);
    start_thread(stop_at_rest);
    run(loop);
    join_threads();
}

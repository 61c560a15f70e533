/* A pass that used up the stop would leave the run to sleep for ever. */
#include "scenario.h"

SCENARIO("A single pass leaves a stop for run to find", .uses = USES_RUN_ONCE | USES_NO_SIGNALS,
         .promises = WAKELOOP_EARLY_STOP, .depth = UNTIMED)
{
    struct loop *loop = create_loop();

    keep_loop_alive(loop);
    stop(loop);
    run_once(loop, 0);
    run(loop);
}

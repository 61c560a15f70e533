/* system, popen and other libraries start programs without a word to the loop. */
#include "scenario.h"

SCENARIO("No descriptor of the loop survives an exec that it was not told of",
         .uses = USES_SIGNALS_OR_DESCRIPTORS, .promises = WAKELOOP_EXEC_DESCRIPTORS,
         .depth = UNTIMED)
{
    struct loop *loop = create_loop();
    run_until_called(watch_signal(loop, signal_a, NULL));
    await_exit(fork_child(exec_and_inspect, 0));

    signal_at_rest(signal_a, 0);
    run(loop);
}

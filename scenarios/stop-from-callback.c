/* A signal that comes as the loop stops belongs to the next run, which must not stop at once. */
#include "scenario.h"

SCENARIO("A callback stops the loop, which is then run again", .uses = USES_SIGNALS_OR_DESCRIPTORS)
{
    struct loop *loop = create_loop();

    watch_signal(loop, signal_a, stop_its_loop_once);
    watch_signal(loop, signal_b, NULL);
    signal_at_rest(signal_a, 0);

    offer(signal_b);
    sweep(true);
    run(loop);
    run(loop);
}

/* A loop that remembers only the last signal, or clears every flag at once, loses one of these. */
#include "scenario.h"

SCENARIO("A different signal arrives during the reaction to the first")
{
    struct loop *loop = create_loop();

    watch_signal(loop, signal_a, NULL);
    watch_signal(loop, signal_b, NULL);
    signal_at_rest(signal_a, 0);
    signal_at_rest(signal_b, 0);

    offer(signal_a);
    offer(signal_b);
    sweep(true);
    run(loop);
}

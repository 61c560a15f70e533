/*
 * A loop that drains its channel or clears its flag too late takes a second signal for the first.
 * The last signal shows a loop that the race has left deaf.
 */
#include "scenario.h"

SCENARIO("A second signal arrives during the reaction to the first")
{
    struct loop *loop = create_loop();

    watch_signal(loop, signal_a, NULL);
    signal_at_rest(signal_a, 0);
    signal_at_rest(signal_a, 0);

    offer(signal_a);
    sweep(true);
    run(loop);
}

/* The check-then-sleep race: a signal must wake the loop however close it is to sleeping. */
#include "scenario.h"

SCENARIO("A signal arrives while the loop is idle, or about to be")
{
    struct loop *loop = create_loop();

    watch_signal(loop, signal_a, NULL);
    signal_at_rest(signal_a, 0);

    offer(signal_a);
    sweep(true);
    run(loop);
}

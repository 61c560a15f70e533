/* A timeout that ends the sleep turns a lost wakeup into a late one, and hides it from users. */
#include "scenario.h"

SCENARIO("A signal does not wait for a timer, and the timer expires once", .uses = USES_TIMERS)
{
    struct loop *loop = create_loop();

    watch_signal(loop, signal_a, NULL);
    arm_timer(watch_timer(loop, NULL), 200 * MILLISECONDS, 0);

    offer(signal_a);
    sweep(true);
    run(loop);
}

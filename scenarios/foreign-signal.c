/* EINTR is no error and no event, and the loop must not lose its place over it. */
#include "scenario.h"

SCENARIO("A signal that the application handles itself interrupts the loop",
         .uses = USES_SIGNALS_OR_DESCRIPTORS)
{
    handle_signal(signal_b, NULL);

    struct loop *loop = create_loop();
    watch_signal(loop, signal_a, NULL);
    signal_at_rest(signal_b, 0);
    signal_at_rest(signal_a, 0);

    offer(signal_b);
    sweep(true);
    run(loop);
}

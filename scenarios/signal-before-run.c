/* The watch is in force once it returns, whether or not the loop is running yet. */
#include "scenario.h"

SCENARIO("Signals arrive between watch and run")
{
    struct loop *loop = create_loop();

    watch_signal(loop, signal_a, NULL);
    watch_signal(loop, signal_b, NULL);

    offer(signal_b);
    sweep(true);
    send_signal(signal_a);
    run(loop);
}

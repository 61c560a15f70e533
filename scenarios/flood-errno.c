/* The write in a handler fails only when the channel is full. It must not block, either. */
#include "scenario.h"

SCENARIO("A handler that finds the wake channel full leaves errno alone", .depth = UNTIMED)
{
    struct loop *loop = create_loop();

    run_until_called(watch_signal(loop, signal_a, NULL));

    errno = EDOM;
    flood_with_signal(signal_a);
    run(loop);
}

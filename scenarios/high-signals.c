/* Shifted within 32 bits, signals 10 and 42 are the same bit. */
#include "scenario.h"

SCENARIO("Two signals whose numbers differ by 32 keep apart", .promises = WAKELOOP_ANY_SIGNAL,
         .depth = UNTIMED)
{
    struct loop *loop = create_loop();
    int low = signal_a + 32 == operations->reserved_signal ? signal_b : signal_a;

    watch_signal(loop, low, NULL);
    watch_signal(loop, low + 32, NULL);
    signal_at_rest(low + 32, 0);
    signal_at_rest(low, 0);
    run(loop);
}

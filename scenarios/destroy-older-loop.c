/* A loop that restores the whole mask as it found it takes away what a younger loop relies on. */
#include "scenario.h"

SCENARIO("The older of two loops is destroyed first", .promises = WAKELOOP_SEVERAL_LOOPS,
         .depth = UNTIMED)
{
    rehearse();
    struct loop *older = create_loop();
    run_until_called(watch_signal(older, signal_a, NULL));
    struct loop *younger = create_loop();
    run_until_called(watch_signal(younger, signal_b, stop_its_loop));

    destroy_loop(older);
    signal_at_rest(signal_b, 0);
    run(younger);

    destroy_loop(younger);
    expect_nothing_left();
}

/* Each call and allocation fails in turn. The step is tried again, so any remains show as leaks. */
#include "scenario.h"

SCENARIO("Create and watch roll back when a call fails", .promises = WAKELOOP_SURVIVES_FAILURE)
{
    rehearse();
    offer_failures();

    sweep(true);
    struct loop *loop = create_loop();
    watch_signal(loop, signal_a, stop_its_loop);
    sweep(false);

    signal_at_rest(signal_a, 0);
    run(loop);
    destroy_loop(loop);
    expect_nothing_left();
}

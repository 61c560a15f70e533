/* after_fork is tried again after its failure, and must then work and leave nothing behind. */
#include "scenario.h"

static struct loop *loop;

static void take_over(void)
{
    offer_failures();
    sweep(true);
    after_fork(loop);

    signal_at_rest(signal_a, 0);
    run(loop); /* a library may put the rebuild off until now */
    sweep(false);
    destroy_loop(loop);
    expect_nothing_left();
}

SCENARIO("A call fails while a forked child makes the loop its own", .uses = USES_AFTER_FORK,
         .promises = WAKELOOP_SURVIVES_FAILURE)
{
    rehearse();
    loop = create_loop();
    run_until_called(watch_signal(loop, signal_a, stop_its_loop));
    fork_with(loop, take_over);
    stand_by();
}

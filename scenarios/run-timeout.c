/*
 * After EINTR the wait must go on for what is left of its timeout, not for all of it again. The
 * last signal comes just before the deadline, which a coarse clock takes to have passed.
 */
#include "scenario.h"

SCENARIO("A run with a timeout ends on time, although signals interrupt it",
         .uses = USES_RUN_FOR | USES_SIGNALS_OR_DESCRIPTORS)
{
    handle_signal(signal_b, NULL);

    struct loop *loop = create_loop();
    watch_signal(loop, signal_a, NULL);
    signal_at_rest(signal_a, 60 * MILLISECONDS);
    signal_at_rest(signal_b, 60 * MILLISECONDS);
    signal_at_rest(signal_b, 80 * MILLISECONDS - MILLISECONDS / 4);
    pass_time(MILLISECONDS / 2);

    offer(signal_a);
    sweep(true);
    expect_error(run_for(loop, 200 * MILLISECONDS), ETIMEDOUT, "run_for");
    run(loop);
}

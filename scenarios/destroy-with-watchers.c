/* Destroy has to release each kind of watcher as unwatch would. */
#include "scenario.h"

SCENARIO("The loop is destroyed with a watcher of each kind left",
         .uses = USES_SIGNALS_OR_DESCRIPTORS, .promises = WAKELOOP_DESTROY_WATCHED,
         .depth = UNTIMED)
{
    rehearse();
    struct loop *loop = create_loop();

    if (loop_supports(USES_STOP_ON_SIGNAL))
        stop_on_signal(loop, SIGTERM);
    if (loop_supports(USES_DESCRIPTORS))
        watch_socket(loop, WAKELOOP_READ, NULL);
    if (loop_supports(USES_TIMERS))
        arm_timer(watch_timer(loop, NULL), SECONDS, 0);
    if (loop_supports(USES_WAKES))
        watch_wake(loop, NULL);
    run_until_called(watch_signal(loop, signal_a, NULL));
    if (loop_supports(USES_CHILDREN))
        watch_child(loop, fork_child(NULL, 0), NULL);
    destroy_loop(loop);
    expect_nothing_left();
}

/* Destroy has to release each kind of watcher as unwatch would. */
#include "scenario.h"

SCENARIO("The loop is destroyed with a watcher of each kind left",
         .uses = USES_DESCRIPTORS | USES_TIMERS | USES_WAKES | USES_CHILDREN | USES_STOP_ON_SIGNAL,
         .promises = WAKELOOP_DESTROY_WATCHED, .depth = UNTIMED)
{
    rehearse();
    struct loop *loop = create_loop();

    watch_signal(loop, signal_a, NULL);
    stop_on_signal(loop, SIGTERM);
    watch_socket(loop, WAKELOOP_READ, NULL);
    arm_timer(watch_timer(loop, NULL), SECONDS, 0);
    watch_wake(loop, NULL);
    watch_child(loop, fork_child(NULL, 0), NULL);

    destroy_loop(loop);
    expect_nothing_left();
}

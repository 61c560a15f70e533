/* A loop may open a descriptor for a kind of watcher only when it first needs one. */
#include "scenario.h"

static void use_each_kind(struct loop *loop)
{
    if (operations->watch_wake != NULL && operations->wake != NULL)
        wake(watch_wake(loop, NULL));
    if (operations->watch_timer != NULL && operations->arm_timer != NULL)
        arm_timer(watch_timer(loop, NULL), 10 * SECONDS, 0);
    if (operations->watch_descriptor != NULL)
        send_byte(watch_socket(loop, WAKELOOP_READ, take_byte));
    watch_signal(loop, signal_a, stop_its_loop);
    signal_at_rest(signal_a, 0);
    run(loop);
}

SCENARIO("A loop that has run wakes, timers and descriptors is destroyed, and leaves nothing open",
         .uses = USES_UNWATCH | USES_SIGNALS_OR_DESCRIPTORS, .depth = UNTIMED)
{
    rehearse();
    struct loop *loop = create_loop();

    use_each_kind(loop);
    destroy_loop(loop);
    expect_nothing_left();
}

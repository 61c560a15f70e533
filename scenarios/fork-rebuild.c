/* The child must not be deaf afterwards, nor drop a signal while it swaps its descriptors. */
#include "scenario.h"

static struct loop *loop;

static void end_sweep(struct watcher *self)
{
    (void)self;
    sweep(false);
}

static void take_over(void)
{
    offer(signal_a);
    sweep(true);
    after_fork(loop);

    signal_at_rest(signal_a, 0);
    run(loop); /* a library may put the rebuild off until now */
}

SCENARIO("A signal arrives while a forked child makes the loop its own", .uses = USES_AFTER_FORK)
{
    loop = create_loop();
    run_until_called(watch_signal(loop, signal_a, end_sweep));
    fork_with(loop, take_over);
    stand_by();
}

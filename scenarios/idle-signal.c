/* The check-then-sleep race: a signal must wake the loop however close it is to sleeping. */
#include "scenario.h"

static void end_sweep(struct watcher *self)
{
    (void)self;
    sweep(false);
}

SCENARIO("A signal arrives while the loop is idle, or about to be")
{
    struct loop *loop = create_loop();

    watch_signal(loop, signal_a, end_sweep);
    signal_at_rest(signal_a, 0);

    offer(signal_a);
    sweep(true);
    run(loop);
}

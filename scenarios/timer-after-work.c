/* A loop that reads the clock once for each pass measures from before the slow callback. */
#include "scenario.h"

static struct watcher *timer;

static void work_then_arm(struct watcher *self)
{
    (void)self;
    pass_time(100 * MILLISECONDS);
    arm_timer(timer, 150 * MILLISECONDS, 0);
    pass_time(100 * MILLISECONDS);
}

SCENARIO("A timer armed in a slow callback counts from that moment",
         .uses = USES_TIMERS | USES_SIGNALS_OR_DESCRIPTORS)
{
    struct loop *loop = create_loop();

    timer = watch_timer(loop, NULL);
    watch_signal(loop, signal_a, work_then_arm);
    signal_at_rest(signal_a, 0);

    sweep(true);
    run(loop);
}

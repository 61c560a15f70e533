/*
 * A coarse or truncated clock dates a timer from the last tick, so its deadline comes too soon. The
 * full timeout of an undisturbed sleep hides that. A pass just before the true deadline shows it.
 */
#include "scenario.h"

/* A whole number of ticks, at 100, 250, 300 or 1000 to the second. */
#define DELAY (20 * MILLISECONDS)
#define MARGIN (MILLISECONDS / 20)

SCENARIO("A timer is not early when a signal wakes the loop just before it",
         .uses = USES_TIMERS | USES_SIGNALS_OR_DESCRIPTORS, .depth = UNTIMED)
{
    struct loop *loop = create_loop();
    struct watcher *timer = watch_timer(loop, NULL);

    watch_signal(loop, signal_a, NULL);
    pass_time(2 * DELAY - now() % DELAY - 4 * MARGIN); /* until a tick is nearly over */
    arm_timer(timer, DELAY, 0);
    signal_at_rest(signal_a, DELAY - MARGIN);
    run(loop);
}

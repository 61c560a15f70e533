/* An administrator or NTP may set the wall clock at any time. A delay must not follow it. */
#include "scenario.h"

#define DELAY (200 * MILLISECONDS)
#define HOUR (3600 * SECONDS)

static void set_while_asleep(void)
{
    await_rest(DELAY / 4);
    step_wall_clock(HOUR);
    send_signal(signal_a); /* the loop now looks at the time, with the timer not yet due */
    await_rest(DELAY);
    step_wall_clock(-2 * HOUR); /* during the second delay */
}

static void arm_again(struct watcher *self)
{
    if (self->calls == 1)
        arm_timer(self, DELAY, 0);
}

SCENARIO("A timer is on time although the wall clock is set forward and back",
         .uses = USES_TIMERS | USES_SIGNALS_OR_DESCRIPTORS, .depth = UNTIMED)
{
    struct loop *loop = create_loop();

    watch_signal(loop, signal_a, NULL);
    arm_timer(watch_timer(loop, arm_again), DELAY, 0);
    start_thread(set_while_asleep);
    run(loop);
}

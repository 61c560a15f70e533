/* In milliseconds, the first delay is too long for an int, and the second for an unsigned one. */
#include "scenario.h"

static int64_t delay;

/* Some loops wake each minute, and following them through every one would take long. */
static void skip_ahead(void)
{
    await_rest(SECONDS);
    pass_time(delay - 2 * SECONDS);
}

static void arm_distant(struct watcher *timer, int bits)
{
    delay = ((INT64_C(1) << bits) + 100) * MILLISECONDS;
    arm_timer(timer, delay, 0);
    start_thread(skip_ahead);
}

static void arm_for_longer(struct watcher *self)
{
    if (self->calls == 1)
        arm_distant(self, 32);
}

SCENARIO("Timers that are 25 and 50 days away expire on time",
         .uses = USES_TIMERS | USES_NO_SIGNALS, .depth = UNTIMED)
{
    struct loop *loop = create_loop();

    keep_loop_alive(loop);
    arm_distant(watch_timer(loop, arm_for_longer), 31);
    run(loop);
}

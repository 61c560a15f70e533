/* A timer that counts its interval from each callback drifts, and hides what it missed. */
#include "scenario.h"

#define INTERVAL (100 * MILLISECONDS)

static void tick(struct watcher *self)
{
    switch (self->calls) {
    case 1:
        pass_time(3 * INTERVAL + INTERVAL / 2);
        break;
    case 2:
        /* A stall may add to the number, but cannot take away from it. */
        expect_always(self->event.count >= 3, "three missed expirations are counted as fewer");
        expect(self->event.count == 3, "three missed expirations are not counted as three");
        break;
    case 3:
        break;
    default:
        cancel_timer(self);
    }
}

SCENARIO("An interval timer keeps its phase and counts missed expirations",
         .uses = USES_TIMERS | USES_CANCEL_TIMER | USES_NO_SIGNALS,
         .promises = WAKELOOP_COUNTS_EXPIRIES)
{
    struct loop *loop = create_loop();

    keep_loop_alive(loop);
    struct watcher *timer = watch_timer(loop, tick);

    sweep(true);
    arm_timer(timer, INTERVAL, INTERVAL);
    run(loop);
}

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
        expect(self->event.count == 3, "three missed expirations are not counted as three");
        break;
    case 3:
        break;
    default:
        cancel_timer(self);
    }
}

SCENARIO("An interval timer keeps its phase and counts missed expirations",
         .uses = USES_TIMERS | USES_CANCEL_TIMER, .promises = WAKELOOP_COUNTS_EXPIRIES)
{
    struct loop *loop = create_loop();

    watch_signal(loop, signal_a, NULL);
    arm_timer(watch_timer(loop, tick), INTERVAL, INTERVAL);
    run(loop);
}

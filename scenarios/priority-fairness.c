/* A loop that polls again after each high callback never reaches the low one. */
#include "scenario.h"

static struct watcher *low;

static void stay_ready_until_low_is_served(struct watcher *self)
{
    if (low->calls > 0)
        take_byte(self);
}

SCENARIO("A busy high priority does not starve a low one",
         .uses = USES_DESCRIPTORS | USES_PRIORITIES | USES_NO_SIGNALS,
         .promises = WAKELOOP_FAIR_PRIORITIES, .depth = UNTIMED)
{
    struct loop *loop = create_loop();
    struct watcher *high = watch_socket(loop, WAKELOOP_READ, stay_ready_until_low_is_served);

    low = watch_socket(loop, WAKELOOP_READ, take_byte);
    set_priority(high, WAKELOOP_HIGH);
    set_priority(low, WAKELOOP_LOW);

    send_byte(high);
    send_byte(low);
    run(loop);
}

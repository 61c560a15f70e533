/* Neither the order of the watches nor its reverse is the order of the priorities. */
#include "scenario.h"

static struct watcher *low;
static struct watcher *normal;
static struct watcher *high;

static void expect_order(struct watcher *self)
{
    take_byte(self);
    expect(high->calls > 0 && (low->calls == 0 || normal->calls > 0),
           "a lower priority was called before a higher one");
}

SCENARIO("Within a pass, higher priorities are called first",
         .uses = USES_DESCRIPTORS | USES_PRIORITIES | USES_NO_SIGNALS, .depth = UNTIMED)
{
    struct loop *loop = create_loop();

    low = watch_socket(loop, WAKELOOP_READ, expect_order);
    high = watch_socket(loop, WAKELOOP_READ, expect_order);
    normal = watch_socket(loop, WAKELOOP_READ, expect_order);
    set_priority(low, WAKELOOP_LOW);
    set_priority(high, WAKELOOP_HIGH);

    send_byte(low);
    send_byte(high);
    send_byte(normal);
    run(loop);
}

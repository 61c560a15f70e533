/* A socket is always writable, so a loop that keeps the old interest never sleeps. */
#include "scenario.h"

static void write_then_read(struct watcher *self)
{
    if ((self->event.ready & WAKELOOP_WRITE) != 0) {
        set_interest(self, WAKELOOP_READ);
        send_byte(self);
        return;
    }
    take_byte(self);
    if (self->calls == 1)
        set_interest(self, WAKELOOP_WRITE);
}

SCENARIO("A watcher turns from reading to writing and back",
         .uses = USES_DESCRIPTORS | USES_SET_INTEREST | USES_SIGNALS_OR_DESCRIPTORS,
         .depth = UNTIMED)
{
    struct loop *loop = create_loop();

    watch_signal(loop, signal_a, NULL);
    send_byte(watch_socket(loop, WAKELOOP_READ, write_then_read));
    signal_at_rest(signal_a, 0);
    run(loop);
}

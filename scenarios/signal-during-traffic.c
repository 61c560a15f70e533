/* A wait that returns for a descriptor may have been about to return for the signal as well. */
#include "scenario.h"

static void echo_once(struct watcher *self)
{
    take_byte(self);
    if (self->calls == 1)
        send_byte(self);
}

SCENARIO("A signal arrives during traffic on a descriptor", .uses = USES_DESCRIPTORS)
{
    struct loop *loop = create_loop();

    watch_signal(loop, signal_a, NULL);
    send_byte(watch_socket(loop, WAKELOOP_READ, echo_once));

    offer(signal_a);
    sweep(true);
    run(loop);
}

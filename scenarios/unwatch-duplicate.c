/*
 * epoll keeps a closed descriptor for as long as a duplicate is open, and it can then no longer be
 * removed. A loop that puts removals off must not spin on it, nor lose a signal as it recovers.
 */
#include <unistd.h>

#include "scenario.h"

static void close_unread(struct watcher *self)
{
    expect(dup(self->descriptor) >= 0, "cannot duplicate a descriptor");
    unwatch(self);
    close(self->descriptor);
    signal_at_rest(signal_a, 0);
    offer(signal_a);
    sweep(true);
}

SCENARIO("A readable descriptor is unwatched and closed, while a duplicate stays open",
         .uses = USES_DESCRIPTORS | USES_UNWATCH | USES_SIGNALS_OR_DESCRIPTORS)
{
    struct loop *loop = create_loop();

    watch_signal(loop, signal_a, NULL);
    send_byte(watch_socket(loop, WAKELOOP_READ, close_unread));
    run(loop);
}

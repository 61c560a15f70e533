/* epoll_pwait, ppoll and pselect leave a signal pending for as long as a descriptor is ready. */
#include "scenario.h"

static struct watcher *signal_watcher;

static void stay_ready_until_signalled(struct watcher *self)
{
    if (self->calls == 1)
        send_signal(signal_a);
    if (signal_watcher->calls > 0)
        take_byte(self);
    let_others_run(); /* a library may take signals on a thread of its own */
}

SCENARIO("A descriptor that is always ready does not starve a signal", .uses = USES_DESCRIPTORS,
         .depth = UNTIMED)
{
    struct loop *loop = create_loop();

    signal_watcher = watch_signal(loop, signal_a, NULL);
    send_byte(watch_socket(loop, WAKELOOP_READ, stay_ready_until_signalled));
    run(loop);
}

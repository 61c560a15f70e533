/* A loop that skips its wait while it has work to do never hears of anything else. */
#include "scenario.h"

static struct watcher *input;
static struct watcher *signal_watcher;

static void wake_again(struct watcher *self)
{
    if (self->calls == 1) {
        send_byte(input);
        send_signal(signal_a);
    }
    if (input->calls == 0 || signal_watcher->calls == 0)
        wake(self);
    let_others_run(); /* a library may take signals on a thread of its own */
}

SCENARIO("A stream of wakes starves neither a descriptor nor a signal",
         .uses = USES_WAKES | USES_DESCRIPTORS | USES_SIGNALS_OR_DESCRIPTORS, .depth = UNTIMED)
{
    struct loop *loop = create_loop();

    input = watch_socket(loop, WAKELOOP_READ, take_byte);
    signal_watcher = watch_signal(loop, signal_a, NULL);
    wake(watch_wake(loop, wake_again));
    run(loop);
}

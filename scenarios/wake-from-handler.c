/* The handler may interrupt the loop, or a wake that holds a lock. */
#include "scenario.h"

static struct watcher *inbox;

static void wake_in_handler(int signal)
{
    (void)signal;
    wake(inbox);
}

static void wake_in_callback(struct watcher *self)
{
    (void)self;
    wake(inbox);
}

SCENARIO("The application's own handler wakes the loop, during a signal's reaction or a wake",
         .uses = USES_WAKES | USES_SIGNALS_OR_DESCRIPTORS, .promises = WAKELOOP_WAKE_IN_HANDLER)
{
    struct loop *loop = create_loop();

    inbox = watch_wake(loop, NULL);
    watch_signal(loop, signal_a, wake_in_callback);
    handle_signal(signal_b, wake_in_handler);
    signal_at_rest(signal_a, 0);

    offer(signal_b);
    sweep(true);
    run(loop);
}

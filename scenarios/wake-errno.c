/*
 * Many loops write to their channel only while they are asleep, and a full channel ends the sleep.
 * So the channel is filled by a handler that has interrupted the sleep, and that then wakes.
 */
#include "scenario.h"

static struct watcher *inbox;

static void flood_and_wake(int signal)
{
    (void)signal;
    flood_with_signal(signal_a);
    wake(inbox);
    if ((operations->promises & WAKELOOP_STOP_IN_HANDLER) != 0)
        stop(inbox->loop);
}

SCENARIO("A wake from a handler finds the channel full, and leaves errno alone", .uses = USES_WAKES,
         .promises = WAKELOOP_WAKE_IN_HANDLER, .depth = UNTIMED)
{
    struct loop *loop = create_loop();

    inbox = watch_wake(loop, NULL);
    watch_signal(loop, signal_a, NULL);
    handle_signal(signal_b, flood_and_wake);
    signal_at_rest(signal_b, 0);
    run(loop);
}

/* Signals and wakes share a channel, and must not share a flag. */
#include "scenario.h"

static struct watcher *inbox;

static void wake_at_rest(void)
{
    await_rest(0);
    sweep(true);
    wake(inbox);
    stand_by();
}

SCENARIO("A signal arrives while a wake is sent and handled", .uses = USES_WAKES)
{
    struct loop *loop = create_loop();

    inbox = watch_wake(loop, NULL);
    watch_signal(loop, signal_a, NULL);
    start_thread(wake_at_rest);

    offer(signal_a);
    run(loop);
}

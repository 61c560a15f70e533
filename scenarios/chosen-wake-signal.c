/* A loop that wakes itself with a signal must then leave its usual one to the application. */
#include "scenario.h"

static struct watcher *inbox;

static void wake_at_rest(void)
{
    await_rest(0);
    wake(inbox);
}

SCENARIO("The loop is told which signal to wake itself with", .uses = USES_WAKES, .depth = UNTIMED)
{
    struct loop *loop = create_loop_with(&(struct wakeloop_options){.wake_signal = signal_b});
    int freed = operations->reserved_signal != 0 ? operations->reserved_signal : signal_a;

    inbox = watch_wake(loop, NULL);
    watch_signal(loop, freed, NULL);
    signal_at_rest(freed, 0);
    start_thread(wake_at_rest);
    run(loop);
}

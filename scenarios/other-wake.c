/* The loop is held at each instruction as it takes its list of wakes, while another joins it. */
#include "scenario.h"

static struct watcher *first;
static struct watcher *second;

static void end_sweep(struct watcher *self)
{
    (void)self;
    sweep(false);
}

static void wake_both(void)
{
    await_rest(0);
    wake(first);
    sweep(true);
    let_others_run();
    wake(second);
}

SCENARIO("Another watcher is woken while the loop takes the first wake",
         .uses = USES_WAKES | USES_NO_SIGNALS)
{
    struct loop *loop = create_loop();

    first = watch_wake(loop, end_sweep);
    second = watch_wake(loop, NULL);
    start_thread(wake_both);
    run(loop);
}

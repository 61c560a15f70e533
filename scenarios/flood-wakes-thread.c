/* A library may use its channel only for a wake from another thread, and only while it runs. */
#include "scenario.h"

static struct watcher *busy;
static struct watcher *rare;

static void flood(void)
{
    flood_with_wakes(busy);
    wake(rare);
}

static void flood_at_rest(void)
{
    await_rest(0);
    flood();
    await_rest(0);
    wake(busy);
}

/* Nothing drains the channel meanwhile, so a sender that blocks never returns. */
static void wait_for_flood(struct watcher *self)
{
    if (self->calls > 1)
        return;
    start_thread(flood);
    join_threads();
    start_thread(flood_at_rest);
}

SCENARIO("Another thread floods the loop with wakes, during a callback and while it sleeps",
         .uses = USES_WAKES | USES_NO_SIGNALS, .depth = UNTIMED)
{
    struct loop *loop = create_loop();

    busy = watch_wake(loop, NULL);
    rare = watch_wake(loop, wait_for_flood);
    wake(rare);
    run(loop);
}

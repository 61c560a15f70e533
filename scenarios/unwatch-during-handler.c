/* What the held handler goes on to record belongs to the old watcher, and not to the next. */
#include "scenario.h"

static void bystander(void)
{
    sweep(true);
    take_signal(quiet_signal);
}

static void expect_one_signal(struct watcher *self)
{
    expect(self->calls == 1 && self->event.count == 1,
           "a new watcher was told of a signal that was sent to the one before it");
}

SCENARIO("A signal is unwatched while its handler is held on another thread, and watched again",
         .uses = USES_UNWATCH, .promises = WAKELOOP_AWAITS_SENDERS | WAKELOOP_RESTORES_STATE)
{
    struct loop *loop = create_loop();

    start_thread(bystander);
    struct watcher *first = watch_signal(loop, quiet_signal, NULL);
    let_others_run();
    sweep(false);

    unwatch(first);
    join_threads();
    watch_signal(loop, quiet_signal, expect_one_signal);
    signal_at_rest(quiet_signal, 0);
    run(loop);
}

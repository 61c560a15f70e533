/*
 * Once the callback has run, its owner may tear everything down, though the sender has not yet
 * returned. It must not go on to a freed loop, a reused descriptor or a signal with no handler.
 */
#include "scenario.h"

static struct watcher *inbox;

static void wake_once(void)
{
    wake(inbox);
}

SCENARIO("The loop is destroyed while the sender of a wake is held midway", .uses = USES_WAKES,
         .promises = WAKELOOP_AWAITS_SENDERS)
{
    rehearse();
    struct loop *loop = create_loop_with(&(struct wakeloop_options){.wake_signal = signal_b});

    inbox = watch_wake(loop, stop_its_loop);
    start_thread(wake_once);

    sweep(true);
    let_others_run();
    sweep(false);
    run(loop);
    destroy_loop(loop);
    reuse_descriptors();
    join_threads();
    expect_nothing_left();
}

/*
 * Once the callback has run, its owner may tear everything down, though the sender has not yet
 * returned. It must not go on to a freed loop, a reused descriptor or a signal with no handler.
 */
#include "scenario.h"

static struct watcher *inbox;
static struct watcher *input;

static void wake_midway(void)
{
    await_rest(0);
    send_byte(input); /* the loop can now run on without the sender's help */
    sweep(true);
    wake(inbox);
    sweep(false);
}

SCENARIO("The loop is destroyed while the sender of a wake is held midway",
         .uses = USES_WAKES | USES_DESCRIPTORS | USES_NO_SIGNALS, .promises = WAKELOOP_AWAITS_WAKES)
{
    rehearse();
    struct loop *loop = create_loop_with(&(struct wakeloop_options){.wake_signal = signal_b});

    inbox = watch_wake(loop, stop_its_loop);
    input = watch_socket(loop, WAKELOOP_READ, take_byte);
    start_thread(wake_midway);
    run(loop);

    destroy_loop(loop);
    reuse_descriptors();
    join_threads();
    expect_nothing_left();
}

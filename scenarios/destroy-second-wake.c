/*
 * A loop that marks a sender with a flag, and not a count, lets a second wake clear the mark of the
 * first. The second is also still pending when the loop goes.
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

SCENARIO("The loop is destroyed after a second wake, while the sender of the first is held midway",
         .uses = USES_WAKES | USES_DESCRIPTORS | USES_NO_SIGNALS, .promises = WAKELOOP_AWAITS_WAKES)
{
    rehearse();
    struct loop *loop = create_loop_with(&(struct wakeloop_options){.wake_signal = signal_b});

    inbox = watch_wake(loop, stop_its_loop);
    input = watch_socket(loop, WAKELOOP_READ, take_byte);
    run_until_called(inbox);
    start_thread(wake_midway);
    run(loop);
    sweep(false);
    wake(inbox);
    destroy_loop(loop);
    reuse_descriptors();
    join_threads();
    expect_nothing_left();
}

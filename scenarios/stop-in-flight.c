/*
 * Waiting for a sender is not enough: destroy must wait before it lets anything go. While it waits,
 * another thread may be given a closed number, and the wake signal may have its default action.
 */
#include "scenario.h"

static struct watcher *input;

static void stop_midway(void)
{
    await_rest(0);
    send_byte(input); /* the loop can now run on without the sender's help */
    sweep(true);
    stop(input->loop);
    sweep(false);
}

SCENARIO("Another thread opens descriptors while destroy waits for the sender of a stop",
         .uses = USES_DESCRIPTORS | USES_NO_SIGNALS,
         .promises = WAKELOOP_STOP_IN_THREAD | WAKELOOP_AWAITS_STOPS)
{
    rehearse();
    struct loop *loop = create_loop_with(&(struct wakeloop_options){.wake_signal = signal_b});

    input = watch_socket(loop, WAKELOOP_READ, take_byte);
    start_thread(stop_midway);
    run(loop);
    sweep(false);

    start_thread(reuse_descriptors);
    destroy_loop(loop);
    join_threads();
    expect_nothing_left();
}

/* Run may return as soon as it sees the flag, while the sender has yet to ring the bell. */
#include "scenario.h"

static struct loop *loop;

static void stop_loop(void)
{
    stop(loop);
}

SCENARIO("The loop is destroyed while the sender of a stop is held midway",
         .promises = WAKELOOP_STOP_IN_THREAD | WAKELOOP_EARLY_STOP | WAKELOOP_AWAITS_SENDERS)
{
    rehearse();
    loop = create_loop_with(&(struct wakeloop_options){.wake_signal = signal_b});
    watch_signal(loop, signal_a, NULL);
    start_thread(stop_loop);

    sweep(true);
    let_others_run();
    sweep(false);
    run(loop);
    destroy_loop(loop);
    reuse_descriptors();
    join_threads();
    expect_nothing_left();
}

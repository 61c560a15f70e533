/* Run may return as soon as it sees the flag, while the sender has yet to wake the loop. */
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

SCENARIO("The loop is destroyed while the sender of a stop is held midway",
         .uses = USES_DESCRIPTORS | USES_NO_SIGNALS,
         .promises = WAKELOOP_STOP_IN_THREAD | WAKELOOP_AWAITS_STOPS)
{
    rehearse();
    input = watch_socket(create_loop(), WAKELOOP_READ, take_byte);
    start_thread(stop_midway);
    run(input->loop);

    destroy_loop(input->loop);
    reuse_descriptors();
    join_threads();
    expect_nothing_left();
}

/* If the two processes still share a channel, one drains what was meant to wake the other. */
#include "scenario.h"

static struct loop *loop;

static void send_at_rest(void)
{
    await_rest(0);
    sweep(true);
    send_signal(signal_a);
}

static void serve(void)
{
    start_thread(send_at_rest);
    run(loop);
}

static void take_over(void)
{
    after_fork(loop);
    serve();
}

SCENARIO("Parent and child both sleep in the loop, and each gets a signal", .uses = USES_AFTER_FORK)
{
    loop = create_loop();
    watch_signal(loop, signal_a, NULL);
    fork_with(loop, take_over);
    serve();
}

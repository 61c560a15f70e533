/* A rebuild has to close the descriptors that it replaces, and take nothing from the parent. */
#include "scenario.h"

static struct loop *loop;

static void run_until_signalled(void)
{
    signal_at_rest(signal_a, 0);
    run(loop);
}

static void take_over_and_destroy(void)
{
    after_fork(loop);
    run_until_signalled();
    destroy_loop(loop);
    expect_nothing_left();
}

SCENARIO("A forked child uses the loop and destroys it, and then the parent goes on",
         .uses = USES_AFTER_FORK, .depth = UNTIMED)
{
    rehearse();
    loop = create_loop();
    watch_signal(loop, signal_a, stop_its_loop);
    run_until_signalled();
    await_exit(fork_with(loop, take_over_and_destroy));
    run_until_signalled();
}

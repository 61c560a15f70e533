/* A rebuild that skips a channel with no watchers yet leaves it shared with the parent. */
#include "scenario.h"

static struct loop *loop;

static void take_over_and_watch(void)
{
    await_rest(0);
    after_fork(loop);
    watch_signal(loop, signal_a, NULL);
    send_signal(signal_a);
    let_others_run(); /* the parent gets the first chance to read a shared channel */
    signal_at_rest(signal_a, 0);
    run(loop);
}

SCENARIO("A process forks before its first watch, and then both sides watch a signal",
         .uses = USES_AFTER_FORK, .depth = UNTIMED)
{
    loop = create_loop();
    fork_with(loop, take_over_and_watch);
    watch_signal(loop, signal_a, NULL);
    run(loop);
}

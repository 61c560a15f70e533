/* A child that drains or edits the descriptors it shares takes the parent's signal away. */
#include "scenario.h"

static struct loop *loop;

static void destroy_copy(void)
{
    destroy_loop(loop);
}

SCENARIO("A process forks with a signal pending, and the child only destroys its copy",
         .promises = WAKELOOP_FORK_DESTROY, .depth = UNTIMED)
{
    loop = create_loop();
    run_until_called(watch_signal(loop, signal_a, NULL));
    send_signal(signal_a);
    await_exit(fork_with(loop, destroy_copy));
    signal_at_rest(signal_a, 0);
    run(loop);
}

/* What loops share, such as the handler for SIGCHLD, must stay until its last user has gone. */
#include "scenario.h"

static void exit_at_rest(void)
{
    await_rest(0);
}

SCENARIO("A second loop comes and goes, and the first keeps its signals and children",
         .promises = WAKELOOP_SEVERAL_LOOPS)
{
    struct loop *older = create_loop();

    watch_signal(older, signal_a, NULL);
    if (operations->watch_child != NULL)
        watch_child(older, fork_child(exit_at_rest, 0), NULL);

    offer(signal_a);
    sweep(true);
    destroy_loop(create_loop());
    sweep(false);

    signal_at_rest(signal_a, 0);
    run(older);
}

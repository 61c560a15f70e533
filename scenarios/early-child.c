/* Its SIGCHLD may come before the loop listens, so the watch must look too, and in that order. */
#include "scenario.h"

SCENARIO("A child exits before it is watched, or while the watch is set up",
         .uses = USES_CHILDREN | USES_NO_SIGNALS, .promises = WAKELOOP_EARLY_CHILD)
{
    struct loop *loop = create_loop();

    keep_loop_alive(loop);
    pid_t child = fork_child(NULL, 0);

    sweep(true);
    watch_child(loop, child, NULL);
    sweep(false);
    run(loop);
}

/* The second child may exit just after the loop has asked about it. */
#include "scenario.h"

SCENARIO("A second child exits during the reaction to the first", .uses = USES_CHILDREN)
{
    struct loop *loop = create_loop();

    watch_signal(loop, signal_a, NULL);
    pid_t first = fork_child(NULL, 0);
    watch_child(loop, first, NULL);
    await_exit(first);
    watch_child(loop, fork_child(NULL, 0), NULL);

    sweep(true);
    run(loop);
}

/* A SIGCHLD does not say that this child has exited, and waitpid gives 0 for one that has not. */
#include "scenario.h"

static void outlive_sibling(void)
{
    await_rest(0);
}

SCENARIO("One child's exit is not taken for that of another",
         .uses = USES_CHILDREN | USES_NO_SIGNALS, .depth = UNTIMED)
{
    struct loop *loop = create_loop();

    keep_loop_alive(loop);
    watch_child(loop, fork_child(outlive_sibling, 7), NULL);
    await_exit(fork_child(NULL, 0));
    run(loop);
}

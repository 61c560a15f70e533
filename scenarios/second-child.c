/* The second child may exit just after the loop has asked about it. */
#include "scenario.h"

SCENARIO("A second child exits during the reaction to the first",
         .uses = USES_CHILDREN | USES_NO_SIGNALS)
{
    struct loop *loop = create_loop();

    keep_loop_alive(loop);
    pid_t first = fork_child(NULL, 0);
    watch_child(loop, first, NULL);
    await_exit(first);
    /* A loop may yield as it adds the watcher, and the child must outlive that. */
    watch_child(loop, fork_child(let_others_run, 0), NULL);

    sweep(true);
    run(loop);
}

/* SIGCHLD does not queue, so one waitpid for each signal leaves children behind. */
#include "scenario.h"

enum {
    CHILDREN = 3
};

SCENARIO("Several children exit before one SIGCHLD is handled", .uses = USES_CHILDREN)
{
    struct loop *loop = create_loop();
    pid_t children[CHILDREN];

    watch_signal(loop, signal_a, NULL);
    for (int i = 0; i < CHILDREN; i++) {
        children[i] = fork_child(NULL, 0);
        watch_child(loop, children[i], NULL);
    }
    for (int i = 0; i < CHILDREN; i++)
        await_exit(children[i]);
    run(loop);
}

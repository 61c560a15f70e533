/* SIGCHLD does not queue, so one waitpid for each signal leaves children behind. */
#include <unistd.h>

#include "scenario.h"

enum {
    CHILDREN = 3
};

static int gate[2];

/* A child that exited before its watch would be found without any SIGCHLD. */
static void wait_at_gate(void)
{
    char byte;

    close(gate[1]);
    expect(read(gate[0], &byte, 1) == 0, "the gate did not open");
}

SCENARIO("Several children exit before one SIGCHLD is handled",
         .uses = USES_CHILDREN | USES_NO_SIGNALS, .depth = UNTIMED)
{
    struct loop *loop = create_loop();
    pid_t children[CHILDREN];

    expect(pipe(gate) == 0, "cannot make a pipe");
    keep_loop_alive(loop);
    for (int i = 0; i < CHILDREN; i++) {
        children[i] = fork_child(wait_at_gate, 0);
        watch_child(loop, children[i], NULL);
    }
    close(gate[1]);
    for (int i = 0; i < CHILDREN; i++)
        await_exit(children[i]);
    run(loop);
}

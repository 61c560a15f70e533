/* A SIGCHLD may be for any child, so the loop must ask after its own without waiting. */
#include "scenario.h"

static void outlive_signal(void)
{
    await_rest(0);
}

SCENARIO("A signal is reported while a watched child runs on after another's exit",
         .uses = USES_CHILDREN | USES_SIGNALS_OR_DESCRIPTORS, .depth = UNTIMED)
{
    struct loop *loop = create_loop();

    watch_signal(loop, signal_a, NULL);
    signal_at_rest(signal_a, 0);
    watch_child(loop, fork_child(outlive_signal, 0), NULL);
    await_exit(fork_child(NULL, 0));
    run(loop);
}

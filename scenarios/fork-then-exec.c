/* A rebuild makes descriptors in its own way, and dup2 clears the close-on-exec flag. */
#include "scenario.h"

static struct loop *loop;

static void take_over_and_exec(void)
{
    after_fork(loop);
    signal_at_rest(signal_a, 0);
    run(loop); /* a library may put the rebuild off until now */
    exec_and_inspect();
}

SCENARIO("No descriptor of a loop that was rebuilt after a fork survives an exec",
         .uses = USES_AFTER_FORK, .promises = WAKELOOP_EXEC_DESCRIPTORS, .depth = UNTIMED)
{
    loop = create_loop();
    watch_signal(loop, signal_a, stop_its_loop);
    await_exit(fork_with(loop, take_over_and_exec));
}

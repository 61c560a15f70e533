/* A mask and an ignored signal survive exec, and few programs think to reset them. */
#include "scenario.h"

static struct loop *loop;

static void start_program(void)
{
    if (operations->before_exec != NULL)
        before_exec(loop);
    exec_and_inspect();
}

SCENARIO("A program that a child executes inherits nothing from the loop",
         .promises = WAKELOOP_CLOSE_ON_EXEC, .depth = UNTIMED)
{
    block_signal(SIGPIPE);
    loop = create_loop();
    watch_signal(loop, signal_a, NULL);
    await_exit(fork_child(start_program, 0));

    signal_at_rest(signal_a, 0);
    run(loop);
}

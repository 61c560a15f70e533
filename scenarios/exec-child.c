/* A mask and an ignored signal survive exec, and few programs think to reset them. */
#include "scenario.h"

static struct loop *loop;

static void start_program(void)
{
    if (loop_supports(USES_BEFORE_EXEC))
        before_exec(loop);
    exec_and_inspect_mask();
}

/* A library may change the mask only while it runs, or only from its first run on. */
static void spawn_and_stop(struct watcher *self)
{
    if (self->calls > 1)
        return;
    await_exit(fork_child(start_program, 0));
    stop(loop);
}

SCENARIO("A program that a child executes inherits nothing from the loop",
         .uses = USES_SIGNALS_OR_DESCRIPTORS, .promises = WAKELOOP_CLOSE_ON_EXEC, .depth = UNTIMED)
{
    block_signal(SIGPIPE);
    loop = create_loop();
    watch_signal(loop, signal_a, spawn_and_stop);
    signal_at_rest(signal_a, 0);
    run(loop);
    await_exit(fork_child(start_program, 0));

    signal_at_rest(signal_a, 0);
    run(loop);
}

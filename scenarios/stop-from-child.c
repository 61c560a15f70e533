/* A loop that reaps its children just before it waits has to look for a stop in between. */
#include "scenario.h"

static void exit_at_rest(void)
{
    await_rest(0);
}

SCENARIO("The callback for a child's exit stops the loop", .uses = USES_CHILDREN | USES_NO_SIGNALS,
         .depth = UNTIMED)
{
    struct loop *loop = create_loop();

    watch_child(loop, fork_child(exit_at_rest, 0), stop_its_loop);
    run(loop);
}

/* Whatever a library keeps in globals must not tell a new loop that its work is already done. */
#include "scenario.h"

static void exit_at_rest(void)
{
    await_rest(0);
}

SCENARIO("A loop is destroyed with a signal pending, and a new one watches the same signal")
{
    struct loop *loop = create_loop();

    watch_signal(loop, quiet_signal, stop_its_loop);
    signal_at_rest(quiet_signal, 0);
    run(loop);
    send_signal(quiet_signal);

    offer(quiet_signal);
    sweep(true);
    destroy_loop(loop);
    sweep(false);

    loop = create_loop();
    watch_signal(loop, quiet_signal, NULL);
    if (operations->watch_child != NULL)
        watch_child(loop, fork_child(exit_at_rest, 0), NULL);
    signal_at_rest(quiet_signal, 0);
    run(loop);
}

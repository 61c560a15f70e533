/* The handler may run on any thread that does not block the signal, while the loop goes on. */
#include "scenario.h"

static void bystander(void)
{
    await_rest(0);
    sweep(true);
    signal_at_rest(signal_a, 0);
    stand_by();
}

SCENARIO("A signal lands on another thread, which is held midway through the handler", .depth = 2)
{
    struct loop *loop = create_loop();

    start_thread(bystander);
    watch_signal(loop, signal_a, NULL);

    offer(signal_a);
    run(loop);
}

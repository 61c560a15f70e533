/* The handler may run on any thread that does not block the signal, while the loop goes on. */
#include "scenario.h"

static void bystander(void)
{
    await_rest(0);
    sweep(true);
    take_signal(signal_a);
    await_rest(0);
    sweep(false);
    take_signal(signal_a);
}

SCENARIO("A signal lands on another thread, which is held midway through the handler")
{
    struct loop *loop = create_loop();

    start_thread(bystander);
    watch_signal(loop, signal_a, NULL);

    offer(signal_a);
    run(loop);
}

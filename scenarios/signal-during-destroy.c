/* The handler must be gone before its channel and its tables are. */
#include "scenario.h"

SCENARIO("A signal is pending, or arrives, while the loop is destroyed")
{
    rehearse();
    struct loop *loop = create_loop();

    run_until_called(watch_signal(loop, quiet_signal, NULL));
    send_signal(quiet_signal);

    offer(quiet_signal);
    sweep(true);
    destroy_loop(loop);
    sweep(false);

    reuse_descriptors();
    send_signal(quiet_signal);
    expect_nothing_left();
}

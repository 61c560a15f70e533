/* Putting back the defaults is not the same as putting back what was there. */
#include "scenario.h"

SCENARIO("Destroy puts back the application's handler, ignored signal and mask",
         .promises = WAKELOOP_RESTORES_STATE, .depth = UNTIMED)
{
    rehearse();
    handle_signal(signal_a, NULL);
    handle_signal(signal_b, SIG_IGN);
    block_signal(quiet_signal);

    struct loop *loop = create_loop();
    watch_signal(loop, signal_a, NULL);
    watch_signal(loop, signal_b, NULL);
    watch_signal(loop, quiet_signal, NULL);
    block_signal(SIGPIPE);

    destroy_loop(loop);
    expect_nothing_left();
}

/* Unblocking a signal that is still pending hands it to its default action, which kills. */
#include "scenario.h"

SCENARIO("The loop is destroyed with a signal and a wake that it never handled",
         .promises = WAKELOOP_DROPS_PENDING, .depth = UNTIMED)
{
    rehearse();
    struct loop *loop = create_loop_with(&(struct wakeloop_options){.wake_signal = signal_b});

    watch_signal(loop, signal_a, NULL);
    send_signal(signal_a);
    if (loop_supports(USES_WAKES))
        wake(watch_wake(loop, NULL));

    destroy_loop(loop);
    expect_nothing_left();
}

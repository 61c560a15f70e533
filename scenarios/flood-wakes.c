/* A wake that finds the channel full must neither block nor be dropped, nor crowd out a signal. */
#include "scenario.h"

SCENARIO("Wakes fill the wake channel, and then a signal and another wake arrive",
         .uses = USES_WAKES | USES_SIGNALS_OR_DESCRIPTORS, .depth = UNTIMED)
{
    struct loop *loop = create_loop();
    struct watcher *busy = watch_wake(loop, NULL);
    struct watcher *rare = watch_wake(loop, NULL);

    watch_signal(loop, signal_a, NULL);
    run_until_called(busy);

    errno = EDOM;
    flood_with_wakes(busy);
    wake(rare);
    expect(errno == EDOM || !loop_promises(WAKELOOP_WAKE_IN_HANDLER), "wake changed errno");
    send_signal(signal_a);
    run(loop);
}

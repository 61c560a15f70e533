/* epoll_pwait with a zero timeout never delivers a pending signal. */
#include "scenario.h"

enum {
    PASSES = 4 /* a loop may need one to fetch the signal and another to call back */
};

SCENARIO("A pass that may not sleep still delivers a pending signal", .uses = USES_RUN_ONCE,
         .depth = UNTIMED)
{
    struct loop *loop = create_loop();
    struct watcher *signal = watch_signal(loop, signal_a, NULL);

    send_signal(signal_a);
    for (int i = 0; i < PASSES && signal->calls == 0; i++) {
        let_others_run();
        run_once(loop, 0);
    }
    expect(signal->calls > 0, "%d polling passes did not deliver a pending signal", PASSES);
}

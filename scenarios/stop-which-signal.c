/* The answer of one run must not linger into the next. */
#include "scenario.h"

SCENARIO("Run tells which signal stopped it", .uses = USES_STOP_ON_SIGNAL, .depth = UNTIMED)
{
    struct loop *loop = create_loop();

    stop_on_signal(loop, SIGINT);
    stop_on_signal(loop, SIGTERM);
    watch_signal(loop, signal_a, stop_its_loop);

    signal_at_rest(SIGINT, 0);
    expect(run(loop) == SIGINT, "run did not give SIGINT");
    signal_at_rest(SIGTERM, 0);
    expect(run(loop) == SIGTERM, "run did not give SIGTERM");
    signal_at_rest(signal_a, 0);
    expect(run(loop) == 0, "run gave a signal after a plain stop");
}

/* The usual way out of a daemon, which must work from the moment it is asked for. */
#include "scenario.h"

SCENARIO("SIGTERM ends the run, even if it comes before it", .uses = USES_STOP_ON_SIGNAL)
{
    struct loop *loop = create_loop();

    stop_on_signal(loop, SIGTERM);
    signal_at_rest(SIGTERM, 0);

    offer(SIGTERM);
    sweep(true);
    for (;;)
        expect(run(loop) == SIGTERM, "run did not give SIGTERM");
}

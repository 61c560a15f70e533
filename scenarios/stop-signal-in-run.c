/* A handler that only sets a flag is missed if it comes between the test of it and the wait. */
#include "scenario.h"

/* Only now is the loop surely running. */
static void begin(struct watcher *self)
{
    (void)self;
    signal_at_rest(SIGTERM, 0);
    offer(SIGTERM);
    sweep(true);
}

SCENARIO("SIGTERM arrives as a running loop goes back to sleep", .uses = USES_STOP_ON_SIGNAL)
{
    struct loop *loop = create_loop();

    stop_on_signal(loop, SIGTERM);
    watch_signal(loop, signal_a, begin);
    signal_at_rest(signal_a, 0);
    expect(run(loop) == SIGTERM, "run did not give SIGTERM");
    block_signal(SIGTERM); /* a library may have given it back already */
}

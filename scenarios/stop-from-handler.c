/* Setting the flag is not enough: the loop may have tested it already. */
#include "scenario.h"

static struct loop *loop;

static void stop_in_handler(int signal)
{
    (void)signal;
    stop(loop);
}

/* Only now is the loop surely running. */
static void begin(struct watcher *self)
{
    (void)self;
    signal_at_rest(signal_b, 0);
    offer(signal_b);
    sweep(true);
}

SCENARIO("The application's own handler stops the loop", .uses = USES_SIGNALS_OR_DESCRIPTORS,
         .promises = WAKELOOP_STOP_IN_HANDLER)
{
    loop = create_loop();
    handle_signal(signal_b, stop_in_handler);
    watch_signal(loop, signal_a, begin);
    signal_at_rest(signal_a, 0);
    run(loop);
}

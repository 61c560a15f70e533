/* The descriptor stays ready all through the nested run, which must sleep and not spin. */
#include "scenario.h"

static void run_nested(struct watcher *self)
{
    if (self->calls == 1) {
        send_byte(self);
        signal_at_rest(signal_a, 0);
        sweep(true);
        run(self->loop);
    }
    take_byte(self);
}

SCENARIO("A descriptor's callback runs the loop again without reading",
         .uses = USES_DESCRIPTORS | USES_SIGNALS_OR_DESCRIPTORS,
         .promises = WAKELOOP_NESTED_RUN | WAKELOOP_HOLDS_LEVELS)
{
    struct loop *loop = create_loop();

    watch_signal(loop, signal_a, stop_its_loop_once);
    send_byte(watch_socket(loop, WAKELOOP_READ, run_nested));

    offer(signal_a);
    run(loop);
}

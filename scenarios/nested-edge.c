/* The kernel reports the edge once, to the nested run, which has to keep it for later. */
#include "scenario.h"

static void run_nested(struct watcher *self)
{
    if (self->calls == 1) {
        send_byte(self);
        signal_at_rest(signal_a, 0);
        sweep(true);
        run(self->loop);
    } else {
        stop(self->loop); /* so that the edge is judged apart from how far a stop reaches */
    }
}

SCENARIO("An edge arrives during a run nested in its own callback",
         .uses = USES_DESCRIPTORS | USES_SIGNALS_OR_DESCRIPTORS,
         .promises = WAKELOOP_NESTED_RUN | WAKELOOP_HOLDS_EDGES | WAKELOOP_EDGE_TRIGGERS)
{
    struct loop *loop = create_loop();

    watch_signal(loop, signal_a, stop_its_loop_once);
    send_byte(watch_socket(loop, WAKELOOP_READ | WAKELOOP_EDGE, run_nested));

    offer(signal_a);
    run(loop);
    run(loop);
}

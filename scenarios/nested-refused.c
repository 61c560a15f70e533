/* A refusal must not keep a lock, end the outer run, or forget that the loop is running. */
#include "scenario.h"

static void try_to_nest(struct loop *loop)
{
    if (loop_promises(WAKELOOP_NESTED_RUN)) {
        signal_at_rest(signal_b, 0);
        run(loop);
    } else {
        expect(operations->run(loop->handle) < 0, "a nested run was not refused");
    }
}

static void try_twice(struct watcher *self)
{
    if (self->calls > 1)
        return;
    try_to_nest(self->loop);
    try_to_nest(self->loop);
    send_signal(signal_a);
    signal_at_rest(signal_a, 0);
}

SCENARIO("A nested run is refused or completed, twice, and the outer run goes on",
         .uses = USES_SIGNALS_OR_DESCRIPTORS,
         .promises = ANY_PROMISE_OF(WAKELOOP_NESTED_RUN | WAKELOOP_REFUSES_NESTING),
         .depth = UNTIMED)
{
    struct loop *loop = create_loop();

    watch_signal(loop, signal_a, try_twice);
    watch_signal(loop, signal_b, stop_its_loop);
    signal_at_rest(signal_a, 0);
    run(loop);
}

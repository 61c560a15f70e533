/* By now the loop has set up whatever it leaves until run, so only the race with its sleep is left.
 */
#include "scenario.h"

static void start_child(struct watcher *self)
{
    watch_child(self->loop, fork_child(NULL, 0), NULL);
    sweep(true);
}

SCENARIO("A callback starts a child, which exits as the loop goes back to sleep",
         .uses = USES_CHILDREN | USES_SIGNALS_OR_DESCRIPTORS)
{
    struct loop *loop = create_loop();

    watch_signal(loop, signal_a, start_child);
    signal_at_rest(signal_a, 0);
    run(loop);
}

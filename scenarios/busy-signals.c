/* A loop that reads signals until there are none left never gets to its descriptors. */
#include "scenario.h"

static struct watcher *input;

static void signal_again(struct watcher *self)
{
    if (self->calls == 1)
        send_byte(input);
    if (input->calls == 0)
        send_signal(signal_a);
}

SCENARIO("A stream of signals does not starve a descriptor", .uses = USES_DESCRIPTORS,
         .depth = UNTIMED)
{
    struct loop *loop = create_loop();

    input = watch_socket(loop, WAKELOOP_READ, take_byte);
    watch_signal(loop, signal_a, signal_again);
    send_signal(signal_a);
    run(loop);
}

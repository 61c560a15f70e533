/* Each callback reads one byte, so the other must be reported again without a new write. */
#include "scenario.h"

static struct watcher *input;

static void write_at_rest(void)
{
    await_rest(0);
    sweep(true);
    send_byte(input);
    send_byte(input);
}

SCENARIO("A descriptor is reported for as long as it is readable",
         .uses = USES_DESCRIPTORS | USES_NO_SIGNALS)
{
    struct loop *loop = create_loop();

    input = watch_socket(loop, WAKELOOP_READ, take_byte);
    start_thread(write_at_rest);
    run(loop);
}

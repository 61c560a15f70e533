/* Nothing is ever read, so a loop that reports the level calls back with no cause. */
#include "scenario.h"

static struct watcher *input;

static void write_twice(void)
{
    await_rest(0);
    send_byte(input);
    sweep(true);
    let_others_run();
    send_byte(input);
}

SCENARIO("An edge-triggered descriptor is reported once for each write",
         .uses = USES_DESCRIPTORS | USES_NO_SIGNALS, .promises = WAKELOOP_EDGE_TRIGGERS)
{
    struct loop *loop = create_loop();

    input = watch_socket(loop, WAKELOOP_READ | WAKELOOP_EDGE, NULL);
    start_thread(write_twice);
    run(loop);
}

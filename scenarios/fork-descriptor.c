/* As a daemon does. The new epoll set needs every descriptor that the old one had. */
#include "scenario.h"

static struct loop *loop;
static struct watcher *input;

static void take_over(void)
{
    if (loop_promises(WAKELOOP_CHECKS_FORK))
        expect_error(operations->run(loop->handle), ECHILD, "running the loop before after_fork");
    after_fork(loop);
    send_byte(input);
    run(loop);
}

SCENARIO("A forked child hears its descriptors once it has called after_fork",
         .uses = USES_AFTER_FORK | USES_DESCRIPTORS | USES_NO_SIGNALS, .depth = UNTIMED)
{
    loop = create_loop();
    input = watch_socket(loop, WAKELOOP_READ, take_byte);
    run_until_called(input);
    fork_with(loop, take_over);
    stand_by();
}

/* As a daemon does. The new epoll set needs every descriptor that the old one had. */
#include "scenario.h"

static struct loop *loop;
static struct watcher *input;

static void take_over(void)
{
    expect_error(operations->run(loop->handle), ECHILD, "running the loop before after_fork");
    after_fork(loop);
    send_byte(input);
    run(loop);
}

SCENARIO("A forked child cannot run the loop until after_fork, and then hears its descriptors",
         .uses = USES_AFTER_FORK | USES_DESCRIPTORS, .promises = WAKELOOP_CHECKS_ARGUMENTS,
         .depth = UNTIMED)
{
    loop = create_loop();
    input = watch_socket(loop, WAKELOOP_READ, take_byte);
    fork_with(loop, take_over);
    stand_by();
}

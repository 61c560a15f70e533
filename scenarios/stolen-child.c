/* The status is gone, but whoever waits for the callback must not be left waiting. */
#include <sys/wait.h>

#include "scenario.h"

static void expect_no_status(struct watcher *self)
{
    expect_error(self->event.status, ECHILD, "the status of a child that someone else reaped");
}

SCENARIO("A watched child that someone else reaps is still reported",
         .uses = USES_CHILDREN | USES_NO_SIGNALS,
         .promises = WAKELOOP_SPARES_CHILDREN | WAKELOOP_CHECKS_CHILDREN, .depth = UNTIMED)
{
    struct loop *loop = create_loop();
    pid_t child = fork_child(NULL, 0);

    watch_child(loop, child, expect_no_status);
    await_exit(child);
    waitpid(child, NULL, 0);
    run(loop);
}

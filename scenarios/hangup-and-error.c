/* The kernel reports these without being asked, and goes on until the watcher goes. */
#include "scenario.h"

static void expect_hangup(struct watcher *self)
{
    expect((self->event.ready & WAKELOOP_HANGUP) != 0, "a pipe with no writer is no hang-up");
    unwatch(self);
}

static void expect_broken_pipe(struct watcher *self)
{
    expect((self->event.ready & WAKELOOP_ERROR) != 0, "a pipe with no reader is no error");
    unwatch(self);
}

SCENARIO("A hang-up and an error are reported",
         .uses = USES_DESCRIPTORS | USES_UNWATCH | USES_NO_SIGNALS,
         .promises = WAKELOOP_REPORTS_HANGUP, .depth = UNTIMED)
{
    struct loop *loop = create_loop();

    keep_loop_alive(loop);
    close_peer(watch_pipe(loop, WAKELOOP_READ, expect_hangup));
    close_peer(watch_pipe(loop, WAKELOOP_WRITE, expect_broken_pipe));
    run(loop);
}

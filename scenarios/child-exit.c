/* The child exits at each instruction of the loop on its way to sleep. */
#include <sys/wait.h>

#include "scenario.h"

enum {
    STATUS = 7
};

static pid_t child;

static void expect_no_zombie(struct watcher *self)
{
    (void)self;
    expect_reaped(child);
}

static void expect_status(struct watcher *self)
{
    sweep(false);
    expect(WIFEXITED(self->event.status) && WEXITSTATUS(self->event.status) == STATUS,
           "a child's exit status was given as %#x", (unsigned)self->event.status);
    signal_at_rest(signal_a, 0);
}

SCENARIO("A child's exit is reported with its status, and it is reaped",
         .uses = USES_CHILDREN | USES_SIGNALS_OR_DESCRIPTORS)
{
    struct loop *loop = create_loop();

    watch_signal(loop, signal_a, expect_no_zombie);
    child = fork_child(NULL, STATUS);
    watch_child(loop, child, expect_status);

    sweep(true);
    run(loop);
}

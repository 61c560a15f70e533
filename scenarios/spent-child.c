#include <sys/wait.h>

#include "scenario.h"

static pid_t stranger;

static void fork_stranger(struct watcher *self)
{
    (void)self;
    stranger = fork_child(NULL, 0);
    await_exit(stranger);
    signal_at_rest(signal_a, 0);
}

static void reap_stranger(struct watcher *self)
{
    (void)self;
    expect(waitpid(stranger, NULL, WNOHANG) == stranger, "the loop reaped a child nobody watches");
}

SCENARIO("A watcher whose child has been reported leaves later children alone",
         .uses = USES_CHILDREN | USES_SIGNALS_OR_DESCRIPTORS, .promises = WAKELOOP_SPARES_CHILDREN,
         .depth = UNTIMED)
{
    struct loop *loop = create_loop();

    watch_signal(loop, signal_a, reap_stranger);
    watch_child(loop, fork_child(NULL, 0), fork_stranger);
    run(loop);
}

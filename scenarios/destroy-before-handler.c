/*
 * The kernel may have chosen a handler for a thread that has yet to run its first instruction.
 * Restoring the disposition does not call that handler back, so it can start at any point of the
 * teardown. Here a handler of our own holds the thread at that moment, which saves a timed event.
 */
#include "scenario.h"

static struct sigaction loops_action;

static void start_late(int signal, siginfo_t *info, void *context)
{
    sigaction(signal, &loops_action, NULL);
    let_others_run();
    if ((loops_action.sa_flags & SA_SIGINFO) != 0)
        loops_action.sa_sigaction(signal, info, context);
    else
        loops_action.sa_handler(signal);
    sweep(false);
}

static void bystander(void)
{
    sigaction(quiet_signal, NULL, &loops_action);
    if (loops_action.sa_handler == SIG_DFL || loops_action.sa_handler == SIG_IGN) {
        let_others_run();
        return;
    }

    struct sigaction delayed = loops_action;
    delayed.sa_sigaction = start_late;
    delayed.sa_flags |= SA_SIGINFO;
    sigaction(quiet_signal, &delayed, NULL);
    take_signal(quiet_signal);
}

SCENARIO("A handler starts on another thread while its signal is unwatched, and the loop destroyed",
         .uses = USES_UNWATCH, .promises = WAKELOOP_AWAITS_SENDERS, .depth = 2)
{
    rehearse();
    struct loop *loop = create_loop();

    start_thread(bystander);
    struct watcher *watcher = watch_signal(loop, quiet_signal, NULL);
    let_others_run();

    sweep(true);
    unwatch(watcher);
    sweep(false);

    destroy_loop(loop);
    reuse_descriptors();
    join_threads();
    expect_nothing_left();
}

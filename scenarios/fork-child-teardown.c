/* The epoll set and the signalfd are shared, so what the child changes there the parent loses. */
#include "scenario.h"

static struct loop *loop;
static struct watcher *signal_watcher;
static struct watcher *input;
static struct watcher *inbox;

static void meddle(void)
{
    wake(inbox);
    stop(loop);
    unwatch(signal_watcher);
    unwatch(input);
    destroy_loop(loop);
}

SCENARIO("A forked child wakes, stops and destroys its copy, and the parent is undisturbed",
         .uses = USES_UNWATCH | USES_DESCRIPTORS | USES_WAKES, .promises = WAKELOOP_FORK_ISOLATED,
         .depth = UNTIMED)
{
    loop = create_loop();
    signal_watcher = watch_signal(loop, signal_a, NULL);
    input = watch_socket(loop, WAKELOOP_READ, take_byte);
    inbox = watch_wake(loop, NULL);
    run_until_called(signal_watcher);
    await_exit(fork_with(loop, meddle));

    send_byte(input);
    signal_at_rest(signal_a, 0);
    run(loop);
}

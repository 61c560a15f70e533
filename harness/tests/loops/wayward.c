/* A loop on sigwaitinfo that goes wrong, in the way that $FAULT names, whatever the timing. */
#include <fcntl.h>
#include <signal.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "wakeloop.h"

struct wakeloop_watcher {
    wakeloop_callback *callback;
    void *data;
};

struct wakeloop {
    sigset_t watched;
    struct wakeloop_watcher watchers[NSIG];
};

static bool fault_is(const char *name)
{
    const char *fault = getenv("FAULT");

    return fault && strcmp(fault, name) == 0;
}

static int create(struct wakeloop **loop, const struct wakeloop_options *options)
{
    static struct wakeloop only_loop;

    (void)options;
    *loop = &only_loop;
    return sigemptyset(&only_loop.watched);
}

static int watch_signal(struct wakeloop *loop, int signal, wakeloop_callback *callback, void *data,
                        struct wakeloop_watcher **watcher)
{
    loop->watchers[signal] = (struct wakeloop_watcher){callback, data};
    *watcher = &loop->watchers[signal];
    sigaddset(&loop->watched, signal);
    return sigprocmask(SIG_BLOCK, &loop->watched, NULL);
}

static void hesitate(void)
{
    const char *lifeline = getenv("LIFELINE");

    if (lifeline && open(lifeline, O_WRONLY) < 0)
        abort();
    if (fault_is("deaf"))
        pause();
    if (fault_is("naps"))
        usleep(50000);
    if (fault_is("dies"))
        raise(SIGKILL);
    if (fault_is("exits"))
        _exit(EXIT_SUCCESS);
    for (clock_t start = clock(); fault_is("slow") && clock() - start < CLOCKS_PER_SEC / 50;) {
    }
    while (fault_is("spins")) {
    }
}

static int run(struct wakeloop *loop)
{
    while (!fault_is("returns")) {
        struct wakeloop_event event = {.count = 1, .signal = sigwaitinfo(&loop->watched, NULL)};

        hesitate();
        for (bool again = event.signal > 0; again; again = fault_is("repeats"))
            loop->watchers[event.signal].callback(&event, loop->watchers[event.signal].data);
    }
    return 0;
}

static void do_nothing(struct wakeloop *loop)
{
    (void)loop;
}

const struct wakeloop_ops wakeloop_module = {
    .interface = WAKELOOP_INTERFACE,
    .name = "wayward",
    .create = create,
    .destroy = do_nothing,
    .watch_signal = watch_signal,
    .run = run,
    .stop = do_nothing,
};

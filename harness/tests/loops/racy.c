/* A user's first loop: only the operations that are required, and one signal at a time. */
#include <signal.h>
#include <stdbool.h>
#include <stddef.h>

#include "wakeloop.h"

#ifndef CLOSE_THE_RACE
#define CLOSE_THE_RACE false
#endif

struct wakeloop_watcher {
    int signal;
    wakeloop_callback *callback;
    void *data;
};

struct wakeloop {
    struct wakeloop_watcher watcher;
    bool stopped;
};

static struct wakeloop only_loop;
static volatile sig_atomic_t pending;

static void note_signal(int signal)
{
    (void)signal;
    pending = 1;
}

static int create(struct wakeloop **loop, const struct wakeloop_options *options)
{
    (void)options;
    *loop = &only_loop;
    return 0;
}

static void destroy(struct wakeloop *loop)
{
    *loop = (struct wakeloop){0};
}

static int watch_signal(struct wakeloop *loop, int signal, wakeloop_callback *callback, void *data,
                        struct wakeloop_watcher **watcher)
{
    struct sigaction action = {.sa_handler = note_signal};

    loop->watcher = (struct wakeloop_watcher){signal, callback, data};
    *watcher = &loop->watcher;
    sigaddset(&action.sa_mask, signal);
    if (CLOSE_THE_RACE)
        sigprocmask(SIG_BLOCK, &action.sa_mask, NULL);
    return sigaction(signal, &action, NULL);
}

static int run(struct wakeloop *loop)
{
    const struct wakeloop_event event = {.count = 1, .signal = loop->watcher.signal};
    sigset_t none;

    sigemptyset(&none);
    while (!loop->stopped) {
        while (!pending)
            sigsuspend(&none);
        pending = 0;
        loop->watcher.callback(&event, loop->watcher.data);
    }
    return 0;
}

static void stop(struct wakeloop *loop)
{
    loop->stopped = true;
}

const struct wakeloop_ops wakeloop_module = {
    .interface = WAKELOOP_INTERFACE,
    .name = "racy",
    .create = create,
    .destroy = destroy,
    .watch_signal = watch_signal,
    .run = run,
    .stop = stop,
};

/*
 * A fifth loop: a socket pair wakes it, and it counts deliveries.
 *
 * Part two's answers go after these colons.
 *   library:
 *   scenario:
 *   kind:
 */
#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <sys/socket.h>
#include <unistd.h>

#include "wakeloop.h"

struct wakeloop_watcher {
    wakeloop_callback *callback;
    void *data;
};

/* One loop at a time, and one watcher for each signal, are enough here. */
static struct wakeloop {
    struct wakeloop_watcher watchers[NSIG];
    bool stopped;
} only_loop;

static volatile sig_atomic_t caught;

static void on_signal(int number)
{
    caught = number;
}

static int create(struct wakeloop **loop, const struct wakeloop_options *options)
{
    (void)options;
    *loop = &only_loop;
    return 0;
}

static void destroy(struct wakeloop *loop)
{
    (void)loop;
}

static int watch_signal(struct wakeloop *loop, int number, wakeloop_callback *callback, void *data,
                        struct wakeloop_watcher **watcher)
{
    struct sigaction action = {.sa_handler = on_signal, .sa_flags = SA_RESTART};

    if (number < 1 || number >= NSIG)
        return -EINVAL;
    *watcher = &loop->watchers[number];
    **watcher = (struct wakeloop_watcher){callback, data};
    return sigaction(number, &action, NULL) < 0 ? -errno : 0;
}

static void call_back(struct wakeloop *loop, int number, unsigned count)
{
    const struct wakeloop_watcher *watcher = &loop->watchers[number];

    watcher->callback(&(struct wakeloop_event){.count = count, .signal = number}, watcher->data);
}

static int run(struct wakeloop *loop)
{
    while (!loop->stopped) {
        pause();
        if (caught)
            call_back(loop, caught, 1);
    }
    loop->stopped = false;
    return 0;
}

/* Only the loop's own callbacks call this. */
static void stop(struct wakeloop *loop)
{
    loop->stopped = true;
}

const struct wakeloop_ops wakeloop_module = {
    .interface = WAKELOOP_INTERFACE,
    .name = "socketpair",
    .promises = WAKELOOP_ANY_SIGNAL | WAKELOOP_COUNTS_REALTIME,
    .create = create,
    .destroy = destroy,
    .watch_signal = watch_signal,
    .run = run,
    .stop = stop,
};

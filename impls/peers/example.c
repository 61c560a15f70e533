/* A whole loop for wakecheck: one thread reads a signalfd. Put your own calls in the bodies. */
#include <errno.h>
#include <signal.h>
#include <stdbool.h>
#include <stdlib.h>
#include <sys/signalfd.h>
#include <unistd.h>

#include <wakeloop.h>

struct wakeloop_watcher {
    wakeloop_callback *callback;
    void *data;
};

struct wakeloop {
    int descriptor;
    sigset_t signals;
    bool stopped;
    struct wakeloop_watcher watchers[NSIG];
};

static int create(struct wakeloop **created, const struct wakeloop_options *options)
{
    struct wakeloop *loop = calloc(1, sizeof *loop);

    if (loop == NULL)
        return -ENOMEM;
    sigemptyset(&loop->signals);
    loop->descriptor = signalfd(-1, &loop->signals, SFD_CLOEXEC);
    if (loop->descriptor < 0) {
        int error = errno;
        free(loop);
        return -error;
    }
    *created = loop;
    return 0;
}

static void destroy(struct wakeloop *loop)
{
    close(loop->descriptor);
    free(loop);
}

static int watch_signal(struct wakeloop *loop, int signal, wakeloop_callback *callback, void *data,
                        struct wakeloop_watcher **watcher)
{
    if (sigaddset(&loop->signals, signal) < 0 || signalfd(loop->descriptor, &loop->signals, 0) < 0)
        return -errno;
    pthread_sigmask(SIG_BLOCK, &loop->signals, NULL);
    loop->watchers[signal] = (struct wakeloop_watcher){callback, data};
    *watcher = &loop->watchers[signal];
    return 0;
}

static int run(struct wakeloop *loop)
{
    /* The kernel gives the lowest signal first. Read one at a time, that could starve the rest. */
    struct signalfd_siginfo infos[NSIG];

    for (loop->stopped = false; !loop->stopped;) {
        ssize_t size = read(loop->descriptor, infos, sizeof infos);

        if (size < 0 && errno != EINTR)
            return -errno;
        for (ssize_t i = 0; i < size / (ssize_t)sizeof *infos; i++) {
            struct wakeloop_watcher *watcher = &loop->watchers[infos[i].ssi_signo];
            struct wakeloop_event event = {.count = 1, .signal = (int)infos[i].ssi_signo};
            watcher->callback(&event, watcher->data);
        }
    }
    return 0;
}

static void stop(struct wakeloop *loop)
{
    loop->stopped = true;
}

const struct wakeloop_ops wakeloop_module = {
    .interface = WAKELOOP_INTERFACE,
    .name = "example",
    .promises = WAKELOOP_ANY_SIGNAL | WAKELOOP_COUNTS_REALTIME,
    .needs = WAKELOOP_NEEDS_THREADS_BLOCKED,
    .create = create,
    .destroy = destroy,
    .watch_signal = watch_signal,
    .run = run,
    .stop = stop,
};

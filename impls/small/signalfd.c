/*
 * signalfd: there is no handler. Watched signals are blocked, and are read from a descriptor.
 *
 * A blocked signal stays pending and keeps the signalfd readable, so none can slip in just before
 * the wait. The price is that every thread must block it. Wakes have an eventfd as their channel.
 */
#define _GNU_SOURCE
#include <errno.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/signalfd.h>
#include <unistd.h>
#include <wakeloop.h>

#define MAX_WATCHERS 100

struct wakeloop_watcher {
    atomic_bool flag;            /* set while a callback is owed */
    wakeloop_callback *callback; /* NULL for the loop's own watchers */
    void *data;
    struct wakeloop_event event;
    unsigned interest;
};

static struct wakeloop {
    struct wakeloop_watcher watchers[MAX_WATCHERS], *by_signal[NSIG], stop, *channel, *signals;
    int watcher_count, epoll, eventfd, signalfd;
    bool exists, is_running;
    sigset_t watched;
} the_loop; /* a signal can have only one reader, so there is one loop at a time */

/* Any thread or handler may call wake and stop. The rest is for the loop's own thread. */
static void wake(struct wakeloop *loop, struct wakeloop_watcher *watcher)
{
    int saved_errno = errno; /* the code that a handler interrupts may be about to read it */
    atomic_store(&watcher->flag, true); /* also a barrier: the flag is visible before we go on */
    eventfd_write(loop->eventfd, 1);    /* if it is full, it ends the wait anyway */
    errno = saved_errno;
}

static void stop(struct wakeloop *loop)
{
    wake(loop, &loop->stop);
}

static void drain_signals(struct wakeloop *loop, int most)
{
    struct signalfd_siginfo info;
    while (most-- > 0 && read(loop->signalfd, &info, sizeof info) > 0)
        atomic_store(&loop->by_signal[info.ssi_signo]->flag, true);
}

static int run_pass(struct wakeloop *loop)
{
    struct epoll_event ready[MAX_WATCHERS];
    int count = epoll_wait(loop->epoll, ready, MAX_WATCHERS, -1);
    if (count < 0 && errno != EINTR)
        return -errno;
    eventfd_t value;
    eventfd_read(loop->eventfd, &value); /* the drain; it fails only if nothing was written */
    drain_signals(loop, NSIG);           /* a flood must leave time for the callbacks */

    for (int i = 0; i < count; i++) {
        struct wakeloop_watcher *watcher = ready[i].data.ptr;
        unsigned reads = ready[i].events & (EPOLLIN | EPOLLHUP | EPOLLERR) ? WAKELOOP_READ : 0;
        unsigned writes = ready[i].events & (EPOLLOUT | EPOLLHUP | EPOLLERR) ? WAKELOOP_WRITE : 0;
        watcher->event.ready = (reads | writes) & watcher->interest;
        atomic_store(&watcher->flag, true);
    }
    /* Each flag is cleared before its callback, so an event that comes meanwhile is kept. */
    for (int i = 0; i < loop->watcher_count; i++) {
        struct wakeloop_watcher *watcher = &loop->watchers[i];
        if (atomic_exchange(&watcher->flag, false) && watcher->callback != NULL)
            watcher->callback(&watcher->event, watcher->data);
    }
    return 0;
}

static int run(struct wakeloop *loop)
{
    if (loop->is_running)
        return -EBUSY; /* a run inside a callback could enter that callback again */
    loop->is_running = true;
    int error = run_pass(loop);
    while (error == 0 && !atomic_exchange(&loop->stop.flag, false))
        error = run_pass(loop);
    loop->is_running = false;
    return error;
}

static int add_watcher(struct wakeloop *loop, wakeloop_callback *callback, void *data,
                       struct wakeloop_watcher **out)
{
    if (loop->watcher_count == MAX_WATCHERS)
        return -ENOSPC;
    *out = &loop->watchers[loop->watcher_count++];
    **out = (struct wakeloop_watcher){.callback = callback, .data = data, .event.count = 1};
    return 0;
}

static int watch_signal(struct wakeloop *loop, int signal, wakeloop_callback *callback, void *data,
                        struct wakeloop_watcher **out)
{
    sigset_t watched = loop->watched;
    if (signal == SIGKILL || signal == SIGSTOP || sigaddset(&watched, signal) < 0)
        return -EINVAL; /* sigaddset refuses a bad number before it is used as an index */
    if (loop->by_signal[signal] != NULL)
        return -EBUSY;
    if (add_watcher(loop, callback, data, out) < 0)
        return -ENOSPC;
    (*out)->event.signal = signal;
    loop->by_signal[signal] = *out;
    sigaddset(&loop->watched, signal);
    pthread_sigmask(SIG_BLOCK, &loop->watched, NULL);
    return signalfd(loop->signalfd, &loop->watched, 0) < 0 ? -errno : 0;
}

static int watch_descriptor(struct wakeloop *loop, int descriptor, unsigned interest,
                            wakeloop_callback *callback, void *data, struct wakeloop_watcher **out)
{
    if (add_watcher(loop, callback, data, out) < 0)
        return -ENOSPC;
    (*out)->interest = interest;
    struct epoll_event event = {.events = interest & WAKELOOP_READ ? EPOLLIN : 0, .data.ptr = *out};
    event.events |= interest & WAKELOOP_WRITE ? EPOLLOUT : 0;
    if (epoll_ctl(loop->epoll, EPOLL_CTL_ADD, descriptor, &event) == 0)
        return 0;
    loop->watcher_count--;
    return -errno;
}

static void destroy(struct wakeloop *loop)
{
    drain_signals(loop, INT32_MAX); /* or a pending signal would meet its default action below */
    pthread_sigmask(SIG_UNBLOCK, &loop->watched, NULL);
    close(loop->signalfd);
    close(loop->eventfd);
    close(loop->epoll);
    loop->exists = false;
}

static int create(struct wakeloop **out, const struct wakeloop_options *options)
{
    struct wakeloop *loop = &the_loop;
    (void)options;
    if (loop->exists)
        return -EBUSY;
    *loop = (struct wakeloop){.exists = true, .epoll = epoll_create1(EPOLL_CLOEXEC)};
    loop->eventfd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    loop->signalfd = signalfd(-1, &loop->watched, SFD_CLOEXEC | SFD_NONBLOCK);
    int error = loop->epoll < 0 || loop->eventfd < 0 || loop->signalfd < 0 ? -errno : 0;
    if (error == 0)
        error = watch_descriptor(loop, loop->signalfd, WAKELOOP_READ, NULL, NULL, &loop->signals);
    if (error == 0)
        error = watch_descriptor(loop, loop->eventfd, WAKELOOP_READ, NULL, NULL, &loop->channel);
    if (error < 0)
        destroy(loop);
    *out = loop;
    return error;
}

const struct wakeloop_ops wakeloop_module = {
    .interface = WAKELOOP_INTERFACE,
    .name = "small/signalfd",
    .promises = WAKELOOP_ANY_SIGNAL | WAKELOOP_EARLY_STOP | WAKELOOP_STOP_IN_THREAD |
                WAKELOOP_STOP_IN_HANDLER | WAKELOOP_WAKE_IN_HANDLER | WAKELOOP_REFUSES_NESTING |
                WAKELOOP_RESTORES_ACTIONS | WAKELOOP_DROPS_PENDING | WAKELOOP_SURVIVES_FAILURE,
    .needs = WAKELOOP_NEEDS_THREADS_BLOCKED,
    .create = create,
    .destroy = destroy,
    .run = run,
    .stop = stop,
    .watch_signal = watch_signal,
    .watch_descriptor = watch_descriptor,
    .watch_wake = add_watcher,
    .wake = wake,
};

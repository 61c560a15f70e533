/*
 * pwait: watched signals are blocked except inside epoll_pwait. The channel is one more signal.
 *
 * A loop that unblocked them and then slept could have its handler run in between. epoll_pwait does
 * both in one step, so a signal stays pending until it can end a wait. Other threads must block it.
 */
#define _GNU_SOURCE
#include <errno.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <sys/epoll.h>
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
    struct wakeloop_watcher watchers[MAX_WATCHERS], *by_signal[NSIG], stop, *channel;
    int watcher_count, epoll;
    bool exists, is_running;
    struct sigaction old_actions[NSIG];
    sigset_t watched;
    pthread_t thread;
} the_loop; /* a handler can reach only globals, so there is one loop at a time */

/* Any thread or handler may call wake and stop. The rest is for the loop's own thread. */
static void wake(struct wakeloop *loop, struct wakeloop_watcher *watcher)
{
    atomic_store(&watcher->flag, true); /* also a barrier: the flag is visible before we go on */
    pthread_kill(loop->thread, loop->channel->event.signal); /* this leaves errno alone */
}

static void stop(struct wakeloop *loop)
{
    wake(loop, &loop->stop);
}

static void handler(int signal)
{
    atomic_store(&the_loop.by_signal[signal]->flag, true); /* the wait is ending already */
}

static int run_pass(struct wakeloop *loop)
{
    struct epoll_event ready[MAX_WATCHERS];
    sigset_t mask; /* the thread's own mask, less the watched signals */
    pthread_sigmask(SIG_BLOCK, NULL, &mask);
    for (int signal = 1; signal < NSIG; signal++)
        if (loop->by_signal[signal] != NULL)
            sigdelset(&mask, signal);
    int count = epoll_pwait(loop->epoll, ready, MAX_WATCHERS, -1, &mask);
    if (count < 0 && errno != EINTR)
        return -errno;
    if (count > 0) /* the drain: a wait that finds a ready descriptor lets no signal in */
        ppoll(NULL, 0, &(struct timespec){0}, &mask);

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
    struct sigaction action = {.sa_handler = handler, .sa_flags = SA_RESTART};
    if (signal == SIGKILL || signal == SIGSTOP || sigaddset(&action.sa_mask, signal) < 0)
        return -EINVAL; /* sigaddset refuses a bad number before it is used as an index */
    if (loop->by_signal[signal] != NULL)
        return -EBUSY;
    if (add_watcher(loop, callback, data, out) < 0)
        return -ENOSPC;
    (*out)->event.signal = signal;
    loop->by_signal[signal] = *out; /* before the handler can look for it */
    sigaddset(&loop->watched, signal);
    pthread_sigmask(SIG_BLOCK, &loop->watched, NULL);
    return sigaction(signal, &action, &loop->old_actions[signal]) < 0 ? -errno : 0;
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
    pthread_sigmask(SIG_UNBLOCK, &loop->watched, NULL); /* a pending signal meets our handler */
    for (int signal = 1; signal < NSIG; signal++)
        if (loop->by_signal[signal] != NULL)
            sigaction(signal, &loop->old_actions[signal], NULL);
    close(loop->epoll);
    loop->exists = false;
}

static int create(struct wakeloop **out, const struct wakeloop_options *options)
{
    struct wakeloop *loop = &the_loop;
    int signal = options != NULL && options->wake_signal != 0 ? options->wake_signal : SIGURG;
    if (loop->exists)
        return -EBUSY;
    *loop = (struct wakeloop){.exists = true, .epoll = epoll_create1(EPOLL_CLOEXEC)};
    loop->thread = pthread_self();
    int error = loop->epoll < 0 ? -errno : 0;
    if (error == 0)
        error = watch_signal(loop, signal, NULL, NULL, &loop->channel);
    if (error < 0)
        destroy(loop);
    *out = loop;
    return error;
}

const struct wakeloop_ops wakeloop_module = {
    .interface = WAKELOOP_INTERFACE,
    .name = "small/pwait",
    .promises = WAKELOOP_ANY_SIGNAL | WAKELOOP_EARLY_STOP | WAKELOOP_STOP_IN_THREAD |
                WAKELOOP_STOP_IN_HANDLER | WAKELOOP_WAKE_IN_HANDLER | WAKELOOP_REFUSES_NESTING |
                WAKELOOP_RESTORES_ACTIONS | WAKELOOP_DROPS_PENDING | WAKELOOP_SURVIVES_FAILURE,
    .needs = WAKELOOP_NEEDS_THREADS_BLOCKED,
    .reserved_signal = SIGURG,
    .create = create,
    .destroy = destroy,
    .run = run,
    .stop = stop,
    .watch_signal = watch_signal,
    .watch_descriptor = watch_descriptor,
    .watch_wake = add_watcher,
    .wake = wake,
};

/* libev, after ev(3). With WITH_SIGNALFD defined as 1 this is libev-signalfd. */
#include <ev.h>
#include <signal.h>
#include <stdatomic.h>

#include "adapter.h"

#ifndef WITH_SIGNALFD
#define WITH_SIGNALFD 0
#endif

#define QUOTE(text) #text
#define DOTTED(major, minor) QUOTE(major) "." QUOTE(minor)

struct wakeloop_watcher {
    struct client client;
    int type; /* EV_SIGNAL, EV_IO, ... */
    union ev_any_watcher any;
};

static const struct readiness_names names = {EV_READ, EV_WRITE, .error = (unsigned)EV_ERROR};

/* Only the default loop can watch children, so the first loop is that one. */
static atomic_bool default_taken;

static struct ev_loop *native(struct wakeloop *loop)
{
    return (struct ev_loop *)loop;
}

static int create(struct wakeloop **loop, const struct wakeloop_options *options)
{
    unsigned flags = EVFLAG_NOENV | (WITH_SIGNALFD ? EVFLAG_SIGNALFD : 0);
    bool first = !atomic_exchange(&default_taken, true);
    struct ev_loop *created = first ? ev_default_loop(flags) : ev_loop_new(flags);

    if (created == NULL) {
        if (first)
            default_taken = false;
        return -ENOSYS;
    }
    ev_ref(created); /* or ev_run returns when no watcher is left */
    *loop = (struct wakeloop *)created;
    return 0;
}

static void destroy(struct wakeloop *loop)
{
    bool first = ev_is_default_loop(native(loop));

    ev_loop_destroy(native(loop));
    if (first)
        default_taken = false;
}

static int run(struct wakeloop *loop)
{
    ev_run(native(loop), 0);
    return 0;
}

static int pass(struct wakeloop *loop, bool may_sleep)
{
    ev_run(native(loop), may_sleep ? EVRUN_ONCE : EVRUN_NOWAIT);
    return 0;
}

static int run_once(struct wakeloop *loop, int64_t timeout)
{
    return timed_pass(loop, timeout, pass);
}

static void stop(struct wakeloop *loop)
{
    ev_break(native(loop), EVBREAK_ONE);
}

static void on_signal(struct ev_loop *loop, ev_signal *signal, int events)
{
    deliver(signal->data, (struct wakeloop_event){.signal = signal->signum});
}

static void on_descriptor(struct ev_loop *loop, ev_io *io, int events)
{
    deliver(io->data, (struct wakeloop_event){.ready = from_library(names, (unsigned)events)});
}

static void on_child(struct ev_loop *loop, ev_child *child, int events)
{
    ev_child_stop(loop, child);
    deliver(child->data, (struct wakeloop_event){.status = child->rstatus});
}

static void on_timer(struct ev_loop *loop, ev_timer *timer, int events)
{
    deliver(timer->data, (struct wakeloop_event){0});
}

static void on_wake(struct ev_loop *loop, ev_async *async, int events)
{
    deliver(async->data, (struct wakeloop_event){0});
}

static union ev_any_watcher *allocate(int type, wakeloop_callback *callback, void *data,
                                      struct wakeloop_watcher **watcher)
{
    struct wakeloop_watcher *created = NEW_WATCHER(callback, data);

    if (created == NULL)
        return NULL;
    created->type = type;
    created->any.w.data = created;
    *watcher = created;
    return &created->any;
}

static int watch_signal(struct wakeloop *loop, int signal, wakeloop_callback *callback, void *data,
                        struct wakeloop_watcher **watcher)
{
    union ev_any_watcher *any = allocate(EV_SIGNAL, callback, data, watcher);

    if (any == NULL)
        return -ENOMEM;
    ev_signal_init(&any->signal, on_signal, signal);
    ev_signal_start(native(loop), &any->signal);
    return 0;
}

static int watch_descriptor(struct wakeloop *loop, int descriptor, unsigned interest,
                            wakeloop_callback *callback, void *data,
                            struct wakeloop_watcher **watcher)
{
    union ev_any_watcher *any = allocate(EV_IO, callback, data, watcher);

    if (any == NULL)
        return -ENOMEM;
    ev_io_init(&any->io, on_descriptor, descriptor, (int)to_library(names, interest));
    ev_io_start(native(loop), &any->io);
    return 0;
}

static int watch_child(struct wakeloop *loop, pid_t child, wakeloop_callback *callback, void *data,
                       struct wakeloop_watcher **watcher)
{
    if (!ev_is_default_loop(native(loop)))
        return -EBUSY;

    union ev_any_watcher *any = allocate(EV_CHILD, callback, data, watcher);
    if (any == NULL)
        return -ENOMEM;
    ev_child_init(&any->child, on_child, child, 0);
    ev_child_start(native(loop), &any->child);
    return 0;
}

static int watch_timer(struct wakeloop *loop, wakeloop_callback *callback, void *data,
                       struct wakeloop_watcher **watcher)
{
    union ev_any_watcher *any = allocate(EV_TIMER, callback, data, watcher);

    if (any == NULL)
        return -ENOMEM;
    ev_timer_init(&any->timer, on_timer, 0, 0);
    return 0;
}

static int watch_wake(struct wakeloop *loop, wakeloop_callback *callback, void *data,
                      struct wakeloop_watcher **watcher)
{
    union ev_any_watcher *any = allocate(EV_ASYNC, callback, data, watcher);

    if (any == NULL)
        return -ENOMEM;
    ev_async_init(&any->async, on_wake);
    ev_async_start(native(loop), &any->async);
    return 0;
}

static void unwatch(struct wakeloop *loop, struct wakeloop_watcher *watcher)
{
    if (watcher->type == EV_SIGNAL)
        ev_signal_stop(native(loop), &watcher->any.signal);
    else if (watcher->type == EV_IO)
        ev_io_stop(native(loop), &watcher->any.io);
    else if (watcher->type == EV_CHILD)
        ev_child_stop(native(loop), &watcher->any.child);
    else if (watcher->type == EV_TIMER)
        ev_timer_stop(native(loop), &watcher->any.timer);
    else
        ev_async_stop(native(loop), &watcher->any.async);
    free(watcher);
}

/* An active watcher must not be changed, and only a descriptor's restarts with nothing lost. */
static int set_priority(struct wakeloop *loop, struct wakeloop_watcher *watcher, int priority)
{
    if (watcher->type != EV_IO)
        return -EOPNOTSUPP;
    ev_io_stop(native(loop), &watcher->any.io);
    ev_set_priority(&watcher->any.io, priority);
    ev_io_start(native(loop), &watcher->any.io);
    return 0;
}

static int set_interest(struct wakeloop *loop, struct wakeloop_watcher *watcher, unsigned interest)
{
    ev_io *io = &watcher->any.io;

    ev_io_stop(native(loop), io);
    ev_io_set(io, io->fd, (int)to_library(names, interest));
    ev_io_start(native(loop), io);
    return 0;
}

static int arm_timer(struct wakeloop *loop, struct wakeloop_watcher *timer, int64_t delay,
                     int64_t interval)
{
    ev_timer_stop(native(loop), &timer->any.timer);
    ev_now_update(native(loop)); /* or the delay counts from the start of the pass */
    ev_timer_set(&timer->any.timer, (double)delay / SECOND, (double)interval / SECOND);
    ev_timer_start(native(loop), &timer->any.timer);
    return 0;
}

static void cancel_timer(struct wakeloop *loop, struct wakeloop_watcher *timer)
{
    ev_timer_stop(native(loop), &timer->any.timer);
}

static void wake(struct wakeloop *loop, struct wakeloop_watcher *watcher)
{
    ev_async_send(native(loop), &watcher->any.async);
}

static int after_fork(struct wakeloop *loop)
{
    signal(SIGPIPE, SIG_IGN); /* ev_loop_fork requires it */
    ev_loop_fork(native(loop));
    return 0;
}

const struct wakeloop_ops wakeloop_module = {
    .interface = WAKELOOP_INTERFACE,
    .name = WITH_SIGNALFD ? "libev-signalfd" : "libev",
    .version = DOTTED(EV_VERSION_MAJOR, EV_VERSION_MINOR),
    .promises = WAKELOOP_ANY_SIGNAL | WAKELOOP_SHARES_SIGNALS | WAKELOOP_SEVERAL_LOOPS |
                WAKELOOP_NESTED_RUN | WAKELOOP_FAIR_PRIORITIES | WAKELOOP_EARLY_CHILD |
                WAKELOOP_WAKE_IN_HANDLER | WAKELOOP_CLOSE_ON_EXEC | WAKELOOP_FORK_DURING_WAKE |
                WAKELOOP_FREES_MEMORY |
                (WITH_SIGNALFD ? WAKELOOP_AWAITS_HANDLERS
                               : WAKELOOP_RESTORES_MASK | WAKELOOP_DROPS_PENDING) |
                OVERCLAIMED,
    .needs = WITH_SIGNALFD ? WAKELOOP_NEEDS_THREADS_BLOCKED : 0,
    .create = create,
    .destroy = destroy,
    .run = run,
    .run_once = run_once,
    .stop = stop,
    .watch_signal = watch_signal,
    .watch_descriptor = watch_descriptor,
    .watch_child = watch_child,
    .watch_timer = watch_timer,
    .watch_wake = watch_wake,
    .unwatch = unwatch,
    .set_priority = set_priority,
    .set_interest = set_interest,
    .arm_timer = arm_timer,
    .cancel_timer = cancel_timer,
    .wake = wake,
    .after_fork = after_fork,
};

/*
 * OpenWrt's uloop, from libubox. A process has one, and no other thread can wake it. It has no
 * manual, so the promises are those that its header and source set out to keep.
 */
#include <libubox/uloop.h>
#include <limits.h>
#include <time.h>

#include "adapter.h"

struct wakeloop {
    bool taken;
};

/* Deleting a part that was never added does nothing, so a watcher needs no type. */
struct wakeloop_watcher {
    struct client client;
    struct uloop_signal signal;
    struct uloop_fd descriptor;
    struct uloop_process child;
    struct uloop_timeout timer;
    int64_t interval;
    int64_t distant; /* the deadline, if it is further off than uloop's int of milliseconds holds */
};

#define OWNER(pointer, part) container_of(pointer, struct wakeloop_watcher, part)

static const struct readiness_names names = {ULOOP_READ, ULOOP_WRITE, .edge = ULOOP_EDGE_TRIGGER};

static int milliseconds(int64_t time)
{
    return time < 0 || time / MILLISECOND >= INT_MAX ? INT_MAX : (int)in_units(time, MILLISECOND);
}

static int create(struct wakeloop **loop, const struct wakeloop_options *options)
{
    static struct wakeloop only;

    if (only.taken)
        return -EBUSY;
    if (uloop_init() < 0)
        return -errno;
    only.taken = true;
    *loop = &only;
    return 0;
}

static void destroy(struct wakeloop *loop)
{
    uloop_done();
    loop->taken = false;
}

static int run(struct wakeloop *loop)
{
    return uloop_run();
}

/* With any timeout that is not negative, uloop makes a single pass. */
static int run_once(struct wakeloop *loop, int64_t timeout)
{
    uloop_run_timeout(milliseconds(timeout));
    return 0;
}

static void stop(struct wakeloop *loop)
{
    uloop_end();
}

/* uloop_init has already asked for these two. */
static int stop_on_signal(struct wakeloop *loop, int signal)
{
    return signal == SIGINT || signal == SIGTERM ? 0 : -EINVAL;
}

static void on_signal(struct uloop_signal *signal)
{
    deliver(OWNER(signal, signal), (struct wakeloop_event){.signal = signal->signo});
}

static void on_descriptor(struct uloop_fd *descriptor, unsigned events)
{
    unsigned ready = from_library(names, events) | (descriptor->eof ? WAKELOOP_HANGUP : 0) |
                     (descriptor->error ? WAKELOOP_ERROR : 0);

    deliver(OWNER(descriptor, descriptor), (struct wakeloop_event){.ready = ready});
}

static void on_child(struct uloop_process *child, int status)
{
    deliver(OWNER(child, child), (struct wakeloop_event){.status = status});
}

static int64_t now(void)
{
    struct timespec time;

    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec * SECOND + time.tv_nsec;
}

static int start_timer(struct wakeloop_watcher *timer, int64_t delay)
{
    timer->distant = 0;
    if (milliseconds(delay) == INT_MAX && __builtin_add_overflow(now(), delay, &timer->distant))
        timer->distant = INT64_MAX;
    return uloop_timeout_set(&timer->timer, milliseconds(delay));
}

static void on_timer(struct uloop_timeout *timer)
{
    struct wakeloop_watcher *watcher = OWNER(timer, timer);

    int64_t left = watcher->distant != 0 ? watcher->distant - now() : 0;
    if (left > 0) {
        start_timer(watcher, left);
        return;
    }
    if (watcher->interval > 0)
        start_timer(watcher, watcher->interval);
    deliver(watcher, (struct wakeloop_event){0});
}

static int watch_signal(struct wakeloop *loop, int signal, wakeloop_callback *callback, void *data,
                        struct wakeloop_watcher **watcher)
{
    *watcher = NEW_WATCHER(callback, data);
    if (*watcher == NULL)
        return -ENOMEM;
    (*watcher)->signal = (struct uloop_signal){.cb = on_signal, .signo = signal};
    return uloop_signal_add(&(*watcher)->signal);
}

static int set_interest(struct wakeloop *loop, struct wakeloop_watcher *watcher, unsigned interest)
{
    return uloop_fd_add(&watcher->descriptor, to_library(names, interest)) < 0 ? -errno : 0;
}

static int watch_descriptor(struct wakeloop *loop, int descriptor, unsigned interest,
                            wakeloop_callback *callback, void *data,
                            struct wakeloop_watcher **watcher)
{
    *watcher = NEW_WATCHER(callback, data);
    if (*watcher == NULL)
        return -ENOMEM;
    (*watcher)->descriptor = (struct uloop_fd){.cb = on_descriptor, .fd = descriptor};

    int result = set_interest(loop, *watcher, interest);
    if (result < 0)
        free(*watcher);
    return result;
}

static int watch_child(struct wakeloop *loop, pid_t child, wakeloop_callback *callback, void *data,
                       struct wakeloop_watcher **watcher)
{
    *watcher = NEW_WATCHER(callback, data);
    if (*watcher == NULL)
        return -ENOMEM;
    (*watcher)->child = (struct uloop_process){.cb = on_child, .pid = child};
    return uloop_process_add(&(*watcher)->child);
}

static int watch_timer(struct wakeloop *loop, wakeloop_callback *callback, void *data,
                       struct wakeloop_watcher **watcher)
{
    *watcher = NEW_WATCHER(callback, data);
    if (*watcher == NULL)
        return -ENOMEM;
    (*watcher)->timer.cb = on_timer;
    return 0;
}

static void unwatch(struct wakeloop *loop, struct wakeloop_watcher *watcher)
{
    uloop_signal_delete(&watcher->signal);
    uloop_fd_delete(&watcher->descriptor);
    uloop_process_delete(&watcher->child);
    uloop_timeout_cancel(&watcher->timer);
    free(watcher);
}

static int arm_timer(struct wakeloop *loop, struct wakeloop_watcher *timer, int64_t delay,
                     int64_t interval)
{
    timer->interval = interval;
    return start_timer(timer, delay);
}

static void cancel_timer(struct wakeloop *loop, struct wakeloop_watcher *timer)
{
    uloop_timeout_cancel(&timer->timer);
}

const struct wakeloop_ops wakeloop_module = {
    .interface = WAKELOOP_INTERFACE,
    .name = "uloop",
    .promises = WAKELOOP_ANY_SIGNAL | WAKELOOP_SHARES_SIGNALS | WAKELOOP_NESTED_RUN |
                WAKELOOP_EDGE_TRIGGERS | WAKELOOP_EARLY_CHILD | WAKELOOP_RESTORES_STATE |
                WAKELOOP_CLOSE_ON_EXEC | WAKELOOP_HOLDS_EDGES | WAKELOOP_REPORTS_LIMIT |
                OVERCLAIMED,
    .create = create,
    .destroy = destroy,
    .run = run,
    .run_once = run_once,
    .stop = stop,
    .stop_on_signal = stop_on_signal,
    .watch_signal = watch_signal,
    .watch_descriptor = watch_descriptor,
    .watch_child = watch_child,
    .watch_timer = watch_timer,
    .unwatch = unwatch,
    .set_interest = set_interest,
    .arm_timer = arm_timer,
    .cancel_timer = cancel_timer,
};

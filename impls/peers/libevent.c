/* libevent, after <event2/event.h>. Only one base at a time receives signals. */
#include <event2/event.h>
#include <event2/thread.h>
#include <pthread.h>

#include "adapter.h"

enum {
    PRIORITIES = 3 /* 0 is the most urgent, and the middle one is the default */
};

struct wakeloop_watcher {
    struct client client;
    struct event *event;
    int64_t interval;
};

static const struct readiness_names names = {EV_READ, EV_WRITE, .edge = EV_ET};

static struct event_base *native(struct wakeloop *loop)
{
    return (struct event_base *)loop;
}

/* libevent says only that a call failed. */
static int outcome(int result)
{
    return result < 0 ? -EIO : 0;
}

static void use_threads(void)
{
    evthread_use_pthreads();
}

static int create(struct wakeloop **loop, const struct wakeloop_options *options)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;

    pthread_once(&once, use_threads); /* a base made before this has no lock */
    struct event_base *base = event_base_new();
    if (base == NULL)
        return -EIO;
    if (event_base_priority_init(base, PRIORITIES) < 0) {
        event_base_free(base);
        return -ENOMEM;
    }
    *loop = (struct wakeloop *)base;
    return 0;
}

static void destroy(struct wakeloop *loop)
{
    event_base_free(native(loop));
}

static int run(struct wakeloop *loop)
{
    return outcome(event_base_loop(native(loop), EVLOOP_NO_EXIT_ON_EMPTY));
}

static int pass(struct wakeloop *loop, bool may_sleep)
{
    int flags = EVLOOP_ONCE | (may_sleep ? EVLOOP_NO_EXIT_ON_EMPTY : EVLOOP_NONBLOCK);

    return outcome(event_base_loop(native(loop), flags));
}

static int run_once(struct wakeloop *loop, int64_t timeout)
{
    return timed_pass(loop, timeout, pass);
}

static void stop(struct wakeloop *loop)
{
    event_base_loopbreak(native(loop));
}

static void on_signal(evutil_socket_t signal, short events, void *watcher)
{
    deliver(watcher, (struct wakeloop_event){.signal = signal});
}

static void on_descriptor(evutil_socket_t descriptor, short events, void *watcher)
{
    deliver(watcher, (struct wakeloop_event){.ready = from_library(names, (unsigned)events)});
}

static int start_timer(struct wakeloop_watcher *timer, int64_t delay)
{
    int64_t microseconds = in_units(delay, MICROSECOND);
    struct timeval timeout = {microseconds / 1000000, microseconds % 1000000};

    /* Or the delay counts from the start of the pass. */
    event_base_update_cache_time(event_get_base(timer->event));
    return outcome(event_add(timer->event, &timeout));
}

static void on_timer_or_wake(evutil_socket_t none, short events, void *data)
{
    struct wakeloop_watcher *watcher = data;

    if (watcher->interval > 0)
        start_timer(watcher, watcher->interval);
    deliver(watcher, (struct wakeloop_event){0});
}

static void unwatch(struct wakeloop *loop, struct wakeloop_watcher *watcher)
{
    event_free(watcher->event);
    free(watcher);
}

/* With no `events`, there is nothing to add until the watcher is armed or woken. */
static int watch(struct wakeloop *loop, int source, unsigned events, event_callback_fn react,
                 struct wakeloop_watcher *created, struct wakeloop_watcher **watcher)
{
    if (created != NULL)
        created->event = event_new(native(loop), source, (short)events, react, created);
    if (created == NULL || created->event == NULL) {
        free(created);
        return -ENOMEM;
    }
    if (events != 0 && event_add(created->event, NULL) < 0) {
        unwatch(loop, created);
        return -EIO;
    }
    *watcher = created;
    return 0;
}

static int watch_signal(struct wakeloop *loop, int signal, wakeloop_callback *callback, void *data,
                        struct wakeloop_watcher **watcher)
{
    return watch(loop, signal, EV_SIGNAL | EV_PERSIST, on_signal, NEW_WATCHER(callback, data),
                 watcher);
}

static int watch_descriptor(struct wakeloop *loop, int descriptor, unsigned interest,
                            wakeloop_callback *callback, void *data,
                            struct wakeloop_watcher **watcher)
{
    return watch(loop, descriptor, to_library(names, interest) | EV_PERSIST, on_descriptor,
                 NEW_WATCHER(callback, data), watcher);
}

static int watch_timer_or_wake(struct wakeloop *loop, wakeloop_callback *callback, void *data,
                               struct wakeloop_watcher **watcher)
{
    return watch(loop, -1, 0, on_timer_or_wake, NEW_WATCHER(callback, data), watcher);
}

static int set_priority(struct wakeloop *loop, struct wakeloop_watcher *watcher, int priority)
{
    return outcome(event_priority_set(watcher->event, PRIORITIES / 2 - priority));
}

static int set_interest(struct wakeloop *loop, struct wakeloop_watcher *watcher, unsigned interest)
{
    struct event *event = watcher->event;
    int priority = event_get_priority(event);

    event_del(event);
    event_assign(event, native(loop), event_get_fd(event),
                 (short)(to_library(names, interest) | EV_PERSIST), on_descriptor, watcher);
    event_priority_set(event, priority);
    return outcome(event_add(event, NULL));
}

static int arm_timer(struct wakeloop *loop, struct wakeloop_watcher *timer, int64_t delay,
                     int64_t interval)
{
    timer->interval = interval;
    return start_timer(timer, delay);
}

static void cancel_timer(struct wakeloop *loop, struct wakeloop_watcher *timer)
{
    event_del(timer->event);
}

static void wake(struct wakeloop *loop, struct wakeloop_watcher *watcher)
{
    event_active(watcher->event, EV_READ, 0);
}

static int after_fork(struct wakeloop *loop)
{
    return outcome(event_reinit(native(loop)));
}

const struct wakeloop_ops wakeloop_module = {
    .interface = WAKELOOP_INTERFACE,
    .name = "libevent",
    .version = LIBEVENT_VERSION,
    .promises = WAKELOOP_ANY_SIGNAL | WAKELOOP_COUNTS_REALTIME | WAKELOOP_SHARES_SIGNALS |
                WAKELOOP_EDGE_TRIGGERS | WAKELOOP_STOP_IN_THREAD | WAKELOOP_RESTORES_STATE |
                WAKELOOP_CLOSE_ON_EXEC | WAKELOOP_AWAITS_WAKES | WAKELOOP_AWAITS_STOPS |
                WAKELOOP_REFUSES_NESTING | OVERCLAIMED,
    .create = create,
    .destroy = destroy,
    .run = run,
    .run_once = run_once,
    .stop = stop,
    .watch_signal = watch_signal,
    .watch_descriptor = watch_descriptor,
    .watch_timer = watch_timer_or_wake,
    .watch_wake = watch_timer_or_wake,
    .unwatch = unwatch,
    .set_priority = set_priority,
    .set_interest = set_interest,
    .arm_timer = arm_timer,
    .cancel_timer = cancel_timer,
    .wake = wake,
    .after_fork = after_fork,
};

/* GLib's main loop. Signals reach it through a worker thread that GLib starts for itself. */
#include <glib-unix.h>

#include "adapter.h"

struct wakeloop {
    GMainContext *context;
    GMainLoop *_Atomic innermost; /* each run has its own, so that a stop ends only that one */
};

struct wakeloop_watcher {
    struct client client;
    GSource *source;
    int signal;
    void *descriptor; /* the tag from g_source_add_unix_fd */
    int64_t interval;
};

static const struct readiness_names names = {G_IO_IN, G_IO_OUT, G_IO_HUP, G_IO_ERR, 0};

static int create(struct wakeloop **loop, const struct wakeloop_options *options)
{
    *loop = g_new0(struct wakeloop, 1);
    (*loop)->context = g_main_context_new();
    return 0;
}

static void destroy(struct wakeloop *loop)
{
    g_main_context_unref(loop->context);
    g_free(loop);
}

static int run(struct wakeloop *loop)
{
    GMainLoop *outer = loop->innermost;
    GMainLoop *inner = g_main_loop_new(loop->context, FALSE);

    loop->innermost = inner;
    g_main_loop_run(inner);
    loop->innermost = outer;
    g_main_loop_unref(inner);
    return 0;
}

static int pass(struct wakeloop *loop, bool may_sleep)
{
    g_main_context_iteration(loop->context, may_sleep);
    return 0;
}

static int run_once(struct wakeloop *loop, int64_t timeout)
{
    return timed_pass(loop, timeout, pass);
}

static void stop(struct wakeloop *loop)
{
    GMainLoop *innermost = loop->innermost;

    if (innermost != NULL)
        g_main_loop_quit(innermost);
}

static gboolean on_signal(void *data)
{
    struct wakeloop_watcher *watcher = data;

    deliver(watcher, (struct wakeloop_event){.signal = watcher->signal});
    return G_SOURCE_CONTINUE;
}

static void on_child(GPid child, int status, void *watcher)
{
    deliver(watcher, (struct wakeloop_event){.status = status});
}

static gboolean on_descriptor(GSource *source, GSourceFunc none, void *data)
{
    struct wakeloop_watcher *watcher = data;
    GIOCondition ready = g_source_query_unix_fd(source, watcher->descriptor);

    deliver(watcher, (struct wakeloop_event){.ready = from_library(names, ready)});
    return G_SOURCE_CONTINUE;
}

static void start_timer(GSource *source, int64_t delay)
{
    /* The clock's reading is rounded down, so one more microsecond is added. */
    g_source_set_ready_time(source, g_get_monotonic_time() + 1 + in_units(delay, MICROSECOND));
}

/* Dispatching leaves the ready time as it is. */
static gboolean on_timer_or_wake(GSource *source, GSourceFunc none, void *data)
{
    struct wakeloop_watcher *watcher = data;

    if (watcher->interval > 0)
        start_timer(source, watcher->interval);
    else
        g_source_set_ready_time(source, -1);
    deliver(watcher, (struct wakeloop_event){0});
    return G_SOURCE_CONTINUE;
}

static int attach(struct wakeloop *loop, GSource *source, GSourceFunc react,
                  struct wakeloop_watcher *created, struct wakeloop_watcher **watcher)
{
    if (created == NULL) {
        g_source_unref(source);
        return -ENOMEM;
    }
    created->source = source;
    g_source_set_callback(source, react, created, NULL);
    g_source_attach(source, loop->context);
    *watcher = created;
    return 0;
}

static int watch_signal(struct wakeloop *loop, int signal, wakeloop_callback *callback, void *data,
                        struct wakeloop_watcher **watcher)
{
    GSource *source = g_unix_signal_source_new(signal);

    if (source == NULL) /* GLib takes six signals only */
        return -EINVAL;
    int result = attach(loop, source, on_signal, NEW_WATCHER(callback, data), watcher);
    if (result == 0)
        (*watcher)->signal = signal;
    return result;
}

static int watch_descriptor(struct wakeloop *loop, int descriptor, unsigned interest,
                            wakeloop_callback *callback, void *data,
                            struct wakeloop_watcher **watcher)
{
    static GSourceFuncs functions = {.dispatch = on_descriptor};
    GSource *source = g_source_new(&functions, sizeof *source);
    void *tag = g_source_add_unix_fd(source, descriptor, to_library(names, interest));
    int result = attach(loop, source, NULL, NEW_WATCHER(callback, data), watcher);

    if (result == 0)
        (*watcher)->descriptor = tag;
    return result;
}

static int watch_child(struct wakeloop *loop, pid_t child, wakeloop_callback *callback, void *data,
                       struct wakeloop_watcher **watcher)
{
    return attach(loop, g_child_watch_source_new(child), G_SOURCE_FUNC(on_child),
                  NEW_WATCHER(callback, data), watcher);
}

static GSource *new_timed_source(void)
{
    static GSourceFuncs functions = {.dispatch = on_timer_or_wake};

    return g_source_new(&functions, sizeof(GSource));
}

static int watch_timer_or_wake(struct wakeloop *loop, wakeloop_callback *callback, void *data,
                               struct wakeloop_watcher **watcher)
{
    return attach(loop, new_timed_source(), NULL, NEW_WATCHER(callback, data), watcher);
}

static void unwatch(struct wakeloop *loop, struct wakeloop_watcher *watcher)
{
    g_source_destroy(watcher->source);
    g_source_unref(watcher->source);
    free(watcher);
}

static int set_priority(struct wakeloop *loop, struct wakeloop_watcher *watcher, int priority)
{
    g_source_set_priority(watcher->source, G_PRIORITY_DEFAULT - priority);
    return 0;
}

static int set_interest(struct wakeloop *loop, struct wakeloop_watcher *watcher, unsigned interest)
{
    g_source_modify_unix_fd(watcher->source, watcher->descriptor, to_library(names, interest));
    return 0;
}

/* Only destroying a source drops a dispatch that is already due, so the timer gets a new one. */
static void cancel_timer(struct wakeloop *loop, struct wakeloop_watcher *timer)
{
    GSource *old = timer->source;

    attach(loop, new_timed_source(), NULL, timer, &timer);
    g_source_set_priority(timer->source, g_source_get_priority(old));
    g_source_destroy(old);
    g_source_unref(old);
}

static int arm_timer(struct wakeloop *loop, struct wakeloop_watcher *timer, int64_t delay,
                     int64_t interval)
{
    if (g_source_get_ready_time(timer->source) != -1)
        cancel_timer(loop, timer);
    timer->interval = interval;
    start_timer(timer->source, delay);
    return 0;
}

static void wake(struct wakeloop *loop, struct wakeloop_watcher *watcher)
{
    g_source_set_ready_time(watcher->source, 0);
}

const struct wakeloop_ops wakeloop_module = {
    .interface = WAKELOOP_INTERFACE,
    .name = "glib",
    .version = PEER_VERSION,
    .promises = WAKELOOP_SHARES_SIGNALS | WAKELOOP_SEVERAL_LOOPS | WAKELOOP_NESTED_RUN |
                WAKELOOP_HOLDS_EVENTS | WAKELOOP_REPORTS_HANGUP | WAKELOOP_SPARES_CHILDREN |
                WAKELOOP_EARLY_CHILD | WAKELOOP_STOP_IN_THREAD | WAKELOOP_CLOSE_ON_EXEC |
                WAKELOOP_RESTORES_MASK | WAKELOOP_DROPS_PENDING | WAKELOOP_AWAITS_WAKES |
                OVERCLAIMED,
    .create = create,
    .destroy = destroy,
    .run = run,
    .run_once = run_once,
    .stop = stop,
    .watch_signal = watch_signal,
    .watch_descriptor = watch_descriptor,
    .watch_child = watch_child,
    .watch_timer = watch_timer_or_wake,
    .watch_wake = watch_timer_or_wake,
    .unwatch = unwatch,
    .set_priority = set_priority,
    .set_interest = set_interest,
    .arm_timer = arm_timer,
    .cancel_timer = cancel_timer,
    .wake = wake,
};

/* systemd's loop, after sd-event(3). It has no wake from another thread, and no use after fork. */
#include <signal.h>
#include <sys/wait.h>
#include <systemd/sd-event.h>

#include "adapter.h"

struct wakeloop {
    sd_event *native;
    bool stopped; /* sd_event_exit would end the loop for good, so run is made of single passes */
};

struct wakeloop_watcher {
    struct client client;
    sd_event_source *source;
    int64_t interval;
};

static const struct readiness_names names = {EPOLLIN, EPOLLOUT, EPOLLHUP, EPOLLERR, EPOLLET};

static int create(struct wakeloop **loop, const struct wakeloop_options *options)
{
    struct wakeloop *created = calloc(1, sizeof *created);
    int result = created != NULL ? sd_event_new(&created->native) : -ENOMEM;

    if (result < 0)
        free(created);
    else
        *loop = created;
    return result;
}

static void destroy(struct wakeloop *loop)
{
    sd_event_unref(loop->native);
    free(loop);
}

static int run_once(struct wakeloop *loop, int64_t timeout)
{
    uint64_t limit = timeout < 0 ? UINT64_MAX : (uint64_t)in_units(timeout, MICROSECOND);
    int result = sd_event_run(loop->native, limit);

    return result < 0 ? result : 0;
}

static int run(struct wakeloop *loop)
{
    int result = 0;

    loop->stopped = false;
    while (result == 0 && !loop->stopped)
        result = run_once(loop, WAKELOOP_FOREVER);
    return result;
}

static void stop(struct wakeloop *loop)
{
    loop->stopped = true;
}

static int on_signal(sd_event_source *source, const struct signalfd_siginfo *info, void *watcher)
{
    deliver(watcher, (struct wakeloop_event){.signal = (int)info->ssi_signo});
    return 0;
}

static int on_descriptor(sd_event_source *source, int descriptor, uint32_t events, void *watcher)
{
    deliver(watcher, (struct wakeloop_event){.ready = from_library(names, events)});
    return 0;
}

static int on_child(sd_event_source *source, const siginfo_t *info, void *watcher)
{
    int status = info->si_code == CLD_EXITED
                     ? W_EXITCODE(info->si_status, 0)
                     : info->si_status | (info->si_code == CLD_DUMPED ? WCOREFLAG : 0);

    deliver(watcher, (struct wakeloop_event){.status = status});
    return 0;
}

/* sd_event_source_set_time_relative would count from the start of the pass. */
static int start_timer(sd_event_source *source, int64_t delay)
{
    struct timespec now;

    clock_gettime(CLOCK_MONOTONIC, &now);
    int64_t due = in_units(now.tv_sec * SECOND + now.tv_nsec + delay, MICROSECOND);
    int result = sd_event_source_set_time(source, (uint64_t)due);
    return result < 0 ? result : sd_event_source_set_enabled(source, SD_EVENT_ONESHOT);
}

static int on_timer(sd_event_source *source, uint64_t due, void *data)
{
    struct wakeloop_watcher *timer = data;

    if (timer->interval > 0)
        start_timer(source, timer->interval);
    deliver(timer, (struct wakeloop_event){0});
    return 0;
}

/* The caller has to block a signal before adding it. The library never unblocks it. */
static void block(int signal)
{
    sigset_t set;

    sigemptyset(&set);
    sigaddset(&set, signal);
    pthread_sigmask(SIG_BLOCK, &set, NULL);
}

/* Takes the result of the source's add call. */
static int adopt(struct wakeloop_watcher *created, int result, struct wakeloop_watcher **watcher)
{
    if (result < 0)
        free(created);
    else
        *watcher = created;
    return result;
}

static int watch_signal(struct wakeloop *loop, int signal, wakeloop_callback *callback, void *data,
                        struct wakeloop_watcher **watcher)
{
    struct wakeloop_watcher *created = NEW_WATCHER(callback, data);

    if (created == NULL)
        return -ENOMEM;
    block(signal);
    int result = sd_event_add_signal(loop->native, &created->source, signal, on_signal, created);
    return adopt(created, result, watcher);
}

static int watch_descriptor(struct wakeloop *loop, int descriptor, unsigned interest,
                            wakeloop_callback *callback, void *data,
                            struct wakeloop_watcher **watcher)
{
    struct wakeloop_watcher *created = NEW_WATCHER(callback, data);

    if (created == NULL)
        return -ENOMEM;
    int result = sd_event_add_io(loop->native, &created->source, descriptor,
                                 to_library(names, interest), on_descriptor, created);
    return adopt(created, result, watcher);
}

static int watch_child(struct wakeloop *loop, pid_t child, wakeloop_callback *callback, void *data,
                       struct wakeloop_watcher **watcher)
{
    struct wakeloop_watcher *created = NEW_WATCHER(callback, data);

    if (created == NULL)
        return -ENOMEM;
    block(SIGCHLD);
    int result =
        sd_event_add_child(loop->native, &created->source, child, WEXITED, on_child, created);
    return adopt(created, result, watcher);
}

static int watch_timer(struct wakeloop *loop, wakeloop_callback *callback, void *data,
                       struct wakeloop_watcher **watcher)
{
    const uint64_t never = UINT64_MAX;
    const uint64_t accuracy = 1; /* in microseconds; the default allows 250 ms of delay */
    struct wakeloop_watcher *created = NEW_WATCHER(callback, data);

    if (created == NULL)
        return -ENOMEM;
    int result = sd_event_add_time(loop->native, &created->source, CLOCK_MONOTONIC, never, accuracy,
                                   on_timer, created);
    return adopt(created, result, watcher);
}

static void unwatch(struct wakeloop *loop, struct wakeloop_watcher *watcher)
{
    sd_event_source_disable_unref(watcher->source);
    free(watcher);
}

static int set_priority(struct wakeloop *loop, struct wakeloop_watcher *watcher, int priority)
{
    return sd_event_source_set_priority(watcher->source, -priority);
}

static int set_interest(struct wakeloop *loop, struct wakeloop_watcher *watcher, unsigned interest)
{
    return sd_event_source_set_io_events(watcher->source, to_library(names, interest));
}

static int arm_timer(struct wakeloop *loop, struct wakeloop_watcher *timer, int64_t delay,
                     int64_t interval)
{
    timer->interval = interval;
    return start_timer(timer->source, delay);
}

static void cancel_timer(struct wakeloop *loop, struct wakeloop_watcher *timer)
{
    sd_event_source_set_enabled(timer->source, SD_EVENT_OFF);
}

const struct wakeloop_ops wakeloop_module = {
    .interface = WAKELOOP_INTERFACE,
    .name = "sd-event",
    .version = PEER_VERSION,
    .promises = WAKELOOP_ANY_SIGNAL | WAKELOOP_COUNTS_REALTIME | WAKELOOP_SEVERAL_LOOPS |
                WAKELOOP_EDGE_TRIGGERS | WAKELOOP_REPORTS_HANGUP | WAKELOOP_SPARES_CHILDREN |
                WAKELOOP_EARLY_CHILD | WAKELOOP_EXEC_DESCRIPTORS | WAKELOOP_RESTORES_ACTIONS |
                WAKELOOP_DROPS_PENDING | WAKELOOP_FREES_MEMORY | WAKELOOP_AWAITS_HANDLERS |
                WAKELOOP_REPORTS_LIMIT | WAKELOOP_CHECKS_DESCRIPTORS | WAKELOOP_REFUSES_NESTING |
                OVERCLAIMED,
    .needs = WAKELOOP_NEEDS_THREADS_BLOCKED,
    .create = create,
    .destroy = destroy,
    .run = run,
    .run_once = run_once,
    .stop = stop,
    .watch_signal = watch_signal,
    .watch_descriptor = watch_descriptor,
    .watch_child = watch_child,
    .watch_timer = watch_timer,
    .unwatch = unwatch,
    .set_priority = set_priority,
    .set_interest = set_interest,
    .arm_timer = arm_timer,
    .cancel_timer = cancel_timer,
};

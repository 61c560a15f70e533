/* libuv, after its API reference. It watches only children that it spawned, and so none here. */
#include <uv.h>

#include "adapter.h"

#define QUOTE(text) #text
#define DOTTED(major, minor, patch) QUOTE(major) "." QUOTE(minor) "." QUOTE(patch)

struct wakeloop {
    uv_loop_t native;
    uv_prepare_t anchor; /* uv_run returns when no handle is active */
};

struct wakeloop_watcher {
    struct client client;
    union {
        uv_handle_t handle;
        uv_signal_t signal;
        uv_poll_t poll;
        uv_timer_t timer;
        uv_async_t async;
    };
};

static const struct readiness_names names = {.read = UV_READABLE, .write = UV_WRITABLE};

/* Versions 1.45 to 1.48 start a polling thread in the kernel, which the harness cannot schedule. */
__attribute__((constructor)) static void choose_backend(void)
{
    setenv("UV_USE_IO_URING", "0", false);
}

static void on_prepare(uv_prepare_t *anchor)
{
}

static int create(struct wakeloop **loop, const struct wakeloop_options *options)
{
    struct wakeloop *created = calloc(1, sizeof *created);
    int result = created != NULL ? uv_loop_init(&created->native) : -ENOMEM;

    if (result < 0) {
        free(created);
        return result;
    }
    uv_prepare_init(&created->native, &created->anchor);
    uv_prepare_start(&created->anchor, on_prepare);
    *loop = created;
    return 0;
}

/* A handle finishes closing only inside a run. */
static void destroy(struct wakeloop *loop)
{
    uv_close((uv_handle_t *)&loop->anchor, NULL);
    while (uv_loop_close(&loop->native) == UV_EBUSY)
        uv_run(&loop->native, UV_RUN_DEFAULT);
    free(loop);
}

static int run(struct wakeloop *loop)
{
    uv_run(&loop->native, UV_RUN_DEFAULT);
    return 0;
}

static int pass(struct wakeloop *loop, bool may_sleep)
{
    uv_run(&loop->native, may_sleep ? UV_RUN_ONCE : UV_RUN_NOWAIT);
    return 0;
}

static int run_once(struct wakeloop *loop, int64_t timeout)
{
    return timed_pass(loop, timeout, pass);
}

static void stop(struct wakeloop *loop)
{
    uv_stop(&loop->native);
}

static void on_signal(uv_signal_t *handle, int signal)
{
    deliver(handle->data, (struct wakeloop_event){.signal = signal});
}

static void on_descriptor(uv_poll_t *handle, int status, int events)
{
    unsigned ready = status < 0 ? WAKELOOP_ERROR : from_library(names, (unsigned)events);

    deliver(handle->data, (struct wakeloop_event){.ready = ready});
}

static void on_timer(uv_timer_t *handle)
{
    deliver(handle->data, (struct wakeloop_event){0});
}

static void on_wake(uv_async_t *handle)
{
    deliver(handle->data, (struct wakeloop_event){0});
}

static void on_close(uv_handle_t *handle)
{
    free(handle->data);
}

static void unwatch(struct wakeloop *loop, struct wakeloop_watcher *watcher)
{
    uv_close(&watcher->handle, on_close);
}

/* Takes the result of the handle's init call. */
static int adopt(struct wakeloop_watcher *created, int result, struct wakeloop_watcher **watcher)
{
    if (result < 0) {
        free(created);
        return result;
    }
    created->handle.data = created;
    *watcher = created;
    return 0;
}

static int watch_signal(struct wakeloop *loop, int signal, wakeloop_callback *callback, void *data,
                        struct wakeloop_watcher **watcher)
{
    struct wakeloop_watcher *created = NEW_WATCHER(callback, data);
    int result = created != NULL ? uv_signal_init(&loop->native, &created->signal) : -ENOMEM;

    if (adopt(created, result, watcher) < 0)
        return result;
    result = uv_signal_start(&created->signal, on_signal, signal);
    if (result < 0)
        unwatch(loop, created);
    return result;
}

static int set_interest(struct wakeloop *loop, struct wakeloop_watcher *watcher, unsigned interest)
{
    return uv_poll_start(&watcher->poll, (int)to_library(names, interest), on_descriptor);
}

static int watch_descriptor(struct wakeloop *loop, int descriptor, unsigned interest,
                            wakeloop_callback *callback, void *data,
                            struct wakeloop_watcher **watcher)
{
    struct wakeloop_watcher *created = NEW_WATCHER(callback, data);
    int result =
        created != NULL ? uv_poll_init(&loop->native, &created->poll, descriptor) : -ENOMEM;

    if (adopt(created, result, watcher) < 0)
        return result;
    result = set_interest(loop, created, interest);
    if (result < 0)
        unwatch(loop, created);
    return result;
}

static int watch_timer(struct wakeloop *loop, wakeloop_callback *callback, void *data,
                       struct wakeloop_watcher **watcher)
{
    struct wakeloop_watcher *created = NEW_WATCHER(callback, data);

    if (created == NULL)
        return -ENOMEM;
    return adopt(created, uv_timer_init(&loop->native, &created->timer), watcher);
}

static int watch_wake(struct wakeloop *loop, wakeloop_callback *callback, void *data,
                      struct wakeloop_watcher **watcher)
{
    struct wakeloop_watcher *created = NEW_WATCHER(callback, data);

    if (created == NULL)
        return -ENOMEM;
    return adopt(created, uv_async_init(&loop->native, &created->async, on_wake), watcher);
}

static int arm_timer(struct wakeloop *loop, struct wakeloop_watcher *timer, int64_t delay,
                     int64_t interval)
{
    uv_update_time(&loop->native); /* or the delay counts from the start of the pass */
    return uv_timer_start(&timer->timer, on_timer, (uint64_t)in_units(delay, MILLISECOND),
                          (uint64_t)in_units(interval, MILLISECOND));
}

static void cancel_timer(struct wakeloop *loop, struct wakeloop_watcher *timer)
{
    uv_timer_stop(&timer->timer);
}

static void wake(struct wakeloop *loop, struct wakeloop_watcher *watcher)
{
    uv_async_send(&watcher->async);
}

static int after_fork(struct wakeloop *loop)
{
    return uv_loop_fork(&loop->native);
}

const struct wakeloop_ops wakeloop_module = {
    .interface = WAKELOOP_INTERFACE,
    .name = "libuv",
    .version = DOTTED(UV_VERSION_MAJOR, UV_VERSION_MINOR, UV_VERSION_PATCH),
    .promises = WAKELOOP_ANY_SIGNAL | WAKELOOP_COUNTS_REALTIME | WAKELOOP_SHARES_SIGNALS |
                WAKELOOP_SEVERAL_LOOPS | WAKELOOP_WAKE_IN_HANDLER | WAKELOOP_CLOSE_ON_EXEC |
                WAKELOOP_RESTORES_MASK | WAKELOOP_DROPS_PENDING | WAKELOOP_FREES_MEMORY |
                WAKELOOP_AWAITS_WAKES | WAKELOOP_AWAITS_HANDLERS | WAKELOOP_REPORTS_LIMIT |
                OVERCLAIMED,
    .create = create,
    .destroy = destroy,
    .run = run,
    .run_once = run_once,
    .stop = stop,
    .watch_signal = watch_signal,
    .watch_descriptor = watch_descriptor,
    .watch_timer = watch_timer,
    .watch_wake = watch_wake,
    .unwatch = unwatch,
    .set_interest = set_interest,
    .arm_timer = arm_timer,
    .cancel_timer = cancel_timer,
    .wake = wake,
    .after_fork = after_fork,
};

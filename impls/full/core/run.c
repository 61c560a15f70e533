/* Running passes until a stop or a deadline. */
#include "core/core.h"

#include <errno.h>
#include <limits.h>

enum {
    NANOSECONDS_PER_MILLISECOND = 1000000
};

/* Rounds up: a wait that ended just short of the deadline would be followed by a spin. */
static int milliseconds_until(int64_t deadline)
{
    if (deadline == NEVER)
        return -1;
    int64_t left = time_until(deadline);
    int64_t rounded = left / NANOSECONDS_PER_MILLISECOND + (left % NANOSECONDS_PER_MILLISECOND > 0);
    return rounded < INT_MAX ? (int)rounded : INT_MAX;
}

/* The timeout is worked out afresh from the deadlines, so interruptions add no drift. */
static int pass_until(struct wakeloop *loop, int64_t deadline)
{
    if (is_inherited(loop))
        return -ECHILD;
    int timeout_ms = 0;
    if (loop->queued == 0 && deadline > 0) {
        int64_t timer = next_deadline(loop);
        timeout_ms = milliseconds_until(timer < deadline ? timer : deadline);
    }
    return loop->mechanism->pass(loop, timeout_ms);
}

static int64_t deadline_of(int64_t timeout)
{
    if (timeout < 0)
        return NEVER;
    return timeout == 0 ? 0 : time_after(timeout);
}

int loop_run_once(struct wakeloop *loop, int64_t timeout)
{
    return pass_until(loop, deadline_of(timeout));
}

static int pass_until_stopped(struct wakeloop *loop, int64_t deadline)
{
    for (;;) {
        int error = pass_until(loop, deadline);
        if (error < 0)
            return error;
        if (atomic_load(&loop->stopping))
            return 0;
        if (deadline != NEVER && time_until(deadline) == 0)
            return -ETIMEDOUT;
    }
}

int loop_run_for(struct wakeloop *loop, int64_t timeout)
{
    /* A stop that is already waiting for an enclosing run is not this one's to use up. */
    bool stop_is_outer = loop->runs > 0 && atomic_load(&loop->stopping);

    loop->runs++;
    int error = pass_until_stopped(loop, deadline_of(timeout));
    loop->runs--;
    if (error < 0)
        return error;

    int signal = loop->stop_signal;
    if (!stop_is_outer) {
        loop->stop_signal = 0;
        atomic_store(&loop->stopping, false);
    }
    return signal;
}

int loop_run(struct wakeloop *loop)
{
    return loop_run_for(loop, WAKELOOP_FOREVER);
}

static void stop_for_signal(const struct wakeloop_event *event, void *data)
{
    struct wakeloop *loop = data;
    if (loop->stop_signal == 0)
        loop->stop_signal = event->signal;
    loop_stop(loop);
}

int loop_stop_on_signal(struct wakeloop *loop, int signal)
{
    struct wakeloop_watcher *freed_by_destroy;
    return loop_watch_signal(loop, signal, stop_for_signal, loop, &freed_by_destroy);
}

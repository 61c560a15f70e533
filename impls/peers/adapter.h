/* What the bundled adapters share. Each translates calls and leaves behaviour to its library. */
#ifndef WAKELOOP_ADAPTER_H
#define WAKELOOP_ADAPTER_H

#include <errno.h>
#include <stdbool.h>
#include <stdlib.h>

#include "wakeloop.h"

/* Set only for the second build in check.mk, which shows what a library does but never promised. */
#ifndef OVERCLAIMED
#define OVERCLAIMED 0
#endif

#define MICROSECOND INT64_C(1000)
#define MILLISECOND INT64_C(1000000)
#define SECOND INT64_C(1000000000)

/* The first member of every adapter's watcher. */
struct client {
    wakeloop_callback *callback;
    void *data;
};

static inline void *new_client(size_t size, wakeloop_callback *callback, void *data)
{
    struct client *client = calloc(1, size);

    if (client != NULL)
        *client = (struct client){callback, data};
    return client;
}

#define NEW_WATCHER(callback, data) new_client(sizeof(struct wakeloop_watcher), callback, data)

/* None of these libraries passes a count. The watcher may be gone when this returns. */
static inline void deliver(const void *watcher, struct wakeloop_event event)
{
    const struct client *client = watcher;

    event.count = 1;
    client->callback(&event, client->data);
}

/* Rounds up, so that the adapter never makes a timer early. */
static inline int64_t in_units(int64_t time, int64_t unit)
{
    return time / unit + (time % unit > 0);
}

/* A library's own names for enum wakeloop_readiness; 0 for what it lacks. */
struct readiness_names {
    unsigned read, write, hangup, error, edge;
};

static inline unsigned to_library(struct readiness_names names, unsigned interest)
{
    return (interest & WAKELOOP_READ ? names.read : 0) |
           (interest & WAKELOOP_WRITE ? names.write : 0) |
           (interest & WAKELOOP_EDGE ? names.edge : 0);
}

static inline unsigned from_library(struct readiness_names names, unsigned bits)
{
    return (bits & names.read ? WAKELOOP_READ : 0) | (bits & names.write ? WAKELOOP_WRITE : 0) |
           (bits & names.hangup ? WAKELOOP_HANGUP : 0) | (bits & names.error ? WAKELOOP_ERROR : 0);
}

static inline void ignore_event(const struct wakeloop_event *event, void *data)
{
    (void)event;
    (void)data;
}

/* run_once for a library whose pass either polls or has no time limit: a timer sets the limit. */
static inline int timed_pass(struct wakeloop *loop, int64_t timeout,
                             int (*pass)(struct wakeloop *loop, bool may_sleep))
{
    struct wakeloop_watcher *timer;

    if (timeout <= 0)
        return pass(loop, timeout < 0);

    int result = wakeloop_module.watch_timer(loop, ignore_event, NULL, &timer);
    if (result < 0)
        return result;
    result = wakeloop_module.arm_timer(loop, timer, timeout, 0);
    if (result >= 0)
        result = pass(loop, true);
    wakeloop_module.unwatch(loop, timer);
    return result;
}

#endif

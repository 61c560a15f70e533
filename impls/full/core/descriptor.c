/*
 * Descriptor watchers, and the epoll set that all four mechanisms wait on.
 *
 * The set holds numbers and not pointers. A descriptor that was closed too soon, while a duplicate
 * lives on, stays in the set; it must not lead to a freed watcher.
 */
#include "core/core.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

/* An entry's data is a user's descriptor, or an enum found shifted by this much. */
enum {
    TAG_SHIFT = 32
};

static int control(struct wakeloop *loop, int operation, int descriptor, uint32_t events,
                   uint64_t data)
{
    struct epoll_event event = {.events = events, .data.u64 = data};
    return epoll_ctl(loop->epoll, operation, descriptor, &event) < 0 ? -errno : 0;
}

int register_own(struct wakeloop *loop, int descriptor, uint32_t events, enum found tag)
{
    return control(loop, EPOLL_CTL_ADD, descriptor, events, (uint64_t)tag << TAG_SHIFT);
}

/* For changes with no caller to report to. Any lasting error means the descriptor is gone. */
static void amend(struct wakeloop *loop, int operation, int descriptor, uint32_t events)
{
    /* A forked child shares the parent's set. */
    if (is_inherited(loop))
        return;
    while (control(loop, operation, descriptor, events, (uint64_t)descriptor) == -ENOMEM)
        continue;
}

static uint32_t events_of(unsigned interest)
{
    return (interest & WAKELOOP_READ ? EPOLLIN | EPOLLRDHUP : 0) |
           (interest & WAKELOOP_WRITE ? EPOLLOUT : 0) | (interest & WAKELOOP_EDGE ? EPOLLET : 0);
}

static unsigned readiness_of(uint32_t events)
{
    return (events & EPOLLIN ? WAKELOOP_READ : 0) | (events & EPOLLOUT ? WAKELOOP_WRITE : 0) |
           (events & (EPOLLHUP | EPOLLRDHUP) ? WAKELOOP_HANGUP : 0) |
           (events & EPOLLERR ? WAKELOOP_ERROR : 0);
}

static int apply_interest(struct wakeloop *loop, int operation, struct wakeloop_watcher *watcher,
                          unsigned interest)
{
    const unsigned known =
        WAKELOOP_READ | WAKELOOP_WRITE | WAKELOOP_HANGUP | WAKELOOP_ERROR | WAKELOOP_EDGE;
    if (interest & ~known)
        return -EINVAL;
    int descriptor = watcher->descriptor.number;
    int error = control(loop, operation, descriptor, events_of(interest), (uint64_t)descriptor);
    if (error < 0)
        return error;
    watcher->descriptor.interest = interest;
    watcher->descriptor.muted = false;
    return 0;
}

int register_descriptor(struct wakeloop *loop, struct wakeloop_watcher *watcher)
{
    return apply_interest(loop, EPOLL_CTL_ADD, watcher, watcher->descriptor.interest);
}

int loop_set_interest(struct wakeloop *loop, struct wakeloop_watcher *watcher, unsigned interest)
{
    if (watcher->kind != WATCHER_DESCRIPTOR)
        return -EINVAL;
    return is_inherited(loop) ? -ECHILD : apply_interest(loop, EPOLL_CTL_MOD, watcher, interest);
}

static struct wakeloop_watcher *watcher_of(struct wakeloop *loop, uint64_t descriptor)
{
    return descriptor < loop->descriptor_capacity ? loop->descriptors[descriptor] : NULL;
}

static int make_room(struct wakeloop *loop, size_t descriptor)
{
    size_t old_capacity = loop->descriptor_capacity;
    if (descriptor < old_capacity)
        return 0;
    size_t capacity = 2 * descriptor + 1;
    struct wakeloop_watcher **table = reallocarray(loop->descriptors, capacity, sizeof *table);
    if (!table)
        return -ENOMEM;
    memset(table + old_capacity, 0, (capacity - old_capacity) * sizeof *table);
    loop->descriptors = table;
    loop->descriptor_capacity = capacity;
    return 0;
}

/* The kernel vouches for the number before the table grows to fit it. */
static int insert(struct wakeloop *loop, struct wakeloop_watcher *watcher)
{
    int descriptor = watcher->descriptor.number;
    int error = register_descriptor(loop, watcher);
    if (error < 0)
        return error;
    error = make_room(loop, (size_t)descriptor);
    if (error < 0)
        amend(loop, EPOLL_CTL_DEL, descriptor, 0);
    else
        loop->descriptors[descriptor] = watcher;
    return error;
}

int loop_watch_descriptor(struct wakeloop *loop, int descriptor, unsigned interest,
                          wakeloop_callback *callback, void *data, struct wakeloop_watcher **result)
{
    if (watcher_of(loop, (uint64_t)descriptor))
        return -EEXIST;
    struct wakeloop_watcher *watcher;
    int error = watcher_create(loop, WATCHER_DESCRIPTOR, callback, data, &watcher);
    if (error < 0)
        return error;
    watcher->descriptor.number = descriptor;
    watcher->descriptor.interest = interest;
    error = insert(loop, watcher);
    if (error < 0)
        watcher_free(watcher);
    else
        *result = watcher;
    return error;
}

void release_descriptor(struct wakeloop *loop, struct wakeloop_watcher *watcher)
{
    amend(loop, EPOLL_CTL_DEL, watcher->descriptor.number, 0);
    loop->descriptors[watcher->descriptor.number] = NULL;
}

/*
 * A level that its running callback has not yet cleared would make a nested run spin. No interest
 * can turn hang-ups off, but with EPOLLONESHOT there is at most one more.
 */
static void mute_descriptor(struct wakeloop *loop, struct wakeloop_watcher *watcher)
{
    if (!watcher->descriptor.muted)
        amend(loop, EPOLL_CTL_MOD, watcher->descriptor.number, EPOLLONESHOT);
    watcher->descriptor.muted = true;
}

/* The kernel reports the level again if it still holds. */
void unmute_descriptor(struct wakeloop *loop, struct wakeloop_watcher *watcher)
{
    amend(loop, EPOLL_CTL_MOD, watcher->descriptor.number, events_of(watcher->descriptor.interest));
    watcher->descriptor.muted = false;
}

static void post_readiness(struct wakeloop *loop, struct wakeloop_watcher *watcher, uint32_t events)
{
    if (watcher->running && !(watcher->descriptor.interest & WAKELOOP_EDGE)) {
        mute_descriptor(loop, watcher);
        return;
    }
    unsigned undelivered = watcher->count > 0 ? watcher->descriptor.ready : 0;
    watcher->descriptor.ready = undelivered | readiness_of(events);
    watcher_post(loop, watcher, 1);
}

/* Takes the wait's result, with errno untouched. Gives enum found bits, or an error. */
int finish_wait(struct wakeloop *loop, const struct epoll_event *events, int count)
{
    atomic_store(&loop->asleep, false);
    if (count < 0)
        return errno == EINTR ? FOUND_INTERRUPT : -errno;

    int found = 0;
    for (int index = 0; index < count; index++) {
        uint64_t data = events[index].data.u64;
        struct wakeloop_watcher *watcher = watcher_of(loop, data);
        if (watcher)
            post_readiness(loop, watcher, events[index].events);
        else
            found |= (int)(data >> TAG_SHIFT);
    }
    return found;
}

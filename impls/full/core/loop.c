/* A loop's life: creation, destruction, fork and exec. */
#include "core/core.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

void close_descriptor(int *descriptor)
{
    /* Linux releases the number even if close fails, so there is nothing to retry. */
    if (*descriptor >= 0)
        close(*descriptor);
    *descriptor = -1;
}

static void close_kernel_side(struct wakeloop *loop)
{
    loop->mechanism->close(loop);
    close_descriptor(&loop->epoll);
}

/* On failure the caller closes whatever was opened. */
static int open_kernel_side(struct wakeloop *loop)
{
    loop->thread = pthread_self();
    loop->epoll = epoll_create1(EPOLL_CLOEXEC);
    if (loop->epoll < 0)
        return -errno;
    return loop->mechanism->open(loop);
}

int loop_create(const struct mechanism *mechanism, const struct wakeloop_options *options,
                struct wakeloop **result)
{
    unsigned generation;
    int error = process_join(&generation);
    if (error < 0)
        return error;

    struct wakeloop *loop = malloc(sizeof *loop);
    if (!loop)
        return -ENOMEM;
    *loop = (struct wakeloop){
        .mechanism = mechanism,
        .generation = generation,
        .channel = -1,
        .source = -1,
        .wake_signal = options ? options->wake_signal : 0,
    };
    list_init(&loop->watchers);
    for (int level = 0; level < PRIORITIES; level++)
        list_init(&loop->queues[level]);

    error = open_kernel_side(loop);
    if (error < 0) {
        loop_destroy(loop);
        return error;
    }
    *result = loop;
    return 0;
}

static struct wakeloop_watcher *watcher_at(struct link *link)
{
    return CONTAINER_OF(link, struct wakeloop_watcher, in_loop);
}

void loop_destroy(struct wakeloop *loop)
{
    /* Handlers and senders go first: one of them could write to a closed and reused number. */
    while (!list_is_empty(&loop->watchers))
        loop_unwatch(loop, watcher_at(loop->watchers.previous));
    await_senders(loop);
    close_kernel_side(loop);
    free(loop->descriptors);
    free(loop->heap);
    free(loop);
}

/* Drops what was meant for the parent, and registers the watcher with the child's own epoll set. */
static int adopt(struct wakeloop *loop, struct wakeloop_watcher *watcher)
{
    if (watcher->kind != WATCHER_TIMER)
        watcher_retract(loop, watcher);
    if (watcher->kind == WATCHER_CHILD)
        watcher->signal.child = 0;
    if (watcher->kind == WATCHER_WAKE)
        atomic_store(&watcher->wake.sent, false);
    return watcher->kind == WATCHER_DESCRIPTOR ? register_descriptor(loop, watcher) : 0;
}

static int rebuild(struct wakeloop *loop)
{
    close_kernel_side(loop);
    int error = open_kernel_side(loop);
    struct link *head = &loop->watchers;
    for (struct link *link = head->next; link != head && error == 0; link = link->next)
        error = adopt(loop, watcher_at(link));
    if (error < 0)
        close_kernel_side(loop);
    return error;
}

int loop_after_fork(struct wakeloop *loop)
{
    if (!is_inherited(loop))
        return 0;
    unsigned generation;
    int error = process_join(&generation);
    if (error == 0)
        error = rebuild(loop);
    if (error < 0)
        return error;

    reapply_mask(loop);
    atomic_store(&loop->woken, NULL);
    atomic_store(&loop->senders, 0);
    atomic_store(&loop->asleep, false);

    /* Up to this store, handlers only leave notes. So the notes are read after it. */
    atomic_store(&loop->generation, generation);
    collect_caught(loop);
    for (struct link *link = loop->watchers.next; link != &loop->watchers; link = link->next) {
        struct wakeloop_watcher *watcher = watcher_at(link);
        if (watcher->kind == WATCHER_WAKE && atomic_exchange(&watcher->wake.sent_in_child, false))
            loop_wake(loop, watcher);
    }
    return 0;
}

void loop_before_exec(struct wakeloop *loop)
{
    restore_signals(loop);
    loop->mechanism->close(loop);
}

const char *wakeloop_mechanism(const struct wakeloop *loop)
{
    return loop->mechanism->name;
}

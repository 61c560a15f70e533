/*
 * Watchers and their callbacks.
 *
 * Events are posted to watchers before any callback runs, and the queues belong to the loop and
 * not to a pass. So a callback may unwatch anything, and a nested run carries on with the queues.
 */
#include "core/core.h"

#include <errno.h>
#include <stdlib.h>

int watcher_create(struct wakeloop *loop, enum watcher_kind kind, wakeloop_callback *callback,
                   void *data, struct wakeloop_watcher **result)
{
    if (!callback)
        return -EINVAL;
    if (is_inherited(loop))
        return -ECHILD;
    struct wakeloop_watcher *watcher = malloc(sizeof *watcher);
    if (!watcher)
        return -ENOMEM;
    *watcher = (struct wakeloop_watcher){.callback = callback, .data = data, .kind = kind};
    list_init(&watcher->in_queue);
    list_append(&loop->watchers, &watcher->in_loop);
    *result = watcher;
    return 0;
}

void watcher_free(struct wakeloop_watcher *watcher)
{
    list_remove(&watcher->in_loop);
    if (watcher->running)
        watcher->unwatched = true;
    else
        free(watcher);
}

static void enqueue(struct wakeloop *loop, struct wakeloop_watcher *watcher)
{
    list_append(&loop->queues[WAKELOOP_HIGH - watcher->priority], &watcher->in_queue);
    loop->queued++;
}

static bool dequeue(struct wakeloop *loop, struct wakeloop_watcher *watcher)
{
    if (list_is_empty(&watcher->in_queue))
        return false;
    list_remove(&watcher->in_queue);
    loop->queued--;
    return true;
}

/* Events for a running callback are held: counted now, and queued when it returns. */
void watcher_post(struct wakeloop *loop, struct wakeloop_watcher *watcher, uint64_t count)
{
    if (watcher->count == 0 && !watcher->running)
        enqueue(loop, watcher);
    watcher->count += count;
}

void watcher_retract(struct wakeloop *loop, struct wakeloop_watcher *watcher)
{
    dequeue(loop, watcher);
    watcher->count = 0;
}

void loop_unwatch(struct wakeloop *loop, struct wakeloop_watcher *watcher)
{
    switch (watcher->kind) {
    case WATCHER_SIGNAL:
    case WATCHER_CHILD:
        release_signal_watcher(loop, watcher);
        break;
    case WATCHER_DESCRIPTOR:
        release_descriptor(loop, watcher);
        break;
    case WATCHER_TIMER:
        release_timer(loop, watcher);
        break;
    case WATCHER_WAKE:
        /* It may be on the stack of wakes, which can only be taken whole. */
        await_senders(loop);
        collect_wakes(loop);
        break;
    }
    watcher_retract(loop, watcher);
    watcher_free(watcher);
}

int loop_set_priority(struct wakeloop *loop, struct wakeloop_watcher *watcher, int priority)
{
    if (priority < WAKELOOP_LOW || priority > WAKELOOP_HIGH)
        return -EINVAL;
    watcher->priority = (signed char)priority;
    if (dequeue(loop, watcher))
        enqueue(loop, watcher);
    return 0;
}

/* Turns what was posted into an event. False if there turns out to be nothing to tell. */
static bool take_event(struct wakeloop_watcher *watcher, struct wakeloop_event *event)
{
    uint64_t count = watcher->count;
    watcher->count = 0;
    *event = (struct wakeloop_event){.count = 1};

    switch (watcher->kind) {
    case WATCHER_SIGNAL:
        event->signal = watcher->signal.number;
        event->count = count;
        break;
    case WATCHER_CHILD:
        return reap_child(watcher, &event->status);
    case WATCHER_DESCRIPTOR:
        event->ready = watcher->descriptor.ready &
                       (watcher->descriptor.interest | WAKELOOP_HANGUP | WAKELOOP_ERROR);
        return event->ready != 0;
    case WATCHER_TIMER:
        event->count = count;
        break;
    case WATCHER_WAKE:
        accept_wake(watcher);
        break;
    }
    return true;
}

static void call(struct wakeloop *loop, struct wakeloop_watcher *watcher)
{
    struct wakeloop_event event;
    if (!take_event(watcher, &event))
        return;

    watcher->running = true;
    watcher->callback(&event, watcher->data);
    watcher->running = false;

    if (watcher->unwatched) {
        free(watcher);
        return;
    }
    if (watcher->count > 0)
        enqueue(loop, watcher);
    if (watcher->kind == WATCHER_DESCRIPTOR && watcher->descriptor.muted)
        unmute_descriptor(loop, watcher);
}

static struct wakeloop_watcher *most_urgent(struct wakeloop *loop)
{
    struct link *queue = loop->queues;
    while (list_is_empty(queue))
        queue++;
    return CONTAINER_OF(queue->next, struct wakeloop_watcher, in_queue);
}

/*
 * Calls everything that is ready, of every priority, and no more than that: so nothing starves.
 * If a callback forks, the rest of the pass is the parent's.
 */
void dispatch(struct wakeloop *loop)
{
    collect_wakes(loop);
    collect_timers(loop);
    for (size_t left = loop->queued; left > 0 && loop->queued > 0 && !is_inherited(loop); left--) {
        struct wakeloop_watcher *watcher = most_urgent(loop);
        dequeue(loop, watcher);
        call(loop, watcher);
    }
}

/*
 * Wakes and stops from other threads and from handlers, with no syscall unless the loop may sleep.
 *
 *     sender                          loop
 *     store the news                  store asleep = true
 *     load asleep: if set, rouse      load the news: if any, do not sleep
 *
 * Each side stores and then loads what the other stores, so at least one sees the other. That needs
 * a full barrier between the two on both sides: even x86 lets a load pass an earlier plain store.
 */
#include "core/core.h"

#include <errno.h>

static bool has_news(struct wakeloop *loop)
{
    return atomic_load(&loop->woken) || atomic_load(&loop->stopping);
}

/* Gives the timeout that the wait may use. */
int announce_sleep(struct wakeloop *loop, int timeout_ms)
{
    /* This first look only spares senders a syscall. The one after the store closes the race. */
    if (timeout_ms == 0 || has_news(loop))
        return 0;
    atomic_store(&loop->asleep, true);
    return has_news(loop) ? 0 : timeout_ms;
}

void rouse(struct wakeloop *loop)
{
    if (is_inherited(loop))
        return;
    int saved_errno = errno;
    loop->mechanism->rouse(loop);
    errno = saved_errno;
}

/* Of several senders, the one that clears the flag makes the syscall. */
void rouse_if_asleep(struct wakeloop *loop)
{
    if (atomic_load(&loop->asleep) && atomic_exchange(&loop->asleep, false))
        rouse(loop);
}

int loop_watch_wake(struct wakeloop *loop, wakeloop_callback *callback, void *data,
                    struct wakeloop_watcher **result)
{
    struct wakeloop_watcher *watcher;
    int error = watcher_create(loop, WATCHER_WAKE, callback, data, &watcher);
    if (error < 0)
        return error;
    atomic_init(&watcher->wake.sent, false);
    atomic_init(&watcher->wake.sent_in_child, false);
    *result = watcher;
    return 0;
}

static void push_wake(struct wakeloop *loop, struct wakeloop_watcher *watcher)
{
    struct wakeloop_watcher *top = atomic_load(&loop->woken);
    do
        atomic_store(&watcher->wake.next, top);
    while (!atomic_compare_exchange_weak(&loop->woken, &top, watcher));
}

void loop_wake(struct wakeloop *loop, struct wakeloop_watcher *watcher)
{
    if (is_inherited(loop)) {
        atomic_store(&watcher->wake.sent_in_child, true);
        return;
    }
    /*
     * An exchange, though a load would be cheaper. A load could pass the store that published the
     * caller's work, and rely on a callback that starts too early to see it.
     */
    if (atomic_exchange(&watcher->wake.sent, true))
        return;

    /* From the push on, the callback may run and the loop be destroyed: the count delays that. */
    atomic_fetch_add(&loop->senders, 1);
    push_wake(loop, watcher);
    rouse_if_asleep(loop);
    atomic_fetch_sub(&loop->senders, 1);
}

void loop_stop(struct wakeloop *loop)
{
    atomic_fetch_add(&loop->senders, 1);
    atomic_store(&loop->stopping, true);
    rouse_if_asleep(loop);
    atomic_fetch_sub(&loop->senders, 1);
}

void await_senders(struct wakeloop *loop)
{
    /* An inherited count stands for threads that did not come along. */
    if (!is_inherited(loop))
        await_zero(&loop->senders);
}

void collect_wakes(struct wakeloop *loop)
{
    if (!atomic_load(&loop->woken))
        return;
    struct wakeloop_watcher *watcher = atomic_exchange(&loop->woken, NULL);
    for (; watcher; watcher = atomic_load(&watcher->wake.next))
        watcher_post(loop, watcher, 1);
}

/*
 * Comes before the callback, so that a wake sent during it counts anew. The exchange acquires the
 * work of every sender that found the flag set, and keeps the callback's loads from passing it.
 */
void accept_wake(struct wakeloop_watcher *watcher)
{
    (void)atomic_exchange(&watcher->wake.sent, false);
}

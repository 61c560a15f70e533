/*
 * Timers, in a 4-ary heap with the keys inline: half the depth of a binary one, and the children
 * of a node lie together in memory.
 *
 * Most timers are cancelled or put off before they expire, so neither touches the heap. A key is
 * only a lower bound on its timer's deadline, and is corrected when it reaches the top.
 */
#include "core/core.h"

#include <errno.h>
#include <stdlib.h>
#include <time.h>

enum {
    ARITY = 4,
    NANOSECONDS_PER_SECOND = 1000000000
};

struct heap_entry {
    int64_t key;
    struct wakeloop_watcher *watcher;
};

static int64_t now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (int64_t)time.tv_sec * NANOSECONDS_PER_SECOND + time.tv_nsec;
}

/* Saturates short of NEVER, so that a timer armed for centuries still counts as armed. */
static int64_t add_time(int64_t time, int64_t delay)
{
    return delay < NEVER - time ? time + delay : NEVER - 1;
}

int64_t time_after(int64_t delay)
{
    return add_time(now(), delay);
}

int64_t time_until(int64_t deadline)
{
    int64_t left = deadline - now();
    return left > 0 ? left : 0;
}

static void place(struct wakeloop *loop, size_t slot, struct heap_entry entry)
{
    loop->heap[slot] = entry;
    entry.watcher->timer.slot = slot;
}

static void sift_up(struct wakeloop *loop, size_t slot, struct heap_entry entry)
{
    while (slot > 0) {
        size_t parent = (slot - 1) / ARITY;
        if (loop->heap[parent].key <= entry.key)
            break;
        place(loop, slot, loop->heap[parent]);
        slot = parent;
    }
    place(loop, slot, entry);
}

static void sift_down(struct wakeloop *loop, size_t slot, struct heap_entry entry)
{
    const struct heap_entry *heap = loop->heap;
    size_t size = loop->heap_size;
    for (size_t first = slot * ARITY + 1; first < size; first = slot * ARITY + 1) {
        size_t end = first + ARITY < size ? first + ARITY : size;
        size_t least = first;
        int64_t least_key = heap[first].key;
        for (size_t child = first + 1; child < end; child++) {
            least = heap[child].key < least_key ? child : least;
            least_key = heap[child].key < least_key ? heap[child].key : least_key;
        }
        if (entry.key <= least_key)
            break;
        place(loop, slot, heap[least]);
        slot = least;
    }
    place(loop, slot, entry);
}

static void remove_slot(struct wakeloop *loop, size_t slot)
{
    struct heap_entry removed = loop->heap[slot];
    struct heap_entry last = loop->heap[--loop->heap_size];
    if (last.key < removed.key)
        sift_up(loop, slot, last);
    else
        sift_down(loop, slot, last);
}

int64_t next_deadline(struct wakeloop *loop)
{
    while (loop->heap_size > 0) {
        struct wakeloop_watcher *top = loop->heap[0].watcher;
        int64_t deadline = top->timer.deadline;
        if (deadline == loop->heap[0].key)
            return deadline;
        top->timer.key = deadline;
        if (deadline == NEVER)
            remove_slot(loop, 0);
        else
            sift_down(loop, 0, (struct heap_entry){deadline, top});
    }
    return NEVER;
}

/* An interval is added to the deadline and not to the present, so lateness does not add up. */
static void expire(struct wakeloop *loop, struct wakeloop_watcher *watcher, int64_t present)
{
    int64_t interval = watcher->timer.interval;
    int64_t missed = 0;
    if (interval == 0) {
        watcher->timer.deadline = NEVER;
    } else {
        missed = (present - watcher->timer.deadline) / interval;
        watcher->timer.deadline = add_time(watcher->timer.deadline + missed * interval, interval);
    }
    watcher_post(loop, watcher, (uint64_t)missed + 1);
}

void collect_timers(struct wakeloop *loop)
{
    if (loop->heap_size == 0)
        return;
    int64_t present = now();
    while (next_deadline(loop) <= present)
        expire(loop, loop->heap[0].watcher, present);
}

/* Every timer has room in the heap from the start, so arming cannot fail for want of memory. */
static int make_room(struct wakeloop *loop)
{
    if (loop->timers < loop->heap_capacity)
        return 0;
    size_t capacity = 2 * loop->heap_capacity + ARITY;
    struct heap_entry *heap = reallocarray(loop->heap, capacity, sizeof *heap);
    if (!heap)
        return -ENOMEM;
    loop->heap = heap;
    loop->heap_capacity = capacity;
    return 0;
}

int loop_watch_timer(struct wakeloop *loop, wakeloop_callback *callback, void *data,
                     struct wakeloop_watcher **result)
{
    struct wakeloop_watcher *watcher;
    int error = make_room(loop);
    if (error == 0)
        error = watcher_create(loop, WATCHER_TIMER, callback, data, &watcher);
    if (error < 0)
        return error;
    watcher->timer.deadline = NEVER;
    watcher->timer.key = NEVER;
    loop->timers++;
    *result = watcher;
    return 0;
}

void release_timer(struct wakeloop *loop, struct wakeloop_watcher *watcher)
{
    if (watcher->timer.key != NEVER)
        remove_slot(loop, watcher->timer.slot);
    loop->timers--;
}

void loop_cancel_timer(struct wakeloop *loop, struct wakeloop_watcher *watcher)
{
    if (watcher->kind != WATCHER_TIMER)
        return;
    if (watcher->count > 0)
        watcher_retract(loop, watcher);
    watcher->timer.deadline = NEVER;
}

int loop_arm_timer(struct wakeloop *loop, struct wakeloop_watcher *watcher, int64_t delay,
                   int64_t interval)
{
    if (watcher->kind != WATCHER_TIMER || delay < 0 || interval < 0)
        return -EINVAL;
    loop_cancel_timer(loop, watcher);

    /* The clock is read here: with the time of the last pass, the timer could be early. */
    int64_t deadline = time_after(delay);
    watcher->timer.deadline = deadline;
    watcher->timer.interval = interval;
    if (deadline < watcher->timer.key) {
        size_t slot = watcher->timer.key == NEVER ? loop->heap_size++ : watcher->timer.slot;
        watcher->timer.key = deadline;
        sift_up(loop, slot, (struct heap_entry){deadline, watcher});
    }
    return 0;
}

int64_t loop_timer_remaining(struct wakeloop *loop, struct wakeloop_watcher *watcher)
{
    (void)loop;
    if (watcher->kind != WATCHER_TIMER)
        return WAKELOOP_FOREVER;
    if (watcher->count > 0)
        return 0;
    int64_t deadline = watcher->timer.deadline;
    return deadline == NEVER ? WAKELOOP_FOREVER : time_until(deadline);
}

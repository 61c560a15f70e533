/*
 * eventfd: a handler records the signal in memory, and writes only if the loop may be asleep.
 *
 * The race is check-then-sleep, and skipping the write is what invites it:
 *
 *     loop                                  handler
 *     nothing is caught
 *                                           record; the loop is awake, so no write
 *     asleep = true; epoll_wait             <- the signal is lost
 *
 * So the loop says that it is asleep first, and looks second; the handler records first, and looks
 * at `asleep` second. A handler that runs before the announcement is seen by the look. One that
 * runs after it writes, and the write ends the wait even if that has not begun. The handler may be
 * on another core, so each side needs a full barrier between its store and its load: see
 * core/wake.c.
 *
 * The record is taken before the callbacks, so a signal sent during one is recorded anew.
 */
#include "core/core.h"

static void handle_signal(int signal)
{
    record_signal(signal, rouse_if_asleep);
}

static int pass(struct wakeloop *loop, int timeout_ms)
{
    struct epoll_event events[EVENTS_PER_PASS];
    timeout_ms = announce_sleep(loop, timeout_ms);
    if (atomic_load(&loop->caught))
        timeout_ms = 0;
    int count = epoll_wait(loop->epoll, events, EVENTS_PER_PASS, timeout_ms);
    int found = finish_wait(loop, events, count);
    if (found < 0)
        return found;

    collect_caught(loop);
    dispatch(loop);
    return 0;
}

static const struct mechanism mechanism = {
    .name = "eventfd",
    .handler = handle_signal,
    .open = bell_open,
    .close = bell_close,
    .rouse = bell_ring,
    .pass = pass,
};

static int create(struct wakeloop **loop, const struct wakeloop_options *options)
{
    return loop_create(&mechanism, options, loop);
}

const struct wakeloop_ops wakeloop_eventfd = {
    CORE_OPERATIONS,
    .name = "eventfd",
    .create = create,
};

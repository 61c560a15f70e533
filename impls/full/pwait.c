/*
 * pwait: watched signals are blocked except inside epoll_pwait, and a wake is one more signal.
 *
 * The race is unblock-then-wait:
 *
 *     loop                                  handler
 *     unblock
 *                                           record
 *     epoll_wait                            <- the signal is lost
 *
 * epoll_pwait swaps the mask and sleeps in one step. A signal sent at any other time stays pending,
 * and interrupts the next wait. The same goes for the wake signal, whose handler does nothing.
 *
 * There is a second trap. epoll_pwait lets signals in only if it would otherwise sleep, so a
 * descriptor that is always ready, or a zero timeout, would keep them pending for ever. After such
 * a wait the loop opens the mask once more, with a ppoll on nothing.
 */
#include "core/core.h"

#include <errno.h>
#include <poll.h>

/* Few programs use it, it is ignored by default, and sending it cannot fail on a full queue. */
#define DEFAULT_WAKE_SIGNAL SIGURG

static int open_wake_signal(struct wakeloop *loop)
{
    if (loop->wake_signal == 0)
        loop->wake_signal = DEFAULT_WAKE_SIGNAL;
    return wake_signal_open(loop);
}

static void send_wake_signal(struct wakeloop *loop)
{
    /* Only a realtime signal can be refused, while the user's queue of them is full. */
    while (pthread_kill(loop->thread, loop->wake_signal) == EAGAIN)
        continue;
}

/* On the loop thread the handler has itself ended the wait. Elsewhere it works as in eventfd.c. */
static void rouse_from_other_thread(struct wakeloop *loop)
{
    if (pthread_self() != loop->thread)
        rouse_if_asleep(loop);
}

static void handle_signal(int signal)
{
    record_signal(signal, rouse_from_other_thread);
}

/* Asked for on each pass, since a callback may have blocked something that must stay blocked. */
static void get_wait_mask(const struct wakeloop *loop, sigset_t *mask)
{
    pthread_sigmask(SIG_BLOCK, NULL, mask);
    sigdelset(mask, loop->wake_signal);
    for (uint64_t signals = loop->watched; signals;)
        sigdelset(mask, take_lowest_signal(&signals));
}

static void admit_pending(const sigset_t *mask)
{
    static const struct timespec no_wait;
    ppoll(NULL, 0, &no_wait, mask);
}

static int pass(struct wakeloop *loop, int timeout_ms)
{
    struct epoll_event events[EVENTS_PER_PASS];
    sigset_t mask;
    get_wait_mask(loop, &mask);
    timeout_ms = announce_sleep(loop, timeout_ms);
    if (atomic_load(&loop->caught))
        timeout_ms = 0;
    int count = epoll_pwait(loop->epoll, events, EVENTS_PER_PASS, timeout_ms, &mask);
    /* Realtime wake signals would pile up behind a ready descriptor too. */
    bool may_be_pending = loop->watched || !atomic_load(&loop->asleep);
    int found = finish_wait(loop, events, count);
    if (found < 0)
        return found;

    if (may_be_pending && (count > 0 || timeout_ms == 0))
        admit_pending(&mask);
    collect_caught(loop);
    dispatch(loop);
    return 0;
}

static const struct mechanism mechanism = {
    .name = "pwait",
    .handler = handle_signal,
    .blocks_signals = true,
    .open = open_wake_signal,
    .close = wake_signal_close,
    .rouse = send_wake_signal,
    .pass = pass,
};

static int create(struct wakeloop **loop, const struct wakeloop_options *options)
{
    return loop_create(&mechanism, options, loop);
}

const struct wakeloop_ops wakeloop_pwait = {
    CORE_OPERATIONS,
    .name = "pwait",
    .reserved_signal = DEFAULT_WAKE_SIGNAL,
    .create = create,
};

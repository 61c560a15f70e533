/*
 * Signal watchers. A disposition is the whole process's, so a loop first claims the signal.
 *
 * A handler adds to the signal's count and then sets its bit; the loop clears the bit and then
 * takes the count. In that order a bit may be left with no count, which is harmless, but never a
 * count with no bit.
 */
#include "core/core.h"

#include <errno.h>

static struct claim {
    atomic_bool taken; /* whoever sets this owns the other fields */
    bool was_blocked;
    bool replaced_action;
    struct wakeloop *_Atomic loop; /* for handlers */
    struct link watchers;
    struct sigaction saved_action;
} claims[NSIG];

static struct wakeloop_watcher *watcher_at(struct link *link)
{
    return CONTAINER_OF(link, struct wakeloop_watcher, signal.in_claim);
}

/* Runs in a handler, on any thread. While it is counted, the loop is not torn down under it. */
void record_signal(int signal, void (*notify)(struct wakeloop *loop))
{
    struct process *process = atomic_load(&this_process);
    atomic_fetch_add(&process->signals[signal].handlers, 1);
    struct wakeloop *loop = atomic_load(&claims[signal].loop);
    if (loop) {
        atomic_fetch_add(&process->signals[signal].deliveries, 1);
        atomic_fetch_or(&loop->caught, signal_bit(signal));
        notify(loop);
    }
    atomic_fetch_sub(&process->signals[signal].handlers, 1);
}

static uint64_t take_deliveries(int signal)
{
    return atomic_exchange(&atomic_load(&this_process)->signals[signal].deliveries, 0);
}

void post_signal(struct wakeloop *loop, int signal, uint64_t count)
{
    if (count == 0)
        return;
    struct link *head = &claims[signal].watchers;
    for (struct link *link = head->next; link != head; link = link->next)
        watcher_post(loop, watcher_at(link), count);
}

void collect_caught(struct wakeloop *loop)
{
    if (!atomic_load(&loop->caught))
        return;
    /* A bit may outlive its watchers, and by now the count may be another loop's. */
    uint64_t caught = atomic_exchange(&loop->caught, 0) & loop->watched;
    while (caught) {
        int signal = take_lowest_signal(&caught);
        post_signal(loop, signal, take_deliveries(signal));
    }
}

static bool is_catchable(int signal)
{
    /* sigaddset also refuses the signals that libc keeps for itself. */
    sigset_t set;
    sigemptyset(&set);
    return signal != SIGKILL && signal != SIGSTOP && sigaddset(&set, signal) == 0;
}

static int replace_action(int signal, void (*handler)(int))
{
    /*
     * The kernel blocks the signal while its handler runs. Other signals are left open: blocking
     * them would let epoll_pwait deliver only the lowest one pending, and starve the rest.
     */
    struct sigaction action = {.sa_handler = handler, .sa_flags = SA_RESTART};
    sigemptyset(&action.sa_mask);
    if (sigaction(signal, &action, &claims[signal].saved_action) < 0)
        return -errno;
    claims[signal].replaced_action = true;
    return 0;
}

static void restore_action(int signal)
{
    if (claims[signal].replaced_action)
        sigaction(signal, &claims[signal].saved_action, NULL);
    claims[signal].replaced_action = false;
}

/* Claims a signal that no watcher is to have. */
int reserve_signal(int signal, void (*handler)(int))
{
    if (!is_catchable(signal))
        return -EINVAL;
    if (atomic_exchange(&claims[signal].taken, true))
        return -EBUSY;
    int error = replace_action(signal, handler);
    if (error < 0)
        unreserve_signal(signal);
    return error;
}

void unreserve_signal(int signal)
{
    restore_action(signal);
    atomic_store(&claims[signal].taken, false);
}

static int set_watched(struct wakeloop *loop, uint64_t signals)
{
    loop->watched = signals;
    if (!loop->mechanism->signals_changed || is_inherited(loop))
        return 0;
    return loop->mechanism->signals_changed(loop);
}

static void restore_mask(struct wakeloop *loop, int signal)
{
    if (claims[signal].was_blocked != loop->mechanism->blocks_signals)
        set_blocked(signal, claims[signal].was_blocked);
}

/* Once this returns, no handler for the signal is using the loop, and the signal is free. */
static void withdraw(struct wakeloop *loop, int signal)
{
    restore_action(signal);
    /* A handler counts itself and then loads the pointer; this is the mirror image. */
    atomic_store(&claims[signal].loop, NULL);
    await_zero(&atomic_load(&this_process)->signals[signal].handlers);
    take_deliveries(signal);
    set_watched(loop, loop->watched & ~signal_bit(signal));
    atomic_store(&claims[signal].taken, false);
}

static int claim_signal(struct wakeloop *loop, int signal)
{
    const struct mechanism *mechanism = loop->mechanism;
    struct claim *claim = &claims[signal];
    if (atomic_exchange(&claim->taken, true))
        return -EBUSY;

    /* The handler may run as soon as it is installed, so all that it uses comes first. */
    list_init(&claim->watchers);
    atomic_store(&claim->loop, loop);
    int error = set_watched(loop, loop->watched | signal_bit(signal));
    if (error == 0 && mechanism->handler)
        error = replace_action(signal, mechanism->handler);
    else if (error == 0 && signal == SIGCHLD)
        error = replace_action(signal, SIG_DFL); /* under SIG_IGN it is not even sent */
    if (error < 0) {
        withdraw(loop, signal);
        return error;
    }
    claim->was_blocked = set_blocked(signal, mechanism->blocks_signals);
    return 0;
}

/* Brings in what has been sent so far, so that it goes to the watchers it was sent to. */
static void flush(struct wakeloop *loop, int signal)
{
    uint64_t pending = loop->mechanism->blocks_signals ? take_pending(signal) : 0;
    post_signal(loop, signal, pending + take_deliveries(signal));
}

int loop_watch_signal(struct wakeloop *loop, int signal, wakeloop_callback *callback, void *data,
                      struct wakeloop_watcher **result)
{
    if (!is_catchable(signal))
        return -EINVAL;
    struct wakeloop_watcher *watcher;
    int error = watcher_create(loop, WATCHER_SIGNAL, callback, data, &watcher);
    if (error < 0)
        return error;

    if (loop->watched & signal_bit(signal))
        flush(loop, signal);
    else
        error = claim_signal(loop, signal);
    if (error < 0) {
        watcher_free(watcher);
        return error;
    }
    watcher->signal.number = signal;
    list_append(&claims[signal].watchers, &watcher->signal.in_claim);
    *result = watcher;
    return 0;
}

void release_signal_watcher(struct wakeloop *loop, struct wakeloop_watcher *watcher)
{
    int signal = watcher->signal.number;
    list_remove(&watcher->signal.in_claim);
    if (!list_is_empty(&claims[signal].watchers))
        return;

    /* Drain before unblocking, or a signal sent to this watcher would meet the old disposition. */
    flush(loop, signal);
    restore_mask(loop, signal);
    withdraw(loop, signal);
}

/* The caller's loop has claimed SIGCHLD. */
bool is_child_watched(pid_t child)
{
    struct link *head = &claims[SIGCHLD].watchers;
    for (struct link *link = head->next; link != head; link = link->next)
        if (watcher_at(link)->kind == WATCHER_CHILD && watcher_at(link)->signal.child == child)
            return true;
    return false;
}

/* The thread that forked, and whose mask the child has, need not have been the loop thread. */
void reapply_mask(struct wakeloop *loop)
{
    for (uint64_t signals = loop->watched; signals;)
        set_blocked(take_lowest_signal(&signals), loop->mechanism->blocks_signals);
}

void restore_signals(struct wakeloop *loop)
{
    for (uint64_t signals = loop->watched; signals;) {
        int signal = take_lowest_signal(&signals);
        restore_action(signal);
        restore_mask(loop, signal);
    }
}

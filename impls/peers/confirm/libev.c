/* What libev does. With WITH_SIGNALFD defined as 1, it is asked to use signalfd. */
#include <ev.h>

#include "signals.h"

#ifndef WITH_SIGNALFD
#define WITH_SIGNALFD 0
#endif

static struct ev_loop *loop;
static ev_signal watchers[NSIG];
static int wakes;

static void count(struct ev_loop *from, ev_signal *signal, int events)
{
    calls[signal->signum]++;
}

static void count_wake(struct ev_loop *from, ev_async *async, int events)
{
    wakes++;
}

static void watch(int signal, void (*callback)(struct ev_loop *, ev_signal *, int))
{
    loop = ev_default_loop(EVFLAG_NOENV | (WITH_SIGNALFD ? EVFLAG_SIGNALFD : 0));
    ev_signal_init(&watchers[signal], callback, signal);
    ev_signal_start(loop, &watchers[signal]);
}

static void count_signal(int signal)
{
    watch(signal, count);
}

static void poll_once(void)
{
    ev_run(loop, EVRUN_NOWAIT);
}

static void nest(struct ev_loop *from, ev_signal *signal, int events)
{
    if (calls[SIGUSR1]++ > 0)
        _exit(ev_depth(loop) > 1 ? EXIT_SUCCESS : EXIT_FAILURE);
    raise(SIGUSR1);
    settle();
}

static bool reenters(void)
{
    watch(SIGUSR1, nest);
    raise(SIGUSR1);
    settle();
    return false;
}

static bool child_gets_callback(void)
{
    signal(SIGPIPE, SIG_IGN);
    ev_loop_fork(loop);
    settle();
    return calls[SIGUSR1] + wakes == 1;
}

/* With signalfd the pending signal is the kernel's, which a fork does not copy. */
static bool copies_signal(void)
{
    count_signal(SIGUSR1);
    raise(SIGUSR1);
    return in_child(child_gets_callback, 0) == !WITH_SIGNALFD;
}

static bool copies_wake(void)
{
    static ev_async async;

    count_signal(SIGUSR1);
    ev_async_init(&async, count_wake);
    ev_async_start(loop, &async);
    ev_async_send(loop, &async);
    return in_child(child_gets_callback, 0);
}

static bool forgets_state(void)
{
    signal(SIGUSR1, own_handler);
    block(SIGUSR1);
    count_signal(SIGUSR1);
    ev_signal_stop(loop, &watchers[SIGUSR1]);
    return WITH_SIGNALFD ? !is_blocked(SIGUSR1) : disposition(SIGUSR1) == SIG_DFL;
}

static bool dies_of_pending_signal(void)
{
    count_signal(SIGUSR1);
    raise(SIGUSR1);
    ev_signal_stop(loop, &watchers[SIGUSR1]);
    return true;
}

static bool rebuild_and_stop(void)
{
    ev_loop_fork(loop);
    settle();
    ev_signal_stop(loop, &watchers[SIGUSR1]);
    return true;
}

static bool child_deafens_parent(void)
{
    count_signal(SIGUSR1);
    in_child(rebuild_and_stop, 0);
    raise(SIGUSR1);
    settle();
    return (calls[SIGUSR1] == 0) == WITH_SIGNALFD;
}

static bool blocks_signal(void)
{
    count_signal(SIGUSR1);
    return is_blocked(SIGUSR1) == WITH_SIGNALFD;
}

int main(void)
{
    static const struct claim claims[] = {
        {"nested-signal", "a nested run re-enters the callback", reenters, 0},
        {"fork-pending", "a child gets a pending signal too, unless by signalfd", copies_signal, 0},
        {"fork-wake", "a child gets a pending wake too", copies_wake, 0},
        {"fork-destroy-pending fork-then-destroy",
         "a child that stops a watcher deafens the parent, only if by signalfd",
         child_deafens_parent, 0},
        {"state-restored", "stopping leaves SIG_DFL, or unblocks if by signalfd", forgets_state, 0},
        {"destroy-pending", "stopping lets a pending signal kill, only if by signalfd",
         dies_of_pending_signal, WITH_SIGNALFD ? SIGUSR1 : 0},
        {"exec-child", "the mask that exec keeps is changed, only if by signalfd", blocks_signal,
         0},
        {"foreign-child", "a child that nobody watches is reaped", reaps_strangers, 0},
        {"realtime-burst", "realtime signals merge", merges_realtime, 0},
    };

    return CONFIRM(claims);
}

/* What libevent does. */
#include <event2/event.h>
#include <event2/thread.h>
#include <sys/epoll.h>
#include <sys/syscall.h>

#include "signals.h"

enum {
    DELAY = 10000 /* microseconds */
};

static struct event_base *base;
static struct event *manual; /* a wake or a timer */
static int manual_calls;
static bool raise_in_rebuild;

/* Takes the place of libc's, so that a signal comes in the middle of event_reinit. */
int epoll_create1(int flags)
{
    if (raise_in_rebuild)
        raise(SIGUSR1);
    return (int)syscall(SYS_epoll_create1, flags);
}

static void count(evutil_socket_t signal, short events, void *data)
{
    calls[signal]++;
}

static void count_manual(evutil_socket_t none, short events, void *data)
{
    manual_calls++;
}

static void count_signal(int signal)
{
    if (base == NULL) {
        evthread_use_pthreads();
        base = event_base_new();
    }
    event_add(evsignal_new(base, signal, count, NULL), NULL);
}

static void set_up(event_callback_fn on_manual)
{
    count_signal(SIGUSR1);
    manual = event_new(base, -1, 0, on_manual, NULL);
}

static void poll_once(void)
{
    event_base_loop(base, EVLOOP_NONBLOCK);
}

static bool signal_then_rebuild(void)
{
    raise(SIGUSR1);
    event_reinit(base);
    settle();
    return calls[SIGUSR1] == 0;
}

static bool loses_in_rebuild(void)
{
    set_up(count_manual);
    return in_child(signal_then_rebuild, 0);
}

static bool rebuild_sees_wake(void)
{
    event_reinit(base);
    settle();
    return manual_calls == 1;
}

static bool dies_in_rebuild(void)
{
    set_up(count_manual);
    raise_in_rebuild = true;
    return in_child(rebuild_sees_wake, SIGUSR1);
}

static bool copies_wake(void)
{
    set_up(count_manual);
    event_active(manual, EV_READ, 0);
    return in_child(rebuild_sees_wake, 0);
}

static void wake_again(evutil_socket_t none, short events, void *data)
{
    if (manual_calls++ == 0)
        raise(SIGUSR1);
    if (manual_calls == FLOOD)
        _exit(calls[SIGUSR1] == 0 ? EXIT_SUCCESS : EXIT_FAILURE);
    event_active(manual, EV_READ, 0);
}

static bool starves(void)
{
    set_up(wake_again);
    event_active(manual, EV_READ, 0);
    event_base_dispatch(base);
    return false;
}

/* The timer is due when the work ends, and yet the loop then sleeps for the whole delay. */
static void arm_then_work(evutil_socket_t none, short events, void *data)
{
    static int64_t due;

    if (manual_calls++ > 0)
        _exit(microseconds() - due >= DELAY / 2 ? EXIT_SUCCESS : EXIT_FAILURE);
    event_base_update_cache_time(base);
    event_add(manual, &(struct timeval){.tv_usec = DELAY});
    due = microseconds() + DELAY;
    work_until(due);
}

static bool oversleeps(void)
{
    set_up(arm_then_work);
    event_active(manual, EV_READ, 0);
    event_base_dispatch(base);
    return false;
}

static void await_timer(int milliseconds)
{
    event_add(manual, &(struct timeval){.tv_usec = milliseconds * 1000L});
    for (manual_calls = 0; manual_calls == 0;)
        poll_once();
}

static bool reads_coarse_clock(void)
{
    set_up(count_manual);
    return expires_early(await_timer);
}

static void nest(evutil_socket_t none, short events, void *data)
{
    _exit(event_base_loop(base, EVLOOP_NONBLOCK) < 0 ? EXIT_SUCCESS : EXIT_FAILURE);
}

static void log_nothing(int severity, const char *message)
{
}

static bool refuses_nesting(void)
{
    event_set_log_callback(log_nothing);
    set_up(nest);
    event_active(manual, EV_READ, 0);
    settle();
    return false;
}

int main(void)
{
    static const struct claim claims[] = {
        {"flood-then-other", "a signal is lost after a flood of another", loses_after_flood, 0},
        {"fork-child-signal", "a child's signal fires in the parent", fires_in_parent, 0},
        {"fork-rebuild", "a signal just before event_reinit is lost", loses_in_rebuild, 0},
        {"fork-rebuild", "a signal during event_reinit kills", dies_in_rebuild, 0},
        {"fork-wake", "a child gets a pending wake too", copies_wake, 0},
        {"busy-wakes", "an event that activates itself starves the rest", starves, 0},
        {"timer-after-work timer-after-timer", "a slow callback delays a timer twice over",
         oversleeps, 0},
        {"timer-almost-due", "a timer expires early", reads_coarse_clock, 0},
        {"nested-signal", "a nested run is refused", refuses_nesting, 0},
    };

    return CONFIRM(claims);
}

/* What uloop does. */
#include <libubox/uloop.h>
#include <sys/mman.h>

#include "signals.h"

static struct uloop_signal *second;
static struct uloop_fd sockets[2];
static int events;

static void count(struct uloop_signal *signal)
{
    calls[signal->signo]++;
}

/* Each watcher has a page of its own, so that any use after its release is a crash. */
static struct uloop_signal *watch(int signal, uloop_signal_handler callback)
{
    struct uloop_signal *watcher =
        mmap(NULL, sizeof *watcher, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

    *watcher = (struct uloop_signal){.signo = signal, .cb = callback};
    uloop_init();
    uloop_signal_add(watcher);
    return watcher;
}

static void count_signal(int signal)
{
    watch(signal, count);
}

static void poll_once(void)
{
    uloop_run_timeout(0);
}

static bool confuses_signals(void)
{
    count_signal(SIGUSR1);
    count_signal(SIGUSR1 + 32);
    raise(SIGUSR1 + 32);
    settle();
    return calls[SIGUSR1] == 1;
}

static bool clobbers_errno(void)
{
    count_signal(SIGUSR1);
    errno = EDOM;
    raise_many(SIGUSR1, FLOOD);
    return errno == EAGAIN;
}

static void nest(struct uloop_signal *signal)
{
    if (calls[SIGUSR1]++ > 0) {
        uloop_end();
        return;
    }
    raise(SIGUSR1);
    uloop_run();
}

/* Only the re-entered callback stops anything, and only once, yet both runs return. */
static bool reenters_and_stops_both(void)
{
    watch(SIGUSR1, nest);
    raise(SIGUSR1);
    uloop_run();
    return calls[SIGUSR1] == 2;
}

static bool drops_shared_handler(void)
{
    struct uloop_signal *first = watch(SIGUSR1, count);

    count_signal(SIGUSR1);
    uloop_signal_delete(first);
    return raise_usr1();
}

static void release_second(struct uloop_signal *signal)
{
    uloop_signal_delete(second);
    munmap(second, sizeof *second);
}

static bool follows_freed_watcher(void)
{
    watch(SIGUSR1, release_second);
    second = watch(SIGUSR2, count);
    raise(SIGUSR1);
    settle();
    return true;
}

static bool leaves_sigpipe_ignored(void)
{
    signal(SIGPIPE, SIG_DFL);
    uloop_init();
    uloop_done();
    return disposition(SIGPIPE) == SIG_IGN;
}

static bool swallows_sigterm(void)
{
    uloop_init();
    raise(SIGTERM);
    return uloop_run_timeout(0) == 0 && !uloop_cancelled;
}

static bool interrupts_calls(void)
{
    struct sigaction action;

    count_signal(SIGUSR1);
    sigaction(SIGUSR1, NULL, &action);
    return (action.sa_flags & SA_RESTART) == 0;
}

static void await_timer(int milliseconds)
{
    struct uloop_timeout timer = {0};

    uloop_timeout_set(&timer, milliseconds);
    while (timer.pending)
        poll_once();
}

static bool truncates_time(void)
{
    uloop_init();
    return expires_early(await_timer);
}

static void lose_interest(struct uloop_fd *socket, unsigned ready)
{
    events += (ready & ULOOP_WRITE) != 0;
    for (int i = 0; i < 2; i++)
        uloop_fd_add(&sockets[i], ULOOP_READ);
}

static bool reports_old_readiness(void)
{
    uloop_init();
    for (int i = 0; i < 2; i++) {
        sockets[i] = (struct uloop_fd){.fd = writable_socket(), .cb = lose_interest};
        uloop_fd_add(&sockets[i], ULOOP_WRITE);
    }
    settle();
    return events == 2;
}

int main(void)
{
    static const struct claim claims[] = {
        {"high-signals every-signal", "signal 42 fires the watcher of signal 10", confuses_signals,
         0},
        {"flood-errno", "the handler changes errno when its pipe is full", clobbers_errno, 0},
        {"flood-then-other", "a signal is lost after a flood of another", loses_after_flood, 0},
        {"fork-child-signal", "a child's signal fires in the parent", fires_in_parent, 0},
        {"nested-signal nested-refused", "it re-enters, and one stop ends both runs",
         reenters_and_stops_both, 0},
        {"shared-signal-unwatch", "the first to go restores SIG_DFL", drops_shared_handler,
         SIGUSR1},
        {"unwatch-next", "a freed watcher is used", follows_freed_watcher, SIGSEGV},
        {"state-restored signal-during-destroy destroy-pending descriptor-limit destroy-after-use",
         "SIGPIPE stays ignored after uloop_done", leaves_sigpipe_ignored, 0},
        {"signal-during-read", "the handler has no SA_RESTART", interrupts_calls, 0},
        {"stop-on-signal", "SIGTERM before the run is swallowed", swallows_sigterm, 0},
        {"timer-order timer-cancel timer-after-work timer-under-signals signal-with-timer "
         "timer-almost-due timer-after-timer timer-clock-set timer-distant timer-never "
         "timer-removed",
         "a timer expires early", truncates_time, 0},
        {"stale-readiness", "readiness outlives the interest in it", reports_old_readiness, 0},
        {"foreign-child", "a child that nobody watches is reaped", reaps_strangers, 0},
        {"realtime-burst", "realtime signals merge", merges_realtime, 0},
    };

    return CONFIRM(claims);
}

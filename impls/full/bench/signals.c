/* Signals: a backlog of realtime ones, one sent to oneself, and a rally between two processes. */
#include "bench/bench.h"

#include <signal.h>
#include <sys/signalfd.h>
#include <unistd.h>

static sigset_t only;
static pid_t target;
static int source;

static void block(int signal, sigset_t *before)
{
    sigemptyset(&only);
    sigaddset(&only, signal);
    MUST(sigprocmask(SIG_BLOCK, &only, before));
}

static void watch(int signal, wakeloop_callback *callback)
{
    struct wakeloop_watcher *watcher;
    create_loop(&loop);
    MUST(ops->watch_signal(loop, signal, callback, NULL, &watcher));
}

static void count_deliveries(const struct wakeloop_event *event, void *data)
{
    done += (long)event->count;
}

static void prepare_drain(void)
{
    require(ops->promises & WAKELOOP_COUNTS_REALTIME, "does not deliver each");
    watch(SIGRTMIN, count_deliveries);
}

static void queue_backlog(sigset_t *before)
{
    block(SIGRTMIN, before);
    for (long sent = 0; sent < wanted; sent++)
        require(sigqueue(getpid(), SIGRTMIN, (union sigval){0}) == 0, "ulimit -i is too low");
}

/* A loop with a handler takes the backlog as it is unblocked, so that is timed too. */
static void drain(void)
{
    sigset_t before;
    queue_backlog(&before);
    start_clock();
    MUST(sigprocmask(SIG_SETMASK, &before, NULL));
    for (int idle = 0; done < wanted && idle < 3;) {
        long earlier = done;
        MUST(ops->run_once(loop, 0));
        idle = done == earlier ? idle + 1 : 0;
    }
    stop_clock();
    require(done == wanted, "loses some");
}

static void prepare_bare_drain(void)
{
    block(SIGRTMIN, NULL);
    source = (int)MUST(signalfd(-1, &only, 0));
}

static void drain_bare(void)
{
    static struct signalfd_siginfo batch[256];
    queue_backlog(NULL);
    start_clock();
    while (done < wanted)
        done += MUST(read(source, batch, sizeof batch)) / (long)sizeof *batch;
    stop_clock();
}

static void serve(void)
{
    MUST(kill(target, SIGUSR1));
}

static void serve_again(const struct wakeloop_event *event, void *data)
{
    if (advance())
        serve();
}

static void prepare_self(void)
{
    target = getpid();
    if (ops)
        watch(SIGUSR1, serve_again);
    else
        block(SIGUSR1, NULL);
}

static void rally(void)
{
    start_clock();
    serve();
    run_loop();
    stop_clock();
}

/* strace's attaching interrupts the wait. */
static void await_signal(void)
{
    while (sigwaitinfo(&only, NULL) < 0)
        continue;
}

static void rally_bare(void)
{
    start_clock();
    for (; done < wanted; done++) {
        serve();
        await_signal();
    }
    stop_clock();
}

static void answer(const struct wakeloop_event *event, void *data)
{
    serve();
}

static _Noreturn void be_partner(int ready)
{
    join_driver();
    target = getppid();
    if (ops)
        watch(SIGUSR1, answer);
    else
        block(SIGUSR1, NULL);
    MUST(write(ready, "", 1));
    if (ops)
        for (;;)
            run_loop();
    for (;;) {
        await_signal();
        serve();
    }
}

static void prepare_rally(void)
{
    int ends[2];
    char byte;
    MUST(pipe(ends));
    pin(size - 1);
    partner = (pid_t)MUST(fork());
    if (partner == 0)
        be_partner(ends[1]);
    pin(0);
    close(ends[1]);
    require(read(ends[0], &byte, 1) == 1, "its partner failed");
    prepare_self();
    target = partner;
}

const struct work drain_work = {
    "drain", false, {prepare_drain, drain}, {prepare_bare_drain, drain_bare}};
const struct work self_signal_work = {
    "self-signal", true, {prepare_self, rally}, {prepare_self, rally_bare}};
const struct work signal_rally_work = {
    "signal-rally", true, {prepare_rally, rally}, {prepare_rally, rally_bare}};

/* What libuv does. The store-buffering race needs two free cores, and runs with --races. */
#include <pthread.h>
#include <stdalign.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/syscall.h>
#include <uv.h>

#include "signals.h"

enum {
    ROUNDS = 1000000,
    DELAY = 10, /* milliseconds */
    CACHE_LINE = 64,
    LINES = 16 /* stores that miss the cache stay in the buffer for longer */
};

static uv_loop_t *loop;
static uv_signal_t watchers[NSIG];
static uv_async_t async;
static uv_timer_t timer;
static bool raise_in_rebuild;

static struct {
    alignas(CACHE_LINE) atomic_long value;
} work[LINES], seen, passes;

/* Takes the place of libc's, so that a signal comes in the middle of uv_loop_fork. */
int pipe2(int ends[2], int flags) /* NOLINT(readability-inconsistent-declaration-parameter-name) */
{
    if (raise_in_rebuild)
        raise(SIGUSR1);
    return (int)syscall(SYS_pipe2, ends, flags);
}

static void count(uv_signal_t *handle, int signal)
{
    calls[signal]++;
}

static void read_work(uv_async_t *handle)
{
    seen.value = work[LINES - 1].value;
    for (int i = 0; i < LINES; i++)
        work[i].value += 0; /* takes each line away from the sender's cache */
}

static void count_signal(int signal)
{
    loop = uv_default_loop();
    uv_signal_init(loop, &watchers[signal]);
    uv_signal_start(&watchers[signal], count, signal);
}

static void set_up(void)
{
    count_signal(SIGUSR1);
    uv_async_init(loop, &async, read_work);
}

static void poll_once(void)
{
    uv_run(loop, UV_RUN_NOWAIT);
}

static bool signal_then_rebuild(void)
{
    raise(SIGUSR1);
    uv_loop_fork(loop);
    settle();
    return calls[SIGUSR1] == 0;
}

static bool loses_in_rebuild(void)
{
    set_up();
    return in_child(signal_then_rebuild, 0);
}

static bool rebuild_with_signal(void)
{
    close(STDERR_FILENO); /* the failed assertion is expected */
    raise_in_rebuild = true;
    return uv_loop_fork(loop) == 0;
}

static bool aborts_in_rebuild(void)
{
    set_up();
    return in_child(rebuild_with_signal, SIGABRT);
}

static void publish(long value, bool fenced)
{
    for (int i = 0; i < LINES; i++)
        atomic_store_explicit(&work[i].value, value, memory_order_release);
    if (fenced)
        atomic_store(&work[LINES - 1].value, value);
    uv_async_send(&async);
}

static bool rebuild_then_wake(void)
{
    uv_loop_fork(loop);
    settle();
    publish(2, true);
    settle();
    return seen.value != 2;
}

static bool deaf_after_fork(void)
{
    set_up();
    publish(1, true);
    return in_child(rebuild_then_wake, 0);
}

static bool rebuild_then_close(void)
{
    uv_loop_fork(loop);
    uv_close((uv_handle_t *)&watchers[SIGUSR1], NULL);
    settle();
    return uv_loop_close(loop) == UV_EBUSY;
}

static bool never_closes_in_child(void)
{
    count_signal(SIGUSR1);
    bool closes_if_idle = !in_child(rebuild_then_close, 0);
    raise(SIGUSR1);
    return closes_if_idle && in_child(rebuild_then_close, 0);
}

/* There is room for the epoll set, and for nothing after it. */
static bool leaks_when_init_fails(void)
{
    uv_loop_t second;

    set_up();
    int lowest = dup(STDOUT_FILENO);
    close(lowest);
    setrlimit(RLIMIT_NOFILE, &(struct rlimit){(rlim_t)lowest + 1, (rlim_t)lowest + 1});
    return uv_loop_init(&second) == UV_EMFILE && close(lowest) == 0;
}

static bool forgets_handler(void)
{
    signal(SIGUSR1, own_handler);
    set_up();
    uv_signal_stop(&watchers[SIGUSR1]);
    return disposition(SIGUSR1) == SIG_DFL;
}

static void do_nothing(uv_timer_t *handle)
{
}

static void await_timer(int milliseconds)
{
    uv_update_time(loop);
    uv_timer_start(&timer, do_nothing, (uint64_t)milliseconds, 0);
    while (uv_is_active((uv_handle_t *)&timer))
        poll_once();
}

static bool truncates_time(void)
{
    set_up();
    uv_timer_init(loop, &timer);
    return expires_early(await_timer);
}

static void start_again(uv_timer_t *handle)
{
    static int starts;

    if (starts++ == 0)
        raise(SIGUSR1);
    if (starts == FLOOD)
        _exit(calls[SIGUSR1] == 0 ? EXIT_SUCCESS : EXIT_FAILURE);
    uv_timer_start(&timer, start_again, 0, 0);
}

/* The timer is due when the work ends, and yet the loop then sleeps for the whole delay. */
static void start_then_work(uv_timer_t *handle)
{
    static int64_t due;

    if (due != 0)
        _exit(microseconds() - due >= DELAY * 1000 / 2 ? EXIT_SUCCESS : EXIT_FAILURE);
    uv_update_time(loop);
    uv_timer_start(&timer, start_then_work, DELAY, 0);
    due = microseconds() + DELAY * INT64_C(1000);
    work_until(due);
}

/* The callback ends the process. */
static bool run_timer(uv_timer_cb callback)
{
    set_up();
    uv_timer_init(loop, &timer);
    uv_timer_start(&timer, callback, 0, 0);
    uv_run(loop, UV_RUN_DEFAULT);
    return false;
}

static bool starves(void)
{
    return run_timer(start_again);
}

static bool oversleeps(void)
{
    return run_timer(start_then_work);
}

static void *keep_polling(void *none)
{
    for (;;) {
        poll_once();
        passes.value++;
    }
    return NULL;
}

/* A wake is lost if a whole pass that began after it has not seen its work. */
static bool loses_a_wake(bool fenced)
{
    pthread_t thread;

    set_up();
    pthread_create(&thread, NULL, keep_polling, NULL);
    for (long round = 1; round <= ROUNDS; round++) {
        publish(2 * round - 1, fenced);
        for (volatile long delay = round % 1024; delay > 0; delay--)
            continue;
        publish(2 * round, fenced);
        atomic_thread_fence(memory_order_seq_cst);
        for (long start = passes.value; passes.value < start + 2;)
            continue;
        if (seen.value != 2 * round)
            return true;
    }
    return false;
}

static bool release_loses(void)
{
    return loses_a_wake(false);
}

static bool seq_cst_keeps(void)
{
    return !loses_a_wake(true);
}

int main(int argc, char **argv)
{
    static const struct claim claims[] = {
        {"flood-then-other", "a signal is lost after a flood of another", loses_after_flood, 0},
        {"fork-child-signal", "a child's signal fires in the parent", fires_in_parent, 0},
        {"fork-rebuild", "a signal just before uv_loop_fork is lost", loses_in_rebuild, 0},
        {"fork-rebuild", "a signal during uv_loop_fork aborts", aborts_in_rebuild, 0},
        {"fork-wake", "a wake pending at the fork leaves the child deaf", deaf_after_fork, 0},
        {"fork-destroy-pending", "with a signal pending at the fork, a child's close never ends",
         never_closes_in_child, 0},
        {"descriptor-limit", "a failed uv_loop_init leaks a descriptor", leaks_when_init_fails, 0},
        {"state-restored", "stopping leaves SIG_DFL", forgets_handler, 0},
        {"busy-timer", "a timer that starts itself with no delay starves the rest", starves, 0},
        {"timer-after-timer", "a slow timer delays the next twice over", oversleeps, 0},
        {"timer-almost-due", "a timer expires early", truncates_time, 0},
    };
    static const struct claim races[] = {
        {"publish-wake", "work published with a release store is missed", release_loses, 0},
        {"publish-wake-seq-cst", "with a seq_cst store it is not", seq_cst_keeps, 0},
    };
    int result = CONFIRM(claims);

    if (argc > 1 && strcmp(argv[1], "--races") == 0)
        return result | CONFIRM(races);
    printf("left for --races: libuv: %s [%s]\n", races[0].statement, races[0].scenarios);
    return result;
}

/* Tests that need a say in a libc call. The definitions here take the place of libc's. */
#include "fixture.h"

#include <dlfcn.h>
#include <pthread.h>
#include <semaphore.h>
#include <sys/epoll.h>
#include <sys/mman.h>
#include <sys/syscall.h>

typedef int hook(int signal);

static enum {
    REFUSE_NOTHING,
    REFUSE_MMAP,
    REFUSE_MADVISE,
    REFUSE_NEXT_SIGACTION
} refusal;
static void *advised_page;
static hook *before_wait;
static hook *before_kill;
static hook *before_yield;
static hook *before_sigaction;
static hook *before_sigmask;
static _Thread_local bool is_rival;
static sem_t rival_waits_or_is_done;

static void call_once_only(hook **place, int signal)
{
    hook *call = *place;
    if (call) {
        *place = NULL;
        call(signal);
    }
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): libc's names are reserved. */
void *mmap(void *address, size_t size, int protection, int flags, int descriptor, off_t offset)
{
    if (refusal == REFUSE_MMAP) {
        errno = ENOMEM;
        return MAP_FAILED;
    }
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): that is how the kernel gives it. */
    return (void *)syscall(SYS_mmap, address, size, protection, flags, descriptor, offset);
}

int madvise(void *address, size_t size, int advice)
{
    if (refusal == REFUSE_MADVISE) {
        advised_page = address;
        errno = ENOMEM;
        return -1;
    }
    return (int)syscall(SYS_madvise, address, size, advice);
}

int epoll_pwait(int epoll, struct epoll_event *events, int room, int timeout, const sigset_t *mask)
{
    call_once_only(&before_wait, 0);
    return (int)syscall(SYS_epoll_pwait, epoll, events, room, timeout, mask, (size_t)NSIG / 8);
}

int sigaction(int signal, const struct sigaction *action, struct sigaction *old)
{
    __typeof__(sigaction) *real = dlsym(RTLD_NEXT, "sigaction");
    if (refusal == REFUSE_NEXT_SIGACTION) {
        refusal = REFUSE_NOTHING;
        errno = EPERM;
        return -1;
    }
    call_once_only(&before_sigaction, signal);
    return real(signal, action, old);
}

int pthread_sigmask(int how, const sigset_t *mask, sigset_t *old)
{
    __typeof__(pthread_sigmask) *real = dlsym(RTLD_NEXT, "pthread_sigmask");
    call_once_only(&before_sigmask, 0);
    return real(how, mask, old);
}

int pthread_kill(pthread_t thread, int signal)
{
    __typeof__(pthread_kill) *real = dlsym(RTLD_NEXT, "pthread_kill");
    call_once_only(&before_kill, signal);
    return real(thread, signal);
}

int sched_yield(void)
{
    call_once_only(&before_yield, 0);
    if (is_rival)
        sem_post(&rival_waits_or_is_done);
    return (int)syscall(SYS_sched_yield);
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */

static int spoil_errno(int signal)
{
    errno = EIO;
    return signal;
}

static int stop_here(int signal)
{
    (void)signal;
    before_kill = spoil_errno;
    errno = EDOM;
    ops->stop(loop);
    int kept = errno;
    ck_assert_int_eq(kept, EDOM);
    return 0;
}

/* One pass that a descriptor ends, with `send` called once the loop has said that it sleeps. */
static void send_during_busy_pass(const struct wakeloop_options *options, hook *send)
{
    static struct probe writable;
    int ends[2];
    destroy_loop();
    ck_assert_int_eq(ops->create(&loop, options), 0);
    open_pipe(ends);
    probe_descriptor(&writable, ends[1], WAKELOOP_WRITE);
    before_wait = send;
    run_until_called(&writable);
}

START_TEST(wake_signals_do_not_pile_up_behind_a_ready_descriptor)
{
    send_during_busy_pass(&(struct wakeloop_options){.wake_signal = SIGRTMIN}, stop_here);
    ck_assert(!is_pending(SIGRTMIN));
}

static void fail_to_create(void)
{
    ck_assert_int_eq(ops->create(&loop, NULL), -ENOMEM);
}

START_TEST(a_failed_first_mapping_is_reported_and_leaks_nothing)
{
    refusal = REFUSE_MMAP;
    ck_assert_uint_eq(heap_growth(fail_to_create), 0);
}

START_TEST(a_page_that_fork_would_not_wipe_is_given_back)
{
    unsigned char resident;
    refusal = REFUSE_MADVISE;
    fail_to_create();
    ck_assert_ptr_nonnull(advised_page);
    ck_assert_int_eq(mincore(advised_page, 1, &resident), -1);
}

START_TEST(a_signal_caught_during_unwatch_is_not_the_next_watchers)
{
    struct probe probe = {0};
    probe_signal(&probe, SIGUSR1);
    before_sigaction = raise;
    ops->unwatch(loop, probe.watcher);
    before_sigaction = NULL;
    probe_signal(&probe, SIGUSR1);
    raise(SIGUSR1);
    run_until_called(&probe);
    ck_assert_uint_eq(probe.total, 1);
}

static const struct wakeloop_options shared_signal = {.wake_signal = SIGUSR2};
static pthread_t rival;
static int rival_result;

static void *create_and_destroy(void *data)
{
    struct wakeloop *own;
    is_rival = true;
    rival_result = wakeloop_pwait.create(&own, &shared_signal);
    if (rival_result == 0)
        wakeloop_pwait.destroy(own);
    sem_post(&rival_waits_or_is_done);
    return data;
}

static int start_rival(int signal)
{
    (void)signal;
    ck_assert_int_eq(pthread_create(&rival, NULL, create_and_destroy, NULL), 0);
    return sem_wait(&rival_waits_or_is_done);
}

/* The rival comes while the signal is claimed and has no sharer: twice in create, once in destroy.
 */
START_TEST(threads_take_turns_with_the_wake_signal)
{
    struct wakeloop *own;
    sem_init(&rival_waits_or_is_done, 0, 0);
    before_sigaction = _i == 0 ? start_rival : NULL;
    before_sigmask = _i == 1 ? start_rival : NULL;
    ck_assert_int_eq(wakeloop_pwait.create(&own, &shared_signal), 0);
    if (_i == 2)
        before_sigaction = start_rival;
    wakeloop_pwait.destroy(own);
    pthread_join(rival, NULL);
    sem_destroy(&rival_waits_or_is_done);
    ck_assert_int_eq(rival_result, 0);
}

static int try_to_watch(int signal)
{
    struct wakeloop_watcher *watcher;
    rival_result = ops->watch_signal(loop, signal, record, NULL, &watcher);
    return 0;
}

START_TEST(a_wake_signal_is_busy_until_its_disposition_is_back)
{
    struct wakeloop *own;
    ck_assert_int_eq(wakeloop_pwait.create(&own, &shared_signal), 0);
    before_sigaction = try_to_watch;
    wakeloop_pwait.destroy(own);
    ck_assert_int_eq(rival_result, -EBUSY);
}

static sem_t rival_may_go_on;

static int hold_rival(int signal)
{
    (void)signal;
    sem_post(&rival_waits_or_is_done);
    return sem_wait(&rival_may_go_on);
}

static void *stop_from_afar(void *data)
{
    ops->stop(data);
    return NULL;
}

static int start_held_stop(int signal)
{
    (void)signal;
    before_kill = hold_rival;
    ck_assert_int_eq(pthread_create(&rival, NULL, stop_from_afar, loop), 0);
    return sem_wait(&rival_waits_or_is_done);
}

static int release_rival(int signal)
{
    (void)signal;
    ck_assert(is_blocked(shared_signal.wake_signal));
    return sem_post(&rival_may_go_on);
}

START_TEST(destroy_keeps_the_wake_signal_until_a_stop_is_sent)
{
    destroy_loop();
    ops = &wakeloop_pwait;
    sem_init(&rival_waits_or_is_done, 0, 0);
    sem_init(&rival_may_go_on, 0, 0);
    send_during_busy_pass(&shared_signal, start_held_stop);
    before_yield = release_rival;
    destroy_loop();
    ck_assert(!before_yield);
    pthread_join(rival, NULL);
}

static int stop_in_child(int signal)
{
    pid_t child = fork();
    if (child == 0) {
        before_kill = spoil_errno;
        ops->stop(loop);
        destroy_loop();
        _exit(before_kill ? 0 : 1);
    }
    assert_child_succeeds(child);
    return signal;
}

START_TEST(a_stop_in_a_child_rouses_nobody)
{
    send_during_busy_pass(NULL, stop_in_child);
}

/* SIGCHLD is the one signal whose disposition all four loops replace. */
START_TEST(a_refused_disposition_changes_nothing)
{
    struct probe probe = {0};
    struct wakeloop *other;
    signal(SIGCHLD, SIG_IGN);
    refusal = REFUSE_NEXT_SIGACTION;
    ck_assert_int_eq(ops->watch_signal(loop, SIGCHLD, record, NULL, &probe.watcher), -EPERM);
    refusal = REFUSE_NEXT_SIGACTION;
    ck_assert_int_eq(wakeloop_pwait.create(&other, &(struct wakeloop_options){SIGCHLD}), -EPERM);
    ck_assert(!is_blocked(SIGCHLD) && signal(SIGCHLD, SIG_DFL) == SIG_IGN);
    probe_signal(&probe, SIGCHLD);
    raise(SIGCHLD);
    run_until_called(&probe);
}

void add_interposed_tests(TCase *tests)
{
    tcase_add_test(tests, wake_signals_do_not_pile_up_behind_a_ready_descriptor);
    tcase_add_test(tests, a_signal_caught_during_unwatch_is_not_the_next_watchers);
    tcase_add_loop_test(tests, threads_take_turns_with_the_wake_signal, 0, 3);
    tcase_add_test(tests, a_wake_signal_is_busy_until_its_disposition_is_back);
    tcase_add_test(tests, destroy_keeps_the_wake_signal_until_a_stop_is_sent);
    tcase_add_test(tests, a_stop_in_a_child_rouses_nobody);
    tcase_add_test(tests, a_refused_disposition_changes_nothing);
}

void add_first_loop_tests(TCase *tests)
{
    tcase_add_test(tests, a_failed_first_mapping_is_reported_and_leaks_nothing);
    tcase_add_test(tests, a_page_that_fork_would_not_wipe_is_given_back);
}

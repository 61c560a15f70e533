#include "fixture.h"

#include <pthread.h>
#include <semaphore.h>
#include <stdatomic.h>

enum {
    ROUNDS = 500
};

static atomic_int published;
static sem_t answered;

static void answer(struct probe *probe)
{
    if (atomic_load_explicit(&published, memory_order_acquire) == probe->calls)
        sem_post(&answered);
}

static void *wake_each_round(void *data)
{
    struct probe *probe = data;
    for (int round = 1; round <= ROUNDS; round++) {
        atomic_fetch_add_explicit(&published, 1, memory_order_release);
        ops->wake(loop, probe->watcher);
        sem_wait(&answered);
    }
    ops->stop(loop);
    return NULL;
}

/* Where a handler may run on any thread, it runs on this one. */
static void *signal_each_round(void *data)
{
    bool handled_here = !(ops->needs & WAKELOOP_NEEDS_THREADS_BLOCKED);
    sigset_t none;
    sigemptyset(&none);
    if (handled_here)
        pthread_sigmask(SIG_SETMASK, &none, NULL);
    for (int round = 1; round <= ROUNDS; round++) {
        atomic_fetch_add(&published, 1);
        if (handled_here)
            raise(SIGUSR1);
        else
            kill(getpid(), SIGUSR1);
        sem_wait(&answered);
    }
    ops->stop(loop);
    return data;
}

static void play_rounds(void *(*sender)(void *), struct probe *probe)
{
    pthread_t thread;
    sem_init(&answered, 0, 0);
    ck_assert_int_eq(pthread_create(&thread, NULL, sender, probe), 0);
    ck_assert_int_eq(ops->run(loop), 0);
    pthread_join(thread, NULL);
    sem_destroy(&answered);
    ck_assert_int_eq(probe->calls, ROUNDS);
}

START_TEST(no_wake_from_a_thread_is_lost)
{
    struct probe probe = {.action = answer};
    probe_wake(&probe);
    play_rounds(wake_each_round, &probe);
}

START_TEST(a_wake_is_not_taken_for_descriptor_0)
{
    struct probe input = {0};
    struct probe probe = {.action = answer};
    int ends[2];
    open_pipe(ends);
    ck_assert_int_eq(dup2(ends[0], 0), 0);
    probe_descriptor(&input, 0, WAKELOOP_READ);
    probe_wake(&probe);
    play_rounds(wake_each_round, &probe);
    ck_assert_int_eq(input.calls, 0);
}

START_TEST(no_signal_on_another_thread_is_lost)
{
    struct probe probe = {.action = answer};
    probe_signal(&probe, SIGUSR1);
    play_rounds(signal_each_round, &probe);
}

void add_thread_tests(TCase *tests)
{
    tcase_add_test(tests, no_wake_from_a_thread_is_lost);
    tcase_add_test(tests, a_wake_is_not_taken_for_descriptor_0);
    tcase_add_test(tests, no_signal_on_another_thread_is_lost);
}

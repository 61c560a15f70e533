/* The ways in which programs wait for SIGUSR1, each with a mistake that is often made in it. */
#include "program.h"

#include <pthread.h>
#include <semaphore.h>
#include <setjmp.h>
#include <sys/time.h>
#include <sys/timerfd.h>
#include <time.h>

enum {
    TICK_NS = 100000000
};

static const struct itimerspec ticks = {{0, TICK_NS}, {0, TICK_NS}};
static volatile sig_atomic_t caught;
static sem_t semaphore;
static sigjmp_buf top;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t changed = PTHREAD_COND_INITIALIZER;

static void note_signal(int signal_number)
{
    if (signal_number == SIGUSR1)
        caught = 1;
}

static void react_if_caught(void)
{
    if (caught) {
        caught = 0;
        say("handled\n");
    }
}

static void suspend_for_ever(void)
{
    sigset_t none;

    sigemptyset(&none);
    for (;;) {
        react_if_caught();
        sigsuspend(&none);
    }
}

static void with_sigwait(void)
{
    sigset_t set = block(SIGUSR1);

    for (int number = 0; sigwait(&set, &number) == 0;) {
        say("handled\n");
        if (FAULTY) /* "discard duplicates" */
            sigtimedwait(&set, NULL, &(struct timespec){0});
    }
}

static void with_sigtimedwait(void)
{
    sigset_t set = block(SIGUSR1);

    for (;;) {
        if (sigtimedwait(&set, NULL, &ticks.it_value) > 0)
            say("handled\n");
        if (FAULTY) /* ignoring a signal discards it, even while it is blocked */
            handle(SIGUSR1, SIG_IGN, 0);
    }
}

static void post(int signal_number)
{
    (void)signal_number;
    sem_post(&semaphore);
}

static void with_semaphore(void)
{
    sem_init(&semaphore, 0, 0);
    handle(SIGUSR1, post, 0);
    for (;;) {
        if (sem_wait(&semaphore) != 0)
            continue;
        say("handled\n");
        while (FAULTY && sem_trywait(&semaphore) == 0)
            continue;
    }
}

static void *relay(void *set)
{
    for (int number = 0; sigwait(set, &number) == 0;) {
        pthread_mutex_lock(&lock);
        caught = 1;
        pthread_cond_signal(&changed);
        pthread_mutex_unlock(&lock);
    }
    return NULL;
}

static void with_condition(void)
{
    sigset_t set = block(SIGUSR1);
    pthread_t thread;

    must(pthread_create(&thread, NULL, relay, &set) == 0);
    for (;;) {
        pthread_mutex_lock(&lock);
        if (FAULTY) /* the relay may have signalled already */
            pthread_cond_wait(&changed, &lock);
        while (!caught)
            pthread_cond_wait(&changed, &lock);
        caught = 0;
        pthread_mutex_unlock(&lock);
        say("handled\n");
    }
}

static void *idle(void *unused)
{
    for (;;)
        pause();
    return unused;
}

static void beside_a_thread(void)
{
    pthread_t thread;

    if (!FAULTY) /* or else the other thread may take the signal */
        block(SIGUSR1);
    must(pthread_create(&thread, NULL, idle, NULL) == 0);
    block(SIGUSR1);
    handle(SIGUSR1, note_signal, 0);
    suspend_for_ever();
}

static void through_a_worker(void)
{
    sigset_t set = block(SIGUSR1);
    pid_t worker = fork();

    while (worker > 0 && sigwaitinfo(&set, NULL) > 0)
        kill(worker, SIGUSR1);
    handle(SIGUSR1, note_signal, 0);
    if (FAULTY)
        sigprocmask(SIG_UNBLOCK, &set, NULL);
    suspend_for_ever();
}

static void jump_out(int signal_number)
{
    siglongjmp(top, signal_number);
}

static void with_siglongjmp(void)
{
    if (sigsetjmp(top, !FAULTY)) /* without the mask the signal stays blocked */
        say("handled\n");
    else
        handle(SIGUSR1, jump_out, 0);
    idle(NULL);
}

static void on_alternate_stack(void)
{
    static char stack[1 << 16];

    must(sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = sizeof stack}, NULL) == 0);
    if (!FAULTY)
        block(SIGUSR1);
    handle(SIGUSR1, note_signal, SA_ONSTACK);
    suspend_for_ever();
}

/* In the rest, a timer hides the race between testing the flag and sleeping. */
static void suspend_between_ticks(void)
{
    handle(SIGALRM, note_signal, 0);
    if (!FAULTY)
        block(SIGUSR1);
    handle(SIGUSR1, note_signal, 0);
    suspend_for_ever();
}

static void with_alarm(void)
{
    alarm(3);
    suspend_between_ticks();
}

static void with_setitimer(void)
{
    const struct timeval tick = {0, TICK_NS / 1000};

    must(setitimer(ITIMER_REAL, &(struct itimerval){tick, tick}, NULL) == 0);
    suspend_between_ticks();
}

static void with_posix_timer(void)
{
    timer_t timer;

    must(timer_create(CLOCK_MONOTONIC, NULL, &timer) == 0);
    must(timer_settime(timer, 0, &ticks, NULL) == 0);
    suspend_between_ticks();
}

static void with_timerfd(void)
{
    struct pollfd timer = {timerfd_create(CLOCK_MONOTONIC, TFD_NONBLOCK), POLLIN, 0};
    sigset_t none;

    sigemptyset(&none);
    must(timerfd_settime(timer.fd, 0, &ticks, NULL) == 0);
    if (!FAULTY)
        block(SIGUSR1);
    handle(SIGUSR1, note_signal, 0);
    for (;;) {
        react_if_caught();
        if (ppoll(&timer, 1, NULL, &none) > 0)
            drain(timer.fd);
    }
}

int main(int argc, char **argv)
{
    static const struct story stories[] = {
        {"sigwait", with_sigwait},
        {"sigtimedwait", with_sigtimedwait},
        {"semaphore", with_semaphore},
        {"condition", with_condition},
        {"thread", beside_a_thread},
        {"worker", through_a_worker},
        {"siglongjmp", with_siglongjmp},
        {"sigaltstack", on_alternate_stack},
        {"alarm", with_alarm},
        {"setitimer", with_setitimer},
        {"posix-timer", with_posix_timer},
        {"timerfd", with_timerfd},
        {0},
    };

    tell_story(stories, argv[argc - 1]);
    return EXIT_FAILURE;
}

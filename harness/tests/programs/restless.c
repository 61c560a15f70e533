/* Programs that stay awake for long, or for ever. Most faulty twins clear their flag too late. */
#include "program.h"

#include <pthread.h>
#include <stdio.h>
#include <time.h>

enum {
    MILLISECOND = 1000000
};

static volatile sig_atomic_t caught;
static volatile unsigned long counter;
static int channel[2];

static void note(int signal_number)
{
    caught = signal_number;
}

static void await_signal(void)
{
    sigset_t before;
    sigset_t nothing;
    sigset_t set;

    sigemptyset(&nothing);
    sigemptyset(&set);
    sigaddset(&set, SIGUSR1);
    sigprocmask(SIG_BLOCK, &set, &before);
    while (!caught)
        sigsuspend(&nothing);
    sigprocmask(SIG_SETMASK, &before, NULL);
}

static void serve(void (*prepare)(void))
{
    sigset_t set = block(SIGUSR1);

    handle(SIGUSR1, note, SA_RESTART);
    sigprocmask(SIG_UNBLOCK, &set, NULL);
    for (;;) {
        await_signal();
        if (!FAULTY)
            caught = 0;
        prepare();
        say("handled\n");
        if (FAULTY)
            caught = 0;
    }
}

static void do_nothing(void)
{
}

static void note_aloud(int signal_number)
{
    printf("signal %d\n", signal_number);
    caught = 1;
}

/* The fault leaves the signal open outside sigsuspend. */
static void prints_in_sigsuspend(void)
{
    if (!FAULTY)
        block(SIGUSR1);
    handle(SIGUSR1, note_aloud, 0);
    for (;;) {
        await_signal();
        caught = 0;
        puts("handled");
    }
}

/* The fault leaves the raising to a timer. */
static void prints_in_raise(void)
{
    handle(SIGALRM, note_aloud, 0);
    must(FAULTY ? alarm(1) == 0 && sleep(2) > 0 : raise(SIGALRM) == 0);
    caught = 0;
    serve(do_nothing);
}

static void poll_thousands(void)
{
    for (int i = 0; i < 2000; i++)
        readable(channel[0], 0);
}

/* Every turn leaves the same registers and memory. Only the pipe shows the progress. */
static void work_off_backlog(void)
{
    static char messages[400];

    must(write(channel[1], messages, sizeof messages) > 0);
    while (readable(channel[0], 0))
        must(read(channel[0], messages, 1) == 1);
}

static long long now(void)
{
    struct timespec time;

    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec * 1000LL + time.tv_nsec / MILLISECOND;
}

static void poll_until_deadline(void)
{
    for (long long deadline = now() + 2000; now() < deadline;)
        readable(channel[0], 0);
}

static void compute_for_long(void)
{
    for (int i = 0; i < 400000; i++)
        counter++;
}

static void polls_thousands(void)
{
    serve(poll_thousands);
}

static void has_backlog(void)
{
    serve(work_off_backlog);
}

static void has_deadline(void)
{
    serve(poll_until_deadline);
}

/* Both twins are busy loops. The faulty one also never gets round to its signal. */
static void turn_for_ever(unsigned step)
{
    handle(SIGUSR1, note, 0);
    must(write(channel[1], "", 1) == 1);
    for (;; counter += step) {
        if (readable(channel[0], -1) && FAULTY)
            continue;
        if (caught) {
            caught = 0;
            say("handled\n");
        }
    }
}

static void always_ready(void)
{
    turn_for_ever(0);
}

static void counts_its_turns(void)
{
    turn_for_ever(1);
}

/* The first reaction is always late. The faulty twin can then lose the second. */
static void late_at_first(void)
{
    sigset_t set = block(SIGUSR1);

    handle(SIGUSR1, note, 0);
    await_signal();
    poll(NULL, 0, 10);
    for (;;) {
        caught = 0;
        say("handled\n");
        sigprocmask(SIG_UNBLOCK, &set, NULL);
        if (FAULTY && !caught)
            pause();
        await_signal();
    }
}

/* A signal at start-up makes both twins call for ever. The faulty one has failed by then. */
static void meets_limit(void)
{
    handle(SIGUSR1, FAULTY ? note_aloud : note, 0);
    block(SIGUSR1);
    while (caught)
        (void)getpid();
    handle(SIGUSR1, note, 0);
    for (;;) {
        await_signal();
        caught = 0;
        say("handled\n");
    }
}

static void *count(void *unused)
{
    while (!unused)
        counter++;
    return NULL;
}

static void *idle(void *unused)
{
    (void)unused;
    for (;;)
        continue;
    return NULL;
}

static void *watch_clock(void *unused)
{
    while (!unused)
        counter += now();
    return NULL;
}

static void *wait_on_memory(void *unused)
{
    while (!counter)
        continue;
    return unused;
}

static void *loop(void *unused)
{
    serve(do_nothing);
    return unused;
}

static void beside(void *(*first)(void *), void *(*second)(void *))
{
    pthread_t thread;

    block(SIGUSR1);
    must(pthread_create(&thread, NULL, second, NULL) == 0);
    first(NULL);
}

static void beside_counter(void)
{
    beside(loop, count);
}

static void counter_first(void)
{
    beside(count, loop);
}

static void beside_idler(void)
{
    beside(loop, idle);
}

static void beside_clock(void)
{
    beside(loop, watch_clock);
}

static void beside_spinner(void)
{
    beside(loop, FAULTY ? wait_on_memory : idle);
}

static void *compute_then_react(void *unused)
{
    serve(compute_for_long);
    return unused;
}

static void computes_first(void)
{
    beside(compute_then_react, idle);
}

int main(int argc, char **argv)
{
    static const struct story stories[] = {
        {"sigsuspend", prints_in_sigsuspend}, {"raise", prints_in_raise},
        {"thousands", polls_thousands},       {"backlog", has_backlog},
        {"deadline", has_deadline},           {"always-ready", always_ready},
        {"counts-turns", counts_its_turns},   {"beside-counter", beside_counter},
        {"counter-first", counter_first},     {"beside-idler", beside_idler},
        {"beside-clock", beside_clock},       {"beside-spinner", beside_spinner},
        {"computes-first", computes_first},   {"late-at-first", late_at_first},
        {"meets-limit", meets_limit},         {0},
    };

    must(argc == 2 && pipe(channel) == 0);
    tell_story(stories, argv[1]);
}

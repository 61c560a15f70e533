/* Programs whose faults lie in time, in a later round, or in what a race leaves behind. */
#include "program.h"

#include <pthread.h>
#include <setjmp.h>
#include <sys/prctl.h>
#include <time.h>

static volatile sig_atomic_t caught[NSIG];

static void note(int signal_number)
{
    caught[signal_number] = 1;
}

/* Sleeps until the signal has come, and leaves the mask as it was. */
static void await(int signal_number)
{
    sigset_t one;
    sigset_t before;
    sigset_t open;

    sigemptyset(&one);
    sigaddset(&one, signal_number);
    sigprocmask(SIG_BLOCK, &one, &before);
    open = before;
    sigdelset(&open, signal_number);
    while (!caught[signal_number])
        sigsuspend(&open);
    sigprocmask(SIG_SETMASK, &before, NULL);
    caught[signal_number] = 0;
}

static void forget_if_faulty(void)
{
    if (FAULTY)
        caught[SIGUSR1] = 0;
}

static long milliseconds(void)
{
    struct timespec now;

    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

/* Calls `work` for each SIGUSR1, and then prints. */
static void serve(void (*work)(void))
{
    handle(SIGUSR1, note, SA_RESTART);
    for (;;) {
        await(SIGUSR1);
        work();
        say("handled\n");
    }
}

static void sleep_by_alarm(void)
{
    alarm(1);
    if (FAULTY)
        pause();
    else
        await(SIGALRM);
}

static void alarm_then_pause(void)
{
    block(SIGUSR1);
    handle(SIGALRM, note, 0);
    serve(sleep_by_alarm);
}

static void sleep_by_poll(void)
{
    for (long deadline = milliseconds() + 5; milliseconds() < deadline;) {
        long left = deadline - milliseconds();

        poll(NULL, 0, !FAULTY && left < 0 ? 0 : (int)left);
    }
}

static void negative_timeout(void)
{
    block(SIGUSR1);
    serve(sleep_by_poll);
}

static void give_up(int signal_number)
{
    (void)signal_number;
    _exit(3);
}

/* The watchdog may bite if the work is stalled.  That excuses no signal lost afterwards. */
static void work_under_watchdog(void)
{
    alarm(10);
    say("handled\n");
    alarm(0);
}

static void watchdog(void)
{
    handle(SIGALRM, give_up, 0);
    handle(SIGUSR1, note, 0);
    for (;;) {
        await(SIGUSR1);
        work_under_watchdog();
        forget_if_faulty();
    }
}

static void fortieth_round(void)
{
    handle(SIGUSR1, note, 0);
    for (int round = 1;; round++) {
        await(SIGUSR1);
        say("handled\n");
        if (round == 40) {
            say("rotated\n");
            forget_if_faulty();
        }
    }
}

static void naps_then_waits(void)
{
    handle(SIGTERM, note, 0);
    for (int i = 0; i < 3; i++)
        usleep(1000);
    while (FAULTY && !caught[SIGTERM])
        pause();
    await(SIGTERM);
    _exit(0);
}

/* Only the loop that waits for the backend has the fault. */
static void serves_while_starting(void)
{
    sigset_t none;

    sigemptyset(&none);
    block(SIGUSR1);
    handle(SIGUSR1, note, 0);
    for (int tries = 0; tries < 3; tries++) {
        ppoll(NULL, 0, &(struct timespec){.tv_sec = 1}, &none);
        while (caught[SIGUSR1]) {
            caught[SIGUSR1] = 0;
            say("handled\n");
            ppoll(NULL, 0, &(struct timespec){0}, &none);
            forget_if_faulty();
        }
    }
    for (;;) {
        await(SIGUSR1);
        say("handled\n");
    }
}

/* Signals that come within a second of each other are a batch, and only a batch has the fault. */
static void gathers_batches(void)
{
    sigset_t one = block(SIGUSR1);

    for (int batch = 0;;) {
        if (sigtimedwait(&one, NULL, batch ? &(struct timespec){.tv_sec = 1} : NULL) < 0) {
            batch = 0;
            continue;
        }
        say("handled\n");
        if (++batch == 4 && FAULTY)
            sigtimedwait(&one, NULL, &(struct timespec){0});
    }
}

static int bell[2];
static volatile sig_atomic_t rung;

static void ring_once(int signal_number)
{
    (void)signal_number;
    if (!rung) {
        rung = 1;
        poke(bell[1]);
    }
}

static void stuck_bell(void)
{
    must(pipe2(bell, O_NONBLOCK) == 0);
    handle(SIGUSR1, ring_once, SA_RESTART);
    for (;;) {
        if (!readable(bell[0], -1))
            continue;
        if (FAULTY)
            rung = 0;
        drain(bell[0]);
        if (!FAULTY)
            rung = 0;
        say("handled\n");
    }
}

static sigjmp_buf top;

static void jump(int signal_number)
{
    siglongjmp(top, signal_number);
}

static void jumps_out_of_lock(void)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static sigset_t one;

    one = block(SIGUSR1);
    handle(SIGUSR1, jump, 0);
    if (sigsetjmp(top, true)) {
        say("handled\n");
        sigprocmask(FAULTY ? SIG_UNBLOCK : SIG_BLOCK, &one, NULL);
        pthread_mutex_lock(&lock);
        pthread_mutex_unlock(&lock);
    }
    sigprocmask(SIG_UNBLOCK, &one, NULL);
    for (;;)
        pause();
}

static void note_and_ring(int signal_number)
{
    note(signal_number);
    poke(bell[1]);
}

static void reloads_and_stops(void)
{
    must(pipe2(bell, O_NONBLOCK) == 0);
    handle(SIGUSR1, note_and_ring, SA_RESTART);
    handle(SIGTERM, note_and_ring, SA_RESTART);
    while (!caught[SIGTERM]) {
        readable(bell[0], -1);
        drain(bell[0]);
        if (caught[SIGUSR1]) {
            caught[SIGUSR1] = 0;
            say("handled\n");
            if (FAULTY)
                caught[SIGTERM] = 0;
        }
    }
    _exit(0);
}

static void stop_or_force(int signal_number)
{
    if (caught[signal_number])
        _exit(FAULTY ? raise(SIGABRT) : 1);
    note(signal_number);
}

static void second_signal_forces(void)
{
    sigset_t none;

    sigemptyset(&none);
    sigset_t one = block(SIGTERM);
    handle(SIGTERM, stop_or_force, 0);
    while (!caught[SIGTERM])
        sigsuspend(&none);
    sigprocmask(SIG_UNBLOCK, &one, NULL);
    say("leaving\n");
    _exit(0);
}

static void leaves_a_child(void)
{
    pid_t parent = getpid();

    handle(SIGTERM, note, 0);
    if (fork() == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        while (FAULTY || getppid() == parent)
            pause();
        _exit(0);
    }
    await(SIGTERM);
    _exit(0);
}

static void act_as_default(int signal_number)
{
    (void)signal(signal_number, SIG_DFL);
    (void)raise(signal_number);
}

/* The faulty twin goes back to its runtime's handler for a moment, when it could already react. */
static void early_default(void)
{
    handle(SIGUSR1, act_as_default, 0);
    getppid();
    handle(SIGUSR1, note, 0);
    for (int i = 0; i < 8; i++)
        getppid();
    if (FAULTY)
        handle(SIGUSR1, act_as_default, 0);
    serve(forget_if_faulty);
}

/* The faulty twin ends with an error, and not because its work is done. */
static void finishes(void)
{
    handle(SIGUSR1, note, 0);
    say("handled\n");
    for (int round = 0; round < 3; round++) {
        await(SIGUSR1);
        say("handled\n");
    }
    _exit(FAULTY);
}

static volatile int ready;

static void *get_ready(void *unused)
{
    ready = 1;
    return unused;
}

/* Whether the faulty twin ever exits depends on which thread runs first. */
static void depends_on_schedule(void)
{
    pthread_t thread;

    handle(SIGTERM, note, 0);
    await(SIGTERM);
    must(pthread_create(&thread, NULL, get_ready, NULL) == 0);
    if (!FAULTY)
        pthread_join(thread, NULL);
    if (ready)
        _exit(0);
    for (;;)
        pause();
}

int main(int argc, char **argv)
{
    static const struct story stories[] = {
        {"alarm", alarm_then_pause},
        {"negative", negative_timeout},
        {"watchdog", watchdog},
        {"fortieth", fortieth_round},
        {"naps", naps_then_waits},
        {"starting", serves_while_starting},
        {"batches", gathers_batches},
        {"stuck", stuck_bell},
        {"lock", jumps_out_of_lock},
        {"both", reloads_and_stops},
        {"forces", second_signal_forces},
        {"survivor", leaves_a_child},
        {"early", early_default},
        {"finishes", finishes},
        {"schedule", depends_on_schedule},
        {0},
    };

    tell_story(stories, argv[argc - 1]);
    return EXIT_FAILURE;
}

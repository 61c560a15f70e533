/* Handlers that call malloc, in programs that unblock their signals just around a wait. */
#include "program.h"

#include <pthread.h>
#include <sys/wait.h>

static sigset_t signals;
static volatile sig_atomic_t caught;

static void allocate(void)
{
    void *volatile memory = malloc(1);

    free(memory);
}

static void answer(int signal_number)
{
    int saved = errno;

    allocate();
    caught = signal_number;
    say("handled\n");
    errno = saved;
}

static void nothing(void)
{
}

static void serve(void (*before)(void), void (*after)(void))
{
    for (;;) {
        sigprocmask(SIG_UNBLOCK, &signals, NULL);
        before();
        poll(NULL, 0, -1);
        after();
        sigprocmask(SIG_BLOCK, &signals, NULL);
        allocate();
    }
}

static void clean(void)
{
    serve(nothing, nothing);
}

static void allocates_before(void)
{
    serve(allocate, nothing);
}

static void allocates_after(void)
{
    serve(nothing, allocate);
}

/* No undisturbed run takes this path. */
static void allocate_if_caught(void)
{
    if (caught)
        allocate();
}

static void forget(void)
{
    caught = 0;
}

static void allocates_if_early(void)
{
    serve(allocate_if_caught, forget);
}

static void left_open(void)
{
    sigprocmask(SIG_UNBLOCK, &signals, NULL);
    sigprocmask(SIG_BLOCK, &signals, NULL);
    sigprocmask(SIG_UNBLOCK, &signals, NULL);
    for (;;)
        pause();
}

static void *leave_open(void *unused)
{
    left_open();
    return unused;
}

static void open_in_thread(void)
{
    pthread_t thread;

    must(pthread_create(&thread, NULL, leave_open, NULL) == 0);
    clean();
}

static void nests(void)
{
    handle(SIGUSR1, answer, SA_NODEFER);
    clean();
}

static void answer_in_child(int signal_number)
{
    int saved = errno;

    if (fork() == 0) {
        answer(signal_number);
        _exit(0);
    }
    wait(NULL);
    caught = signal_number;
    errno = saved;
}

static void forks(void)
{
    handle(SIGUSR1, answer_in_child, 0);
    clean();
}

static void forks_and_allocates(void)
{
    handle(SIGUSR1, answer_in_child, 0);
    allocates_if_early();
}

static void quit(int signal_number)
{
    answer(signal_number);
    exit(0);
}

/* The first turn shows that the bracket closes. */
static void exit_after_a_turn(void (*later)(void))
{
    for (volatile int turn = 0;; turn++) {
        handle(SIGUSR1, turn ? quit : answer, 0);
        sigprocmask(SIG_UNBLOCK, &signals, NULL);
        if (turn)
            later();
        poll(NULL, 0, turn ? -1 : 0);
        sigprocmask(SIG_BLOCK, &signals, NULL);
        if (caught)
            exit(0);
    }
}

static void exits(void)
{
    exit_after_a_turn(nothing);
}

static void exits_and_allocates(void)
{
    exit_after_a_turn(allocate);
}

int main(int argc, char **argv)
{
    static const struct story stories[] = {
        {"clean", clean},
        {"before", allocates_before},
        {"after", allocates_after},
        {"early", allocates_if_early},
        {"left-open", left_open},
        {"thread", open_in_thread},
        {"nests", nests},
        {"forks", forks},
        {"forks-early", forks_and_allocates},
        {"exits", exits},
        {"exits-before", exits_and_allocates},
        {0},
    };

    signals = block(SIGUSR1);
    handle(SIGUSR1, answer, 0);
    tell_story(stories, argv[argc - 1]);
}

/* scale reads|threads|steps N: a correct daemon whose start-up has N of those. SIGTERM ends it. */
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static volatile sig_atomic_t stopping;

static void note_stop(int signal_number)
{
    stopping = signal_number;
}

static void *idle(void *unused)
{
    for (;;)
        pause();
    return unused;
}

int main(int argc, char **argv)
{
    enum {
        STEPS_PER_TURN = 5
    };
    const char *work = argc == 3 ? argv[1] : "";
    long count = argc == 3 ? strtol(argv[2], NULL, 10) : 0;
    int file = open(argv[0], O_RDONLY);
    pthread_t thread;
    sigset_t term;
    sigset_t none;
    char byte = 0;

    sigaction(SIGTERM, &(struct sigaction){.sa_handler = note_stop}, NULL);
    for (long i = strcmp(work, "reads") == 0 ? count : 0; i > 0; i--)
        if (pread(file, &byte, 1, 0) != 1)
            return EXIT_FAILURE;
    for (volatile long i = strcmp(work, "steps") == 0 ? count / STEPS_PER_TURN : 0; i > 0; i--)
        continue;
    sigemptyset(&term);
    sigaddset(&term, SIGTERM);
    pthread_sigmask(SIG_BLOCK, &term, &none);
    for (long i = strcmp(work, "threads") == 0 ? count : 0; i > 0; i--)
        pthread_create(&thread, NULL, idle, NULL);
    while (!stopping)
        sigsuspend(&none);
    return EXIT_SUCCESS;
}

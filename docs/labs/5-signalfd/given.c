/* The program around the supervisor. By mode, it starts a library's thread, or workers. */
#include <pthread.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#include "../lab.h"
#include "supervisor.h"

static void *idle(void *unused)
{
    for (;;)
        pause();
    return unused;
}

/* Both of these would outlast an exec. */
static void inspect(int number, const sigset_t *first_mask)
{
    struct sigaction action;
    sigset_t mask;

    sigprocmask(SIG_BLOCK, NULL, &mask);
    sigaction(number, NULL, &action);
    insist(sigismember(&mask, number) == sigismember(first_mask, number),
           "a worker's mask is changed");
    insist(action.sa_handler != SIG_IGN, "a worker ignores a signal");
}

static pid_t start_worker(void)
{
    pid_t child = fork();

    if (child == 0)
        enter_child();
    return child;
}

/* Exits that pile up behind one SIGCHLD: the supervisor is busy until all three are over. */
static void end_three_workers(void)
{
    after_reacting = NULL;
    for (int i = 0; i < 3; i++) {
        pid_t child = start_worker();

        if (child == 0)
            _exit(0);
        waitid(P_PID, child, &(siginfo_t){0}, WEXITED | WNOWAIT);
    }
}

int main(void)
{
    pthread_t thread;
    sigset_t first_mask;

    /* Whoever started the supervisor had blocked this one, and means the workers to inherit that.
     */
    sigemptyset(&first_mask);
    sigaddset(&first_mask, SIGUSR2);
    sigprocmask(SIG_SETMASK, &first_mask, NULL);

    prepare();
    if (mode_is("thread"))
        pthread_create(&thread, NULL, idle, NULL);
    if (mode_is("exits"))
        after_reacting = end_three_workers;
    if ((mode_is("worker") || mode_is("exits")) && start_worker() == 0) {
        for (int number = 1; mode_is("worker") && number <= SIGSYS; number++)
            if (number != SIGKILL && number != SIGSTOP)
                inspect(number, &first_mask);
        idle(NULL);
    }
    serve();
    insist(false, "serve returned");
}

/* floor CALLS SIGNALS: prints the seconds for a traced fork, with the stops for that many of each.
 */
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum {
    RUNS = 500
};

static void do_nothing(int signal_number)
{
    (void)signal_number;
}

static _Noreturn void be_traced(long calls, long signals)
{
    pid_t self = getpid();

    ptrace(PTRACE_TRACEME, 0, NULL, NULL);
    kill(self, SIGSTOP);
    /* Each signal is two of the calls: the kill, and the return from its handler. */
    for (long i = 0; i < signals; i++)
        kill(self, SIGUSR1);
    for (long i = 2 * signals; i < calls; i++)
        syscall(SYS_getppid);
    _exit(0);
}

static double now(void)
{
    struct timespec time;

    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

int main(int argc, char **argv)
{
    double began = now();

    if (argc != 3)
        return 2;
    sigaction(SIGUSR1, &(struct sigaction){.sa_handler = do_nothing}, NULL);
    for (int run = 0; run < RUNS; run++) {
        pid_t child = fork();
        int status = 0;

        if (child == 0)
            be_traced(strtol(argv[1], NULL, 10), strtol(argv[2], NULL, 10));
        while (child > 0 && waitpid(child, &status, 0) == child && WIFSTOPPED(status))
            ptrace(PTRACE_SYSCALL, child, NULL, WSTOPSIG(status) == SIGUSR1 ? SIGUSR1 : 0);
    }
    printf("%g\n", (now() - began) / RUNS);
    return 0;
}

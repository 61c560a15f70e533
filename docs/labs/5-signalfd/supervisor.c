/* A supervisor that has no handlers: it reads its signals from a descriptor. */
#include <signal.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

#include "../lab.h"
#include "supervisor.h"

static sigset_t watched;

void prepare(void)
{
    sigemptyset(&watched);
    sigaddset(&watched, SIGHUP);
    sigaddset(&watched, SIGCHLD);
}

void enter_child(void)
{
}

void serve(void)
{
    int descriptor = signalfd(-1, &watched, SFD_CLOEXEC);
    struct signalfd_siginfo record;

    pthread_sigmask(SIG_BLOCK, &watched, NULL);
    while (read(descriptor, &record, sizeof record) == sizeof record) {
        if (record.ssi_signo == SIGHUP)
            react();
        else
            waitpid(-1, NULL, WNOHANG);
    }
}

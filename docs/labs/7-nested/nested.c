/* A loop whose callbacks may run it again. */
#include <signal.h>
#include <sys/signalfd.h>
#include <unistd.h>

#include "nested.h"

static int signals, reply_source;

void loop_open(int replies)
{
    sigset_t hangup;

    sigemptyset(&hangup);
    sigaddset(&hangup, SIGHUP);
    sigprocmask(SIG_BLOCK, &hangup, NULL);
    signals = signalfd(-1, &hangup, SFD_CLOEXEC | SFD_NONBLOCK);
    reply_source = replies;
}

void loop_run_until(const bool *done)
{
    while (!*done) {
        struct pollfd sources[] = {{signals, POLLIN, 0}, {reply_source, POLLIN, 0}};
        struct signalfd_siginfo record;

        await_ready(sources, 2);
        if (sources[1].revents)
            on_reply();
        if (sources[0].revents && read(signals, &record, sizeof record) > 0)
            on_hangup();
    }
}

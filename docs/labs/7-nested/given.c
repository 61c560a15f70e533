/* The program around the loop. Its SIGHUP callback asks a question and runs until the reply. */
#include <signal.h>
#include <stdint.h>
#include <sys/timerfd.h>
#include <unistd.h>

#include "../lab.h"
#include "nested.h"

enum {
    MOST_TURNS = 16
};

static int replies, turns;
static bool running, answered, asked_before;

int await_ready(struct pollfd *sources, nfds_t count)
{
    turns++;
    insist(!mode_is("slow") || turns <= MOST_TURNS, "the nested run never sleeps");
    return poll(sources, count, -1);
}

void on_reply(void)
{
    uint64_t count;

    answered |= read(replies, &count, sizeof count) > 0;
}

/* A timer stands for the other party. A time in the past makes the reply ready at once. */
static void ask(void)
{
    answered = false;
    turns = 0;
    if (mode_is("slow"))
        timerfd_settime(replies, 0, &(struct itimerspec){.it_value.tv_sec = 1}, NULL);
    else
        timerfd_settime(replies, TFD_TIMER_ABSTIME, &(struct itimerspec){.it_value.tv_nsec = 1},
                        NULL);
}

void on_hangup(void)
{
    insist(!running, "on_hangup is re-entered");
    running = true;
    /* In these modes the first call sends a second signal, and leaves the reaction to that one. */
    if (!asked_before && (mode_is("again") || mode_is("slow")))
        kill(getpid(), SIGHUP);
    else
        react();
    asked_before = true;
    ask();
    loop_run_until(&answered);
    insist(answered, "the nested run ends early");
    insist(!mode_is("slow") || turns > 0, "await_ready is not used");
    running = false;
}

int main(void)
{
    static const bool never = false;

    replies = timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC | TFD_NONBLOCK);
    loop_open(replies);
    loop_run_until(&never);
    insist(false, "the outer run ends");
}

/* Claims about signals that hold of several libraries. Each defines the two calls that they need.
 */
#ifndef CONFIRM_SIGNALS_H
#define CONFIRM_SIGNALS_H

#include "confirm.h"

/* Adds a watcher that counts in `calls`, after making the loop if there is none yet. */
static void count_signal(int signal);
static void poll_once(void);

static inline void settle(void)
{
    for (int i = 0; i < PASSES; i++)
        poll_once();
}

static inline bool loses_after_flood(void)
{
    count_signal(SIGUSR1);
    count_signal(SIGUSR2);
    raise_many(SIGUSR1, FLOOD);
    raise(SIGUSR2);
    settle();
    bool lost = calls[SIGUSR2] == 0;
    raise(SIGUSR2);
    settle();
    return lost && calls[SIGUSR2] == 1;
}

static inline bool fires_in_parent(void)
{
    count_signal(SIGUSR1);
    in_child(raise_usr1, 0);
    settle();
    return calls[SIGUSR1] == 1;
}

static inline bool reaps_strangers(void)
{
    count_signal(SIGUSR1);
    pid_t stranger = exited_child();
    settle();
    return waitpid(stranger, NULL, WNOHANG) < 0 && errno == ECHILD;
}

static inline bool merges_realtime(void)
{
    const int sent = 5;

    count_signal(SIGRTMIN);
    raise_many(SIGRTMIN, sent);
    settle();
    return calls[SIGRTMIN] > 0 && calls[SIGRTMIN] < sent;
}

#endif

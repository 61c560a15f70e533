/* What corners.c and promises.c share. */
#ifndef WAKECHECK_TESTS_CORNERS_H
#define WAKECHECK_TESTS_CORNERS_H

#include "program.h"

#include <pthread.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <time.h>

enum {
    TICK_NS = 100000000
};

static int ends[2], wake[2];
static sigset_t awaited;
static volatile sig_atomic_t caught;

static inline void note_signal(int signal_number)
{
    caught = signal_number;
}

static inline void start(void *(*work)(void *))
{
    pthread_t thread;

    must(pthread_create(&thread, NULL, work, NULL) == 0);
}

static inline void *idle(void *unused)
{
    for (;;)
        pause();
    return unused;
}

static inline void serve(void)
{
    awaited = block(SIGUSR1);
    for (;;)
        if (sigwaitinfo(&awaited, NULL) > 0)
            say("handled\n");
}

#endif

/* What the programs of property_test.c are made of. Each defines the three functions below. */
#ifndef WAKECHECK_TESTS_GENERATED_H
#define WAKECHECK_TESTS_GENERATED_H

#include "tests/subjects/bare.h"

#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

static void handler(int signal_number);
static void rival(void);
static void body(void);

/* Two of the cells can also be reached as one. */
static volatile union {
    struct {
        unsigned char a, b, c;
    };
    unsigned short both;
} shared;

static volatile char flag;
static int ends[2];

INLINE void change_mask(int how)
{
    static const unsigned long set = 1UL << (SIGUSR1 - 1);

    call4(SYS_rt_sigprocmask, how, (long)&set, 0, sizeof set);
}

/* The kernel reads and writes these cells. */
INLINE void put(volatile unsigned char *cell)
{
    call3(SYS_write, ends[1], (long)cell, 1);
}

INLINE void take(volatile unsigned char *cell)
{
    call3(SYS_read, ends[0], (long)cell, 1);
}

INLINE void react(void)
{
    mark(MARK_ENTER, 0, 1);
    mark(MARK_LEAVE, 0, 0);
}

INLINE void wait_for_pipe(void)
{
    static struct pollfd entry;

    entry.fd = ends[0];
    entry.events = POLLIN;
    call3(SYS_poll, (long)&entry, 1, -1);
}

INLINE void watch(void)
{
    call4(MARK_SYSCALL, MARK_WATCHING, 0, MARK_SOURCE_SIGNAL, (long)"SIGUSR1");
    mark(MARK_WATCHED, 0, SIGUSR1);
    mark(MARK_IDLE, 1, 0);
}

/* Fails for some final states, in two ways, so that a search must tell states apart. */
INLINE void judge_state(unsigned salt)
{
    unsigned hash =
        (shared.a * 31U + shared.b * 961U + shared.c * 29791U) * salt * 2654435761U >> 29;

    fault_if(hash == 1 || hash == 2, "contract");
    fault_if(hash == 3, "state-leak");
}

INLINE int run_generated(int has_rival, int has_signal, int is_loop, unsigned salt)
{
    mark(MARK_BEGIN, 0, 0);
    if (pipe2(ends, O_NONBLOCK) != 0)
        return 1;
    if (has_signal)
        offer(SIGUSR1, handler);
    if (has_rival)
        start_rival(rival);
    if (is_loop)
        watch();
    begin_sweep();
    body();
    if (has_rival)
        await_rest();
    mark(MARK_SWEEP, 0, 0);
    judge_state(salt);
    return (int)mark(MARK_END, 0, 0);
}

#endif

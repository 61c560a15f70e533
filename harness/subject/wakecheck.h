/*
 * wakecheck.h: what a test may tell `wakecheck test`. A test needs none of it.
 *
 * Each request is a system call with a number that no kernel has. Outside wakecheck it fails and
 * changes nothing, not even errno, so the same binary runs natively. There is no library to link.
 * Any thread may make any request, and so may a signal handler. None is a memory barrier.
 */
#ifndef WAKECHECK_H
#define WAKECHECK_H

#include <errno.h>

/* Test binaries hold these numbers, so they never change. */
enum {
    WAKECHECK_SYSCALL = 0x5744,
    WAKECHECK_IS_RUNNING = 1,
    WAKECHECK_SWEEP = 2,
    WAKECHECK_OFFER = 3,
    WAKECHECK_WITHDRAW = 4,
    WAKECHECK_OWE = 5,
    WAKECHECK_PAY = 6,
    WAKECHECK_MAY_SLEEP = 7
};

/* libc's syscall(), which strict C does not declare. */
extern long wakecheck_syscall(long number, ...) __asm__("syscall");

static __inline__ int wakecheck_request(long request, long value, const char *name)
{
    int saved = errno;
    long result = wakecheck_syscall(WAKECHECK_SYSCALL, request, value, name);

    errno = saved;
    return result == 0;
}

/* Whether the test runs under wakecheck. */
static __inline__ int wakecheck_is_running(void)
{
    return wakecheck_request(WAKECHECK_IS_RUNNING, 0, "");
}

/* Timed events land only while this is on. In a test that ever turns it on, it starts off. */
static __inline__ void wakecheck_sweep(int on)
{
    wakecheck_request(WAKECHECK_SWEEP, on, "");
}

/*
 * From now on the signal is tried at every instruction, and in every sleep, of this process. It
 * does not come in every run. When it does, `owed` is owed, unless that is NULL.
 */
static __inline__ void wakecheck_offer(int signal_number, const char *owed)
{
    wakecheck_request(WAKECHECK_OFFER, signal_number, owed);
}

/* The signal is no longer tried. What it is owed already stays owed. */
static __inline__ void wakecheck_withdraw(int signal_number)
{
    wakecheck_request(WAKECHECK_WITHDRAW, signal_number, "");
}

/* Until this is paid, it is a finding if every thread sleeps, even if a timeout ends the sleep. */
static __inline__ void wakecheck_owe(const char *name)
{
    wakecheck_request(WAKECHECK_OWE, 0, name);
}

/* Pays all that is owed under this name. Call it where the work starts. */
static __inline__ void wakecheck_pay(const char *name)
{
    wakecheck_request(WAKECHECK_PAY, 0, name);
}

/* While this is on, a test that sleeps for ever with nothing owed has passed. */
static __inline__ void wakecheck_may_sleep(int on)
{
    wakecheck_request(WAKECHECK_MAY_SLEEP, on, "");
}

#endif

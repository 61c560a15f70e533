/*
 * The memory that the racer shares with the harness. The racer counts; the harness judges.
 *
 * A source is owed a callback while `sent` is above `paid`. A callback pays what had been sent when
 * it started, so one that was already running pays nothing.
 */
#ifndef WAKECHECK_STRESS_LEDGER_H
#define WAKECHECK_STRESS_LEDGER_H

#include <stdalign.h>
#include <stdatomic.h>
#include <stdint.h>

enum {
    LEDGER_DESCRIPTOR = 3,
    CACHE_LINE = 64
};

enum source {
    SOURCE_FIRST_SIGNAL,
    SOURCE_SECOND_SIGNAL,
    SOURCE_WAKE,
    SOURCES
};

/* Why the racer exited. */
enum ending {
    ENDING_UNEXPLAINED,
    ENDING_FINISHED,
    ENDING_NO_THREAD,
    ENDING_SETUP_FAILED,
    ENDING_RUN_RETURNED,
    ENDING_REENTERED,
    ENDING_SPURIOUS
};

struct account {
    alignas(CACHE_LINE) _Atomic uint64_t sent;
    alignas(CACHE_LINE) _Atomic uint64_t paid;
    int signal; /* 0 for wakes */
};

struct ledger {
    uint64_t seed;
    uint64_t rounds_wanted;
    int cpus[2]; /* the loop's and the sender's */

    _Atomic enum ending ending;
    int detail; /* the call's result, or the callback's source */
    alignas(CACHE_LINE) _Atomic uint64_t rounds;
    struct account accounts[SOURCES];
};

#endif

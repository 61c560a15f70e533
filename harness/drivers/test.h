/*
 * The driver for a test: a program that ends by itself, with status 0 if all went well. A Check
 * suite forks a process for each of its tests, and each of those becomes a job.
 */
#ifndef WAKECHECK_TEST_H
#define WAKECHECK_TEST_H

#include "run/driver.h"

/* The `settings` of a job. */
struct test {
    enum isolation isolation;
    int64_t give_up_at;
    GHashTable *statistics; /* what it read from /proc, to be read the same in every run */
    bool allows_any_delay;  /* so a failure counts even when a stall has run out a timeout */
    int process;            /* that it runs in; not 0 in a suite */
    GArray *others;         /* the processes of all the suite's tests, or NULL */

    /* Learnt from calm runs. */
    unsigned long snapshot_call; /* ULONG_MAX until it is known */
    const char *skip_reason;
    bool narrows_sweep;
    int timeouts;                   /* that it sleeps through */
    int first_thread, thread_count; /* its own, if it passes */
    bool has_overtaken;             /* its eager thread has made a difference */
};

extern const struct driver test_driver;

/* The jobs for the program that `whole` describes: itself, or one for each test of its suite. */
GArray *test_jobs(struct job whole, GError **error);
/* Adds `whole` to the jobs of its suite, if it fails in a way that none of them would show. */
bool test_add_runner(GArray *jobs, struct job whole, GError **error);
/* Makes the calm run that a job needs before it is searched. */
bool test_prepare(struct job *job, GError **error);
/* Turns a prepared job into that for another order of its threads, and prepares it again. */
bool test_make_eager(struct job *job, int eager, GError **error);
/* Appends a prepared job, and then the other orders that it is to be searched in. */
bool test_add_orders(GArray *jobs, const struct job *job, GError **error);

#endif

/*
 * A pool of forked workers. Each sends messages back through a pipe of its own, and ends when the
 * parent does. Workers divide their work through counters in memory from workers_share().
 */
#ifndef WAKECHECK_WORKERS_H
#define WAKECHECK_WORKERS_H

#include "base/error.h"

struct workers {
    size_t count;
    bool pinned; /* each to one CPU, starting with ours */
    void *data;  /* the first argument of the functions below */

    /* Runs in worker number `index`, counted from 0. Its error becomes that of workers_run(). */
    bool (*work)(void *data, size_t index, GError **error);
    /* Runs in the parent, once for each message. */
    void (*receive)(void *data, const void *message, size_t size);
    /* Runs in the parent, at least a few times a second. May be NULL. */
    void (*progress)(void *data);
    /*
     * If this is NULL, the workers ignore SIGINT, and are killed at the first error. Set it for
     * workers that must tidy up: they run on after an error, and are sent SIGTERM once this is
     * true or the parent has died.
     */
    bool (*interrupted)(void);
};

/* Returns when every worker has ended. One that dies or cannot start is a fault. */
bool workers_run(const struct workers *workers, GError **error);

/* In a worker: sends one message, which arrives whole or not at all. */
void workers_send(const void *message, size_t size);
/* In a worker: ends it with an error, from a place that cannot return one. */
_Noreturn void workers_fail(enum exit_status status, const char *reason);

/* Zeroed memory that workers started later share with us. Free it with munmap(). */
void *workers_share(size_t size);
/* How many CPUs this process may use. */
size_t workers_cpus(void);

#endif

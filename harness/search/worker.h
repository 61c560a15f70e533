/*
 * A worker is a process that takes units of work from counters which all the workers share. It
 * sends what it finds to its parent, as parts of results.
 */
#ifndef WAKECHECK_WORKER_H
#define WAKECHECK_WORKER_H

#include "search/explorer.h"

#include <stdatomic.h>

struct job_progress {
    atomic_uint units; /* 0 until somebody has listed them */
    atomic_int depth;  /* to which it is searched; -1 once it needs no more work */
    atomic_uint next[DEPTH_LIMIT + 1], done[DEPTH_LIMIT + 1];
    atomic_uint given_up; /* units of the last depth that met the branch limit */
    atomic_ulong shape;   /* of its undisturbed run, on which all workers must agree */
};

struct progress {
    atomic_size_t next_job[DEPTH_LIMIT + 1];
    atomic_ulong runs;
    struct job_progress jobs[];
};

struct search_state {
    const struct job *jobs;
    size_t count;
    const struct search_options *options;
    struct progress *progress; /* shared with the workers */
    struct document *document; /* the parent adds their parts to it */
};

/* Runs in each worker. A message is the JSON of a part, with the index of its job under "job". */
bool worker_run(void *data, size_t index, GError **error);

#endif

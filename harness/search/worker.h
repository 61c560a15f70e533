/*
 * A worker is a process that takes units of work from counters which all the workers share. It
 * sends what it finds to its parent, as parts of results.
 */
#ifndef WAKECHECK_WORKER_H
#define WAKECHECK_WORKER_H

#include "search/explorer.h"

#include <stdatomic.h>

enum {
    WORK_PER_PIECE = 1024 /* so that a part of one can be counted */
};

struct job_progress {
    atomic_uint units; /* 0 until somebody has listed them */
    atomic_int depth;  /* to which it is searched; -1 once it needs no more work */
    atomic_uint next[DEPTH_LIMIT + 1], done[DEPTH_LIMIT + 1];
    atomic_uint given_up; /* units of the last depth that met the branch limit */
    atomic_ulong shape;   /* of its undisturbed run, on which all workers must agree */
    atomic_ulong work, worked[DEPTH_LIMIT + 1]; /* see estimate.c */
    atomic_bool was_stopped;                    /* by the budget or a signal */
};

struct progress {
    atomic_size_t next_job[DEPTH_LIMIT + 1];
    atomic_ulong runs;
    _Atomic int64_t began[DEPTH_LIMIT + 1]; /* when the first unit of each depth was taken */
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

/* estimate.c */
/* The work in these units, which are counted from 1. */
uint64_t estimate_work(const struct explorer *explorer, size_t first_unit, size_t end_unit);
struct estimate estimate_search(const struct search_state *state);
/* What a job that was stopped had left to do at this depth, in words. */
char *estimate_remainder(const struct search_state *state, const struct job_progress *job,
                         int depth);

#endif

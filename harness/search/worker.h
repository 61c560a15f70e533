/* Worker processes take units from counters that they share, and send back parts of results. */
#ifndef WAKECHECK_WORKER_H
#define WAKECHECK_WORKER_H

#include "search/explorer.h"

#include <stdatomic.h>

struct job_board {
    atomic_uint units; /* 0 until somebody has listed them */
    atomic_int depth;  /* to which it is searched; -1 once it needs no more work */
    atomic_uint next[DEPTH_LIMIT + 1], done[DEPTH_LIMIT + 1];
    atomic_ulong shape; /* of its undisturbed run, on which all workers must agree */
};

struct board {
    atomic_size_t next_job[DEPTH_LIMIT + 1];
    atomic_ulong runs;
    struct job_board jobs[];
};

struct assignment {
    const struct job *jobs;
    size_t count;
    const struct search_options *options;

    struct board *board;
};

/* Writes one JSON document for each part, or {"status", "message"} for an error that ends all. */
void worker_run(const struct assignment *assignment, int output);

#endif

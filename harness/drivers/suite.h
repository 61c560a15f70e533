/* What the two files of the test's driver share. */
#ifndef WAKECHECK_SUITE_H
#define WAKECHECK_SUITE_H

#include "drivers/test.h"

/* A test of a Check suite, as its runner has reported it. */
struct listed {
    char *name;
    int process;
};

/* The `state` of a test's subject. */
struct test_state {
    bool finds_snapshot, is_calm;
    GArray *listing;   /* that this run adds to, or NULL */
    bool only_watches; /* the suite, and so lets its tests run */

    /* These begin afresh in each run. */
    struct test_run {
        int last_child; /* of the first process */
        bool has_begun, may_sleep;
        bool is_empty, has_failed;        /* the suite has no test; one of them has failed */
        int own_writes;                   /* of the test that is searched */
        uint64_t channel;                 /* the descriptor by which that reports to its runner */
        int writes[THREAD_LIMIT];         /* by process, if it is being skipped */
        const char *names[WATCHER_LIMIT]; /* of what can be owed */
        int owed_for[NSIG];               /* an index into those plus one, or 0 */
    } run;
};

/* suite.c. True if the call's process has been ended. */
bool suite_before_call(struct run *run, struct thread *thread);
bool suite_is_clutter(const struct run *run, const struct thread *thread);

#endif

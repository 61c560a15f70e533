/* The driver for an unmodified program: what is done to it, and what counts as its reaction. */
#ifndef WAKECHECK_PROGRAM_H
#define WAKECHECK_PROGRAM_H

#include "judge/expectations.h"
#include "run/driver.h"

enum {
    INPUT_LIMIT = 4096
};

/* The `settings` of a job. */
struct program {
    struct expectations owed;
    uint64_t signals; /* tried at every point */
    /* What is done to the program once it sleeps, so that its reaction can be swept. */
    enum stimulus_kind stimulus;
    int signal_number;
    char *input;
    bool skips_startup;
    int64_t give_up_at; /* the budget, for its controls */
    char *before;       /* a shell command to run before each run */

    /* Learnt from the controls. */
    bool has_timeout;
    GHashTable *statistics;      /* what it read from /proc, to be read the same in every run */
    unsigned long snapshot_call; /* runs may be forks of a process that got this far */
};

extern const struct driver program_driver;

/* Reads what a user has typed after an --expect option. */
bool program_expect(struct program *program, enum expectation_kind kind, const char *text,
                    GError **error);
/*
 * Runs the controls of each job, and fills in what they teach. The last job is that for a timeout,
 * which is dropped unless the program has a tick.
 */
bool programs_prepare(GArray *jobs, GError **error);
/* What the program does when it gets one signal while it sleeps. */
GArray *program_calm_timeline(const struct job *job, GError **error);

#endif

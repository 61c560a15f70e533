/* What the files of the program's driver share. */
#ifndef WAKECHECK_DRIVERS_INTERNAL_H
#define WAKECHECK_DRIVERS_INTERNAL_H

#include "drivers/program.h"

/* What a program did up to its first sleep, with nothing sent to it. */
struct start_up {
    uint64_t charged;                  /* the signals it took charge of */
    unsigned long charge[NSIG];        /* by signal: the call after which it is in charge, from 1 */
    unsigned long handled_since[NSIG]; /* the same for its handler; 0 if it has none */
    unsigned long ready_call;          /* it is not at rest before this */
    unsigned long snapshot_call;       /* the last at which a fork is as good as a fresh start */
    bool has_children, slept, has_timeout;
    unsigned found; /* a bit for each expectation whose function exists */
    int exit_status;
};

/* The `state` of a program's subject. */
struct program_state {
    struct start_up start_up;
    bool scouting; /* this run is the one that fills in `start_up` */
    /* A fork from here on would share something, or would come after the sweep opens. */
    bool shares, past_charge;
    unsigned long snapshot_call;     /* where a boot is to stop */
    unsigned long breakpoints_image; /* that the run's breakpoints are for */
    /* A control sets these for its run. */
    bool unprovoked; /* it gets no signal at all */
    int idle_timeouts;
};

static inline struct program *program_of(const struct run *run)
{
    return run->subject->job->settings;
}

static inline struct program_state *state_of(const struct run *run)
{
    return run->subject->state;
}

/* program.c */
void set_breakpoints(struct run *run);

/* start_up.c */
bool start_up_open(struct subject *subject, GError **error);
void start_up_before_call(struct run *run, struct thread *thread);
void start_up_after_call(struct run *run);
void start_up_conclude(struct run *run);

#endif

/* An unmodified program: what is done to it, and what counts as its reaction. */
#ifndef WAKECHECK_PROGRAM_H
#define WAKECHECK_PROGRAM_H

#include "base/signals.h"

#include <glib.h>
#include <signal.h>
#include <stdbool.h>
#include <stdint.h>

enum expectation_kind {
    EXPECT_OUTPUT,
    EXPECT_CALL,
    EXPECT_SYSCALL,
    EXPECT_EXIT
};

struct expectation {
    enum expectation_kind kind;
    long number; /* of the syscall, or the exit status */
    char *text;  /* the output, the function, or what the syscall's arguments must hold */
    char *label; /* such as `prints "handled"` */
};

/* What is done to the program once it sleeps, so that its reaction can be swept. */
enum stimulus {
    STIMULUS_SIGNAL,
    STIMULUS_INPUT,
    STIMULUS_TIMEOUT,
    STIMULUS_CHILD_EXIT
};

enum {
    EXPECTATION_LIMIT = 16,
    INPUT_LIMIT = 4096,
    NEVER_EXITS = -1,
    MAY_EXIT = -2
};

struct program {
    struct expectation expectations[EXPECTATION_LIMIT];
    size_t expectation_count;
    uint64_t signals; /* tried at every point */
    bool reaps;       /* its children's exits are tried too, and each is owed a wait */
    enum stimulus stimulus;
    int signal_number;
    bool skips_startup;
    char *input;
    int64_t allowed_delay; /* ns */
    int64_t give_up_at;    /* the budget, for its controls */
    char *before;          /* a shell command to run before each run */

    /* Learnt from the controls. */
    char *refusal; /* why no search of it would mean anything */
    char *problem; /* why no run of it proves anything */
    bool has_timeout;
    /* The status, as a shell gives it, with which a calm reaction exits. Input is "signal" 0. */
    int endings[NSIG];
    GHashTable *statistics;      /* what it read from /proc, to be read the same in every run */
    bool touches_world;          /* two runs at once could disturb each other */
    unsigned long snapshot_call; /* runs may be forks of a process that got this far */
};

/* What counts as reacting, in words. */
char *program_counted(const struct program *program);

#endif

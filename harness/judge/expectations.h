/* What an unmodified program owes for each signal that it is sent, and how it may end. */
#ifndef WAKECHECK_EXPECTATIONS_H
#define WAKECHECK_EXPECTATIONS_H

#include "judge/judge.h"

enum expectation_kind {
    EXPECT_OUTPUT,
    EXPECT_CALL,
    EXPECT_SYSCALL,
    EXPECT_EXIT,
    EXPECT_CLIENT, /* it ends with status 0 */
};

enum {
    ANY_STATUS = -2
};

struct expectation {
    enum expectation_kind kind;
    uint64_t signals;   /* that it is owed to */
    long number;        /* of the syscall; or the exit status, as a shell gives it */
    char *text;         /* the output, the function, or what the syscall's arguments must hold */
    char *label;        /* such as `prints "handled"` */
    bool reports_input; /* the output always follows the reading of a file */
    int step;           /* that it is owed to, from 1; or 0 */
    bool is_from_child; /* in a calm run, another process than the first has had a part in it */
    bool is_prompt;     /* start-up ends with that output too */
};

/* A cause is what a program reacts to: a signal, by its number, or one of these. */
enum {
    NO_CAUSE,
    CAUSE_STEP = NSIG,
    CAUSE_TIMEOUT,
    CAUSE_CHILD_EXIT,
    CAUSE_LIMIT
};

struct causes {
    bool seen[CAUSE_LIMIT];
    long total;
};

/* A way in which the program has been seen to end, with nothing timed to upset it. */
struct ending {
    int status;
    struct causes after;
    bool at_once; /* a single cause brings it about, with no timeout in between */
    int child;    /* the process whose exit that was, or 0 */
};

enum {
    EXPECTATION_LIMIT = 32,
    ENDING_LIMIT = 32
};

struct expectations {
    struct expectation list[EXPECTATION_LIMIT];
    size_t count;
    uint64_t no_survivors; /* the signals after which no descendant may be left */
    bool reaps;            /* each child's exit is owed a wait */
    bool by_workers;       /* a signal goes to a child, and that child owes the reaction */
    int64_t allowed_delay;
    struct step steps[STEP_LIMIT];
    size_t step_count;

    /* What calm runs have shown. While they are `learning`, any ending but a crash is proper. */
    bool learning;
    struct ending endings[ENDING_LIMIT];
    size_t ending_count;
    bool rests_on_lock; /* some thread waits for a lock even when all is well */
    bool is_rehearsing; /* the dialogue's steps may take their time */
    int64_t step_times[STEP_LIMIT], signal_time; /* that a calm round spends asleep */
};

/* The signals that some expectation is owed to. */
uint64_t expectations_signals(const struct expectations *expectations);
/* Whether one such cause is enough to make the program exit. */
bool expectations_end_with(const struct expectations *expectations, int cause);
/* The same for the worker that gets the signal. */
bool expectations_end_worker(const struct expectations *expectations, int signal_number);

struct judge *judge_expectations(const struct expectations *expectations);
/* Whether the program is on its way out, and so owes a later signal nothing. */
bool judge_awaits_exit(const struct judge *judge);
/* Whether the last step of the dialogue has had all that it is owed. */
bool judge_has_answered(const struct judge *judge);
bool judge_has_client(const struct judge *judge);
/* Whether the first process owes some signal a reaction. */
bool judge_owes_signal(const struct judge *judge);
/* The program waits for its client, in a sleep in which it would answer these signals at once. */
void judge_note_wait(struct judge *judge, uint64_t signals, int64_t now, int64_t timeout);
/* Whether a line that is owed would now report on input which was read before the signal. */
bool judge_has_stale_input(const struct judge *judge);

#endif

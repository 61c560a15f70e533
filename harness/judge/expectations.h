/* What an unmodified program owes for each signal that it is sent. */
#ifndef WAKECHECK_EXPECTATIONS_H
#define WAKECHECK_EXPECTATIONS_H

#include "judge/judge.h"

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

enum {
    EXPECTATION_LIMIT = 16,
    MAY_EXIT = -2
};

struct expectations {
    struct expectation list[EXPECTATION_LIMIT];
    size_t count;
    bool reaps; /* each child's exit is owed a wait */
    int64_t allowed_delay;
    /* The status, as a shell gives it, with which a calm reaction exits. Input is "signal" 0. */
    int endings[NSIG];
};

struct judge *judge_expectations(const struct expectations *expectations);
/* Whether the program has been given a reason to exit. */
bool judge_awaits_exit(const struct judge *judge);

#endif

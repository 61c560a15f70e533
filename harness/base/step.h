/* A dialogue is what a program's user does to it, as steps that are taken one at each rest. */
#ifndef WAKECHECK_STEP_H
#define WAKECHECK_STEP_H

#include <stdbool.h>

enum {
    STEP_LIMIT = 32
};

enum step_kind {
    STEP_LINE,
    STEP_CLIENT,
    STEP_KEYS,
    STEP_RESIZE,
    STEP_SIGNAL,
};

struct step {
    enum step_kind kind;
    char *label; /* such as `ctrl-c is typed` */
    char *bytes; /* of a line or of keys */
    char **argv; /* of a client; the first is a whole path */
    int columns, rows;
    int signal_number;
};

/* A line or a request waits until the program takes it, but these act on whatever it is doing. */
static inline bool step_interrupts(const struct step *step)
{
    return step->kind >= STEP_KEYS;
}

#endif

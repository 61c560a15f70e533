/* What a program that is left alone seems to wait for. It only leads to hints, never a verdict. */
#ifndef WAKECHECK_DRIVERS_SURVEY_H
#define WAKECHECK_DRIVERS_SURVEY_H

#include "drivers/program.h"

/* The strings are interned. */
struct address {
    const char *path; /* of a Unix socket, with @ before an abstract name; or NULL */
    const char *host; /* as in a URL */
    int port;         /* 0 if the kernel chose it, since that would differ each time */
};

struct survey {
    uint64_t signals, worker_signals; /* that the first process, or a descendant, handles */
    bool asks_for_terminal, reads_stdin;
    GArray *listeners; /* of struct address */
    GString *line;     /* what it has printed since the last newline */
    GHashTable *bound; /* by a socket's target: its struct address */
};

/* Watches the start-up of the job's program, if need be on a terminal that the job does not give.
 */
struct survey survey_take(const struct job *job, bool with_terminal);
void survey_clear(struct survey *survey);

typedef struct survey Survey;
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Survey, survey_clear)

#endif

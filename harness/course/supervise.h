/* Runs one command in a sandbox, within limits that do not depend on the machine's load. */
#ifndef WAKECHECK_COURSE_SUPERVISE_H
#define WAKECHECK_COURSE_SUPERVISE_H

#include "course/sandbox.h"

/* The exit status of a command that could not be started. */
enum {
    STATUS_NOT_STARTED = 127
};

#define EXCESS_CPU "it needs more CPU time than the lab allows"

struct ending {
    int status;   /* as a shell gives it */
    char *excess; /* the limit that it was stopped for, in words; or NULL */
    double cpu_seconds;
    GString *out, *err;
};

void ending_clear(struct ending *ending);

/*
 * False is the machine's fault. It ends all of the caller's children, so call it in a worker: the
 * first process may have inherited some from a shell.
 */
bool supervise(const struct sandbox *sandbox, enum stage stage, const char *const *argv,
               struct ending *ending, GError **error);

/* From now on SIGINT, SIGTERM and SIGHUP make supervise() fail, so that its caller can tidy up. */
void supervise_catch_interruptions(void);
bool supervise_interrupted(void);

#endif

/*
 * What a submission's compiler and its checks may do. The checker, which traces the submission, is
 * in the sandbox too: it reads the submission's binary and whatever files that names.
 */
#ifndef WAKECHECK_COURSE_SANDBOX_H
#define WAKECHECK_COURSE_SANDBOX_H

#include "base/error.h"

#include <sys/types.h>

enum {
    MEMORY_LIMIT_MEGABYTES = 400,
    TASK_LIMIT = 512,
    FILE_LIMIT_MEGABYTES = 16
};

/* The first argument of `wakecheck grade` when it is started as a checker. */
#define CHECKER_WORD "--as-checker"

enum stage {
    STAGE_BUILD, /* may write in the lab's folder `build` */
    STAGE_CHECK  /* may write nowhere */
};

struct sandbox {
    const char *program;   /* the wakecheck that checks */
    const char *home;      /* its lib/wakecheck */
    const char *workspace; /* a copy of the course. NULL for a student's own: nothing is confined */
    const char *folder;    /* the lab's folder, where commands run */
    uid_t user;            /* 0: stay who we are */
    double cpu_seconds;
};

/* Whether the kernel can hide files from a sandbox, whatever their permissions. */
bool sandbox_hides_files(void);

/* A user id that has no account and that no other grader holds, until this process ends. */
bool sandbox_claim_user(uid_t *user, GError **error);

/* Confines the calling process for good. Gives NULL, or the step that failed, with errno set. */
const char *sandbox_enter(const struct sandbox *sandbox, enum stage stage);

/* A checker calls this first. Nothing that it starts can then reach into it. */
void sandbox_become_checker(void);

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
 * Runs one command in a sandbox, within limits that do not depend on the machine's load.
 * False is the machine's fault. It ends all of the caller's children, so call it in a worker: the
 * first process may have inherited some from a shell.
 */
bool supervise(const struct sandbox *sandbox, enum stage stage, const char *const *argv,
               struct ending *ending, GError **error);

/* From now on SIGINT, SIGTERM and SIGHUP make supervise() fail, so that its caller can tidy up. */
void supervise_catch_interruptions(void);
bool supervise_interrupted(void);

#endif

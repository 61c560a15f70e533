/* What `wakecheck exec` says when it has checked nothing: the options and commands to try next. */
#ifndef WAKECHECK_CLI_SUGGEST_H
#define WAKECHECK_CLI_SUGGEST_H

#include "drivers/program.h"

#include <stdio.h>

/* The command that the user gave. */
struct request {
    const struct job *job; /* its first */
    char **typed;          /* all its options, as they were typed */
    char **options;        /* those of them that make its jobs */
    bool owes;             /* they say what the program owes */
};

/* exec.c: whether these options pass the controls. It replaces the last that were parsed. */
bool exec_passes(char **options, char **program);

/* suggest.c */
/*
 * Adds each candidate, which is quoted for a shell, to the options, and gives those that pass the
 * controls. Unless it `wants_all`, it gives only the first of those.
 */
GPtrArray *suggest_passing(const struct job *job, char **options, const GPtrArray *candidates,
                           bool wants_all);
/*
 * For a request that owes nothing: shows the reaction to its first signal, and what could count as
 * reacting. `alone` are its options with only that signal. Gives the exit status.
 */
int exec_suggest(const struct request *request, char **alone);

/*
 * hints.c: prints a whole command for each thing that the program seems to wait for. `expectation`
 * is one that fits the first signal, or NULL.
 */
void hints_print(FILE *out, const struct request *request, const char *expectation);

#endif

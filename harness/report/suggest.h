/* Helps a user who has not yet said what counts as reacting to a signal. */
#ifndef WAKECHECK_SUGGEST_H
#define WAKECHECK_SUGGEST_H

#include "base/timeline.h"

#include <stdio.h>

/* Prints the part of a calm run's timeline that follows the signal. */
void suggest_show_reaction(FILE *out, const char *signal, const GArray *timeline);

/* The --expect options that those rows bring to mind, quoted for a shell. Some may not hold. */
GPtrArray *suggest_options(const GArray *timeline);

/* The prompt in the last line that a program printed, quoted for a shell; or NULL. */
char *suggest_prompt(const char *line);

/*
 * Commands of installed tools that might get an answer from the Unix socket at `path`, or if that
 * is NULL from the port. The likeliest comes first.
 */
char **suggest_clients(const char *path, const char *host, int port);

/* Printable text that a shell reads as this word, or as these words. */
char *shell_word(const char *word);
char *shell_words(char **words);

#endif

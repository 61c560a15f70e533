/* Helps a user who has not yet said what counts as reacting to a signal. */
#ifndef WAKECHECK_SUGGEST_H
#define WAKECHECK_SUGGEST_H

#include "base/timeline.h"

#include <stdio.h>

/* Prints the part of a calm run's timeline that follows the signal. */
void suggest_show_reaction(FILE *out, const char *signal, const GArray *timeline);

/* The --expect options that those rows bring to mind, quoted for a shell. Some may not hold. */
GPtrArray *suggest_options(const GArray *timeline);

#endif

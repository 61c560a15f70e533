/* Helps a user who has not yet said what counts as reacting to a signal. */
#ifndef WAKECHECK_SUGGEST_H
#define WAKECHECK_SUGGEST_H

#include "base/timeline.h"

#include <stdio.h>

/* Shows a program's calm reaction to a signal, and the --expect options that would fit it. */
void report_suggestions(FILE *out, const char *signal, const GArray *timeline);

#endif

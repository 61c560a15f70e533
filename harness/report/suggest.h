#ifndef WAKECHECK_SUGGEST_H
#define WAKECHECK_SUGGEST_H

#include <jansson.h>
#include <stdio.h>

/* Shows a program's calm reaction to a signal, and the --expect options that would fit it. */
void report_suggestions(FILE *out, const char *signal, const json_t *timeline);

#endif

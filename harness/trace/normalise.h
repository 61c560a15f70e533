#ifndef WAKECHECK_TRACE_NORMALISE_H
#define WAKECHECK_TRACE_NORMALISE_H

#include "trace/log.h"

/* The log as docs/traces.md describes it, a line for each entry. The entries are used up. Pure. */
char *normalise(GPtrArray *entries);

#endif

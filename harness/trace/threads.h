/* What it takes for the log of a scenario with threads to come out the same each time. */
#ifndef WAKECHECK_TRACE_THREADS_H
#define WAKECHECK_TRACE_THREADS_H

#include "trace/log.h"

/*
 * With no engine, a thread awaits rest by polling /proc, and ends that with a sleep of no length.
 * Omits those calls, and tells whether the log ends with a thread still polling.
 */
bool threads_omit_polling(GPtrArray *entries);

/* Lists each thread's entries together, since the kernel chose how they interleave. */
void threads_separate(GPtrArray *entries);

#endif

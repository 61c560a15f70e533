#ifndef WAKECHECK_TRACE_RECORD_H
#define WAKECHECK_TRACE_RECORD_H

#include "trace/log.h"

/*
 * Runs a subject under strace, with no timed events, and gives the log's entries. Each queued
 * signal is sent once the subject sleeps, and the run ends when it sleeps with none left.
 */
GPtrArray *record(char *const *subject, GError **error);

#endif

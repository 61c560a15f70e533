#ifndef WAKECHECK_CONTROLS_H
#define WAKECHECK_CONTROLS_H

#include "drivers/program.h"
#include "search/search.h"

/*
 * Runs the controls of each job, and fills in what they teach. The last job is that for a timeout,
 * which is dropped unless the program has a tick.
 */
bool programs_prepare(GArray *jobs, GError **error);

/* What the program does when it gets one signal while it sleeps. */
GArray *program_calm_timeline(const struct job *job, GError **error);

#endif

#ifndef WAKECHECK_CONTROLS_H
#define WAKECHECK_CONTROLS_H

#include "program/program.h"
#include "search/search.h"

/* Runs the controls, and fills in what the job's program learns from them. */
bool program_prepare(const struct job *job, GError **error);

/* What the program does when it gets one signal while it sleeps. */
json_t *program_calm_timeline(const struct job *job, GError **error);

#endif

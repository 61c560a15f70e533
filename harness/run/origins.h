/* Where each descriptor was opened, so that a leak can be traced to its line. */
#ifndef WAKECHECK_RUN_ORIGINS_H
#define WAKECHECK_RUN_ORIGINS_H

#include "run/driver.h"

/* Starts to keep track, if this run is described. Otherwise no origin is ever known. */
void origins_begin(struct run *run);
void origins_observe(struct run *run, struct thread *thread, const struct event *event);

/* The stack of the call that opened it, or NULL. */
GArray *origins_stack(const struct run *run, const struct thread *thread, int descriptor);
/* A clause that says what it is and where it was opened, or NULL. */
char *origins_text(const struct run *run, const struct thread *thread, int descriptor);

#endif

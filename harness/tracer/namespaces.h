/*
 * A private view of the machine, for a process that is about to exec: its own loopback and IPC, and
 * files that are all read-only. A folder that it needs to change is covered by an overlay, whose
 * changes are in memory and vanish with the last process that sees them.
 */
#ifndef WAKECHECK_NAMESPACES_H
#define WAKECHECK_NAMESPACES_H

#include <stdbool.h>

/* Whether this machine allows all that. It is tried once. */
bool namespaces_work(void);
/* False, with errno set, if the calling process could not be moved there. */
bool namespaces_enter(void);
/* Has every later view cover this folder. False if that would change nothing. */
bool namespaces_cover(const char *folder);

#endif

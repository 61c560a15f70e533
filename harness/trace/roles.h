/* Names one process's descriptors by what they are: "epoll", "pipe-read", "pipe-read-2". */
#ifndef WAKECHECK_TRACE_ROLES_H
#define WAKECHECK_TRACE_ROLES_H

#include "trace/log.h"

/* A table for a new process, which inherits the parent's if there is one. */
GHashTable *roles_new(GHashTable *parent);

/* Replaces the descriptors in a call's arguments and result, and notes what it opens and closes. */
void roles_apply(GHashTable *roles, struct entry *call);

/* Replaces the data in epoll events with the descriptor that was registered with that data. */
char *roles_name_events(GHashTable *roles, const struct entry *call, const char *text);

#endif

/* Two normalised traces, compared by diff(1). */
#ifndef WAKECHECK_TRACE_COMPARE_H
#define WAKECHECK_TRACE_COMPARE_H

#include <glib.h>
#include <stdbool.h>

struct trace {
    const char *name;
    const char *text;
};

/* A unified diff, which is empty if they are the same. */
char *compare_unified(struct trace left, struct trace right, GError **error);

/* Two columns within `width` characters, and then each side's count of every system call. */
char *compare_side_by_side(struct trace left, struct trace right, int width, GError **error);

#endif

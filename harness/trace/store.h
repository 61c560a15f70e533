/* Traces in files: this program's own, and logs that strace wrote for a user. */
#ifndef WAKECHECK_TRACE_STORE_H
#define WAKECHECK_TRACE_STORE_H

#include <glib.h>
#include <stdbool.h>

#define TRACE_HEADER "# wakecheck trace, format 1\n"

/* The normalised trace in a file of either sort. Lines that cannot be read are named in `notes`. */
char *store_read(const char *path, GString *notes, GError **error);

/* Writes the file whole or not at all, making its folder if need be. */
bool store_write(const char *path, const char *trace, GError **error);

#endif

#ifndef WAKECHECK_CLI_TEMPORARY_H
#define WAKECHECK_CLI_TEMPORARY_H

#include <glib.h>

/* A path for a file of this name, in a new private folder. Both go when the process ends. */
const char *temporary_path(const char *name, GError **error);

#endif

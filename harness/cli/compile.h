#ifndef WAKECHECK_CLI_COMPILE_H
#define WAKECHECK_CLI_COMPILE_H

#include <glib.h>

/*
 * Builds a user's C file with CC, CPPFLAGS, CFLAGS, LDFLAGS and LDLIBS, and gives the path of a
 * shared object that lasts until exit. The same input gives the same bytes, which keeps replay
 * tokens valid. The compiler's messages go to stderr untouched.
 */
const char *compile(const char *source, const char *headers, GError **error);

#endif

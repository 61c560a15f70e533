/* The values of numeric options. `name` is the option, for the error. */
#ifndef WAKECHECK_CLI_NUMBERS_H
#define WAKECHECK_CLI_NUMBERS_H

#include <glib.h>
#include <stdbool.h>

bool parse_number(const char *name, const char *text, int least, int most, int *number,
                  GError **error);
bool parse_seconds(const char *name, const char *text, double *seconds, GError **error);

#endif

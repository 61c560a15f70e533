#include "cli/cli.h"

#include <math.h>

bool parse_number(const char *name, const char *text, int least, int most, int *number,
                  GError **error)
{
    gint64 value;

    if (!g_ascii_string_to_signed(text, 10, least, most, &value, NULL))
        return bad_input(error, "%s needs a whole number from %d to %d, not '%s'", name, least,
                         most, text);
    *number = (int)value;
    return true;
}

bool parse_seconds(const char *name, const char *text, double *seconds, GError **error)
{
    char *end;

    *seconds = g_ascii_strtod(text, &end);
    if (*end || !isfinite(*seconds) || *seconds <= 0)
        return bad_input(error, "%s needs a number of seconds above 0, not '%s'", name, text);
    return true;
}

#include "base/time.h"

#include <string.h>

char *duration_text(int64_t nanoseconds)
{
    double milliseconds = (double)nanoseconds / 1e6;

    return milliseconds < 999.5 ? g_strdup_printf("%.3g ms", milliseconds)
                                : g_strdup_printf("%.4g s", milliseconds / 1e3);
}

bool parse_duration(const char *text, int64_t *nanoseconds, GError **error)
{
    static const struct {
        const char *name;
        double length;
    } units[] = {{"ns", 1}, {"us", 1e3}, {"ms", 1e6},   {"s", 1e9},
                 {"", 1e9}, {"m", 60e9}, {"min", 60e9}, {"h", 3600e9}};
    char *unit = NULL;
    double count = g_ascii_strtod(text, &unit);

    for (size_t i = 0; unit != text && i < G_N_ELEMENTS(units); i++) {
        if (g_ascii_strcasecmp(unit + strspn(unit, " "), units[i].name) == 0 && count >= 0 &&
            count * units[i].length <= 24 * 3600e9) {
            *nanoseconds = (int64_t)(count * units[i].length);
            return true;
        }
    }
    return bad_input(error, "'%s' is not a delay; write it as 200ms or 1.5s, of at most 24h", text);
}

#include "base/signals.h"

#include <string.h>

const char *signal_name(int signal_number)
{
    const char *abbreviation = sigabbrev_np(signal_number);
    char name[32];

    if (abbreviation)
        g_snprintf(name, sizeof name, "SIG%s", abbreviation);
    else if (signal_number == SIGRTMIN)
        return "SIGRTMIN";
    else
        g_snprintf(name, sizeof name, "SIGRTMIN%+d", signal_number - SIGRTMIN);
    return g_intern_string(name);
}

static int signal_by_name(const char *name)
{
    static const struct {
        const char *name;
        int number;
    } aliases[] = {{"IO", SIGIO}, {"IOT", SIGABRT}, {"CLD", SIGCHLD}};
    bool highest = g_str_has_prefix(name, "RTMAX");
    gint64 number = 0;

    if (highest || g_str_has_prefix(name, "RTMIN")) {
        const char *offset = name + strlen("RTMIN");
        int span = SIGRTMAX - SIGRTMIN;

        if (*offset && (!strchr("+-", *offset) ||
                        !g_ascii_string_to_signed(offset, 10, highest ? -span : 0,
                                                  highest ? 0 : span, &number, NULL)))
            return 0;
        return (highest ? SIGRTMAX : SIGRTMIN) + (int)number;
    }
    for (size_t i = 0; i < G_N_ELEMENTS(aliases); i++)
        if (strcmp(name, aliases[i].name) == 0)
            return aliases[i].number;
    for (int candidate = 1; candidate < SIGRTMIN; candidate++)
        if (g_strcmp0(sigabbrev_np(candidate), name) == 0)
            return candidate;
    return g_ascii_string_to_signed(name, 10, 1, SIGRTMAX, &number, NULL) ? (int)number : 0;
}

bool parse_signal(const char *text, int *signal_number, GError **error)
{
    g_autofree char *name = g_strstrip(g_ascii_strup(text, -1));

    *signal_number = signal_by_name(name + (g_str_has_prefix(name, "SIG") ? strlen("SIG") : 0));
    if (*signal_number == 0)
        return bad_input(error, "unknown signal '%s'; write it as TERM, sigterm, 15 or RTMIN+1",
                         text);
    if (*signal_number == SIGKILL || *signal_number == SIGSTOP ||
        (*signal_number > SIGSYS && *signal_number < SIGRTMIN))
        return bad_input(error, "no program can handle or block signal '%s'", text);
    return true;
}

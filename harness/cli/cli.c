#include "cli/cli.h"

#include <math.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

bool cli_misused;

void cli_warn(const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);

    g_autofree char *safe = printable_lines(g_strchomp(message));
    fprintf(stderr, "wakecheck: %s\n", safe);
}

int cli_fail(const GError *error)
{
    if (error->domain == G_OPTION_ERROR)
        return cli_refuse("%s; see `%s --help`", error->message, g_get_prgname());
    cli_warn("%s", error->message);
    return error->domain == WAKECHECK_ERROR ? error->code : STATUS_BAD_INPUT;
}

GOptionContext *cli_options(const char *operands, const char *summary, const GOptionEntry *entries)
{
    GOptionContext *context = g_option_context_new(operands);

    g_option_context_set_summary(context, summary);
    if (entries)
        g_option_context_add_main_entries(context, entries, NULL);
    return context;
}

static int separator_index(int argc, char **argv)
{
    int index = 1;

    while (index < argc && !g_str_equal(argv[index], "--"))
        index++;
    return index;
}

bool cli_parse(GOptionContext *context, int *argc, char ***argv, GError **error)
{
    char **words = *argv;

    /* GLib would read make's spelling, -j2, as two options. */
    for (int i = 1; i < separator_index(*argc, words); i++) {
        if (g_str_has_prefix(words[i], "-j") && g_ascii_isdigit(words[i][2])) {
            g_autofree char *spelled = g_strconcat("--jobs=", words[i] + 2, NULL);
            words[i] = (char *)g_intern_string(spelled);
        }
    }
    if (!g_option_context_parse(context, argc, argv, error)) {
        cli_misused = true;
        return false;
    }

    /* GLib leaves the separator in when an operand starts with a dash. */
    int separator = separator_index(*argc, words);
    if (separator < *argc) {
        --*argc;
        memmove(words + separator, words + separator + 1, (*argc - separator) * sizeof *words);
    }
    words[*argc] = NULL;
    return true;
}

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

bool cli_terminal(int descriptor)
{
    return isatty(descriptor) && g_strcmp0(g_getenv("TERM"), "dumb") != 0;
}

bool cli_colour(int descriptor)
{
    const char *refusal = g_getenv("NO_COLOR");

    return cli_terminal(descriptor) && !(refusal && *refusal);
}

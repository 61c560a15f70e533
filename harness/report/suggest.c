#include "report/suggest.h"
#include "base/signals.h"
#include "report/describe.h"

#include <string.h>

static GArray *printable_rows_after_signal(const GArray *timeline)
{
    GArray *rows = timeline_new();

    for (size_t i = 0; i < timeline->len; i++) {
        const struct row *row = &g_array_index(timeline, struct row, i);

        if (rows->len > 0 || g_str_has_suffix(row->text, " arrives")) {
            struct row safe = {printable(row->lane), printable(row->text), .role = row->role};

            g_array_append_val(rows, safe);
        }
    }
    return rows;
}

/* The calls that any loop makes to learn of a signal say nothing of the reaction. */
static char *option_for(const char *text)
{
    g_autoptr(GRegex) pattern =
        g_regex_new("^(?:writev?\\(std(?:out|err), \".*?(?<!\\\\)(?<output>[A-Za-z]{2,}(?: "
                    "[A-Za-z]+)+|[A-Za-z]{2,}(?![^\"]*[A-Za-z] [A-Za-z]))|exits with "
                    "status (?<exit>\\d+)|"
                    "(?<call>open(?:at)?)\\((?<path>.+)\\) = |"
                    "(?<call>unlink|unlinkat|rename|renameat2?|fsync|execve|clone|kill|sendto|"
                    "sendmsg|connect)\\()",
                    G_REGEX_DUPNAMES, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    int number = 0;

    if (g_str_has_prefix(text, "killed by ") &&
        parse_signal(text + strlen("killed by "), &number, NULL))
        return g_strdup_printf("--expect-exit %d", 128 + number);
    if (!g_regex_match(pattern, text, 0, &match))
        return NULL;

    g_autofree char *output = g_match_info_fetch_named(match, "output");
    g_autofree char *status = g_match_info_fetch_named(match, "exit");
    g_autofree char *path = g_match_info_fetch_named(match, "path");
    g_autofree char *call = g_match_info_fetch_named(match, "call");
    bool prints = output && *output;

    if (status && *status)
        return g_strconcat("--expect-exit ", status, NULL);

    g_autofree char *value =
        prints ? g_strdup(output) : g_strconcat(call, path && *path ? ":" : NULL, path, NULL);
    g_autofree char *quoted = g_shell_quote(value);

    return g_strconcat(prints ? "--expect-output " : "--expect-syscall ", quoted, NULL);
}

void suggest_show_reaction(FILE *out, const char *signal, const GArray *timeline)
{
    g_autoptr(GArray) rows = printable_rows_after_signal(timeline);
    g_autoptr(GString) text = g_string_new(NULL);

    g_string_printf(text, "One %s, sent while the program sleeps:\n\n", signal);
    describe_timeline(text, rows, NULL, false);
    fputs(text->str, out);
}

GPtrArray *suggest_options(const GArray *timeline)
{
    g_autoptr(GArray) rows = printable_rows_after_signal(timeline);
    GPtrArray *options = g_ptr_array_new_with_free_func(g_free);

    for (size_t i = 0; i < rows->len; i++) {
        g_autofree char *option = option_for(g_array_index(rows, struct row, i).text);

        if (option && !g_ptr_array_find_with_equal_func(options, option, g_str_equal, NULL))
            g_ptr_array_add(options, g_steal_pointer(&option));
    }
    return options;
}

/* --exclude, which leaves results out of a search by name. */
#include "cli/cli.h"
#include "cli/explore.h"

#include <fnmatch.h>

struct pattern {
    char *text;
    bool is_used;
};

static GSList *patterns;

static gboolean add_pattern(const char *name, const char *text, void *unused, GError **error)
{
    struct pattern pattern = {g_strdup(text), false};

    (void)name, (void)unused, (void)error;
    patterns = g_slist_append(patterns, g_memdup2(&pattern, sizeof pattern));
    return TRUE;
}

void exclude_add_option(GOptionContext *context)
{
    static const GOptionEntry entries[] = {
        {"exclude", 0, G_OPTION_FLAG_FILENAME, G_OPTION_ARG_CALLBACK, add_pattern,
         "Leave out these scenarios, tests or results; may repeat", "GLOB"},
        G_OPTION_ENTRY_NULL,
    };

    g_option_context_add_main_entries(context, entries, NULL);
}

bool glob_matches(const char *pattern, const char *name)
{
    g_auto(GStrv) parts = g_strsplit(name, "/", -1);

    for (char **part = parts; *part; part++)
        if (fnmatch(pattern, *part, 0) == 0)
            return true;
    return g_str_equal(pattern, name) || fnmatch(pattern, name, 0) == 0;
}

bool exclude_matches(const char *name)
{
    bool is_excluded = false;

    for (const GSList *each = patterns; each; each = each->next) {
        struct pattern *pattern = each->data;

        if (glob_matches(pattern->text, name))
            is_excluded = pattern->is_used = true;
    }
    return is_excluded;
}

GArray *exclude_jobs(const struct job *jobs, size_t count, GError **error)
{
    g_autoptr(GArray) kept = g_array_new(FALSE, FALSE, sizeof *jobs);
    bool is_cut_short = false;

    for (size_t i = 0; i < count; i++) {
        is_cut_short |= jobs[i].refusal || jobs[i].problem;
        if (!exclude_matches(jobs[i].scenario))
            g_array_append_val(kept, jobs[i]);
    }
    /* A program that could not be studied may lack a result, and its report says why. */
    for (const GSList *each = patterns; each && !is_cut_short; each = each->next) {
        const struct pattern *pattern = each->data;

        if (!pattern->is_used)
            return null_with(error, STATUS_BAD_INPUT, "--exclude '%s' matches nothing",
                             pattern->text);
    }
    if (patterns && kept->len == 0)
        return null_with(error, STATUS_BAD_INPUT, "--exclude leaves nothing to run");
    return g_steal_pointer(&kept);
}

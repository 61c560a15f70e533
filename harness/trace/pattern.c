#include "trace/internal.h"

static const GRegex *compiled(const char *pattern)
{
    static GHashTable *cache;

    if (!cache)
        cache = g_hash_table_new(NULL, NULL);
    if (!g_hash_table_contains(cache, pattern))
        g_hash_table_insert(cache, (char *)pattern, g_regex_new(pattern, 0, 0, NULL));
    return g_hash_table_lookup(cache, pattern);
}

bool pattern_test(const char *pattern, const char *text)
{
    return g_regex_match(compiled(pattern), text, 0, NULL);
}

char **pattern_match(const char *pattern, const char *text)
{
    const GRegex *regex = compiled(pattern);
    g_autoptr(GMatchInfo) match = NULL;

    if (!g_regex_match(regex, text, 0, &match))
        return NULL;

    int count = g_regex_get_capture_count(regex) + 1;
    char **groups = g_new0(char *, count + 1);
    for (int i = 0; i < count; i++)
        groups[i] =
            i < g_match_info_get_match_count(match) ? g_match_info_fetch(match, i) : g_strdup("");
    return groups;
}

/* A text that exhausts the matcher's limits is left as it is. */
static char *or_unchanged(char *changed, const char *text)
{
    return changed ? changed : g_strdup(text);
}

char *pattern_replace(const char *pattern, const char *text, const char *replacement)
{
    return or_unchanged(g_regex_replace(compiled(pattern), text, -1, 0, replacement, 0, NULL),
                        text);
}

char *pattern_rewrite(const char *pattern, const char *text, GRegexEvalCallback rewrite, void *data)
{
    return or_unchanged(
        g_regex_replace_eval(compiled(pattern), text, -1, 0, 0, rewrite, data, NULL), text);
}

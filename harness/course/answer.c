#include "course/internal.h"

enum {
    DIGEST_LENGTH = 16
};

char *check_answer(const struct test *test, const GString *source)
{
    g_autofree char *name = g_regex_escape_string(test->name, -1);
    g_autofree char *pattern =
        g_strdup_printf("^[ \\t*/#]*%s[ \\t]*:[ \\t`'\"]*(.*?)[ \\t\\r`'\".*/]*$", name);
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_CASELESS | G_REGEX_MULTILINE, 0, NULL);
    g_autofree char *text = g_utf8_make_valid(source->str, (gssize)source->len);
    g_autoptr(GMatchInfo) match = NULL;
    g_autofree char *answer = NULL;

    for (g_regex_match(regex, text, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        g_autofree char *given = g_match_info_fetch(match, 1);

        if (*given && answer)
            return g_strdup("answered twice");
        if (*given)
            answer = g_ascii_strdown(given, -1);
    }
    if (!answer)
        return g_strdup("not answered");

    g_autofree char *line = g_strconcat(test->name, ":", answer, NULL);
    g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA256, line, -1);
    digest[DIGEST_LENGTH] = '\0';
    return g_strv_contains((const char **)test->answer, digest) ? NULL : g_strdup("wrong answer");
}

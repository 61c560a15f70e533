/* A token is refused with a reason, or else can be written again with the same meaning. */
#include "search/explorer.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autofree char *token = g_strndup(size ? (const char *)data : "", size);
    g_autoptr(GError) error = NULL;
    g_auto(GStrv) words = token_words(token, &error);
    struct job job = {.words = words};
    struct schedule schedule;

    g_assert_true(!words != !error);
    if (!words)
        return 0;
    g_assert_true(token_schedule(token, NULL, &schedule, NULL));

    g_autofree char *written = token_make(&job, &schedule);
    g_auto(GStrv) same_words = token_words(written, NULL);
    g_assert_true(g_strv_equal((const char *const *)words, (const char *const *)same_words));
    g_assert_true(token_schedule(written, &job, &schedule, NULL));

    g_autofree char *rewritten = token_make(&job, &schedule);
    g_assert_cmpstr(written, ==, rewritten);
    return 0;
}

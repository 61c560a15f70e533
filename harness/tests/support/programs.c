#include "tests/support/programs.h"

const char *program(const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    g_autofree char *name = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *path = g_build_filename("tests", "programs", name, NULL);
    return built(path);
}

struct outcome exec_words(const char *const *options, const char *const *command)
{
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();

    g_strv_builder_add_many(builder, "exec", "--format", "json", "--depth", "1", NULL);
    g_strv_builder_addv(builder, (const char **)options);
    if (command) {
        g_strv_builder_add(builder, "--");
        g_strv_builder_addv(builder, (const char **)command);
    }
    g_auto(GStrv) words = g_strv_builder_end(builder);
    return wakecheck_words((const char *const *)words);
}

json_t *result_at(struct outcome outcome, size_t index)
{
    json_t *result = json_array_get(field_of(outcome.json, "results"), index);

    ck_assert_msg(result, "no result %zu in:\n%.2000s\n%.1500s", index, outcome.out, outcome.err);
    return result;
}

void assert_verdict(struct outcome outcome, const char *kind)
{
    const json_t *result = result_at(outcome, 0);

    assert_finds(result, kind);
    assert_status(outcome, kind ? 1 : 0);
    ck_assert(kind || number_of(result, "points") > 0);
}

void assert_undecided(struct outcome outcome, int status, const char *cause)
{
    assert_status(outcome, status);
    assert_contains(outcome.json ? text_of(result_at(outcome, 0), "reason") : outcome.err, cause);
}

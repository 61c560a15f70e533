/* A scenario that tries nothing is refused, unless it says that it is untimed. */
#include "tests/support/support.h"

#include <string.h>

static struct outcome run_story(const char *fields, const char *story)
{
    g_autofree char *source = g_strdup_printf("#include \"scenario.h\"\n"
                                              "SCENARIO(\"x\"%s) {\n"
                                              "    struct loop *loop = create_loop();\n"
                                              "    watch_signal(loop, signal_a, NULL);\n"
                                              "    %s\n"
                                              "}\n",
                                              fields, story);

    ck_assert(g_file_set_contents(scratch("story.c"), source, -1, NULL));
    return wakecheck("run", "pipe", "--scenario", scratch("story.c"));
}

static const struct {
    const char *story, *cause;
} mistakes[] = {
    {"offer(signal_a); run(loop);", "never calls sweep(true)"},
    {"sweep(true); run(loop);", "has no offer"},
    {"offer(signal_a); sweep(true);", "never runs its loop"},
};

START_TEST(an_empty_pass_is_refused_with_its_cause)
{
    struct outcome outcome = run_story("", mistakes[_i].story);

    assert_status(outcome, 2);
    assert_contains(outcome.out, mistakes[_i].cause);
}
END_TEST

START_TEST(an_untimed_scenario_passes)
{
    assert_status(run_story(", .depth = UNTIMED", "signal_at_rest(signal_a, 0); run(loop);"), 0);
}
END_TEST

START_TEST(a_module_of_version_1_still_runs)
{
    const char *path = scratch_file(
        "old.c", "static void play(void) {}\n"
                 "const struct { unsigned interface; void (*play)(void); const char *summary;\n"
                 "    unsigned uses; unsigned long promises; int depth;\n"
                 "} wakecheck_scenario = {1, play, \"x\", 0, 0, 0};\n");

    assert_status(wakecheck("run", "pipe", "--scenario", path), 0);
}
END_TEST

START_TEST(a_bundled_scenario_has_no_points_only_if_it_says_so)
{
    struct outcome outcome = wakecheck("run", "pwait", "--format", "json");
    const json_t *result = NULL;
    size_t index = 0;

    json_array_foreach(field_of(outcome.json, "results"), index, result) {
        g_autofree char *path = g_strdup_printf("scenarios/%s.c", text_of(result, "scenario"));
        bool is_untimed = strstr(file_text(path), "UNTIMED");

        ck_assert_msg(is_untimed == (number_of(result, "points") == 0), "%s", path);
    }
    ck_assert_uint_gt(index, 0);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, an_empty_pass_is_refused_with_its_cause, 0, G_N_ELEMENTS(mistakes));
    tcase_add_test(tests, a_bundled_scenario_has_no_points_only_if_it_says_so);
    tcase_add_test(tests, a_module_of_version_1_still_runs);
    tcase_add_test(tests, an_untimed_scenario_passes);
}

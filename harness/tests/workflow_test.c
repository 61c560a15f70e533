/* The command line around a real search: own files, baselines, shards and tokens. */
#include "tests/support/support.h"

#include <unistd.h>

/* A loop with the least that the interface asks for. It tests its flag and then sleeps. */
#define RACY_LOOP "harness/tests/loops/racy.c"

static void enter_folder_with_loop(const char *preamble)
{
    static const char *source;

    source = source ? source : file_text(RACY_LOOP);
    g_autofree char *text = g_strconcat(preamble, source, NULL);
    scratch_file("my loop.c", text);
    ck_assert_int_eq(chdir(scratch(".")), 0);
}

#define run_my_loop(...) wakecheck("run", "my loop.c", "--scenario", "idle-signal", __VA_ARGS__)

START_TEST(a_pass_says_what_it_covered)
{
    struct outcome outcome = wakecheck("run", "pipe", "pipe", "--scenario", "idle-signal",
                                       "--scenario", "s?cond-signal", "-j2");

    assert_status(outcome, 0);
    assert_contains(outcome.out, "PASS  pipe      2 scenarios   depth 1, ");
    assert_lacks(outcome.out, "\033");
    ck_assert_str_eq(outcome.err, "");
}
END_TEST

START_TEST(a_token_of_a_compiled_loop_replays_until_the_loop_changes)
{
    enter_folder_with_loop("");
    struct outcome outcome = run_my_loop("--format", "json");
    const json_t *finding = json_array_get(first_result(outcome.json, "findings"), 0);

    assert_status(outcome, 1);
    ck_assert_str_eq(text_of(finding, "kind"), "lost-wakeup");
    assert_contains(text_of(finding, "file"), "my loop.c");
    assert_status(wakecheck("replay", text_of(finding, "replay")), 1);

    enter_folder_with_loop("int added = 1;\n");
    assert_status(wakecheck("replay", text_of(finding, "replay")), 2);
}
END_TEST

START_TEST(a_baseline_outlives_moved_lines_and_reports_a_cure)
{
    enter_folder_with_loop("");
    assert_status(run_my_loop("--baseline", "absent/known.json", "--update-baseline"), 2);
    assert_status(run_my_loop("--baseline", "known.json", "--update-baseline"), 0);

    enter_folder_with_loop("\n\nint added = 1;\n");
    struct outcome outcome = run_my_loop("--baseline", "known.json");
    assert_status(outcome, 0);
    assert_contains(outcome.out, "accepted lost-wakeup at my loop.c:");

    enter_folder_with_loop("#define CLOSE_THE_RACE true\n");
    outcome = run_my_loop("--baseline", "known.json");
    assert_status(outcome, 0);
    assert_contains(outcome.out, "vanished lost-wakeup");
}
END_TEST

START_TEST(shards_merge_under_a_baseline)
{
    enter_folder_with_loop("");
    assert_status(run_my_loop("--baseline", "known.json", "--update-baseline"), 0);
    scratch_file("1.json",
                 run_my_loop("--shard=1/2", "--format=json", "--baseline=known.json").out);
    scratch_file("2.json",
                 run_my_loop("--shard=2/2", "--format=json", "--baseline=known.json").out);

    assert_status(wakecheck("merge", "1.json", "2.json"), 1);
    assert_status(wakecheck("merge", "1.json", "2.json", "--baseline", "known.json"), 0);
    assert_status(wakecheck("merge", "1.json"), 2);
}
END_TEST

START_TEST(skips_are_visible_and_never_enough)
{
    enter_folder_with_loop("#define CLOSE_THE_RACE true\n");
    struct outcome outcome = run_my_loop("--scenario", "timer-order");

    assert_status(outcome, 0);
    assert_contains(outcome.out, "SKIP  my loop.c  timer-order\n");
    assert_status(run_my_loop("--scenario", "timer-order", "--strict"), 1);
    assert_status(wakecheck("run", "my loop.c", "--scenario", "timer-order"), 2);
}
END_TEST

START_TEST(a_scenario_may_be_a_file)
{
    const char *path = scratch_file("mine.c", file_text("scenarios/second-signal.c"));

    assert_status(wakecheck("run", "pipe", "--scenario", path), 0);
    assert_status(wakecheck("run", "broken/late-drain", "--scenario", path), 1);
}
END_TEST

START_TEST(a_cpp_adapter_replays_without_its_flags)
{
    GString *source = g_string_new(file_text(RACY_LOOP));

    /* C++ cannot designate a member's member, and wants the fields in the header's order. */
    g_string_replace(source, "{.sa_handler = note_signal}", "{}; action.sa_handler = note_signal",
                     1);
    g_string_replace(source, "    .watch_signal = watch_signal,\n", "", 1);
    g_string_replace(source, ".stop = stop,", ".stop = stop, .watch_signal = watch_signal", 1);
    scratch_file("mine.cc", source->str);
    scratch_file("extra.cc", "int *extra = new int;\n");
    ck_assert_int_eq(chdir(scratch(".")), 0);
    g_setenv("CXXFLAGS", "-O1 -Werror", TRUE);
    g_setenv("LDLIBS", "extra.cc", TRUE);
    struct outcome outcome = wakecheck("run", "mine.cc", "--scenario=idle-signal", "--format=json");
    assert_status(outcome, 1);

    const json_t *finding = json_array_get(first_result(outcome.json, "findings"), 0);
    g_unsetenv("CXXFLAGS");
    g_unsetenv("LDLIBS");
    g_setenv("LDFLAGS", "-labsent", TRUE);
    assert_status(wakecheck("replay", text_of(finding, "replay")), 1);

    /* Nothing is built for --show, so it needs no source. */
    ck_assert_int_eq(unlink("mine.cc"), 0);
    assert_contains(wakecheck("replay", "--show", text_of(finding, "replay")).out,
                    "\nLDLIBS=extra.cc\n");
}
END_TEST

START_TEST(an_adapter_with_a_sanitizer_is_told_why_it_cannot_load)
{
    enter_folder_with_loop("");
    g_setenv("CFLAGS", "-fsanitize=address", TRUE);
    struct outcome outcome = run_my_loop("-j1");

    assert_status(outcome, 2);
    assert_contains(outcome.err, "without -fsanitize");
}
END_TEST

#define run_two(...)                                                                               \
    wakecheck("run", "pipe", "--only=idle-signal", "--only=second-signal", __VA_ARGS__)

START_TEST(scenarios_can_be_excluded)
{
    struct outcome outcome = run_two("--exclude=second-*", "--exclude=timer-order", "-j1");

    assert_contains(outcome.out, "PASS  pipe      idle-signal ");
    assert_contains(outcome.out, "\n1 passed\n");
    assert_contains(run_two("--exclude=secnd-*").err, "'secnd-*' matches nothing");
    assert_status(run_two("--exclude=*"), 2);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, a_cpp_adapter_replays_without_its_flags);
    tcase_add_test(tests, an_adapter_with_a_sanitizer_is_told_why_it_cannot_load);
    tcase_add_test(tests, scenarios_can_be_excluded);
    tcase_add_test(tests, a_pass_says_what_it_covered);
    tcase_add_test(tests, a_token_of_a_compiled_loop_replays_until_the_loop_changes);
    tcase_add_test(tests, a_baseline_outlives_moved_lines_and_reports_a_cure);
    tcase_add_test(tests, shards_merge_under_a_baseline);
    tcase_add_test(tests, skips_are_visible_and_never_enough);
    tcase_add_test(tests, a_scenario_may_be_a_file);
}

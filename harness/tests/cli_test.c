/* The command line up to the point where a search starts. */
#include "tests/support/support.h"

#include <unistd.h>

static const struct {
    const char *arguments[6];
    const char *cause;
} refusals[] = {
    {{NULL}, "Usage:"},
    {{"walk"}, "unknown command 'walk'"},
    {{"run", "--fast"}, "--fast"},
    {{"run", "pip"}, "unknown loop 'pip'"},
    {{"run", "\033[2J"}, "unknown loop '\\x1b[2J'"},
    {{"run", "absent.c"}, "absent.c: No such file"},
    {{"run", "--scenario", "idle-*", "--scenario", "z*"}, "unknown scenario 'z*'"},
    {{"run", "--depth", "two"}, "--depth needs a whole number"},
    {{"run", "-j0"}, "from 1 to"},
    {{"run", "--shard", "3/2"}, "--shard needs I/N"},
    {{"run", "--budget", "nan"}, "--budget needs"},
    {{"run", "--format", "yaml"}, "not 'yaml'"},
    {{"run", "--update-baseline"}, "needs --baseline"},
    {{"run", "--baseline", "absent.json"}, "absent.json"},
    {{"run", "--baseline=x", "--update-baseline", "--shard=1/2"}, "one shard cannot"},
    {{"replay"}, "one token"},
    {{"merge"}, "each shard"},
    {{"merge", "Makefile"}, "Makefile:1: not JSON"},
    {{"list", "--format", "tap"}, "text or json"},
    {{"trace"}, "needs a loop"},
    {{"trace", "--diff", "pipe", "absent"}, "'absent' is neither"},
    {{"trace", "/dev/zero"}, "over the limit"},
    {{"trace", "pipe", "idle-*"}, "more than one scenario"},
    {{"trace", "pipe", "child-exit"}, "no fixed schedule"},
};

START_TEST(bad_usage_is_refused_with_its_cause)
{
    struct outcome outcome = wakecheck_words(refusals[_i].arguments);

    assert_status(outcome, 2);
    assert_contains(outcome.err, refusals[_i].cause);
    ck_assert_str_eq(outcome.out, "");
}
END_TEST

START_TEST(every_listed_command_has_help)
{
    g_autoptr(GRegex) row = g_regex_new("^  ([a-z]+) ", G_REGEX_MULTILINE, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;

    ck_assert(g_regex_match(row, wakecheck("--help").out, 0, &match));
    do {
        g_autofree char *command = g_match_info_fetch(match, 1);
        g_autofree char *usage = g_strconcat("wakecheck ", command, NULL);
        struct outcome outcome = wakecheck(command, "--help");

        assert_status(outcome, 0);
        assert_contains(outcome.out, usage);
    } while (g_match_info_next(match, NULL));
    ck_assert_str_eq(wakecheck("--version").out, "wakecheck " WAKECHECK_VERSION "\n");
}
END_TEST

START_TEST(list_describes_each_loop_and_scenario)
{
    struct outcome outcome = wakecheck("list", "--format", "json");
    const json_t *loops = field_of(outcome.json, "loops");
    const json_t *scenarios = field_of(outcome.json, "scenarios");
    size_t index;
    json_t *each;

    assert_status(outcome, 0);
    ck_assert_str_eq(text_of(json_array_get(loops, 0), "name"), "signalfd");
    json_array_foreach(loops, index, each)
        ck_assert(g_str_equal(text_of(each, "group"), "broken") ==
                  (!json_is_null(field_of(each, "expects")) && *text_of(each, "expects")));
    ck_assert_uint_gt(json_array_size(scenarios), 0);
    json_array_foreach(scenarios, index, each)
        ck_assert_str_ne(text_of(each, "summary"), "");
}
END_TEST

static void assert_output_fails(const char *script)
{
    struct outcome outcome = run_command("bash", "-c", script, built("wakecheck"));

    assert_status(outcome, 2);
    assert_contains(outcome.err, "cannot write to standard output");
}

START_TEST(lost_output_is_an_error)
{
    assert_output_fails("\"$0\" list >/dev/full");
    assert_output_fails("\"$0\" run --help >/dev/full");
    assert_output_fails("\"$0\" trace pipe >&-");
}
END_TEST

static const struct {
    const char *words;
    int status;
} unread[] = {{"list", 0},
              {"run --help", 0},
              {"run broken/check-then-sleep --scenario idle-signal --format json", 1}};

START_TEST(a_reader_that_has_left_changes_nothing)
{
    const char *script = "mkfifo \"$1\"; exec 3<>\"$1\" 4>\"$1\" 3<&-; \"$0\" $2 >&4";
    struct outcome outcome =
        run_command("bash", "-c", script, built("wakecheck"), scratch("pipe"), unread[_i].words);

    assert_status(outcome, unread[_i].status);
    ck_assert_str_eq(outcome.err, "");
}
END_TEST

START_TEST(a_file_that_is_no_loop_is_refused_and_leaves_nothing)
{
    const char *source = scratch_file("my loop.c", "int answer = ANSWER;\n");

    g_mkdir_with_parents(scratch("tmp"), 0700);
    g_setenv("TMPDIR", scratch("tmp"), TRUE);
    g_unsetenv("CFLAGS");
    struct outcome outcome = wakecheck("run", source);
    assert_status(outcome, 2);
    assert_contains(outcome.err, "my loop.c:1:14: error:");

    g_setenv("CFLAGS", "-DANSWER='6 * 7'", TRUE);
    outcome = wakecheck("run", source);
    assert_status(outcome, 2);
    assert_contains(outcome.err, "wakeloop_module");

    g_setenv("LDLIBS", "-labsent", TRUE);
    assert_contains(wakecheck("run", source).err, "-labsent");
    g_setenv("CC", "absent-cc", TRUE);
    assert_contains(wakecheck("run", source).err, "absent-cc");
    assert_status(wakecheck("run", scratch_file("text.so", "text")), 2);
    ck_assert_int_eq(rmdir(scratch("tmp")), 0);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, bad_usage_is_refused_with_its_cause, 0, G_N_ELEMENTS(refusals));
    tcase_add_test(tests, every_listed_command_has_help);
    tcase_add_test(tests, list_describes_each_loop_and_scenario);
    tcase_add_test(tests, lost_output_is_an_error);
    tcase_add_loop_test(tests, a_reader_that_has_left_changes_nothing, 0, G_N_ELEMENTS(unread));
    tcase_add_test(tests, a_file_that_is_no_loop_is_refused_and_leaves_nothing);
}

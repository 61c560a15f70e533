/* What `exec` says to try next, what it calls a result, and its short tokens. */
#include "tests/support/programs.h"

/* The rest of the first line of the text that has `start`, and `part` after that. */
static char *rest_of_line(const char *text, const char *start, const char *part)
{
    g_autofree char *pattern = g_strdup_printf("%s(.*%s.*)", start, part);
    g_auto(GStrv) pieces = g_regex_split_simple(pattern, text, 0, 0);

    ck_assert_msg(pieces[0] && pieces[1], "no %s in:\n%.2000s", pattern, text);
    return g_strdup(pieces[1]);
}

/* Gives a shell the suggested command that has this option. */
static struct outcome follow(const char *text, const char *option)
{
    g_autofree char *rest = rest_of_line(text, "  wakecheck ", option);
    g_autofree char *script = g_strconcat("exec \"$0\" ", rest, NULL);

    return run_command("sh", "-c", script, built("wakecheck"));
}

START_TEST(a_bare_command_names_the_signals_and_the_socket)
{
    struct outcome outcome = exec("-j1", "--", program("servers_ok"), "drains");

    assert_undecided(outcome, 2, "nothing was checked");
    assert_contains(outcome.out, "It handles SIGUSR1.");
    assert_contains(outcome.out, "It listens on @wakecheck-test");
    assert_contains(outcome.out, "--depth 1 -j1 --client ");
    assert_contains(follow(outcome.out, "--signal SIGUSR1").out, "--expect-output 'handled'");
}
END_TEST

START_TEST(a_shell_is_offered_a_terminal_and_its_prompt)
{
    struct outcome outcome = exec("--depth=0", "--", program("shell"), "it's $none");

    assert_contains(outcome.out, "--terminal --input /bin/true --reply 'tsh> '");
    outcome = follow(outcome.out, "--terminal");
    assert_status(outcome, 0);
    ck_assert_str_eq(text_of(result_at(outcome, 0), "stimulus"), "/bin/true");
}
END_TEST

START_TEST(a_refusal_points_to_the_workers)
{
    struct outcome outcome =
        exec(HANDLED, "--depth=0", "--", "sh", "-c", "\"$0\"; true", program("selfpipe_ok"));

    assert_undecided(outcome, 2, "never handles");
    assert_status(follow(outcome.err, "--send-to children"), 0);
}
END_TEST

START_TEST(a_wrapper_gives_way_to_its_program_and_keeps_its_baseline)
{
    const char *path = scratch("baseline.json");
    const char *const *command = WORDS("sh", "-c", "exec env X=1 \"$0\"", program("selfpipe_bug"));
    struct outcome outcome =
        exec_words(WORDS(HANDLED, "--baseline", path, "--update-baseline"), command);
    json_auto_t *baseline = json_load_file(path, 0, NULL);

    ck_assert_str_eq(text_of(result_at(outcome, 0), "loop"), program("selfpipe_bug"));
    json_object_set_new(json_array_get(field_of(baseline, "accepted"), 0), "loop",
                        json_string("sh"));
    ck_assert_int_eq(json_dump_file(baseline, path, 0), 0);
    assert_status(exec_words(WORDS(HANDLED, "--baseline", path), command), 0);
    assert_status(exec(HANDLED, "--baseline", path, "--", program("selfpipe_bug")), 1);
}
END_TEST

START_TEST(a_script_keeps_its_name)
{
    const char *script =
        scratch_file("script", "#!/usr/bin/env sh\ntrap 'exit 0' TERM\nread -r line\n");

    assert_status(run_command("chmod", "+x", script), 0);
    struct outcome outcome =
        exec("--signal=TERM", "--expect-exit=0", "--depth=0", "--", "env", script);

    ck_assert_str_eq(text_of(result_at(outcome, 0), "loop"), script);
}
END_TEST

static const char *const formats[] = {"text", "tap", "junit", "github"};

START_TEST(a_headline_says_what_its_stimulus_was)
{
    assert_contains(exec(HANDLED, "--input=ping", "--only=input", "--format", formats[_i], "--",
                         program("daemons_bug"), "reads-lines")
                        .out,
                    "input (ping)");
}
END_TEST

START_TEST(a_short_token_replays_with_its_own_command_alone)
{
    g_autofree char *padding = g_strnfill(80, 'x');
    const char *const *command = WORDS("env", "-u", padding, program("daemons_bug"), "ticks");
    struct outcome outcome = exec_words(WORDS(HANDLED, "--format=text"), command);
    g_autofree char *token = rest_of_line(outcome.out, "--replay ", "");
    const char *baseline = scratch("baseline.json");

    assert_contains(outcome.out, "timeout (the program's own timer)");
    assert_verdict(
        exec_words(WORDS(HANDLED, "--replay", token, "--baseline", baseline, "--update-baseline"),
                   command),
        "lost-wakeup");
    ck_assert(!g_file_test(baseline, G_FILE_TEST_EXISTS));
    assert_undecided(exec_words(WORDS(HANDLED, "--allow-delay=1s", "--replay", token), command), 2,
                     "another command");
    assert_undecided(wakecheck("replay", token), 2, "--replay");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, a_bare_command_names_the_signals_and_the_socket);
    tcase_add_test(tests, a_shell_is_offered_a_terminal_and_its_prompt);
    tcase_add_test(tests, a_refusal_points_to_the_workers);
    tcase_add_test(tests, a_wrapper_gives_way_to_its_program_and_keeps_its_baseline);
    tcase_add_test(tests, a_script_keeps_its_name);
    tcase_add_loop_test(tests, a_headline_says_what_its_stimulus_was, 0, G_N_ELEMENTS(formats));
    tcase_add_test(tests, a_short_token_replays_with_its_own_command_alone);
}

/* A search that is stopped or narrowed, and the reports of programs that do a lot. */
#include "tests/support/programs.h"

#include <pty.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#define WORDY(story) "--", program("wordy"), story

static json_t *findings_of(struct outcome outcome)
{
    return field_of(result_at(outcome, 0), "findings");
}

static void hear_interrupts(void *unused)
{
    (void)unused;
    (void)signal(SIGINT, SIG_DFL);
}

/* Signals the command once its terminal shows `cue`, and gives all that it showed. */
static char *stop_at(const char *cue, int ending, const char *const *command)
{
    GString *shown = g_string_new(NULL);
    char bytes[4096];
    int screen = -1;
    int terminal = -1;
    int status = 0;
    GPid pid = 0;

    g_setenv("TERM", "xterm", TRUE);
    g_setenv("NO_COLOR", "1", TRUE);
    ck_assert_int_eq(openpty(&screen, &terminal, NULL, NULL, NULL), 0);
    ck_assert(g_spawn_async_with_fds(NULL, (char **)command, NULL, G_SPAWN_DO_NOT_REAP_CHILD,
                                     hear_interrupts, NULL, &pid, -1, terminal, terminal, NULL));
    close(terminal);
    for (ssize_t size = 0; (size = read(screen, bytes, sizeof bytes)) > 0;) {
        g_string_append_len(shown, bytes, size);
        if (cue && strstr(shown->str, cue)) {
            ck_assert_int_eq(kill(pid, ending), 0);
            cue = NULL;
        }
    }
    ck_assert_int_eq(waitpid(pid, &status, 0), pid);
    ck_assert_msg(WIFSIGNALED(status) && WTERMSIG(status) == ending, "%.3000s", shown->str);
    return g_string_free(shown, FALSE);
}

/* One worker would never come to the reaction if it began with this start-up. */
START_TEST(a_finding_in_a_reaction_is_shown_at_once_and_survives_an_interrupt)
{
    const char *shown =
        stop_at("found  ", SIGINT,
                WORDS(built("wakecheck"), "exec", "-j1", "--no-reduce", HANDLED, WORDY("dawdles")));

    assert_contains(shown, "% done, ");
    assert_contains(shown, "FAIL  ");
    assert_contains(shown, "while (flag) {");
    assert_contains(shown, "interrupted by SIGINT before depth 1 was finished; about ");
    assert_contains(shown, "% of depth 1 remained");
}
END_TEST

START_TEST(a_stop_during_the_controls_is_incomplete)
{
    const char *shown = stop_at(
        "begun", SIGTERM,
        WORDS(built("wakecheck"), "exec", "--before", "echo begun >&2", HANDLED, WORDY("ticks")));

    assert_contains(shown, "INCOMPLETE  ");
    assert_contains(shown, "interrupted by SIGTERM before depth 1 was finished");
}
END_TEST

START_TEST(a_stop_at_depth_0_names_no_other_depth)
{
    assert_contains(stop_at("begun", SIGTERM,
                            WORDS(built("wakecheck"), "exec", "--depth=0", "--before",
                                  "echo begun >&2", HANDLED, WORDY("ticks"))),
                    "interrupted by SIGTERM before the undisturbed run was judged");
}
END_TEST

START_TEST(only_leaves_out_start_up_and_keeps_what_a_baseline_knows_of_it)
{
    const char *baseline = scratch("known.json");
    struct outcome reactions;

    assert_status(exec(HANDLED, "--only=start-up", "--baseline", baseline, "--update-baseline",
                       WORDY("forgets")),
                  0);
    reactions =
        exec(HANDLED, "--only=USR1", "--baseline", baseline, "--update-baseline", WORDY("forgets"));
    assert_verdict(reactions, NULL);
    ck_assert(json_is_false(field_of(field_of(result_at(reactions, 0), "covered"), "start_up")));
    ck_assert_uint_eq(json_array_size(field_of(result_at(reactions, 0), "accepted")), 0);
    assert_contains(file_text(baseline), "lost-wakeup");
    assert_status(exec(HANDLED, "--baseline", baseline, WORDY("forgets")), 0);
    assert_verdict(exec(HANDLED, "--only=SIGUSR1", "--only=start-up", WORDY("forgets")),
                   "lost-wakeup");
}
END_TEST

START_TEST(only_runs_the_named_results_and_refuses_other_names)
{
    struct outcome outcome = exec(HANDLED, "--only=timeout", WORDY("ticks"));

    ck_assert_uint_eq(json_array_size(field_of(outcome.json, "results")), 1);
    ck_assert_str_eq(text_of(result_at(outcome, 0), "scenario"), "timeout");
    assert_undecided(exec(HANDLED, "--only=input", WORDY("ticks")), 2,
                     "one of start-up, SIGUSR1, timeout");
}
END_TEST

START_TEST(a_handler_has_one_finding_and_a_baseline_an_entry_for_each_call)
{
    const char *path = scratch("known.json");
    const json_t *findings = findings_of(exec(HANDLED, WORDY("logs")));
    const char *one = scratch_file("1.json", exec("--shard=1/2", HANDLED, WORDY("logs")).out);
    const char *two = scratch_file("2.json", exec("--shard=2/2", HANDLED, WORDY("logs")).out);
    json_t *baseline = NULL;

    ck_assert_uint_eq(json_array_size(findings), 1);
    assert_contains(text_of(json_array_get(findings, 0), "message"), "fflush, getenv and printf");
    ck_assert_uint_eq(json_array_size(field_of(json_array_get(findings, 0), "calls")), 3);
    ck_assert(json_equal(findings, findings_of(wakecheck("merge", "--format=json", one, two))));
    assert_contains(wakecheck("merge", one, two).out, "    getenv  at ");

    assert_status(wakecheck("merge", "--baseline", path, "--update-baseline", one, two), 0);
    baseline = json_load_file(path, 0, NULL);
    ck_assert_int_eq(json_array_remove(field_of(baseline, "accepted"), 2), 0);
    ck_assert_int_eq(json_dump_file(baseline, path, 0), 0);
    findings = findings_of(exec(HANDLED, "--baseline", path, WORDY("logs")));
    assert_contains(text_of(json_array_get(findings, 0), "message"), "calls printf, which is");
}
END_TEST

START_TEST(a_timeline_folds_the_loader_and_repeats)
{
    const char *text = exec("--signal=USR1", WORDY("spawns")).out;

    assert_contains(text, "the loader makes ");
    assert_lacks(text, "libc.so");
    assert_contains(text, "... 8 more times");
}
END_TEST

START_TEST(a_timeline_shows_little_of_a_long_start_up)
{
    const char *text = exec(HANDLED, "--depth=0", WORDY("prepares")).out;

    assert_contains(text, "close(fd 190)");
    assert_lacks(text, "close(fd 180)");
}
END_TEST

START_TEST(a_suggestion_passes_the_controls)
{
    const char *text = exec("--signal=USR1", WORDY("ticks")).out;

    assert_contains(text, "\"tick\\n\"");
    assert_contains(text, "--expect-output 'handled'");
    assert_lacks(text, "--expect-output 'tick'");
}
END_TEST

START_TEST(a_wrong_exit_status_is_named_with_the_right_one)
{
    assert_undecided(exec("--signal=USR1", "--expect-exit=0", WORDY("leaves")), 2,
                     "exits with status 3 instead of the expected status 0");
}
END_TEST

START_TEST(a_program_that_gives_up_is_quoted)
{
    assert_undecided(exec(HANDLED, "--", "sh", "-c", "printf 'no ' >&2; echo 'port\033'; exit 1"),
                     2, "Its output ends: no port\\033");
}
END_TEST

static const char *const symbols[][2] = {
    {"_ZN3app6Server3runEv", "app::Server::run"},
    {"_ZN3app6server3run17h0123456789abcdefE", "app::server::run"},
    {"_RNvNtCs1234_3app6server3run", "app::server::run"},
};

START_TEST(names_are_demangled_and_an_older_baseline_still_fits)
{
    g_autofree char *rename = g_strconcat("--redefine-sym=forgets=", symbols[_i][0], NULL);
    const char *copy = scratch("copy");
    const char *path = scratch("known.json");
    g_autoptr(GString) older = NULL;

    assert_status(run_command("objcopy", "--strip-debug", rename, program("wordy"), copy), 0);
    assert_status(exec(HANDLED, "--baseline", path, "--update-baseline", "--", copy, "forgets"), 0);
    older = g_string_new(file_text(path));
    ck_assert_uint_gt(g_string_replace(older, symbols[_i][1], symbols[_i][0], 0), 0);
    assert_status(
        exec(HANDLED, "--baseline", scratch_file("older.json", older->str), "--", copy, "forgets"),
        0);
}
END_TEST

/* Here too, as in a -dbgsym package, an inlined function is declared in another unit. */
START_TEST(a_separate_debug_file_gives_lines_and_inlined_functions)
{
    const char *copy = scratch("copy");
    const char *debug = scratch("copy.debug");
    struct outcome outcome;

    assert_status(run_command("objcopy", "--only-keep-debug", program("whole/wordy"), debug), 0);
    assert_status(run_command("objcopy", "--strip-all", "--add-gnu-debuglink", debug,
                              program("whole/wordy"), copy),
                  0);
    outcome = exec("--signal=USR1", "--expect-call=answer", "--", copy, "forgets");
    assert_verdict(outcome, "lost-wakeup");
    assert_contains(outcome.out, "sigprocmask(SIG_BLOCK");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, a_finding_in_a_reaction_is_shown_at_once_and_survives_an_interrupt);
    tcase_add_test(tests, a_stop_during_the_controls_is_incomplete);
    tcase_add_test(tests, a_stop_at_depth_0_names_no_other_depth);
    tcase_add_test(tests, only_leaves_out_start_up_and_keeps_what_a_baseline_knows_of_it);
    tcase_add_test(tests, only_runs_the_named_results_and_refuses_other_names);
    tcase_add_test(tests, a_handler_has_one_finding_and_a_baseline_an_entry_for_each_call);
    tcase_add_test(tests, a_timeline_folds_the_loader_and_repeats);
    tcase_add_test(tests, a_timeline_shows_little_of_a_long_start_up);
    tcase_add_test(tests, a_separate_debug_file_gives_lines_and_inlined_functions);
    tcase_add_test(tests, a_suggestion_passes_the_controls);
    tcase_add_test(tests, a_wrong_exit_status_is_named_with_the_right_one);
    tcase_add_test(tests, a_program_that_gives_up_is_quoted);
    tcase_add_loop_test(tests, names_are_demangled_and_an_older_baseline_still_fits, 0,
                        G_N_ELEMENTS(symbols));
}

/* The options and controls of `wakecheck exec`, and what the other commands do with its results. */
#include "tests/support/programs.h"

#include <unistd.h>

static const struct {
    const char *story, *cause;
    const char *options[7];
} refusals[] = {
    {"serves", "needs --signal", {"--expect-output=handled"}},
    {"serves", "unknown signal 'USR3'", {"--signal=USR3"}},
    {"serves", "unknown signal '0'", {"--signal=0"}},
    {"serves", "unknown signal '65'", {"--signal=65"}},
    {"serves", "unknown signal 'RTMAX+1'", {"--signal=RTMAX+1"}},
    {"serves", "no program can handle", {"--signal=KILL"}},
    {"serves", "cannot be empty", {"--signal=USR1", "--expect-output="}},
    {"serves", "unknown system call 'opne'", {"--signal=USR1", "--expect-syscall=opne"}},
    {"serves", "not an exit status", {"--signal=USR1", "--expect-exit=256"}},
    {"serves", "not a delay", {HANDLED, "--allow-delay=-1s"}},
    {"serves", "not a delay", {HANDLED, "--allow-delay=soon"}},

    {"serves", "never handles SIGHUP", {"--signal=HUP", "--expect-exit=129"}},
    {"serves", "never handles SIGHUP", {HANDLED, "--signal=HUP"}},
    {"absent", "exits with status 1 before it ever sleeps", {HANDLED}},
    {"prints-anyway", "with no signal at all", {HANDLED}},
    {"serves", "even a SIGUSR1", {"--signal=USR1", "--expect-output=reloaded"}},
    {"serves", "even a SIGUSR1", {"--signal=USR1", "--expect-call=reload_config"}},
    {"reloads", "even a SIGUSR1", {"--signal=USR1", "--expect-syscall=access:other.conf"}},
    {"exits", "exits with status 3", {"--signal=USR1", "--expect-exit=0"}},
    {"exits", "even a SIGUSR1", {HANDLED}},
    {"serves", "no function named reload", {"--signal=USR1", "--expect-call=reload"}},
    {"serves", "starts no child", {"--expect-reaped"}},
};

START_TEST(what_cannot_be_checked_is_refused_with_its_cause)
{
    assert_undecided(
        exec_words(refusals[_i].options, WORDS(program("daemons_ok"), refusals[_i].story)), 2,
        refusals[_i].cause);
}
END_TEST

START_TEST(the_program_must_exist_and_be_the_first_process)
{
    assert_undecided(exec(HANDLED), 2, "needs a program");
    assert_undecided(exec(HANDLED, "--", scratch("absent")), 2, "no such program");
    assert_undecided(exec(HANDLED, "--", "sh", "-c", "\"$0\"; true", program("selfpipe_ok")), 2,
                     "never handles");
}
END_TEST

START_TEST(every_spelling_names_one_signal)
{
    struct outcome outcome =
        exec("--signal=TERM", "--signal=sigterm", "--signal=15", "--signal=SIGTERM",
             "--expect-exit=0", "--", program("flagpoll_ok"));

    assert_verdict(outcome, NULL);
    ck_assert_uint_eq(json_array_size(field_of(outcome.json, "results")), 1);
    ck_assert_str_eq(text_of(result_at(outcome, 0), "scenario"), "SIGTERM");

    outcome = exec("--signal=hup", "--signal=sigrtmin+1", "--signal=RTMAX-29",
                   "--expect-output=handled", "--", program("daemons_ok"), "two-signals");
    ck_assert_uint_eq(json_array_size(field_of(outcome.json, "results")), 2);
    ck_assert_str_eq(text_of(result_at(outcome, 1), "scenario"), "SIGRTMIN+1");
}
END_TEST

START_TEST(one_signal_may_end_the_program_while_another_does_not)
{
    assert_verdict(exec(HANDLED, "--signal=TERM", "--", program("daemons_ok"), "reloads-or-exits"),
                   NULL);
}
END_TEST

START_TEST(a_late_line_pays_nothing_and_the_report_says_what_it_counted)
{
    struct outcome outcome = exec(HANDLED, "--", program("daemons_bug"), "reloads");

    assert_verdict(outcome, "lost-wakeup");
    assert_verdict(exec(HANDLED, "--", program("daemons_ok"), "reloads"), NULL);
    ck_assert_str_eq(text_of(result_at(outcome, 0), "counted"), "prints \"handled\"");
    assert_contains(exec("--format=text", "--signal=USR1", "--expect-exit=3", "--",
                         program("daemons_ok"), "exits")
                        .out,
                    "counted: exits with status 3");
}
END_TEST

START_TEST(with_no_expectation_it_shows_the_reaction_and_suggests_one)
{
    struct outcome outcome = exec("--signal=USR1", "--", program("daemons_ok"), "serves");

    assert_undecided(outcome, 2, "nothing was checked");
    assert_contains(outcome.out, "handler starts");
    assert_contains(outcome.out, "--expect-output 'handled'");
    assert_contains(exec("--signal=USR1", "--", program("daemons_ok"), "exits").out,
                    "--expect-exit 3");
}
END_TEST

START_TEST(input_opens_the_windows_of_its_own_handling)
{
    const char *const *faulty = WORDS(program("daemons_bug"), "reads-lines");
    struct outcome outcome = exec_words(WORDS(HANDLED, "--input=ping"), faulty);

    ck_assert_str_eq(text_of(result_at(outcome, 1), "scenario"), "input");
    assert_finds(result_at(outcome, 1), "lost-wakeup");
    assert_verdict(exec_words(WORDS(HANDLED), faulty), NULL);
    assert_verdict(exec(HANDLED, "--input=ping", "--", program("daemons_ok"), "reads-lines"), NULL);
}
END_TEST

START_TEST(an_idle_tick_is_swept_too)
{
    struct outcome outcome = exec(HANDLED, "--", program("daemons_bug"), "ticks");

    ck_assert_str_eq(text_of(result_at(outcome, 1), "scenario"), "timeout");
    assert_finds(result_at(outcome, 1), "lost-wakeup");
    assert_verdict(exec(HANDLED, "--", program("daemons_ok"), "ticks"), NULL);
}
END_TEST

START_TEST(a_delay_is_measured_and_may_be_allowed)
{
    const char *const *command = WORDS(program("waits_bug"), "setitimer");
    struct outcome outcome = exec_words(WORDS(HANDLED, "--allow-delay=99ms"), command);

    assert_verdict(outcome, "late-wakeup");
    assert_contains(text_of(finding_of(result_at(outcome, 0), "late-wakeup"), "message"),
                    "100 ms late");
    assert_verdict(exec_words(WORDS(HANDLED, "--allow-delay=0.1s"), command), NULL);
    assert_verdict(exec(HANDLED, "--allow-delay=1h", "--", program("selfpipe_bug")), "lost-wakeup");
}
END_TEST

START_TEST(what_is_not_modelled_is_named)
{
    assert_undecided(exec(HANDLED, "--", program("daemons_ok"), "kernel-aio"), 3, "io_setup");
}
END_TEST

START_TEST(without_isolation_files_are_reset_by_before_and_sockets_by_the_harness)
{
    const char *const *locker = WORDS(program("daemons_ok"), "lock-file");

    ck_assert_int_eq(chdir(scratch(".")), 0);
    assert_undecided(exec_words(WORDS(HANDLED, "--no-isolation"), locker), 3, "--before");
    assert_verdict(
        exec_words(WORDS(HANDLED, "--no-isolation", "--before=rm -f daemon.lock"), locker), NULL);
    assert_verdict(exec_words(WORDS(HANDLED, "--before=rm -f daemon.lock"), locker), NULL);
    assert_undecided(exec_words(WORDS(HANDLED, "--before=false"), locker), 3, "--before");

    assert_verdict(exec(HANDLED, "--no-isolation", "--", program("daemons_ok"), "socket"), NULL);
    ck_assert_int_ne(access("daemon.socket", F_OK), 0);
}
END_TEST

START_TEST(a_token_carries_awkward_arguments)
{
    /* The shell refuses to go on unless each argument has arrived as it was given. */
    static const char script[] =
        "[ \"$#|$1|$2|$3|$4\" = \"4||--|a,b:c%20 'd'\n|\xff\xc3\xa9\" ] && "
        "exec \"$0\"";
    struct outcome outcome =
        exec("--signal=USR1", "--expect-output=dled\n", "--before=: ,%", "--", "sh", "-c", script,
             program("selfpipe_bug"), "", "--", "a,b:c%20 'd'\n", "\xff\xc3\xa9");
    const json_t *finding = finding_of(result_at(outcome, 0), "lost-wakeup");
    const char *token = text_of(finding, "replay");
    struct outcome replayed = wakecheck("replay", token);

    ck_assert_ptr_null(strpbrk(token, " \n'\"$|&;<>()*?["));
    assert_status(replayed, 1);
    assert_contains(replayed.out, "lost-wakeup");
    assert_contains(replayed.out, "selfpipe.c");
}
END_TEST

START_TEST(a_baseline_accepts_only_its_own_findings)
{
    const char *const *command = WORDS(program("waits_bug"), "sigwait");
    const char *path = scratch("baseline.json");

    exec_words(WORDS(HANDLED, "--baseline", path, "--update-baseline"), command);
    assert_status(exec_words(WORDS(HANDLED, "--baseline", path), command), 0);
    assert_status(exec(HANDLED, "--baseline", path, "--", command[0], "semaphore"), 1);
}
END_TEST

START_TEST(shards_add_up_to_the_whole)
{
    const char *const *command = WORDS(program("waits_bug"), "condition");
    const char *first = scratch_file("1", exec_words(WORDS(HANDLED, "--shard=1/2"), command).out);
    const char *second = scratch_file("2", exec_words(WORDS(HANDLED, "--shard=2/2"), command).out);
    struct outcome merged = wakecheck("merge", "--format=json", first, second);

    assert_verdict(merged, "lost-wakeup");
    ck_assert(json_equal(merged.json, exec_words(WORDS(HANDLED), command).json));
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, what_cannot_be_checked_is_refused_with_its_cause, 0,
                        G_N_ELEMENTS(refusals));
    tcase_add_test(tests, the_program_must_exist_and_be_the_first_process);
    tcase_add_test(tests, every_spelling_names_one_signal);
    tcase_add_test(tests, one_signal_may_end_the_program_while_another_does_not);
    tcase_add_test(tests, a_late_line_pays_nothing_and_the_report_says_what_it_counted);
    tcase_add_test(tests, with_no_expectation_it_shows_the_reaction_and_suggests_one);
    tcase_add_test(tests, input_opens_the_windows_of_its_own_handling);
    tcase_add_test(tests, an_idle_tick_is_swept_too);
    tcase_add_test(tests, a_delay_is_measured_and_may_be_allowed);
    tcase_add_test(tests, what_is_not_modelled_is_named);
    tcase_add_test(tests, without_isolation_files_are_reset_by_before_and_sockets_by_the_harness);
    tcase_add_test(tests, a_token_carries_awkward_arguments);
    tcase_add_test(tests, a_baseline_accepts_only_its_own_findings);
    tcase_add_test(tests, shards_add_up_to_the_whole);
}

/* `wakecheck test`, on plain tests and on a Check suite. */
#include "tests/support/programs.h"

#define test(...) wakecheck("test", "--format", "json", "--depth", "1", __VA_ARGS__)

static const struct {
    const char *story, *kind;
} faults[] = {
    {"queue", "lost-wakeup"},        {"watched-queue", "lost-wakeup"},
    {"narrowed", "lost-wakeup"},     {"store-buffering", "crash"},
    {"sleeps-to-wait", "crash"},     {"signalled", "late-wakeup"},
    {"worker-first", "lost-wakeup"}, {"frees-on-timeout", "crash"},
    {"reads-input", "lost-wakeup"},  {"hangs-on-timeout", "lost-wakeup"},
    {"catches-crash", "crash"},
};

START_TEST(only_the_faulty_twin_fails)
{
    assert_verdict(test("--", program("units_bug"), faults[_i].story), faults[_i].kind);
    assert_verdict(test("--", program("units_ok"), faults[_i].story), NULL);
}
END_TEST

START_TEST(the_window_lies_between_the_check_and_the_sleep)
{
    const char *story = _i ? "worker-first" : "queue";
    const json_t *finding =
        finding_of(result_at(test("--", program("units_bug"), story), 0), "lost-wakeup");
    const json_t *window = field_of(finding, "window");

    assert_contains(text_of(field_of(window, "after"), "source"), "the check");
    assert_contains(text_of(field_of(window, "before"), "source"), "before the sleep");
    assert_status(wakecheck("replay", text_of(finding, "replay")), 1);
}
END_TEST

START_TEST(a_timeout_that_only_the_stall_brings_about_is_excused)
{
    assert_verdict(test("--", program("units_ok"), "joins-in-time"), NULL);
}
END_TEST

START_TEST(the_header_does_nothing_natively)
{
    assert_status(run_command(program("units_bug"), "signalled"), 0);
}
END_TEST

START_TEST(status_77_is_a_skip)
{
    ck_assert_str_eq(text_of(result_at(test("--", program("units_ok"), "skips"), 0), "verdict"),
                     "skip");
}
END_TEST

START_TEST(each_test_of_a_suite_has_a_result)
{
    static const char *const expected[][2] = {{"queue/passes_a_task", NULL},
                                              {"queue/passes_a_task/1", "lost-wakeup"},
                                              {"queue/counts_twice", "crash"},
                                              {"queue/aborts", NULL}};
    struct outcome outcome = test("--", program("suite"));
    const json_t *failed = finding_of(result_at(outcome, 2), "crash");

    for (size_t i = 0; i < G_N_ELEMENTS(expected); i++) {
        ck_assert_str_eq(text_of(result_at(outcome, i), "scenario"), expected[i][0]);
        assert_finds(result_at(outcome, i), expected[i][1]);
    }
    assert_contains(text_of(failed, "message"), "tasks == 2");
    assert_status(wakecheck("replay", text_of(failed, "replay")), 1);
    assert_status(test("--only", "abort*", "--", program("suite")), 0);
    assert_contains(test("--only", "absent", "--", program("suite")).err, "no test matches");
}
END_TEST

START_TEST(any_delay_excuses_no_timeout)
{
    assert_verdict(test("--", program("units_ok"), "impatient"), NULL);
    assert_verdict(test("--any-delay", "--", program("units_ok"), "impatient"), "crash");
}
END_TEST

START_TEST(a_suite_cannot_pass_by_running_too_little)
{
    assert_status(wakecheck("test", "--depth", "0", "--", program("suite"), "unready"), 1);
    g_setenv("CK_RUN_CASE", "absent", TRUE);
    assert_contains(test("--", program("suite")).err, "the suite runs no test");
    g_unsetenv("CK_RUN_CASE");
}
END_TEST

START_TEST(an_excluded_failure_does_not_hide_a_crash_of_the_runner)
{
    assert_status(
        wakecheck("test", "--depth=0", "--exclude=fails", "--", program("suite"), "fails", "abort"),
        1);
}
END_TEST

START_TEST(a_timeline_shows_only_the_test)
{
    const char *report = wakecheck("test", "--only", "counts_twice", "--", program("suite")).out;

    assert_contains(report, "main thread");
    assert_contains(report, "thread 2 runs");
    ck_assert_ptr_null(strstr(report, "write("));
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_loop_test(tests, only_the_faulty_twin_fails, 0, G_N_ELEMENTS(faults));
    tcase_add_loop_test(tests, the_window_lies_between_the_check_and_the_sleep, 0, 2);
    tcase_add_test(tests, a_timeout_that_only_the_stall_brings_about_is_excused);
    tcase_add_test(tests, any_delay_excuses_no_timeout);
    tcase_add_test(tests, a_suite_cannot_pass_by_running_too_little);
    tcase_add_test(tests, an_excluded_failure_does_not_hide_a_crash_of_the_runner);
    tcase_add_test(tests, a_timeline_shows_only_the_test);
    tcase_add_test(tests, the_header_does_nothing_natively);
    tcase_add_test(tests, status_77_is_a_skip);
    tcase_add_test(tests, each_test_of_a_suite_has_a_result);
}

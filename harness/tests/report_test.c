#include "report/report.h"
#include "tests/support/documents.h"
#include "tests/support/support.h"

#define HOSTILE "\033[2J\a</failure>&\"]]> # TODO\nok 9\r::error::x,%\xc2\x9b\xef\xbf\xbe"

static const char *render(report_view *view, json_t *document)
{
    GString *out = g_string_new(NULL);

    view(out, document_from_json(document), false);
    return g_string_free(out, FALSE);
}

static json_t *failure(const char *scenario)
{
    return sample_result(scenario, "fail", "",
                         sample_finding(48, "dispatch(loop);", "drain(loop);"));
}

static json_t *mixed(void)
{
    return DOCUMENT(sample_result("one", "pass", "", NULL), failure("two"), failure("three"),
                    sample_result("four", "skip", "needs timers", NULL),
                    sample_result("five", "skip", "needs timers", NULL),
                    sample_result("six", "incomplete", "the budget is spent", NULL),
                    sample_result("seven", "pass", "", NULL));
}

static json_t *hostile(void)
{
    json_t *finding = sample_finding(1, HOSTILE, HOSTILE);

    json_object_set_new(finding, "message", json_string(HOSTILE));
    json_object_set_new(finding, "file", json_string(HOSTILE));
    return DOCUMENT(sample_result(HOSTILE, "fail", "", finding),
                    sample_result(HOSTILE, "skip", HOSTILE, NULL),
                    sample_result(HOSTILE, "error", HOSTILE, NULL));
}

static json_t *strict_skip(void)
{
    json_t *document = DOCUMENT(sample_result("one", "skip", "needs timers", NULL));

    json_object_set_new(document, "strict", json_true());
    return document;
}

START_TEST(text_shows_a_window_once_and_says_what_passed)
{
    ck_assert_str_eq(
        render(report_text, mixed()),
        "FAIL  pipe      two   lost-wakeup   27 of 1,159 points, 1 window\n"
        "\n"
        "  SIGUSR1 is lost\n"
        "  if SIGUSR1 arrives\n"
        "    after   pipe.c:48   dispatch(loop);\n"
        "    before  pipe.c:49   drain(loop);\n"
        "\n"
        "  loop              handler\n"
        "  callback starts\n"
        "                  > write(wake) = 1\n"
        "  epoll_wait()   <- asleep\n"
        "\n"
        "  wakecheck replay TOKEN\n"
        "\n"
        "FAIL  pipe      three   lost-wakeup   27 of 1,159 points, 1 window\n"
        "      lost-wakeup at pipe.c:48, as shown for two\n"
        "PASS  pipe      2 scenarios   depth 1, 2,318 points, 2,320 schedules, 42 runs\n"
        "SKIP  pipe      four, five\n"
        "      needs timers\n"
        "INCOMPLETE  pipe      six   depth 1, 1,159 points, 1,160 schedules, 21 runs\n"
        "      the budget is spent\n"
        "\n"
        "2 passed, 2 failed, 2 skipped, 1 incomplete\n");
}
END_TEST

START_TEST(text_hides_no_points_and_says_nothing_twice)
{
    json_t *result = failure("one");

    json_array_insert_new(field_of(result, "findings"), 0,
                          json_pack("{ss ss s[{ss} {ss} {ss} {ss} {ss ss ss}]}", "kind", "crash",
                                    "message", "dies", "timeline", "lane", "kernel", "lane",
                                    "thread 10", "lane", "thread 2", "lane", "handler", "lane",
                                    "loop", "role", "fault", "text", "dies"));

    const char *report = render(report_text, DOCUMENT(result));
    assert_contains(report, "with no timed event; also 27 of 1,159 points, 1 window\n");
    assert_contains(report, "  loop   handler   thread 2   thread 10   kernel\n");
    assert_contains(report, "<- crash\n");
}
END_TEST

START_TEST(no_view_passes_a_control_character_on)
{
    report_view *const views[] = {report_text, report_json, report_tap, report_junit,
                                  report_github};

    for (size_t i = 0; i < G_N_ELEMENTS(views); i++) {
        const char *report = render(views[i], hostile());
        ck_assert_ptr_null(strpbrk(report, "\033\a\r\x9b"));
    }
}
END_TEST

static struct outcome prove(json_t *document)
{
    return run_command("prove", "--norc", "--exec", "cat",
                       scratch_file("report.tap", render(report_tap, document)));
}

START_TEST(prove_counts_what_failed)
{
    assert_status(prove(DOCUMENT(sample_result("one", "pass", "", NULL),
                                 sample_result("two", "skip", "needs timers", NULL))),
                  0);
    assert_contains(prove(mixed()).out, "Failed tests:  2-3, 6\n");
    assert_contains(prove(strict_skip()).out, "Failed test:  1\n");

    struct outcome outcome = prove(hostile());
    assert_contains(outcome.out, "Failed tests:  1, 3\n");
    assert_lacks(outcome.out, "Parse errors");
}
END_TEST

static const char *query(json_t *document, const char *path)
{
    struct outcome outcome = run_command(
        "xmllint", "--xpath", path, scratch_file("report.xml", render(report_junit, document)));

    assert_status(outcome, 0);
    return g_strchomp(outcome.out);
}

START_TEST(junit_totals_agree_with_its_cases)
{
    const char *totals =
        "concat(//@tests, //@failures, //@errors, //@skipped, ' ', count(//testcase),"
        " count(//failure), count(//error), count(//skipped))";

    ck_assert_str_eq(query(mixed(), totals), "7212 7212");
    ck_assert_str_eq(query(hostile(), totals), "3111 3111");
    ck_assert_str_eq(query(strict_skip(), totals), "1100 1100");
    assert_contains(query(hostile(), "string(//failure/@message)"), "</failure>&\"]]>");
}
END_TEST

START_TEST(github_gets_one_line_for_each_annotation)
{
    assert_contains(
        render(report_github, mixed()),
        "::error file=pipe.c,line=48,title=lost-wakeup%3A pipe two::SIGUSR1 is lost%0A");

    g_auto(GStrv) lines = g_strsplit(render(report_github, hostile()), "\n", 0);
    ck_assert_uint_eq(g_strv_length(lines), 5);
    assert_contains(lines[0], "%3A%3Aerror%3A%3Ax%2C%25");
    ck_assert(g_str_has_prefix(lines[2], "::notice title=skip"));
    ck_assert(g_str_has_prefix(lines[3], "0 passed, 1 failed, 1 skipped, 1 in error; depth 1"));
}
END_TEST

START_TEST(github_lists_what_it_has_no_room_for)
{
    json_t *document = DOCUMENT(failure("one"), failure("again"));

    for (int line = 1; line <= 10; line++)
        json_array_append_new(field_of(document, "results"),
                              sample_result("more", "fail", "", sample_finding(line, "a", "b")));

    g_auto(GStrv) lines = g_strsplit(render(report_github, document), "\n", 0);
    assert_contains(lines[9], "::error title=3 more::lost-wakeup: pipe again at pipe.c:48: ");
    assert_contains(lines[9], "pipe.c:10: SIGUSR1 is lost%0A  wakecheck replay TOKEN");
    assert_contains(lines[10], "0 passed, 12 failed");
}
END_TEST

/* Meson takes the first # in the line for a directive, whatever comes before it. */
START_TEST(a_name_in_tap_holds_no_directive)
{
    assert_contains(render(report_tap, DOCUMENT(failure("a # TODO"))),
                    "not ok 1 - pipe a \\x23 TODO\n");
}
END_TEST

START_TEST(a_result_that_contradicts_itself_is_refused)
{
    json_t *const results[] = {
        sample_result("one", "fail", "", NULL),
        sample_result("one", "incomplete", "", NULL),
        sample_result("one", "doubtful", "", NULL),
        sample_result("one", "fail", "", json_string("no finding")),
    };
    const char *path = scratch_file("shard.json", json_dumps(DOCUMENT(results[_i]), 0));

    ck_assert_ptr_null(document_read_results(path, NULL));
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, text_shows_a_window_once_and_says_what_passed);
    tcase_add_test(tests, text_hides_no_points_and_says_nothing_twice);
    tcase_add_test(tests, no_view_passes_a_control_character_on);
    tcase_add_loop_test(tests, a_result_that_contradicts_itself_is_refused, 0, 4);
    tcase_add_test(tests, prove_counts_what_failed);
    tcase_add_test(tests, junit_totals_agree_with_its_cases);
    tcase_add_test(tests, github_lists_what_it_has_no_room_for);
    tcase_add_test(tests, a_name_in_tap_holds_no_directive);
    tcase_add_test(tests, github_gets_one_line_for_each_annotation);
}

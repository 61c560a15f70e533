/* The page as a file. page/page_test.py tests it in a browser. */
#include "report/report.h"
#include "tests/support/documents.h"
#include "tests/support/support.h"

#include <unistd.h>

static const char *page_for(const char *title, json_t *finding)
{
    ck_assert(html_write("page.html", title,
                         TYPED_DOCUMENT(sample_result("one", "fail", "", finding)), NULL));
    return file_text("page.html");
}

static void enter_scratch(void)
{
    ck_assert_int_eq(chdir(scratch(".")), 0);
}

START_TEST(source_is_quoted_only_near_the_window_and_while_it_matches)
{
    enter_scratch();
    scratch_file("pipe.c", "near\r\n\tone();\r\ntwo();\r\n\n\n\n\n\nfar away\n");

    const char *page = page_for("", sample_finding(2, "one();", "two();"));
    assert_contains(page, "{\"1\":\"near\",\"2\":\"        one();\"");
    assert_lacks(page, "far away");
    assert_contains(page_for("", sample_finding(2, "edited();", "since();")), "\"sources\":{}");
}
END_TEST

START_TEST(text_never_becomes_markup)
{
    const char *hostile = "</script><img src=x>";

    enter_scratch();
    assert_lacks(page_for(hostile, sample_finding(1, hostile, hostile)), "<img");
}
END_TEST

#define run_pipe(page) wakecheck("run", "pipe", "--scenario", "idle-signal", "--html", page)

START_TEST(a_bad_place_is_refused_before_the_search)
{
    const char *places[] = {scratch_file("loop.c", "int kept;\n"), scratch("absent/page.html"),
                            scratch("."), ""};

    for (size_t i = 0; i < G_N_ELEMENTS(places); i++) {
        struct outcome outcome = run_pipe(places[i]);

        assert_status(outcome, 2);
        assert_contains(outcome.err, "cannot write the page");
        ck_assert_str_eq(outcome.out, "");
    }
    ck_assert_str_eq(file_text(places[0]), "int kept;\n");
}
END_TEST

static const char *const refused[][3] = {
    {"run", "no-such-loop"},      {"run", "--baseline", "absent.json"},
    {"stress", "no-such-loop"},   {"exec", "--signal=TERM", "./absent"},
    {"replay", "no-token"},       {"merge", "absent.json"},
    {"grade", "99", "/dev/null"},
};

START_TEST(a_refused_command_leaves_no_page)
{
    const char *page = scratch("page.html");

    assert_status(wakecheck(refused[_i][0], "--html", page, refused[_i][1], refused[_i][2]), 2);
    ck_assert(!g_file_test(page, G_FILE_TEST_EXISTS));
}
END_TEST

START_TEST(a_page_is_written_whole_or_not_at_all)
{
    const char *page = scratch_file("page.html", "the last page");

    assert_status(run_command("sh", "-c", "ulimit -f 16; exec \"$@\"", "sh", built("wakecheck"),
                              "stress", "pipe", "--rounds", "1", "--html", page),
                  2);
    ck_assert_str_eq(file_text(page), "the last page");
    assert_status(run_pipe(page), 0);
    assert_contains(file_text(page), "callback starts for SIGUSR1");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, source_is_quoted_only_near_the_window_and_while_it_matches);
    tcase_add_test(tests, text_never_becomes_markup);
    tcase_add_test(tests, a_bad_place_is_refused_before_the_search);
    tcase_add_loop_test(tests, a_refused_command_leaves_no_page, 0, G_N_ELEMENTS(refused));
    tcase_add_test(tests, a_page_is_written_whole_or_not_at_all);
}

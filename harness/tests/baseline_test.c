#include "report/report.h"
#include "tests/support/documents.h"
#include "tests/support/support.h"

static json_t *failing(int line, const char *after, const char *before)
{
    return DOCUMENT(sample_result("one", "fail", "", sample_finding(line, after, before)));
}

static json_t *known(void)
{
    json_t *baseline = json_array();

    baseline_update(baseline, document_from_json(failing(48, "dispatch(loop);", "drain(loop);")));
    json_object_set_new(json_array_get(baseline, 0), "reason", json_string("documented"));
    return baseline;
}

/* Also leaves in `document` what the baseline made of it. */
static const char *verdict_against_known(json_t *document)
{
    struct document *typed = document_from_json(document);

    baseline_apply(known(), typed);
    json_object_update(document, document_to_json(typed));
    return json_string_value(first_result(document, "verdict"));
}

START_TEST(a_known_finding_is_accepted_wherever_it_moves)
{
    json_t *moved = failing(90, "\t dispatch(loop);  ", "empty(loop);");

    ck_assert_str_eq(verdict_against_known(moved), "pass");
    ck_assert_uint_eq(json_array_size(first_result(moved, "findings")), 0);
    ck_assert_str_eq(text_of(json_array_get(first_result(moved, "accepted"), 0), "reason"),
                     "documented");

    struct document *undone = document_from_json(moved);
    struct document *original =
        document_from_json(failing(90, "\t dispatch(loop);  ", "empty(loop);"));
    baseline_undo(undone);
    ck_assert(json_equal(document_to_json(undone), document_to_json(original)));
}
END_TEST

START_TEST(another_window_in_the_same_function_fails)
{
    json_t *other = failing(48, "if (!pending)", "wait(loop);");
    json_t *both = failing(47, "clear(loop);", "dispatch(loop);");

    ck_assert_str_eq(verdict_against_known(other), "fail");
    ck_assert_uint_eq(json_array_size(first_result(other, "vanished")), 1);

    json_array_append_new(first_result(both, "findings"),
                          sample_finding(48, "dispatch(loop);", "drain(loop);"));
    ck_assert_str_eq(verdict_against_known(both), "fail");
    ck_assert_int_eq(number_of(json_array_get(first_result(both, "findings"), 0), "line"), 47);
}
END_TEST

START_TEST(accepting_does_not_finish_a_search)
{
    json_t *finding = sample_finding(48, "dispatch(loop);", "drain(loop);");

    ck_assert_str_eq(
        verdict_against_known(DOCUMENT(sample_result("one", "fail", "budget", finding))),
        "incomplete");
}
END_TEST

static size_t entries_after_update(json_t *document)
{
    json_t *baseline = known();

    baseline_update(baseline, document_from_json(document));
    return json_array_size(baseline);
}

START_TEST(only_a_finished_search_makes_an_entry_vanish)
{
    json_t *shallow = sample_result("one", "pass", "", NULL);

    ck_assert_uint_eq(entries_after_update(DOCUMENT(sample_result("one", "pass", "", NULL))), 0);
    ck_assert_uint_eq(entries_after_update(DOCUMENT(sample_result("two", "pass", "", NULL))), 1);
    ck_assert_uint_eq(entries_after_update(DOCUMENT(sample_result("one", "skip", "x", NULL))), 1);
    ck_assert_uint_eq(entries_after_update(DOCUMENT(sample_result("one", "incomplete", "x", NULL))),
                      1);
    json_object_set_new(shallow, "depth", json_integer(0));
    ck_assert_uint_eq(entries_after_update(DOCUMENT(shallow)), 1);
}
END_TEST

START_TEST(reasons_survive_an_update_and_an_editor)
{
    json_t *baseline = known();

    baseline_update(baseline, document_from_json(failing(7, "dispatch(loop);", "drain(loop);")));
    ck_assert(baseline_write(baseline, scratch("known.json"), NULL));

    g_autoptr(GString) edited = g_string_new(file_text(scratch("known.json")));
    g_string_replace(edited, "\n", "\r\n", 0);
    g_string_prepend(edited, "\xef\xbb\xbf");
    ck_assert(json_equal(baseline_read(scratch_file("edited.json", edited->str), NULL), known()));
}
END_TEST

static const char *const bad_files[][2] = {
    {"", "not JSON"},
    {"{\"format\": 2, \"accepted\": []}", "\"format\": 1"},
    {"{\"format\": 1, \"results\": []}", "no \"accepted\" array"},
    {"{\"format\": 1, \"accepted\": [{\"loop\": \"pipe\"}]}",
     "entry 1: Object item not found: scenario"},
    {"{\"format\": 1, \"accepted\": [{\"loop\": \"\", \"scenario\": \"\", \"kind\": \"\","
     " \"file\": \"\", \"function\": \"\", \"lines\": [], \"reason\": \" \"}]}",
     "needs a \"reason\""},
};

START_TEST(a_bad_file_is_refused_with_its_cause)
{
    GError *error = NULL;

    ck_assert_ptr_null(baseline_read(scratch_file("bad.json", bad_files[_i][0]), &error));
    assert_contains(error->message, bad_files[_i][1]);
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_test(tests, a_known_finding_is_accepted_wherever_it_moves);
    tcase_add_test(tests, another_window_in_the_same_function_fails);
    tcase_add_test(tests, accepting_does_not_finish_a_search);
    tcase_add_test(tests, only_a_finished_search_makes_an_entry_vanish);
    tcase_add_test(tests, reasons_survive_an_update_and_an_editor);
    tcase_add_loop_test(tests, a_bad_file_is_refused_with_its_cause, 0, G_N_ELEMENTS(bad_files));
}

#include "course/gradebook.h"
#include "base/json.h"
#include "report/describe.h"
#include "report/printable.h"

#include <stdlib.h>
#include <string.h>

static const struct test *test_of(const struct grade *grade, guint index)
{
    return grade->lab->tests->pdata[index];
}

static const char *summary_of(const struct mark *mark)
{
    return mark->failure ? mark->failure : "";
}

static char *score_text(const struct grade *grade, guint test)
{
    return g_strdup_printf("%g/%g", grade_test_score(grade, test), test_of(grade, test)->points);
}

void gradebook_tests(GString *out, const struct grade *grade)
{
    for (guint i = 0; i < grade->marks->len; i++) {
        const struct mark *mark = grade_mark(grade, i);
        g_autofree char *score = score_text(grade, i);
        g_autofree char *name = printable(test_of(grade, i)->name);
        g_autofree char *title = printable(test_of(grade, i)->title);

        g_string_append_printf(out, "  %s %5s  %s: %s\n", mark->failure ? "FAIL" : "ok  ", score,
                               name, title);
        append_lines(out, "              ", summary_of(mark));
    }
}

void gradebook_text(GString *out, const GPtrArray *grades)
{
    const struct grade *first = grades->pdata[0];

    for (guint i = 0; i < grades->len; i++) {
        const struct grade *grade = grades->pdata[i];
        g_autofree char *score = g_strdup_printf("%g/%g", grade_score(grade), grade->lab->points);

        g_string_append_printf(out, "%10s  %s   %s\n", grade->withheld ? "NOT GRADED" : score,
                               grade->submission, grade_summary(grade));
    }
    if (grades->len > 1)
        return;
    gradebook_tests(out, first);
    for (guint i = 0; i < first->marks->len; i++)
        if (*grade_mark(first, i)->output)
            g_string_append_printf(out, "\n%s\n", grade_mark(first, i)->output);
}

/* Quotes do not stop a spreadsheet from running a formula; an apostrophe does. */
static void append_cell(GString *out, const char *text, const char *end)
{
    g_autoptr(GString) cell = g_string_new(text);
    char first = text[strspn(text, " ")];

    g_string_replace(cell, "\"", "\"\"", 0);
    g_string_append_printf(out, "\"%s%s\"%s", first && strchr("=+-@", first) ? "'" : "", cell->str,
                           end);
}

void gradebook_csv(GString *out, const GPtrArray *grades)
{
    const struct grade *first = grades->pdata[0];
    const struct lab *lab = first->lab;

    g_string_append(out, "submission,status,score,max_score,");
    for (guint i = 0; i < lab->tests->len; i++)
        append_cell(out, test_of(first, i)->name, ",");
    g_string_append(out, "summary\r\n");
    for (guint row = 0; row < grades->len; row++) {
        const struct grade *grade = grades->pdata[row];

        append_cell(out, grade->submission, ",");
        if (grade->withheld)
            g_string_append_printf(out, "not graded,,%g,", lab->points);
        else
            g_string_append_printf(out, "graded,%g,%g,", grade_score(grade), lab->points);
        for (guint i = 0; i < lab->tests->len; i++) {
            if (!grade->withheld)
                g_string_append_printf(out, "%g", grade_test_score(grade, i));
            g_string_append_c(out, ',');
        }
        append_cell(out, grade_summary(grade), "\r\n");
    }
}

static json_t *gradescope_tests(const struct grade *grade)
{
    json_t *tests = json_array();

    for (guint i = 0; i < grade->marks->len; i++) {
        const struct test *test = test_of(grade, i);
        const struct mark *mark = grade_mark(grade, i);
        g_autofree char *title = printable(test->title);
        g_autofree char *text = g_strconcat(summary_of(mark), "\n\n", mark->output, NULL);

        json_array_append_new(tests,
                              json_pack("{ss sf sf ss ss ss}", "name", title, "score",
                                        grade_test_score(grade, i), "max_score", test->points,
                                        "status", mark->failure ? "failed" : "passed", "output",
                                        g_strstrip(text), "visibility", test->visibility));
    }
    return tests;
}

void gradebook_gradescope(GString *out, const GPtrArray *grades)
{
    const struct grade *grade = grades->pdata[0];
    /* The summary stays out of a grade's output, since it may tell of a hidden test. */
    g_autofree char *output =
        grade->withheld
            ? g_strconcat("NOT GRADED. This is not a zero: please tell your instructor. ",
                          grade->withheld, NULL)
            : g_strconcat("Graded by wakecheck " WAKECHECK_VERSION ".",
                          grade->lab->build ? " ptrace was probed, and works on this machine." : "",
                          NULL);
    json_auto_t *results = json_pack("{ss ss ss}", "output", output, "output_format", "text",
                                     "test_output_format", "text");

    /* Without a score, Gradescope shows an autograder error and records nothing. */
    if (!grade->withheld) {
        json_object_set_new(results, "score", json_real(grade_score(grade)));
        json_object_set_new(results, "tests", gradescope_tests(grade));
    }

    char *text = json_dumps(results, JSON_INDENT(2) | JSON_REAL_PRECISION(12));
    g_string_append_printf(out, "%s\n", text);
    free(text);
}

/* The workspace is gone, so places are pointed at the submission and the lab. */
static void relocate(json_t *value, const struct lab *lab, const char *submitted)
{
    const char *key;
    size_t index;
    json_t *part;

    if (field_number(value, "line") > 0) {
        g_autofree char *name = g_path_get_basename(field_text(value, "file"));
        g_autofree char *given =
            g_build_filename(lab->folder, g_str_equal(name, "lab.c") ? ".." : "", name, NULL);

        json_object_set_new(value, "file",
                            json_string(g_str_equal(name, lab->file) ? submitted : given));
    }
    json_object_foreach(value, key, part)
        relocate(part, lab, submitted);
    json_array_foreach(value, index, part)
        relocate(part, lab, submitted);
}

static json_t *cell_of(const struct grade *grade, guint test)
{
    const struct mark *mark = grade_mark(grade, test);
    g_autofree char *score = score_text(grade, test);
    g_autofree char *reason = g_strconcat(score, " ", mark->failure, NULL);
    json_auto_t *report = mark->report ? json_loads(mark->report, 0, NULL) : NULL;
    json_t *cell = NULL;
    size_t index;
    json_t *result;

    json_array_foreach(json_object_get(report, "results"), index, result)
        if (!cell || (field_verdict(cell) == VERDICT_PASS && field_verdict(result) != VERDICT_PASS))
            cell = result;
    cell = cell ? json_deep_copy(cell) : json_object();
    if (!mark->failure || !json_object_get(cell, "findings"))
        json_object_set_new(cell, "findings", json_array());
    json_object_set_new(cell, "verdict",
                        json_string(verdict_names[mark->failure ? VERDICT_FAIL : VERDICT_PASS]));
    json_object_set_new(cell, "reason", json_string(g_strchomp(reason)));
    return cell;
}

json_t *gradebook_document(const GPtrArray *grades)
{
    json_t *results = json_array();

    for (guint row = 0; row < grades->len; row++) {
        const struct grade *grade = grades->pdata[row];

        for (guint i = 0; i < grade->lab->tests->len; i++) {
            json_t *cell = grade->withheld ? json_pack("{ss ss s[]}", "verdict", "incomplete",
                                                       "reason", grade->withheld, "findings")
                                           : cell_of(grade, i);

            relocate(cell, grade->lab, grade->path);
            json_object_set_new(cell, "loop", json_string(grade->submission));
            json_object_set_new(cell, "scenario", json_string(test_of(grade, i)->name));
            json_array_append_new(results, cell);
        }
    }
    return json_pack("{si so}", "format", DOCUMENT_FORMAT, "results", results);
}

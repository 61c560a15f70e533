#include "course/gradebook.h"
#include "report/describe.h"
#include "report/printable.h"

#include <stdlib.h>
#include <string.h>

static double number_of(const json_t *object, const char *key)
{
    return json_number_value(json_object_get(object, key));
}

static bool is(const json_t *object, const char *key)
{
    return json_is_true(json_object_get(object, key));
}

static char *score_text(const json_t *object)
{
    return g_strdup_printf("%g/%g", number_of(object, "score"), number_of(object, "max_score"));
}

void gradebook_tests(GString *out, const json_t *grade)
{
    size_t index;
    json_t *test;

    json_array_foreach(json_object_get(grade, "tests"), index, test) {
        g_autofree char *score = score_text(test);
        g_autofree char *name = printable(field_text(test, "name"));

        g_string_append_printf(out, "  %s %5s  %s: %s\n", is(test, "passed") ? "ok  " : "FAIL",
                               score, name, field_text(test, "title"));
        append_lines(out, "              ", field_text(test, "summary"));
    }
}

void gradebook_text(GString *out, const struct lab *lab, json_t *grades)
{
    size_t index;
    json_t *each;

    (void)lab;
    json_array_foreach(grades, index, each) {
        g_autofree char *score = is(each, "graded") ? score_text(each) : g_strdup("NOT GRADED");

        g_string_append_printf(out, "%10s  %s   %s\n", score, field_text(each, "submission"),
                               field_text(each, "summary"));
    }
    if (json_array_size(grades) > 1)
        return;
    gradebook_tests(out, json_array_get(grades, 0));
    json_array_foreach(json_object_get(json_array_get(grades, 0), "tests"), index, each)
        if (*field_text(each, "output"))
            g_string_append_printf(out, "\n%s\n", field_text(each, "output"));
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

void gradebook_csv(GString *out, const struct lab *lab, json_t *grades)
{
    size_t index;
    json_t *grade;

    g_string_append(out, "submission,status,score,max_score,");
    for (guint i = 0; i < lab->tests->len; i++)
        append_cell(out, ((struct test *)lab->tests->pdata[i])->name, ",");
    g_string_append(out, "summary\r\n");
    json_array_foreach(grades, index, grade) {
        append_cell(out, field_text(grade, "submission"), ",");
        if (is(grade, "graded"))
            g_string_append_printf(out, "graded,%g,%g,", number_of(grade, "score"), lab->points);
        else
            g_string_append_printf(out, "not graded,,%g,", lab->points);
        for (guint i = 0; i < lab->tests->len; i++) {
            const json_t *test = json_array_get(json_object_get(grade, "tests"), i);

            if (test)
                g_string_append_printf(out, "%g", number_of(test, "score"));
            g_string_append_c(out, ',');
        }
        append_cell(out, field_text(grade, "summary"), "\r\n");
    }
}

void gradebook_gradescope(GString *out, const struct lab *lab, json_t *grades)
{
    const json_t *grade = json_array_get(grades, 0);
    /* The summary stays out of a grade's output, since it may tell of a hidden test. */
    g_autofree char *output =
        is(grade, "graded")
            ? g_strconcat("Graded by wakecheck " WAKECHECK_VERSION ".",
                          lab->build ? " ptrace was probed, and works on this machine." : "", NULL)
            : g_strconcat("NOT GRADED. This is not a zero: please tell your instructor. ",
                          field_text(grade, "summary"), NULL);
    json_auto_t *results = json_pack("{ss ss ss}", "output", output, "output_format", "text",
                                     "test_output_format", "text");
    json_auto_t *tests = json_array();
    size_t index;
    json_t *test;

    json_array_foreach(json_object_get(grade, "tests"), index, test) {
        g_autofree char *text =
            g_strconcat(field_text(test, "summary"), "\n\n", field_text(test, "output"), NULL);

        json_array_append_new(
            tests, json_pack("{ss sf sf ss ss ss}", "name", field_text(test, "title"), "score",
                             number_of(test, "score"), "max_score", number_of(test, "max_score"),
                             "status", is(test, "passed") ? "passed" : "failed", "output",
                             g_strstrip(text), "visibility", field_text(test, "visibility")));
    }
    /* Without a score, Gradescope shows an autograder error and records nothing. */
    if (is(grade, "graded")) {
        json_object_set(results, "score", json_object_get(grade, "score"));
        json_object_set(results, "tests", tests);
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

static json_t *cell_of(const json_t *test)
{
    g_autofree char *score = score_text(test);
    g_autofree char *reason = g_strconcat(score, " ", field_text(test, "summary"), NULL);
    json_t *cell = NULL;
    size_t index;
    json_t *result;

    json_array_foreach(json_object_get(test, "results"), index, result)
        if (!cell ||
            (result_verdict(cell) == VERDICT_PASS && result_verdict(result) != VERDICT_PASS))
            cell = result;
    cell = cell ? json_deep_copy(cell) : json_object();
    if (is(test, "passed") || !json_object_get(cell, "findings"))
        json_object_set_new(cell, "findings", json_array());
    result_set_verdict(cell, is(test, "passed") ? VERDICT_PASS : VERDICT_FAIL);
    json_object_set_new(cell, "reason", json_string(g_strchomp(reason)));
    return cell;
}

json_t *gradebook_document(const struct lab *lab, json_t *grades)
{
    json_t *results = json_array();
    size_t index;
    json_t *grade;

    json_array_foreach(grades, index, grade) {
        for (guint i = 0; i < lab->tests->len; i++) {
            const json_t *test = json_array_get(json_object_get(grade, "tests"), i);
            json_t *cell = test ? cell_of(test)
                                : json_pack("{ss ss s[]}", "verdict", "incomplete", "reason",
                                            field_text(grade, "summary"), "findings");

            relocate(cell, lab, field_text(grade, "path"));
            json_object_set(cell, "loop", json_object_get(grade, "submission"));
            json_object_set_new(cell, "scenario",
                                json_string(((struct test *)lab->tests->pdata[i])->name));
            json_array_append_new(results, cell);
        }
    }
    return json_pack("{si so}", "format", DOCUMENT_FORMAT, "results", results);
}

/* The report for people: loop by loop, each failure in full once, then what passed. */
#include "report/describe.h"
#include "report/printable.h"
#include "report/report.h"

#define DETAIL "      "

struct page {
    GString *out;
    bool colour;
    GHashTable *shown; /* a finding's identity -> the scenario under which it was shown */
};

static void start_paragraph(GString *out)
{
    if (out->len > 0 && !g_str_has_suffix(out->str, "\n\n"))
        g_string_append_c(out, '\n');
}

static void print_heading(struct page *page, const json_t *result, const char *subject)
{
    static const char *const labels[VERDICTS][2] = {
        [VERDICT_PASS] = {"PASS", STYLE_GREEN},
        [VERDICT_FAIL] = {"FAIL", STYLE_RED},
        [VERDICT_SKIP] = {"SKIP", STYLE_YELLOW},
        [VERDICT_INCOMPLETE] = {"INCOMPLETE", STYLE_YELLOW},
        [VERDICT_ERROR] = {"ERROR", STYLE_RED},
    };
    const char *const *label = labels[result_verdict(result)];

    append_styled(page->out, label[0], label[1], page->colour);
    g_string_append_printf(page->out, "  %-8s  %s", field_text(result, "loop"), subject);
}

/* Appends the different values of one field, separated by commas. */
static void append_distinct(GString *out, const json_t *objects, const char *key)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    size_t index;
    json_t *object;

    json_array_foreach(objects, index, object)
        if (g_hash_table_add(seen, (char *)field_text(object, key)))
            g_string_append_printf(out, "%s%s", index > 0 ? ", " : "", field_text(object, key));
}

/* What is equal when two scenarios meet the same fault. With no window, only the message tells. */
static char *finding_identity(const json_t *finding)
{
    const json_t *window = json_object_get(finding, "window");
    g_autofree char *place = describe_place(finding);
    g_autofree char *after = describe_place(json_object_get(window, "after"));
    g_autofree char *before = describe_place(json_object_get(window, "before"));

    return g_strjoin("\n", field_text(finding, "kind"), place, after, before,
                     json_is_object(window) ? "" : field_text(finding, "message"), NULL);
}

static void print_failure(struct page *page, const json_t *result)
{
    const json_t *findings = json_object_get(result, "findings");
    const char *scenario = field_text(result, "scenario");
    size_t index;
    json_t *finding;

    print_heading(page, result, scenario);
    g_string_append(page->out, "   ");
    append_distinct(page->out, findings, "kind");
    g_string_append(page->out, "   ");
    describe_extent(page->out, result);
    g_string_append_c(page->out, '\n');
    append_lines(page->out, DETAIL, field_text(result, "reason"));
    append_lines(page->out, DETAIL "counted: ", field_text(result, "counted"));

    json_array_foreach(findings, index, finding) {
        g_autofree char *identity = finding_identity(finding);
        g_autofree char *where = describe_place(finding);
        const char *earlier = g_hash_table_lookup(page->shown, identity);

        if (earlier) {
            g_string_append_printf(page->out, DETAIL "%s at %s, as shown for %s\n",
                                   field_text(finding, "kind"), where, earlier);
            continue;
        }
        g_hash_table_insert(page->shown, g_steal_pointer(&identity), (char *)scenario);
        start_paragraph(page->out);
        describe_finding(page->out, finding, page->colour);
        start_paragraph(page->out);
    }
}

/* One line for results that share a verdict and a reason, then the details. */
static void print_group(struct page *page, const json_t *group)
{
    const json_t *first = json_array_get(group, 0);
    enum verdict verdict = result_verdict(first);
    g_autoptr(GString) subject = g_string_new(NULL);

    if (verdict == VERDICT_PASS && json_array_size(group) > 1 && !*field_text(first, "counted"))
        append_count(subject, (json_int_t)json_array_size(group), "scenario");
    else
        append_distinct(subject, group, "scenario");
    print_heading(page, first, subject->str);
    if (verdict == VERDICT_PASS || verdict == VERDICT_INCOMPLETE) {
        g_string_append(page->out, "   ");
        describe_coverage(page->out, group);
    }
    g_string_append_c(page->out, '\n');
    append_lines(page->out, DETAIL, field_text(first, "reason"));
    append_lines(page->out, DETAIL "counted: ", field_text(first, "counted"));
    if (json_array_size(group) == 1)
        describe_timeline(page->out, json_object_get(first, "timeline"), page->colour);
}

/* Gathers results under the values of these fields, in order of appearance. */
static json_t *group_by(const json_t *results, const char *const *fields)
{
    json_t *groups = json_object();
    size_t index;
    json_t *result;

    json_array_foreach(results, index, result) {
        g_autoptr(GString) key = g_string_new(NULL);

        for (const char *const *field = fields; *field; field++)
            g_string_append_printf(key, "%s\t", field_text(result, *field));
        if (!json_object_get(groups, key->str))
            json_object_set_new(groups, key->str, json_array());
        json_array_append(json_object_get(groups, key->str), result);
    }
    return groups;
}

static void print_loop(struct page *page, const json_t *results)
{
    json_auto_t *groups = group_by(results, (const char *[]){"verdict", "reason", "counted", NULL});
    const char *key;
    size_t index;
    json_t *each;

    g_hash_table_remove_all(page->shown);
    json_array_foreach(results, index, each)
        if (result_verdict(each) == VERDICT_FAIL)
            print_failure(page, each);
    for (enum verdict verdict = 0; verdict < VERDICTS; verdict++)
        json_object_foreach(groups, key, each)
            if (verdict != VERDICT_FAIL && result_verdict(json_array_get(each, 0)) == verdict)
                print_group(page, each);
    json_array_foreach(results, index, each) {
        g_autoptr(GString) notes = g_string_new(NULL);
        g_autofree char *prefix = g_strdup_printf("NOTE  %-8s  %s   ", field_text(each, "loop"),
                                                  field_text(each, "scenario"));
        describe_baseline(notes, each);
        append_lines(page->out, prefix, notes->str);
    }
}

void report_text(GString *out, json_t *document, bool colour)
{
    json_auto_t *safe = printable_document(document);
    json_auto_t *loops = group_by(json_object_get(safe, "results"), (const char *[]){"loop", NULL});
    g_autoptr(GHashTable) shown = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    struct page page = {out, colour, shown};
    const char *loop;
    json_t *results;

    json_object_foreach(loops, loop, results)
        print_loop(&page, results);
    start_paragraph(out);
    describe_verdicts(out, safe);
    g_string_append_c(out, '\n');
}

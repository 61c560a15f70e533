/* The report for people: loop by loop, each failure in full once, then what passed. */
#include "report/describe.h"

#define DETAIL "      "

enum {
    LONG_TOKEN = 80
};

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

static void print_heading(struct page *page, const struct result *result, const char *subject)
{
    static const char *const labels[VERDICTS][2] = {
        [VERDICT_PASS] = {"PASS", STYLE_GREEN},
        [VERDICT_FAIL] = {"FAIL", STYLE_RED},
        [VERDICT_SKIP] = {"SKIP", STYLE_YELLOW},
        [VERDICT_INCOMPLETE] = {"INCOMPLETE", STYLE_YELLOW},
        [VERDICT_ERROR] = {"ERROR", STYLE_RED},
    };
    const char *const *label = labels[result->verdict];

    append_styled(page->out, label[0], label[1], page->colour);
    g_string_append_printf(page->out, "  %-8s  %s", result->loop, subject);
}

/* Appends a word to a list with commas, unless `seen` shows that it is there already. */
static void append_distinct(GString *out, GHashTable *seen, const char *word)
{
    if (g_hash_table_add(seen, (char *)word))
        g_string_append_printf(out, "%s%s", g_hash_table_size(seen) > 1 ? ", " : "", word);
}

/* What is equal when two scenarios meet the same fault. With no window, only the message tells. */
static char *finding_identity(const struct finding *finding)
{
    g_autofree char *place = place_text(&finding->place);
    g_autofree char *after = place_text(&finding->window.after.place);
    g_autofree char *before = place_text(&finding->window.before.place);

    return g_strjoin("\n", finding->kind, place, after, before,
                     finding->has_window ? "" : finding->message, NULL);
}

/* A token that would not fit on a line is also given without its last field, the command. */
static void print_short_token(GString *out, const char *token)
{
    g_auto(GStrv) fields = g_strsplit(token, ":", 4);

    if (g_utf8_strlen(token, -1) > LONG_TOKEN && g_strv_length(fields) == 4)
        g_string_append_printf(out,
                               "  or add to the options of the same command: --replay %s:%s:%s\n",
                               fields[0], fields[1], fields[2]);
}

static void print_failure(struct page *page, const struct result *result)
{
    g_autoptr(GHashTable) kinds = g_hash_table_new(g_str_hash, g_str_equal);
    const char *scenario = result->scenario;

    print_heading(page, result, scenario_title(result));
    g_string_append(page->out, "   ");
    for (size_t i = 0; i < result->findings->len; i++)
        append_distinct(page->out, kinds, finding_at(result->findings, i)->kind);
    g_string_append(page->out, "   ");
    describe_extent(page->out, result);
    g_string_append_c(page->out, '\n');
    append_lines(page->out, DETAIL, result->reason);
    append_lines(page->out, DETAIL "counted: ", result->counted);

    for (size_t i = 0; i < result->findings->len; i++) {
        const struct finding *finding = finding_at(result->findings, i);
        g_autofree char *identity = finding_identity(finding);
        g_autofree char *where = place_text(&finding->place);
        const char *earlier = g_hash_table_lookup(page->shown, identity);
        const char *handler = finding_handler(finding);
        struct finding shown = *finding;

        if (earlier) {
            g_string_append_printf(page->out, DETAIL "%s at %s, as shown for %s\n", finding->kind,
                                   where, earlier);
            continue;
        }
        g_hash_table_insert(page->shown, g_steal_pointer(&identity), (char *)scenario);
        start_paragraph(page->out);
        /* Another result may reach other calls of a handler, but one timeline of it is enough. */
        if (handler && !g_hash_table_insert(page->shown, g_strdup(handler), (char *)scenario))
            shown.timeline = NULL;
        describe_finding(page->out, &shown, page->colour);
        if (result->origin == ORIGIN_EXEC)
            print_short_token(page->out, finding->replay);
        start_paragraph(page->out);
    }
}

/* One line for results that share a verdict and a reason, then the details. */
static void print_group(struct page *page, const GPtrArray *group)
{
    const struct result *first = group->pdata[0];
    g_autoptr(GHashTable) scenarios = g_hash_table_new(g_str_hash, g_str_equal);
    enum verdict verdict = first->verdict;
    g_autoptr(GString) subject = g_string_new(NULL);

    if (verdict == VERDICT_PASS && group->len > 1 && !*first->counted)
        append_count(subject, group->len, "scenario");
    else
        for (size_t i = 0; i < group->len; i++)
            append_distinct(subject, scenarios, scenario_title(group->pdata[i]));
    print_heading(page, first, subject->str);
    if (verdict == VERDICT_PASS || verdict == VERDICT_INCOMPLETE) {
        g_string_append(page->out, "   ");
        describe_coverage(page->out, group);
    }
    g_string_append_c(page->out, '\n');
    append_lines(page->out, DETAIL, first->reason);
    append_lines(page->out, DETAIL "counted: ", first->counted);
    describe_covered(page->out, DETAIL, group);
    if (group->len == 1)
        describe_timeline(page->out, first->timeline, NULL, page->colour);
}

static bool same_outcome(const struct result *one, const struct result *other)
{
    return one->verdict == other->verdict && g_str_equal(one->reason, other->reason) &&
           g_str_equal(one->counted, other->counted);
}

static const struct result *first_of(const GPtrArray *group)
{
    return group->pdata[0];
}

static void print_loop(struct page *page, const GPtrArray *results)
{
    g_autoptr(GPtrArray) groups = group_results(results, same_outcome);

    g_hash_table_remove_all(page->shown);
    for (size_t i = 0; i < results->len; i++)
        if (((struct result *)results->pdata[i])->verdict == VERDICT_FAIL)
            print_failure(page, results->pdata[i]);
    for (enum verdict verdict = 0; verdict < VERDICTS; verdict++)
        for (size_t i = 0; i < groups->len; i++)
            if (verdict != VERDICT_FAIL && first_of(groups->pdata[i])->verdict == verdict)
                print_group(page, groups->pdata[i]);
    for (size_t i = 0; i < results->len; i++) {
        const struct result *result = results->pdata[i];
        g_autoptr(GString) notes = g_string_new(NULL);
        g_autofree char *prefix =
            g_strdup_printf("NOTE  %-8s  %s   ", result->loop, result->scenario);

        describe_baseline(notes, result);
        append_lines(page->out, prefix, notes->str);
    }
}

void report_text(GString *out, const struct document *document, bool colour)
{
    g_autoptr(Document) safe = printable_document(document);
    g_autoptr(GPtrArray) loops = group_results(safe->results, same_loop);
    g_autoptr(GHashTable) shown = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    struct page page = {out, colour, shown};

    for (size_t i = 0; i < loops->len; i++)
        print_loop(&page, loops->pdata[i]);
    start_paragraph(out);
    describe_verdicts(out, safe);
    g_string_append_c(out, '\n');
}

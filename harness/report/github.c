/* GitHub Actions' workflow commands. A subject's text appears only inside them, escaped. */
#include "report/describe.h"

#include <string.h>

#define SPECIAL_IN_MESSAGE "%\r\n"
#define SPECIAL_IN_PROPERTY "%\r\n:,"

enum {
    MOST_SHOWN = 10 /* of each level, in one step; GitHub drops the rest without a word */
};

enum level {
    LEVEL_ERROR,
    LEVEL_WARNING,
    LEVEL_NOTICE,
    LEVELS
};

static const char *const level_names[LEVELS] = {"error", "warning", "notice"};

struct annotation {
    char *command;
    char *summary; /* stands for it if there is no room */
    char *fault;   /* equal when several scenarios meet one fault */
};

static void annotation_clear(void *data)
{
    struct annotation *annotation = data;

    g_free(annotation->command);
    g_free(annotation->summary);
    g_free(annotation->fault);
}

/* The runner decodes these few escapes and no others, so a URI encoder will not do. */
static void append_escaped(GString *out, const char *text, const char *special)
{
    for (; *text; text++) {
        if (strchr(special, *text))
            g_string_append_printf(out, "%%%02X", (unsigned)*text);
        else
            g_string_append_c(out, *text);
    }
}

static void annotate(GArray **lists, enum level level, const struct result *result,
                     const char *topic, const struct finding *finding, char *message)
{
    GString *out = g_string_new(NULL);
    g_autofree char *title =
        g_strdup_printf("%s: %s %s", topic, result->loop, scenario_title(result));
    g_autofree char *where = finding ? place_text(&finding->place) : NULL;

    g_string_append_printf(out, "::%s ", level_names[level]);
    if (finding && finding->place.line > 0) {
        g_autofree char *path = short_path(finding->place.file);
        g_string_append(out, "file=");
        append_escaped(out, path, SPECIAL_IN_PROPERTY);
        g_string_append_printf(out, ",line=%d,", finding->place.line);
    }
    g_string_append(out, "title=");
    append_escaped(out, title, SPECIAL_IN_PROPERTY);
    g_string_append(out, "::");
    append_escaped(out, g_strstrip(message), SPECIAL_IN_MESSAGE);
    g_string_append_c(out, '\n');

    struct annotation annotation = {
        .command = g_string_free(out, FALSE),
        .summary =
            finding
                ? g_strdup_printf("%s at %s: %s%s%s", title, where, finding->message,
                                  *finding->replay ? "\n  wakecheck replay " : "", finding->replay)
                : g_strdup_printf("%s: %.*s", title, (int)strcspn(message, "\n"), message),
        .fault = g_strjoin(" ", topic, finding ? where : result->reason, NULL)};
    g_array_append_val(lists[level], annotation);
}

static void annotate_result(GArray **lists, const struct document *document,
                            const struct result *result)
{
    g_autoptr(GString) text = g_string_new(NULL);
    enum verdict verdict = result->verdict;

    for (size_t i = 0; i < result->findings->len; i++) {
        const struct finding *finding = finding_at(result->findings, i);

        g_string_truncate(text, 0);
        describe_finding(text, finding, false);
        append_lines(text, "  counted: ", result->counted);
        annotate(lists, LEVEL_ERROR, result, finding->kind, finding, text->str);
    }
    if (verdict != VERDICT_PASS && verdict != VERDICT_FAIL) {
        g_autofree char *details = describe_result(result);
        annotate(lists, result_is_bad(document, result) ? LEVEL_ERROR : LEVEL_NOTICE, result,
                 verdict_names[result->verdict], NULL, details);
    } else if (result->vanished->len > 0) {
        g_string_truncate(text, 0);
        describe_baseline(text, result);
        annotate(lists, LEVEL_WARNING, result, "baseline", NULL, text->str);
    }
}

/* When there are too many, a fault is shown only once, and the last annotation lists the rest. */
static void print_level(GString *out, enum level level, const GArray *list)
{
    g_autoptr(GHashTable) shown = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GString) rest = g_string_new(NULL);

    for (size_t i = 0; i < list->len; i++) {
        const struct annotation *each = &g_array_index(list, struct annotation, i);

        if (list->len <= MOST_SHOWN ||
            (g_hash_table_size(shown) < MOST_SHOWN - 1 && g_hash_table_add(shown, each->fault)))
            g_string_append(out, each->command);
        else
            g_string_append_printf(rest, "%s\n", each->summary);
    }
    if (rest->len == 0)
        return;
    g_string_append_printf(out, "::%s title=%u more::", level_names[level],
                           list->len - g_hash_table_size(shown));
    append_escaped(out, g_strchomp(rest->str), SPECIAL_IN_MESSAGE);
    g_string_append_c(out, '\n');
}

void report_github(GString *out, const struct document *document, bool colour)
{
    g_autoptr(Document) safe = printable_document(document);
    g_autoptr(GPtrArray) searched = g_ptr_array_new();
    GArray *lists[LEVELS];

    (void)colour;
    for (enum level level = 0; level < LEVELS; level++) {
        lists[level] = g_array_new(FALSE, FALSE, sizeof(struct annotation));
        g_array_set_clear_func(lists[level], annotation_clear);
    }
    for (size_t i = 0; i < safe->results->len; i++) {
        struct result *result = safe->results->pdata[i];

        annotate_result(lists, safe, result);
        if (result->verdict != VERDICT_SKIP)
            g_ptr_array_add(searched, result);
    }
    for (enum level level = 0; level < LEVELS; level++) {
        print_level(out, level, lists[level]);
        g_array_unref(lists[level]);
    }
    describe_verdicts(out, safe);
    if (searched->len > 0) {
        g_string_append(out, "; ");
        describe_coverage(out, searched);
    }
    g_string_append_c(out, '\n');
}

/* GitHub Actions' workflow commands. A subject's text appears only inside them, escaped. */
#include "report/describe.h"

#include <string.h>

#define SPECIAL_IN_MESSAGE "%\r\n"
#define SPECIAL_IN_PROPERTY "%\r\n:,"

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

static void annotate(GString *out, const char *level, const struct result *result,
                     const char *topic, const struct place *place, char *message)
{
    g_autofree char *title =
        g_strdup_printf("%s: %s %s", topic, result->loop, scenario_title(result));

    g_string_append_printf(out, "::%s ", level);
    if (place && place->line > 0) {
        g_autofree char *path = short_path(place->file);
        g_string_append(out, "file=");
        append_escaped(out, path, SPECIAL_IN_PROPERTY);
        g_string_append_printf(out, ",line=%d,", place->line);
    }
    g_string_append(out, "title=");
    append_escaped(out, title, SPECIAL_IN_PROPERTY);
    g_string_append(out, "::");
    append_escaped(out, g_strstrip(message), SPECIAL_IN_MESSAGE);
    g_string_append_c(out, '\n');
}

static void annotate_result(GString *out, const struct document *document,
                            const struct result *result)
{
    g_autoptr(GString) text = g_string_new(NULL);
    enum verdict verdict = result->verdict;

    for (size_t i = 0; i < result->findings->len; i++) {
        const struct finding *finding = finding_at(result->findings, i);

        g_string_truncate(text, 0);
        describe_finding(text, finding, false);
        append_lines(text, "  counted: ", result->counted);
        annotate(out, "error", result, finding->kind, &finding->place, text->str);
    }
    if (verdict != VERDICT_PASS && verdict != VERDICT_FAIL) {
        g_autofree char *details = describe_result(result);
        annotate(out, result_is_bad(document, result) ? "error" : "notice", result,
                 verdict_names[result->verdict], NULL, details);
    } else if (result->vanished->len > 0) {
        g_string_truncate(text, 0);
        describe_baseline(text, result);
        annotate(out, "warning", result, "baseline", NULL, text->str);
    }
}

void report_github(GString *out, const struct document *document, bool colour)
{
    g_autoptr(Document) safe = printable_document(document);
    g_autoptr(GPtrArray) searched = g_ptr_array_new();

    (void)colour;
    for (size_t i = 0; i < safe->results->len; i++) {
        struct result *result = safe->results->pdata[i];

        annotate_result(out, safe, result);
        if (result->verdict != VERDICT_SKIP)
            g_ptr_array_add(searched, result);
    }
    describe_verdicts(out, safe);
    if (searched->len > 0) {
        g_string_append(out, "; ");
        describe_coverage(out, searched);
    }
    g_string_append_c(out, '\n');
}

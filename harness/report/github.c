/* GitHub Actions' workflow commands. A subject's text appears only inside them, escaped. */
#include "report/describe.h"
#include "report/printable.h"
#include "report/report.h"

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

static void annotate(GString *out, const char *level, const json_t *result, const char *topic,
                     const json_t *place, char *message)
{
    g_autofree char *title = g_strdup_printf("%s: %s %s", topic, field_text(result, "loop"),
                                             field_text(result, "scenario"));

    g_string_append_printf(out, "::%s ", level);
    if (field_number(place, "line") > 0) {
        g_autofree char *path = short_path(field_text(place, "file"));
        g_string_append(out, "file=");
        append_escaped(out, path, SPECIAL_IN_PROPERTY);
        g_string_append_printf(out, ",line=%" JSON_INTEGER_FORMAT ",", field_number(place, "line"));
    }
    g_string_append(out, "title=");
    append_escaped(out, title, SPECIAL_IN_PROPERTY);
    g_string_append(out, "::");
    append_escaped(out, g_strstrip(message), SPECIAL_IN_MESSAGE);
    g_string_append_c(out, '\n');
}

static void annotate_result(GString *out, const json_t *document, json_t *result)
{
    g_autoptr(GString) text = g_string_new(NULL);
    enum verdict verdict = result_verdict(result);
    size_t index;
    json_t *finding;

    json_array_foreach(json_object_get(result, "findings"), index, finding) {
        g_string_truncate(text, 0);
        describe_finding(text, finding, false);
        append_lines(text, "  counted: ", field_text(result, "counted"));
        annotate(out, "error", result, field_text(finding, "kind"), finding, text->str);
    }
    if (verdict != VERDICT_PASS && verdict != VERDICT_FAIL) {
        g_autofree char *details = describe_result(result);
        annotate(out, result_is_bad(document, result) ? "error" : "notice", result,
                 field_text(result, "verdict"), NULL, details);
    } else if (json_array_size(json_object_get(result, "vanished")) > 0) {
        g_string_truncate(text, 0);
        describe_baseline(text, result);
        annotate(out, "warning", result, "baseline", NULL, text->str);
    }
}

void report_github(GString *out, json_t *document, bool colour)
{
    json_auto_t *safe = printable_document(document);
    json_auto_t *searched = json_array();
    size_t index;
    json_t *result;

    (void)colour;
    json_array_foreach(json_object_get(safe, "results"), index, result) {
        annotate_result(out, safe, result);
        if (result_verdict(result) != VERDICT_SKIP)
            json_array_append(searched, result);
    }
    describe_verdicts(out, safe);
    if (json_array_size(searched) > 0) {
        g_string_append(out, "; ");
        describe_coverage(out, searched);
    }
    g_string_append_c(out, '\n');
}

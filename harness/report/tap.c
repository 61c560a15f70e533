/* Flat TAP 13 with comments for details: the dialect that every `prove` reads. */
#include "report/describe.h"

void report_tap(GString *out, const struct document *document, bool colour)
{
    g_autoptr(Document) safe = printable_document(document);
    const GPtrArray *results = safe->results;

    (void)colour;
    g_string_append_printf(out, "TAP version 13\n1..%u\n", results->len);
    for (size_t i = 0; i < results->len; i++) {
        const struct result *result = results->pdata[i];
        bool bad = result_is_bad(safe, result);
        g_autoptr(GString) name = g_string_new(NULL);

        /* "# TODO" in a name would turn a failure into a pass, and Meson ignores TAP's "\#". */
        g_string_printf(name, "%s %s", result->loop, scenario_title(result));
        g_string_replace(name, "\\", "\\\\", 0);
        g_string_replace(name, "#", "\\x23", 0);
        g_string_append_printf(out, "%s %zu - %s", bad ? "not ok" : "ok", i + 1, name->str);

        if (!bad && result->verdict == VERDICT_SKIP) {
            g_autofree char *reason = printable(result->reason);
            g_string_append_printf(out, " # SKIP %s\n", reason);
        } else {
            g_autofree char *details = describe_result(result);
            g_string_append_c(out, '\n');
            append_lines(out, "# ", details);
        }
    }
}

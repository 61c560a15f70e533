/* Flat TAP 13 with comments for details: the dialect that every `prove` reads. */
#include "report/describe.h"
#include "report/printable.h"
#include "report/report.h"

void report_tap(GString *out, json_t *document, bool colour)
{
    json_auto_t *safe = printable_document(document);
    const json_t *results = json_object_get(safe, "results");
    size_t index;
    json_t *result;

    (void)colour;
    g_string_append_printf(out, "TAP version 13\n1..%zu\n", json_array_size(results));
    json_array_foreach(results, index, result) {
        bool bad = result_is_bad(safe, result);
        g_autoptr(GString) name = g_string_new(NULL);

        /* A bare "# TODO" in a name would turn a failure into a pass. */
        g_string_printf(name, "%s %s", field_text(result, "loop"), field_text(result, "scenario"));
        g_string_replace(name, "\\", "\\\\", 0);
        g_string_replace(name, "#", "\\#", 0);
        g_string_append_printf(out, "%s %zu - %s", bad ? "not ok" : "ok", index + 1, name->str);

        if (!bad && result_verdict(result) == VERDICT_SKIP) {
            g_autofree char *reason = printable(field_text(result, "reason"));
            g_string_append_printf(out, " # SKIP %s\n", reason);
        } else {
            g_autofree char *details = describe_result(result);
            g_string_append_c(out, '\n');
            append_lines(out, "# ", details);
        }
    }
}

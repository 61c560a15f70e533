/* JUnit XML: a test case for each result, with the loop as its class. */
#include "report/describe.h"
#include "report/printable.h"
#include "report/report.h"

static G_GNUC_PRINTF(2, 3) void append_markup(GString *out, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    g_autofree char *markup = g_markup_vprintf_escaped(format, arguments);
    va_end(arguments);
    g_string_append(out, markup);
}

static void print_case(GString *out, const json_t *document, json_t *result)
{
    const json_t *finding = json_array_get(json_object_get(result, "findings"), 0);
    const char *type = finding ? field_text(finding, "kind") : field_text(result, "verdict");
    const char *message = finding ? field_text(finding, "message") : field_text(result, "reason");
    enum verdict verdict = result_verdict(result);
    g_autofree char *details = describe_result(result);

    append_markup(out, "    <testcase classname=\"%s\" name=\"%s\">\n", field_text(result, "loop"),
                  field_text(result, "scenario"));
    if (result_is_bad(document, result)) {
        const char *element =
            verdict == VERDICT_FAIL || verdict == VERDICT_SKIP ? "failure" : "error";
        append_markup(out, "      <%s type=\"%s\" message=\"%s\">%s</%s>\n", element, type, message,
                      details, element);
    } else if (verdict == VERDICT_SKIP) {
        append_markup(out, "      <skipped message=\"%s\"/>\n", message);
    } else {
        append_markup(out, "      <system-out>%s</system-out>\n", details);
    }
    g_string_append(out, "    </testcase>\n");
}

void report_junit(GString *out, json_t *document, bool colour)
{
    json_auto_t *safe = printable_document(document);
    const json_t *results = json_object_get(safe, "results");
    struct tally tally = tally_results(results);
    json_int_t skipped =
        json_is_true(json_object_get(safe, "strict")) ? 0 : tally.verdicts[VERDICT_SKIP];
    json_int_t errors = tally.verdicts[VERDICT_INCOMPLETE] + tally.verdicts[VERDICT_ERROR];
    json_int_t failures = tally.results - tally.verdicts[VERDICT_PASS] - skipped - errors;
    size_t index;
    json_t *result;

    (void)colour;
    g_string_append_printf(out,
                           "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n"
                           "  <testsuite name=\"wakecheck\" tests=\"%lld\" failures=\"%lld\" "
                           "errors=\"%lld\" skipped=\"%lld\">\n",
                           tally.results, failures, errors, skipped);
    json_array_foreach(results, index, result)
        print_case(out, safe, result);
    g_string_append(out, "  </testsuite>\n</testsuites>\n");
}

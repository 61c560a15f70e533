/* JUnit XML: a test case for each result, with the loop as its class. */
#include "report/describe.h"

#include <inttypes.h>

static G_GNUC_PRINTF(2, 3) void append_markup(GString *out, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    g_autofree char *markup = g_markup_vprintf_escaped(format, arguments);
    va_end(arguments);
    g_string_append(out, markup);
}

static void print_case(GString *out, const struct document *document, const struct result *result)
{
    const struct finding *finding = result->findings->len ? finding_at(result->findings, 0) : NULL;
    const char *type = finding ? finding->kind : verdict_names[result->verdict];
    const char *message = finding ? finding->message : result->reason;
    enum verdict verdict = result->verdict;
    g_autofree char *details = describe_result(result);

    append_markup(out, "    <testcase classname=\"%s\" name=\"%s\">\n", result->loop,
                  scenario_title(result));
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

void report_junit(GString *out, const struct document *document, bool colour)
{
    g_autoptr(Document) safe = printable_document(document);
    const GPtrArray *results = safe->results;
    struct tally tally = tally_results(results);
    int64_t skipped = safe->strict ? 0 : tally.verdicts[VERDICT_SKIP];
    int64_t errors = tally.verdicts[VERDICT_INCOMPLETE] + tally.verdicts[VERDICT_ERROR];
    int64_t failures = tally.results - tally.verdicts[VERDICT_PASS] - skipped - errors;

    (void)colour;
    g_string_append_printf(out,
                           "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n"
                           "  <testsuite name=\"wakecheck\" tests=\"%" PRId64
                           "\" failures=\"%" PRId64 "\" "
                           "errors=\"%" PRId64 "\" skipped=\"%" PRId64 "\">\n",
                           tally.results, failures, errors, skipped);
    for (size_t i = 0; i < results->len; i++)
        print_case(out, safe, results->pdata[i]);
    g_string_append(out, "  </testsuite>\n</testsuites>\n");
}

/* Whatever a baseline holds, it moves findings and loses none. */
#include "report/report.h"
#include "tests/fuzz/fuzz.h"
#include "tests/support/documents.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    json_auto_t *baseline = baseline_read(input_file("baseline.json", data, size), NULL);

    if (!baseline)
        return 0;

    json_auto_t *sample =
        DOCUMENT(sample_result("one", "fail", "", sample_finding(1, "dispatch();", "drain();")));
    g_autoptr(Document) document = document_from_json(sample);
    const struct result *result = document->results->pdata[0];

    baseline_apply(baseline, document);
    g_assert_true(result->findings->len + result->accepted->len == 1);
    report_every_way(document);

    baseline_undo(document);
    baseline_update(baseline, document);
    baseline_apply(baseline, document);
    g_assert_true(result->accepted->len == 1);
    return 0;
}

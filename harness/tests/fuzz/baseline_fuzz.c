/* Whatever a baseline holds, it moves findings and loses none. */
#include "report/baseline.h"
#include "tests/fuzz/fuzz.h"
#include "tests/support/documents.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    json_auto_t *baseline = baseline_read(input_file("baseline.json", data, size), NULL);

    if (!baseline)
        return 0;

    json_auto_t *document =
        DOCUMENT(sample_result("one", "fail", "", sample_finding(1, "dispatch();", "drain();")));
    baseline_apply(baseline, document);
    g_assert_true(json_array_size(first_result(document, "findings")) +
                      json_array_size(first_result(document, "accepted")) ==
                  1);
    report_every_way(document);

    baseline_undo(document);
    baseline_update(baseline, document);
    baseline_apply(baseline, document);
    g_assert_true(json_array_size(first_result(document, "accepted")) == 1);
    return 0;
}

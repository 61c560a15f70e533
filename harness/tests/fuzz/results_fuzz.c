/* A shard's report goes the way of `merge`: joined, reported, and accepted by a new baseline. */
#include "report/baseline.h"
#include "report/document.h"
#include "search/search.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    json_auto_t *first = document_read_results(input_file("shard.json", data, size), NULL);
    size_t index;
    json_t *result;

    if (!first)
        return 0;
    baseline_undo(first);

    json_t *second = json_deep_copy(first);
    json_object_set_new(json_object_get(second, "shard"), "index", json_integer(2));
    json_auto_t *shards = json_pack("[Oo]", first, second);
    json_auto_t *document = search_merge(shards, NULL);
    if (!document)
        return 0;
    report_every_way(document);

    json_auto_t *baseline = json_array();
    baseline_update(baseline, document);
    baseline_apply(baseline, document);
    json_array_foreach(json_object_get(document, "results"), index, result)
        g_assert_true(json_array_size(json_object_get(result, "findings")) == 0);
    return 0;
}

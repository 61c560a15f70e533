/* A shard's report goes the way of `merge`: joined, reported, and accepted by a new baseline. */
#include "report/report.h"
#include "search/search.h"
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const char *path = input_file("shard.json", data, size);
    g_autoptr(Document) first = document_read_results(path, NULL);

    if (!first)
        return 0;

    g_autoptr(Document) second = document_read_results(path, NULL);
    g_autoptr(GPtrArray) shards = g_ptr_array_new();
    baseline_undo(first);
    baseline_undo(second);
    second->shard.index = 2;
    g_ptr_array_add(shards, first);
    g_ptr_array_add(shards, second);

    g_autoptr(Document) document = search_merge(shards, NULL);
    if (!document)
        return 0;
    report_every_way(document);

    json_auto_t *baseline = json_array();
    baseline_update(baseline, document);
    baseline_apply(baseline, document);
    for (size_t i = 0; i < document->results->len; i++)
        g_assert_true(((struct result *)document->results->pdata[i])->findings->len == 0);
    return 0;
}

/* Joins the shards of one search. */
#include "search/explorer.h"

#include <inttypes.h>
#include <string.h>

static bool same_search(const struct document *one, const struct document *other)
{
    bool same = one->shard.count == other->shard.count &&
                strcmp(one->shard.search, other->shard.search) == 0 &&
                one->results->len == other->results->len;

    for (size_t i = 0; same && i < one->results->len; i++) {
        const struct result *result = one->results->pdata[i];
        const struct result *partner = other->results->pdata[i];

        same = !result->lacks_counts && strcmp(result->loop, partner->loop) == 0 &&
               strcmp(result->scenario, partner->scenario) == 0;
    }
    return same;
}

/* Fills `shards` with the results of each, by index. */
static bool check_shards(const GPtrArray *documents, GHashTable *shards, GError **error)
{
    const struct document *first = documents->pdata[0];
    int64_t count = first->shard.count;

    for (size_t i = 0; i < documents->len; i++) {
        const struct document *document = documents->pdata[i];
        int64_t index = document->shard.index;

        if (index < 1 || index > document->shard.count)
            return bad_input(
                error, "file %zu is not a shard: make it with --shard I/N --format json", i + 1);
        if (!same_search(document, first))
            return bad_input(error,
                             "file %zu is mismatched: it is from another search, with other "
                             "subjects, binaries, options or number of shards",
                             i + 1);
        if (!g_hash_table_insert(shards, GSIZE_TO_POINTER(index), document->results))
            return bad_input(error, "shard %" PRId64 "/%" PRId64 " is repeated", index, count);
    }
    for (int64_t index = 1; index <= count; index++)
        if (!g_hash_table_contains(shards, GSIZE_TO_POINTER(index)))
            return bad_input(error, "shard %" PRId64 "/%" PRId64 " is missing", index, count);
    return true;
}

struct document *search_merge(const GPtrArray *documents, GError **error)
{
    g_autoptr(GHashTable) shards = g_hash_table_new(NULL, NULL);

    if (!check_shards(documents, shards, error))
        return NULL;

    struct document *merged = document_new();
    g_ptr_array_unref(merged->results);
    merged->results = g_ptr_array_ref(g_hash_table_lookup(shards, GSIZE_TO_POINTER(1)));
    for (size_t job = 0; job < merged->results->len; job++) {
        struct result *result = merged->results->pdata[job];
        int64_t deepest = result->depth;

        for (size_t index = 2; index <= g_hash_table_size(shards); index++) {
            const GPtrArray *parts = g_hash_table_lookup(shards, GSIZE_TO_POINTER(index));
            const struct result *part = parts->pdata[job];

            result_add(result, part);
            result->depth = MIN(result->depth, part->depth);
            deepest = MAX(deepest, part->depth);
            result->depth_2_runs = MAX(result->depth_2_runs, part->depth_2_runs);
        }
        result_conclude(result);
        if (result->verdict != VERDICT_PASS)
            result->depth_2_runs = 0;
        else if (result->depth_2_runs > 0 && deepest == 1)
            result->depth_2_runs = MAX(result->depth_2_runs, deepen_estimate(result));
    }
    return merged;
}

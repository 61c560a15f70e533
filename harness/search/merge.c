/* Joins the shards of one search. */
#include "search/explorer.h"

#include <string.h>

static bool same_jobs(const json_t *results, const json_t *others)
{
    bool same = json_is_array(results) && json_array_size(results) == json_array_size(others);

    for (size_t i = 0; same && i < json_array_size(results); i++) {
        json_t *result = json_array_get(results, i);
        const json_t *other = json_array_get(others, i);

        same = json_unpack(result, "{ss ss si si si si s[] s[]}", "verdict", &(const char *){0},
                           "reason", &(const char *){0}, "depth", &(int){0}, "points", &(int){0},
                           "schedules", &(int){0}, "runs", &(int){0}, "failing", "findings") == 0 &&
               strcmp(field_text(result, "loop"), field_text(other, "loop")) == 0 &&
               strcmp(field_text(result, "scenario"), field_text(other, "scenario")) == 0;
    }
    return same;
}

/* Fills `shards`, by index. */
static bool check_shards(const json_t *documents, GHashTable *shards, GError **error)
{
    const json_t *first = json_array_get(documents, 0);
    json_int_t count = field_number(json_object_get(first, "shard"), "count");

    for (size_t i = 0; i < json_array_size(documents); i++) {
        json_t *document = json_array_get(documents, i);
        const json_t *shard = json_object_get(document, "shard");
        json_int_t index = field_number(shard, "index");

        if (field_number(document, "format") != DOCUMENT_FORMAT)
            return bad_input(error, "file %zu is not a result in a format this wakecheck knows",
                             i + 1);
        if (index < 1 || index > field_number(shard, "count"))
            return bad_input(
                error, "file %zu is not a shard: make it with --shard I/N --format json", i + 1);
        if (field_number(shard, "count") != count ||
            strcmp(field_text(shard, "search"),
                   field_text(json_object_get(first, "shard"), "search")) != 0 ||
            !same_jobs(json_object_get(document, "results"), json_object_get(first, "results")))
            return bad_input(error,
                             "file %zu is mismatched: it is from another search, with other "
                             "subjects, binaries, options or number of shards",
                             i + 1);
        if (!g_hash_table_insert(shards, GSIZE_TO_POINTER(index), document))
            return bad_input(error, "shard %lld/%lld is repeated", index, count);
    }
    for (json_int_t index = 1; index <= MAX(count, 1); index++)
        if (!g_hash_table_contains(shards, GSIZE_TO_POINTER(index)))
            return bad_input(error, "shard %lld/%lld is missing", index, count);
    return true;
}

static json_t *results_of(GHashTable *shards, size_t index)
{
    return json_object_get(g_hash_table_lookup(shards, GSIZE_TO_POINTER(index)), "results");
}

json_t *search_merge(json_t *documents, GError **error)
{
    g_autoptr(GHashTable) shards = g_hash_table_new(NULL, NULL);
    json_t *results = NULL;
    json_t *result = NULL;
    size_t job = 0;

    if (!check_shards(documents, shards, error))
        return NULL;
    results = json_deep_copy(results_of(shards, 1));
    json_array_foreach(results, job, result) {
        for (size_t index = 2; index <= g_hash_table_size(shards); index++) {
            json_t *part = json_array_get(results_of(shards, index), job);

            result_add(result, part);
            if (field_number(part, "depth") < field_number(result, "depth"))
                json_object_set(result, "depth", json_object_get(part, "depth"));
        }
        result_conclude(result);
    }
    return json_pack("{si so}", "format", DOCUMENT_FORMAT, "results", results);
}
